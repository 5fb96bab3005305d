"""The tables of the equation of state."""

import numpy as np

from qgptables.core.units import GEV_PER_MEV
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON
from qgptables.eos.physics.spec import MASS_NETWORKS
from qgptables.eos.physics.state import MAX_CS2
from qgptables.eos.physics.susceptibilities import HIGHER_ORDER, NAMES
from qgptables.eos.physics.variables import HESSIAN, POINT
from qgptables.eos.product.settings import EosSettings
from qgptables.lattice.data import fourth_order
from qgptables.lattice.data.catalogue import WB_EOS_UNTIL_GEV
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.flavour import PRESSURE, SECOND_ORDER, table_name
from qgptables.store.contents.schema import TableSchema, Variable, coordinate, status_variable
from qgptables.store.recipe_file import default_section

Dims = tuple[str, ...]


def facts(settings: EosSettings) -> dict[str, str]:
    """Return the values of the placeholders in the texts below."""
    return {
        "switch": f"{settings.matching.switch_gev_fm3:g}",
        "gas_below_gev": np.format_float_positional(settings.window.t_range_gev[0], min_digits=2),
        "window_curvature": f"{settings.window.curvature_per_gev:g}",
    }


_CITE = "arXiv:2604.22352 for the model and arXiv:2504.01881 for the T' expansion"
_STATUS = (
    "Of the thermodynamics: 0 where lattice data test the model and agree with it, or it is a cold "
    f"and dilute hadron gas; 2 where it is unstable or cs2 is not between 0 and {MAX_CS2}; else 1."
)
_OWN_FLAGS = {
    "status_second_order": "Of the charges' second-order susceptibilities and c_bs, which lattice "
    "data test only near zero density. Otherwise as `status`.",
    "status_cumulants": "Of the third and fourth order in mu_B, which lattice data test only near "
    "zero density. Otherwise as `status`.",
    "status_higher_orders": "Of the other fourth and higher orders, which have a few second-hand "
    "lattice points or none: 0 only in the dilute gas.",
    "status_masses": "Of the masses, which no data test: 1, or 2 as in `status`.",
}
_TRUST = (
    f"Fitted to lattice QCD at zero density up to T = {WB_EOS_UNTIL_GEV} GeV. At finite density it "
    "follows the T' expansion of that fit, and `status` says where the lattice agrees. Elsewhere "
    "it is a smooth extrapolation with no critical point."
)
_FOURTH_ORDER = (
    "The fourth-order susceptibilities follow Wuppertal-Budapest values, most of them only from "
    "T = 0.15 to 0.2 GeV, and are tested against them to 10%. Pions are too heavy on those "
    "lattices, so large mu_Q is less certain than mu_B."
)
_GAS = (
    "Below T = $gas_below_gev GeV - $window_curvature mu_B^2/GeV the default model is an ideal "
    "hadron gas, with no widths, no interactions and so no nuclear matter."
)
_MEMBERS = (
    "The members' rms distance from member 0 spans the Wuppertal-Budapest errors, with four shapes "
    "in T. In the default recipe it also spans the extrapolation in mu, by the next order of the "
    "T' expansion, and the hadron list, QMHRG2020 against PDG2025. It omits the widths and "
    "interactions of hadrons, and any critical point."
)
_MATCHED = (
    "Each model is its afterburner's ideal hadron gas up to e = $switch GeV/fm^3, and rejoins the "
    "default model by T = 0.25 GeV. Between, it is further from lattice QCD than `eos_neutral`, "
    "and in dense matter its cs2 rises steeply just above the switch. Take it for simulations, "
    "and `eos_neutral` for thermodynamics. `EquationOfState` takes any other switch."
)
_MATCHED_MEMBERS = (
    "The members are those of `eos_neutral`, each joined to the afterburner's gas. So they have no "
    "spread up to the switch."
)
_NO_CUMULANTS = (
    "There is no chi_b3 or chi_b4. Where a gas must turn into the lattice's matter within a few "
    "MeV, they swing by many times chi_b2, and that is no physics. `eos_neutral` has them."
)
_CUMULANTS = (
    "chi_b2 to chi_b4 are derivatives at fixed mu_Q and mu_S, not along the neutral surface. At "
    "finite mu_B, chi_b3 and chi_b4 follow the T' expansion, and lattice data do not test them "
    "directly, so they have their own flag. Their shape is no sign of a critical point."
)
_MASS = (
    "A model parameter, with no meaning where the hadron gas takes over; 0 where it alone applies."
)
_CS2 = "squared speed of sound at fixed n_X/s"
_C_BS = "baryon-strangeness correlation, -3 chi_BS / chi_SS"

