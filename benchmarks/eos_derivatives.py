"""Pressure, gradient and Hessian by jets, against nested autograd of the same networks."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from timing import best_seconds, shipped

# isort: split
from support.plain_eos import nested_autograd, parton_pressure

from qgptables.eos.physics import domain
from qgptables.eos.product.stages import model_from

model = replace(model_from(shipped()), gas=None)  # the gas has no network to differentiate
points = domain.sample_ball(32_768, (0.17, 0.8), seed=0)


def autograd(batch):
    parts = [
        nested_autograd(partial(parton_pressure, model), p)
        for p in np.split(points, len(points) // batch)
    ]
    return [np.concatenate(part) for part in zip(*parts, strict=True)]


state = model(points)
pairs = zip((state.pressure, state.gradient, state.hessian), autograd(1024), strict=True)
print(
    f"largest relative difference: {max(np.abs(a - b).max() / np.abs(b).max() for a, b in pairs):.1e}"
)
for threads in (1, 2):
    torch.set_num_threads(threads)
    jets = best_seconds(partial(model, points))
    baselines = {
        batch: best_seconds(partial(autograd, batch), 3) for batch in (1024, 4096, len(points))
    }
    ratios = ", ".join(
        f"{seconds / jets:.1f}x in batches of {batch}" for batch, seconds in baselines.items()
    )
    print(
        f"{threads} thread(s): {1e6 * jets / len(points):.1f} us per point; nested autograd takes {ratios}"
    )
