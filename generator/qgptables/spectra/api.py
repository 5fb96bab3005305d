"""The spectral function of a user's correlator."""

import warnings
from dataclasses import replace
from functools import cache
from typing import Any, cast, get_args

import xarray as xr

from qgptables import __version__
from qgptables.core.errors import FitWarning, QgpTablesError, require_choice
from qgptables.core.quantities import one_number, whole_number
from qgptables.spectra.methods.algorithms import TRUNCATED
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.figures.effective_mass import effective_mass
from qgptables.spectra.methods.figures.observables import CURVES
from qgptables.spectra.methods.kernel import Kernel
from qgptables.spectra.methods.names import PAPER_CUTOFF, Algorithm, Sign
from qgptables.spectra.methods.preparation import prepare
from qgptables.spectra.methods.reconstruction import (
    SPREAD,
    Reconstruction,
    Request,
    reconstruction_of,
)
from qgptables.spectra.methods.spec import MethodSpec
from qgptables.spectra.methods.window import Window
from qgptables.store.recipe_file import default_section

_FOR_EACH_SAMPLE = "for each sample or bin, by linear response: its scatter is statistical only"
_LONG_NAMES = CURVES | {
    SPREAD: "range of rho_smeared over the methods that fit the data",
    "correlator": "the input, as it was fitted",
    "correlator_error": "its standard error",
    "correlator_fit": "the correlator of rho, with any oscillating partners",
    "effective_mass": "mass of the one state that falls as the correlator does from this time on",
    "effective_mass_error": "its standard error",
    "effective_mass_fit": "the same of correlator_fit",
    "transport_resolution": "the weight of rho/omega that the data can make of the half Gaussian",
    "rho_smeared_samples": f"rho_smeared {_FOR_EACH_SAMPLE}",
    "lowest_peak_samples": f"lowest_peak {_FOR_EACH_SAMPLE}",
    "lowest_peak_weight_samples": f"lowest_peak_weight {_FOR_EACH_SAMPLE}",
    "lowest_peak_width_samples": f"lowest_peak_width {_FOR_EACH_SAMPLE}",
    "transport_samples": f"transport {_FOR_EACH_SAMPLE}",
    "omega": "frequency, in the inverse of tau's unit",
    "tau": "Euclidean time, in the input's unit",
}
_ALL = get_args(Algorithm)
_WHITENED = tuple(method for method in _ALL if method not in TRUNCATED)
_METHODS_THAT_TAKE = {
    "sign": ("default",),
    "uv_power": ("default",),
    "sharp": ("default",),
    "omega_top": _WHITENED,  # the others end the spectrum with the window
    "oscillating": _WHITENED,
    "shape": ("rbf_gaussian", "rbf_multiquadric"),
    "cutoff": tuple(TRUNCATED),
}
_UV_POWERS = (-4, 6)