_POINT_SYMBOLS = ("T", "mu_B", "mu_Q", "mu_S")
_POINT_NAMES = {
    "temperature": "temperature",
    "mu_b": "baryon chemical potential",
    "mu_q": "electric-charge chemical potential",
    "mu_s": "strangeness chemical potential",
}
_TEMPERATURE = coordinate("temperature", _POINT_NAMES["temperature"], "GeV")
_MEMBER = coordinate(
    "member", "ensemble member; 0 is the central model", "1", dtype="int32", default=0
)


def _mu_axis(name: str) -> dict[str, Variable]:
    return coordinate(name, _POINT_NAMES[name], "GeV", default=0)


def _pressure(dims: Dims) -> Variable:
    return Variable(dims=dims, long_name="pressure", units="GeV fm^-3")


def _thermodynamics(dims: Dims) -> dict[str, Variable]:
    densities = {
        "entropy_density": "entropy density",
        "baryon_density": "net baryon density",
        "charge_density": "net electric-charge density",
        "strangeness_density": "net strangeness density",
    }
    return {
        "pressure": _pressure(dims),
        "energy_density": Variable(dims=dims, long_name="energy density", units="GeV fm^-3"),
        **{
            name: Variable(dims=dims, long_name=text, units="fm^-3")
            for name, text in densities.items()
        },
    }


def _flags(dims: Dims, *own: str, comment: str = _STATUS) -> dict[str, Variable]:
    comments = {"status": comment} | {name: _OWN_FLAGS[name] for name in own}
    return {name: status_variable(dims, text) for name, text in comments.items()}


def _ratios(dims: Dims) -> dict[str, Variable]:
    def ratio(long_name: str, flag: str | None = None) -> Variable:
        return Variable(dims=dims, long_name=long_name, units="1", dtype="float32", own_flag=flag)

    ratios = {
        "trace_anomaly": ratio("(e - 3p)/T^4"),
        "cs2": ratio(_CS2),
        "heat_capacity": ratio("C_V/T^3 at fixed densities"),
        "c_bs": ratio(_C_BS, "status_second_order"),
    }
    for name, (i, j) in HESSIAN.items():
        long_name = f"d2p/(d{_POINT_SYMBOLS[i]} d{_POINT_SYMBOLS[j]}) over T^2"
        ratios[name] = ratio(long_name, "status_second_order" if i and j else None)
    return ratios


def _mass(species: str) -> Variable:
    return Variable(
        dims=POINT,
        long_name=f"{species} quasi-parton mass",
        units="GeV",
        dtype="float32",
        notes={"comment": _MASS},
        own_flag="status_masses",
    )


EOS = TableSchema(
    name="eos",
    title="Four-dimensional equation of state",
    summary=(
        "Thermodynamics of QCD matter with three conserved charges, all derived from one pressure."
    ),
    limits=(
        _TRUST,
        _FOURTH_ORDER,
        _GAS,
        "Do not interpolate cold matter linearly. On the default grid that puts the n_B of neutral "
        "matter off by up to 21% at T = 0.06 to 0.1 GeV, 4% from there to 0.14 GeV, and 2% above. "
        "`eval` uses the model itself.",
        "This is the central model; `eos_neutral` and `susceptibilities` have the members.",
    ),
    cite=_CITE,
    coordinates=_TEMPERATURE | _mu_axis("mu_b") | _mu_axis("mu_q") | _mu_axis("mu_s"),
    variables={
        **_thermodynamics(POINT),
        **_ratios(POINT),
        **{f"mass_{species}": _mass(species) for species in MASS_NETWORKS},
        **_flags(POINT, "status_second_order", "status_masses"),
    },
)


def _neutral_variables(dims: Dims) -> dict[str, Variable]:
    cumulants = {
        f"chi_b{order}": Variable(
            dims=dims,
            long_name=f"derivative of p/T^4 of order {order} in mu_B/T, at fixed T, mu_Q and mu_S",
            units="1",
            own_flag="status_cumulants" if order > 2 else "status_second_order",
        )
        for order in (2, 3, 4)
    }
    return {
        **_thermodynamics(dims),
        "cs2": Variable(dims=dims, long_name=_CS2, units="1"),
        "c_bs": Variable(dims=dims, long_name=_C_BS, units="1", own_flag="status_second_order"),
        **cumulants,
        "mu_q": Variable(dims=dims, long_name=_POINT_NAMES["mu_q"], units="GeV"),
        "mu_s": Variable(dims=dims, long_name=_POINT_NAMES["mu_s"], units="GeV"),
        **_flags(
            dims,
            "status_cumulants",
            "status_second_order",
            comment=f"{_STATUS} Also 2 where no neutral state was found.",
        ),
    }


