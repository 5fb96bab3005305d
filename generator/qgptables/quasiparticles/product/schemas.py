"""The two tables of the quasi-particle model at zero density."""

from typing import Any

from qgptables.core.band import BandKind
from qgptables.lattice.data.catalogue import WB_SECOND_ORDER_UNTIL_GEV
from qgptables.lattice.fit.measurement import PULL_FLOOR
from qgptables.lattice.flavour import PRESSURE
from qgptables.quasiparticles.physics.species import SPECIES
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.contents.schema import (
    TableSchema,
    Variable,
    bounds,
    coordinate,
    status_variable,
)

_DIMS = ("setup", "temperature")
_COORDINATES = {
    **coordinate("setup", "how the model was fitted", None, dtype="str", default="$recommended"),
    **coordinate("temperature", "temperature", "GeV"),
}
_STATUS = status_variable(
    _DIMS,
    "Never 0: no data test the masses, the widths or what follows from them. 2 where a width is "
    "under $least_width T, so that transport coefficients diverge, or cs2 is not between 0 and "
    "$highest_cs2. Else 1.",
)
_ZETA_STATUS = status_variable(_DIMS, "Of zeta_over_s: as `status`.")
ON_LATTICE = {  # the variables that lattice data test, with their names there
    "entropy_over_t3": "entropy",
    "pressure_over_t4": PRESSURE,
    "cs2": "cs2",
    "chi2_b": "BB",
    "chi2_s": "SS",
}
_TESTED = "status_thermodynamics"
_TESTED_STATUS = status_variable(
    _DIMS,
    f"Of s, p, e, cs2, chi2_B and chi2_S: 0 where all are within {PULL_FLOOR:.0%} of our lattice "
    f"curves, up to {WB_SECOND_ORDER_UNTIL_GEV} GeV, where the data end. Else as `status`.",
)
BAND = (
    "NAME_low to NAME_high is a 68% band: the rms distance of the members from the central fit, "
    "in the logarithm for masses, widths and positive coefficients. Each member has the lattice "
    "curves of the same member of `eos`, and a prior of its own. Three curves cannot fix the "
    "widths, so most of the band is the prior's spread, which is our judgement."
)
_ENVELOPE = (
    "Each variable is that of the seed with the lowest loss, so all agree with each other. "
    "NAME_min and NAME_max are its least and greatest value over the seeds. The paper's setups "
    "have no members, so their band too is only the scatter of the training, and no error."
)
_SETUPS = (
    "`calibrated` is converged, and fits s, chi2_B and chi2_S of `eos`. The others are the "
    "paper's, for comparison. A fits s and comes near both susceptibilities. `dqpm` and I fit only "
    "s, and B lies between; II and III fit one susceptibility and overshoot s. The A_dm setups are "
    "A with another m_s - m_l, which their names give in MeV."
)
_RANGE = (
    "The model holds at zero density, from Tc = $t_c GeV to $highest_over_t_c Tc. It says nothing "
    "of the hadronic phase."
)
_PAPER = {"comment": "Only for the paper's figures: this normalisation has no kinetic limit."}


def facts(settings: QuasiparticleSettings) -> dict[str, str]:
    """Return the values of the placeholders in the schemas' texts."""
    return {
        "recommended": settings.recommended,
        "t_c": f"{settings.domain.t_c_gev:g}",
        "highest_over_t_c": f"{settings.domain.highest_over_t_c:g}",
        "least_width": f"{settings.physical.least_width_over_t:g}",
        "highest_cs2": f"{settings.physical.highest_cs2:.3g}",
    }


def with_band(name: str, variable: Variable) -> dict[str, Variable]:
    return {name: variable} | bounds(name, variable, f"end of the 68% band of {name}")


def _with_envelope(
    name: str, meaning: str, band: BandKind, units: str = "1", **more: Any
) -> dict[str, Variable]:
    variable = Variable(dims=_DIMS, long_name=meaning, units=units, band=band, **more)
    over_seeds = bounds(
        name, variable, f"end of the range of {name} over the seeds", ("min", "max")
    )
    return with_band(name, variable) | over_seeds


def _of_each_species(kind: str, meaning: str) -> dict[str, Variable]:
    variables: dict[str, Variable] = {}
    for species in SPECIES:
        variables |= _with_envelope(
            f"{kind}_{species.name}", f"{species.name} {meaning}", "logarithmic", "GeV"
        )
    return variables


