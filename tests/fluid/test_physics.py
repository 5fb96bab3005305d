"""The default export, through the C reader, against the models."""

import numpy as np
import pytest
from support.fluid import DENSITIES, cells_of, wild_cells

from qgptables import EquationOfState, Transport
from qgptables.core.units import HBARC_GEV_FM, to_per_fm3
from qgptables.eos.physics.state import gas_state
from qgptables.fluid.schema import PAIRS, POINT, SCALARS
from qgptables.lattice.product.results import gas_from

COUNT = 3000


@pytest.fixture(scope="module")
def eos():
    return EquationOfState(afterburner="urqmd")


def in_the_domain(eos, t_gev, mu_gev):
    state = eos.forward(t_gev, **dict(zip(POINT[1:], mu_gev, strict=True)), outside="nan")
    return state._make(each[state.status < 2] for each in state)


@pytest.fixture(scope="module")
def heavy_ions(eos):
    rng = np.random.default_rng(11)
    t_gev = 0.12 + 0.4 * rng.random(COUNT) ** 2
    neutral = eos.neutral(t_gev, mu_b=rng.uniform(-0.75, 0.75, COUNT))
    scatter_gev = rng.normal(scale=0.025, size=(3, COUNT))
    return in_the_domain(eos, t_gev, neutral[1:4] + scatter_gev)


@pytest.fixture(scope="module")
def free_charges(eos):
    rng = np.random.default_rng(12)
    t_gev = rng.uniform(0.15, 0.45, COUNT)
    state = in_the_domain(eos, t_gev, t_gev * rng.uniform(-1.4, 1.4, (3, COUNT)))
    return state._make(each[state.energy_density > 0.35] for each in state)


def matrix(found, name):
    bb, qq, ss, bq, bs, qs = (found[f"{name}_{pair}"] for pair in PAIRS)
    return np.moveaxis([[bb, bq, bs], [bq, qq, qs], [bs, qs, ss]], -1, 0)


@pytest.mark.parametrize(("matter", "leeway"), [("heavy_ions", 1), ("free_charges", 3)])
def test_it_follows_the_models(in_c, request, matter, leeway):
    state = request.getfixturevalue(matter)
    found = in_c(cells_of(state))
    exact = Transport().at(*state[:4])._asdict() | state._asdict()
    limits = {"temperature": 1e-3, "pressure": 2e-3, "entropy_density": 2e-3, "cs2": 0.02}
    for name, limit in (limits | dict.fromkeys(SCALARS, 0.02)).items():
        assert np.percentile(abs(found[name] / exact[name] - 1), 99) < leeway * limit, name
    for name in POINT[1:]:
        assert np.percentile(abs(found[name] - exact[name]), 99) < leeway * 1e-3, name
    for name, limit in [("kappa", 0.02), ("chi", 0.05)]:
        sizes = np.sqrt(np.diagonal(matrix(exact, name), axis1=1, axis2=2))
        errors = abs(matrix(found, name) - matrix(exact, name)) / sizes[:, None] / sizes[..., None]
        assert np.percentile(errors.max(axis=(1, 2)), 99) < leeway * limit, name


def test_a_sampler_conserves_energy_and_charges(eos, in_c, shipped):
    rng = np.random.default_rng(13)
    state = eos.neutral(rng.uniform(0.09, 0.16, 5 * COUNT), mu_b=rng.uniform(-0.7, 0.7, 5 * COUNT))
    cells = cells_of(state)[(state.energy_density > 0.15) & (state.energy_density <= 0.35)]
    cells[::2, 2:] += cells[::2, :1] * rng.normal(scale=0.03, size=cells[::2, 2:].shape)
    found = in_c(cells)
    points = np.column_stack([found[name] for name in POINT])
    made = to_per_fm3(gas_state(gas_from(shipped, "hadron_gas_urqmd"), points).densities)
    np.testing.assert_allclose(made[:, 0], cells[:, 0], rtol=0.003)
    misses = np.linalg.norm((made - cells)[:, 1:], axis=1)
    assert np.all(misses < 0.003 * np.linalg.norm(cells[:, 1:], axis=1))


@pytest.mark.parametrize("entropy_per_baryon", [17.5, 51, 1e4])
def test_its_own_pressure_has_the_models_speed_of_sound(eos, in_c, entropy_per_baryon):
    """Codes differentiate p, so its slope must not ripple between the nodes."""
    state = eos.isentrope(np.geomspace(0.1, 0.5, 1500), entropy_per_baryon=entropy_per_baryon)
    slope = np.gradient(in_c(cells_of(state))["pressure"], state.energy_density)
    np.testing.assert_allclose(slope[1:-1], state.cs2[1:-1], rtol=0.02)


