"""Potentials for which R_AA is known. Their parameters are scaled to [-1, 1] across the design."""

from typing import NamedTuple

import numpy as np
import scipy  # so that `stats` loads on first use, and not with the products

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.observables import ByNode
from qgptables.heavy_quark.forward.quarkonium.potential import PARAMETERS, Ranges
from qgptables.heavy_quark.inference.spec import Design


class Solved(NamedTuple):
    scaled: Array  # (potential, parameter)
    raa: ByNode  # (potential, variant, state, node), from the Schroedinger equation


def draw_potentials(spec: Design) -> tuple[Array, Array]:
    """Return the scaled parameters of the training potentials, and those of the held-out ones.

    The first are a Latin hypercube. The others are independent draws, as a closure test needs.
    """
    rng = np.random.default_rng(spec.seed)
    sampler = scipy.stats.qmc.LatinHypercube(len(PARAMETERS), rng=rng)
    hypercube = sampler.random(spec.potentials - spec.held_out)
    held_out = rng.uniform(-1, 1, (spec.held_out, len(PARAMETERS)))
    return toward_faces(2 * hypercube - 1), held_out


def toward_faces(scaled: Array) -> Array:
    """Crowd points near the design's faces, where emulators err most and best fits often lie."""
    return (scaled + np.sin(np.pi * scaled / 2)) / 2


def to_scaled(parameters: Array, ranges: Ranges) -> Array:
    low, high = ranges.bounds()
    return 2 * (parameters - low) / (high - low) - 1


def from_scaled(scaled: Array, ranges: Ranges) -> Array:
    return ranges.from_unit_cube((scaled + 1) / 2)
