"""The equation of state of strangeness-neutral matter, by its energy and baryon densities.

Those are in GeV fm^-3 and fm^-3. Past the model's edge the values are those of the continuation.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from qgptables.cells.state import share_of_mu
from qgptables.core.arrays import Array
from qgptables.eos.physics.continuation.by_densities import Continuation
from qgptables.eos.physics.domain import COLLISION_BOX, COLLISION_T_GEV, Domain
from qgptables.eos.physics.hydro.matter import Matter
from qgptables.eos.physics.model import Model

_COLDEST_GEV = 0.02  # no table resolves an energy density as small as this gives
_CROSSOVER_GEV = (0.11, 0.21)
_TEMPERATURES = (50, 130, 50)  # below the crossover, in it, and above
_COLUMNS = 33  # in mu_B
_FINE_COLUMNS = 257  # splined from those, and then interpolated linearly in n_B
_ROW_OF_CORNER = np.array([0, 0, 1, 1], dtype=np.intp)  # of a cell of a grid
_COLUMN_OF_CORNER = np.array([0, 1, 0, 1], dtype=np.intp)
_SYMMETRIC_CHARGE_PER_BARYON = 0.5  # at which mu_Q is 0
_JOINED_FROM = 0.9  # of the n_B at the edge
_STIFFENED_CS2 = 0.01
_STIFFENINGS = 1000
_SAMPLES = 1500
_SAMPLED_FROM_GEV = 0.05


def past_the_edge(domain: Domain) -> str:
    reach = domain.neutral_region.mu_b_description
    return (
        f"The table follows the model to mu_B = {reach}. Nodes with more baryons hold its "
        "continuation, which goes on smoothly and then levels off. That keeps a simulation "
        "running, but it is not QCD."
    )


def samples(model: Model, charge_per_baryon: float | None) -> dict[str, Matter]:
    """Return the states to compare a table with."""
    heat, load = np.random.default_rng(0).random((2, _SAMPLES))

    def sample(low_gev: float, high_gev: float, most_gev: float) -> Matter:
        t_gev = low_gev * (high_gev / low_gev) ** heat
        mu_b_gev = load * np.minimum(model.domain.neutral_reach_gev(t_gev), most_gev)
        return Matter.neutral(model, t_gev, mu_b_gev, charge_per_baryon)

    return {
        "collisions": sample(*COLLISION_T_GEV, COLLISION_BOX.mu_b_gev),
        "everywhere": sample(_SAMPLED_FROM_GEV, model.domain.t_range_gev[1], np.inf),
    }


class NeutralSurface:
    """Matter with n_S = 0 and n_Q = r n_B, or with mu_Q = 0 if r is None."""

    def __init__(self, model: Model, charge_per_baryon: float | None) -> None:
        low, high = model.domain.t_range_gev
        ends = pairwise([max(low, _COLDEST_GEV), *_CROSSOVER_GEV, high])
        parts = [np.geomspace(*each, n) for each, n in zip(ends, _TEMPERATURES, strict=True)]
        t_gev = np.unique(np.concatenate(parts))
        self._shares = np.linspace(0, 1, _COLUMNS)  # of the reach in mu_B
        t_mesh, share_mesh = np.meshgrid(t_gev, self._shares, indexing="ij")
        mu_b_gev = share_mesh * model.domain.neutral_reach_gev(t_mesh)
        matter = Matter.neutral(model, t_mesh, mu_b_gev, charge_per_baryon)

        # Each column is splined in ln e. Its baryons go in as ln(n_B / share).
        baryons = np.divide(matter.baryons, share_mesh, np.ones_like(t_mesh), where=share_mesh > 0)
        logs = np.log([matter.pressure, t_mesh, baryons])
        fields = np.array([*logs, *np.moveaxis(matter.points[..., 1:], -1, 0)])
        self._columns = [
            CubicSpline(np.log(matter.energy[:, column]), fields[..., column], axis=1)
            for column in range(_COLUMNS)
        ]
        self._charges_per_baryon = np.array([1, charge_per_baryon or 0, 0])
        ratio = _SYMMETRIC_CHARGE_PER_BARYON if charge_per_baryon is None else charge_per_baryon
        self._continued_charges = np.array([1, ratio, 0])
        self._beyond = Continuation(model).spline
        self._least_energy = matter.energy[0].max()  # that every column reaches down to
        self.top_energy = float(matter.energy[-1, 0])

    def most_baryons(self, energy: float) -> float:
        """Return n_B at the edge of the model."""
        return float(self._along_mu_b(np.array([energy]))[-1, 0, -1])

    def level_from(self, energy: float) -> float:
        """Return the n_B past which T and p no longer change."""
        return self._beyond.axes.most_baryons(np.array([energy])).item()

    def on_grid(self, energies: Array, baryons: Array, last_row: Array | None = None) -> Matter:
        """Return the states (energies, baryons), for e up to `top_energy`. At e = 0 all is zero.

        `last_row` holds the p and T of another grid, which this one takes near and past the edge.
        """
        energy, baryon_mesh = np.meshgrid(energies, baryons, indexing="ij")
        values = np.zeros((5, *energy.shape))  # p, T, mu_B, mu_Q, mu_S
        rows = np.flatnonzero(energies > 0)
        *fields, densities = self._along_mu_b(energies[rows])
        for i, row in enumerate(rows):
            values[:, row] = [np.interp(baryons, densities[i], field[i]) for field in fields]
        may_move = np.zeros(energy.shape, dtype=bool)
        may_move[rows] = baryons > densities[:, -1:]
        values[:, may_move] = self._continued(energy[may_move], baryon_mesh[may_move])
        pressure, t_gev = values[:2]
        # T must not fall with e: first lift its dips, and then keep it under the rows above.
        t_gev[may_move] = np.maximum.accumulate(t_gev)[may_move]
        if last_row is not None:
            is_dense = baryons > _JOINED_FROM * densities[-1, -1]
            values[:2, -1] = np.where(is_dense, last_row, values[:2, -1])
            may_move[-1] = False
        t_gev[may_move] = np.minimum.accumulate(t_gev[::-1])[::-1][may_move]
        may_move[1] |= energies[0] == 0  # no grid resolves the interval above the vacuum
        _stiffen(energies, baryons, pressure, may_move)
        mu_times_n = np.tensordot(self._charges_per_baryon, values[2:], 1) * baryons
        values[2:, rows] *= share_of_mu((energy + pressure)[rows], mu_times_n[rows])
        return Matter(
            points=np.moveaxis(values[1:], 0, -1),
            energy=energy,
            pressure=pressure,
            charges=baryon_mesh[..., None] * self._charges_per_baryon,
        )

    def _continued(self, energy: Array, baryons: Array) -> Array:
        """Return p, T and the three mu: (5, n)."""
        energies, rows = np.unique(energy, return_inverse=True)
        held = np.minimum(baryons, self._beyond.axes.most_baryons(energies)[rows])
        charges = np.outer(held, self._continued_charges)
        state = self._beyond(np.column_stack([energy, charges]))
        return np.vstack([state.pressure, state.points.T])

    def _along_mu_b(self, energies: Array) -> Array:
        """Return p, T, mu_B, mu_Q, mu_S and n_B, each (energies, fine columns)."""
        splined = np.maximum(energies, self._least_energy)
        columns = np.stack([each(np.log(splined)) for each in self._columns], axis=-1)
        pressure, t_gev, baryons_per_share = np.exp(columns[:3])
        coarse = np.array([pressure, t_gev, *columns[3:], baryons_per_share * self._shares])
        refine = CubicSpline(self._shares, np.eye(_COLUMNS))(np.linspace(0, 1, _FINE_COLUMNS))
        # Colder matter is conformal.
        dimensions = np.array([4, 1, 1, 1, 1, 3])[:, None, None]
        return coarse @ refine.T * (energies / splined)[:, None] ** (dimensions / 4)


def plane_cs2(energies: Array, baryons: Array, pressure: Array) -> Array:
    """Return dp/de + n/(e + p) dp/dn of the bilinear interpolant, at the centre of each cell."""
    by_energy = _middles(np.diff(pressure, axis=0), axis=1) / np.diff(energies)[:, None]
    by_baryons = _middles(np.diff(pressure, axis=1), axis=0) / np.diff(baryons)
    enthalpy = _middles(energies, axis=0)[:, None] + _middles(_middles(pressure, axis=0), axis=1)
    return by_energy + _middles(baryons, axis=0) / enthalpy * by_baryons


def _middles(values: Array, *, axis: int) -> Array:
    return np.delete(values, 0, axis) - np.diff(values, axis=axis) / 2


def _stiffen(energies: Array, baryons: Array, pressure: Array, may_move: NDArray[np.bool_]) -> None:
    """Move some pressures in place, and by little, until no cell of the grid has cs2 < 0.

    Where the grid is coarse, interpolating across the bend past the edge can fake that.
    """
    rows = len(energies)
    for _ in range(_STIFFENINGS):
        cs2 = plane_cs2(energies[:rows], baryons, pressure[:rows])
        row, column = np.nonzero(cs2 < 0)
        if not len(row):
            return
        corners = (row[:, None] + _ROW_OF_CORNER, column[:, None] + _COLUMN_OF_CORNER)
        enthalpy = (energies[corners[0]] + pressure[corners]).mean(axis=1, keepdims=True)
        baryons_per_enthalpy = baryons[corners[1]].mean(axis=1, keepdims=True) / enthalpy
        by_energy = (2 * _ROW_OF_CORNER - 1) / np.diff(energies).mean()
        by_baryons = (2 * _COLUMN_OF_CORNER - 1) / np.diff(baryons).mean()
        slopes = may_move[corners] * (by_energy + baryons_per_enthalpy * by_baryons) / 2
        shortest_way = np.linalg.pinv(slopes[:, None])[..., 0]
        np.add.at(pressure, corners, shortest_way * (_STIFFENED_CS2 - cs2[row, column, None]))
        rows = row.max() + 3  # nothing changes above
