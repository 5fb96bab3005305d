"""What the benchmarks share. Their baselines are the slow, obvious versions that the tests use."""

import sys
import timeit
from pathlib import Path

from qgptables.pipeline import runner as training
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS

sys.path.append(str(Path(__file__).parents[1] / "tests"))


def best_seconds(function, repeat=5):
    return min(timeit.repeat(function, number=1, repeat=repeat))


def shipped():
    return training.stored(
        training.all_stages(load_recipe("default", PRODUCTS)), [training.SHIPPED]
    )
