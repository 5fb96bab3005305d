"""Planes of the box, and neutral matter on grids, isentropes and surfaces of equal energy."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_isentrope, solve_neutral
from qgptables.eos.physics.state import State, gas_state
from qgptables.lattice.hadrons.gas import HadronGas

# Interpolated on this grid, a surface has its energy density to 1e-3.
_SEARCHED_GEV = np.linspace(0.06, 0.19, num=66)
_LEAST_ENERGY = np.finfo(float).tiny  # an unstable model's may be negative


def neutral_state(model: Model, t_gev: Array, mu_b_gev: Array) -> State:
    """Return neutral matter at these T and mu_B, which are broadcast against each other."""
    t_gev, mu_b_gev = np.broadcast_arrays(t_gev, mu_b_gev)
    points, _ = solve_neutral(model, t_gev.ravel(), mu_b_gev.ravel())
    return model(points.reshape(*t_gev.shape, 4))


def isentrope(model: Model, t_gev: Array, entropy_per_baryon: float) -> State:
    """Return neutral matter with this s/n_B, at those of the T at which the domain holds it."""
    points, solved = solve_isentrope(model, t_gev, np.full(len(t_gev), entropy_per_baryon))
    return model(points[solved])


def box_plane(model: Model, charge: int, t_gev: Array, *, lines: int) -> tuple[Array, Array]:
    """Return one charge's mu from 0 to the edge of the box, and the points (mu, T, 4) there."""
    mu_gev = np.linspace(0, model.domain.box.corner_gev[charge], lines)
    points = np.zeros((lines, len(t_gev), 4))
    points[..., 0] = t_gev
    points[..., 1 + charge] = mu_gev[:, None]
    return mu_gev, points


def common_reach_gev(model: Model) -> float:
    """Return the mu_B up to which the domain holds neutral matter at every temperature."""
    return model.domain.neutral_region.mu_b_gev


def energy_gev_fm3(state: State) -> Array:
    return to_per_fm3(state.energy_over_t4 * state.t_gev**4)


def equal_energy_surfaces(model: Model, energies_gev_fm3: Array, mu_b_gev: Array) -> State:
    """Return neutral matter (energies, mu_B) near the crossover, with these energy densities."""
    searched = energy_gev_fm3(neutral_state(model, _SEARCHED_GEV, mu_b_gev[:, None]))
    logarithms = np.log(np.maximum(searched, _LEAST_ENERGY))
    t_gev = [np.interp(np.log(energies_gev_fm3), row, _SEARCHED_GEV) for row in logarithms]
    return neutral_state(model, np.transpose(t_gev), mu_b_gev)


def excess_over_gas(state: State, gas: HadronGas) -> dict[str, Array]:
    """Return model / gas - 1 in p, e and nB, at equal T and mu. At mu_B = 0, that of nB is NaN."""
    points = state.points.reshape(-1, 4)
    ideal = gas_state(gas, points)
    pairs = {
        "p": (state.pressure_over_t4, ideal.pressure_over_t4),
        "e": (state.energy_over_t4, ideal.energy_over_t4),
        "nB": (state.baryons_over_t3, np.where(points[:, 1] == 0, np.nan, ideal.baryons_over_t3)),
    }
    return {name: ours / theirs.reshape(ours.shape) - 1 for name, (ours, theirs) in pairs.items()}
