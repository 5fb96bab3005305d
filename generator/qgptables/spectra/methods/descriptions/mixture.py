"""Weighs the fitted descriptions against each other, and lays their mean out on the cells."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy.special import softmax

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.batch import Batch, Function
from qgptables.spectra.methods.descriptions.fitting import Fits, fit
from qgptables.spectra.methods.descriptions.spec import Descriptions
from qgptables.spectra.methods.descriptions.unresolved import unresolved_root
from qgptables.spectra.methods.estimate import Description, Estimate, Measured, State
from qgptables.spectra.methods.grid import Grid

_LEAST_SHARE = 0.002  # a description with less is left out
_SHARPEST_IN_CELLS = 0.6  # so that a state's centre does not snap to a cell's
_SHARP = Measured(0, 0)


def weighed(batches: Sequence[Batch], spec: Descriptions) -> Estimate:
    """Return the mean over the descriptions. Its covariance includes their disagreement."""
    all_fits = []
    negligible = -np.inf
    for batch in batches:
        all_fits.append(fit(batch, negligible))
        best = _log_evidence(all_fits[-1]).max()
        negligible = max(negligible, best + np.log(_LEAST_SHARE) / spec.evidence_power)
    log_evidence = np.concatenate([_log_evidence(fits) for fits in all_fits])
    shares = softmax(spec.evidence_power * log_evidence)
    shares[shares < _LEAST_SHARE] = 0
    ends = np.cumsum([len(fits.parameters) for fits in all_fits])
    descriptions = [
        description
        for fits, own in zip(all_fits, np.split(shares / shares.sum(), ends[:-1]), strict=True)
        for description in _descriptions(fits, own)
    ]

    mean = np.sum([each.share * each.rho for each in descriptions], axis=0)
    roots = [
        np.sqrt(each.share) * np.column_stack([each.root, each.rho - mean]) for each in descriptions
    ]
    fine_structure = np.sum(
        [each.share * each.roughness * np.abs(each.rho) for each in descriptions], axis=0
    )
    unresolved = unresolved_root(batches[0].frame, fine_structure, spec.unresolved)
    return Estimate(
        rho=mean,
        root=np.column_stack([*roots, unresolved, spec.unresolved.least_error * mean]),
        correlator=np.sum([each.share * each.correlator for each in descriptions], axis=0),
        descriptions=tuple(descriptions),
        unresolved=unresolved,
    )


def _log_evidence(fits: Fits) -> Array:
    """A description is ruled out if it has a state above the end of the spectrum."""
    is_possible = np.isfinite(fits.log_evidence)
    if rungs := fits.batch.rungs(fits.parameters):
        highest = np.where(rungs.weight > 0, rungs.energy, 0).max(axis=1)
        is_possible &= highest < fits.batch.frame.problem.grid.end
    return np.where(is_possible, fits.log_evidence, -np.inf)


def _descriptions(fits: Fits, shares: Array) -> Iterator[Description]:
    if not shares.any():
        return
    batch = fits.batch
    grid = batch.frame.problem.grid
    rho: Array = np.zeros((len(shares), len(grid.omega)))
    root: Array = np.zeros((*rho.shape, 0))
    if batch.continuum:
        rho, root = batch.smooth_part(fits.parameters, batch.frame.on_cells)
    for index in np.flatnonzero(shares).tolist():
        states = _states(fits, index)
        smooth_root = root[index] @ fits.root[index] if batch.continuum else root[index]
        state_rho, state_root = _on_cells(states, _lowest_width(fits, index), grid)
        yield Description(
            kind=batch.kind,
            share=shares[index],
            roughness=batch.roughness,
            rho=rho[index] + state_rho,
            root=np.column_stack([smooth_root, state_root]),
            correlator=fits.correlator[index],
            states=states,
            threshold=batch.thresholds(fits.parameters)[index],
            integral=partial(_integral, fits, index),
        )


def _states(fits: Fits, index: int) -> tuple[State, ...]:
    rungs = fits.batch.rungs(fits.parameters)
    if not rungs:
        return ()
    energy, weight, energy_slopes, weight_slopes = (part[index] for part in rungs)
    root = fits.root[index, -energy_slopes.shape[1] :]
    energy_errors = np.linalg.norm(energy_slopes @ root, axis=1)
    weight_errors = np.linalg.norm(weight_slopes @ root, axis=1)
    return tuple(
        State(Measured(energy[k], energy_errors[k]), Measured(weight[k], weight_errors[k]))
        for k in np.flatnonzero(weight)
    )


def _lowest_width(fits: Fits, index: int) -> Measured:
    """Return the lowest state's standard deviation over its energy."""
    ladder = fits.batch.ladder
    if not ladder:
        return _SHARP
    width = ladder.relative_width(fits.parameters)[index]
    log_error = ladder.priors.width_error * float(np.linalg.norm(fits.root[index, -1]))
    return Measured(width, width * log_error)


def _on_cells(states: Sequence[State], lowest_width: Measured, grid: Grid) -> tuple[Array, Array]:
    """Return rho and its root. Each state is a Gaussian, widened by its energy's error."""
    rho = np.zeros(len(grid.omega))
    columns = [np.zeros(len(grid.omega))]
    below = grid.start
    for rung, (energy, weight) in enumerate(states):
        own_width, width_error = energy.value * np.array(_SHARP if rung else lowest_width)
        cell = np.abs(grid.omega - energy.value).argmin()
        coarseness = _SHARPEST_IN_CELLS * (grid.widths[cell] - grid.step)  # of the tail
        error = np.hypot(energy.error, coarseness)
        width = np.linalg.norm([own_width, error, _SHARPEST_IN_CELLS * grid.step])
        pull = (grid.omega - energy.value) / width
        shape = np.exp(-(pull**2) / 2) * (grid.omega >= min(below, grid.omega[cell]))
        shape /= shape @ grid.widths
        peak = weight.value * shape
        rho += peak

        shift = error / width
        widening = np.hypot(shift**2 / np.sqrt(2), own_width * width_error / width**2)
        columns += [peak * shift * pull, peak * widening * (pull**2 - 1), weight.error * shape]
        below = energy.value
    return rho, np.column_stack(columns)


def _integral(fits: Fits, index: int, function: Function) -> Measured:
    frame = fits.batch.frame
    values, slopes = fits.batch.integral(
        fits.parameters, function, function(frame.nodes) * frame.widths
    )
    return Measured(values[index, 0], float(np.linalg.norm(slopes[index, 0] @ fits.root[index])))
