"""The bottom-antibottom pairs of one system: where they form, and what temperatures they meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import scipy  # so that `stats` loads on first use, and not with the products
from pydantic import Field
from scipy.linalg import block_diag

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.spec import Spec
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.medium import Medium
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.forward.observables import UPSILON_MASS_GEV, ByNode, Nodes, pt_bin
from qgptables.heavy_quark.forward.quarkonium.schroedinger import Histories
from qgptables.heavy_quark.forward.shadowing import Shadowing

# Positions are drawn from a Gaussian a little wider than the binary collisions, and reweighted.
_WIDTH_AXIS_FM = np.linspace(-10, 10, 101)
_VARIANCE_FACTOR = 1.2


class Timing(Spec):
    """When the pairs form, and how their time is counted."""

    formation_fm: float = Field(ge=0.1, le=5)
    """When the dipoles form, and start to move in straight lines."""
    step_fm: float = Field(ge=0.01, le=0.5)
    """The time step of their histories of the temperature, and of the fast solver."""
    time_dilation: bool
    """Whether a dipole evolves in its own time. The paper's evolve in that of the medium."""


@dataclass(frozen=True)
class Dipoles:
    histories: Histories
    weights: ByNode  # (node, history). What a row lacks of one is the share that meets no medium
    shadowing: ByNode  # (node,): the mean factor
    # (impact parameter, pT, history), each adding up to its shadowing. Formats 1 and 2 have none.
    cell_weights: Array | None = None

    def within(self, over_impact: Array) -> "Dipoles":
        """Return them with the pT nodes of other centralities, from `Nodes.impact_average`."""
        if self.cell_weights is None:
            raise QgpTablesError(
                "This release has R_AA against pT only over all its centralities. Build it again."
            )
        shares = np.tensordot(over_impact, self.cell_weights, 1)
        weights, shadowing = _normalised(shares, over_impact.sum())
        return replace(
            self,
            weights=replace(self.weights, pt=weights),
            shadowing=replace(self.shadowing, pt=shadowing),
        )


class _Starts(NamedTuple):
    x_fm: Array
    y_fm: Array
    direction: Array  # radians
    share: Array  # of the binary collisions; the sum is one


def sample(
    system: System,
    nodes: Nodes,
    timing: Timing,
    media: Sequence[Medium],
    shadowing: Shadowing,
    *,
    per_node: int,
    seed: int,
) -> Dipoles:
    """Return `per_node` dipoles for each pair of impact parameter and pT.

    They are weighted by the binary collisions and by shadowing. There is one medium for each
    impact parameter.
    """
    rng = np.random.default_rng(seed)
    end_fm = max(timing.formation_fm, *(medium.end_fm for medium in media))
    times_fm = np.arange(timing.formation_fm, end_fm + 2 * timing.step_fm, timing.step_fm)
    t_gev = []
    shares = np.empty((len(nodes.impact_fm), len(nodes.pt_gev), per_node))
    for i, (b_fm, medium) in enumerate(zip(nodes.impact_fm, media, strict=True)):
        all_starts = _starts(system, b_fm, per_node, rng)
        for j, (pt_gev, starts) in enumerate(zip(nodes.pt_gev, all_starts, strict=False)):
            t_gev.append(_temperatures_met(medium, starts, pt_gev, times_fm, timing))
            shares[i, j] = starts.share * shadowing(b_fm, pt_gev, starts.x_fm, starts.y_fm)
    weights, mean_shadowing = _weights(system, nodes, shares)
    histories = Histories(np.vstack(t_gev), timing.step_fm, timing.formation_fm)
    by_cell = block_diag(*shares.reshape(-1, per_node).astype(np.float32))
    return Dipoles(histories, weights, mean_shadowing, by_cell.reshape(*shares.shape[:2], -1))


def _starts(system: System, b_fm: float, count: int, rng: np.random.Generator) -> Iterator[_Starts]:
    """Yield independent quasi-random samples, without end."""
    axis = _WIDTH_AXIS_FM
    density = glauber.densities(system, b_fm, axis[:, None], axis).binary_collisions
    x_width_fm = np.sqrt(_VARIANCE_FACTOR * np.average(axis**2, weights=density.sum(axis=1)))
    y_width_fm = np.sqrt(_VARIANCE_FACTOR * np.average(axis**2, weights=density.sum(axis=0)))
    while True:
        radial, azimuth, heading = scipy.stats.qmc.Sobol(3, rng=rng).random(count).T
        radius = np.sqrt(-2 * np.log1p(-radial))
        x_fm = x_width_fm * radius * np.cos(2 * np.pi * azimuth)
        y_fm = y_width_fm * radius * np.sin(2 * np.pi * azimuth)
        gaussian = 1 - radial
        share = glauber.densities(system, b_fm, x_fm, y_fm).binary_collisions / gaussian
        yield _Starts(x_fm, y_fm, 2 * np.pi * (heading + azimuth), share / share.sum())


def _temperatures_met(
    medium: Medium, starts: _Starts, pt_gev: float, times_fm: Array, timing: Timing
) -> Array:
    gamma = np.hypot(1, pt_gev / UPSILON_MASS_GEV)
    speed = pt_gev / np.hypot(pt_gev, UPSILON_MASS_GEV)
    if timing.time_dilation:
        times_fm = times_fm[0] + gamma * (times_fm - times_fm[0])
    distance_fm = speed * (times_fm - times_fm[0])
    x_fm = starts.x_fm[:, None] + np.outer(np.cos(starts.direction), distance_fm)
    y_fm = starts.y_fm[:, None] + np.outer(np.sin(starts.direction), distance_fm)
    return medium(times_fm, x_fm, y_fm).astype(np.float32)


def _weights(system: System, nodes: Nodes, shares: Array) -> tuple[ByNode, ByNode]:
    """Return the dipoles' weights, and the mean shadowing. `shares` is (impact, pT, dipole)."""
    acceptance = system.acceptance
    over_pt = nodes.pt_average(pt_bin(system.spectrum, 0, acceptance.pt_max_gev))
    centralities = glauber.centrality_bin(system, 0, acceptance.centrality_max_percent)
    over_impact = nodes.impact_average(centralities)

    # A dipole counts toward its own impact parameter, and toward its own pT.
    weights = ByNode(
        impact=np.einsum("ni,j,ijd->nijd", np.eye(len(over_impact)), over_pt, shares),
        pt=np.einsum("nj,i,ijd->nijd", np.eye(len(over_pt)), over_impact, shares),
    ).map(lambda part: part.reshape(len(part), -1))
    by_impact, impact_shadowing = _normalised(weights.impact, covered=1)
    by_pt, pt_shadowing = _normalised(weights.pt, over_impact.sum())
    return ByNode(by_impact, by_pt), ByNode(impact_shadowing, pt_shadowing)


def _normalised(weights: Array, covered: float) -> tuple[Array, Array]:
    """Return the weights (node, dipole) over each node's mean shadowing, and that mean.

    The impact parameters cover a share of the collisions. The rest has no medium or shadowing.
    """
    shadowing = weights.sum(axis=1) + (1 - covered)
    return weights / shadowing[:, None], shadowing