def test_status_claims_no_more_than_the_models(eos, in_c, heavy_ions):
    status = in_c(cells_of(heavy_ions))["status"]
    assert np.mean(status == 2) < 0.02
    assert np.all(heavy_ions.status[status == 0] == 0)

    cells = wild_cells(9000, seed=14)[3000:]
    own = eos.inverse(**dict(zip(DENSITIES, cells.T, strict=True)), outside="nan").status
    status = in_c(cells)["status"]
    assert 0.05 < np.mean(own < 2) < 0.5
    assert np.mean(status[own == 2] < 2) < 0.005
    assert np.all(own[status == 0] == 0)

    uncharged = cells_of(eos.forward([0.06, 0.35]))
    assert in_c(uncharged)["status"].tolist() == [0, 0]
    assert in_c(uncharged)["status_transport"].tolist() == [1, 1]
    assert in_c([[1e-3, 1e-8, 0, 0], [0, 0, 0, 0], [1e5, 0, 0, 0]])["status"].tolist() == [2] * 3


def test_any_cell_has_positive_matrices_and_keeps_eulers_relation(in_c):
    cells = wild_cells(60_000, seed=15)[20_000:]
    found = in_c(cells)
    mu_times_n = sum(found[name] * cells[:, i] for i, name in enumerate(POINT) if i)
    heat = cells[:, 0] + found["pressure"] - mu_times_n
    np.testing.assert_allclose(found["temperature"] * found["entropy_density"], heat, rtol=1e-9)
    for name in ("kappa", "chi"):
        sizes = np.sqrt(np.diagonal(matrix(found, name), axis1=1, axis2=2))
        correlations = matrix(found, name) / sizes[:, None] / sizes[..., None]
        assert np.linalg.eigvalsh(correlations).min() > 0


def test_sound_is_causal_in_any_cell_down_to_the_vacuum(in_c):
    cells = wild_cells(150_000, seed=18)
    found = in_c(cells[cells[:, 0] > 1e-200])
    shear = 4 / 3 * found["eta_t_over_enthalpy"] / found["tau_shear"]
    bulk = found["zeta_t_over_enthalpy"] / found["tau_bulk"]
    assert np.max(found["cs2"] + (shear + bulk) * HBARC_GEV_FM / found["temperature"]) < 1


def test_p_has_no_jump_and_rises_with_e(in_c):
    def log_p(cells):
        return np.log(in_c(cells)["pressure"])

    cells = wild_cells(600_000, seed=16)[200_000:]
    assert np.all(log_p(cells * [1.001, 1, 1, 1]) > log_p(cells))

    start, stop = cells[:2000], cells[:2000] * [1.5, -1, 0.5, -2]  # these cross n_B = 0
    for _ in range(24):  # halve each line towards its steepest place
        middle = (start + stop) / 2
        steps = np.diff(log_p(np.vstack([start, middle, stop])).reshape(3, -1), axis=0)
        is_first = (abs(steps[0]) > abs(steps[1]))[:, None]
        start, stop = np.where(is_first, start, middle), np.where(is_first, middle, stop)
    assert abs(steps).max() < 1e-3


def test_both_paths_and_both_signs_of_n_b_meet(in_c):
    energy = np.geomspace(1e-6, 1e4, 300)
    neutral = np.outer(energy / (1 + energy**0.25), [0, 0.5, 0.2, 0]) + np.outer(
        energy, [1, 0, 0, 0]
    )
    no_baryons = neutral[:, [0, 3, 2, 1]]
    for first, second in [
        (neutral, neutral * [1, 1, 1.00001, 1]),
        (no_baryons + neutral * [0, 1e-9, 0, 0], no_baryons - neutral * [0, 1e-9, 0, 0]),
    ]:
        one, other = in_c(first), in_c(second)
        for name in ("temperature", "pressure", "eta_over_s", "tau_bulk"):
            np.testing.assert_allclose(one[name], other[name], rtol=1e-4)
        np.testing.assert_allclose(one["mu_s"], other["mu_s"], atol=1e-4)


def test_python_continues_as_the_table_does(eos, in_c):
    cells = wild_cells(6000, seed=17)[2000:]
    cells = cells[(cells[:, 0] > 1e-4) & (cells[:, 0] < 3000)]
    state = eos.inverse(**dict(zip(DENSITIES, cells.T, strict=True)), outside="continue")
    found = in_c(cells)
    for name in ("temperature", "pressure"):
        errors = abs(found[name] / getattr(state, name) - 1)[state.status == 2]
        assert np.percentile(errors, 99) < 0.005  # more only in the collar, where it is cold