_NEUTRAL = ("member", "temperature", "mu_b")
EOS_NEUTRAL = TableSchema(
    name="eos_neutral",
    title="Equation of state of heavy-ion matter",
    summary=(
        f"The equation of state at n_S = 0 and n_Q = {CHARGE_PER_BARYON} n_B, "
        "for the central model and each member."
    ),
    limits=(_TRUST, _MEMBERS, _CUMULANTS, _GAS),
    cite=_CITE,
    coordinates=_MEMBER | _TEMPERATURE | _mu_axis("mu_b"),
    variables=_neutral_variables(_NEUTRAL),
)

_AFTERBURNER = coordinate("afterburner", "the hadron list that is matched", None, dtype="str")
EOS_MATCHED = TableSchema(
    name="eos_matched",
    title="Equation of state matched to an afterburner",
    summary=(
        f"The equation of state at n_S = 0 and n_Q = {CHARGE_PER_BARYON} n_B, "
        "for models that meet an afterburner's hadron gas at particlisation."
    ),
    limits=(_MATCHED, _TRUST, _MATCHED_MEMBERS, _NO_CUMULANTS),
    cite=_CITE,
    coordinates=_AFTERBURNER | _MEMBER | _TEMPERATURE | _mu_axis("mu_b"),
    variables={
        name: variable
        for name, variable in _neutral_variables(("afterburner", *_NEUTRAL)).items()
        if "status_cumulants" not in (name, variable.own_flag)
    },
)

_OFF_DIAGONAL = (
    "arXiv:1910.14592 from 130 to 190 MeV; "
    "above, chi11us and C_BS of arXiv:1112.4416, with isospin."
)
_T_PRIME_ONLY = "No lattice points: it follows the T' expansion. Indicative only."


def _fourth_order_points(data: Measurement) -> str:
    low, high = data.t_gev[[0, -1]] / GEV_PER_MEV
    return (
        f"{len(data.t_gev)} values from {low:.0f} to {high:.0f} MeV ({data.source}); "
        "the parametrisation of arXiv:1902.06723 is a loose prior from 135 to 500 MeV."
    )


_CONSTRAINED_BY = {
    PRESSURE: "arXiv:1309.5258 from 110 to 510 MeV.",
    "BB": "arXiv:2102.06660 from 130 to 450 MeV, and arXiv:1112.4416.",
    "QQ": "arXiv:1112.4416 from 125 to 400 MeV.",
    "SS": "arXiv:2202.05574 from 130 to 275 MeV, and arXiv:1112.4416 to 400 MeV.",
    **dict.fromkeys(("BQ", "BS", "QS"), _OFF_DIAGONAL),
    **{data.quantity: _fourth_order_points(data) for data in fourth_order.MEASUREMENTS},
    "BBBB": "arXiv:1805.04445 from 135 to 220 MeV, and a Wuppertal-Budapest table to 500 MeV.",
    **dict.fromkeys(HIGHER_ORDER, _T_PRIME_ONLY),
}
_FLAGS_BY_CHARGES = {
    PRESSURE: None,
    **dict.fromkeys(SECOND_ORDER, "status_second_order"),
    "BBBB": "status_cumulants",
}
_DILUTE = ("member", "temperature")


def _susceptibility(name: str) -> Variable:
    return Variable(
        dims=_DILUTE,
        long_name="p/T^4" if name == PRESSURE else f"susceptibility of order {len(name)} in {name}",
        units="1",
        notes={"constrained_by": _CONSTRAINED_BY[name]},
        own_flag=_FLAGS_BY_CHARGES.get(name, "status_higher_orders"),
    )


SUSCEPTIBILITIES = TableSchema(
    name="susceptibilities",
    title="Susceptibilities at zero chemical potential",
    summary="chi_ijk is the derivative of p/T^4 of order i in mu_B/T, j in mu_Q/T and k in mu_S/T.",
    limits=(
        "Orders zero, two and four are fitted to lattice points. "
        "chi_600 and chi_800 are indicative only.",
        _FOURTH_ORDER,
        _MEMBERS,
        "`status` is that of chi_000. Each other variable has a stricter flag of its own, and its "
        "`constrained_by` says which data it has.",
    ),
    cite=_CITE,
    coordinates=_MEMBER | _TEMPERATURE,
    variables={
        **{table_name(name): _susceptibility(name) for name in NAMES},
        **_flags(_DILUTE, "status_second_order", "status_cumulants", "status_higher_orders"),
    },
)


def package_schema(name: str) -> TableSchema:
    """Return the schema that the default recipe gives a table which is evaluated by its model."""
    (schema,) = (each for each in (EOS, EOS_NEUTRAL, EOS_MATCHED) if each.name == name)
    return schema.filled(facts(EosSettings.model_validate(default_section("eos"))))
