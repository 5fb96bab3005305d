"""The report's pages on `collisions` and `calibrated`, at zero and at finite density."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.core.arrays import Array
from qgptables.core.band import with_bands
from qgptables.lattice.product.results import curves_from
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting
from qgptables.quasiparticles.data import comparisons
from qgptables.quasiparticles.data.comparisons import jetscape_band
from qgptables.quasiparticles.physics.dense.plasma import WITHOUT_STRANGENESS
from qgptables.quasiparticles.physics.kubo import CONDUCTIVITY_UNIT
from qgptables.quasiparticles.physics.spec import CALIBRATED, COLLISIONS
from qgptables.quasiparticles.product import dense_table, series
from qgptables.quasiparticles.product.choice import Fits, dense_fits
from qgptables.quasiparticles.product.plots.labels import LABELS, TEMPERATURE
from qgptables.quasiparticles.product.schemas import BANDS
from qgptables.quasiparticles.training.calibration import FITTED

_NODES = 80
_FINE_GEV = np.arange(0.11, 0.4, 0.0005)
_COLUMNS = 4
_PANELS = (
    *("entropy_over_t3", "chi2_b", "chi2_s", "cs2"),
    *("mass_gluon", "mass_light", "width_light", "mu_gain"),
    *("eta_over_s", "eta_over_s_paper", "zeta_over_s", "sigma_over_t"),
)
_MEMBER_PANELS = ("eta_over_s", "zeta_over_s", "sigma_over_t", "kappa_bb")
_DENSE_PANELS = (
    *("eta_t_over_enthalpy", "zeta_t_over_enthalpy", "sigma_over_t", "g2"),
    *("kappa_bb", "kappa_bq", "kappa_bs", "kappa_ss"),
    *("tau_shear", "tau_bulk", "tau_diffusion", "mass_light"),
)
_MU_B_GEV = (0.0, 0.2, 0.4, 0.6)
_FAMILIES: dict[series.Family, tuple[str, float]] = {  # the label and the opacity
    "member": ("68%, with the prior's spread", 0.2),
    "lattice_member": ("68%, from the lattice errors alone", 0.45),
}


def plots(built: Built) -> Iterator[Plot]:
    if COLLISIONS in series.setups_in(built.results):
        yield Plot(
            COLLISIONS,
            "The setup collisions",
            "The central fit with its 68% band and its members, and below them their slopes. Left "
            "of the dotted line is the continuation. Only JETSCAPE's band up to 0.22 GeV and the "
            "quenched conductivities were fitted.",
            _with_members(built, Fits(built.settings, built.results, COLLISIONS)),
        )
    fits = dense_fits(built.settings, built.results)
    if fits and dense_table.SCHEMA.name in built.tables:
        yield Plot(
            "finite_density_transport",
            f"The setup {fits.setup} at finite density",
            "The matter has no net strangeness: mu_S = mu_B/3. Dots mark the crossover, below "
            "which the curves are continued.",
            _at_finite_density(fits),
        )
    yield Plot(
        CALIBRATED,
        "The setup calibrated, from thermodynamics alone",
        "The top row is fitted. Where the dark band is much narrower than the light one, the "
        "prior decides, and not the data.",
        _calibrated(built),
    )


def _with_members(built: Built, fits: Fits) -> Figure:
    t_gev = _FINE_GEV
    by_member, bounds = dense_table.with_members(fits.plasmas, np.outer(t_gev, [1, 0, 0, 0]))
    t_c_gev = fits.seeds.domain.t_c_gev
    figure, all_axes = plotting.panels(2 * len(_MEMBER_PANELS), _COLUMNS, height=3)
    panels = dict(zip(_MEMBER_PANELS, all_axes, strict=False))
    colour = plotting.MODEL_COLOUR
    for (name, axes), below in zip(panels.items(), all_axes[_COLUMNS:], strict=True):
        ends = bounds[f"{name}_low"], bounds[f"{name}_high"]
        axes.fill_between(t_gev, *ends, color=colour, alpha=0.2, linewidth=0, label="68%")
        slopes = np.gradient(by_member[name], t_gev, axis=1)
        for each, (central, *members) in [(axes, by_member[name]), (below, slopes)]:
            each.plot(t_gev, np.transpose(members), color=colour, linewidth=0.4)
            each.plot(t_gev, central, color=colour, linewidth=2)
            each.axvline(t_c_gev, color="0.4", linestyle=":", linewidth=0.8)
            each.set(xlabel=TEMPERATURE, xlim=t_gev[[0, -1]])
        axes.set_ylabel(LABELS[name])
        below.set_ylabel("its slope (1/GeV)")
        _draw_comparison(axes, name, t_gev, built)
    _draw_published(panels, built, t_c_gev)
    plotting.legend_above(figure)
    return figure


def _draw_published(panels: dict[str, Axes], built: Built, t_c_gev: float) -> None:
    def draw(name: str, t_gev: float, low: float, high: float, marker: str, label: str) -> None:
        middle, error = (high + low) / 2, (high - low) / 2
        panels[name].errorbar(
            t_gev, middle, error, fmt=marker, color="k", markersize=4, label=label
        )

    for each in comparisons.NOT_FITTED:
        marker = "s" if each.t_over_t_c == 1 else "D"
        draw(each.name, each.t_over_t_c * t_c_gev, each.low, each.high, marker, each.source)
    for bounds in built.settings.collisions.data.conductivity.intervals:
        ends = CONDUCTIVITY_UNIT * bounds.low, CONDUCTIVITY_UNIT * bounds.high
        draw("sigma_over_t", bounds.t_gev, *ends, marker="^", label="quenched lattice")
    if holographic := comparisons.holographic_diffusion(built.files):
        panels["kappa_bb"].plot(*holographic, "k--", linewidth=1, label="holography")


def _calibrated(built: Built) -> Figure:
    ensemble = series.ensemble_from(built.results, CALIBRATED, "seed")
    t_gev = ensemble.domain.even_temperatures_gev(_NODES)
    best = ensemble.of_best(ensemble(t_gev))
    figure, all_axes = plotting.panels(len(_PANELS), _COLUMNS, height=2.6)
    panels = dict(zip(_PANELS, all_axes, strict=True))
    colour = plotting.MODEL_COLOUR

    for family, (label, alpha) in _FAMILIES.items():
        members = series.ensemble_from(built.results, CALIBRATED, family)
        band = with_bands(best, members(t_gev), BANDS)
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


def _at_finite_density(fits: Fits) -> Figure:
    figure, all_axes = plotting.panels(len(_DENSE_PANELS), _COLUMNS, height=2.6)
    plasma = fits.plasma()
    for mu_b_gev, colour in plotting.shades(_MU_B_GEV):
        mu_gev = mu_b_gev * WITHOUT_STRANGENESS
        t_gev = np.r_[plasma.crossover_gev(mu_gev), _FINE_GEV]
        values = plasma(np.column_stack([t_gev, np.tile(mu_gev, (len(t_gev), 1))]))
        label = rf"$\mu_B$ = {mu_b_gev:g} GeV"
        for name, axes in zip(_DENSE_PANELS, all_axes, strict=True):
            axes.plot(t_gev[1:], values[name][1:], color=colour, label=label)
            axes.plot(t_gev[0], values[name][0], ".", color=colour)
            axes.set(xlabel=TEMPERATURE, ylabel=LABELS[name])
    plotting.legend_above(figure)
    return figure
