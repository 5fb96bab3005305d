"""The stages' specs and the labels of their results, for those who write and who read them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgptables.core.spec import Spec
from qgptables.spectra.data.families import Family
from qgptables.spectra.data.mocks import Benchmark
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.methods.spec import (
    Analysis,
    DefaultSolver,
    FitRules,
    MethodSpec,
    Nodes,
    Solvers,
    Tail,
    WindowRule,
)
from qgptables.spectra.product.settings import DiffusionTest, Lattice, Mocks, Survey, Trials

MOCKS = "spectra_mocks"
SURVEY = "spectra_survey"
TRIALS = "spectra_trials"
LATTICE = "spectra_lattice"
DIFFUSION = "spectra_diffusion"

Labels = dict[str, NDArray[Any]]


class MocksStage(Spec):
    mocks: Mocks
    families: dict[str, Family]
    benchmark: Benchmark
    nodes: Nodes
    tail: Tail
    fit: FitRules
    solvers: Solvers


class TrialsStage(Spec):
    trials: Trials
    families: dict[str, Family]
    method: MethodSpec


class DiffusionStage(DiffusionTest):
    method: MethodSpec


class SurveyStage(Spec):
    survey: Survey
    benchmark: Benchmark
    nodes: Nodes
    window: WindowRule
    tail: Tail
    fit: FitRules
    default: DefaultSolver


class LatticeStage(Spec):
    lattice: Lattice
    nodes: Nodes
    tail: Tail
    fit: FitRules
    solvers: Solvers
    analysis: Analysis


def mock_labels(mocks: Mocks, nodes: int) -> Labels:
    return {
        "case": np.array([*mocks.cases, *mocks.families]),
        "algorithm": np.array(mocks.algorithms),
        "noise": np.array(mocks.noise),
        "draw": np.arange(mocks.draws),
        "omega": Grid.even(mocks.omega_max, nodes).labels,
    }


def lattice_labels(lattice: Lattice, nodes: int) -> Labels:
    return {
        "correlator": np.array(lattice.correlators),
        "omega": Grid.even(lattice.omega_top, nodes).labels,
    }


def diffusion_labels(test: DiffusionTest) -> Labels:
    return {
        "temperature": np.array(test.temperature),
        "noise": np.array(test.noise),
        "draw": np.arange(test.draws),
    }
