"""The two tables of the quasi-particle model at zero density."""

from typing import Any

import numpy as np

from qgptables.core.band import BandKind
from qgptables.lattice.data.catalogue import WB_SECOND_ORDER_UNTIL_GEV
from qgptables.lattice.fit.measurement import PULL_FLOOR
from qgptables.lattice.flavour import PRESSURE
from qgptables.quasiparticles.physics.species import SPECIES
from qgptables.quasiparticles.product.choice import PREDICTIONS
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.quasiparticles.training.calibration import BALANCED_MEMBERS
from qgptables.store.contents.schema import (
    TableSchema,
    Variable,
    bounds,
    coordinate,
    status_variable,
)

MEMBERS = np.arange(1 + BALANCED_MEMBERS)
BY_MEMBER = "_by_member"  # ends the name of a variable's twin with that axis
_DIMS = ("setup", "temperature")
_COORDINATES = {
    **coordinate("setup", "how the model was fitted", None, dtype="str", default="$recommended"),
    **coordinate("member", "ensemble member; 0 is central", "1", dtype="int32"),
    **coordinate("temperature", "temperature", "GeV"),
}
_UNPHYSICAL = (
    "2 where a width is under $least_width T, so that transport coefficients diverge, or cs2 is "
    "not between 0 and $highest_cs2. Else 1."
)
EARNED = (
    "0 where collisions test the setup `collisions`: above Tc, with no mu above $tested_mu GeV, "
    "and with T from $eta_tested GeV, or for zeta from $zeta_tested GeV."
)
RELAXATION_TIMES = {
    "tau_shear": "relaxation time of the shear stress",
    "tau_bulk": "relaxation time of the bulk pressure",
    "tau_diffusion": "relaxation time of the diffusion currents",
}
FITTED_TO = (
    "The setup `collisions` is fitted to $sources. If you calibrate on flow data, do not take its "
    "band as your prior: that would count those data twice. `calibrated` is the prediction from "
    "thermodynamics alone."
)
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
    "curves of the same member of `eos`. In `collisions` the members span the posterior, which "
    "has an error for the model of the collision. In `calibrated` they span our own prior. If a "
    "recipe has more than 8 members, the band has all, and the table the first 8."
)
_ENVELOPE = (
    "Each variable is that of the seed with the lowest loss, so all agree with each other. "
    "NAME_min and NAME_max are its least and greatest value over the seeds, and NAME_by_member "
    "holds the members. The paper's setups have none. Their seeds take that place, in turn, so "
    "their band is only the scatter of the training, and no error."
)
_SETUPS = (
    "`collisions` and `calibrated` fit s, chi2_B and chi2_S of `eos`. The others are the "
    "paper's, for comparison. A fits s and comes near both susceptibilities. `dqpm` and I fit only "
    "s, and B lies between; II and III fit one susceptibility and overshoot s. The A_dm setups are "
    "A with another m_s - m_l, which their names give in MeV."
)
_RANGE = (
    "This table holds zero density, from Tc = $t_c GeV to $highest_over_t_c Tc. For all else, take "
    "`transport_dense`."
)
_PAPER = {"comment": "Only for the paper's figures: this normalisation has no kinetic limit."}
_CONDUCTIVITIES = {
    "sigma_over_t": "electric conductivity over T, with e^2 = 4 pi/137",
    "sigma_strange_over_t": "strange quarks' part of sigma_over_t",
}
_VERTEX_FACTORS = {
    "vertex_shear": "factor on eta and tau_shear",
    "vertex_bulk": "factor on zeta and tau_bulk",
    "vertex_current": "factor on sigma, kappa and tau_diffusion",
}
_IN_THE_PAPERS_NORMALISATION = {
    "eta_over_s_paper": "eta/s in the paper's normalisation",
    "sigma_over_t_paper": "sigma/T in the paper's normalisation",
    "sigma_strange_over_t_paper": "strange quarks' part of sigma_over_t_paper",
}


