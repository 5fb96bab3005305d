"""The three tables of the equation of state."""

from qgptables.eos.physics.susceptibilities import NAMES
from qgptables.eos.physics.variables import DENSITIES, HESSIAN, POINT
from qgptables.eos.training.network import SPECIES
from qgptables.lattice.flavour import table_name
from qgptables.store.schema import TableSchema, Variable, coordinate, status_variable

CITE = "arXiv:2604.22352 for the model and arXiv:2504.01881 for the T' expansion"
_VARIABLES = ("T", "mu_B", "mu_Q", "mu_S")

_TEMPERATURE = coordinate("temperature", "temperature", "GeV")
_MU_B = coordinate("mu_b", "baryon chemical potential", "GeV", default=0)
_MEMBER = coordinate(
    "member", "ensemble member; 0 is the central model", "1", dtype="int32", default=0
)
_MU_Q, _MU_S = "electric-charge chemical potential", "strangeness chemical potential"
_CS2 = "squared speed of sound at fixed n_X/s"
_C_BS = "baryon-strangeness correlation, -3 chi_BS / chi_SS"

_STATUS = (
    "0 where the hadron gas alone applies, or T <= 0.51 GeV, |mu_B|/T <= 3.5, |mu_Q|/T <= 0.5 and "
    "|mu_S|/T <= 1.2; 2 where the state is unstable or cs2 is not between 0 and 0.5; else 1."
)
_TRUST = (
    "Fitted to lattice QCD at zero density up to T = 0.51 GeV, and tested against it up to mu_B/T = 3.5. "
    "Elsewhere it is a smooth extrapolation with no critical point."
)
_FOURTH_ORDER = (
    "Of the fourth-order susceptibilities only chi_400 has lattice points. The other 14 follow the "
    "parametrisation of arXiv:1902.06723 as a loose prior, so large mu_Q and mu_S are less certain than mu_B."
)
_GAS = (
    "Below T = 0.10 GeV - 0.11 mu_B^2/GeV the default model is an ideal hadron gas, with no widths, "
    "no interactions and so no nuclear matter."
)
_MEMBERS = (
    "The members' rms distance from member 0 spans the Wuppertal-Budapest errors. It omits the error of the "
    "extrapolation in mu, and that of the hadron gas, which all members share: it understates the error below "
    "T = 0.165 GeV."
)


def _thermodynamics(dims: tuple[str, ...]) -> dict[str, Variable]:
    long_names = (
        "entropy density",
        "net baryon density",
        "net electric-charge density",
        "net strangeness density",
    )
    return {
        "pressure": Variable(dims=dims, long_name="pressure", units="GeV fm^-3"),
        "energy_density": Variable(dims=dims, long_name="energy density", units="GeV fm^-3"),
        **{
            n: Variable(dims=dims, long_name=text, units="fm^-3")
            for n, text in zip(DENSITIES, long_names, strict=True)
        },
    }


def _eos_variables(dims: tuple[str, ...]) -> dict[str, Variable]:
    ratios = {
        "trace_anomaly": "(e - 3p)/T^4",
        "cs2": _CS2,
        "heat_capacity": "C_V/T^3 at fixed densities",
        "c_bs": _C_BS,
        **{
            name: f"d2p/(d{_VARIABLES[i]} d{_VARIABLES[j]}) over T^2"
            for name, (i, j) in HESSIAN.items()
        },
    }
    note = {
        "comment": "A model parameter, with no meaning where the hadron gas takes over; 0 where it alone applies."
    }
    return {
        **_thermodynamics(dims),
        **{
            name: Variable(dims=dims, long_name=text, units="1", dtype="float32")
            for name, text in ratios.items()
        },
        **{
            f"mass_{species}": Variable(
                dims=dims,
                long_name=f"{species} quasi-parton mass",
                units="GeV",
                dtype="float32",
                notes=note,
            )
            for species in SPECIES
        },
        "status": status_variable(dims, _STATUS),
    }


EOS = TableSchema(
    name="eos",
    title="Four-dimensional equation of state",
    summary="Thermodynamics of QCD matter with three conserved charges, all derived from one pressure.",
    limits=(
        _TRUST,
        _FOURTH_ORDER,
        _GAS,
        "This is the central model; `eos_neutral` and `susceptibilities` have the members.",
    ),
    cite=CITE,
    coordinates=_TEMPERATURE
    | _MU_B
    | coordinate("mu_q", _MU_Q, "GeV", default=0)
    | coordinate("mu_s", _MU_S, "GeV", default=0),
    variables=_eos_variables(POINT),
)

