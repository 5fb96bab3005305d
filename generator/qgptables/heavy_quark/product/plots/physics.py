"""The report's pages on the medium, the wave function, the states and the lattice's V_R."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from matplotlib.figure import Figure

from qgptables.heavy_quark.data import comparisons
from qgptables.heavy_quark.forward.observables import UPSILONS
from qgptables.heavy_quark.forward.quarkonium.potential import Potential
from qgptables.heavy_quark.forward.quarkonium.schroedinger import (
    STATES,
    vacuum_levels,
    wave_functions,
)
from qgptables.heavy_quark.forward.suppression import Bottomonium
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.bands import PotentialDraws, median, predicted_system
from qgptables.heavy_quark.product.plots.drawing import BANDS, draw_bands
from qgptables.heavy_quark.product.plots.labels import (
    LABELS,
    RADIUS,
    REAL_PART,
    TEMPERATURE,
    fit_label,
    state_label,
    system_label,
)
from qgptables.heavy_quark.product.settings import JOINT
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
_STATE_T_GEV = np.linspace(0.17, 0.5, 12)
_STATE_DRAWS = 60
_RADII_FM = np.linspace(0.15, 0.9, 30)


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
        "the best joint potential.",
        figure=_wave_functions(stored, system),
    )
    yield Plot(
        name="states",
        title="The states in a static medium",
        caption=f"From the joint posterior. {BANDS} A state with no binding energy has dissolved.",
        figure=_states(stored),
    )
    if comparisons.wilson_intercepts(built.files):
        yield Plot(
            name="wilson_lines",
            title="V_R against lattice QCD",
            caption="Points are HotQCD's Wilson lines (arXiv:2308.16587), which no fit saw, with "
            f"one constant matched at the smallest r and T. {BANDS}",
            figure=_wilson_lines(built),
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
    model = stored[results.stage_name("fit", JOINT)].spec_of("bottomonium", Bottomonium)
    spec = model.schroedinger
    potential = Potential(*results.posterior_from(stored, JOINT).best).with_vacuum(model.vacuum)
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
    bands = state_bands(stored, JOINT, _STATE_T_GEV, _STATE_DRAWS)
    figure, panels = plotting.panels(len(bands), _COLUMNS)
    for axes, (name, values) in zip(panels, bands.items(), strict=True):
        for index, state in enumerate(STATES):
            draw_bands(axes, _STATE_T_GEV, values[:, index], f"C{index}", state_label(state))
        axes.set(xlabel=TEMPERATURE, ylabel=LABELS[name])
    panels[0].axhline(0, color="k", linewidth=0.6)
    plotting.legend_above(figure)
    return figure


def _wilson_lines(built: Built) -> Figure:
    lattice = comparisons.wilson_intercepts(built.files)
    draws = PotentialDraws.of_fit(built.results, JOINT)
    coldest_gev, nearest_fm = min(lattice)
    ours_gev = median(draws.bands(coldest_gev, np.array([nearest_fm])).real).item()
    constant_gev = ours_gev - lattice[coldest_gev, nearest_fm].value

    temperatures = sorted({t_gev for t_gev, _ in lattice})
    figure, panels = plotting.panels(len(temperatures), len(temperatures))
    for axes, t_gev in zip(panels, temperatures, strict=True):
        real_gev = draws.bands(t_gev, _RADII_FM).real
        draw_bands(axes, _RADII_FM, real_gev, plotting.MODEL_COLOUR, fit_label(JOINT))
        axes.plot(_RADII_FM, draws.vacuum(_RADII_FM), "k:", label="vacuum")
        points = [(r_fm, *value) for (at, r_fm), value in lattice.items() if at == t_gev]
        r_fm, value, error = np.transpose(points)
        colour = plotting.DATA_COLOURS[0]
        axes.errorbar(r_fm, value + constant_gev, error, fmt="o", color=colour, label="HotQCD")
        axes.set(title=f"$T$ = {t_gev:g} GeV", xlabel=RADIUS, ylabel=REAL_PART)
    panels[0].legend()
    return figure