def reconstruct(
    correlator: Correlator,
    kernel: Kernel = Kernel(),  # noqa: B008 - it is immutable
    *,
    method: str = "default",
    sign: Sign = "auto",
    tau_min: float | None = None,
    tau_max: float | None = None,
    omega_min: float | None = None,
    omega_max: float | None = None,
    omega_top: float | None = None,
    uv_power: float | None = None,
    oscillating: bool = False,
    sharp: bool = False,
    smearing: float | None = None,
    transport_smearing: float | None = None,
    shape: float | None = None,
    cutoff: int | None = None,
) -> xr.Dataset:
    """Return the spectral function behind a Euclidean correlator, as a Dataset against `omega`.

    This inverts G(tau) = Int dw measure K(tau, w) rho(w). Noisy data cannot fix the fine structure
    of `rho`, so quote `rho_smeared`, which is rho smeared with a Gaussian. Its 95% band is
    `rho_smeared_low` to `rho_smeared_high`.

    Frequencies are in the inverse of tau's unit, and rho is in the unit of G times that of tau.
    The attributes give the lowest peak's position, width and weight, and the transport
    coefficient, or NaN where the data give none. A correlator from samples also gets results for
    each `sample`. If the spectrum misses the data, this warns, and `describes_data` is 0.

    Args:
        correlator: G with its errors, from `Correlator.with_errors`, `with_covariance` or
            `from_samples`.
        kernel: K and the measure. By default they are exp(-w tau) and dw/2pi.
        method: "default", "hlt", "rbf_gaussian", "rbf_multiquadric", "tsvd", "tikhonov" or "mem".
        sign: What the default method assumes of rho. "auto" is positive if that can fit.
        tau_min: Earlier times are left out.
        tau_max: Later times are left out. With a period, this is after folding.
        omega_min: Where the spectrum is known to start. With the kernel zero it may be negative,
            and by default the window starts below zero if the data need that.
        omega_max: Where the spectrum is known to end.
        omega_top: Where the reported window ends. The spectrum may go on above. By default, the
            window follows from the data.
        uv_power: The power of omega that rho is known to follow at high frequencies.
        oscillating: Allow for the partners of a staggered correlator, whose sign alternates.
        sharp: The lowest state has no width, as at zero temperature. Its error is then smaller.
        smearing: The Gaussian's standard deviation. By default, a fixed share of the window.
        transport_smearing: That of the transport coefficient's half Gaussian. By default, 3 T.
        shape: The width of the RBF methods' basis functions. By default, a share of the window.
        cutoff: How many singular values RBF and TSVD keep: by default 10. With 0, the Picard
            criterion chooses.

    Example:
        >>> tau = np.arange(1, 21)
        >>> value = np.exp(-0.5 * tau) + 0.5 * np.exp(-1.6 * tau)
        >>> correlator = qgptables.Correlator.with_errors(tau, value, value / 1000)
        >>> result = qgptables.reconstruct(correlator, qgptables.Kernel(measure="dw"))
        >>> print(f"{result.attrs['lowest_peak']:.3f}")
        0.500
    """
    if not (isinstance(correlator, Correlator) and isinstance(kernel, Kernel)):
        raise QgpTablesError(
            'Give a Correlator and a Kernel, as in Correlator.with_errors(...) and Kernel("zero").'
        )
    require_choice("method", method, _ALL)
    require_choice("sign", sign, get_args(Sign))
    _require_taken(
        method,
        sign=sign != "auto",
        uv_power=uv_power is not None,
        omega_top=omega_top is not None,
        oscillating=oscillating,
        sharp=sharp,
        shape=shape is not None,
        cutoff=cutoff is not None,
    )
    _require_positive(
        tau_max=tau_max,
        smearing=smearing,
        transport_smearing=transport_smearing,
        shape=shape,
    )
    if tau_min is not None:
        one_number(tau_min, "tau_min")
    ends = {"omega_min": omega_min, "omega_max": omega_max, "omega_top": omega_top}
    window = Window(
        **{name: one_number(end, name) for name, end in ends.items() if end is not None}
    )
    request = Request(
        algorithm=cast(Algorithm, method),
        sign=sign,
        uv_power=uv_power,
        oscillating=oscillating,
        sharp=sharp,
        smearing=smearing,
        transport_smearing=transport_smearing,
        shape=shape,
        cutoff=PAPER_CUTOFF if cutoff is None else whole_number(cutoff, "cutoff"),
    )
    if omega_max is not None and (omega_top is not None or uv_power is not None):
        raise QgpTablesError(
            "omega_max says that the spectrum ends, and omega_top and uv_power that it goes on. "
            "Leave out one or the other."
        )
    prepared = prepare(correlator, kernel, tau_min=tau_min, tau_max=tau_max)
    _require_possible(request, prepared, kernel)

    found = reconstruction_of(prepared, kernel, window, request, _default_spec())
    if not found.describes_data:
        warnings.warn(found.notes[-1], FitWarning, stacklevel=2)
    return _labelled(prepared, found, oscillating=oscillating)


@cache
def _default_spec() -> MethodSpec:
    return MethodSpec.model_validate(default_section("spectra")["method"])


