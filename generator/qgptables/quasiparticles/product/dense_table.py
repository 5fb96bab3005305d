"""The table `transport_dense`: the setup `calibrated` against T and mu_B."""

import numpy as np

from qgptables.core.band import BandKind, with_bands
from qgptables.core.status import Status
from qgptables.pipeline.product import Arrays, Table
from qgptables.quasiparticles.physics.dense import DIFFUSION
from qgptables.quasiparticles.physics.gas import CHARGES
from qgptables.quasiparticles.physics.species import SPECIES
from qgptables.quasiparticles.product import calibrated, invariants
from qgptables.quasiparticles.product.schemas import BAND, with_band
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.contents.schema import TableSchema, Variable, coordinate, status_variable
from qgptables.store.result import Results

_DIMS = ("temperature", "mu_b")
_SLAB_NODES = 1250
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
        "Its n_B falls short of that of `eos`, by up to a quarter where it is cold and dense. Take "
        "the thermodynamics from `eos`.",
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
            "2 below Tc(mu_B). Else 1: these are predictions, which no data test.",
            unphysical_where="in or next to the hadronic phase, below Tc(mu_B)",
        ),
    },
)


def _coordinates(settings: QuasiparticleSettings) -> Arrays:
    grid = settings.dense
    return {"temperature": grid.temperature.nodes(), "mu_b": grid.mu_b.nodes()}


def _evaluate(_settings: QuasiparticleSettings, results: Results, coordinates: Arrays) -> Arrays:
    plasmas = calibrated.plasmas_from(results)
    t_gev, mu_b_gev = np.meshgrid(coordinates["temperature"], coordinates["mu_b"], indexing="ij")
    t_c_gev = plasmas[0].lines.crossover_gev(coordinates["mu_b"])

    held_gev = np.maximum(t_gev, t_c_gev)
    central, *others = (plasma(held_gev.ravel(), mu_b_gev.ravel()) for plasma in plasmas)
    by_member = {name: np.array([each[name] for each in others]) for name in central}
    banded = with_bands(central, by_member, SCHEMA.bands)
    values = {name: x.reshape(t_gev.shape) for name, x in banded.items()}

    status = np.where(t_gev < t_c_gev, Status.UNPHYSICAL, Status.EXTRAPOLATED)
    return values | {"t_c": t_c_gev, "status": status}


DENSE_TABLE = Table(
    schema=SCHEMA,
    coordinates=_coordinates,
    evaluate=_evaluate,
    invariants=[invariants.FLAGGED_BELOW_CROSSOVER, invariants.POSITIVE_DIFFUSION],
    slab_nodes=_SLAB_NODES,
)