_NEUTRAL_DIMS = ("member", "temperature", "mu_b")
EOS_NEUTRAL = TableSchema(
    name="eos_neutral",
    title="Equation of state of heavy-ion matter",
    summary="The equation of state at n_S = 0 and n_Q = 0.4 n_B, for the central model and each member.",
    limits=(_TRUST, _MEMBERS, _GAS),
    cite=CITE,
    coordinates=_MEMBER | _TEMPERATURE | _MU_B,
    variables={
        **_thermodynamics(_NEUTRAL_DIMS),
        "cs2": Variable(dims=_NEUTRAL_DIMS, long_name=_CS2, units="1"),
        "c_bs": Variable(dims=_NEUTRAL_DIMS, long_name=_C_BS, units="1"),
        "mu_q": Variable(dims=_NEUTRAL_DIMS, long_name=_MU_Q, units="GeV"),
        "mu_s": Variable(dims=_NEUTRAL_DIMS, long_name=_MU_S, units="GeV"),
        "status": status_variable(
            _NEUTRAL_DIMS, f"{_STATUS} Also 2 where no neutral state was found."
        ),
    },
)

_OFF_DIAGONAL = "arXiv:1910.14592 from 130 to 190 MeV; above, chi11us and C_BS of arXiv:1112.4416, with isospin."
_CONSTRAINED_BY = {
    "": "arXiv:1309.5258 from 110 to 510 MeV.",
    "BB": "arXiv:2102.06660 from 130 to 450 MeV, and arXiv:1112.4416.",
    "QQ": "arXiv:1112.4416 from 125 to 400 MeV.",
    "SS": "arXiv:2202.05574 from 130 to 275 MeV, and arXiv:1112.4416 to 400 MeV.",
    **dict.fromkeys(("BQ", "BS", "QS"), _OFF_DIAGONAL),
    "BBBB": "arXiv:1805.04445 from 135 to 220 MeV, and a Wuppertal-Budapest table to 500 MeV.",
    **dict.fromkeys(
        ("B" * 6, "B" * 8), "No lattice points: it follows the T' expansion. Indicative only."
    ),
}
_PRIOR_ONLY = "No lattice points: the parametrisation of arXiv:1902.06723 is a loose prior from 135 to 500 MeV."

SUSCEPTIBILITIES = TableSchema(
    name="susceptibilities",
    title="Susceptibilities at zero chemical potential",
    summary="chi_ijk is the derivative of p/T^4 of order i in mu_B/T, j in mu_Q/T and k in mu_S/T.",
    limits=(
        "Orders zero and two and chi_400 are fitted to lattice points. The other fourth-order ones follow a "
        "parametrisation, and chi_600 and chi_800 are indicative only.",
        _FOURTH_ORDER,
        _MEMBERS,
        "`status` describes the temperature. Each variable's `constrained_by` says which data it has.",
    ),
    cite=CITE,
    coordinates=_MEMBER | _TEMPERATURE,
    variables={
        **{
            table_name(charges): Variable(
                dims=("member", "temperature"),
                long_name=f"susceptibility of order {len(charges)} in {charges}"
                if charges
                else "p/T^4",
                units="1",
                notes={"constrained_by": _CONSTRAINED_BY.get(charges, _PRIOR_ONLY)},
            )
            for charges in NAMES
        },
        "status": status_variable(
            ("member", "temperature"), "That of `eos` at zero chemical potential."
        ),
    },
)

_TILDE = ("t_tilde", "mu_b_tilde", "mu_q_tilde", "mu_s_tilde")
EOS_INVERSE = TableSchema(
    name="eos_inverse",
    title="Inverse equation of state",
    summary="T, mu and p as functions of the energy and charge densities, on the tilde axes of MUSIC's 4D format. "
    "In the axes' formulas e is in GeV^4 and n in GeV^3.",
    limits=(
        "Most of this box of densities holds no state of the model. Those nodes have status 2 and smooth stand-ins; "
        "the others are as trustworthy as `eos`.",
        "It covers the model's whole domain from T = 0.1 GeV up, so its axes are not evenly spaced. For MUSIC, "
        "use `qgptables export music-4d`; between nodes, `EquationOfState.inverse` is more accurate.",
    ),
    cite=CITE,
    coordinates=coordinate(_TILDE[0], "(12 e / (19 pi^2))^(1/4)", "GeV")
    | coordinate(_TILDE[1], "(5 n_B - n_Q + 2 n_S) / t_tilde^2", "GeV", default=0)
    | coordinate(_TILDE[2], "(-n_B + 2 n_Q - n_S) / t_tilde^2", "GeV", default=0)
    | coordinate(_TILDE[3], "(2 n_B - n_Q + 2 n_S) / t_tilde^2", "GeV", default=0),
    variables={
        **{
            name: Variable(dims=_TILDE, long_name=spec.long_name, units="GeV")
            for name, spec in EOS.coordinates.items()
        },
        "pressure": Variable(dims=_TILDE, long_name="pressure", units="GeV fm^-3"),
        "cs2": Variable(dims=_TILDE, long_name=_CS2, units="1", dtype="float32"),
        "status": status_variable(
            _TILDE, "That of `eos` at the solution; 2 where the model's domain holds none."
        ),
    },
)
