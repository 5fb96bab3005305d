import numpy as np
import pandas as pd
import pytest
import xarray as xr

from qgptables import Correlator, QgpTablesError
from qgptables.core.arguments import stacked

TIMES = np.array([0.1, 0.3, 0.5, 0.7])
VALUE = xr.DataArray(np.exp(-TIMES), {"tau": TIMES})
COVARIANCE = xr.DataArray(np.diag(TIMES), {"tau": TIMES, "other": TIMES})
SAMPLES = xr.DataArray(np.random.default_rng(1).random((4, 4)), {"n": range(4), "tau": TIMES})
CELLS = xr.DataArray(TIMES, {"x": ("cell", TIMES)}, "cell")


@pytest.mark.parametrize(
    "pair",
    [
        (VALUE, VALUE[::-1]),
        (VALUE[:2], VALUE[2:]),
        (VALUE, VALUE[:1]),
        (CELLS, CELLS[::-1]),
        (SAMPLES, SAMPLES.T),
        (VALUE.to_series(), VALUE.to_series()[::-1]),
        (VALUE, pd.Series(TIMES)),
    ],
)
def test_look_ups_refuse_arrays_of_different_points(pair):
    with pytest.raises(QgpTablesError, match="different"):
        stacked(one=(pair[0], "1"), other=(pair[1], "1"))


def test_look_ups_take_arrays_of_the_same_points():
    arrays = [VALUE.assign_coords(run=1), VALUE.assign_coords(run=2), VALUE[0], TIMES]
    points = stacked(**{name: (each, "1") for name, each in zip("abcd", arrays, strict=True)})
    np.testing.assert_array_equal(points, [VALUE, VALUE, np.full(4, VALUE[0]), TIMES])


@pytest.mark.parametrize(
    ("make", "arguments"),
    [
        (Correlator.with_errors, (VALUE.tau, VALUE, VALUE[::-1])),
        (Correlator.with_errors, (TIMES, VALUE[::-1], TIMES)),
        (Correlator.with_covariance, (TIMES, VALUE, COVARIANCE[::-1, ::-1])),
        (Correlator.from_samples, (VALUE.tau, SAMPLES[:, ::-1], "raw")),
        (Correlator.from_samples, (TIMES, SAMPLES.T, "raw")),
    ],
)
def test_a_correlator_refuses_arrays_of_different_times(make, arguments):
    with pytest.raises(QgpTablesError, match=r"different coordinates|Transpose"):
        make(*arguments)


def test_a_correlator_takes_arrays_of_the_same_times():
    assert (Correlator.with_covariance(VALUE.tau, VALUE, COVARIANCE).value == VALUE).all()
    assert Correlator.from_samples(2 * VALUE.tau, SAMPLES, "raw").samples == 4


def test_single_precision_times_are_the_decimals_that_were_meant():
    assert Correlator.with_errors(np.float32(TIMES), TIMES, TIMES).tau.tolist() == TIMES.tolist()
