"""The table `transport_dense`: the recommended setup against T and three chemical potentials."""

from collections.abc import Sequence

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.band import BandKind, with_bands
from qgptables.core.threads import threaded_map
from qgptables.pipeline.product import Arrays, Table
from qgptables.quasiparticles.physics.coefficients import DIFFUSION
from qgptables.quasiparticles.physics.dense.plasma import Plasma
from qgptables.quasiparticles.physics.species import SPECIES
from qgptables.quasiparticles.product import schemas
from qgptables.quasiparticles.product.checks import invariants
from qgptables.quasiparticles.product.choice import PREDICTIONS, Fits
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.contents.schema import (
    BY_ITS_MODEL,
    TableSchema,
    Variable,
    coordinate,
    status_variable,
)
from qgptables.store.result import Results

POINT = ("temperature", "mu_b", "mu_q", "mu_s")
_DIMS = ("temperature", "member", *POINT[1:])
_SLAB_NODES = 110_000
_OUTSIDE = "outside $reach"


def _banded(
    name: str,
    meaning: str,
    units: str = "1",
    *,
    band: BandKind = "logarithmic",
    flag: str | None = PREDICTIONS,
) -> dict[str, Variable]:
    """The band is the central fit's, so it has no member axis and need not hold a member."""

    def variable(dims: tuple[str, ...], long_name: str, band: BandKind | None) -> Variable:
        return Variable(
            dims=dims, long_name=long_name, units=units, dtype="float32", own_flag=flag, band=band
        )

    return {
        name: variable(_DIMS, meaning, band),
        f"{name}_low": variable(POINT, f"lower end of the 68% band of {name}", None),
        f"{name}_high": variable(POINT, f"upper end of the 68% band of {name}", None),
    }


def _variables() -> dict[str, Variable]:
    variables = {
        **_banded("eta_over_s", "shear viscosity over entropy density", flag=None),
        **_banded("zeta_over_s", "bulk viscosity over entropy density", flag="status_zeta"),
        **_banded("eta_t_over_enthalpy", "eta T/(e + p)", flag=None),
        **_banded("zeta_t_over_enthalpy", "zeta T/(e + p)", flag="status_zeta"),
        **_banded("sigma_over_t", "electric conductivity over T, with e^2 = 4 pi/137"),
    }
    for name, (a, b) in DIFFUSION.items():
        meaning = f"diffusion coefficient {'BQS'[a]}{'BQS'[b]} over T^2"
        variables |= _banded(name, meaning, band="logarithmic" if a == b else "linear")
    for name, meaning in schemas.RELAXATION_TIMES.items():
        variables |= _banded(name, meaning, "fm")
    variables |= _banded("g2", "effective coupling g^2")
    for name in ("gluon", "up", "down", "strange"):
        variables |= _banded(f"mass_{name}", f"{name} pole mass", "GeV")
    variables |= _banded("mass_light", "mean of mass_up and mass_down", "GeV")
    for each in SPECIES:
        variables |= _banded(f"width_{each.name}", f"{each.name} half width", "GeV")
    for name, symbol in [("entropy_over_t3", "s"), ("baryon_density_over_t3", "n_B")]:
        meaning = f"{symbol}/T^3 of the quasi-particles, which below t_c is not that of the matter"
        variables |= _banded(name, meaning, band="linear")
    return variables


