"""The two tables of the quasi-particle model."""

from qgptables.quasiparticles.physics.plasma import SPECIES
from qgptables.quasiparticles.product.settings import RECOMMENDED
from qgptables.store.schema import TableSchema, Variable, coordinate, status_variable

_DIMS = ("setup", "temperature")
_COORDINATES = coordinate(
    "setup", "how the model was fitted", None, dtype="str", default=RECOMMENDED
) | coordinate("temperature", "temperature", "GeV")
_STATUS = status_variable(
    _DIMS,
    "0 where all the data that the setup is fitted to have points, and 1 above. 2 where a width is under 0.02 T, "
    "so that transport coefficients diverge, or cs2 is not between 0 and 0.5.",
)
_ENVELOPE = (
    "Each variable is that of the seed with the lowest loss, so all agree with each other. NAME_min and NAME_max are "
    "its least and greatest value over the seeds: the scatter of the training, not a confidence interval."
)
_SETUP = (
    "Take setup A: it alone describes the lattice entropy and comes close to both susceptibilities. `dqpm` and I fit "
    "only the entropy and B lies between; II and III fit one susceptibility, overshoot the entropy and serve only as "
    "comparisons. The A_dm setups vary m_s - m_l, in MeV, from A's 30."
)
_RANGE = "The model holds at zero density, from Tc = 0.158 GeV to 3.2 Tc. It says nothing of the hadronic phase."
_PAPER = "Only for comparison with the paper's figures: this normalisation has no kinetic limit."


def _with_envelopes(meanings: dict[str, tuple[str, str]]) -> dict[str, Variable]:
    variables = {}
    for name, (meaning, units) in meanings.items():
        notes = {"comment": _PAPER} if name.endswith("_paper") else {}
        variables[name] = Variable(dims=_DIMS, long_name=meaning, units=units, notes=notes)
        for suffix, which in [("min", "least"), ("max", "greatest")]:
            variables[f"{name}_{suffix}"] = Variable(
                dims=_DIMS, long_name=f"{which} {name} over the seeds", units=units
            )
    return variables | {"status": _STATUS}


QUASIPARTICLES = TableSchema(
    name="quasiparticles",
    title="Quasi-particle masses and widths",
    summary="Off-shell gluons and quarks with Lorentzian spectral functions, fitted to lattice thermodynamics.",
    limits=(
        "Take setup A. Three lattice curves cannot fix six functions: widths and gluon mass lean on the DQPM prior.",
        _SETUP,
        _ENVELOPE,
        "The width is gamma in rho = 4 gamma w / ((w^2 - p^2 - m^2)^2 + 4 gamma^2 w^2): the half width, so a "
        "quasi-particle lives for 1/(2 gamma).",
        "Above 0.4 GeV, where the susceptibility data end, the prior takes over in setups A and B, and A's cs2 rises "
        "to 0.38. Take the thermodynamics from the table `eos`.",
        _RANGE,
    ),
    cite="arXiv:2311.15984",
    coordinates=_COORDINATES,
    variables=_with_envelopes(
        {
            "g2": ("effective coupling g^2", "1"),
            **{f"mass_{name}": (f"{name} pole mass", "GeV") for name in SPECIES},
            **{f"width_{name}": (f"{name} half width", "GeV") for name in SPECIES},
            "entropy_over_t3": ("s/T^3", "1"),
            "pressure_over_t4": ("p/T^4", "1"),
            "energy_over_t4": ("e/T^4", "1"),
            "trace_anomaly": ("(e - 3p)/T^4", "1"),
            "cs2": ("squared speed of sound", "1"),
            "chi2_b": ("second-order baryon susceptibility", "1"),
            "chi2_s": ("second-order strangeness susceptibility", "1"),
        }
    ),
    notes={"recommended_setup": RECOMMENDED},
)

TRANSPORT = TableSchema(
    name="transport",
    title="Transport coefficients",
    summary="Shear and bulk viscosity and electric conductivity of the quasi-particle plasma at zero density.",
    limits=(
        "Take setup A and the variables without `_paper`. These are model predictions: no transport data were "
        "fitted, and the spread between setups is a fairer error than that of the seeds.",
        "The plain variables reduce to kinetic theory with relaxation time 1/(2 gamma) for narrow widths, so they "
        "match a transport code that uses these widths. The `_paper` ones only reproduce the paper's figures.",
        _SETUP,
        _ENVELOPE,
        "zeta_over_s is not in the paper. It is a relaxation-time estimate, with the setup's own cs2 and dm/dT. "
        "Its rise above 0.4 GeV in setups A and B comes from the prior taking over where the data end.",
        _RANGE,
    ),
    cite="arXiv:2311.15984",
    coordinates=_COORDINATES,
    variables=_with_envelopes(
        {
            "eta_over_s": (
                "shear viscosity over entropy density; at zero density also eta T/(e + p)",
                "1",
            ),
            "zeta_over_s": ("bulk viscosity over entropy density", "1"),
            "sigma_over_t": ("electric conductivity over T, with e^2 = 4 pi/137", "1"),
            "sigma_strange_over_t": ("strange quarks' part of sigma_over_t", "1"),
            "eta_over_s_paper": ("eta/s in the paper's normalisation", "1"),
            "sigma_over_t_paper": ("sigma/T in the paper's normalisation", "1"),
            "sigma_strange_over_t_paper": ("strange quarks' part of sigma_over_t_paper", "1"),
        }
    ),
    notes={"recommended_setup": RECOMMENDED},
)
