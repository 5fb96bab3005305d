import json
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from qgptables.pipeline.fingerprint import agree, fingerprint
from qgptables.store.result import Result


def result_of(values, labels=None):
    labels = np.arange(len(values)) if labels is None else labels
    return Result(xr.Dataset({"y": ("x", values)}, {"x": labels}), {"loss": 0.5}, {"width": 8})


def same(one, other):
    return agree(json.loads(json.dumps(fingerprint(one))), fingerprint(other))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(20))
def test_rounding_is_no_change_but_one_changed_number_is(seed, dtype):
    rng = np.random.default_rng(seed)
    size = rng.integers(2, 3000)
    values = (10 ** rng.uniform(-12, 12) * rng.normal(size=size)).astype(dtype)
    rounded = np.nextafter(values, rng.choice([-np.inf, np.inf], size).astype(dtype))
    changed = values.copy()
    changed[rng.integers(size)] += np.abs(values).max() * (1e-6 if dtype is np.float64 else 1e-3)
    assert same(result_of(values), result_of(rounded))
    assert not same(result_of(values), result_of(changed))
    assert not same(result_of(values), result_of(values[::-1]))


def test_one_quantum_in_a_quantised_field_is_rounding():
    field = np.random.default_rng(0).integers(3000, 9000, 100_000, dtype=np.uint16)
    flipped = field.copy()
    flipped[7] += 1
    assert same(result_of(field), result_of(flipped))
    assert not same(result_of(field), result_of(field + 1))


def test_everything_but_floats_must_be_equal():
    values = np.array([1.0, 0.0, 3.0])
    original = result_of(values)
    for other in [
        result_of(values, labels=[0, 2, 1]),
        result_of(values.astype(np.float32)),
        result_of(np.array([1.0, np.nan, 3.0])),
        result_of(np.array([1.0, np.inf, 3.0])),
        replace(original, data=original.data.rename(x="z")),
        replace(original, info={"loss": 0.6}),
        replace(original, spec={"width": 9}),
    ]:
        assert not same(original, other)
        assert same(other, other)


def test_a_saved_result_comes_back_whole(tmp_path):
    original = replace(result_of(np.ones(2), labels=["1S", "2S"]), origin={"version": 3})
    original.save(tmp_path / "result.npz")
    loaded = Result.load(tmp_path / "result.npz")
    xr.testing.assert_identical(loaded.data, original.data)
    assert (loaded.sha256, loaded.origin) == (original.sha256, original.origin)
