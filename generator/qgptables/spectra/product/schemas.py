"""The three tables of spectral reconstruction."""

from typing import Any

from qgptables.spectra.methods.figures.observables import CURVES
from qgptables.spectra.methods.reconstruction import PEAK_FIGURES, SPREAD, TRANSPORT_FIGURES
from qgptables.store.contents.schema import (
    CAUTION,
    TableSchema,
    Variable,
    coordinate,
    status_variable,
)

_CITE = "arXiv:2106.08168"
_BANDED = ("rho", "rho_smeared")
_NOISE = coordinate("noise", "relative error of the correlator", "1", discrete=True)
_DRAW = coordinate("draw", "draw of the noise", "1", dtype="int32", default=0)
_SMEARED_ONLY = (
    "Only the smeared spectrum has honest errors. Pointwise bands leave out the resolution, and "
    "miss the top of a peak most of the time."
)


def _unitless(dims: tuple[str, ...], long_name: str, **more: Any) -> Variable:
    return Variable(dims=dims, long_name=long_name, units="1", **more)


def _curves(dims: tuple[str, ...], **more: Any) -> dict[str, Variable]:
    roles = {f"{name}_low": {"at_most": name} for name in _BANDED}
    roles |= {f"{name}_high": {"at_least": name} for name in _BANDED}
    return {
        name: _unitless(dims, long_name, **roles.get(name, {}), **more)
        for name, long_name in CURVES.items()
    }


def _figures(long_names: dict[str, str], flag: str) -> dict[str, Variable]:
    return {name: _unitless(_CORRELATOR, text, own_flag=flag) for name, text in long_names.items()}


def _presence_flag(dims: tuple[str, ...], subject: str, absent: str) -> Variable:
    return status_variable(dims, f"Of {subject}: 0, or 2 with zeros {absent}.")


_RUN = ("case", "algorithm", "noise", "draw")
SPECTRA = TableSchema(
    name="spectra",
    title="Reconstructions of mock spectra",
    summary="$cases, rebuilt by each method from $times noisy points with tau from 0 to $tau_max, "
    "at zero temperature and with the measure dw/(2 pi). Units are arbitrary, and the smearing is "
    "$smearing.$families",
    limits=(
        f"A benchmark of methods, not physics. {_SMEARED_ONLY}",
        "The paper's cases are made on the grid that the methods invert, which flatters all of "
        "them. The families' cases, and the report's random spectra, have exact integrals.",
        "The bands of rbf, tsvd and tikhonov hold only the noise that they pass on, not their "
        "bias.",
    ),
    cite=_CITE,
    coordinates={
        **coordinate("case", "mock spectrum", None, dtype="str"),
        **coordinate("algorithm", "method", None, dtype="str", default="default"),
        **_NOISE,
        **_DRAW,
        **coordinate("omega", "frequency", "1"),
    },
    variables={
        **_curves((*_RUN, "omega"), dtype="float32"),
        "rho_true": _unitless(("case", "omega"), "the mock spectrum"),
        "rho_smeared_true": _unitless(("case", "omega"), "the mock spectrum, smeared"),
        "chi2": _unitless(_RUN, "chi-squared against the points"),
        "status": status_variable(
            _RUN,
            "0 where the result fits its data, 1 where it does not. 2, with zeros, for a method "
            "that was not run: mem on a signed spectrum, and most methods on the families' cases.",
        ),
    },
)

