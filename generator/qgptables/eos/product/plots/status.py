"""The map of where data test the model."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.eos.physics.domain import grid_points
from qgptables.eos.physics.freeze_out import LOWEST_ENERGY_GEV, freeze_out_line
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON, solve_neutral
from qgptables.eos.product.plots.labels import MU_B, POTENTIALS, TEMPERATURE
from qgptables.eos.product.plots.lattice import temperature_axis
from qgptables.eos.product.surfaces import box_plane, isentrope
from qgptables.pipeline.product import Plot
from qgptables.pipeline.report import plotting

_COLOURS = {
    Status.CONSTRAINED: "#a8dbb5",
    Status.EXTRAPOLATED: "#f7dd8f",
    Status.UNPHYSICAL: "#c0392b",
}
_SIZE_INCHES = (13, 7.5)
_BAND_COLOUR = plotting.DATA_COLOURS[0]
_NEUTRAL_T_GEV = np.linspace(0.05, 0.55, num=101)
_NEUTRAL_MU_B_GEV = np.linspace(0, 1.5, num=101)
_ENTROPIES_PER_BARYON = (144, 51, 30, 17.5)
_ENERGIES_GEV = np.geomspace(LOWEST_ENERGY_GEV, 5020, num=60)
_CROSS_SECTION_GEV = 0.16  # the temperature: near the crossover
_CROSS_SECTION_MU_S_GEV = np.linspace(-0.45, 0.55, num=121)


def status_plot(model: Model) -> Plot:
    return Plot(
        "status",
        "Where to trust the tables",
        "The flag `status`: green where the lattice tests the model and agrees, and in the dilute "
        "gas. Top left: the matter of a collision, with n_S = 0 and "
        f"n_Q = {CHARGE_PER_BARYON} n_B, up to the edge of the heavy-ion band. Top right: a cut "
        "across that band, at the mu_Q of that matter. Below: each chemical potential alone.",
        _status(model),
    )


def _status(model: Model) -> Figure:
    figure = Figure(_SIZE_INCHES, layout="constrained")
    grid = figure.add_gridspec(2, 6, height_ratios=[3, 2])
    _along_the_band(figure.add_subplot(grid[0, :3]), model)
    _across_the_band(figure.add_subplot(grid[0, 3:]), model)
    for charge in range(len(POTENTIALS)):
        _one_potential(figure.add_subplot(grid[1, 2 * charge : 2 * charge + 2]), model, charge)

    patches = [Patch(color=_COLOURS[status], label=status.name.lower()) for status in Status]
    outside = Patch(facecolor="white", edgecolor="0.6", label="outside the domain")
    figure.legend(handles=[*patches, outside], loc="outside upper center", ncols=len(Status) + 1)
    return figure


def _along_the_band(axes: Axes, model: Model) -> None:
    t_gev = _NEUTRAL_T_GEV
    _paint(axes, _NEUTRAL_MU_B_GEV, t_gev, model, _neutral_points(model, t_gev))
    limits = axes.get_xlim()

    edge_gev = model.domain.neutral_reach_gev(t_gev)
    axes.plot(edge_gev, t_gev, color=_BAND_COLOUR, label="edge of the heavy-ion band")
    freeze_out_gev, freeze_out_mu_b_gev = freeze_out_line(_ENERGIES_GEV)
    axes.plot(freeze_out_mu_b_gev, freeze_out_gev, "k--", label="chemical freeze-out")
    ratios = ", ".join(f"{ratio:g}" for ratio in _ENTROPIES_PER_BARYON)
    axes.plot([], [], color="0.35", linewidth=0.8, label=f"$s/n_B$ = {ratios}")
    for ratio in _ENTROPIES_PER_BARYON:
        state = isentrope(model, t_gev, ratio)
        axes.plot(state.points[:, 1], state.t_gev, color="0.35", linewidth=0.8)
    axes.set(title="Heavy-ion matter", xlabel=MU_B, ylabel=TEMPERATURE)
    axes.set(xlim=limits, ylim=t_gev[[0, -1]])
    axes.legend(loc="upper right", fontsize=9)


def _across_the_band(axes: Axes, model: Model) -> None:
    mu_b_gev, mu_s_gev = _NEUTRAL_MU_B_GEV, _CROSS_SECTION_MU_S_GEV
    (neutral,) = _neutral_points(model, np.array([_CROSS_SECTION_GEV]))
    points = np.tile(neutral, (len(mu_s_gev), 1, 1))
    points[..., 3] = mu_s_gev[:, None]
    _paint(axes, mu_b_gev, mu_s_gev, model, points)

    reach = model.domain.neutral_region.reach_to(points)
    reach[np.isnan(reach)] = np.nanmax(reach, initial=2)  # past its end, so that the edge closes
    axes.contour(mu_b_gev, mu_s_gev, reach, levels=[1], colors=_BAND_COLOUR)
    axes.plot([], [], color=_BAND_COLOUR, label="edge of the heavy-ion band")
    axes.plot(mu_b_gev, neutral[:, 3], color="k", linewidth=1, label="heavy-ion matter")
    axes.set(title=f"$T$ = {_CROSS_SECTION_GEV:g} GeV", xlabel=MU_B, ylabel=POTENTIALS[2])
    axes.legend(loc="lower right", fontsize=9)


def _one_potential(axes: Axes, model: Model, charge: int) -> None:
    t_gev = np.geomspace(*model.domain.t_range_gev, num=200)
    mu_gev, points = box_plane(model, charge, t_gev, lines=50)
    _paint(axes, t_gev, mu_gev, model, points)
    axes.set_ylabel(POTENTIALS[charge])
    temperature_axis(axes)


def _neutral_points(model: Model, t_gev: Array) -> Array:
    """Return heavy-ion matter's (T, mu) as (T, mu_B, 4), with NaN past the edge of the band."""
    plane = grid_points(t_gev, _NEUTRAL_MU_B_GEV)
    is_in_band = plane[..., 1] <= model.domain.neutral_reach_gev(plane[..., 0])
    found, solved = solve_neutral(model, *plane[is_in_band].T)
    points = np.full((*is_in_band.shape, 4), np.nan)
    points[is_in_band] = np.where(solved[:, None], found, np.nan)
    return points


def _paint(axes: Axes, x: Array, y: Array, model: Model, points: Array) -> None:
    """Colour the points (y, x, 4) by their status, and leave those outside the domain blank."""
    is_inside = model.domain.contains(points)
    inside = points[is_inside]
    flags = np.full(is_inside.shape, np.nan)
    flags[is_inside] = model.status(inside, model(inside).is_physical)
    colours = ListedColormap([_COLOURS[status] for status in Status])
    axes.pcolormesh(x, y, flags, cmap=colours, vmin=min(Status), vmax=max(Status))
