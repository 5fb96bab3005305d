"""One linear least-squares fit of all the curves, to the data, the hadron gas and the free gas."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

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
    waves = _waves(conditions, spec.shifts)
    shifts = _shifts(conditions, list(waves.values()), spec.shifts)
    return LatticeFit(Curves(basis, _solve(conditions)), tuple(waves), shifts)


class _Wave(NamedTuple):
    """A shift of one group of data by its errors, times a cosine in ln T."""

    group: str
    turn_per_e_fold: float
    amplitude: float

    def of(self, original: Rows, phase: float) -> Array:
        if not isinstance(original, DataRows) or original.group != self.group:
            return np.zeros_like(original.target)
        angle = self.turn_per_e_fold * np.log(original.t_gev) + phase
        return self.amplitude * original.error * np.cos(angle)


def _waves(conditions: Sequence[Rows], spec: Shifts) -> dict[str, _Wave]:
    data = [each for each in conditions if isinstance(each, DataRows)]
    groups = sorted({each.group for each in data if each.group})
    finer = spec.finer
    share = finer.variance_share
    broad = {group: _Wave(group, spec.turn_per_e_fold, np.sqrt(1 - share)) for group in groups}
    fine = {f"{each}, finer": _Wave(each, finer.turn_per_e_fold, np.sqrt(share)) for each in groups}
    return broad | fine


def _shifts(conditions: Sequence[Rows], waves: Sequence[_Wave], spec: Shifts) -> Array:
    """Return the curves that follow each wave: (waves, phases, functions, basis functions)."""

    def shifted(original: Rows) -> Rows:
        targets = [wave.of(original, phase) for wave in waves for phase in SHIFT_PHASES]
        if not isinstance(original, DataRows):
            return Rows(original.matrix, np.array(targets), original.sigma)
        hold = spec.hold_grouped if original.group else spec.hold_others
        return Rows(original.matrix, np.array(targets), hold * np.abs(original.error))

    solutions = _solve([shifted(each) for each in conditions])
    return solutions.reshape(len(waves), len(SHIFT_PHASES), *solutions.shape[1:])


def _solve(conditions: Sequence[Rows]) -> Array:
    """Return the coefficients. Targets may have a leading axis, for several fits at once."""
    matrix = np.vstack([each.matrix / each.sigma[:, None] for each in conditions])
    target = np.concatenate([each.target / each.sigma for each in conditions], axis=-1)
    coefficients, *_ = np.linalg.lstsq(matrix, target.T, rcond=None)
    return coefficients.T.reshape(*target.shape[:-1], len(INDEPENDENT), -1)
