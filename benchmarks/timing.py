"""What the benchmarks share. Their baselines are the slow, obvious versions that the tests use."""

import sys
import timeit
from pathlib import Path

from qgptables.pipeline.cache import SHIPPED, stored
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS

sys.path.append(str(Path(__file__).parents[1] / "tests"))


def best_seconds(function, repeat=5):
    return min(timeit.repeat(function, number=1, repeat=repeat))


def shipped():
    return stored(load_recipe("default", PRODUCTS).stages, [SHIPPED])
