"""Train what the default recipe lacks, and make its results the ones that the package ships."""

from rich.console import Console

from qgptables.pipeline import runner as training
from qgptables.pipeline.recipe import load_recipe
from qgptables.pipeline.workers import Workers
from qgptables.products import PRODUCTS
from qgptables.store.references import References

if __name__ == "__main__":
    stages = training.all_stages(load_recipe("default", PRODUCTS))
    with Workers(Console()) as workers:
        results = training.obtain(stages, workers, References(), retrain=set())
    current = {training.SHIPPED / stage.file_name(results): results[stage.name] for stage in stages}
    for path, result in current.items():
        result.save(path)
    for stale in set(training.SHIPPED.iterdir()) - set(current):
        stale.unlink()
