"""A continuum above a threshold, and a transport peak, as lines on the nodes of a quadrature."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import roots_legendre

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.descriptions.ladders.parts import Factors, Part, Step, Steps
from qgptables.spectra.methods.descriptions.process import eigenfunctions
from qgptables.spectra.methods.descriptions.spec import LadderPriors

_GAUSS_NODES, _GAUSS_WEIGHTS = roots_legendre(16)
# From 0 to 1, where two weightless nodes mark the ends.
_NODES = np.r_[0, (_GAUSS_NODES + 1) / 2, 1]
_LOG_SHARES = np.r_[-np.inf, np.log(_GAUSS_WEIGHTS / 2), -np.inf]
_EVEN_BELOW_TIMES_TAU = 0.5  # the nodes are evenly spaced below this, and above in their logarithm
_MOST_STEPS = 64  # up to the last time. Closer times do not move the lattice's cutoff further up


@dataclass(frozen=True, kw_only=True)
class Continuum:
    """Its weight is relative to that of the lowest peak."""

    frame: Frame
    priors: LadderPriors
    uv_power: float | None
    gap: float  # the median distance between states

    @cached_property
    def reach(self) -> float:
        """How far it goes on above its threshold."""
        frame = self.frame
        if not self._end_is_free:
            return frame.problem.grid.end - frame.late_state.energy - self.gap
        step = max(frame.step, frame.problem.correlator.tau[-1] / _MOST_STEPS)
        return self.priors.continuum.end / step

    @cached_property
    def share_moved(self) -> Array | float:
        """How much of a threshold's shift each node follows. An end that is known stays."""
        return 1.0 if self._end_is_free else 1 - self._above / self.reach

    def above(self, steps: Steps, lowest: float = 0.0) -> Part:
        """Return the continuum that starts these steps above `lowest`."""
        energy = lowest + sum(steps.values()) + self._above
        moving: Steps = {step: size * self.share_moved for step, size in steps.items()}
        if self._end_is_free:
            moving[Step("end", self.priors.continuum.end_error)] = self._above
        log_density, factors = self._on_nodes
        rest = energy - sum(moving.values())
        return Part(rest, moving, log_density + self._log_widths, factors, self._density)

    @cached_property
    def transport_peak(self) -> Part:
        priors = self.priors.transport
        frame = self.frame
        start = frame.problem.grid.start
        omega = start + self._above.clip(min=self._above[1] / 2)  # the kernel diverges at 0

        def density(above: Array) -> tuple[Array, Factors]:
            x = (start + above).clip(min=omega[0]) / frame.temperature
            log_fall = np.log1p((x / priors.width) ** 2)
            factors = {"transport": priors.level_error, "fall": priors.fall_error * log_fall}
            return np.log(x) - log_fall, factors

        log_density, factors = density(self._above)
        log_weight = log_density + self._log_widths
        last_value = frame.kernel(omega)[-1] @ np.exp(log_weight)
        log_size = np.log(priors.share * frame.problem.size[-1] / last_value)
        return Part(omega, {}, log_weight, factors, density, log_size)

    def _density(self, above: Array) -> tuple[Array, Factors]:
        priors = self.priors.continuum
        knee = priors.knee * self.gap
        power, power_error, at_cutoff = priors.power, priors.power_error, priors.cutoff_amplitude
        if self.uv_power is not None:
            knee = max(self.frame.late_state.energy, 0) + self.gap
            power, power_error, at_cutoff = self.uv_power, 0.0, 0.0
        onset = -np.log1p(self.gap / (above + self._even_below))
        rise = np.log1p(above / knee)
        log_density = np.log(priors.level / self.gap) + priors.onset * onset + power * rise

        position = np.arcsinh(above / self.gap) / priors.length
        span = np.arcsinh(self.reach / self.gap) / priors.length
        amplitude = priors.amplitude + at_cutoff * self.frame.cut_off_share(above)
        modes = amplitude * eigenfunctions(position, priors.modes, span).T
        factors: Factors = {
            "level": self.priors.level_error,
            "continuum": priors.level_error,
            "onset": priors.onset_error * onset,
            "power": power_error * rise,
            **{f"mode {index}": mode for index, mode in enumerate(modes)},
        }
        if self._end_is_free:  # it stretches the nodes, and these weights keep rho as it was
            local_power = -priors.onset * np.expm1(onset) - power * np.expm1(-rise)
            factors["end"] = priors.end_error * (1 + local_power)
        return log_density, factors

    @cached_property
    def _on_nodes(self) -> tuple[Array, Factors]:
        return self._density(self._above)

    @cached_property
    def _above(self) -> Array:
        """The nodes, above the threshold."""
        return self._even_below * np.sinh(self._span * _NODES)

    @cached_property
    def _log_widths(self) -> Array:
        return _LOG_SHARES + np.log(self._span * np.hypot(self._even_below, self._above))

    @property
    def _span(self) -> float:
        return np.arcsinh(self.reach / self._even_below)

    @property
    def _even_below(self) -> float:
        return _EVEN_BELOW_TIMES_TAU * self.frame.resolution

    @property
    def _end_is_free(self) -> bool:
        return self.uv_power is None and self.frame.problem.grid.has_tail
