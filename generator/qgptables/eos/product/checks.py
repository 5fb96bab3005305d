"""The checks of the equation of state that need the models or the references."""

from collections.abc import Iterator, Sequence

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import HBARC_GEV_FM
from qgptables.eos.physics import domain
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import State
from qgptables.eos.physics.susceptibilities import NAMES, susceptibilities
from qgptables.eos.physics.variables import DENSITIES
from qgptables.eos.product import inverse_table
from qgptables.eos.product.comparisons import COMPARISONS, label, predict
from qgptables.eos.product.invariants import hessian_of
from qgptables.eos.product.stages import all_models
from qgptables.lattice import flavour
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.hotqcd import hotqcd_pressure_over_t4
from qgptables.lattice.data.readers import read_zero_density
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.lattice.product.results import gas_from
from qgptables.pipeline.product import Evidence
from qgptables.store.checks import Check, judge

_SEED = 2**32  # past every seed that a recipe can give, so these points were never trained on
_CONJUGATE = np.array([1, -1, -1, -1])


def checks(evidence: Evidence) -> Iterator[Check]:
    central, *members = all_models(evidence.settings, evidence.results)
    for comparison in COMPARISONS:
        data = comparison.data(evidence.files)
        pull = data.rms_pull(comparison.predict(central, data.t_gev)) if data else None
        yield judge(comparison.name, comparison.kind, pull, comparison.limit)
    yield from _shape_at_zero_density(central)
    yield from _hadron_gas(central, gas_from(evidence.results))
    yield from _soundness(central, members)
    if members:
        yield from _spread(central, members, evidence)
    for name in ("eos", "eos_neutral", "susceptibilities"):
        if name in evidence.tables:
            count = float((evidence.tables[name]["status"] == Status.UNPHYSICAL).sum())
            yield judge(f"{name}: unphysical nodes", "validation", count, 0, tables=(name,))
    if "eos" in evidence.tables:
        name = "eos: tabulated derivatives against differences of the model's pressure"
        yield judge(
            name,
            "invariant",
            _derivative_error(central, evidence.tables["eos"]),
            1e-5,
            tables=("eos",),
        )
    if "eos_inverse" in evidence.tables:
        yield from inverse_table.checks(central, evidence.tables["eos_inverse"], seed=_SEED)


def _shape_at_zero_density(model: Model) -> Iterator[Check]:
    rises = np.diff(predict(model, "cs2", np.linspace(0.1, 0.8, 701))) > 0
    turns = float(np.diff(rises).sum()) if rises[-1] else np.inf
    yield judge(
        "cs2: turning points from 100 to 800 MeV, on a 1 MeV grid",
        "validation",
        turns,
        1,
        lower_limit=1,
    )

    chi = susceptibilities(model, np.linspace(0.51, 0.8, 30))
    distances = [
        np.abs(chi[name] - flavour.weights(name) @ flavour.STEFAN_BOLTZMANN) for name in NAMES[:-2]
    ]
    retreat = max(np.max(distance - np.minimum.accumulate(distance)) for distance in distances)
    yield judge(
        "p/T^4 and susceptibilities above 510 MeV: largest retreat from the free gas",
        "validation",
        retreat,
        1e-4,
    )

    t_gev = np.linspace(0.13, 0.4, 55)
    distance = np.abs(predict(model, "", t_gev) / hotqcd_pressure_over_t4(t_gev) - 1).max()
    yield judge(
        "p against HotQCD's formula (arXiv:1407.6387): largest relative distance",
        "finding",
        distance,
        0.1,
    )


def _hadron_gas(model: Model, gas: HadronGas) -> Iterator[Check]:
    axes = (
        np.linspace(0.03, 0.11, 17),
        np.linspace(0, 0.3, 7),
        np.linspace(-0.1, 0.1, 5),
        np.linspace(-0.25, 0.25, 11),
    )
    points = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 4)
    state, exact = model(points), State(points, *gas.derivatives(points))
    for name, ratio in [("p", state.pressure / exact.pressure), ("e", state.energy / exact.energy)]:
        title = f"{name} against the hadron gas, T to 110 MeV and muB to 0.3 GeV: largest relative distance"
        yield judge(title, "validation", np.abs(ratio - 1).max(), 0.01)


