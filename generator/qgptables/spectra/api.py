"""The spectral function of a user's correlator."""

import numpy as np
import xarray as xr

from qgptables import __version__
from qgptables.core.errors import QgpTablesError
from qgptables.spectra import methods
from qgptables.spectra.correlator import Correlator
from qgptables.spectra.kernel import Kernel
from qgptables.spectra.linear import CUTOFF
from qgptables.spectra.problem import NODES, Problem

MEANINGS = {
    "rho": "spectral function",
    "rho_low": "lower edge of its pointwise band, which is not a 95% interval: resolution is not in it",
    "rho_high": "upper edge of its pointwise band",
    "rho_smeared": "rho smeared with a Gaussian of unit area",
    "rho_smeared_low": "lower edge of the 95% band of rho_smeared, calibrated for the default method only",
    "rho_smeared_high": "upper edge of the 95% band of rho_smeared",
}


def reconstruct(
    correlator: Correlator,
    kernel: Kernel = Kernel(),  # noqa: B008 - it is immutable
    *,
    method: str = "default",
    sign: methods.Sign = "auto",
    tau_min: float | None = None,
    omega_max: float | None = None,
    smearing: float | None = None,
    shape: float | None = None,
    cutoff: int = CUTOFF,
) -> xr.Dataset:
    """Return the spectrum, its smeared version with a band, and its distance from other methods and from the data.

    Frequencies are in the inverse of tau's unit. With `omega_max` the spectrum is taken to end there; without, the
    window follows from the data and weight beyond it is allowed for. `smearing` is a Gaussian's standard
    deviation, by default 5% of the window. `shape` and `cutoff` are the RBF network's a and k; a cutoff of 0
    means the Picard criterion.
    """
    if not (isinstance(correlator, Correlator) and isinstance(kernel, Kernel)):
        raise QgpTablesError(
            'Give a Correlator and a Kernel, as in Correlator.with_errors(...) and Kernel("zero").'
        )
    for what, given, choices in [
        ("method", method, methods.ALGORITHMS),
        ("sign", sign, ("auto", "positive", "signed")),
    ]:
        if given not in choices:
            raise QgpTablesError(f"There is no {what} {given!r}. Choose from {', '.join(choices)}.")
    for what, number in {"omega_max": omega_max, "smearing": smearing, "shape": shape}.items():
        if number is not None and not 0 < number < np.inf:
            raise QgpTablesError(f"{what} must be positive, not {number}.")
    prepared = correlator.prepared(kernel, tau_min=tau_min)
    if method in ("rbf_gaussian", "rbf_multiquadric", "tsvd") and not 0 <= cutoff <= len(
        prepared.tau
    ):
        raise QgpTablesError(
            f"cutoff = {cutoff} is not possible. Give 1 to {len(prepared.tau)}, or 0 for Picard's."
        )
    problem = Problem.of(prepared, kernel, omega_max)
    width = smearing or methods.SMEARING * problem.top
    if width < 2 * problem.widths[0]:
        raise QgpTablesError(
            f"smearing = {width:g} is finer than the grid. Give at least {2 * problem.widths[0]:.3g}."
        )

    positive = methods.positive_fits(problem)
    best, kind = methods.default(problem, sign)
    estimate = (
        best
        if method == "default"
        else methods.solve(problem, method, methods.Options(sign, shape, cutoff or None))
    )
    others = ["rbf_gaussian", "tikhonov", *["mem"] * (positive and sign != "signed")]
    rivals = [
        estimate,
        best,
        *(methods.solve(problem, name, methods.Options(cutoff=None)) for name in others),
    ]
    # A method that does not describe the data says nothing about what they allow.
    fitting = [
        rival.rho for rival in rivals if rival is estimate or problem.fits(problem.chi2(rival.rho))
    ]
    spread = np.ptp(
        methods.smearing_matrix(problem.omega, problem.widths, width) @ np.transpose(fitting),
        axis=1,
    )

    chi2, notes = problem.chi2(estimate.rho), [*prepared.notes, *prepared.whitening()[1]]
    if not positive:
        notes.append(
            f"No positive spectrum fits these data: the best has chi-squared {problem.least_positive_chi2:.1f}."
        )
    if not problem.fits(chi2):
        notes.append(
            "This spectrum does NOT describe the data. Check the kernel, the period, the errors and tau_min."
        )
    variables = {
        name: ("omega", values, {"long_name": MEANINGS[name]})
        for name, values in methods.curves(problem, estimate, width).items()
    }
    return xr.Dataset(
        {
            **variables,
            "rho_smeared_spread": (
                "omega",
                spread,
                {"long_name": "range of rho_smeared over the methods that fit the data"},
            ),
            "correlator": ("tau", prepared.value, {"long_name": "the input, as it was fitted"}),
            "correlator_error": (
                "tau",
                np.sqrt(prepared.covariance.diagonal()),
                {"long_name": "its standard error"},
            ),
            "correlator_fit": (
                "tau",
                problem.kernel @ estimate.rho,
                {"long_name": "the correlator of rho"},
            ),
        },
        {
            "omega": (
                "omega",
                problem.omega[:NODES],
                {"long_name": "frequency, in the inverse of tau's unit"},
            ),
            "tau": ("tau", prepared.tau, {"long_name": "Euclidean time, in the input's unit"}),
        },
        {
            "source": f"qgptables {__version__}",
            "method": f"default ({kind})" if method == "default" else method,
            "kernel": kernel.name,
            **({"period": kernel.period} if kernel.period else {}),
            "measure": kernel.measure,
            "smearing": width,
            "chi2": chi2,
            "positive_fits": int(positive),
            "lowest_peak": methods.lowest_peak(problem, estimate)
            if positive
            else np.nan,  # opposite signs shift it
            "notes": "\n".join(notes),
        },
    )
