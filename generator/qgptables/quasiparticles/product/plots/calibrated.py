"""The report's pages on the setup `calibrated`, at zero and at finite density."""

from collections.abc import Iterator

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.core.arrays import Array
from qgptables.core.band import with_bands
from qgptables.core.status import Status
from qgptables.lattice.product.results import curves_from
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting
from qgptables.quasiparticles.data.comparisons import jetscape_band
from qgptables.quasiparticles.product import calibrated, dense_table
from qgptables.quasiparticles.product.plots.labels import LABELS, TEMPERATURE
from qgptables.quasiparticles.product.schemas import BANDS
from qgptables.quasiparticles.training.calibration import FITTED

_NODES = 80
_COLUMNS = 4
_PANELS = (
    *("entropy_over_t3", "chi2_b", "chi2_s", "cs2"),
    *("mass_gluon", "mass_light", "width_light", "mu_gain"),
    *("eta_over_s", "eta_over_s_paper", "zeta_over_s", "sigma_over_t"),
)
_DENSE_PANELS = (
    *("mass_light", "eta_t_over_enthalpy", "zeta_t_over_enthalpy", "sigma_over_t"),
    *("kappa_bb", "kappa_bq", "kappa_bs", "kappa_ss"),
)
_MOST_CURVES = 4
_FAMILIES: dict[calibrated.Family, tuple[str, float]] = {  # the label and the opacity
    "member": ("68%, with the prior's spread", 0.2),
    "lattice_member": ("68%, from the lattice errors alone", 0.45),
}


def plots(built: Built) -> Iterator[Plot]:
    yield Plot(
        "calibrated",
        "The setup calibrated",
        "The top row is fitted. Where the dark band is much narrower than the light one, the "
        "prior decides, and not the data.",
        _at_zero_density(built),
    )
    if dense_table.SCHEMA.name in built.tables:
        yield Plot(
            "calibrated_dense",
            "The setup calibrated at finite baryon density",
            "Each curve starts at Tc(mu_B). The band is that of the highest mu_B.",
            _at_finite_density(built.tables[dense_table.SCHEMA.name]),
        )


def _at_zero_density(built: Built) -> Figure:
    ensemble = calibrated.ensemble_from(built.results, "seed")
    t_gev = ensemble.domain.even_temperatures_gev(_NODES)
    best = ensemble.of_best(ensemble(t_gev))
    figure, all_axes = plotting.panels(len(_PANELS), _COLUMNS, height=2.6)
    panels = dict(zip(_PANELS, all_axes, strict=True))
    colour = plotting.MODEL_COLOUR

    for family, (label, alpha) in _FAMILIES.items():
        band = with_bands(best, calibrated.ensemble_from(built.results, family)(t_gev), BANDS)
        for name, axes in panels.items():
            ends = band[f"{name}_low"], band[f"{name}_high"]
            axes.fill_between(t_gev, *ends, color=colour, alpha=alpha, linewidth=0, label=label)
    for name, axes in panels.items():
        axes.plot(t_gev, best[name], color=colour)
        axes.set(xlabel=TEMPERATURE, ylabel=LABELS[name], xlim=t_gev[[0, -1]])
        _draw_comparison(axes, name, t_gev, built)
    plotting.legend_above(figure)
    return figure


def _draw_comparison(axes: Axes, name: str, t_gev: Array, built: Built) -> None:
    if quantity := (FITTED | {"cs2": "cs2"}).get(name):
        curve = curves_from(built.results)(quantity, t_gev)
        axes.plot(t_gev, curve, "k--", linewidth=1, label="our lattice curve")
    if band := jetscape_band(name, built.files):
        axes.fill_between(*band, color="0.85", zorder=0, label="JETSCAPE, 90%")


def _at_finite_density(table: xr.Dataset) -> Figure:
    places = np.unique(np.linspace(0, table.sizes["mu_b"] - 1, _MOST_CURVES).round().astype(int))
    figure, all_axes = plotting.panels(len(_DENSE_PANELS), _COLUMNS, height=2.8)
    t_gev = table["temperature"]
    shown_gev = table["mu_b"].values[places].tolist()
    for mu_b_gev, colour in plotting.shades(shown_gev):
        row = table.sel(mu_b=mu_b_gev).load()
        valid = row.where(row["status"] != Status.UNPHYSICAL)
        label = rf"$\mu_B$ = {mu_b_gev:g} GeV"
        for name, axes in zip(_DENSE_PANELS, all_axes, strict=True):
            axes.plot(t_gev, valid[name], color=colour, label=label)
            if mu_b_gev == shown_gev[-1]:
                ends = valid[f"{name}_low"], valid[f"{name}_high"]
                axes.fill_between(t_gev, *ends, color=colour, alpha=0.2, linewidth=0)
    for name, axes in zip(_DENSE_PANELS, all_axes, strict=True):
        axes.set(xlabel=TEMPERATURE, ylabel=LABELS[name])
    plotting.legend_above(figure)
    return figure
