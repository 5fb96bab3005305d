"""Whether the members span what is not known."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from qgptables.core.arrays import rms
from qgptables.eos.physics.model import Model
from qgptables.eos.product.checks.default_model import mev
from qgptables.eos.product.comparisons import label, predict
from qgptables.eos.product.surfaces import neutral_state
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_zero_density
from qgptables.lattice.flavour import PRESSURE
from qgptables.store.contents.checks import Check, Kind, judge
from qgptables.store.references import Reference

_SPREAD_FROM_GEV = 0.13
_SPREAD_LIMITS = (0.7, 1.5)
_DENSE_T_GEV = (0.16, 0.25)
_TESTED_MU_B_OVER_T = 2
_EXTRAPOLATED_MU_B_OVER_T = 5


def spread_at_zero_density(
    central: Model, members: Sequence[Model], files: Mapping[Reference, Path]
) -> Iterator[Check]:
    low, high = _SPREAD_LIMITS
    for quantity, reference in [(PRESSURE, catalogue.WB_EOS), ("BB", catalogue.WB_BARYON)]:
        figures: dict[str, float | None] = dict.fromkeys(["mean", "least", "greatest"])
        if reference in files:
            data = read_zero_density(reference, files[reference])[quantity]
            data = data.between(_SPREAD_FROM_GEV)
            curves = np.array([predict(member, quantity, data.t_gev) for member in members])
            offsets = curves - predict(central, quantity, data.t_gev)
            ratio = rms(offsets, axis=0) / data.error
            figures = {"mean": ratio.mean(), "least": ratio.min(), "greatest": ratio.max()}
        for which, figure in figures.items():
            name = (
                f"members' spread in {label(quantity)} over the lattice error, "
                f"from {mev(_SPREAD_FROM_GEV)} MeV: {which}"
            )
            kind: Kind = "validation" if which == "mean" else "finding"
            yield judge(name, kind, "fitted", figure, limit=high, lower_limit=low)


def spread_at_high_density(central: Model, members: Sequence[Model]) -> Iterator[Check]:
    """The next order of the T' expansion is unknown, and its weight grows with mu_B/T."""
    for t_gev in _DENSE_T_GEV:
        mu_b_gev = t_gev * np.array([_TESTED_MU_B_OVER_T, _EXTRAPOLATED_MU_B_OVER_T])
        if mu_b_gev.max() > central.domain.neutral_reach_gev(np.array(t_gev)):
            continue  # the domain does not reach this density
        centre, *others = (
            neutral_state(model, np.array(t_gev), mu_b_gev).baryons_over_t3
            for model in (central, *members)
        )
        tested, extrapolated = rms(np.array(others) / centre - 1, axis=0)
        name = (
            f"members' relative spread in nB of neutral matter at {mev(t_gev)} MeV: "
            f"at muB/T = {_EXTRAPOLATED_MU_B_OVER_T} over that at {_TESTED_MU_B_OVER_T}"
        )
        yield judge(
            name, "validation", "identity", extrapolated / tested, limit=None, lower_limit=1
        )
