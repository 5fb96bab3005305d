"""Descriptions of one shape, and their integrals as functions of their parameters."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtr

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.descriptions.parts import Continuum, Ladder, Mask, Rungs

Function = Callable[[Array], Array]  # of frequencies (n,), with values as (any, n)

_RELATIVE_STEP = 1e-7  # of an energy, for a function's derivative


@dataclass(frozen=True, kw_only=True)
class Batch:
    """A row of parameters has the continuum's, then the transport peak's, then the ladder's."""

    kind: str
    frame: Frame
    log_odds: float  # of all of them together
    roughness: float
    continuum: Continuum | None = None
    ladder: Ladder | None = None
    softness: float = 0.0  # the width in ln w of the threshold, if there are both parts
    transport: Continuum | None = None  # a peak at w = 0, which that threshold does not cut

    def prior_means(self) -> Array:
        size = len(self.ladder.counts) if self.ladder else len(self._continuum.basis)
        return np.zeros((size, self._modes + (self.ladder.parameter_count if self.ladder else 0)))

    def take(self, chosen: Mask) -> Self:
        return replace(
            self,
            continuum=self.continuum and self.continuum.take(chosen),
            ladder=self.ladder and self.ladder.take(chosen),
            transport=self.transport and self.transport.take(chosen),
        )

    def correlator(self, parameters: Array) -> Array:
        """Return G as (batch, tau). This is faster than `integral`, since it gives no slopes."""
        frame = self.frame
        total = np.zeros((len(parameters), len(frame.response)))
        rungs = self.rungs(parameters)
        if self.continuum:
            rho, _ = self.continuum.at(parameters[:, self._for_continuum], frame.on_nodes)
            if rungs:
                rho = rho * ndtr(self._above_threshold(rungs, frame.nodes))
            if self.transport:
                rho += self.transport.at(parameters[:, self._for_transport], frame.on_nodes)[0]
            total += rho @ frame.response.T
        if self.ladder and rungs:
            states = self.ladder.with_lowest_split(rungs, parameters)
            total += (_at_each(frame.kernel, states.energy) @ states.weight[..., None])[..., 0]
        return total

    def integral(
        self, parameters: Array, function: Function, weighted: Array
    ) -> tuple[Array, Array]:
        """Return Int dw function(w) rho(w) as (batch, any), and its slopes.

        `weighted` is the function on the frame's nodes, times their widths.
        """
        value = np.zeros((len(parameters), len(weighted)))
        slopes = np.zeros((*value.shape, parameters.shape[1]))
        if self.continuum:
            rho, rho_slopes = self.smooth_part(parameters, self.frame.on_nodes)
            value += rho @ weighted.T
            slopes += weighted @ rho_slopes
        if self.ladder and (rungs := self.rungs(parameters)):
            states = self.ladder.with_lowest_split(rungs, parameters)
            step = _RELATIVE_STEP * states.energy
            here = _at_each(function, states.energy)
            derivative = (_at_each(function, states.energy + step) - here) / step[:, None]
            value += (here @ states.weight[..., None])[..., 0]
            by_energy = (derivative * states.weight[:, None]) @ states.energy_slopes
            slopes[..., self._modes :] += here @ states.weight_slopes + by_energy
        return value, slopes

    def smooth_part(self, parameters: Array, where: slice) -> tuple[Array, Array]:
        """Return the continuum as (batch, omega) on a part of the frame, and its slopes."""
        rho, by_exponent = self._continuum.at(parameters[:, self._for_continuum], where)
        basis = self._continuum.basis[:, where]
        if not (self.ladder and (rungs := self.rungs(parameters))):
            return rho, by_exponent[..., None] * basis

        each = np.arange(len(parameters)), self.ladder.counts
        log_slopes = rungs.energy_slopes[each] / rungs.energy[each][:, None]
        distance = self._above_threshold(rungs, self.frame.omega[where])
        by_threshold = -rho * np.exp(-(distance**2) / 2) / (np.sqrt(2 * np.pi) * self.softness)
        rho = rho * ndtr(distance)
        slopes = [rho[..., None] * basis, by_threshold[..., None] * log_slopes[:, None]]
        if self.transport:
            peak, _ = self.transport.at(parameters[:, self._for_transport], where)
            rho += peak
            slopes.insert(1, peak[..., None] * self.transport.basis[:, where])
        return rho, np.concatenate(slopes, axis=2)

    def rungs(self, parameters: Array) -> Rungs | None:
        """Their slopes are by the ladder's parameters alone."""
        return self.ladder.rungs(parameters[:, self._modes :]) if self.ladder else None

    def thresholds(self, parameters: Array) -> Array:
        """They are infinite unless there are both parts."""
        if not (self.ladder and self.continuum and (rungs := self.rungs(parameters))):
            return np.full(len(parameters), np.inf)
        return rungs.energy[np.arange(len(parameters)), self.ladder.counts]

    def _above_threshold(self, rungs: Rungs, omega: Array) -> Array:
        assert self.ladder
        threshold = np.take_along_axis(rungs.energy, self.ladder.counts[:, None], axis=1)
        return (np.log(omega) - np.log(threshold)) / self.softness

    @property
    def _continuum(self) -> Continuum:
        assert self.continuum
        return self.continuum

    @property
    def _for_continuum(self) -> slice:
        return slice(self._continuum.basis.shape[2])

    @property
    def _for_transport(self) -> slice:
        return slice(self._for_continuum.stop, self._modes)

    @property
    def _modes(self) -> int:
        """How many parameters come before the ladder's."""
        return sum(part.basis.shape[2] for part in (self.continuum, self.transport) if part)


def _at_each(function: Function, energies: Array) -> Array:
    """Return (batch, any, states)."""
    return function(energies.ravel()).reshape(-1, *energies.shape).swapaxes(0, 1)
