"""Workers write a table to Zarr, slab by slab; then one process copies it to NetCDF."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import xarray as xr
import zarr
from numcodecs import Blosc
from numpy.typing import NDArray

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.product import Arrays, Table
from qgptables.pipeline.workers import Task
from qgptables.store.contents.schema import TableSchema, Variable
from qgptables.store.contents.values import VALUES_SHA256, ValuesHash
from qgptables.store.netcdf import writing_netcdf
from qgptables.store.result import Results

_KEEP_EVERY_CHUNK: Any = {"write_empty_chunks": True}  # so that a missing chunk is always a fault
_ZARR_COMPRESSOR = Blosc("zstd", clevel=3, shuffle=Blosc.SHUFFLE)
_BYTES_PER_CHARACTER = np.dtype("U1").itemsize


def raw_bytes(table: Table, settings: Any) -> int:
    """Return the size of the table's variables, before compression."""
    sizes = _sizes(table.coordinates(settings))
    return sum(
        math.prod(sizes[dim] for dim in variable.dims) * np.dtype(variable.dtype).itemsize
        for variable in table.schema.variables.values()
    )


def prepare_zarr(
    folder: Path, table: Table, settings: Any, results: Results, attributes: Mapping[str, str]
) -> list[Task]:
    """Create NAME.zarr in the folder, and return the tasks that fill it."""
    schema = table.schema_for(settings)
    coordinates = table.coordinates(settings)
    sizes = _sizes(coordinates)
    thickness = _slab_thickness(table, sizes)
    slabs = _slabs(sizes[schema.slab_dim], thickness)

    store = (folder / f"{schema.name}.zarr").absolute()
    chunks = sizes | {schema.slab_dim: thickness}
    _create_zarr(store, schema, coordinates, chunks, {**schema.attributes(), **attributes})
    evaluate = partial(table.evaluate, settings, results)
    return [partial(_fill_slab, store, schema, evaluate, coordinates, slab) for slab in slabs]


def copy_to_netcdf(folder: Path, schema: TableSchema) -> None:
    """Write NAME.nc from NAME.zarr."""
    target = folder / f"{schema.name}.nc"
    source: Any = zarr.open_group(folder / f"{schema.name}.zarr", mode="r")
    with writing_netcdf(target):
        _copy_arrays(source, dict(source.attrs), target, schema)


def write_alone(
    target: Path, schema: TableSchema, arrays: Arrays, attributes: Mapping[str, str]
) -> None:
    """Write a table from memory to a NetCDF file, which carries the hash of its own values."""
    typed = {name: arrays[name].astype(each.dtype) for name, each in schema.everything.items()}
    table = xr.Dataset({name: (schema.everything[name].dims, typed[name]) for name in typed})
    values = ValuesHash(schema)
    values.add(table)
    texts = schema.attributes() | dict(attributes) | {VALUES_SHA256: values.of(table)}
    in_ascii = {key: text.encode("ascii", "replace").decode() for key, text in texts.items()}
    with writing_netcdf(target):
        _copy_arrays(typed, in_ascii, target, schema)


def _slabs(length: int, thickness: int) -> list[slice]:
    return [slice(start, start + thickness) for start in range(0, length, thickness)]


def _sizes(coordinates: Arrays) -> dict[str, int]:
    return {name: len(values) for name, values in coordinates.items()}


def _slab_thickness(table: Table, sizes: Mapping[str, int]) -> int:
    """It follows from the grid alone, so that the files are the same for any number of workers."""
    length = sizes[table.schema.slab_dim]
    if table.slab_nodes is None:
        return length
    nodes_per_layer = math.prod(sizes.values()) // length
    return min(max(table.slab_nodes // nodes_per_layer, 1), length)


def _index(variable: Variable, schema: TableSchema, slab: slice) -> tuple[slice, ...]:
    return tuple(slab if dim == schema.slab_dim else slice(None) for dim in variable.dims)


def _create_zarr(
    store: Path,
    schema: TableSchema,
    coordinates: Arrays,
    chunks: Mapping[str, int],
    attributes: dict[str, Any],
) -> None:
    """Write the coordinates, and leave the variables empty."""
    group = zarr.create_group(store, zarr_format=2, attributes=attributes)

    def create(name: str, variable: Variable, **layout: Any) -> Any:
        return group.create_array(
            name,
            shape=tuple(len(coordinates[dim]) for dim in variable.dims),
            compressors=_ZARR_COMPRESSOR,
            attributes=variable.attributes() | {"_ARRAY_DIMENSIONS": list(variable.dims)},
            config=_KEEP_EVERY_CHUNK,
            **layout,
        )

    for name, variable in schema.coordinates.items():
        values = coordinates[name].astype(variable.dtype)
        array = create(name, variable, chunks=values.shape, dtype=values.dtype, fill_value=None)
        array[:] = values
    for name, variable in schema.variables.items():
        create(
            name,
            variable,
            chunks=tuple(chunks[dim] for dim in variable.dims),
            dtype=variable.dtype,
            fill_value=np.nan if variable.dtype.startswith("float") else None,
        )
    zarr.consolidate_metadata(str(store), zarr_format=2)


def _fill_slab(
    store: Path,
    schema: TableSchema,
    evaluate: Callable[[Arrays], Arrays],
    coordinates: Arrays,
    slab: slice,
) -> None:
    if not store.is_dir():
        raise QgpTablesError(
            f"A worker cannot see {store.parent}. Build into a folder that all workers share."
        )
    values = evaluate({**coordinates, schema.slab_dim: coordinates[schema.slab_dim][slab]})
    for name, variable in schema.variables.items():
        array = zarr.open_array(store / name, mode="r+", zarr_format=2)
        array = array.with_config(_KEEP_EVERY_CHUNK)
        array[_index(variable, schema, slab)] = values[name].astype(variable.dtype)


def _copy_arrays(
    source: Any, own_attributes: Mapping[str, Any], target: Path, schema: TableSchema
) -> None:
    """Use only what any libnetcdf 4 reads: zlib, ASCII attributes, and characters for labels."""
    with netCDF4.Dataset(target, "w") as file:
        file.setncatts(own_attributes)
        for name in schema.coordinates:
            file.createDimension(name, source[name].shape[0])
        for name, variable in schema.everything.items():
            array = source[name]
            attributes = variable.attributes()
            if "flag_values" in attributes:
                attributes["flag_values"] = np.array(attributes["flag_values"], variable.dtype)
            if variable.dtype == "str":
                _write_labels(file, name, array[:], attributes)
                continue
            sizes = getattr(array, "chunks", array.shape)
            copy: Any = file.createVariable(
                name, variable.dtype, variable.dims, "zlib", complevel=1, chunksizes=sizes
            )
            copy.set_var_chunk_cache(size=1)  # whole chunks are written: a cache only holds memory
            chunks = dict(zip(variable.dims, sizes, strict=True))
            length = source[schema.slab_dim].shape[0]
            for slab in _slabs(length, chunks.get(schema.slab_dim, length)):
                index = _index(variable, schema, slab)
                copy[index] = array[index]
            copy.setncatts(attributes)


def _write_labels(
    file: netCDF4.Dataset, name: str, labels: NDArray[np.str_], attributes: dict[str, Any]
) -> None:
    length = file.createDimension(f"{name}_length", labels.itemsize // _BYTES_PER_CHARACTER)
    characters = file.createVariable(name, "S1", (name, length.name))
    characters[:] = labels.astype("S")[:, None].view("S1")
    characters.setncatts(attributes | {"_Encoding": "ascii"})
