"""The report's pages on the quasi-particle model, in the order of the paper's Figs. 3 to 20."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.core.arrays import Array
from qgptables.pipeline.product import Evidence, Plot
from qgptables.pipeline.report import plotting
from qgptables.quasiparticles.data import comparisons as data
from qgptables.quasiparticles.physics.dqpm import T_C_GEV, T_MAX_GEV
from qgptables.quasiparticles.physics.ensemble import physical
from qgptables.quasiparticles.product.settings import PLAIN, RECOMMENDED
from qgptables.quasiparticles.product.stages import ensemble_from

_T_GEV = np.linspace(T_C_GEV, T_MAX_GEV, 60)
_PANELS = (
    *("entropy_over_t3", "chi2_b", "chi2_s", "g2"),
    *("mass_gluon", "mass_light", "factor_gluon", "factor_light"),
    *("width_gluon", "width_light", "width_strange", "zeta_over_s"),
    *("eta_over_s", "eta_over_s_paper", "sigma_over_t", "sigma_over_t_paper"),
    *("sigma_strange_over_t", "sigma_strange_over_t_paper"),
)
_CAPTION = (
    "Lines are the best seed and bands the range over the seeds; unphysical nodes are left out. Masses and widths "
    "are in GeV, and a factor is A in m = A g T. We have no checked table of lattice conductivities to overlay."
)
_PURE_GLUE_SHEAR = (1.65, 0.134, 0.033)  # T/Tc, eta/s and its error: arXiv:0704.1801


def plots(evidence: Evidence) -> Iterator[Plot]:
    pages = {
        "free_setups": (
            "Setups A and B: masses and widths set free",
            [RECOMMENDED, "B", "I", PLAIN],
        ),
        "coupling_setups": ("Setups I to III: the coupling alone", ["I", "II", "III", PLAIN]),
    }
    others = [
        name
        for name in evidence.settings.names
        if all(name not in shown for _, shown in pages.values())
    ]
    pages["shifted_setups"] = (
        "Setup A with other strange-quark masses, and a recipe's own setups",
        [RECOMMENDED, *others],
    )
    curves = {setup: _curves(evidence, setup) for setup in evidence.settings.names}
    for name, (title, setups) in pages.items():
        yield Plot(
            name, title, _CAPTION, _page(evidence, {setup: curves[setup] for setup in setups})
        )


def _curves(evidence: Evidence, setup: str) -> dict[str, Sequence[Array]]:
    """Return, per variable, the best seed's curve and the two edges of the band."""
    ensemble = ensemble_from(evidence.results, setup)
    values = ensemble(_T_GEV)
    masked = {
        name: np.ma.masked_where(~physical(values, _T_GEV), value) for name, value in values.items()
    }
    return {
        name: (value[ensemble.best], value.min(axis=0), value.max(axis=0))
        for name, value in masked.items()
    }


def _page(evidence: Evidence, setups: Mapping[str, Mapping[str, Sequence[Array]]]) -> Figure:
    figure, panels = plotting.panels(len(_PANELS), 4, height=2.5)
    points = data.lattice_points(evidence.files)
    for name, axes in zip(_PANELS, panels, strict=True):
        for index, (setup, curves) in enumerate(setups.items()):
            best, low, high = curves[name]
            style = ("k", "--") if setup == PLAIN else (f"C{index}", "-")
            axes.plot(
                _T_GEV / T_C_GEV,
                best,
                color=style[0],
                linestyle=style[1],
                linewidth=1.3,
                label=f"setup {setup}",
            )
            axes.fill_between(_T_GEV / T_C_GEV, low, high, color=style[0], alpha=0.25, linewidth=0)
        measurements = (
            data.lattice_couplings(evidence.files)
            if name == "g2"
            else [points[name]]
            if name in points
            else []
        )
        for m, marker in zip(measurements, "v^s" if name == "g2" else ".", strict=False):
            label = m.source if name == "g2" else "Wuppertal-Budapest"
            axes.errorbar(
                m.t_gev / T_C_GEV,
                m.value,
                m.error,
                fmt=marker,
                color="0.3",
                markersize=3,
                elinewidth=0.6,
                label=label,
            )
        _overlays(axes, name, evidence, with_authors=RECOMMENDED in setups)
        axes.set(title=name, xlim=(1, 3.2))
    for axes in panels[-4:]:
        axes.set_xlabel("T/Tc")
    legend = {
        label: handle
        for axes in panels
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(legend.values(), legend, loc="lower right", bbox_to_anchor=(0.95, 0.03), ncols=2)
    return figure


def _overlays(axes: Axes, name: str, evidence: Evidence, *, with_authors: bool) -> None:
    if with_authors and (band := data.authors_envelope(name, evidence.files)):
        shown = band.t_gev <= T_MAX_GEV
        t, low, high = (part[shown] for part in band)
        axes.fill_between(
            t / T_C_GEV,
            low,
            high,
            facecolor="none",
            edgecolor="0.4",
            hatch="///",
            linewidth=0.5,
            label="the authors' setup A",
        )
    if band := data.jetscape_band(name, evidence.files):
        axes.fill_between(
            band.t_gev / T_C_GEV, band.low, band.high, color="0.88", zorder=0, label="JETSCAPE, 90%"
        )
    if name.startswith("eta"):
        axes.axhline(1 / (4 * np.pi), color="0.4", linestyle=":", label="KSS bound")
        axes.errorbar(
            *_PURE_GLUE_SHEAR, fmt="D", color="k", markersize=3, label="pure glue, arXiv:0704.1801"
        )
