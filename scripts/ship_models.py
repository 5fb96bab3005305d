"""Train what the default recipe lacks, and make its results the ones that the package ships."""

from rich.console import Console

from qgptables.pipeline.cache import SHIPPED, file_name
from qgptables.pipeline.recipe import load_recipe
from qgptables.pipeline.runner import obtain
from qgptables.pipeline.workers import Workers
from qgptables.products import PRODUCTS
from qgptables.store.references import References

if __name__ == "__main__":
    stages = load_recipe("default", PRODUCTS).stages
    with Workers(Console()) as workers:
        results = obtain(stages, workers, References())
    current = set()
    for stage in stages:
        path = SHIPPED / file_name(stage, results[stage.name])
        results[stage.name].save(path)
        current.add(path)
    for stale in set(SHIPPED.iterdir()) - current:
        stale.unlink()
