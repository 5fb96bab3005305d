"""Workers write a table to Zarr, slab by slab; then one process copies it to NetCDF."""

import math
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import netCDF4
import numpy as np
import zarr
from numcodecs import Blosc

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.product import Arrays, Table
from qgptables.pipeline.stage import Results
from qgptables.pipeline.workers import Workers
from qgptables.store.schema import TableSchema, Variable

_KEEP_EVERY_CHUNK: Any = {"write_empty_chunks": True}  # so that a missing chunk is always a fault


def raw_bytes(table: Table, settings: Any) -> int:
    sizes = {name: len(values) for name, values in table.coordinates(settings).items()}
    specs = table.schema.variables.values()
    return sum(
        math.prod(sizes[dim] for dim in spec.dims) * np.dtype(spec.dtype).itemsize for spec in specs
    )


def write_table(
    folder: Path,
    table: Table,
    settings: Any,
    results: Results,
    attributes: Mapping[str, str],
    workers: Workers,
) -> None:
    schema, coordinates = table.schema, table.coordinates(settings)
    store = (folder / f"{schema.name}.zarr").absolute()
    sizes = {name: len(values) for name, values in coordinates.items()}
    length = sizes[schema.slab_dim]
    # Slabs follow from the grid alone, so that the files are the same for any number of workers.
    nodes = math.prod(sizes.values())
    thickness = min(max((table.slab_nodes or nodes) * length // nodes, 1), length)
    chunks = sizes | {schema.slab_dim: thickness}
    _create_zarr(store, schema, coordinates, chunks, {**schema.attributes(), **attributes})
    slabs = [slice(start, start + thickness) for start in range(0, length, thickness)]
    evaluate = partial(table.evaluate, settings, results)
    workers.run(
        schema.name,
        [partial(_fill_slab, store, schema, evaluate, coordinates, slab) for slab in slabs],
    )
    target = folder / f"{schema.name}.nc"
    try:
        _copy_to_netcdf(store, target, schema, slabs)
    except RuntimeError as error:  # all that HDF5 says of a full disk
        raise QgpTablesError(f"Cannot write {target} ({error}). Is the disk full?") from error


def _index(spec: Variable, schema: TableSchema, slab: slice) -> tuple[slice, ...]:
    return tuple(slab if dim == schema.slab_dim else slice(None) for dim in spec.dims)


def _create_zarr(
    store: Path,
    schema: TableSchema,
    coordinates: Arrays,
    chunks: Mapping[str, int],
    attributes: dict[str, Any],
) -> None:
    group = zarr.create_group(store, zarr_format=2, attributes=attributes)
    for name, spec in schema.everything.items():
        values = coordinates[name].astype(spec.dtype) if name in schema.coordinates else None
        array = group.create_array(
            name,
            shape=tuple(len(coordinates[dim]) for dim in spec.dims),
            chunks=tuple(chunks[dim] for dim in spec.dims) if values is None else values.shape,
            dtype=spec.dtype if values is None else values.dtype,
            fill_value=np.nan if values is None and spec.dtype.startswith("float") else None,
            compressors=Blosc("zstd", 3, Blosc.SHUFFLE),
            attributes=spec.attributes(name) | {"_ARRAY_DIMENSIONS": list(spec.dims)},
            config=_KEEP_EVERY_CHUNK,
        )
        if values is not None:
            array[:] = values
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
    for name, spec in schema.variables.items():
        array = zarr.open_array(store / name, mode="r+", zarr_format=2).with_config(
            _KEEP_EVERY_CHUNK
        )
        array[_index(spec, schema, slab)] = values[name].astype(spec.dtype)


def _copy_to_netcdf(store: Path, target: Path, schema: TableSchema, slabs: list[slice]) -> None:
    """Use only what C and Fortran read with any libnetcdf 4: zlib, ASCII attributes, characters for labels."""
    source: Any = zarr.open_group(store, mode="r")
    with netCDF4.Dataset(target, "w") as file:
        file.setncatts(dict(source.attrs))
        for name in schema.coordinates:
            file.createDimension(name, source[name].shape[0])
        for name, spec in schema.everything.items():
            array, attributes = source[name], spec.attributes(name)
            if "flag_values" in attributes:
                attributes["flag_values"] = np.array(attributes["flag_values"], dtype=spec.dtype)
            variable: Any
            if spec.dtype == "str":
                characters = file.createDimension(f"{name}_length", array.dtype.itemsize // 4)
                variable = file.createVariable(name, "S1", (name, characters.name))
                variable[:] = array[:].astype("S")[:, None].view("S1")
                attributes["_Encoding"] = "ascii"
            else:
                variable = file.createVariable(
                    name, spec.dtype, spec.dims, "zlib", complevel=1, chunksizes=array.chunks
                )
                variable.set_var_chunk_cache(
                    size=1
                )  # whole chunks are written: a cache only holds memory
                for slab in slabs if name in schema.variables else [slice(None)]:
                    variable[_index(spec, schema, slab)] = array[_index(spec, schema, slab)]
            variable.setncatts(attributes)
