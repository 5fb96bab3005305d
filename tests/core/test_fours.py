import os

import numpy as np
import pytest
from numba import njit

from qgptables.core import compiling
from qgptables.core.fours import Four, four_at, solve


@njit(error_model="numpy")
def solved(matrix, side):
    rows = Four(
        four_at(matrix, 0, 0), four_at(matrix, 1, 0), four_at(matrix, 2, 0), four_at(matrix, 3, 0)
    )
    return solve(rows, four_at(side, 0, 0))


@pytest.mark.parametrize("seed", range(20))
def test_systems_are_solved_as_numpy_does_and_judged_by_their_eigenvalues(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(4, 4))
    matrix = noise @ noise.T - 0.2 * np.eye(4)
    side = rng.normal(size=4)
    found, is_positive = solved(matrix, side[None])
    np.testing.assert_allclose(found, np.linalg.solve(matrix, side), rtol=1e-8)
    assert is_positive == (np.linalg.eigvalsh(matrix).min() > 0)


def test_a_tiny_row_keeps_its_digits():
    matrix = np.eye(4) + 0.3
    scales = np.array([1, 1e-80, 1e40, 1e-30])
    found, _ = solved(scales[:, None] * matrix, scales[None] * (matrix @ [1, 2, 3, 4]))
    np.testing.assert_allclose(found, [1, 2, 3, 4], rtol=1e-13)


def test_a_change_in_any_module_of_a_folder_makes_its_kernels_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(compiling, "_PACKAGE", tmp_path)
    module = tmp_path / "model" / "physics" / "called.py"
    module.parent.mkdir(parents=True)
    module.write_text("FACTOR = 1")
    before = compiling._stamp_of.__wrapped__("model")
    os.utime(module, (1, 1))
    assert compiling._stamp_of.__wrapped__("model") != before