def _require_taken(method: str, **is_given: bool) -> None:
    for option, methods in _METHODS_THAT_TAKE.items():
        if is_given[option] and method not in methods:
            raise QgpTablesError(
                f"The method {method} does not use {option}. "
                f"Leave that out, or choose {' or '.join(methods)}."
            )


def _require_possible(request: Request, correlator: Correlator, kernel: Kernel) -> None:
    times = len(correlator.tau)
    if request.algorithm in TRUNCATED and not 0 <= request.cutoff <= times:
        raise QgpTablesError(
            f"cutoff = {request.cutoff} is not possible. Give 1 to {times}, or 0 for Picard's."
        )
    if request.transport_smearing and kernel.name != "thermal":
        raise QgpTablesError("transport_smearing needs the kernel thermal.")
    low, high = _UV_POWERS
    if request.uv_power is not None and not low <= one_number(request.uv_power, "uv_power") <= high:
        raise QgpTablesError(f"uv_power must be from {low} to {high}, not {request.uv_power}.")


def _require_positive(**numbers: float | None) -> None:
    for name, number in numbers.items():
        if number is not None and one_number(number, name) <= 0:
            raise QgpTablesError(f"{name} must be positive, not {number}.")


def _labelled(correlator: Correlator, found: Reconstruction, *, oscillating: bool) -> xr.Dataset:
    problem = found.problem
    stride = 2 if oscillating else 1
    mass, mass_error = effective_mass(correlator, problem.kernel, stride)
    fitted = replace(correlator, value=found.correlator_fit)
    variables: dict[str, Any] = {name: ("omega", curve) for name, curve in found.curves.items()} | {
        "correlator": ("tau", correlator.value),
        "correlator_error": ("tau", correlator.error),
        "correlator_fit": ("tau", found.correlator_fit),
        "effective_mass": ("tau", mass),
        "effective_mass_error": ("tau", mass_error),
        "effective_mass_fit": ("tau", effective_mass(fitted, problem.kernel, stride)[0]),
    }
    if found.transport_resolution is not None:
        variables["transport_resolution"] = ("omega", found.transport_resolution)
    variables |= _for_each_sample(found)
    labels = {"omega": found.omega, "tau": correlator.tau}
    dataset = xr.Dataset(variables, labels, _attributes(problem.kernel, found))
    for name, variable in dataset.variables.items():
        variable.attrs["long_name"] = _LONG_NAMES[str(name)]
    return dataset


def _for_each_sample(found: Reconstruction) -> dict[str, Any]:
    deviations = found.problem.correlator.deviations
    if deviations is None:
        return {}
    peak = found.lowest_peak
    figures = {
        "lowest_peak": peak.energy,
        "lowest_peak_weight": peak.weight,
        "lowest_peak_width": peak.width,
        "transport": found.transport,
    }
    smeared = found.curves["rho_smeared"] + deviations @ found.smeared_response.T
    return {"rho_smeared_samples": (("sample", "omega"), smeared)} | {
        f"{name}_samples": ("sample", figure.moved(deviations)) for name, figure in figures.items()
    }


def _attributes(kernel: Kernel, found: Reconstruction) -> dict[str, Any]:
    period = {"period": kernel.period} if kernel.period else {}
    resampling = found.problem.correlator.resampling
    return {
        "source": f"qgptables {__version__}",
        "method": found.method,
        "kernel": kernel.name,
        **period,
        "measure": kernel.measure,
        **({"samples": resampling} if resampling else {}),
        "smearing": found.smearing,
        "chi2": found.chi2,
        "positive_fits": int(found.positive_fits),
        "describes_data": int(found.describes_data),
        "descriptions": ", ".join(f"{kind} {share:.0%}" for kind, share in found.shares),
        **found.figures,
        "lowest_energy_bound": found.upper_bound,
        "partner_peak": found.partner_peak.energy.value,
        "partner_peak_error": found.partner_peak.energy.error,
        "notes": "\n".join(found.notes),
    }
