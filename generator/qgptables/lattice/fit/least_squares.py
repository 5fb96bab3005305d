"""One linear least-squares fit of all the curves, to the data, the hadron gas and the free gas."""

from collections.abc import Mapping, Sequence

import numpy as np

from qgptables.core.arrays import Array
from qgptables.lattice.fit import rows
from qgptables.lattice.fit.basis import Basis
from qgptables.lattice.fit.curves import RATIOS, Curves, LatticeFit
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.fit.rows import DataRows, Rows
from qgptables.lattice.fit.spec import FitSpec, Shifts
from qgptables.lattice.flavour import INDEPENDENT
from qgptables.lattice.hadrons.gas import HadronGas

SHIFT_PHASES = (0.0, np.pi / 2)


def fit_curves(
    basis: Basis,
    spec: FitSpec,
    measurements: Sequence[Measurement],
    fourth_order_prior: Mapping[str, Array],
    gas: HadronGas,
) -> LatticeFit:
    """Fit the curves. `fourth_order_prior` holds values at `rows.prior_temperatures`."""
    linear = [each for each in measurements if each.quantity not in RATIOS]
    ratios = [each for each in measurements if each.quantity in RATIOS]
    conditions = [
        *rows.hadron_gas(basis, gas, spec.gas),
        *rows.free_gas(basis, spec.free_gas),
        *rows.smoothness(basis, spec.smoothness),
        *rows.fourth_order_prior(basis, fourth_order_prior, spec.fourth_order_prior),
        *(rows.measured(basis, each, spec.data) for each in linear),
    ]
    rough = Curves(basis, _solve(conditions))
    conditions += [rows.measured_ratio(rough, each, spec.data) for each in ratios]

    def shift(group: str, phase: float) -> Array:
        return _solve([_shifted(each, group, phase, spec.shifts) for each in conditions])

    groups = sorted(
        {each.group for each in conditions if isinstance(each, DataRows) and each.group}
    )
    shifts = [[shift(group, phase) for phase in SHIFT_PHASES] for group in groups]
    return LatticeFit(Curves(basis, _solve(conditions)), tuple(groups), np.array(shifts))


def _shifted(original: Rows, group: str, phase: float, shifts: Shifts) -> Rows:
    """Replace the targets by a smooth one-sigma shift in this group, and by zero in the others."""
    target = np.zeros_like(original.target)
    if not isinstance(original, DataRows):
        return Rows(original.matrix, target, original.sigma)
    if original.group == group:
        target = original.error * np.cos(shifts.turn_per_e_fold * np.log(original.t_gev) + phase)
    hold = shifts.hold_grouped if original.group else shifts.hold_others
    return Rows(original.matrix, target, hold * np.abs(original.error))


def _solve(conditions: Sequence[Rows]) -> Array:
    matrix = np.vstack([each.matrix / each.sigma[:, None] for each in conditions])
    target = np.concatenate([each.target / each.sigma for each in conditions])
    coefficients, *_ = np.linalg.lstsq(matrix, target, rcond=None)
    return coefficients.reshape(len(INDEPENDENT), -1)
