"""The table `eos_inverse`, and its checks."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import HBARC_GEV_FM
from qgptables.eos.physics import domain, inverse, tilde
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.variables import COLDEST_GEV, POINT
from qgptables.eos.product import schemas
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.product.stages import model_from
from qgptables.pipeline.product import Arrays, Table
from qgptables.store.checks import Check, Invariant, judge
from qgptables.store.reading import slabs
from qgptables.store.result import Results

_AXES = tuple(schemas.EOS_INVERSE.coordinates)


def _coordinates(settings: EosSettings) -> Arrays:
    return dict(zip(_AXES, settings.inverse.axes(), strict=True))


def _evaluate(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    (t_tilde,), *mu_tildes = coordinates.values()
    model = model_from(results)
    values, solved = inverse.solve_on_grid(model, t_tilde, mu_tildes)
    energy = tilde.densities_at(np.array([t_tilde, 0, 0, 0]))[0] / HBARC_GEV_FM**3
    trusted = np.where(
        model.is_constrained(values[..., :4]), Status.CONSTRAINED, Status.EXTRAPOLATED
    )
    return {
        **{name: values[None, ..., i] for i, name in enumerate(POINT)},
        "pressure": values[None, ..., 4] * energy,
        "cs2": values[None, ..., 5],
        "status": np.where(solved, trusted, Status.UNPHYSICAL)[None],
    }


def _unsound(table: xr.Dataset) -> float:
    sound = (
        (table["temperature"] > 0)
        & (table["pressure"] > 0)
        & (table["cs2"] > 0)
        & (table["cs2"] <= 0.5)
    )
    return float(((table["status"] != Status.UNPHYSICAL) & ~sound).sum())


_SOUND = Invariant("unflagged nodes without T, p > 0 and 0 < cs2 < 0.5", 0, _unsound)
TABLE = Table(schemas.EOS_INVERSE, _coordinates, _evaluate, (_SOUND,), slab_nodes=1)


def checks(model: Model, table: xr.Dataset, *, seed: int) -> Iterator[Check]:
    own = (schemas.EOS_INVERSE.name,)
    worst = np.max([_residual(model, slab) for slab in slabs(table, _AXES[0])])
    yield judge(
        "eos_inverse: the model's e, n and p at every solved node",
        "invariant",
        worst,
        1e-8,
        tables=own,
    )

    points = domain.sample(4000, seed=seed)
    densities = model(points[points[:, 0] >= COLDEST_GEV]).densities
    axes = tuple(table[name].values for name in _AXES)
    with np.errstate(invalid="ignore"):  # an unphysical model may have e < 0
        nodes = tilde.tilde_of(densities)
    inside = ((nodes >= [axis[0] for axis in axes]) & (nodes <= [axis[-1] for axis in axes])).all(
        axis=1
    )
    missed = (~inside).sum() + (~inverse.solve(model, densities[inside]).solved).sum()
    name = "eos_inverse: random points of the domain, from 100 MeV, off its axes or not found by its solver"
    yield judge(name, "validation", missed, 0, tables=own)

    state = model(domain.sample_collisions(4000, seed=seed))
    pressure = state.pressure * state.points[:, 0] ** 4 / HBARC_GEV_FM**3
    for variable, exact in [("temperature", state.points[:, 0]), ("pressure", pressure)]:
        with np.errstate(invalid="ignore"):
            linear = RegularGridInterpolator(axes, table[variable].values, bounds_error=False)(
                tilde.tilde_of(state.densities)
            )
        name = f"eos_inverse: largest relative error of multilinear {variable}, in the range of collisions"
        yield judge(name, "finding", np.abs(linear / exact - 1).max(), 0.01, tables=own)


def _residual(model: Model, slab: xr.Dataset) -> float:
    solved = slab["status"].values != Status.UNPHYSICAL
    if not solved.any():
        return 0.0
    nodes: Array = np.stack(np.meshgrid(*(slab[name] for name in _AXES), indexing="ij"), axis=-1)[
        solved
    ]
    state = model(np.column_stack([slab[name].values[solved] for name in POINT]))
    wanted = tilde.densities_at(nodes)
    # A density that is zero at a node is compared with the node's other densities.
    size = np.maximum(np.linalg.norm(wanted[:, 1:], axis=1), 1e-6 * nodes[:, 0] ** 3)
    errors = (
        state.densities[:, 0] / wanted[:, 0] - 1,
        np.linalg.norm(state.densities[:, 1:] - wanted[:, 1:], axis=1) / size,
        state.pressure * state.points[:, 0] ** 4 / HBARC_GEV_FM**3 / slab["pressure"].values[solved]
        - 1,
    )
    return float(np.abs(errors).max())