def facts(settings: QuasiparticleSettings) -> dict[str, str]:
    """Return the values of the placeholders in the schemas' texts."""
    data = settings.collisions.data
    evidence = (data.eta_over_s, data.zeta_over_s, data.conductivity)
    return {
        "dense_setup": settings.dense_setup,
        "reach": str(settings.reach_of(settings.dense_setup)),
        "easing": f"{settings.hadronic.easing_gev:g}",
        "bulk_width": f"{settings.hadronic.bulk_width_gev:g}",
        "sources": " and to ".join(dict.fromkeys(each.source for each in evidence)),
        "eta_tested": "{:g} to {:g}".format(*data.eta_over_s.tested_gev),
        "zeta_tested": "{:g} to {:g}".format(*data.zeta_over_s.tested_gev),
        "tested_mu": f"{data.mu_gev:g}",
        "recommended": settings.recommended,
        "t_c": f"{settings.domain.t_c_gev:g}",
        "highest_over_t_c": f"{settings.domain.highest_over_t_c:g}",
        "least_width": f"{settings.physical.least_width_over_t:g}",
        "highest_cs2": f"{settings.physical.highest_cs2:.3g}",
    }


def _with_envelope(
    name: str, meaning: str, band: BandKind, units: str = "1", **more: Any
) -> dict[str, Variable]:
    variable = Variable(dims=_DIMS, long_name=meaning, units=units, band=band, **more)
    over_seeds = bounds(
        name, variable, f"end of the range of {name} over the seeds", ("min", "max")
    )
    band_ends = bounds(name, variable, f"end of the 68% band of {name}")
    twin = {"dims": tuple(_COORDINATES), "long_name": f"{name} of each member", "band": None}
    by_member = {name + BY_MEMBER: variable.model_copy(update=twin | {"notes": {}})}
    central = variable.model_copy(update={"by_member": name + BY_MEMBER})
    return {name: central} | band_ends | over_seeds | by_member


def _predicted(meanings: dict[str, str], units: str = "1", **more: Any) -> dict[str, Variable]:
    variables: dict[str, Variable] = {}
    for name, meaning in meanings.items():
        variables |= _with_envelope(
            name, meaning, "logarithmic", units, own_flag=PREDICTIONS, **more
        )
    return variables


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
        "Take setup $recommended. The data cannot fix all masses and widths: the rest leans on "
        "the DQPM prior.",
        _SETUPS,
        "In those two, a mean field multiplies the quarks' chemical potential by mu_gain. Their "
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
        "status": status_variable(_DIMS, f"Never 0: no data test a mass or a width. {_UNPHYSICAL}"),
        _TESTED: _TESTED_STATUS,
    },
    notes={"recommended_setup": "$recommended"},
)

TRANSPORT = TableSchema(
    name="transport",
    title="Transport coefficients",
    summary=(
        "Shear and bulk viscosity, electric conductivity and relaxation times of the "
        "quasi-particle plasma at zero density."
    ),
    limits=(
        "Take setup $recommended and the variables without `_paper`, which only reproduce the "
        "paper's figures.",
        FITTED_TO,
        "For narrow widths, a coefficient is that of kinetic theory with the relaxation time "
        "1/(2 gamma), times its vertex factor. Those factors differ from 1 only in `collisions`.",
        _SETUPS,
        BAND,
        _ENVELOPE,
        "zeta_over_s is not in the paper. It is a relaxation-time estimate, with the setup's own "
        "cs2 and dm/dT. It magnifies every ripple of a fit, so never take it from the paper's "
        "setups.",
        _RANGE,
    ),
    cite="arXiv:2311.15984, arXiv:2010.03928, arXiv:1604.06712",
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
        **_predicted(_CONDUCTIVITIES),
        **_predicted(RELAXATION_TIMES, "fm"),
        **_predicted(_VERTEX_FACTORS),
        **_predicted(_IN_THE_PAPERS_NORMALISATION, notes=_PAPER),
        "status": status_variable(_DIMS, f"Of eta: {EARNED} {_UNPHYSICAL}"),
        "status_zeta": status_variable(_DIMS, "The same for zeta."),
        PREDICTIONS: status_variable(_DIMS, "Of all else: as `status`, but never 0."),
    },
    notes={"recommended_setup": "$recommended"},
)
BANDS = QUASIPARTICLES.bands | TRANSPORT.bands
