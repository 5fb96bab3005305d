"""Draws a reconstructed spectrum."""

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.pipeline.report import plotting


def draw_band(
    axes: Axes,
    result: xr.Dataset,
    name: str,
    colour: str = plotting.MODEL_COLOUR,
    label: str | None = None,
) -> None:
    axes.plot(result["omega"], result[name], color=colour, label=label)
    axes.fill_between(
        result["omega"],
        result[f"{name}_low"],
        result[f"{name}_high"],
        color=colour,
        alpha=0.22,
        linewidth=0,
    )
    axes.set_xlabel("omega")


def summary_figure(result: xr.Dataset) -> Figure:
    figure, (pointwise, smeared, fit) = plotting.panels(3, 3, height=3.8)
    draw_band(pointwise, result, "rho")
    pointwise.set_title("rho: its band leaves out the resolution")
    draw_band(smeared, result, "rho_smeared", label="with its 95% band")
    smeared.plot(
        result["omega"], result["rho_smeared_spread"], "k:", label="spread between methods"
    )
    smeared.set_title(f"rho smeared by {result.attrs['smearing']:.3g}")
    smeared.legend()
    fit.axhspan(-1, 1, color="0.92")
    fit.plot(
        result["tau"],
        (result["correlator_fit"] - result["correlator"]) / result["correlator_error"],
        "o",
        markersize=4,
    )
    fit.set(
        title=f"chi-squared {result.attrs['chi2']:.1f} for {result.sizes['tau']} points",
        xlabel="tau",
        ylabel="(fit - data) / error",
    )
    return figure
