"""The table `transport_dense`: the setup `calibrated` against T and mu_B."""

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.band import BandKind, with_bands
from qgptables.core.status import Status
from qgptables.pipeline.product import Arrays, Table
from qgptables.quasiparticles.physics.dense import DIFFUSION
from qgptables.quasiparticles.physics.gas import CHARGES
from qgptables.quasiparticles.physics.species import SPECIES
from qgptables.quasiparticles.product import calibrated, invariants
from qgptables.quasiparticles.product.schemas import BAND, with_band
from qgptables.quasiparticles.product.settings import DenseGrid, QuasiparticleSettings
from qgptables.store.contents.schema import TableSchema, Variable, coordinate, status_variable
from qgptables.store.result import Results

_DIMS = ("temperature", "mu_b")
_SLAB_NODES = 1250
_SLACK = 1e-9  # so that rounding does not put a node on a limit beyond it
_COEFFICIENTS = {
    "eta_over_s": "shear viscosity over entropy density",
    "zeta_over_s": "bulk viscosity over entropy density",
    "eta_t_over_enthalpy": "eta T/(e + p)",
    "zeta_t_over_enthalpy": "zeta T/(e + p)",
    "sigma_over_t": "electric conductivity over T, with e^2 = 4 pi/137",
}


def _banded(name: str, meaning: str, band: BandKind, units: str = "1") -> dict[str, Variable]:
    return with_band(name, Variable(dims=_DIMS, long_name=meaning, units=units, band=band))


def _variables() -> dict[str, Variable]:
    variables: dict[str, Variable] = {}
    for kind, meaning in [("mass", "pole mass"), ("width", "half width")]:
        for each in SPECIES:
            variables |= _banded(
                f"{kind}_{each.name}", f"{each.name} {meaning}", "logarithmic", "GeV"
            )
    for name, meaning in _COEFFICIENTS.items():
        variables |= _banded(name, meaning, "logarithmic")
    for name, (a, b) in DIFFUSION.items():
        meaning = f"diffusion coefficient {(CHARGES[a] + CHARGES[b]).upper()} over T^2"
        variables |= _banded(name, meaning, "logarithmic" if a == b else "linear")
    variables |= _banded("entropy_over_t3", "s/T^3 of the quasi-particles", "linear")
    return variables | _banded("baryon_density_over_t3", "n_B/T^3 of the quasi-particles", "linear")


SCHEMA = TableSchema(
    name="transport_dense",
    title="Transport coefficients at finite baryon density",
    summary=(
        "Masses, widths, viscosities, conductivity and the diffusion matrix of the setup "
        "`calibrated`, at mu_Q = mu_S = 0."
    ),
    limits=(
        "These are model predictions. No transport data were fitted, nor any data at finite mu_B.",
        "The model holds from t_c up. Nodes below it have status 2, and repeat the values at t_c.",
        "The diffusion currents are J_a = -kappa_ab grad(mu_b/T), in the rest frame of the energy. "
        "The matrix is symmetric, and sigma_over_t is e^2 kappa_qq.",
        "Hydro codes differ in which ratio they take: MUSIC and CCAKE mostly take eta T/(e + p).",
        BAND,
    ),
    cite="arXiv:2311.15984, arXiv:1903.10257",
    coordinates={
        **coordinate("temperature", "temperature", "GeV"),
        **coordinate("mu_b", "baryon chemical potential", "GeV", default=0.0),
    },
    variables={
        **_variables(),
        "t_c": Variable(dims=("mu_b",), long_name="the model's Tc(mu_B)", units="GeV"),
        "status": status_variable(
            _DIMS,
            "2 below Tc(mu_B). 1 past mu_B/T = $tested, or past $tested_near below $near Tc(0), "
            "where the model's n_B falls short of that of `eos`, and above $data_end GeV, where "
            "the fitted data end. Else 0.",
            unphysical_where="in or next to the hadronic phase, below Tc(mu_B)",
        ),
    },
)


def _grid(settings: QuasiparticleSettings) -> DenseGrid:
    assert settings.dense is not None
    return settings.dense


def _facts(settings: QuasiparticleSettings) -> dict[str, str]:
    assert settings.calibrated is not None
    grid = _grid(settings)
    return {
        "data_end": f"{settings.calibrated.data_end_gev:g}",
        "tested": f"{grid.tested_mu_b_over_t:g}",
        "tested_near": f"{grid.tested_near_crossover:g}",
        "near": f"{grid.near_crossover_over_t_c:g}",
    }


def _coordinates(settings: QuasiparticleSettings) -> Arrays:
    grid = _grid(settings)
    return {"temperature": grid.temperature.nodes(), "mu_b": grid.mu_b.nodes()}


def _evaluate(settings: QuasiparticleSettings, results: Results, coordinates: Arrays) -> Arrays:
    plasmas = calibrated.plasmas_from(results)
    t_gev, mu_b_gev = np.meshgrid(coordinates["temperature"], coordinates["mu_b"], indexing="ij")
    t_c_gev = plasmas[0].lines.crossover_gev(coordinates["mu_b"])

    held_gev = np.maximum(t_gev, t_c_gev)
    central, *others = (plasma(held_gev.ravel(), mu_b_gev.ravel()) for plasma in plasmas)
    by_member = {name: np.array([each[name] for each in others]) for name in central}
    banded = with_bands(central, by_member, SCHEMA.bands)
    values = {name: x.reshape(t_gev.shape) for name, x in banded.items()}

    is_tested = tested(settings, t_gev, mu_b_gev)
    status = np.where(is_tested, Status.CONSTRAINED, Status.EXTRAPOLATED)
    return values | {"t_c": t_c_gev, "status": np.where(t_gev < t_c_gev, Status.UNPHYSICAL, status)}


def tested(settings: QuasiparticleSettings, t_gev: Array, mu_b_gev: Array) -> NDArray[np.bool_]:
    """Return where the model's s and n_B are known to follow the equation of state."""
    assert settings.calibrated is not None
    grid = _grid(settings)
    is_near = t_gev < grid.near_crossover_over_t_c * settings.domain.t_c_gev
    reach = np.where(is_near, grid.tested_near_crossover, grid.tested_mu_b_over_t)
    has_data = t_gev <= settings.calibrated.data_end_gev + _SLACK
    return has_data & (mu_b_gev / t_gev <= reach + _SLACK)


DENSE_TABLE = Table(
    schema=SCHEMA,
    coordinates=_coordinates,
    evaluate=_evaluate,
    invariants=[invariants.FLAGGED_BELOW_CROSSOVER, invariants.POSITIVE_DIFFUSION],
    slab_nodes=_SLAB_NODES,
    facts=_facts,
    is_defined=lambda settings: bool(settings.calibrated and settings.dense),
)
