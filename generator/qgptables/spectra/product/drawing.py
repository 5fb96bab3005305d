"""Draws one reconstructed spectrum, for the `reconstruct` command and for the report."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.pipeline.report import plotting
from qgptables.spectra.methods.figures.transport import half_gaussian
from qgptables.spectra.methods.reconstruction import SPREAD
from qgptables.spectra.product.labels import INPUT_OMEGA, INPUT_TAU, RHO, SMEARED_RHO

_DATA_COLOUR = plotting.DATA_COLOURS[0]
_ANSWER_COLOUR = plotting.DATA_COLOURS[1]
_SLOPE = r"$\rho/\omega$"
_SMEARINGS_SHOWN = 5  # of the transport coefficient's
_HEADROOM = 1.6  # a band may be far taller than its curve, and is then cut
_DECADES_OF_A_RISE = 3
_MASS_RANGE_IN_ERRORS = 12
_LEAST_MASS_RANGE = 0.08  # relative


def summary_figure(spectrum: xr.Dataset) -> Figure:
    """Return the figure of what `reconstruct` gave. If that misses the data, it has no spectrum."""
    facts = spectrum.attrs
    figure = Figure((13, 8), layout="constrained")
    grid = figure.add_gridspec(3, 2, height_ratios=[3, 1, 4])
    data = figure.add_subplot(grid[0, 0])
    _draw_correlator(data, figure.add_subplot(grid[1, 0], sharex=data), spectrum)
    answer = figure.add_subplot(grid[:2, 1])
    if not facts["describes_data"]:
        _draw_effective_mass(answer, spectrum)
        figure.text(0.5, 0.25, "The result does NOT describe the data.", ha="center", size=18)
        return figure

    left, smeared = (figure.add_subplot(grid[2, column]) for column in range(2))
    if facts["kernel"] == "thermal":
        _draw_transport(answer, spectrum)
        _draw_resolution(left, spectrum)
    else:
        _draw_effective_mass(answer, spectrum)
        _draw_band(left, spectrum, "rho")
        left.set(xlabel=INPUT_OMEGA, ylabel=RHO)
        left.set_title("the spectrum, whose fine structure is not in the data")
    draw_smeared(smeared, spectrum, INPUT_OMEGA)
    if np.isfinite(facts["lowest_peak"]):
        smeared.axvline(facts["lowest_peak"], color=_ANSWER_COLOUR, lw=1, label="lowest peak")
    smeared.set_title(f"the spectrum, smeared by {facts['smearing']:.3g}")
    smeared.legend(loc="upper right")
    return figure


def draw_smeared(axes: Axes, spectrum: xr.Dataset, omega_label: str) -> None:
    _draw_band(axes, spectrum, "rho_smeared", label="with its 95% band")
    axes.set(xlabel=omega_label, ylabel=SMEARED_RHO)
    if SPREAD in spectrum and spectrum[SPREAD].any():
        axes.plot(spectrum["omega"], spectrum[SPREAD], "k:", label="spread between methods")


def _draw_band(axes: Axes, spectrum: xr.Dataset, name: str, label: str | None = None) -> None:
    omega = spectrum["omega"].values
    value, low, high = (spectrum[name + edge].values for edge in ("", "_low", "_high"))
    axes.plot(omega, value, color=plotting.MODEL_COLOUR, label=label)
    axes.fill_between(omega, low, high, color=plotting.MODEL_COLOUR, alpha=0.22, linewidth=0)
    # Beside a continuum that rises, only a logarithmic axis shows a state.
    if value.min() >= 0 and value.argmax() == len(value) - 1:
        axes.set(yscale="log", ylim=(value.max() / 10**_DECADES_OF_A_RISE, 3 * value.max()))
    elif value.any():
        axes.set_ylim(_HEADROOM * min(value.min(), 0), _HEADROOM * max(value.max(), 0))


def _draw_correlator(axes: Axes, strip: Axes, spectrum: xr.Dataset) -> None:
    tau = spectrum["tau"]
    data, error, fit = (spectrum[f"correlator{part}"] for part in ("", "_error", "_fit"))
    axes.errorbar(tau, abs(data), error, fmt="o", markersize=3, color=_DATA_COLOUR, label="data")
    axes.plot(tau, abs(fit), color=plotting.MODEL_COLOUR, linewidth=1, label="fit")
    title = rf"$\chi^2$ = {spectrum.attrs['chi2']:.1f} for {len(tau)} points"
    axes.set(yscale="log", ylabel=r"$|G(\tau)|$", title=title)
    axes.tick_params(labelbottom=False)
    axes.legend()
    strip.axhspan(-1, 1, color="0.92")
    strip.plot(tau, (data - fit) / error, "o", markersize=3, color=_DATA_COLOUR)
    strip.set(xlabel=INPUT_TAU, ylabel="pull")


def _draw_effective_mass(axes: Axes, spectrum: xr.Dataset) -> None:
    tau = spectrum["tau"]
    mass, error, fit = (spectrum[f"effective_mass{part}"] for part in ("", "_error", "_fit"))
    axes.errorbar(tau, mass, error, fmt="o", markersize=3, color=_DATA_COLOUR, label="data")
    axes.plot(tau, fit, color=plotting.MODEL_COLOUR, linewidth=1, label="fit")
    axes.set(xlabel=INPUT_TAU, ylabel=r"$m_\mathrm{eff}$ (inverse unit of $\tau$)")
    axes.set_title("effective mass")
    peak, peak_error = (spectrum.attrs[name] for name in ("lowest_peak", "lowest_peak_error"))
    if np.isfinite(peak):
        label = rf"lowest peak, {peak:.6g} $\pm$ {peak_error:.2g}"
        axes.axhline(peak, color=_ANSWER_COLOUR, linewidth=0.8, label=label)
        axes.axhspan(peak - peak_error, peak + peak_error, color=_ANSWER_COLOUR, alpha=0.25)
        # The plateau, if there is one, is lost beside the early times.
        spread = float((abs(mass - peak) + error).median())
        half_range = max(
            3 * spread, _MASS_RANGE_IN_ERRORS * peak_error, _LEAST_MASS_RANGE * abs(peak)
        )
        low = peak - half_range
        axes.set_ylim(max(low, 0) if spectrum["omega"][0] > 0 else low, peak + 2 * half_range)
    if np.isfinite(partner := spectrum.attrs["partner_peak"]):
        axes.axhline(partner, color="0.4", linestyle="--", linewidth=0.8, label="oscillating peak")
        low, high = axes.get_ylim()
        axes.set_ylim(min(low, (1 - _LEAST_MASS_RANGE) * partner), high)
    axes.legend()


def _draw_transport(axes: Axes, spectrum: xr.Dataset) -> None:
    value, error, width = (spectrum.attrs[f"transport{x}"] for x in ("", "_error", "_smearing"))
    near = spectrum.sel(omega=slice(_SMEARINGS_SHOWN * width))
    omega = near["omega"].values
    slope, low, high = (near[f"rho{edge}"].values / omega for edge in ("", "_low", "_high"))
    axes.plot(omega, slope, color=plotting.MODEL_COLOUR, label=f"{_SLOPE}, not resolved at 0")
    axes.fill_between(omega, low, high, color=plotting.MODEL_COLOUR, alpha=0.22, linewidth=0)
    label = rf"its smeared mean, {value:.4g} $\pm$ {error:.2g}"
    axes.fill_between([0, width], value - error, value + error, color=_ANSWER_COLOUR, label=label)
    top = _HEADROOM * max(abs(value), np.abs(slope).max(initial=0))
    axes.set(title="transport coefficient", xlabel=INPUT_OMEGA, ylabel=_SLOPE, xlim=(0, None))
    axes.set_ylim(_HEADROOM * min(slope.min(initial=0), value, 0), top)
    axes.legend()


def _draw_resolution(axes: Axes, spectrum: xr.Dataset) -> None:
    width = spectrum.attrs["transport_smearing"]
    achieved = spectrum["transport_resolution"].sel(omega=slice(_SMEARINGS_SHOWN * width))
    omega = achieved["omega"].values
    axes.plot(omega, half_gaussian(omega, width), "k--", label="the half Gaussian")
    axes.plot(omega, achieved, color=plotting.MODEL_COLOUR, label="what the data can make of it")
    axes.set_title(f"resolution: the weight of {_SLOPE} in the mean")
    axes.set(xlabel=INPUT_OMEGA, ylabel=r"weight (unit of $\tau$)", xlim=(0, None))
    axes.legend()
