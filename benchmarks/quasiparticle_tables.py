"""The three quasi-particle tables, against xarray writing the same finished tables from memory."""

import tempfile
from pathlib import Path

import xarray as xr
from rich.console import Console
from timing import best_seconds, shipped

from qgptables.pipeline.recipe import load_recipe
from qgptables.pipeline.workers import Workers
from qgptables.pipeline.writing import copy_to_netcdf, prepare_zarr
from qgptables.products import PRODUCTS
from qgptables.quasiparticles.product.assembly import QUASIPARTICLES
from qgptables.store.access.models import results_in, save_models
from qgptables.store.recipe_file import RECIPE

if __name__ == "__main__":
    recipe = load_recipe("default", PRODUCTS)
    settings = recipe.section(QUASIPARTICLES)
    with tempfile.TemporaryDirectory() as name, Workers(Console(quiet=True)) as workers:
        folder = Path(name)
        (folder / RECIPE).write_text(recipe.to_toml())
        save_models(folder, shipped())

        def build():
            slabs = [
                task
                for table in QUASIPARTICLES.tables
                for task in prepare_zarr(folder, table, settings, results_in(folder), {})
            ]
            with workers.queued(slabs) as futures:
                workers.gather("tables", futures)
            for table in QUASIPARTICLES.tables:
                copy_to_netcdf(folder, table.schema)

        def write():
            for index, table in enumerate(tables):
                table.to_netcdf(folder / f"{index}.copy")
                table.to_zarr(folder / f"{index}.store", zarr_format=2)

        seconds = best_seconds(build, repeat=1)
        tables = [xr.load_dataset(path).drop_encoding() for path in folder.glob("*.nc")]
        baseline = best_seconds(write, repeat=1)
    print(f"{seconds:.1f} s with the workers' start, {seconds / baseline:.1f} times the writing")
