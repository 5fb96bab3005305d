"""Finds what is no sample among a correlator's samples.

Often only the numbers can show that. Such signs never decide anything: they lead to a refusal.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.inputs.table import SKIP

LAYOUTS = (
    "Name the columns with --columns: tau,samples for a row for each time; sample,tau,G for a row "
    f"for each number; samples with --tau-start for a row for each sample. {SKIP} leaves one out."
)
_FEWEST_TO_JUDGE = 5
_ENDS = 2  # so many samples at either end may be a mean and an error
_LARGEST_INDEX = 1e9
_TRANSPOSED = 2  # samples that differ so much more than the times do are the times
_STRAY = 20  # a sample that is typically this many deviations from the others is something else
_LIKE_THE_MEAN = 0.1  # of the standard error; a true sample is sqrt(n) standard errors from it
_LIKE_AN_ERROR = 0.01  # relative


def screen(
    source: str, samples: Array, names: Sequence[str], times: Sequence[str], *, is_named: bool
) -> None:
    """Refuse an index, a mean or an error among (samples, times), which have these names.

    If the user has named the columns, what a true sample could look like too is let through.
    """
    if len(samples) == 1:
        return  # that is refused as too few
    for time, values in zip(times, samples.T, strict=True):
        if not np.ptp(values):
            if time in (times[0], times[-1]):
                raise QgpTablesError(
                    f"{source}: {time} is the same in every sample, so it is a label, or a G that "
                    f"was normalised there. Leave it out: a line with #, or a column with {SKIP} "
                    f"in --columns, as in {SKIP},samples."
                )
            continue
        is_whole = np.all(values == values.round()) and np.abs(values).max() < _LARGEST_INDEX
        if is_whole or counts(values):
            raise QgpTablesError(f"{source}: {time} holds times or an index, not G. {LAYOUTS}")
    low, high = np.quantile(np.median(samples, axis=1), [0.25, 0.75])
    if not is_named and high - low > _TRANSPOSED * np.ptp(np.median(samples, axis=0)):
        raise QgpTablesError(
            f"G in {source} varies more from sample to sample than with tau, so its rows may be "
            f"the other of the two. {LAYOUTS}"
        )
    if found := sorted(_summaries(samples, anywhere=not is_named))[:_ENDS]:
        raise QgpTablesError(
            f"{source}: {' and '.join(names[each] for each in found)} may hold a mean, an error, "
            f"times or an index. Leave out a line with # or --skip-lines, and a column with {SKIP} "
            "in --columns. If it is a sample, move it among the others and name the columns."
        )


def counts(values: Array) -> bool:
    """Return whether most steps from one value to the next are the same step up."""
    steps = np.diff(values)
    if len(steps) < _FEWEST_TO_JUDGE - 2:
        return False
    usual = np.median(steps)
    return bool(usual > 0 and np.isclose(steps, usual, rtol=1e-3, atol=0).mean() > 2 / 3)


def _summaries(samples: Array, *, anywhere: bool) -> set[int]:
    everyone = range(len(samples))
    ends = {*everyone[:_ENDS], *everyone[-_ENDS:]}
    distance = np.abs(samples - np.median(samples, axis=0))
    is_stray = (distance > _STRAY * np.median(distance, axis=0)).mean(axis=1) > 1 / 2
    found = {row for row in np.flatnonzero(is_stray).tolist() if anywhere or row in ends}
    found |= {row for row in ends if counts(samples[row])}
    for suspects in (*combinations(ends, 1), *combinations(ends, 2)):
        others = np.delete(samples, suspects, axis=0)
        if len(others) >= _FEWEST_TO_JUDGE - 1:
            found |= {row for row in suspects if _is_summary(samples[row], others)}
    return found


def _is_summary(sample: Array, others: Array) -> bool:
    count = len(others)
    deviation = others.std(axis=0)
    if np.all(np.abs(sample - others.mean(axis=0)) < _LIKE_THE_MEAN * deviation / np.sqrt(count)):
        return True
    # The deviation and the standard error, each with n or n - 1, and the jackknife's error.
    squares = (1, count / (count - 1), 1 / count, 1 / (count - 1), count - 1)
    errors = (np.sqrt(square) * deviation for square in squares)
    return any(np.allclose(sample, error, rtol=_LIKE_AN_ERROR, atol=0) for error in errors)
