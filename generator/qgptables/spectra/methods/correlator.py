"""A measured correlator with its covariance, and the checks on what a user gives for one."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError, require_choice
from qgptables.core.labels import is_data_array, labels_along, require_same_labels
from qgptables.core.quantities import is_per_cent, numbers_in, stated_unit, whole_number
from qgptables.spectra.methods import chains
from qgptables.spectra.methods.names import Resampling

MIN_TIMES = 4
MAX_TIMES = 1000
_MIN_SAMPLES = 3
# A matrix that was printed with a few digits is symmetric and positive only to those digits.
_PRINTING_ERROR = 1e-3
_HOW_TO_COMBINE = {
    "raw": " To combine the bins' results with another correlator's, give both the same bin.",
    "jackknife": " The results for each sample are not binned, so bin them before you take errors.",
}


@dataclass(frozen=True)
class Correlator:
    """A Euclidean correlator G(tau) with its uncertainty, as `reconstruct` takes it.

    Make one by `with_errors`, `with_covariance` or `from_samples`. tau and G may each have any
    unit, such as the lattice spacing. Errors that state another unit are converted to that of G.
    """

    tau: Array
    value: Array
    covariance: Array
    samples: int | None = None  # how many the covariance was estimated from
    is_counted: bool = False  # whether those are known to be independent measurements
    notes: tuple[str, ...] = ()  # what was done to the input
    resampling: Resampling | None = None  # the kind of samples that it was given as
    # (samples, times): how far each is from `value`. Raw ones are in widened bins.
    deviations: Array | None = None

    @classmethod
    def with_errors(cls, tau: ArrayLike, value: ArrayLike, error: ArrayLike) -> "Correlator":
        """Return a correlator whose points are independent.

        Args:
            tau: From 4 to 1000 Euclidean times, none of them negative.
            value: G at each time.
            error: The standard error of each value, in the unit of G.
        """
        times = _times(tau)
        if is_per_cent(stated_unit(error)):
            raise QgpTablesError("The error is in per cent. Give it in the unit of the correlator.")
        errors = _finite("error", error, _unit_of(value))
        if errors.shape != times.shape:
            raise QgpTablesError(
                f"There are {len(times)} times but {errors.size} errors. Give one error per time."
            )
        if np.any(errors <= 0):
            raise QgpTablesError(
                f"The error at tau = {times[errors <= 0][0]:g} is not positive. "
                "Give one, or drop the point."
            )
        correlator = cls.with_covariance(times, value, np.diag(errors**2))
        _require_same_times(tau, (value, 0), (error, 0))
        return correlator

    @classmethod
    def with_covariance(
        cls, tau: ArrayLike, value: ArrayLike, covariance: ArrayLike
    ) -> "Correlator":
        """Return a correlator whose points are correlated.

        Args:
            tau: From 4 to 1000 Euclidean times, none of them negative.
            value: G at each time.
            covariance: That of those values, not of single measurements, as (times, times).
        """
        times = _times(tau)
        values = _finite("correlator", value)
        matrix = _finite("covariance", covariance, f"({_unit_of(value)})^2")
        if values.shape != times.shape:
            raise QgpTablesError(
                f"There are {len(times)} times but {values.size} values. Give one value per time."
            )
        _require_covariance(matrix, times)
        _require_same_times(tau, (value, 0), (covariance, 0), (covariance, 1))
        return cls(times, values, (matrix + matrix.T) / 2)

    @classmethod
    def from_samples(
        cls,
        tau: ArrayLike,
        samples: ArrayLike,
        kind: Resampling,
        bin: int | None = None,
    ) -> "Correlator":
        """Return the mean of `samples`, which is (samples, times), with the mean's covariance.

        Raw samples are single measurements, jackknife samples are means that each leave one out,
        and bootstrap samples are means of draws. Give raw and jackknife samples in the order of
        their chain: their errors allow for its measured autocorrelation. `bin` sets the number of
        raw samples in a bin instead, and with 1 they count as independent.
        """
        rows = np.atleast_2d(_finite("samples", samples))
        count = len(rows)
        if count < _MIN_SAMPLES:
            raise QgpTablesError(
                f"{count} samples are too few to give errors. "
                f"Give at least {_MIN_SAMPLES}, one per row."
            )
        factors = {"raw": 1 / count, "jackknife": (count - 1) ** 2 / count, "bootstrap": 1.0}
        require_choice("kind of samples", kind, factors)
        times = _times(tau)
        if rows.shape[1] != len(times):
            raise QgpTablesError(
                f"There are {len(times)} times, but {rows.shape[1]} values in each sample."
            )
        _require_one_sample_per_row(tau, samples)
        _require_same_times(tau, (samples, 1))
        varies = np.ptp(rows, axis=0) > 0
        if varies.sum() >= MIN_TIMES and not varies.all():
            rest = cls.from_samples(times[varies], rows[:, varies], kind, bin)
            fixed = ", ".join(f"{time:g}" for time in times[~varies])
            note = f"G at tau = {fixed} is the same in every sample, and was left out."
            return replace(rest, notes=(*rest.notes, note))
        mean = cls.with_covariance(times, rows.mean(axis=0), factors[kind] * np.cov(rows.T))
        if bin is not None:
            _require_enough_bins(whole_number(bin, "bin"), count, kind)
        deviations = rows - mean.value
        if kind == "bootstrap":
            return replace(mean, samples=count, resampling=kind, deviations=deviations)

        binning = chains.given_binning(rows, int(bin)) if bin else chains.chosen_binning(rows)
        bins = binning.widening * chains.bin_means(deviations, binning.size)
        return replace(
            mean,
            covariance=factors[kind] * count / len(bins) * np.cov(bins.T),
            samples=len(bins),
            is_counted=True,
            notes=(binning.note + (_HOW_TO_COMBINE[kind] if binning.size > 1 else ""),),
            resampling=kind,
            deviations=bins if kind == "raw" else deviations,
        )

    def with_configurations(self, count: int) -> "Correlator":
        """Return it, knowing that its covariance comes from this many independent measurements.

        Few of them distort chi-squared. Without this, their number is estimated from the
        covariance's own noise.
        """
        count = whole_number(count, "configurations")
        if count < _MIN_SAMPLES:
            raise QgpTablesError(f"configurations must be at least {_MIN_SAMPLES}, not {count}.")
        return replace(self, samples=min(count, self.samples or count), is_counted=True)

    def scaled(self, factors: Array) -> "Correlator":
        """Return the correlator `factors * G`."""
        return replace(
            self,
            value=factors * self.value,
            covariance=self.covariance * np.outer(factors, factors),
            deviations=None if self.deviations is None else factors * self.deviations,
        )

    def mapped(self, matrix: Array, tau: Array) -> "Correlator":
        """Return the correlator `matrix @ G`, at these times."""
        return replace(
            self,
            tau=tau,
            value=matrix @ self.value,
            covariance=matrix @ self.covariance @ matrix.T,
            deviations=None if self.deviations is None else self.deviations @ matrix.T,
        )

    @property
    def is_correlated(self) -> bool:
        """Whether the errors at any two times are correlated."""
        return bool(np.count_nonzero(self.covariance) > len(self.tau))

    @property
    def error(self) -> Array:
        """The standard error of each value."""
        return np.sqrt(self.covariance.diagonal())


def correlation_matrix(covariance: Array) -> Array:
    error = np.sqrt(covariance.diagonal())
    return covariance / np.outer(error, error)


def _require_enough_bins(size: int, count: int, kind: Resampling) -> None:
    if kind != "raw":
        raise QgpTablesError(f"Only raw samples can be binned, not {kind} ones. Leave out bin.")
    if size < 1:
        raise QgpTablesError(f"bin must be at least 1, not {size}.")
    if count // size < _MIN_SAMPLES:
        raise QgpTablesError(
            f"bin = {size} leaves too few bins of the {count} samples to give errors. "
            f"Give at most {count // _MIN_SAMPLES}, or leave it out."
        )


def _finite(what: str, values: ArrayLike, unit: str | None = None) -> Array:
    """Return the numbers in this unit, or else in their own."""
    array = numbers_in(unit or stated_unit(values), values, f"the {what}")
    if not np.isfinite(array).all():
        raise QgpTablesError(f"The {what} holds NaN, infinity or masked entries. Drop those.")
    return array


def _unit_of(value: ArrayLike) -> str:
    """Errors that state a unit need a correlator that does."""
    return stated_unit(value) or "1"


def _times(tau: ArrayLike) -> Array:
    times = _finite("tau", tau)
    if getattr(tau, "dtype", None) == np.float32:
        # Take the decimal that was meant, or a time on the edge of a range could fall outside it.
        times = times.astype(np.float32).astype(str).astype(float)
    if times.ndim != 1 or not MIN_TIMES <= len(times) <= MAX_TIMES:
        raise QgpTablesError(
            f"A correlator needs from {MIN_TIMES} to {MAX_TIMES} times, not {times.size}."
        )
    if times.min() < 0:
        raise QgpTablesError(f"tau = {times.min():g} is negative. Give times from 0 up.")
    values, counts = np.unique(times, return_counts=True)
    if counts.max() > 1:
        raise QgpTablesError(f"tau = {values[counts.argmax()]:g} is repeated. Give each time once.")
    return times


def _require_same_times(tau: ArrayLike, *time_axes: tuple[Any, int]) -> None:
    """Each array comes with its axis that runs over the times."""
    require_same_labels(labels_along(tau, 0), *(labels_along(*each) for each in time_axes))
    times = np.asarray(getattr(tau, "magnitude", tau))
    for array, axis in time_axes:
        labels = labels_along(array, axis) if is_data_array(array) else None
        # Labels may be in other units than tau, but must not be its times in another order.
        if labels is not None and set(labels) == set(times):
            require_same_labels(labels, times)


def _require_one_sample_per_row(tau: Any, samples: Any) -> None:
    """Only the names can tell, if there are as many samples as times."""
    if not is_data_array(samples):
        return
    time_dim = tau.dims[0] if is_data_array(tau) else "tau"
    if samples.dims[0] == time_dim:
        raise QgpTablesError(f"The samples must have {time_dim!r} last. Transpose them.")


def _require_covariance(matrix: Array, times: Array) -> None:
    size = len(times)
    if matrix.shape != (size, size):
        raise QgpTablesError(
            f"The covariance has shape {matrix.shape}, but {size} times need {size} x {size}."
        )
    no_variance = matrix.diagonal() <= 0
    if no_variance.any():
        raise QgpTablesError(
            f"The variance at tau = {times[no_variance][0]:g} is not positive. Drop that point."
        )
    correlation = correlation_matrix(matrix)
    is_symmetric = np.abs(correlation - correlation.T).max() <= _PRINTING_ERROR
    is_positive = np.linalg.eigvalsh(correlation)[0] >= -_PRINTING_ERROR
    if not (is_symmetric and is_positive):
        raise QgpTablesError(
            "The covariance is not symmetric and positive semi-definite. Is it the right matrix?"
        )
