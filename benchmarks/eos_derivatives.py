"""Pressure, gradient and Hessian on one thread: compiled, by jets in torch, and by autograd."""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from dataclasses import replace
from functools import partial

import numpy as np
from timing import best_seconds

# isort: split
from support.plain_eos import nested_autograd, parton_pressure, torch_jets

from qgptables.eos.product.results import model_from
from qgptables.store.access.models import shipped_results

BATCHES = (1024, 4096)  # torch is given the better of these

whole = model_from(shipped_results())
model = replace(whole, blend=None)  # the gas has no network to differentiate
points = model.domain.regions["ball"].sample(32_768, (0.17, 0.8), seed=0)
baselines = {
    "jets in torch": lambda batch: torch_jets(model, batch)[:3],
    "nested autograd": partial(nested_autograd, partial(parton_pressure, model)),
}


def in_batches(evaluate, size):
    parts = [evaluate(batch) for batch in np.split(points, len(points) // size)]
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


state = model(points)
ours = best_seconds(partial(model, points))
print(f"compiled: {1e6 * ours / len(points):.1f} us per point")
for name, evaluate in baselines.items():
    theirs = min(best_seconds(partial(in_batches, evaluate, size), 3) for size in BATCHES)
    found = (state.pressure_over_t4, state.gradient, state.hessian)
    pairs = zip(found, in_batches(evaluate, BATCHES[0]), strict=True)
    difference = max(np.abs(a - b).max() / np.abs(b).max() for a, b in pairs)
    print(f"{name} takes {theirs / ours:.1f}x; largest relative difference {difference:.1e}")

anywhere = whole.domain.sample(len(points), seed=0)
seconds = best_seconds(partial(whole, anywhere))
print(f"with the gas, across the domain: {1e6 * seconds / len(anywhere):.1f} us per point")
