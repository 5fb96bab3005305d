"""Evaluates every setup on the recipe's temperatures, and says what the stored numbers must satisfy."""

from collections.abc import Mapping

import numpy as np
import torch
import xarray as xr
from torch import Tensor

from qgptables.core.status import Status
from qgptables.pipeline.product import Arrays, Table
from qgptables.quasiparticles.physics import plasma
from qgptables.quasiparticles.physics.ensemble import physical
from qgptables.quasiparticles.product import schemas
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.quasiparticles.product.stages import ensemble_from
from qgptables.store.checks import Invariant
from qgptables.store.result import Results


def _coordinates(settings: QuasiparticleSettings) -> Arrays:
    return {"setup": np.array(settings.names), "temperature": settings.temperature.nodes()}


def _evaluate(_settings: QuasiparticleSettings, results: Results, coordinates: Arrays) -> Arrays:
    (setup,), t_gev = coordinates["setup"], coordinates["temperature"]
    ensemble = ensemble_from(results, setup)
    values = ensemble(t_gev)
    trusted = np.where(
        t_gev <= ensemble.data_end_gev + 1e-9, Status.CONSTRAINED, Status.EXTRAPOLATED
    )
    row = {"status": np.where(physical(values, t_gev)[ensemble.best], trusted, Status.UNPHYSICAL)}
    for name, by_seed in values.items():
        row |= {
            name: by_seed[ensemble.best],
            f"{name}_min": by_seed.min(axis=0),
            f"{name}_max": by_seed.max(axis=0),
        }
    return {name: array[None] for name, array in row.items()}


def masses_and_widths(table: xr.Dataset) -> tuple[Tensor, Tensor]:
    """Return the tabulated masses and widths over T, as `plasma` takes them."""
    masses, widths = (
        torch.tensor(
            np.stack(
                [table[f"{kind}_{name}"] / table["temperature"] for name in plasma.SPECIES], axis=-1
            )
        )
        for kind in ("mass", "width")
    )
    return masses, widths


def largest_error(table: xr.Dataset, expected: Mapping[str, Tensor]) -> float:
    return float(
        np.max([np.abs(table[name].values / value.numpy() - 1) for name, value in expected.items()])
    )


def _thermodynamics_error(table: xr.Dataset) -> float:
    return largest_error(table, plasma.thermodynamics(*masses_and_widths(table)))


def _outside_envelope(table: xr.Dataset) -> float:
    names = [name for name in table if f"{name}_min" in table]
    return float(
        sum(((table[n] < table[f"{n}_min"]) | (table[n] > table[f"{n}_max"])).sum() for n in names)
    )


def _negative(table: xr.Dataset) -> float:
    return float((table.to_dataarray() < 0).sum())


_ENVELOPE = Invariant("values outside their own _min and _max", 0, _outside_envelope)
_FOLLOWS = Invariant(
    "s and chi against the tabulated masses and widths", 1e-4, _thermodynamics_error
)

TABLES = (
    Table(schemas.QUASIPARTICLES, _coordinates, _evaluate, (_FOLLOWS, _ENVELOPE), slab_nodes=1),
    Table(
        schemas.TRANSPORT,
        _coordinates,
        _evaluate,
        (Invariant("negative coefficients", 0, _negative), _ENVELOPE),
        slab_nodes=1,
    ),
)
