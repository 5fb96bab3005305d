"""A batch of descriptions as arrays, with their integrals as functions of their parameters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.batch import Function, Group, Mask, Picture
from qgptables.spectra.methods.descriptions.ladders.parts import Part
from qgptables.spectra.methods.descriptions.ladders.pictures import (
    Fitted,
    drawn_continuum,
    drawn_peak,
    moments_of,
)
from qgptables.spectra.methods.estimate import FULL_WIDTH_OVER_SIGMA, Measured, Peak

_MOST_SIGMAS = 8  # only wild trial steps come near
_NUDGE_TIMES_TAU = 1e-6  # of an energy, for a function's derivative
_MOST_SHARE_OUTSIDE = 0.02  # of a peak's weight, beyond the ends of the spectrum


class _Layout(NamedTuple):
    """Where one description's parts are among its lines and parameters."""

    parts: Sequence[tuple[slice, Part]]
    columns: dict[str, int]


@dataclass(frozen=True, kw_only=True)
class Lines:
    """energy = rest + steps @ exp(step_errors * x), and ln weight = log_weight + factors @ x."""

    group: Group
    log_odds: Array
    rest: Array  # (batch, lines)
    steps: Array  # (batch, lines, parameters)
    step_errors: Array  # (batch, parameters)
    log_weight: Array
    factors: Array
    layouts: Sequence[_Layout]

    @classmethod
    def of(cls, group: Group, log_odds: Array, descriptions: Sequence[Sequence[Part]]) -> Self:
        """Shorter descriptions are filled up with weightless lines, and with idle parameters."""
        layouts = [_layout(parts) for parts in descriptions]
        line_count = max(layout.parts[-1][0].stop for layout in layouts)
        shape = (len(layouts), line_count, max(len(layout.columns) for layout in layouts))
        batch = cls(
            group=group,
            log_odds=log_odds,
            rest=np.full(shape[:2], group.frame.late_state.energy),
            steps=np.zeros(shape),
            step_errors=np.zeros(shape[::2]),
            log_weight=np.full(shape[:2], -np.inf),
            factors=np.zeros(shape),
            layouts=layouts,
        )
        for index, (parts, columns) in enumerate(layouts):
            for lines, part in parts:
                batch.rest[index, lines] = part.rest
                batch.log_weight[index, lines] = part.log_size + part.log_weight
                for step, size in part.steps.items():
                    batch.steps[index, lines, columns[step.name]] = size
                    batch.step_errors[index, columns[step.name]] = step.log_error
                for name, slope in part.factors.items():
                    batch.factors[index, lines, columns[name]] = slope
        return batch

    def prior_means(self) -> Array:
        return np.zeros_like(self.step_errors)

    def take(self, chosen: Mask) -> Self:
        arrays = ("log_odds", "rest", "steps", "step_errors", "log_weight", "factors")
        taken = {name: getattr(self, name)[chosen] for name in arrays}
        return replace(self, layouts=list(compress(self.layouts, chosen)), **taken)

    def correlator(self, parameters: Array) -> Array:
        energy, weight = self._within_range(*self._lines(parameters))
        return (_at_each(self.group.frame.kernel, energy) @ weight[..., None])[..., 0]

    def correlator_and_slopes(self, parameters: Array) -> tuple[Array, Array]:
        return self.integral(parameters, self.group.frame.kernel)

    def integral(self, parameters: Array, function: Function) -> tuple[Array, Array]:
        energy, weight = self._within_range(*self._lines(parameters))
        nudge = _NUDGE_TIMES_TAU * self.group.frame.resolution
        here = _at_each(function, energy) * weight[:, None]
        derivative = (_at_each(function, energy + nudge) * weight[:, None] - here) / nudge
        by_steps = (derivative @ self.steps) * self._stretch_slopes(parameters)[:, None]
        return here.sum(axis=2), here @ self.factors + by_steps

    def is_possible(self, parameters: Array) -> Mask:
        frame = self.group.frame
        end = frame.problem.grid.end

        def lies_within(part: Part, energy: Array, weight: Array) -> bool:
            if part.density:
                return energy[0] < end
            is_outside = (energy <= frame.floor) | (energy > end)
            return weight @ is_outside < _MOST_SHARE_OUTSIDE * weight.sum()

        return np.array(
            [
                all(lies_within(part, energy[lines], weight[lines]) for lines, part in layout.parts)
                for layout, energy, weight in zip(
                    self.layouts, *self._lines(parameters), strict=True
                )
            ]
        )

    def picture(self, index: int, parameters: Array, root: Array, gain: Array) -> Picture:
        frame = self.group.frame
        grid = frame.problem.grid
        one = self.take(np.arange(len(self.layouts)) == index)
        (energies,), (weights,) = one._lines(parameters[None])
        energy = Fitted(energies, one.steps[0] * one._stretch_slopes(parameters[None]) @ root)
        weight = Fitted(weights, weights[:, None] * one.factors[0] @ root)
        parts, columns = self.layouts[index]
        next_starts = [*(energies[lines.start] for lines, _ in parts[1:]), np.inf]

        drawn = []
        peaks = []
        for (lines, part), next_start in zip(parts, next_starts, strict=True):
            if part.density:
                ends = energy.take([lines.start, lines.stop - 1])
                drawn.append(drawn_continuum(part, ends, Fitted(parameters, root), columns, grid))
            else:
                moments = moments_of(energy.take(lines), weight.take(lines))
                drawn.append(drawn_peak(moments, grid))
                peaks.append(_peak(moments, gain, next_start, frame.late_state.tau))
        rho, roots, blurs = map(np.array, zip(*drawn, strict=True))
        return Picture(rho.sum(axis=0), roots.sum(axis=0), blurs.T, tuple(peaks))

    def _lines(self, parameters: Array) -> tuple[Array, Array]:
        """Return the energies and the weights, as (batch, lines)."""
        tamed = parameters.clip(-_MOST_SIGMAS, _MOST_SIGMAS)[..., None]
        stretch = np.exp(self.step_errors[..., None] * tamed)
        energy = self.rest + (self.steps @ stretch)[..., 0]
        return energy, np.exp(self.log_weight + (self.factors @ tamed)[..., 0])

    def _stretch_slopes(self, parameters: Array) -> Array:
        tamed = parameters.clip(-_MOST_SIGMAS, _MOST_SIGMAS)
        return self.step_errors * np.exp(self.step_errors * tamed)

    def _within_range(self, energy: Array, weight: Array) -> tuple[Array, Array]:
        """A wide peak's tail ends where the spectrum starts."""
        if energy.min() > self.group.frame.floor:
            return energy, weight
        is_inside = energy > self.group.frame.floor
        return np.where(is_inside, energy, self.group.frame.late_state.energy), is_inside * weight


def _layout(parts: Sequence[Part]) -> _Layout:
    ends = np.cumsum([0, *(len(part.rest) for part in parts)]).tolist()
    names = dict.fromkeys(name for part in parts for name in part.parameter_names())
    columns = {name: index for index, name in enumerate(names)}
    return _Layout(list(zip(map(slice, ends, ends[1:]), parts, strict=True)), columns)


def _at_each(function: Function, energies: Array) -> Array:
    """Return (batch, any, lines)."""
    return function(energies.ravel()).reshape(-1, *energies.shape).swapaxes(0, 1)


def _peak(moments: Fitted, gain: Array, rises_again: float, late_tau: float) -> Peak:
    centre, total, sigma = (Measured.of(*each, gain) for each in zip(*moments, strict=True))
    if not sigma.value:
        # A sharp state could hide a variance v, which moves the energy at that time by v tau.
        sigma = sigma._replace(error=np.sqrt(centre.error / late_tau))
    return Peak(centre, total, sigma.times(FULL_WIDTH_OVER_SIGMA), rises_again)
