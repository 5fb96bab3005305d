"""The report's pages on the medium, the wave function, the states and the lattice's V_R."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from qgptables.core.units import from_fm
from qgptables.heavy_quark.data import comparisons
from qgptables.heavy_quark.forward.observables import UPSILONS
from qgptables.heavy_quark.forward.quarkonium.potential import PARAMETERS, Potential
from qgptables.heavy_quark.forward.quarkonium.schroedinger import (
    STATES,
    vacuum_levels,
    wave_functions,
)
from qgptables.heavy_quark.inference.wilson_lines import WilsonLines
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.bands import PotentialDraws, median, predicted_system
from qgptables.heavy_quark.product.data_checks import wilson_lines_of
from qgptables.heavy_quark.product.plots.drawing import BANDS, colours_of, draw_bands
from qgptables.heavy_quark.product.plots.labels import (
    LABELS,
    RADIUS,
    REAL_PART,
    TEMPERATURE,
    fit_label,
    state_label,
    system_label,
)
from qgptables.heavy_quark.product.potential_table import central_draw
from qgptables.heavy_quark.product.settings import JOINT, RAA_ONLY
from qgptables.heavy_quark.product.states_table import state_bands
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting
from qgptables.store.result import Results

_COLUMNS = 3
_EVERY_NTH_IMPACT = 2
_STEP_FM = 0.02
_SNAPSHOT_STEPS = 75
_SNAPSHOTS = 5
_SHOWN_RADIUS_FM = 2.0
_HOT_GEV = np.linspace(0.19, 0.37, 10)
_DIPOLE_FM = 0.224


def physics_plots(built: Built) -> Iterator[Plot]:
    stored = built.results
    yield Plot(
        name="medium",
        title="The medium",
        caption="The temperature at the centre, for every second impact parameter.",
        figure=_medium(stored, list(built.settings.systems)),
    )
    system = built.settings.measured_systems[0]
    yield Plot(
        name="wave_function",
        title="How a wave function evolves",
        caption=f"A pair at rest in the centre of a head-on collision ({system_label(system)}), in "
        "the central draw of the joint fit.",
        figure=_wave_functions(stored, system),
    )
    yield Plot(
        name="states",
        title="The states in a static medium",
        caption=f"From the joint posterior. {BANDS} A state with no binding energy has dissolved.",
        figure=_states(stored),
    )
    if {comparisons.KAPPA, *comparisons.WIDTHS.values()} <= set(built.files):
        yield Plot(
            name="net_loss",
            title="V_I is a net loss, far below the gross rates",
            caption="Left: our widths, and those of a T-matrix model of the lattice's data. Right: "
            "2 |V_I| / r^2 would be the heavy quark's kappa, if T were far above the binding "
            f"energy and nothing recombined. {BANDS}",
            figure=_net_loss(built),
        )
    if lattice := wilson_lines_of(built):
        yield Plot(
            name="wilson_lines",
            title="V_R against lattice QCD",
            caption="Points are HotQCD's Wilson lines (arXiv:2308.16587), with the error of their "
            "extraction. Only the change with T is fitted, so at each r they are moved to meet "
            f"the joint fit on average. {BANDS}",
            figure=_wilson_lines(stored, lattice),
        )


def _medium(stored: Results, systems: list[str]) -> Figure:
    figure, panels = plotting.panels(len(systems), _COLUMNS, height=2.8)
    for axes, system in zip(panels, systems, strict=True):
        _, nodes = predicted_system(stored, system)
        media = dict(zip(nodes.impact_fm, results.media_from(stored, system, nodes), strict=True))
        for b_fm, colour in plotting.shades(nodes.impact_fm[::_EVERY_NTH_IMPACT]):
            hot_fm = media[b_fm].times_fm[:-1]  # the last frame is all cold
            axes.plot(hot_fm, media[b_fm](hot_fm, 0, 0), color=colour, label=f"{b_fm:g}")
        axes.set(title=system_label(system), xlabel=r"$\tau$ (fm)", ylabel=TEMPERATURE)
    panels[0].legend(title="$b$ (fm)", fontsize=8, ncols=2)
    return figure


def _wave_functions(stored: Results, system: str) -> Figure:
    model = results.bottomonium_of(stored, JOINT)
    spec = model.schroedinger
    central = central_draw(stored, JOINT)
    potential = Potential(*(central[name] for name in PARAMETERS)).with_vacuum(model.vacuum)
    _, nodes = predicted_system(stored, system)
    head_on, *_ = results.media_from(stored, system, nodes)
    start_fm = results.dipoles_from(stored, system).histories.start_fm
    times_fm = start_fm + _STEP_FM * np.arange(_SNAPSHOT_STEPS * (_SNAPSHOTS - 1) + 1)
    real, imaginary = potential(head_on(times_fm[1:], 0, 0)[:, None], spec.radii_fm)
    start = vacuum_levels(spec, potential, wave=0).states[:, : len(UPSILONS)]
    evolution = wave_functions(spec, 0, start, real + 1j * imaginary, _STEP_FM)

    figure, panels = plotting.panels(len(UPSILONS), _COLUMNS)
    snapshots = islice(evolution, 0, None, _SNAPSHOT_STEPS)
    shades = plotting.shades(times_fm[::_SNAPSHOT_STEPS].tolist())
    for psi, (time_fm, colour) in zip(snapshots, shades, strict=True):
        for axes, density in zip(panels, np.abs(psi.T) ** 2 / spec.step_fm, strict=True):
            axes.plot(spec.radii_fm, density, color=colour, label=f"{time_fm:.1f}")
    for state, axes in zip(UPSILONS, panels, strict=True):
        axes.set(title=f"from the {state_label(state)}", xlim=(0, _SHOWN_RADIUS_FM))
        axes.set(xlabel=RADIUS, ylabel=r"$|r\psi|^2$ (fm$^{-1}$)")
    panels[0].legend(title=r"$\tau$ (fm)")
    return figure


def _states(stored: Results) -> Figure:
    bands = state_bands(stored, JOINT)
    t_gev = bands["temperature"].values
    figure, panels = plotting.panels(len(bands), _COLUMNS)
    for axes, (name, band) in zip(panels, bands.items(), strict=True):
        for index, state in enumerate(STATES):
            draw_bands(axes, t_gev, band.values[:, index], f"C{index}", state_label(state))
        axes.set(xlabel=TEMPERATURE, ylabel=LABELS[str(name)])
    panels[0].axhline(0, color="k", linewidth=0.6)
    plotting.legend_above(figure)
    return figure


def _net_loss(built: Built) -> Figure:
    figure, (width_panel, kappa_panel) = plotting.panels(2, 2)
    widths = state_bands(built.results, JOINT)["width"].sel(temperature=slice(*_HOT_GEV[[0, -1]]))
    t_gev = widths["temperature"].values
    for state, reference in comparisons.WIDTHS.items():
        index = STATES.index(state)
        draw_bands(width_panel, t_gev, widths.values[:, index], f"C{index}", state_label(state))
        width_panel.plot(*comparisons.read_widths(built.files[reference]), "o", color=f"C{index}")
    width_panel.plot([], "o", color="grey", label=comparisons.WIDTHS_SOURCE)
    width_panel.set(xlim=_HOT_GEV[[0, -1]], ylabel=LABELS["width"])

    draws = PotentialDraws.of_fit(built.results, JOINT)
    imaginary = draws.bands(_HOT_GEV, np.array([_DIPOLE_FM])).imaginary[..., 0]
    kappa = -2 * imaginary / from_fm(_DIPOLE_FM) ** 2 / _HOT_GEV**3
    label = rf"$2|V_I|/(r^2 T^3)$ at {_DIPOLE_FM} fm"
    draw_bands(kappa_panel, _HOT_GEV, kappa, plotting.MODEL_COLOUR, label)
    lattice = comparisons.read_kappa(built.files[comparisons.KAPPA])
    kappa_panel.errorbar(*lattice, fmt="ks", label=comparisons.KAPPA.source)
    kappa_panel.set(ylabel=r"$\kappa/T^3$")
    for axes in (width_panel, kappa_panel):
        axes.set(xlabel=TEMPERATURE, yscale="log")
    plotting.legend_above(figure)
    return figure


def _wilson_lines(stored: Results, lattice: WilsonLines) -> Figure:
    figure, panels = plotting.panels(len(lattice.r_fm), _COLUMNS)
    for fit, colour in colours_of(stored, [JOINT, RAA_ONLY]).items():
        draws = PotentialDraws.of_fit(stored, fit)
        real_gev = draws.bands(_HOT_GEV, lattice.r_fm).real
        for axes, quantiles in zip(panels, np.moveaxis(real_gev, -1, 0), strict=True):
            draw_bands(axes, _HOT_GEV, quantiles, colour, fit_label(fit))

    joint = PotentialDraws.of_fit(stored, JOINT)
    t_gev = lattice.t_gev.ravel()
    misses_gev = median(joint.bands(t_gev, lattice.r_fm).real) - lattice.value_gev
    moved_gev = lattice.value_gev + np.average(misses_gev, axis=0, weights=lattice.error_gev**-2)
    for index, axes in enumerate(panels):
        errors_gev = lattice.error_gev[:, index]
        axes.errorbar(t_gev, moved_gev[:, index], errors_gev, fmt="ko", ms=3, label="HotQCD")
        axes.set(title=f"$r$ = {lattice.r_fm[index]:g} fm", xlabel=TEMPERATURE, ylabel=REAL_PART)
    panels[0].legend()
    return figure
