"""Points that are given in Python, and the Dataset of the values there."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from qgptables.core.errors import QgpTablesError
from qgptables.core.labels import require_paired
from qgptables.core.quantities import numbers_in, stated_unit
from qgptables.inputs.column import Column
from qgptables.query.evaluation import Values
from qgptables.query.points import Points
from qgptables.store.contents.schema import CAUTION, TableSchema


def flattened(
    given: Mapping[str, Any], units: Mapping[str, str | None]
) -> tuple[Points, xr.DataArray]:
    """Return the points in one list, and an array that has their shape and their labels."""
    if given and all(isinstance(each, Column) for each in given.values()):  # a command's
        points = Points(given)
        return points, _blank((points.count,))
    labelled = {name: each for name, each in given.items() if isinstance(each, xr.DataArray)}
    require_paired(*(each for name, each in given.items() if name not in labelled))
    try:
        aligned = xr.broadcast(*xr.align(*labelled.values(), join="exact"))
        arrays = {**given, **dict(zip(labelled, aligned, strict=True))}
        cells = {name: _cells(name, array, units[name]) for name, array in arrays.items()}
        layout = max(aligned, key=lambda each: len(each.coords), default=_blank(()))
        if not layout.ndim:
            layout = _blank(np.broadcast_shapes(*(each.shape for each in cells.values())))
        columns = {
            name: Column(name, np.broadcast_to(each, layout.shape).ravel())
            for name, each in cells.items()
        }
    except ValueError as error:
        raise QgpTablesError(
            f"Give arrays that broadcast against each other, with equal coordinates: {error}"
        ) from error
    return Points(columns), layout


def as_dataset(
    values: Values, schema: TableSchema, layout: xr.DataArray, inputs: Collection[str]
) -> xr.Dataset:
    """Give the values the points' shape. Those of the `inputs` become coordinates."""
    # A user's own label stays under its name only where it is the axis that was evaluated on.
    axes = {name for name in inputs if name in layout.dims and _is_axis(values, name, layout)}
    taken = {*layout.dims, *layout.coords} & set(values) - axes
    layout = layout.rename({name: f"given_{name}" for name in taken})
    variables = {
        name: (layout.dims, array.reshape(layout.shape), schema.everything[name].attributes())
        for name, array in values.items()
        if name not in axes
    }
    caution = {key: text for key, text in schema.notes.items() if key == CAUTION}
    return xr.Dataset(variables, layout.coords, caution).set_coords(inputs)


def _is_axis(values: Values, name: str, layout: xr.DataArray) -> bool:
    return np.array_equal(values[name], layout[name].broadcast_like(layout).values.ravel())


def _blank(shape: tuple[int, ...]) -> xr.DataArray:
    dims = ["point"] if len(shape) == 1 else [f"point_{axis}" for axis in range(len(shape))]
    return xr.DataArray(np.broadcast_to(0, shape), dims=dims)


def _cells(name: str, given: Any, unit: str | None) -> NDArray[Any]:
    """Return numbers in the table's unit. Text, such as a label or "155MeV", is left as it is."""
    items: Any = given if isinstance(given, list | tuple) else [given]
    if getattr(given, "dtype", np.dtype(float)).kind in "OUT":
        items = np.ravel(given).tolist()
    if not any(isinstance(each, str) for each in items):
        return numbers_in(unit, given, name)
    if stated_unit(given) or any(map(stated_unit, items)):
        raise QgpTablesError(f"{name} has both text and a unit. Give numbers with the unit.")
    return np.ma.asarray(given).filled("")
