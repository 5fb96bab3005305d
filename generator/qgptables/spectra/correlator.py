"""A measured correlator with its covariance, checked and ready to be whitened."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra.kernel import Kernel

Resampling = Literal["raw", "jackknife", "bootstrap"]
MIN_POINTS, MAX_POINTS = 4, 1000
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Correlator:
    tau: Array
    value: Array
    covariance: Array
    samples: int | None = None  # how many the covariance was estimated from
    notes: tuple[str, ...] = ()  # what was done to the input

    @classmethod
    def with_errors(cls, tau: ArrayLike, value: ArrayLike, error: ArrayLike) -> "Correlator":
        times, errors = _times(tau), _finite("error", error)
        if errors.shape != times.shape:
            raise QgpTablesError(
                f"There are {len(times)} times but {errors.size} errors. Give one error per time."
            )
        if np.any(errors <= 0):
            raise QgpTablesError(
                f"The error at tau = {times[errors <= 0][0]:g} is not positive. Give one, or drop the point."
            )
        return cls.with_covariance(times, value, np.diag(errors**2))

    @classmethod
    def with_covariance(
        cls, tau: ArrayLike, value: ArrayLike, covariance: ArrayLike
    ) -> "Correlator":
        times, values, matrix = (
            _times(tau),
            _finite("correlator", value),
            _finite("covariance", covariance),
        )
        if values.shape != times.shape:
            raise QgpTablesError(
                f"There are {len(times)} times but {values.size} values. Give one value per time."
            )
        if matrix.shape != (len(times), len(times)):
            raise QgpTablesError(
                f"The covariance has shape {matrix.shape}, but {len(times)} times need {len(times)} x {len(times)}."
            )
        if np.any(matrix.diagonal() <= 0):
            raise QgpTablesError(
                f"The variance at tau = {times[matrix.diagonal() <= 0][0]:g} is not positive. Drop that point."
            )
        correlation = _correlation(matrix)
        # A matrix that was printed with a few digits is symmetric and positive only to those digits.
        if (
            np.abs(correlation - correlation.T).max() > 1e-3
            or np.linalg.eigvalsh(correlation)[0] < -1e-3
        ):
            raise QgpTablesError(
                "The covariance is not symmetric and positive semi-definite. Is it the right matrix?"
            )
        return cls(times, values, (matrix + matrix.T) / 2)

    @classmethod
    def from_samples(cls, tau: ArrayLike, samples: ArrayLike, kind: Resampling) -> "Correlator":
        """`samples` is (samples, times): single measurements, delete-one means, or means of bootstrap draws."""
        rows = np.atleast_2d(_finite("samples", samples))
        count = len(rows)
        if count < 3:
            raise QgpTablesError(
                f"{count} samples are too few to give errors. Give at least 3, one per row."
            )
        factors = {"raw": 1 / count, "jackknife": (count - 1) ** 2 / count, "bootstrap": 1.0}
        if kind not in factors:
            raise QgpTablesError(
                f"There is no kind of samples {kind!r}. Choose from {', '.join(factors)}."
            )
        if rows.shape[1] != len(_times(tau)):
            raise QgpTablesError(
                f"There are {np.size(tau)} times, but {rows.shape[1]} values in each sample."
            )
        return replace(
            cls.with_covariance(tau, rows.mean(axis=0), factors[kind] * np.cov(rows.T)),
            samples=count,
        )

    def prepared(self, kernel: Kernel, *, tau_min: float | None = None) -> "Correlator":
        """Return it sorted, from `tau_min` on, and with mirror images averaged if the kernel has a period."""
        tau, notes, matrix = self.tau, [], np.eye(len(self.tau))
        if kernel.period:
            if tau.max() > kernel.period * (1 + 1e-6):
                raise QgpTablesError(
                    f"tau = {tau.max():g} is beyond the period 1/T = {kernel.period:g}. Give both in one unit."
                )
            tau = np.minimum(tau, np.abs(kernel.period - tau))
        order = np.argsort(tau)
        group = np.r_[0, np.cumsum(np.diff(tau[order]) > 0.05 * np.diff(np.sort(self.tau)).min())]
        members = group == np.arange(group[-1] + 1)[:, None]
        # Mirror images with equal values were symmetrised already: they are one measurement, not two.
        members[:, 1:] &= (np.diff(self.value[order]) != 0) | (np.diff(group) != 0)
        matrix = (members / members.sum(axis=1, keepdims=True)) @ matrix[order]
        if len(matrix) < len(tau):
            notes.append("Points beyond half the period were averaged with their mirror images.")
        tau = matrix @ tau
        keep = tau >= (tau_min or 0) * (1 - 1e-9)
        if kernel.period and tau_min is None and tau[0] < 1e-6 * kernel.period:
            keep[0] = False
            notes.append(
                "tau = 0 was left out: with a continuum it diverges, and on a lattice it holds contact terms."
            )
        if keep.sum() < MIN_POINTS:
            raise QgpTablesError(
                f"Only {keep.sum()} distinct times are left, and at least {MIN_POINTS} are needed."
            )
        matrix = matrix[keep]
        self._require_equal_images(matrix)
        return Correlator(
            tau[keep],
            matrix @ self.value,
            matrix @ self.covariance @ matrix.T,
            self.samples,
            tuple(notes),
        )

    def _require_equal_images(self, averages: Array) -> None:
        """An average would hide a wrong period, or a correlator that is not symmetric, behind a good fit."""
        limit = stats.t.isf(1e-7, (self.samples or 10**6) - 1)
        for pair in (np.flatnonzero(row) for row in averages if np.count_nonzero(row) == 2):
            block = self.covariance[np.ix_(pair, pair)]
            error = np.sqrt(max(block.trace() - 2 * block[0, 1], 1e-6 * block.trace()))
            if (pull := np.ptp(self.value[pair]) / error) > limit:
                raise QgpTablesError(
                    f"G at tau = {self.tau[pair[0]]:g} and {self.tau[pair[1]]:g} differs by {pull:.0f} errors, but "
                    "this kernel makes them equal. Check the period; a correlator that is not symmetric needs the "
                    "kernel zero, on its first half."
                )

    def whitening(self) -> tuple[Array, tuple[str, ...]]:
        """Return W such that W @ (noise) is standard normal, and a note if the covariance had to be mended.

        Few samples underestimate the small eigenvalues of the correlation matrix, or leave them zero. Only as many
        as half the samples are trusted; the others are raised to the least of those, which only widens errors.
        """
        eigenvalues, vectors = np.linalg.eigh(_correlation(self.covariance))
        size = len(eigenvalues)
        rank = int((eigenvalues > max(_ROUNDING, -10 * eigenvalues[0])).sum())
        trusted = max(
            min(
                size, ((self.samples or 2 * size + 1) - 1) // 2, size if rank == size else rank // 2
            ),
            1,
        )
        note = f"The covariance is singular or from few samples: its {size - trusted} smallest "
        note += "correlation eigenvalues were raised to the next."
        matrix = (vectors / np.sqrt(np.maximum(eigenvalues, eigenvalues[-trusted]))).T / np.sqrt(
            self.covariance.diagonal()
        )
        return matrix, (note,) * (trusted < size)


def _finite(what: str, values: ArrayLike) -> Array:
    array = np.asarray(values, dtype=float)
    if not np.isfinite(array).all():
        raise QgpTablesError(f"The {what} holds NaN or infinity. Drop those points.")
    return array


def _times(tau: ArrayLike) -> Array:
    times = _finite("tau", tau)
    if times.ndim != 1 or not MIN_POINTS <= len(times) <= MAX_POINTS:
        raise QgpTablesError(
            f"A correlator needs from {MIN_POINTS} to {MAX_POINTS} times, not {times.size}."
        )
    if times.min() < 0:
        raise QgpTablesError(f"tau = {times.min():g} is negative. Give times from 0 up.")
    values, counts = np.unique(times, return_counts=True)
    if counts.max() > 1:
        raise QgpTablesError(f"tau = {values[counts.argmax()]:g} is repeated. Give each time once.")
    return times


def _correlation(covariance: Array) -> Array:
    return covariance / np.outer(*[np.sqrt(covariance.diagonal())] * 2)