SCHEMA = TableSchema(
    name="transport_dense",
    title="Transport coefficients at finite density",
    summary=(
        "Viscosities, conductivity, diffusion matrix, relaxation times, coupling, masses and "
        "widths of the setup $dense_setup, against T and three chemical potentials."
    ),
    limits=(
        schemas.FITTED_TO,
        "Nothing at finite density is fitted. Take the thermodynamics from `eos`: the "
        "quasi-particles' n_B falls short of it, by up to a third where it is cold and dense.",
        "Below the crossover t_c the values are a continuation, and no model of hadrons. The "
        "model is evaluated at most $easing GeV below t_c. zeta then falls as a Gaussian of width "
        "$bulk_width GeV, and each kappa as a Boltzmann factor. There, take the ratios to e + p, "
        "and not those to s.",
        "The diffusion currents are J_a = -kappa_ab grad(mu_b/T), in the rest frame of the energy. "
        "The matrix is symmetric, and sigma_over_t is e^2 kappa_qq.",
        "`eval` and `Transport` use the model itself, and reach past this grid: $reach.",
        schemas.BAND,
    ),
    cite="arXiv:2311.15984, arXiv:1903.10257, arXiv:2010.03928, arXiv:1604.06712",
    coordinates={
        **coordinate("temperature", "temperature", "GeV"),
        **coordinate("member", "ensemble member; 0 is central", "1", dtype="int32", default=0),
        **coordinate("mu_b", "baryon chemical potential", "GeV", default=0.0),
        **coordinate("mu_q", "electric charge chemical potential", "GeV", default=0.0),
        **coordinate("mu_s", "strangeness chemical potential", "GeV", default=0.0),
    },
    variables={
        **_variables(),
        "t_c": Variable(
            dims=POINT[1:], long_name="the model's crossover; 0 where it has none", units="GeV"
        ),
        "status": status_variable(
            POINT,
            f"Of eta: {schemas.EARNED} 2 outside the model's reach, where the values are those of "
            "zero density. Else 1.",
            unphysical_where=_OUTSIDE,
        ),
        "status_zeta": status_variable(POINT, "The same for zeta."),
        PREDICTIONS: status_variable(POINT, "Of all else: as `status`, but never 0."),
    },
    notes={"setup": "$dense_setup", **BY_ITS_MODEL},
)
BOUNDS = [f"{name}_{end}" for name in SCHEMA.bands for end in ("low", "high")]


def with_members(
    plasmas: Sequence[Plasma], points: Array
) -> tuple[dict[str, Array], dict[str, Array]]:
    """Return the variables as (members, points), and the ends of their bands."""
    found = list(threaded_map(lambda plasma: plasma(points), plasmas))
    by_member = {name: np.array([each[name] for each in found]) for name in found[0]}
    others = {name: values[1:] for name, values in by_member.items()}
    banded = with_bands(found[0], others, SCHEMA.bands)
    return by_member, {name: banded[name] for name in BOUNDS}


def _coordinates(settings: QuasiparticleSettings) -> Arrays:
    mu_axes = {name: getattr(settings.dense, name).nodes() for name in POINT[1:]}
    return {"temperature": settings.dense_temperatures_gev, "member": schemas.MEMBERS, **mu_axes}


def _evaluate(settings: QuasiparticleSettings, results: Results, coordinates: Arrays) -> Arrays:
    fits = Fits(settings, results, settings.dense_setup)
    plasmas = fits.plasmas
    grid = np.stack(np.meshgrid(*(coordinates[name] for name in POINT), indexing="ij"), axis=-1)
    shape = grid.shape[:-1]
    points = grid.reshape(-1, len(POINT))
    by_member, bounds = with_members(plasmas, points)
    is_sound = np.isfinite(by_member["zeta_over_s"].sum(axis=0))
    stand_ins = with_members(plasmas, points[~is_sound] * [1, 0, 0, 0])
    for own, at_zero_density in zip((by_member, bounds), stand_ins, strict=True):
        for name in own:
            own[name][..., ~is_sound] = at_zero_density[name]

    values = {
        name: x.reshape(shape) for name, x in (bounds | fits.tested.flags(points, is_sound)).items()
    }
    for name in SCHEMA.bands:
        values[name] = by_member[name][coordinates["member"]].reshape(-1, *shape).swapaxes(0, 1)
    return values | {"t_c": plasmas[0].crossover_gev(grid[0, ..., 1:])}


DENSE_TABLE = Table(
    schema=SCHEMA,
    coordinates=_coordinates,
    evaluate=_evaluate,
    invariants=[invariants.POSITIVE_DIFFUSION],
    slab_nodes=_SLAB_NODES,
    facts=schemas.facts,
)
