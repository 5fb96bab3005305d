"""The lowest state or peak that the data need.

With the thermal kernel, peaks are those of rho/w, and one at w = 0 is transport and no state.
"""

from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods import positive
from qgptables.spectra.methods.estimate import (
    NO_STATE,
    Description,
    Estimate,
    Measured,
    State,
    pooled,
)
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.spec import PeakRule

_SHARPENING = 3  # a peak's position is the centre of this power of it, which is near its top
_CLEAR_OF_LATE = 1.5  # what still makes the correlator at its last time is no distortion
_LEAST_AGREEMENT = 0.5  # the share of the descriptions that must have a peak


class _Candidate(NamedTuple):
    state: State
    rises_again: float  # the frequency at which the dip after it ends


def lowest_peak(problem: Problem, estimate: Estimate, rule: PeakRule) -> State:
    """Return NO_STATE unless every spectrum that lacks this very peak fits clearly worse."""
    # Weights of opposite sign shift a peak, so none is named for a signed spectrum.
    if not estimate.is_positive or not problem.describes(estimate):
        return NO_STATE
    candidate = _pooled_candidate(problem, estimate, rule)
    if candidate is None:
        return NO_STATE
    energy, weight = candidate.state
    free_above = max(
        candidate.rises_again, energy.value + rule.least_reach / problem.correlator.tau[-1]
    )
    if problem.kernel.name == "thermal":
        free_above = min(free_above, _distorted_above(problem, rule))
    least_chi2 = min(problem.least_positive_chi2, problem.chi2(estimate.correlator))
    gain = _chi2_without_peak(problem, free_above) - least_chi2
    if gain < rule.least_gain or energy.value + energy.error > free_above:
        return NO_STATE
    factor = problem.whitening.error_factor
    return State(energy.widened(factor), weight.widened(factor))


def _pooled_candidate(problem: Problem, estimate: Estimate, rule: PeakRule) -> _Candidate | None:
    if not estimate.descriptions:
        return _first_lobe(problem, estimate.rho, estimate.root, rule)
    found = [
        (each.share, candidate)
        for each in estimate.descriptions
        if (
            candidate := _first_state(problem, each, rule)
            or _first_lobe(problem, each.rho, each.root, rule)
        )
    ]
    shares = [share for share, _ in found]
    if sum(shares) < _LEAST_AGREEMENT:
        return None
    state = State(
        energy=pooled([candidate.state.energy for _, candidate in found], shares),
        weight=pooled([candidate.state.weight for _, candidate in found], shares),
    )
    ends = [candidate.rises_again for _, candidate in found]
    return _Candidate(state, float(np.quantile(ends, 0.5, weights=shares, method="inverted_cdf")))


def _chi2_without_peak(problem: Problem, free_above: float) -> float:
    """Return the best fit of any rho that never falls below this frequency: a sum of steps up.

    A thermal one may have a rho/w that first falls.
    """
    is_free = problem.grid.omega > free_above
    bound = problem.design[:, ~is_free]
    columns = [_from_each_cell_on(bound), problem.design[:, is_free]]
    if problem.kernel.name == "thermal":
        by_slope = bound * problem.positions[~is_free]
        columns += [_from_each_cell_on(by_slope), by_slope.cumsum(axis=1)]
    shapes = np.hstack(columns)
    misfit = shapes @ positive.best_weights(shapes, problem.data) - problem.data
    return float(misfit @ misfit) + problem.unseen_chi2


def _from_each_cell_on(design: Array) -> Array:
    return design[:, ::-1].cumsum(axis=1)


def _distorted_above(problem: Problem, rule: PeakRule) -> float:
    late = problem.response[-1] * problem.best_positive
    late_energy = late @ problem.positions / late.sum() if late.any() else 0
    return max(rule.thermal_top_share * problem.grid.scale, _CLEAR_OF_LATE * late_energy)


def _lowest_energy(problem: Problem, rule: PeakRule) -> float:
    kernel = problem.kernel
    return rule.least_over_t / kernel.period if kernel.name == "thermal" and kernel.period else 0


def _first_state(problem: Problem, description: Description, rule: PeakRule) -> _Candidate | None:
    rungs = [*(state.energy.value for state in description.states), description.threshold]
    candidates = map(_Candidate, description.states, rungs[1:])
    floor = _lowest_energy(problem, rule)
    return next((each for each in candidates if each.state.energy.value > floor), None)


def _first_lobe(problem: Problem, rho: Array, root: Array, rule: PeakRule) -> _Candidate | None:
    """A lobe runs from one minimum to the next."""
    grid = problem.grid
    curve = (rho / grid.omega if problem.kernel.name == "thermal" else rho)[: grid.nodes]
    rising = np.diff(curve) > 0
    minima = np.flatnonzero(~rising[:-1] & rising[1:]) + 1
    least_signal = np.maximum(
        rule.least_signal * problem.size, rule.signal_sigmas * problem.correlator.error
    )
    for cells in np.split(np.arange(grid.nodes), minima):
        lobe = curve[cells]
        falls_again = curve[min(cells[-1] + 1, grid.nodes - 1)] < (1 - rule.least_dip) * lobe.max()
        top = cells[lobe.argmax()]
        is_transport = top == 0 or grid.omega[top] < _lowest_energy(problem, rule)
        shows_in_data = np.any(problem.response[:, cells] @ rho[cells] > least_signal)
        if falls_again and shows_in_data and not is_transport:
            state = _centre(problem.positions[cells], grid.step, rho[cells], root[cells], rule)
            return _Candidate(state, rises_again=grid.omega[cells[-1]])
    return None


def _centre(omega: Array, step: float, rho: Array, root: Array, rule: PeakRule) -> State:
    height = rho / rho.max()
    core = height**_SHARPENING
    centre = np.average(omega, weights=core)
    width = np.sqrt(np.average((omega - centre) ** 2, weights=core))
    slopes = _SHARPENING * height ** (_SHARPENING - 1) * (omega - centre) / (core.sum() * rho.max())
    error = np.hypot(np.linalg.norm(slopes @ root), rule.width_share * max(width, step))
    weight = Measured(rho.sum() * step, float(np.linalg.norm(root.sum(axis=0))) * step)
    return State(Measured(float(centre), float(error)), weight)
