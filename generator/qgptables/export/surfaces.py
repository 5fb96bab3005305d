"""The equation of state by energy density: at zero density, and on a strangeness-neutral surface."""

import numpy as np
from scipy.interpolate import CubicSpline

from qgptables.core.arrays import Array
from qgptables.eos.physics import domain
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.susceptibilities import at_zero_density
from qgptables.export.format import Matter

_T_GEV = np.geomspace(*domain.T_RANGE_GEV, 140).clip(*domain.T_RANGE_GEV)

PAST_THE_TOP = (
    f"Above T = {domain.T_RANGE_GEV[1]} GeV, where the model ends, the table continues at a constant speed of sound, "
    "with p, s and cs2 continuous."
)
PAST_THE_EDGE = (
    f"The model ends at mu_B = {domain.BOX_GEV[0]} GeV. Nodes with more baryons continue the entropy s(e, n_B) along "
    "its tangent planes there: mu_B stays at the edge, T and p fall as n_B rises, and the first law holds. That is "
    f"consistent, but it is not QCD. Nodes with too little energy for any state take T = {domain.T_RANGE_GEV[0]} GeV."
)


def at_temperature(model: Model, t_gev: Array) -> Matter:
    """Return matter at zero density. Above the model's range cs2 is constant, so s goes as T^(1/cs2)."""
    inside = np.minimum(t_gev, domain.T_RANGE_GEV[1])
    matter, ratio = Matter.of(model, at_zero_density(inside)), t_gev / inside
    cs2 = model(matter.points).cs2
    gain = (matter.energy + matter.pressure) * (ratio ** (1 + 1 / cs2) - 1) / (1 + cs2)
    return Matter(
        at_zero_density(t_gev), matter.energy + gain, matter.pressure + cs2 * gain, matter.charges
    )


def at_energy(model: Model, energy: Array) -> tuple[Array, Array]:
    """Return p and T at zero density, for energy densities from T = 0.03 GeV up to 3 GeV."""
    line = at_temperature(model, np.geomspace(domain.T_RANGE_GEV[0], 3, 2000))
    logs = CubicSpline(
        np.log(line.energy), np.log([line.pressure, line.t_gev]), axis=1, extrapolate=False
    )
    pressure, t_gev = np.exp(logs(np.log(energy)))
    return pressure, t_gev


class NeutralSurface:
    """Matter with n_S = 0 and n_Q = r n_B, or with mu_Q = 0 if r is None, as a function of e and n_B."""

    def __init__(self, model: Model, charge_per_baryon: float | None) -> None:
        mu_b = np.linspace(0, domain.BOX_GEV[0], 31)
        t_mesh, mu_mesh = np.meshgrid(_T_GEV, mu_b, indexing="ij")
        points, _ = solve_neutral(
            model, t_mesh.ravel(), mu_mesh.ravel(), charge_per_baryon=charge_per_baryon
        )
        matter = Matter.of(model, points.reshape(*t_mesh.shape, 4))
        # Per column of mu_B, the state as a function of ln e. Baryons are in logarithms, as n_B / mu_B.
        per_mu = np.where(mu_mesh > 0, matter.charges[..., 0] / np.maximum(mu_mesh, mu_b[1]), 1.0)
        fields = np.stack(
            [
                np.log(matter.pressure),
                np.log(t_mesh),
                np.log(per_mu),
                *np.moveaxis(matter.points[..., 2:], -1, 0),
            ]
        )
        self._columns = [
            CubicSpline(np.log(matter.energy[:, j]), fields[:, :, j], axis=1)
            for j in range(len(mu_b))
        ]
        self._mu_b, self._coldest = mu_b, matter.energy[0]
        self._edge = Matter._make(part[:, -1] for part in matter)
        self._charge_per_baryon = charge_per_baryon or 0.0
        self.top_energy = float(matter.energy[-1, 0])

    def most_baryons(self, energy: float) -> float:
        """Return n_B at the edge of the model."""
        return float(np.interp(energy, self._edge.energy, self._edge.charges[:, 0]))

    def on_grid(self, energies: Array, baryons: Array) -> Matter:
        """Return the states (energies, baryons), for e from 0 to `top_energy`. At e = 0 all is zero."""
        values = np.zeros((5, len(energies), len(baryons)))  # p, T, mu_B, mu_Q, mu_S
        filled = np.flatnonzero(energies > 0)
        log_e = np.log(np.maximum(energies[filled], self._coldest.max()))
        log_p, log_t, log_per_mu, mu_q, mu_s = np.stack(
            [column(log_e) for column in self._columns], axis=-1
        )
        coarse = np.stack(
            [
                np.exp(log_p),
                np.exp(log_t),
                self._mu_b + 0 * log_p,
                mu_q,
                mu_s,
                np.exp(log_per_mu) * self._mu_b,
            ]
        )
        *fine, density = CubicSpline(self._mu_b, coarse, axis=-1)(
            np.linspace(0, self._mu_b[-1], 301)
        )
        beyond = self._beyond_the_edge(energies[filled], baryons)
        for row, target in enumerate(filled):
            inside = [np.interp(baryons, density[row], field[row]) for field in fine]
            values[:, target] = np.where(baryons <= density[row, -1], inside, beyond[:, row])
        charges = np.outer(baryons, [1, self._charge_per_baryon, 0]) + np.zeros(
            (len(energies), 1, 1)
        )
        return Matter(
            np.moveaxis(values[1:], 0, -1), energies[:, None] + 0 * baryons, values[0], charges
        )

    def _beyond_the_edge(self, energies: Array, baryons: Array) -> Array:
        """Each state on the edge holds along a line of slope de/dn_B = mu - T dmu/dT, with mu = mu_B + r mu_Q."""
        edge = self._edge
        mu = edge.points[:, 1] + self._charge_per_baryon * edge.points[:, 2]
        slope = mu - np.gradient(mu, np.log(edge.t_gev))
        fields = (edge.pressure, *edge.points.T)
        columns = []
        for baryon in baryons:
            line = np.maximum.accumulate(edge.energy + slope * (baryon - edge.charges[:, 0]))
            columns.append([np.interp(energies, line, field) for field in fields])
        return np.moveaxis(np.array(columns), 0, -1)
