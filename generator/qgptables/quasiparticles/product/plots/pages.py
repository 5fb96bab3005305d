"""The report's pages on the quasi-particle model, in the order of the paper's Figs. 3 to 20."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.core.arrays import Array
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting
from qgptables.quasiparticles.data import comparisons
from qgptables.quasiparticles.data.comparisons import AUTHORS_SETUP, Points
from qgptables.quasiparticles.data.selection import lattice_points
from qgptables.quasiparticles.physics.ensemble import is_physical
from qgptables.quasiparticles.product.plots import series
from qgptables.quasiparticles.product.plots.labels import LABELS
from qgptables.quasiparticles.product.results import ensemble_from
from qgptables.quasiparticles.product.settings import PLAIN

_NODES = 60
_COLUMNS = 4
_PANELS = (
    *("entropy_over_t3", "chi2_b", "chi2_s", "g2"),
    *("mass_gluon", "mass_light", "factor_gluon", "factor_light"),
    *("width_gluon", "width_light", "width_strange", "zeta_over_s"),
    *("eta_over_s", "eta_over_s_paper", "sigma_over_t", "sigma_over_t_paper"),
    *("sigma_strange_over_t", "sigma_strange_over_t_paper"),
)
_CAPTION = (
    "Lines are the best seed and bands the range over the seeds; unphysical nodes are left out. "
    "We have no checked table of lattice conductivities to overlay."
)
_KSS_BOUND = 1 / (4 * np.pi)
_COUPLING_MARKERS = "v^s"


class _Page(NamedTuple):
    name: str
    title: str
    setups: list[str]


class _Curves(NamedTuple):
    t_over_t_c: Array
    values: Mapping[str, Array]  # (seeds, temperatures), masked where they are unphysical
    best: int


def plots(built: Built) -> Iterator[Plot]:
    settings = built.settings
    yield from series.plots(built)
    setups = [PLAIN, *settings.setups]
    curves = {setup: _curves(built, setup) for setup in setups}
    for page in _pages(setups):
        if shown := {setup: curves[setup] for setup in page.setups if setup in curves}:
            yield Plot(page.name, page.title, _CAPTION, _figure(built, shown))


def _pages(setups: list[str]) -> list[_Page]:
    free = ["A", "B", "I", PLAIN]
    coupling = ["I", "II", "III", PLAIN]
    others = [setup for setup in setups if setup not in free + coupling]
    return [
        _Page("free_setups", "Setups A and B: masses and widths set free", free),
        _Page("coupling_setups", "Setups I to III: the coupling alone", coupling),
        _Page(
            "shifted_setups",
            "Setup A with other strange-quark masses, and a recipe's own setups",
            ["A", *others],
        ),
    ]


def _curves(built: Built, setup: str) -> _Curves:
    ensemble = ensemble_from(built.settings, built.results, setup)
    t_gev = ensemble.domain.even_temperatures_gev(_NODES)
    values = ensemble(t_gev)
    unphysical = ~is_physical(values, t_gev, built.settings.physical)
    masked = {name: np.ma.masked_where(unphysical, value) for name, value in values.items()}
    return _Curves(t_gev / ensemble.domain.t_c_gev, masked, ensemble.best)


def _figure(built: Built, setups: Mapping[str, _Curves]) -> Figure:
    figure, all_axes = plotting.panels(len(_PANELS), _COLUMNS, height=2.5)
    panels = dict(zip(_PANELS, all_axes, strict=True))
    for name, axes in panels.items():
        _draw_setups(axes, name, setups)
        axes.set(xlabel="$T/T_c$", ylabel=LABELS[name])
        axes.set_xlim(1, built.settings.domain.highest_over_t_c)
    _draw_lattice(panels, built)
    if AUTHORS_SETUP in setups:
        _draw_authors(panels, built)
    _draw_viscosities(panels, built)
    legend = plotting.legend_entries(all_axes)
    figure.legend(legend.values(), legend, loc="lower right", bbox_to_anchor=(0.95, 0.03), ncols=2)
    return figure


def _draw_setups(axes: Axes, name: str, setups: Mapping[str, _Curves]) -> None:
    for index, (setup, curves) in enumerate(setups.items()):
        colour = "k" if setup == PLAIN else f"C{index}"
        by_seed = curves.values[name]
        axes.plot(
            curves.t_over_t_c,
            by_seed[curves.best],
            color=colour,
            linestyle="--" if setup == PLAIN else "-",
            linewidth=1.3,
            label=f"setup {setup}",
        )
        low = by_seed.min(axis=0)
        high = by_seed.max(axis=0)
        axes.fill_between(curves.t_over_t_c, low, high, color=colour, alpha=0.25, linewidth=0)


def _draw_lattice(panels: Mapping[str, Axes], built: Built) -> None:
    for name, data in lattice_points(built.files, built.settings.data).items():
        t_over_t_c = data.t_gev / built.settings.domain.t_c_gev
        points = Points("Wuppertal-Budapest", t_over_t_c, data.value, data.error)
        _draw_points(panels[name], points, marker=".")
    couplings = comparisons.lattice_couplings(built.files)
    for points, marker in zip(couplings, _COUPLING_MARKERS, strict=False):
        _draw_points(panels["g2"], points, marker)


def _draw_authors(panels: Mapping[str, Axes], built: Built) -> None:
    domain = built.settings.domain
    for name, axes in panels.items():
        if band := comparisons.authors_envelope(name, built.files):
            shown = band.t_gev <= domain.highest_gev
            axes.fill_between(
                band.t_gev[shown] / domain.t_c_gev,
                band.low[shown],
                band.high[shown],
                facecolor="none",
                edgecolor="0.4",
                hatch="///",
                linewidth=0.5,
                label=f"the authors' setup {AUTHORS_SETUP}",
            )


def _draw_viscosities(panels: Mapping[str, Axes], built: Built) -> None:
    for name, axes in panels.items():
        if band := comparisons.jetscape_band(name, built.files):
            t_over_t_c = band.t_gev / built.settings.domain.t_c_gev
            axes.fill_between(
                t_over_t_c, band.low, band.high, color="0.88", zorder=0, label="JETSCAPE, 90%"
            )
        if name.startswith("eta_over_s"):
            axes.axhline(_KSS_BOUND, color="0.4", linestyle=":", label="KSS bound")
            _draw_points(axes, comparisons.PURE_GLUE_SHEAR, marker="D", colour="k")


def _draw_points(axes: Axes, points: Points, marker: str, colour: str = "0.3") -> None:
    axes.errorbar(
        points.t_over_t_c,
        points.value,
        points.error,
        fmt=marker,
        color=colour,
        markersize=3,
        elinewidth=0.6,
        label=points.source,
    )
