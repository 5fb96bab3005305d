"""The report's pages on the families of spectra that lattice physicists meet."""

from collections.abc import Iterator, Sequence

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.figure import Figure

from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting
from qgptables.spectra.product import results
from qgptables.spectra.product.drawing import draw_smeared
from qgptables.spectra.product.labels import METHODS, MOCK_OMEGA, SMEARED_RHO, family_label
from qgptables.spectra.product.settings import Mocks
from qgptables.spectra.product.tables import mocks_with_truth

_PULL_BINS = np.linspace(-4, 4, 25)


def family_plots(built: Built) -> Iterator[Plot]:
    mocks = built.results[results.MOCKS].spec_of("mocks", Mocks)
    if mocks.families and mocks.run_on_families:
        yield Plot(
            name="families",
            title="One spectrum of each family",
            caption=f"Smeared, with the 95% band, from one draw at noise {max(mocks.noise):g}. "
            "Dashed: the truth.",
            figure=_examples_figure(mocks_with_truth(built.results), mocks),
        )
    if results.TRIALS in built.results:
        yield Plot(
            name="trials",
            title="The default method on random spectra",
            caption="Left: the error of each smeared spectrum, against the half width of its band. "
            "Middle and right: pulls, with a unit Gaussian. The outer bins hold all beyond.",
            figure=_trials_figure(built.results[results.TRIALS].data),
        )


def _examples_figure(data: xr.Dataset, mocks: Mocks) -> Figure:
    columns = len(mocks.families)
    figure, panels = plotting.panels(columns * len(mocks.run_on_families), columns, height=2.8)
    runs = [(algorithm, name) for algorithm in mocks.run_on_families for name in mocks.families]
    for axes, (algorithm, name) in zip(panels, runs, strict=True):
        run = data.sel(case=name, algorithm=algorithm, noise=max(mocks.noise), draw=0)
        draw_smeared(axes, run, MOCK_OMEGA)
        axes.plot(run["omega"], run["rho_smeared_true"], "k--", linewidth=1)
        axes.set_title(f"{family_label(name)}\n{METHODS[algorithm]}", fontsize=10)
    return figure


def _trials_figure(scores: xr.Dataset) -> Figure:
    figure, (errors, peaks, transport) = plotting.panels(3, columns=3, height=4)
    names: Sequence[str] = scores["family"].values.tolist()
    for index, name in enumerate(names):
        own = scores.sel(family=name)
        colour = colormaps["tab20"](index % 20)
        label = family_label(name)
        errors.loglog(
            own["band_width"], own["relative_error"], ".", color=colour, ms=3, label=label
        )
        for axes, variable in [(peaks, "peak_pull"), (transport, "transport_pull")]:
            pulls = own[variable].dropna("seed").values.clip(_PULL_BINS[0], _PULL_BINS[-1])
            if len(pulls):
                axes.hist(pulls, _PULL_BINS.tolist(), density=True, histtype="step", color=colour)
    errors.axline((0.1, 0.1), (1, 1), color="k", linestyle="--", linewidth=1)
    errors.set(xlabel="relative half width of the 95% band", ylabel="relative error")
    errors.set_title(SMEARED_RHO)
    figure.legend(fontsize=8, loc="outside lower center", ncols=6, markerscale=3)
    for axes, title in [(peaks, "lowest peak"), (transport, "transport coefficient")]:
        axes.plot(_PULL_BINS, np.exp(-(_PULL_BINS**2) / 2) / np.sqrt(2 * np.pi), "k--", linewidth=1)
        axes.set(xlabel="pull", ylabel="probability density", title=title)
    return figure
