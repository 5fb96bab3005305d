"""The checks of the equation of state that need the models or the references."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import GEV_PER_MEV, to_per_fm3
from qgptables.eos.physics.domain import grid_points
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import State
from qgptables.eos.physics.susceptibilities import susceptibilities
from qgptables.eos.physics.variables import DENSITIES, POINT
from qgptables.eos.product import inverse_table
from qgptables.eos.product.comparisons import COMPARISONS, label, predict
from qgptables.eos.product.invariants import hessian_of
from qgptables.eos.product.results import all_models, gas_to_compare
from qgptables.lattice import flavour
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.hotqcd import hotqcd_pressure_over_t4
from qgptables.lattice.data.readers import read_zero_density
from qgptables.lattice.flavour import FOURTH_ORDER, PRESSURE, SECOND_ORDER
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.pipeline.product import Evidence
from qgptables.store.checks import Check, Kind, judge
from qgptables.store.references import Reference

_SEED = 2**32  # past every seed that a recipe can give, so these points were never trained on
_CENTRAL_SAMPLES = 100_000
_MEMBER_SAMPLES = 20_000
_MIRRORED_EVERY = 20  # of the central model's samples
_CONJUGATE = np.array([1, -1, -1, -1])

_ONE_DIP_FROM_GEV = 0.1  # colder, cs2 has the hadron gas's own maximum
_HOTQCD_RANGE_GEV = (0.13, 0.4)
_GAS_UNTIL_GEV = 0.11
_GAS_UNTIL_MU_B_GEV = 0.3
_SPREAD_FROM_GEV = 0.13
_SPREAD_LIMITS = (0.7, 1.5)

_SAMPLED_TEMPERATURES = 20
_NODES_PER_TEMPERATURE = 20
# Five-point stencils, and their step in units of T.
_STEP = 2e-4
_OFFSETS = np.arange(-2, 3)
_FIRST_DIFFERENCE = np.array([1, -8, 0, 8, -1]) / 12
_SECOND_DIFFERENCE = np.array([-1, 16, -30, 16, -1]) / 12


def checks(evidence: Evidence) -> Iterator[Check]:
    central, *members = all_models(evidence.results)
    yield from _lattice_pulls(central, evidence.files)
    yield _one_dip_in_cs2(central)
    yield from _approach_to_the_free_gas(central, evidence.settings.domain.tested.t_range_gev[1])
    yield _hotqcd_formula(central)
    yield from _hadron_gas(central, gas_to_compare(central, evidence.results))
    yield from _soundness(central, members)
    if members:
        yield from _spread(central, members, evidence.files)
    yield from _tables(central, evidence.tables)
    if "eos_inverse" in evidence.tables:
        limits = evidence.settings.inverse.interpolation
        yield from inverse_table.checks(central, evidence.tables["eos_inverse"], limits, seed=_SEED)


def _mev(energy_gev: float) -> str:
    return f"{energy_gev / GEV_PER_MEV:g}"


def _lattice_pulls(model: Model, files: Mapping[Reference, Path]) -> Iterator[Check]:
    for comparison in COMPARISONS:
        data = comparison.data(files, model.domain)
        if data and not len(data.t_gev):
            continue  # the domain does not reach this density
        pull = data.rms_pull(comparison.predict(model, data.t_gev)) if data else None
        yield judge(comparison.name, comparison.kind, pull, comparison.limit)


def _one_dip_in_cs2(model: Model) -> Check:
    low_gev = _ONE_DIP_FROM_GEV
    high_gev = model.domain.t_range_gev[1]
    t_gev = np.linspace(low_gev, high_gev, round((high_gev - low_gev) / GEV_PER_MEV) + 1)
    rises = np.diff(predict(model, "cs2", t_gev)) > 0
    turns = float(np.diff(rises).sum()) if rises[-1] else np.inf
    name = f"cs2: turning points from {_mev(low_gev)} to {_mev(high_gev)} MeV, on a 1 MeV grid"
    return judge(name, "validation", turns, limit=1, lower_limit=1)


def _approach_to_the_free_gas(model: Model, data_end_gev: float) -> Iterator[Check]:
    hottest_gev = model.domain.t_range_gev[1]
    if data_end_gev >= hottest_gev:
        return
    chi = susceptibilities(model, np.linspace(data_end_gev, hottest_gev, num=30))
    retreats = []
    for name in (PRESSURE, *SECOND_ORDER, *FOURTH_ORDER):
        distance = np.abs(chi[name] - flavour.weights(name) @ flavour.STEFAN_BOLTZMANN)
        retreats.append(distance - np.minimum.accumulate(distance))
    title = (
        f"p/T^4 and susceptibilities above {_mev(data_end_gev)} MeV: "
        "largest retreat from the free gas"
    )
    yield judge(title, "validation", np.max(retreats), limit=1e-4)


def _hotqcd_formula(model: Model) -> Check:
    t_gev = np.linspace(*_HOTQCD_RANGE_GEV, num=55)
    ratio = predict(model, PRESSURE, t_gev) / hotqcd_pressure_over_t4(t_gev)
    name = "p against HotQCD's formula (arXiv:1407.6387): largest relative distance"
    return judge(name, "finding", np.abs(ratio - 1).max(), limit=0.1)


def _hadron_gas(model: Model, gas: HadronGas) -> Iterator[Check]:
    box = model.domain.box
    mu_b_gev = min(_GAS_UNTIL_MU_B_GEV, box.mu_b_gev)
    points = grid_points(
        np.linspace(model.domain.t_range_gev[0], _GAS_UNTIL_GEV, num=17),
        np.linspace(0, mu_b_gev, num=7),
        np.linspace(-box.mu_q_gev, box.mu_q_gev, num=5),
        np.linspace(-box.mu_s_gev, box.mu_s_gev, num=11),
    ).reshape(-1, 4)
    state = model(points)
    exact = State(points, *gas.derivatives(points))
    ratios = {
        "p": state.pressure_over_t4 / exact.pressure_over_t4,
        "e": state.energy_over_t4 / exact.energy_over_t4,
    }
    for quantity, ratio in ratios.items():
        name = (
            f"{quantity} against the hadron gas, T to {_mev(_GAS_UNTIL_GEV)} MeV and muB to "
            f"{mu_b_gev:g} GeV: largest relative distance"
        )
        yield judge(name, "validation", np.abs(ratio - 1).max(), limit=0.01)


def _soundness(central: Model, members: Sequence[Model]) -> Iterator[Check]:
    points = central.domain.sample(_CENTRAL_SAMPLES, seed=_SEED)
    name = f"unphysical among {_CENTRAL_SAMPLES:,} random points of the domain"
    yield judge(name, "validation", _count_unphysical(central, points), limit=0)
    if members:
        counts = [
            _count_unphysical(member, member.domain.sample(_MEMBER_SAMPLES, seed=_SEED + index))
            for index, member in enumerate(members, 1)
        ]
        name = f"unphysical among {_MEMBER_SAMPLES:,} random points for each member"
        yield judge(name, "validation", sum(counts), limit=0)
    name = "charge conjugation: relative error of p, s and the densities"
    yield judge(name, "validation", _asymmetry(central, points[::_MIRRORED_EVERY]), limit=1e-10)


def _count_unphysical(model: Model, points: Array) -> int:
    return int((~model(points).is_physical).sum())


def _asymmetry(model: Model, points: Array) -> float:
    state = model(points)
    mirror = model(points * _CONJUGATE)
    of_pressure = mirror.pressure_over_t4 / state.pressure_over_t4 - 1
    of_densities = (mirror.gradient * _CONJUGATE - state.gradient) / state.gradient[:, :1]
    return float(np.abs(np.column_stack([of_pressure, of_densities])).max())


def _spread(
    central: Model, members: Sequence[Model], files: Mapping[Reference, Path]
) -> Iterator[Check]:
    low, high = _SPREAD_LIMITS
    for quantity, reference in [(PRESSURE, catalogue.WB_EOS), ("BB", catalogue.WB_BARYON)]:
        figures: dict[str, float | None] = dict.fromkeys(["mean", "least", "greatest"])
        if reference in files:
            data = read_zero_density(reference, files[reference])[quantity]
            data = data.between(_SPREAD_FROM_GEV)
            curves = np.array([predict(member, quantity, data.t_gev) for member in members])
            offsets = curves - predict(central, quantity, data.t_gev)
            ratio = np.sqrt(np.mean(offsets**2, axis=0)) / data.error
            figures = {"mean": ratio.mean(), "least": ratio.min(), "greatest": ratio.max()}
        for which, figure in figures.items():
            name = (
                f"members' spread in {label(quantity)} over the lattice error, "
                f"from {_mev(_SPREAD_FROM_GEV)} MeV: {which}"
            )
            kind: Kind = "validation" if which == "mean" else "finding"
            yield judge(name, kind, figure, limit=high, lower_limit=low)


def _tables(model: Model, tables: Mapping[str, xr.Dataset]) -> Iterator[Check]:
    for name in ("eos", "eos_neutral", "susceptibilities"):
        if name in tables:
            count = float((tables[name]["status"] == Status.UNPHYSICAL).sum())
            yield judge(f"{name}: unphysical nodes", "validation", count, limit=0, tables=(name,))
    if "eos" in tables:
        name = "eos: tabulated derivatives against differences of the model's pressure"
        error = derivative_error(model, tables["eos"])
        yield judge(name, "invariant", error, limit=1e-5, tables=("eos",))


def derivative_error(model: Model, table: xr.Dataset) -> float:
    """Return the worst error on a sample of nodes, relative to the derivative or, if larger, p."""
    rng = np.random.default_rng(_SEED)
    places = np.geomspace(1, table.sizes["temperature"], _SAMPLED_TEMPERATURES).astype(int) - 1
    errors = []
    for place in np.unique(places):
        slab = table.isel(temperature=place).compute()
        chosen = {
            dim: xr.DataArray(rng.integers(size, size=_NODES_PER_TEMPERATURE))
            for dim, size in slab.sizes.items()
        }
        nodes = slab.isel(chosen)
        points = np.column_stack(np.broadcast_arrays(*(nodes[name] for name in POINT)))
        t_gev = points[:, :1]
        pressure = nodes["pressure"].values[:, None] / to_per_fm3(t_gev**4)
        gradient = np.column_stack([nodes[name] for name in DENSITIES]) / to_per_fm3(t_gev**3)
        tabulated = np.hstack([pressure, gradient, hessian_of(nodes).reshape(len(points), -1)])
        size = np.maximum(np.abs(tabulated), pressure)
        errors.append(np.abs(_by_differences(model, points) - tabulated) / size)
    return float(np.max(errors))


def _by_differences(model: Model, points: Array) -> Array:
    """Return p, its gradient and its flattened Hessian in units of T, from values of p alone."""
    # Along each e_i + e_j. The diagonal gives the axes themselves, with twice the step.
    directions = np.eye(4)[:, None] + np.eye(4)[None]
    steps = _STEP * _OFFSETS[:, None, None, None] * directions
    moved = points + steps[..., None, :] * points[:, :1]  # (offsets, i, j, points, 4)
    pressure = model.unchecked(moved).pressure_gev4 / points[:, 0] ** 4
    first = np.tensordot(_FIRST_DIFFERENCE, pressure, 1) / _STEP
    second = np.tensordot(_SECOND_DIFFERENCE, pressure, 1) / _STEP**2

    gradient = np.diagonal(first) / 2
    diagonal = np.diagonal(second) / 4
    hessian = (np.moveaxis(second, -1, 0) - diagonal[:, :, None] - diagonal[:, None, :]) / 2
    centre = pressure[len(_OFFSETS) // 2, 0, 0]
    return np.column_stack([centre, gradient, hessian.reshape(len(points), -1)])
