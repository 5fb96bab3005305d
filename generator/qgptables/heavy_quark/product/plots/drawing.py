"""What the heavy-quark plots share."""

from matplotlib.axes import Axes

from qgptables.core.arrays import Array
from qgptables.heavy_quark.product.bands import median

BANDS = "Bands hold 68% and 95%."


def draw_bands(axes: Axes, x: Array, quantiles: Array, colour: str, label: str) -> None:
    axes.plot(x, median(quantiles), color=colour, label=label)
    for outward in range(len(quantiles) // 2):
        low = quantiles[outward]
        high = quantiles[-1 - outward]
        axes.fill_between(x, low, high, color=colour, alpha=0.18, linewidth=0)
