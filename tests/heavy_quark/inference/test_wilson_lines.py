from dataclasses import replace

import numpy as np
import pytest
import torch

from qgptables.heavy_quark.data.comparisons import read_wilson_lines
from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_MOCK
from qgptables.heavy_quark.inference.training import tensor


@pytest.fixture(scope="module")
def lattice(files):
    return read_wilson_lines(files, extraction_steps=0.5)


@pytest.mark.parametrize(("a4", "t_switch"), [(0.01, 0.16), (0.2, 0.22), (1.3, 0.17)])
def test_chi2_is_that_of_a_fit_with_a_constant_for_each_distance(lattice, a4, t_switch):
    potential = PAPER_MOCK._replace(a4=a4, t_switch=t_switch)
    misses = (potential(lattice.t_gev, lattice.r_fm)[0] - lattice.value_gev) / lattice.error_gev
    constants = np.tile(np.eye(3), (4, 1)) / lattice.error_gev.reshape(-1, 1)
    _, (expected,), _, _ = np.linalg.lstsq(constants, misses.ravel())
    parameters = np.array([a4, t_switch])
    assert lattice.chi2(potential.vacuum, *parameters) == pytest.approx(expected)
    on_torch = lattice.converted(tensor, torch.exp).chi2(potential.vacuum, *tensor(parameters))
    assert on_torch.item() == pytest.approx(expected, rel=1e-2)


def test_lines_that_were_made_with_screening_give_it_back(lattice):
    real, _ = PAPER_MOCK(lattice.t_gev, lattice.r_fm)
    made = replace(lattice, value_gev=real + np.array([0.3, -0.1, 2]))
    a4 = np.arange(0.01, 1.5, 0.01)
    chi2 = made.chi2(PAPER_MOCK.vacuum, a4, np.full_like(a4, PAPER_MOCK.t_switch))
    assert a4[chi2.argmin()] == pytest.approx(PAPER_MOCK.a4)


def test_the_lattices_v_r_is_the_one_that_its_files_show(lattice):
    assert lattice.t_gev.ravel() == pytest.approx([0.195, 0.251, 0.293, 0.352])
    assert lattice.value_gev[-1, -1] == pytest.approx(0.745, abs=0.001)
    assert lattice.error_gev[-1, -1] == pytest.approx(np.hypot(0.0094, 0.0296), abs=0.001)
