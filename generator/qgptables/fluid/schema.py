"""The layout of the table. `qgptables.h` reads the same, so raise `LAYOUT` with any change."""

from qgptables.cells.state import LEAST_HEAT
from qgptables.store.contents.schema import (
    BY_DENSITIES,
    TableSchema,
    Variable,
    coordinate,
    status_variable,
)

LAYOUT = 1
MODEL = "afterburner"
FINE = ("x_e", "x_b", "x_q", "x_s")
COARSE = ("x_e", "x_b_even", "x_q_even", "x_s")  # of the transport and the susceptibilities
SPACINGS = (1, 2, 2, 1)  # of their nodes
NO_REACH = 1e30
TRANSPORT_FLAG = "status_transport"  # it follows from `status`, and is not stored
RESOLVED_GEV_FM3 = 0.01  # in colder matter, mu_B rises by many T between zero and the first node
CHARGES = ("B", "Q", "S")
POINT = ("temperature", "mu_b", "mu_q", "mu_s")
# The variables that hold the fields of `EnergyAxis` and of `ChargeAxis`.
ENERGY_AXIS = ("energy_centre", "energy_width", "energy_weight")
CHARGE_AXIS = ("log_weight", "knee", "cold_weight", "hot_weight")
NODE_CHARGES = ("node_baryons", "node_charge_excess", "node_strangeness")

_STATE = {
    "temperature": ("temperature", "GeV"),
    "mu_b": ("baryon chemical potential", "GeV"),
    "mu_q": ("electric-charge chemical potential", "GeV"),
    "mu_s": ("strangeness chemical potential", "GeV"),
    "pressure": ("pressure", "GeV fm^-3"),
    "entropy_density": ("entropy density, with mu scaled down where it must be", "fm^-3"),
    "cs2": ("squared speed of sound at fixed n_X/s", "1"),
}
_SCALARS = {
    "eta_over_s": ("shear viscosity over entropy density", "1"),
    "zeta_over_s": ("bulk viscosity over entropy density", "1"),
    "eta_t_over_enthalpy": ("eta T/(e + p)", "1"),
    "zeta_t_over_enthalpy": ("zeta T/(e + p)", "1"),
    "sigma_over_t": ("electric conductivity over T", "1"),
    "tau_shear": ("relaxation time of the shear stress", "fm"),
    "tau_bulk": ("relaxation time of the bulk pressure", "fm"),
    "tau_diffusion": ("relaxation time of the diffusion currents", "fm"),
}
PAIRS = ("bb", "qq", "ss", "bq", "bs", "qs")
_MATRICES = {"kappa": "diffusion coefficient", "chi": "susceptibility"}
_TRANSPORT = _SCALARS | {
    f"{name}_{pair}": (f"{meaning} {pair.upper()} over T^2", "1")
    for name, meaning in _MATRICES.items()
    for pair in PAIRS
}
STATE = tuple(_STATE)
SCALARS = tuple(_SCALARS)
TIMES = tuple(name for name, (_, units) in _SCALARS.items() if units == "fm")
MATRICES = tuple(_MATRICES)
TRANSPORT = tuple(_TRANSPORT)

_AXES = (
    "With e in GeV/fm^3, x_e = energy_weight asinh(ln(e/energy_centre)/energy_width). Each of the "
    "other three is x = log_weight asinh(y/knee) + (cold_weight + hot_weight e^(1/4)) y, with its "
    "own entry of those four, and y e = n_B, n_Q - charge_per_baryon n_B or n_S, in fm^-3. For "
    "n_B < 0 look up the opposite charges, and reverse each mu. With too much charge, scale the "
    "three x down together until they fit. Past either end of x_e, take that end."
)
_INTERPOLATION = (
    "Take the not-a-knot quadratic spline along each axis, with knots midway between the nodes. "
    "Interpolate T^2/e^(1/2), mu/e^(1/4), p/e and cs2. Take s from Euler's relation, and first "
    f"scale mu down if |mu.n| would pass {1 - LEAST_HEAT:g} (e + p). Of the transport and of chi, "
    "interpolate the logarithms, those of the times after multiplying by e^(1/4). Off the "
    "diagonals take the correlations bq and bs, and the partial one qs at fixed b. Linear "
    "interpolation also works, with larger errors."
)


def _fields(described: dict[str, tuple[str, str]], dims: tuple[str, ...]) -> dict[str, Variable]:
    return {
        name: Variable(dims=(MODEL, *dims), long_name=meaning, units=units, dtype="float32")
        for name, (meaning, units) in described.items()
    }


def _of_the_axes(meaning: str, units: str, *dims: str) -> Variable:
    return Variable(dims=(MODEL, *dims), long_name=meaning, units=units)