_CONDUCTIVITY = {
    "sigma_over_t": "smeared conductivity over T, which is pi transport / T",
    "sigma_over_t_error": "its error",
}
WILSON_FIGURES = {
    "wilson_peak": "position of the Wilson line's peak: V_R, up to one constant",
    "wilson_peak_error": "its error",
    "wilson_peak_width": "its full width at half maximum, from its variance as for a Gaussian",
    "wilson_peak_width_error": "that width's error",
}
_WILSON_LINE = ("temperature", "distance")
_CORRELATOR = ("correlator",)
_CURVE = ("correlator", "omega")
SPECTRA_LATTICE = TableSchema(
    name="spectra_lattice",
    title="Spectra of real lattice correlators",
    summary="The default method on HPQCD's eta_s and eta_b correlators and on a quenched vector "
    "correlator at finite temperature. Those are in lattice units, with the measure dw. "
    "It also gives the peaks of HotQCD's Wilson lines (arXiv:2308.16587), in GeV.",
    limits=(
        _SMEARED_ONLY,
        "eta_s and eta_b have discrete states. Only the position and the weight of their lowest "
        "peak mean something, and its width is consistent with 0. The band of a signed spectrum "
        "is not calibrated.",
        "The vector correlator has eight distinct times and ten jackknife bins. They do not fix "
        "rho/omega at zero, only its smeared mean. Its conductivity is that of one bare flavour: "
        "it lacks the squared charge, and any renormalisation of the current.",
        "The Wilson lines are rebuilt from effective masses that have no published covariance, "
        "and from which HotQCD has subtracted a continuum. Their peaks have long tails, so the "
        "widths measure the variance, and a Lorentzian core would be narrower.",
    ),
    cite=_CITE,
    coordinates={
        **coordinate("correlator", "lattice correlator", None, dtype="str"),
        **coordinate("omega", "frequency times the lattice spacing", "1"),
        **coordinate(
            "temperature", "temperature of a Wilson line", "GeV", discrete=True, default=0.195
        ),
        **coordinate(
            "distance", "distance of its quark and antiquark", "fm", discrete=True, default=0.224
        ),
    },
    variables={
        **_curves(_CURVE),
        SPREAD: _unitless(_CURVE, "range of rho_smeared over the methods that fit"),
        **_figures(PEAK_FIGURES, "status_peak"),
        **_figures(TRANSPORT_FIGURES | _CONDUCTIVITY, "status_transport"),
        "smearing": _unitless(_CORRELATOR, "standard deviation of the smearing"),
        "chi2_per_point": _unitless(_CORRELATOR, "chi-squared per point"),
        "positive_fits": _unitless(
            _CORRELATOR, "1 if some positive spectrum fits the data, else 0"
        ),
        **{
            name: Variable(dims=_WILSON_LINE, long_name=text, units="GeV", own_flag="status_wilson")
            for name, text in WILSON_FIGURES.items()
        },
        "status_wilson": _presence_flag(_WILSON_LINE, "wilson_peak", "where the data name none"),
        "status_peak": _presence_flag(_CORRELATOR, "the lowest peak", "where the data name none"),
        "status_transport": _presence_flag(
            _CORRELATOR, "transport and sigma_over_t", "where the data give none"
        ),
    },
)

_TEMPERATURE = ("temperature",)
_DRAWN = ("temperature", "draw")
_FIT = ("temperature", "noise", "draw")
DIFFUSION = TableSchema(
    name="diffusion",
    title="A test on mock data: recovering a known heavy-quark diffusion coefficient",
    summary="How well 2 pi T D can be recovered from the paper's model of a transport peak under a "
    "continuum.",
    limits=(
        "A test of methods, not a measurement of D. The correlator fixes the peak's area and "
        "hardly its height, so D needs relative errors near 1e-5 even when the exact model is "
        "fitted.",
        "The paper's RBF procedure does not give back the true D here, and no data constrain its "
        "result: it reads the peak's height from singular values near rounding error.",
        "The smeared transport coefficient needs no model, and holds the peak's area. It is far "
        "below D, since the peak is much narrower than the smearing, and cannot be turned into D.",
    ),
    cite=_CITE,
    coordinates={
        **coordinate("temperature", "temperature", "GeV", discrete=True),
        **_NOISE,
        **_DRAW,
    },
    variables={
        "two_pi_t_d": _unitless(_FIT, "2 pi T D of the mock, from a fit of its exact model"),
        "two_pi_t_d_error": _unitless(_FIT, "its linearised standard error"),
        "two_pi_t_d_true": _unitless(_TEMPERATURE, "2 pi T D of the mock"),
        "two_pi_t_d_paper": _unitless(
            _TEMPERATURE,
            "the mock's 2 pi T D by the paper's RBF procedure, with no noise; not constrained",
        ),
        "two_pi_t_d_paper_error": _unitless(
            _TEMPERATURE,
            "its rms change under the paper's $mass_noise noise on the mass, which ruins it",
        ),
        "two_pi_t_d_smeared": _unitless(
            _DRAWN,
            "Kubo's formula on the mock's smeared transport coefficient, by the default method, "
            "at noise $smeared_noise",
            own_flag="status_smeared",
        ),
        "two_pi_t_d_smeared_error": _unitless(_DRAWN, "its error", own_flag="status_smeared"),
        "two_pi_t_d_smeared_true": _unitless(_TEMPERATURE, "the same of the mock itself"),
        "status": status_variable(
            _FIT,
            "0 where the error of every draw is under $constrained_within of its D. 1 where the "
            "data do not constrain D. 2 where the fit ended on the edge of its search, a drag of "
            "T/$search_factor or $search_factor T.",
        ),
        "status_smeared": _presence_flag(
            _DRAWN, "two_pi_t_d_smeared", "where the method was not run, or does not fit"
        ),
    },
    notes={
        CAUTION: "These are the paper's mock data, for testing methods. They are not QCD's "
        "heavy-quark diffusion coefficient, nor an estimate of it."
    },
)
