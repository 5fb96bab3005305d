"""Draws one reconstructed spectrum, for the `reconstruct` command and for the report."""

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.pipeline.report import plotting
from qgptables.spectra.methods.reconstruction import SPREAD


def summary_figure(spectrum: xr.Dataset) -> Figure:
    """Return the figure of what `reconstruct` gave: rho, rho smeared, and the fit's pulls."""
    figure, (pointwise, smeared, pulls) = plotting.panels(3, columns=3, height=3.8)
    _draw_band(pointwise, spectrum, "rho")
    pointwise.set_title("rho: its band leaves out the resolution")
    draw_smeared(smeared, spectrum)
    smeared.set_title(f"rho smeared by {spectrum.attrs['smearing']:.3g}")
    smeared.legend()
    _draw_pulls(pulls, spectrum)
    return figure


def draw_smeared(axes: Axes, spectrum: xr.Dataset) -> None:
    _draw_band(axes, spectrum, "rho_smeared", label="with its 95% band")
    axes.plot(spectrum["omega"], spectrum[SPREAD], "k:", label="spread between methods")


def _draw_band(axes: Axes, spectrum: xr.Dataset, name: str, label: str | None = None) -> None:
    axes.plot(spectrum["omega"], spectrum[name], color=plotting.MODEL_COLOUR, label=label)
    axes.fill_between(
        spectrum["omega"],
        spectrum[f"{name}_low"],
        spectrum[f"{name}_high"],
        color=plotting.MODEL_COLOUR,
        alpha=0.22,
        linewidth=0,
    )
    axes.set_xlabel("omega")


def _draw_pulls(axes: Axes, spectrum: xr.Dataset) -> None:
    pulls = (spectrum["correlator_fit"] - spectrum["correlator"]) / spectrum["correlator_error"]
    axes.axhspan(-1, 1, color="0.92")
    axes.plot(spectrum["tau"], pulls, "o", markersize=4)
    axes.set(
        title=f"chi-squared {spectrum.attrs['chi2']:.1f} for {spectrum.sizes['tau']} points",
        xlabel="tau",
        ylabel="(fit - data) / error",
    )
