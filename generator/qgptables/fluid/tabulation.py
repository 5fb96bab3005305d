"""The table's variables, for one equation of state and one fit of the transport."""

from typing import Any

import numpy as np
from numcodecs import BitRound
from numpy.typing import NDArray

from qgptables.cells.axes import OVERLAP, Axes
from qgptables.cells.state import points_of, state_of
from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.threads import in_threads
from qgptables.eos.api import HESSIAN, Model, continued_nodes, extended, mirrored
from qgptables.fluid import schema
from qgptables.fluid.schema import NO_REACH, PAIRS, POINT, RESOLVED_GEV_FM3, SPACINGS
from qgptables.fluid.transport import plain_form, smooth_form
from qgptables.quasiparticles.api import Plasma

Arrays = dict[str, NDArray[Any]]
_COARSE = tuple(slice(None, None, spacing) for spacing in SPACINGS)
# Digits that mean nothing would only make the file larger.
_REACH_STEP = 1 / 128
_TRANSPORT_BITS = BitRound(keepbits=15)


def coordinates_of(axes: Axes, afterburners: list[str]) -> Arrays:
    return {
        schema.MODEL: np.array(afterburners),
        **dict(zip(schema.FINE, axes.nodes, strict=True)),
        **{name: x[part] for name, x, part in zip(schema.COARSE, axes.nodes, _COARSE, strict=True)},
        "charge": np.array(schema.CHARGES),
    }


def tabulate(model: Model, plasma: Plasma, axes: Axes) -> Arrays:
    """Return them with an axis of one model."""
    nodes = continued_nodes(model, axes)
    points = points_of(nodes.shapes, axes.energies[:, None, None, None])
    densities = axes.densities_at(np.indices(axes.shape).reshape(4, -1).T)
    state = state_of(nodes.shapes.reshape(len(densities), -1), densities)
    values = {
        **dict(zip(POINT, np.moveaxis(points, -1, 0), strict=True)),
        "pressure": state.pressure.reshape(axes.shape),
        "entropy_density": state.entropy.reshape(axes.shape),
        "cs2": state.cs2.reshape(axes.shape),
        **_trust(model, axes, points, nodes.solved),
        **_transport(model, plasma, points[_COARSE], nodes.solved[_COARSE]),
        **_of_the_axes(axes),
    }
    return {name: np.asarray(each)[None] for name, each in values.items()}


def _trust(model: Model, axes: Axes, points: Array, solved: NDArray[np.bool_]) -> Arrays:
    is_resolved = solved & (axes.energies >= RESOLVED_GEV_FM3)[:, None, None, None]
    uncharged = axes.uncharged
    is_resolved[uncharged] = solved[uncharged]
    reach = np.full(axes.shape, NO_REACH)
    exact = model.domain.reach_to(points[is_resolved])
    reach[is_resolved] = np.ceil(exact / _REACH_STEP) * _REACH_STEP
    # A cell past the end of an axis takes the status there.
    for end in np.s_[[0, -1]], np.s_[:, -1], np.s_[:, :, [0, -1]], np.s_[..., [0, -1]]:
        reach[end] = reach[end].clip(min=1 + _REACH_STEP)
    holds = reach <= 1
    status = np.full(axes.shape, Status.UNPHYSICAL, np.int8)
    status[holds] = model.status(points[holds], holds[holds])
    return {"status": status, "reach": reach}


def _transport(model: Model, plasma: Plasma, points: Array, solved: NDArray[np.bool_]) -> Arrays:
    states = points[solved]
    hessian = np.empty((len(states), 4, 4))
    lenient = model.widened(1)

    def work(start: int, stop: int) -> None:
        with np.errstate(all="ignore"):  # past its domain the model may be wild
            hessian[start:stop] = lenient.unchecked(states[start:stop]).hessian

    in_threads(work, len(states))
    susceptibilities = {f"chi_{pair}": hessian[:, *HESSIAN[f"chi_{pair}"]] for pair in PAIRS}
    smooth = np.full((*solved.shape, len(schema.TRANSPORT)), np.nan)
    smooth[solved] = smooth_form(plasma(states) | susceptibilities)
    known = np.isfinite(smooth).all(axis=-1)
    bounds = (smooth[known].min(axis=0), smooth[known].max(axis=0))
    smooth, _ = extended(np.nan_to_num(smooth), known, *bounds)
    values = plain_form(mirrored(smooth, 1, OVERLAP // SPACINGS[1]))
    return {name: _rounded(each) for name, each in values.items()}


def _rounded(values: Array) -> NDArray[np.float32]:
    return _TRANSPORT_BITS.encode(values.astype(np.float32, order="C")).view(np.float32)


def _of_the_axes(axes: Axes) -> dict[str, Any]:
    charges = [axes.energies[:, None] * y for y in axes.node_charges]
    return {
        **dict(zip(schema.ENERGY_AXIS, axes.energy, strict=True)),
        **dict(zip(schema.CHARGE_AXIS, np.transpose(axes.charges), strict=True)),
        "charge_per_baryon": axes.charge_per_baryon,
        "node_energy": axes.energies,
        **dict(zip(schema.NODE_CHARGES, charges, strict=True)),
    }
