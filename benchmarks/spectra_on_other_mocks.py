"""Score `qgptables.reconstruct` on the held-out mocks of other_spectra.py.

    python benchmarks/spectra_on_other_mocks.py [count [family ...]]

A refused mock counts as not named. Pulls are (result - truth) / error, over the named peaks.
Free quarks have no true peak, and so no pulls.
"""

import sys
import warnings
from collections import defaultdict

import numpy as np
from other_spectra import FAMILIES, make
from threadpoolctl import threadpool_limits

import qgptables
from qgptables.core.errors import QgpTablesError

SIGNAL_FLOOR = 0.1  # of the smeared truth's maximum in the window
LOW_OMEGA = 1.5  # bands are compared with hlt's below this


def band(result, omega):
    """Return the smeared band's lower and upper edge at omega, and NaN outside the window."""
    edges = result["rho_smeared_low"], result["rho_smeared_high"]
    return [np.interp(omega, result["omega"], edge, np.nan, np.nan) for edge in edges]


def score(family, seed):
    """Return the figures that one mock has."""
    try:
        mock = make(family, seed)
        result = qgptables.reconstruct(mock.correlator, mock.kernel, **mock.options)
    except QgpTablesError:
        return {"refused": True}
    facts, omega = result.attrs, result["omega"].values
    truth = mock.smeared(omega, facts["smearing"])
    low, high = band(result, omega)
    signal = truth > SIGNAL_FLOOR * truth.max()
    figures = {"held": np.mean(((low <= truth) & (truth <= high))[signal])}
    if np.isfinite(facts["lowest_peak"]):
        figures["error"] = facts["lowest_peak_error"]
    if "error" in figures and np.isfinite(mock.peak):
        figures["pull"] = (facts["lowest_peak"] - mock.peak) / figures["error"]
        miss = abs(facts.get("lowest_peak_width", np.nan) - mock.width)
        if np.isfinite(miss):
            figures["width_held"] = miss <= 2 * facts["lowest_peak_width_error"]
    if family == "many_states":
        options = {"method": "hlt", "smearing": facts["smearing"], **mock.options}
        hlt = qgptables.reconstruct(mock.correlator, mock.kernel, **options)
        hlt_low, hlt_high = band(hlt, omega)
        compared = (omega < LOW_OMEGA) & (hlt_low <= truth) & (truth <= hlt_high)
        if compared.any():
            figures["ratio"] = np.median((high - low)[compared] / (hlt_high - hlt_low)[compared])
    return figures


def summary(family, count):
    """Return one line on a family's first `count` seeds."""
    found = defaultdict(list)
    for seed in range(count):
        for name, value in score(family, seed).items():
            found[name].append(value)
    parts = [f"{family:18} named {len(found['error']) / count:.0%}"]
    if refused := found["refused"]:
        parts.append(f"refused {len(refused)}")
    if pulls := found["pull"]:
        size = np.abs(pulls)
        parts += [
            f"<2 sigma {np.mean(size <= 2):.0%} >4 sigma {np.mean(size > 4):.0%}",
            f"pull mean {np.mean(pulls):+.2f} rms {np.sqrt(np.mean(size**2)):.2f}"
            f" worst {pulls[size.argmax()]:+.1f}",
            f"error {np.median(found['error']):.2g}",
        ]
    if widths := found["width_held"]:
        parts.append(f"widths <2 sigma {np.mean(widths):.0%} of {len(widths)}")
    if held := found["held"]:
        parts.append(f"band holds {np.mean(held):.0%} worst {min(held):.0%}")
    if ratios := found["ratio"]:
        parts.append(f"band/hlt {np.median(ratios):.2f} p90 {np.percentile(ratios, 90):.2f}")
    return " | ".join(parts)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    families = sys.argv[2:] or FAMILIES
    if count < 1 or set(families) - set(FAMILIES):
        sys.exit(f"Give a positive count, then any of: {', '.join(FAMILIES)}")
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for family in families:
            print(summary(family, count), flush=True)
