"""The spectral function of a user's correlator."""

from typing import Any, cast, get_args

import numpy as np
import xarray as xr

from qgptables import __version__
from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.recipe import default_section
from qgptables.spectra.methods.algorithms import TRUNCATED
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.grid import closed_grid, open_grid
from qgptables.spectra.methods.kernel import Kernel
from qgptables.spectra.methods.names import PAPER_CUTOFF, Algorithm, Sign, require_choice
from qgptables.spectra.methods.observables import CURVES
from qgptables.spectra.methods.preparation import prepare
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.reconstruction import SPREAD, Reconstruction, Request, analyse
from qgptables.spectra.methods.spec import MethodSpec

_LONG_NAMES = CURVES | {
    SPREAD: "range of rho_smeared over the methods that fit the data",
    "correlator": "the input, as it was fitted",
    "correlator_error": "its standard error",
    "correlator_fit": "the correlator of rho",
    "omega": "frequency, in the inverse of tau's unit",
    "tau": "Euclidean time, in the input's unit",
}


def reconstruct(
    correlator: Correlator,
    kernel: Kernel = Kernel(),  # noqa: B008 - it is immutable
    *,
    method: str = "default",
    sign: Sign = "auto",
    tau_min: float | None = None,
    omega_max: float | None = None,
    smearing: float | None = None,
    shape: float | None = None,
    cutoff: int = PAPER_CUTOFF,
) -> xr.Dataset:
    """Return the spectrum `rho`, and `rho_smeared` with its 95% band, as functions of `omega`.

    Frequencies are in the inverse of tau's unit, and rho is in the unit of G times that of tau.
    The dataset also says how far the spectrum is from the data, and from other methods' spectra.
    The methods' priors and tolerances are those of `[spectra.method]` in the default recipe.

    Args:
        method: "default", "rbf_gaussian", "rbf_multiquadric", "tsvd", "tikhonov" or "mem".
        sign: What the default method assumes of rho. "auto" is positive if that can fit.
        tau_min: Earlier times are left out.
        omega_max: Where the spectrum is known to end. Without it, the window follows from the
            data, and the spectrum may go on above the window.
        smearing: The Gaussian's standard deviation. By default, a fixed share of the window.
        shape: The RBF network's a. By default, a fixed share of the window.
        cutoff: How many singular values RBF and TSVD keep. 0 means the Picard criterion.
    """
    if not (isinstance(correlator, Correlator) and isinstance(kernel, Kernel)):
        raise QgpTablesError(
            'Give a Correlator and a Kernel, as in Correlator.with_errors(...) and Kernel("zero").'
        )
    require_choice("method", method, get_args(Algorithm))
    require_choice("sign", sign, get_args(Sign))
    _require_positive(omega_max=omega_max, smearing=smearing, shape=shape)
    prepared = prepare(correlator, kernel, tau_min=tau_min)
    times = len(prepared.tau)
    if method in TRUNCATED and not 0 <= cutoff <= times:
        raise QgpTablesError(
            f"cutoff = {cutoff} is not possible. Give 1 to {times}, or 0 for Picard's."
        )

    spec = MethodSpec.model_validate(default_section("spectra")["method"])
    if omega_max is None:
        grid = open_grid(prepared, spec.window, spec.tail, spec.nodes)
    else:
        grid = closed_grid(prepared.tau, omega_max, spec.nodes)
    problem = Problem.on_nodes(prepared, kernel, grid, spec.fit).with_sharp_states_placed()
    request = Request(
        algorithm=cast(Algorithm, method), sign=sign, smearing=smearing, shape=shape, cutoff=cutoff
    )
    return _labelled(problem, analyse(problem, request, spec.solvers, spec.analysis))


def _require_positive(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and not 0 < number < np.inf:
            raise QgpTablesError(f"{name} must be positive, not {number}.")


def _labelled(problem: Problem, found: Reconstruction) -> xr.Dataset:
    correlator = problem.correlator
    variables = {name: ("omega", curve) for name, curve in found.curves.items()} | {
        "correlator": ("tau", correlator.value),
        "correlator_error": ("tau", correlator.error),
        "correlator_fit": ("tau", found.correlator_fit),
    }
    labels = {"omega": problem.grid.window, "tau": correlator.tau}
    dataset = xr.Dataset(variables, labels, _attributes(problem.kernel, found))
    for name, long_name in _LONG_NAMES.items():
        dataset[name].attrs["long_name"] = long_name
    return dataset


def _attributes(kernel: Kernel, found: Reconstruction) -> dict[str, Any]:
    period = {"period": kernel.period} if kernel.period else {}
    return {
        "source": f"qgptables {__version__}",
        "method": found.method,
        "kernel": kernel.name,
        **period,
        "measure": kernel.measure,
        "smearing": found.smearing,
        "chi2": found.chi2,
        "positive_fits": int(found.positive_fits),
        "lowest_peak": found.lowest_peak,
        "notes": "\n".join(found.notes),
    }
