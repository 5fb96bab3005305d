"""What the descriptions take from a problem: its scales, and the nodes of their integrals."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.problem import Problem

_NODE_SPACING = 0.03  # in ln w
_EVEN_BELOW_OVER_T = 4  # the nodes are evenly spaced in w below this many T
_BULK = 0.995
_LEAST_WIDTH_IN_NODES = 2
_LINEAR_ONSET_TIMES_TAU = 2.05  # how far above its edge late times see a rho that starts linearly
_VARIANCE_SLACK = 1.5  # of the late energies, times tau^2: more than that onset gives is a tail
_LEAST_EDGE_TIMES_TAU = 0.5
_CUTOFF_TIMES_STEP = 2.0  # from about here, a lattice distorts rho
_CUTOFF_POWER = 4
_TRANSPORT_BELOW_OVER_T = 3
_LEAST_SIGNAL_TO_NOISE = 5  # of the time at which the late decay is read


class LateState(NamedTuple):
    """The one state that gives the correlator, and its slope, where its signal ends."""

    tau: float
    energy: float
    variance: float  # of the energies that make up G there
    weight: float


@dataclass(frozen=True)
class Frame:
    """The reported cells are too coarse at low frequencies, and too many at high ones."""

    problem: Problem
    edge: float = 0.0  # the nodes start here, unless the grid starts later

    @property
    def temperature(self) -> float:
        """The lowest scale that the times resolve."""
        return 1 / (self.problem.kernel.period or 2 * self.problem.correlator.tau[-1])

    @cached_property
    def resolution(self) -> float:
        """Energies closer than this decay alike at all times."""
        return 1 / self.problem.correlator.tau[-1]

    @cached_property
    def step(self) -> float:
        return float(np.median(np.diff(self.problem.correlator.tau)))

    @cached_property
    def floor(self) -> float:
        """No line lies below. Without a period, a peak is free to show that it reaches further."""
        return self.problem.grid.start if self.problem.kernel.period else -np.inf

    def cut_off_share(self, omega: Array) -> Array:
        """Return a weight that goes from 0 to 1 as a lattice's cutoff sets in."""
        rise = (omega * self.step / _CUTOFF_TIMES_STEP) ** _CUTOFF_POWER
        return rise / (1 + rise)

    def logarithm(self, omega: Array) -> Array:
        """Return a coordinate that is ln w at high frequencies, and linear in w at low ones."""
        return np.arcsinh(omega / (_EVEN_BELOW_OVER_T * self.temperature))

    @cached_property
    def _quadrature(self) -> tuple[Array, Array]:
        grid = self.problem.grid
        low, high = self.logarithm(np.array([max(grid.start - self.edge, 0), grid.end - self.edge]))
        count = max(int((high - low) / _NODE_SPACING), grid.nodes // 4)
        step = (high - low) / count
        centres = low + step * (np.arange(count) + 0.5)
        scale = _EVEN_BELOW_OVER_T * self.temperature
        return self.edge + scale * np.sinh(centres), scale * np.cosh(centres) * step

    @property
    def nodes(self) -> Array:
        return self._quadrature[0]

    @property
    def widths(self) -> Array:
        return self._quadrature[1]

    @cached_property
    def omega(self) -> Array:
        """Where a continuum is laid out: on the nodes, and then on the problem's cells."""
        return np.r_[self.nodes, self.problem.grid.omega]

    @property
    def on_nodes(self) -> slice:
        return slice(len(self.nodes))

    @property
    def on_cells(self) -> slice:
        return slice(len(self.nodes), None)

    def kernel(self, omega: Array) -> Array:
        return self.problem.kernel(self.problem.correlator.tau, omega)

    @cached_property
    def response(self) -> Array:
        """As (tau, nodes): G = response @ rho."""
        return self.kernel(self.nodes) * self.widths

    @cached_property
    def late_state(self) -> LateState:
        problem = self.problem
        has_signal = problem.positive_correlator > _LEAST_SIGNAL_TO_NOISE * problem.correlator.error
        last = np.flatnonzero(has_signal).max(initial=0)
        parts = problem.response[last] * problem.best_positive
        is_state = problem.positions > _TRANSPORT_BELOW_OVER_T * self.temperature
        if problem.kernel.name == "thermal" and parts[is_state].any():
            parts = parts * is_state
        shares = parts / parts.sum() if parts.any() else np.eye(1, len(parts))[0]
        energy = shares @ problem.positions
        variance = shares @ (problem.positions - energy) ** 2
        size = max(parts.sum(), problem.correlator.error[last])
        tau = problem.correlator.tau[max(last, 1)]
        return LateState(
            tau, float(energy), float(variance), size / self.kernel(np.array([energy]))[last, 0]
        )

    @cached_property
    def first_moments(self) -> tuple[float, float]:
        """The centre and width of a Gaussian that gives G and two derivatives at the first time."""
        problem = self.problem
        parts = problem.response[0] * problem.best_positive
        if not parts.any():
            return 0.0, 0.0
        # The best positive fit answers noise with slight states far above the rest.
        highest = np.searchsorted(parts.cumsum(), _BULK * parts.sum())
        positions = np.minimum(problem.positions, problem.positions[highest])
        mean = np.average(positions, weights=parts)
        variance = np.average((positions - mean) ** 2, weights=parts)
        return mean + variance * problem.correlator.tau[0], np.sqrt(variance)

    def from_its_edge(self) -> "Frame":
        """Return the frame that starts with the spectrum, if that leaves a gap above 0.

        Late times see only the onset, so their mean energy places its edge.
        """
        if self.problem.kernel.period:
            return self
        late = self.late_state
        depth = max(_LINEAR_ONSET_TIMES_TAU, late.variance * late.tau**2 - _VARIANCE_SLACK)
        edge = late.energy - depth / late.tau
        return replace(self, edge=edge) if edge * late.tau > _LEAST_EDGE_TIMES_TAU else self

    def resolves(self, centre: float, width: float) -> bool:
        """Whether a peak is wide enough for the nodes."""
        spacing = np.interp(centre, self.nodes, self.widths)
        return bool(width > _LEAST_WIDTH_IN_NODES * spacing)

    def sized_to_data(self, shape: Array) -> Array:
        """Return a shape on `omega` that is scaled and capped as on the problem's cells."""
        cells = self.problem.grid.omega
        factor = self.problem.sized_to_data(shape[self.on_cells]) / shape[self.on_cells]
        return shape * np.exp(np.interp(self.omega, cells, np.log(factor)))