QUASIPARTICLES = TableSchema(
    name="quasiparticles",
    title="Quasi-particle masses and widths",
    summary=(
        "Off-shell gluons and quarks with Lorentzian spectral functions, fitted to lattice "
        "thermodynamics."
    ),
    limits=(
        "Take setup $recommended. Three lattice curves cannot fix all masses and widths: the rest "
        "leans on the DQPM prior.",
        _SETUPS,
        "In `calibrated`, a mean field multiplies the quarks' chemical potential by mu_gain. Its "
        "masses and widths alone give s, but susceptibilities that are too low by that factor.",
        BAND,
        _ENVELOPE,
        "The width is gamma in rho = 4 gamma w / ((w^2 - p^2 - m^2)^2 + 4 gamma^2 w^2): the half "
        "width, so a quasi-particle lives for 1/(2 gamma).",
        "Above 0.4 GeV, where the susceptibility data end, the prior takes over in setups A and "
        "B, and A's cs2 passes 1/3. Take the thermodynamics from the table `eos`.",
        _RANGE,
    ),
    cite="arXiv:2311.15984",
    coordinates=_COORDINATES,
    variables={
        **_with_envelope("g2", "effective coupling g^2", "logarithmic"),
        **_of_each_species("mass", "pole mass"),
        **_of_each_species("width", "half width"),
        **_with_envelope("mu_gain", "mean field's factor on the quarks' mu", "linear"),
        **_with_envelope("entropy_over_t3", "s/T^3", "linear", own_flag=_TESTED),
        **_with_envelope("pressure_over_t4", "p/T^4", "linear", own_flag=_TESTED),
        **_with_envelope("energy_over_t4", "e/T^4", "linear", own_flag=_TESTED),
        **_with_envelope("trace_anomaly", "(e - 3p)/T^4", "linear"),
        **_with_envelope("cs2", "squared speed of sound", "linear", own_flag=_TESTED),
        **_with_envelope(
            "chi2_b", "second-order baryon susceptibility", "linear", own_flag=_TESTED
        ),
        **_with_envelope(
            "chi2_s", "second-order strangeness susceptibility", "linear", own_flag=_TESTED
        ),
        "status": _STATUS,
        _TESTED: _TESTED_STATUS,
    },
    notes={"recommended_setup": "$recommended"},
)

TRANSPORT = TableSchema(
    name="transport",
    title="Transport coefficients",
    summary=(
        "Shear and bulk viscosity and electric conductivity of the quasi-particle plasma at zero "
        "density."
    ),
    limits=(
        "Take setup $recommended and the variables without `_paper`. These are model predictions: "
        "no transport data were fitted.",
        "The plain variables reduce to kinetic theory with relaxation time 1/(2 gamma) for narrow "
        "widths, so they match a transport code that uses these widths. The `_paper` ones only "
        "reproduce the paper's figures.",
        _SETUPS,
        BAND,
        _ENVELOPE,
        "zeta_over_s is not in the paper. It is a relaxation-time estimate, with the setup's own "
        "cs2 and dm/dT. It magnifies every ripple of a fit, so take it from `calibrated` only.",
        _RANGE,
    ),
    cite="arXiv:2311.15984",
    coordinates=_COORDINATES,
    variables={
        **_with_envelope(
            "eta_over_s",
            "shear viscosity over entropy density; at zero density also eta T/(e + p)",
            "logarithmic",
        ),
        **_with_envelope(
            "zeta_over_s",
            "bulk viscosity over entropy density",
            "logarithmic",
            own_flag="status_zeta",
        ),
        **_with_envelope(
            "sigma_over_t", "electric conductivity over T, with e^2 = 4 pi/137", "logarithmic"
        ),
        **_with_envelope(
            "sigma_strange_over_t", "strange quarks' part of sigma_over_t", "logarithmic"
        ),
        **_with_envelope(
            "eta_over_s_paper", "eta/s in the paper's normalisation", "logarithmic", notes=_PAPER
        ),
        **_with_envelope(
            "sigma_over_t_paper",
            "sigma/T in the paper's normalisation",
            "logarithmic",
            notes=_PAPER,
        ),
        **_with_envelope(
            "sigma_strange_over_t_paper",
            "strange quarks' part of sigma_over_t_paper",
            "logarithmic",
            notes=_PAPER,
        ),
        "status": _STATUS,
        "status_zeta": _ZETA_STATUS,
    },
    notes={"recommended_setup": "$recommended"},
)
BANDS = QUASIPARTICLES.bands | TRANSPORT.bands
