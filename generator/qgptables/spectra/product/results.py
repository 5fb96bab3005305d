"""The stages' specs and the labels of their results, for those who write and who read them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgptables.core.spec import Spec
from qgptables.lattice.data.wilson_lines import WILSON_LINES
from qgptables.spectra.data.families import Family
from qgptables.spectra.data.mocks import Benchmark
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.methods.spec import (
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

_LABEL_DECIMALS = 6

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
    method: MethodSpec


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
        "temperature": np.unique([t_gev for t_gev, _ in WILSON_LINES]).round(_LABEL_DECIMALS),
        "distance": np.unique([r_fm for _, r_fm in WILSON_LINES]),
    }


def diffusion_labels(test: DiffusionTest) -> Labels:
    return {
        "temperature": np.array(test.temperature),
        "noise": np.array(test.noise),
        "draw": np.arange(test.draws),
    }
