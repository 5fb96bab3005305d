"""Figure layouts that the products' plots share. No pyplot, so no global state."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from qgptables.core.arrays import Array, rms

MODEL_COLOUR = "#c0392b"
DATA_COLOURS = ("#1f5fa8", "#1b8a5a", "#7b4fa8", "#b8860b")
_WIDTH_INCHES = 13
_LIGHTEST_SHADE = 0.9  # beyond, viridis is a yellow that is hard to see on white


def panels(count: int, columns: int, *, height: float = 3.4) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / columns)
    figure = Figure((_WIDTH_INCHES, height * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def panels_with_pulls(count: int, columns: int) -> tuple[Figure, list[tuple[Axes, Axes]]]:
    """Return panels that each have a strip for pulls beneath."""
    rows = math.ceil(count / columns)
    figure = Figure((_WIDTH_INCHES, 4.1 * rows), layout="constrained")
    grid = figure.add_gridspec(2 * rows, columns, height_ratios=[3, 1] * rows)
    pairs = []
    for row, column in (divmod(i, columns) for i in range(count)):
        main = figure.add_subplot(grid[2 * row, column])
        strip = figure.add_subplot(grid[2 * row + 1, column], sharex=main, ylabel="pull")
        strip.axhspan(-1, 1, color="0.92")
        strip.axhline(0, color="0.6", linewidth=0.6)
        main.tick_params(labelbottom=False)
        pairs.append((main, strip))
    return figure, pairs


def ensemble(
    axes: Axes,
    x: Array,
    curves: Sequence[Array],
    label: str = "model",
    colour: object = MODEL_COLOUR,
) -> None:
    """Draw the first curve, in a band of the others' rms distance from it."""
    central, *members = curves
    axes.plot(x, central, color=colour, linewidth=1.4, label=label, zorder=3)
    if members:
        spread = rms(np.array(members) - central, axis=0)
        axes.fill_between(
            x, central - spread, central + spread, color=colour, alpha=0.22, linewidth=0, zorder=2
        )


def legend_entries(all_axes: Iterable[Axes]) -> dict[str, Artist]:
    """Return what the panels have labelled, each label once."""
    return {
        label: handle
        for axes in all_axes
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }


def legend_above(figure: Figure) -> None:
    """Give all panels one legend, in a row."""
    legend = legend_entries(figure.axes)
    figure.legend(legend.values(), legend, loc="outside upper center", ncols=len(legend))


def shades(values: Sequence[float]) -> Iterable[tuple[float, tuple[float, float, float, float]]]:
    """Return each value with a colour, from dark to light."""
    steps = max(len(values) - 1, 1)
    colours = (colormaps["viridis"](_LIGHTEST_SHADE * i / steps) for i in range(len(values)))
    return zip(values, colours, strict=True)


def log_x_axis(axes: Axes, label: str, ticks: Sequence[float]) -> None:
    """Make the axis logarithmic, with plain numbers on it."""
    limits = axes.dataLim.intervalx
    axes.set_xscale("log")
    axes.set_xticks(ticks)
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    axes.set_xlabel(label)
    if np.isfinite(limits).all() and limits.min() > 0:
        axes.set_xlim(*limits)
