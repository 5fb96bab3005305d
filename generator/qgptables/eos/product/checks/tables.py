"""The tables against the model that made them."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.variables import GRADIENT, POINT
from qgptables.eos.product.checks.soundness import SEED
from qgptables.eos.product.invariants import hessian_of
from qgptables.pipeline.product import Built
from qgptables.store.contents.checks import Check, judge

_SAMPLED_TEMPERATURES = 20
_NODES_PER_TEMPERATURE = 20
# Five-point stencils, and their step in units of T.
_STEP = 2e-4
_OFFSETS = np.arange(-2, 3)
_FIRST_DIFFERENCE = np.array([1, -8, 0, 8, -1]) / 12
_SECOND_DIFFERENCE = np.array([-1, 16, -30, 16, -1]) / 12


def table_checks(model: Model, built: Built) -> Iterator[Check]:
    tables = built.tables
    for name in ("eos", "eos_neutral", "eos_matched", "susceptibilities"):
        if name in tables:
            count = float((tables[name]["status"] == Status.UNPHYSICAL).sum())
            yield judge(
                f"{name}: unphysical nodes",
                "validation",
                "identity",
                count,
                limit=0,
                tables=(name,),
            )
    if "eos" in tables:
        name = "eos: tabulated derivatives against differences of the model's pressure"
        error = derivative_error(model, tables["eos"])
        yield judge(name, "invariant", "identity", error, limit=1e-5, tables=("eos",))


def derivative_error(model: Model, table: xr.Dataset) -> float:
    """Return the worst error on a sample of nodes, relative to the derivative or, if larger, p."""
    rng = np.random.default_rng(SEED)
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
        gradient = np.column_stack([nodes[name] for name in GRADIENT]) / to_per_fm3(t_gev**3)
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
