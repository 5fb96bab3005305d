"""How the lattice stages' results are stored, and the parts of them that other stages can use."""

import xarray as xr

from qgptables.lattice.fit.basis import Basis
from qgptables.lattice.fit.curves import Curves, LatticeFit, PressureCurve
from qgptables.lattice.fit.least_squares import SHIFT_PHASES
from qgptables.lattice.flavour import CHARGES, INDEPENDENT, PRESSURE
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.pipeline.stage import Input
from qgptables.store.result import Result, Results

GAS_STAGE = "hadron_gas"
FIT_STAGE = "lattice_fit"
OTHER_GAS_STAGE = "hadron_gas_other"
OTHER_FIT_STAGE = "lattice_fit_other"

# Each input is all that the function of the same name reads.
GAS = Input(GAS_STAGE, spec=[])
FIT = Input(FIT_STAGE, spec=["basis"])
CURVES = Input(FIT_STAGE, ["coefficients"], spec=["basis"])
PRESSURE_CURVE = Input(FIT_STAGE, ["coefficients"], {"function": [PRESSURE]}, spec=["basis"])


def takes_other_gas(member: int) -> bool:
    """Return whether a member follows the other hadron list, in a recipe whose members use it."""
    return member % 2 == 0


def gas_from(results: Results, stage: str = GAS_STAGE) -> HadronGas:
    data = results[stage].data
    return HadronGas(
        charges=data["charges"].sel(charge=list(CHARGES)).values,
        threshold_gev=data["threshold_gev"].values,
        log_temperature=data["log_temperature"].values,
        log_pressure=data["log_pressure"].values,
    )


def fit_from(results: Results, stage: str = FIT_STAGE) -> LatticeFit:
    shifts = results[stage].data["shifts"].sel(function=list(INDEPENDENT))
    return LatticeFit(
        curves_from(results, stage), tuple(shifts["group"].values.tolist()), shifts.values
    )


def curves_from(results: Results, stage: str = FIT_STAGE) -> Curves:
    result = results[stage]
    coefficients = result.data["coefficients"].sel(function=list(INDEPENDENT))
    return Curves(result.spec_of("basis", Basis), coefficients.values)


def pressure_curve_from(results: Results) -> PressureCurve:
    result = results[FIT_STAGE]
    coefficients = result.data["coefficients"].sel(function=PRESSURE)
    return PressureCurve(result.spec_of("basis", Basis), coefficients.values)


def gas_result(gas: HadronGas) -> Result:
    variables = {
        "charges": (("sector", "charge"), gas.charges),
        "threshold_gev": (("sector",), gas.threshold_gev),
        "log_pressure": (("sector", "log_temperature"), gas.log_pressure),
    }
    labels = {"charge": list(CHARGES), "log_temperature": gas.log_temperature}
    return Result(xr.Dataset(variables, labels))


def fit_result(fit: LatticeFit) -> Result:
    variables = {
        "coefficients": (("function", "inverse_temperature"), fit.central.coefficients),
        "shifts": (("group", "phase", "function", "inverse_temperature"), fit.shifts),
    }
    labels = {
        "function": list(INDEPENDENT),
        "inverse_temperature": fit.central.basis.centres_per_gev,
        "group": list(fit.groups),
        "phase": list(SHIFT_PHASES),
    }
    return Result(xr.Dataset(variables, labels))