def _axis_variables() -> dict[str, Variable]:
    in_x_e, in_x = "a number in the formula for x_e", "a number in the formula for each charge's x"
    weights = dict(zip(CHARGE_AXIS, ("1", "GeV^-1", "GeV", "GeV^0.75 fm^0.75"), strict=True))
    charges = zip(
        NODE_CHARGES, ("n_B", "n_Q - charge_per_baryon n_B", "n_S"), FINE[1:], strict=True
    )
    return {
        **{
            name: _of_the_axes(in_x_e, units)
            for name, units in zip(ENERGY_AXIS, ("GeV fm^-3", "1", "1"), strict=True)
        },
        **{name: _of_the_axes(in_x, units, "charge") for name, units in weights.items()},
        "charge_per_baryon": _of_the_axes("n_Q/n_B of the matter at x_q = 0", "1"),
        "node_energy": _of_the_axes("e at the nodes", "GeV fm^-3", "x_e"),
        **{
            name: _of_the_axes(f"{symbol} at the nodes", "fm^-3", "x_e", dim)
            for name, symbol, dim in charges
        },
    }


def _coordinates() -> dict[str, Variable]:
    meanings = ("energy density", "net baryons", "charge past neutral matter's", "net strangeness")
    found = coordinate(
        MODEL, "the hadron list that is matched", None, dtype="str", default="$usual"
    )
    for name, meaning in zip(FINE, meanings, strict=True):
        found |= coordinate(name, f"axis of the {meaning}", "1")
    for name, fine in zip(COARSE[1:3], FINE[1:3], strict=True):
        found |= coordinate(name, f"the even nodes of {fine}", "1")
    return found | coordinate("charge", "B, Q or S", None, dtype="str")


SCHEMA = TableSchema(
    name="fluid",
    title="All that a fluid cell needs, against its densities",
    summary=(
        "T, mu, p, s, cs2, susceptibilities, transport coefficients and relaxation times against "
        "e, n_B, n_Q and n_S, for $models. The attributes `axes` and `interpolation` say how to "
        "read it."
    ),
    limits=(
        "`eval` takes e and the net densities, and answers for any finite cell with e >= 0. A cell "
        "with status 2 may hold a continuation, which keeps a code running but is not QCD.",
        f"Below e = {RESOLVED_GEV_FM3:g} GeV/fm^3 the axes cannot resolve mu. Every cell with "
        "charge has status 2 there.",
        "The transport and chi are predictions: where `status` is 0, take theirs as 1. `eval` "
        "gives that as `status_transport`.",
        "Take the viscosities from their ratios to e + p. Those to s are the quasi-particles' own, "
        "and with this table's s they give an eta that is 15% lower at T = 0.12, mu_B = 0.6 GeV.",
        "For C, C++ or Fortran, use `qgptables export fluid`. It writes one model with its reader, "
        "for any switch, member and variation.",
    ),
    cite="arXiv:2604.22352 for the equation of state, and arXiv:2311.15984 for the transport",
    coordinates=_coordinates(),
    variables={
        **_fields(_STATE, FINE),
        "status": status_variable(
            (MODEL, *FINE),
            "That of `eos` at the node, but 2 wherever `reach` is over 1. A cell has the worst of "
            "the nodes around it, but 1 for 2 if its multilinear `reach` is at most 1.",
        ),
        "reach": Variable(
            dims=(MODEL, *FINE),
            long_name="the factor by which the model's domain must be widened to hold the node",
            units="1",
            dtype="float32",
            notes={
                "comment": f"It is over 1 at the ends of the axes, and {NO_REACH:g} where the "
                "node is not the model's, or mu is not resolved."
            },
        ),
        **_fields(_TRANSPORT, COARSE),
        **_axis_variables(),
    },
    notes={"layout": str(LAYOUT), "axes": _AXES, "interpolation": _INTERPOLATION, **BY_DENSITIES},
)


def as_queried(stored: TableSchema) -> TableSchema:
    """Return the table as `eval` shows it: by the densities, and without its own axes."""
    coordinates = {
        MODEL: stored.coordinates[MODEL],
        **coordinate("energy_density", "energy density", "GeV fm^-3"),
        **coordinate("baryon_density", "net baryon density", "fm^-3", default=0),
        **coordinate("charge_density", "net electric-charge density", "fm^-3", default=0),
        **coordinate("strangeness_density", "net strangeness density", "fm^-3", default=0),
    }
    dims = tuple(coordinates)
    flags = dict.fromkeys(STATE) | dict.fromkeys(TRANSPORT, TRANSPORT_FLAG) | {"status": None}
    variables = {
        name: stored.variables[name].model_copy(update={"dims": dims, "own_flag": flag})
        for name, flag in flags.items()
    }
    variables[TRANSPORT_FLAG] = status_variable(dims, "As `status`, but never 0.")
    return stored.model_copy(update={"coordinates": coordinates, "variables": variables})
