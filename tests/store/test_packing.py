"""A stage's large arrays are packed in its file, and must come back to the last bit."""

import numpy as np
import pytest
import xarray as xr

from qgptables.store.result import Result

SIZE = 60_000


def saved(array, path):
    Result(xr.Dataset({"x": (("a", "b"), array)})).save(path)
    return path


@pytest.mark.parametrize("dtype", ["f4", "f8", ">f8", "i1", "u2", "i8", "u8"])
@pytest.mark.parametrize("sums", range(5))
@pytest.mark.parametrize("order", "CF")
def test_any_bits_come_back(dtype, sums, order, tmp_path):
    """Each sum calls for one more difference. They overflow, and make NaNs of every kind."""
    bits = np.random.default_rng(0).integers(-3, 4, SIZE)
    for _ in range(sums):
        bits = bits.cumsum()
    array = bits.astype(f"i{dtype[-1]}").view(dtype).reshape(3, -1, order=order)
    loaded = Result.load(saved(array, tmp_path / "x.npz")).arrays["x"]
    assert (loaded.dtype, loaded.shape) == (array.dtype, array.shape)
    assert loaded.tobytes() == array.tobytes()


def test_smooth_curves_take_under_half_the_room_that_numpy_needs(tmp_path):
    curves = np.sin(np.linspace(0, 100, SIZE)).astype(np.float32).reshape(3, -1)
    np.savez_compressed(tmp_path / "plain.npz", curves)
    plain_bytes = (tmp_path / "plain.npz").stat().st_size
    assert saved(curves, tmp_path / "x.npz").stat().st_size < plain_bytes / 2
