"""What the heavy-quark plots share."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from qgptables.core.arrays import Array
from qgptables.heavy_quark.product.bands import median
from qgptables.heavy_quark.product.results import subjects_in
from qgptables.heavy_quark.product.settings import JOINT, PAPER, RAA_ONLY
from qgptables.pipeline.report import plotting
from qgptables.store.result import Results

_FIT_COLOURS = {
    JOINT: plotting.MODEL_COLOUR,
    PAPER: plotting.DATA_COLOURS[0],
    RAA_ONLY: plotting.DATA_COLOURS[2],
}
BANDS = "Bands hold 68% and 95%."


def draw_bands(axes: Axes, x: Array, quantiles: Array, colour: str, label: str) -> None:
    axes.plot(x, median(quantiles), color=colour, label=label)
    for outward in range(len(quantiles) // 2):
        low = quantiles[outward]
        high = quantiles[-1 - outward]
        axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)


def colours_of(stored: Results, fits: Sequence[str]) -> dict[str, str]:
    """Return the colour of each of these fits that the results hold."""
    return {fit: _FIT_COLOURS[fit] for fit in fits if fit in subjects_in(stored, "fit")}