def _soundness(central: Model, members: Sequence[Model]) -> Iterator[Check]:
    points = domain.sample(100_000, seed=_SEED)
    state = central(points)
    yield judge(
        "unphysical among 100,000 random points of the domain",
        "validation",
        (~state.physical).sum(),
        0,
    )
    if members:
        count = sum(
            (~member(domain.sample(20_000, seed=_SEED + i)).physical).sum()
            for i, member in enumerate(members, 1)
        )
        yield judge("unphysical among 20,000 random points for each member", "validation", count, 0)
    few = slice(None, None, 20)
    mirror = central(points[few] * _CONJUGATE)
    errors = [
        np.abs(mirror.pressure / state.pressure[few] - 1).max(),
        np.abs(
            (mirror.gradient * _CONJUGATE - state.gradient[few]) / state.gradient[few, :1]
        ).max(),
    ]
    yield judge(
        "charge conjugation: relative error of p, s and the densities",
        "validation",
        max(errors),
        1e-10,
    )


def _spread(central: Model, members: Sequence[Model], evidence: Evidence) -> Iterator[Check]:
    for quantity, reference in [("", catalogue.WB_EOS), ("BB", catalogue.WB_BARYON)]:
        figures: list[float | None] = [None, None, None]
        if reference in evidence.files:
            data = read_zero_density(reference, evidence.files[reference])[quantity].between(0.13)
            offsets = [
                predict(m, quantity, data.t_gev) - predict(central, quantity, data.t_gev)
                for m in members
            ]
            ratio = np.sqrt(np.mean(np.square(offsets), axis=0)) / data.error
            figures = [ratio.mean(), ratio.min(), ratio.max()]
        for which, figure in zip(("mean", "least", "greatest"), figures, strict=True):
            name = f"members' spread in {label(quantity)} over the lattice error, from 130 MeV: {which}"
            yield judge(
                name, "validation" if which == "mean" else "finding", figure, 1.5, lower_limit=0.7
            )


def _derivative_error(model: Model, table: xr.Dataset) -> float:
    """Return the worst error on a sample of nodes, relative to the derivative or, if larger, to p."""
    rng = np.random.default_rng(_SEED)
    worst = []
    for t_index in np.unique(np.geomspace(1, table.sizes["temperature"], 20).astype(int) - 1):
        slab = table.isel(temperature=t_index).compute()
        nodes = slab.isel(
            {dim: xr.DataArray(rng.integers(size, size=20)) for dim, size in slab.sizes.items()}
        )
        points = np.column_stack(
            np.broadcast_arrays(*(nodes[dim] for dim in table["pressure"].dims))
        )
        per_fm3 = (points[:, :1] / HBARC_GEV_FM) ** 3
        gradient = np.column_stack([nodes[name] for name in DENSITIES]) / per_fm3
        pressure = nodes["pressure"].values[:, None] / (per_fm3 * points[:, :1])
        tabulated = np.hstack([pressure, gradient, hessian_of(nodes).reshape(-1, 16)])
        worst.append(
            np.max(
                np.abs(_differences(model, points) - tabulated)
                / np.maximum(np.abs(tabulated), pressure)
            )
        )
    return float(np.max(worst))


def _differences(model: Model, points: Array, step: float = 5e-4) -> Array:
    """Return p, its gradient and its flattened Hessian in units of T, by five-point stencils on p alone."""
    pairs = (
        np.eye(4)[:, None] + np.eye(4)[None]
    )  # along e_i + e_j; the diagonal gives the axes themselves
    offsets = step * np.arange(-2, 3)[:, None, None, None] * pairs
    t_gev = points[:, :1]
    moved = points + offsets[..., None, :] * t_gev
    pressure = model.with_masses(moved)[0].pressure * (moved[..., 0] / t_gev[:, 0]) ** 4
    first = np.tensordot([1, -8, 0, 8, -1], pressure, 1) / (12 * step)
    second = np.tensordot([-1, 16, -30, 16, -1], pressure, 1) / (12 * step**2)
    along_axes = np.diagonal(second) / 4
    hessian = (second.transpose(2, 0, 1) - along_axes[:, :, None] - along_axes[:, None, :]) / 2
    return np.column_stack([pressure[2, 0, 0], np.diagonal(first) / 2, hessian.reshape(-1, 16)])
