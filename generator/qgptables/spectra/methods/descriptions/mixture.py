"""Weighs the fitted descriptions against each other, and lays their mean out on the cells."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from scipy.special import softmax

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.batch import Batch, Function
from qgptables.spectra.methods.descriptions.fitting import Fits, fit_all
from qgptables.spectra.methods.descriptions.spec import Descriptions
from qgptables.spectra.methods.descriptions.unresolved import Allowance, fine_structure
from qgptables.spectra.methods.estimate import Description, Estimate, Measured

_LEAST_SHARE = 0.004  # is taken off each share, so that a description fades out without a jump


def weighed(batches: Sequence[Batch], spec: Descriptions) -> Estimate:
    """Return the mean over the descriptions. Its covariance includes their disagreement."""
    all_fits = fit_all(batches, margin=-np.log(_LEAST_SHARE) / spec.evidence_power)
    descriptions = list(_descriptions(all_fits, spec))

    frame = batches[0].group.frame
    fine = np.sum([each.share * each.fine_structure for each in descriptions], axis=0)
    blurs = [np.sqrt(each.share) * each.blurs for each in descriptions]
    allowed = Allowance(frame, np.hstack([fine_structure(frame, fine, spec.unresolved), *blurs]))
    # A blur must leave the correlator as it was fitted, so what the data would see of it is undone.
    added = np.transpose([each.blurs.sum(axis=1) for each in descriptions])
    spectra = [each.rho for each in descriptions] - allowed.seen_part(added).T
    mean = np.average(spectra, axis=0, weights=[each.share for each in descriptions])
    roots = [
        np.sqrt(each.share) * np.column_stack([rho - mean, each.root])
        for each, rho in zip(descriptions, spectra, strict=True)
    ]
    gains = [np.sqrt(each.share) * np.vstack([each.share_gain, each.gain]) for each in descriptions]
    unresolved = allowed.unseen_root()
    return Estimate(
        rho=mean,
        root=np.column_stack([*roots, unresolved, spec.unresolved.least_error * mean]),
        response=np.hstack(roots) @ np.vstack(gains),
        correlator=np.sum([each.share * each.correlator for each in descriptions], axis=0),
        descriptions=tuple(descriptions),
        unresolved=unresolved,
    )


def _descriptions(all_fits: Sequence[Fits], spec: Descriptions) -> Iterator[Description]:
    places = [(fits, index) for fits in all_fits for index in range(len(fits.parameters))]
    shares, share_gains = _shares(all_fits, spec.evidence_power)
    for (fits, index), share, share_gain in zip(places, shares, share_gains, strict=True):
        if not share:
            continue
        group = fits.batch.group
        cut_off = group.is_cut_off * group.frame.cut_off_share(group.frame.problem.grid.omega)
        roughness = group.roughness + spec.unresolved.cutoff_roughness * cut_off
        gain = fits.gain[index]
        picture = fits.batch.picture(index, fits.parameters[index], fits.root[index], gain)
        yield Description(
            kind=group.kind,
            share=share,
            share_gain=share_gain / share,
            rho=picture.rho,
            root=picture.root,
            gain=gain,
            blurs=picture.blurs,
            fine_structure=roughness * np.abs(picture.rho),
            correlator=fits.correlator[index],
            peaks=picture.peaks,
            integral=partial(_integral, fits, index),
        )


def _shares(all_fits: Sequence[Fits], power: float) -> tuple[Array, Array]:
    """Return each description's share, and its slopes by the data before they are normalised."""
    whole = softmax(power * np.concatenate([fits.log_evidence for fits in all_fits]))
    gains = power * np.nan_to_num(np.vstack([fits.evidence_gain for fits in all_fits]))
    slopes = whole[:, None] * (gains - whole @ gains)
    kept = np.maximum(whole - _LEAST_SHARE, 0)
    return kept / kept.sum(), slopes / kept.sum()


def _integral(fits: Fits, index: int, function: Function) -> Measured:
    is_it = np.arange(len(fits.parameters)) == index
    values, slopes = fits.batch.take(is_it).integral(fits.parameters[is_it], function)
    return Measured.of(values[0, 0], slopes[0, 0] @ fits.root[index], fits.gain[index])
