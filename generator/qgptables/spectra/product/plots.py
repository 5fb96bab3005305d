"""The report's pages on spectral reconstruction, after Figs. 2 to 8 of arXiv:2106.08168."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.core.status import Status
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting
from qgptables.spectra.data import catalogue, mocks
from qgptables.spectra.methods.diffusion.model import DiffusionModel
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.methods.solvers.linear import Basis, TruncatedSvd, basis_matrix
from qgptables.spectra.product import results
from qgptables.spectra.product.drawing import draw_smeared
from qgptables.spectra.product.family_plots import family_plots
from qgptables.spectra.product.labels import (
    CORRELATORS,
    LATTICE_OMEGA,
    METHODS,
    MOCK_OMEGA,
    RHO,
    TEMPERATURE,
)
from qgptables.spectra.product.settings import Mocks
from qgptables.spectra.product.tables import diffusion_with_status, mocks_with_truth
from qgptables.store.result import Result

_CASE_TITLES = {"para_i": "Two positive peaks", "para_ii": "A negative and a positive peak"}
# The methods that share each row of panels.
_POSITIVE_ROWS = [
    ("default", "mem", "tikhonov", "hlt"),
    ("rbf_gaussian", "rbf_multiquadric", "tsvd"),
]
_SIGNED_ROWS = [("default", "rbf_gaussian")]
_MARGIN_AROUND_TRUTH = 0.2

_WIDE_SHAPE_FACTOR = 5  # of the second shape whose singular vectors are shown
_VECTORS_SHOWN = 4
_COEFFICIENTS_SHOWN = 16

_MOST_OMEGA_OVER_T = 1.5
_NOISE_OFFSET_GEV = 0.002  # keeps the points of one temperature apart


def plots(built: Built) -> Iterator[Plot]:
    yield from _mock_plots(built)
    yield from family_plots(built)
    yield Plot(
        name="picard",
        title="Bases and the Picard criterion",
        caption="Left and middle: the first singular vectors. Right: coefficients fall until the "
        "noise takes over.",
        figure=_bases_figure(built.results[results.MOCKS]),
    )
    yield Plot(
        name="lattice_spectra",
        title="Real lattice correlators",
        caption="In lattice units. Above: pointwise. Below: smeared, with its band; dotted, the "
        "methods' spread.",
        figure=_lattice_figure(built.results[results.LATTICE]),
    )
    yield Plot(
        name="wilson_peaks",
        title="The peaks of HotQCD's Wilson lines",
        caption="Their positions are the real potential, up to one constant.",
        figure=_wilson_figure(built.results[results.LATTICE].data),
    )
    yield Plot(
        name="diffusion",
        title="A test on mock data: recovering a known heavy-quark diffusion coefficient",
        caption="Left: the paper's procedure with no noise; dashed, the truth. Middle: one draw of "
        "each constrained fit. Right: the smeared transport coefficient, which holds the peak's "
        "area and not D.",
        figure=_diffusion_figure(built),
    )


def _mock_plots(built: Built) -> Iterator[Plot]:
    data = mocks_with_truth(built.results)
    cases = built.results[results.MOCKS].spec_of("mocks", Mocks).cases
    for case in cases:
        rows = _SIGNED_ROWS if mocks.is_signed(cases[case]) else _POSITIVE_ROWS
        yield Plot(
            name=case,
            title=_CASE_TITLES.get(case, f"The mock spectrum {case}"),
            caption="Lines are means over the draws and bands their scatter, as in the paper; that "
            "leaves out the bias.",
            figure=_mock_figure(data.sel(case=case), rows),
        )


def _mock_figure(data: xr.Dataset, rows: Sequence[Sequence[str]]) -> Figure:
    noises = data["noise"].values
    omega = data["omega"].values
    truth = data["rho_true"].values
    limits = (min(truth.min(), 0) - _MARGIN_AROUND_TRUTH, truth.max() + _MARGIN_AROUND_TRUTH)
    colours = {name: f"C{index}" for index, name in enumerate(data["algorithm"].values)}
    figure, panels = plotting.panels(len(rows) * len(noises), columns=len(noises), height=3)
    for axes, (row, noise) in zip(panels, product(rows, noises), strict=True):
        for algorithm in (name for name in row if name in colours):
            draws = data["rho"].sel(algorithm=algorithm, noise=noise).transpose("draw", "omega")
            curves = [draws.mean("draw").values, *draws.values]
            plotting.ensemble(axes, omega, curves, METHODS[algorithm], colours[algorithm])
        axes.plot(omega, truth, "k--", label="truth")
        axes.set(title=f"noise {noise:g}", xlabel=MOCK_OMEGA, ylabel=RHO, ylim=limits)
    for axes in panels[:: len(noises)]:
        axes.legend(fontsize=8)
    return figure


def _bases_figure(result: Result) -> Figure:
    """The coefficients are those of the first case's first draw."""
    section = result.spec_of("mocks", Mocks)
    tau = result.spec_of("benchmark", mocks.Benchmark).tau()
    grid = Grid.even(section.omega_max, result.spec_of("nodes", int))
    response = mocks.KERNEL(tau, grid.omega) * grid.widths

    def decomposed(basis: Basis, shape: float) -> TruncatedSvd:
        return TruncatedSvd(response, basis_matrix(basis, grid.omega, shape))

    figure, (gaussian, multiquadric, picard) = plotting.panels(3, columns=3)
    for shape, style in [(section.shape, "-"), (_WIDE_SHAPE_FACTOR * section.shape, "--")]:
        _draw_vectors(gaussian, grid, decomposed("gaussian", shape), shape, style)
        _draw_vectors(multiquadric, grid, decomposed("multiquadric", shape), shape, style)
    for axes, method in [(gaussian, "rbf_gaussian"), (multiquadric, "rbf_multiquadric")]:
        axes.set(title=METHODS[method], xlabel=MOCK_OMEGA, ylabel="singular vectors $v_i$")

    svd = decomposed("gaussian", section.shape)
    peaks = section.cases[result.data["case"].values[0]]
    for noise in result.data["noise"].values:
        correlator = mocks.paper_draw(peaks, tau, grid, noise=noise, draw=0)
        coefficients = svd.picard(correlator.value)[:_COEFFICIENTS_SHOWN]
        numbers = 1 + np.arange(len(coefficients))
        picard.plot(numbers, coefficients, "o-", markersize=3, label=f"noise {noise:g}")
    picard.set(title="Picard coefficients", xlabel="$i$", ylabel=r"$\ln(|u_i \cdot G|/s_i)$")
    picard.locator_params("x", integer=True)
    for axes in (gaussian, multiquadric, picard):
        axes.legend()
    return figure


def _draw_vectors(axes: Axes, grid: Grid, svd: TruncatedSvd, shape: float, style: str) -> None:
    for index, vector in enumerate(svd.right[:_VECTORS_SHOWN]):
        label = f"$a$ = {shape:g}" if index == 0 else None
        axes.plot(grid.omega, vector * np.sign(vector[0]), style, color=f"C{index}", label=label)


def _lattice_figure(result: Result) -> Figure:
    names = result.data["correlator"].values.tolist()
    figure, panels = plotting.panels(2 * len(names), columns=len(names), height=2.8)
    for column, name in enumerate(names):
        pointwise, smeared = panels[column :: len(names)]
        spectrum = result.data.sel(correlator=name)
        pointwise.plot(spectrum["omega"], spectrum["rho"], color=plotting.MODEL_COLOUR)
        pointwise.set_title(f"{CORRELATORS[name]}\n{result.info['method'][name]}", fontsize=10)
        pointwise.set(xlabel=LATTICE_OMEGA, ylabel=RHO)
        if known := catalogue.SOURCES[name].ground_state:
            pointwise.axvline(known.value, color="k", linestyle=":", label="known ground state")
            pointwise.legend(fontsize=8)
        draw_smeared(smeared, spectrum, LATTICE_OMEGA)
    return figure


def _wilson_figure(data: xr.Dataset) -> Figure:
    figure, panels = plotting.panels(2, columns=2)
    names = {"wilson_peak": "position (GeV)", "wilson_peak_width": "full width (GeV)"}
    for axes, (name, label) in zip(panels, names.items(), strict=True):
        for r_fm, colour in plotting.shades(data["distance"].values.tolist()):
            line = data.sel(distance=r_fm)
            points = line["temperature"], line[name], line[f"{name}_error"]
            axes.errorbar(*points, fmt="o", markersize=4, color=colour, label=f"$r$ = {r_fm:g} fm")
        axes.set(xlabel=TEMPERATURE, ylabel=label)
    panels[1].legend()
    return figure


def _diffusion_figure(built: Built) -> Figure:
    data = diffusion_with_status(built.settings, built.results)
    model = built.results[results.DIFFUSION].spec_of("model", DiffusionModel)
    figure, (peaks, coefficients, smeared) = plotting.panels(3, columns=3)
    _draw_transport_peaks(peaks, data, model)
    _draw_diffusion_coefficients(coefficients, data, model)
    _draw_smeared_coefficients(smeared, data)
    for axes in (coefficients, smeared):
        axes.locator_params("x", nbins=5)
    return figure


def _draw_transport_peaks(axes: Axes, data: xr.Dataset, model: DiffusionModel) -> None:
    omega_gev = data["omega"].values
    for t_gev, colour in plotting.shades(data["temperature"].values.tolist()):
        found = data["rho_paper"].sel(temperature=t_gev).values
        truth = model.peak(omega_gev, t_gev, model.drag_gev(t_gev))
        for rho, style, label in [(found, "-", f"$T$ = {t_gev:g} GeV"), (truth, "--", None)]:
            height = model.kubo_two_pi_t_d(rho / omega_gev, t_gev)
            axes.plot(omega_gev / t_gev, height, style, color=colour, label=label)
    axes.set(xlabel=r"$\omega/T$", ylabel=r"$2\pi T\,\rho/(6\chi\omega)$")
    axes.set_xlim(0, _MOST_OMEGA_OVER_T)
    axes.legend(fontsize=8)


def _draw_diffusion_coefficients(axes: Axes, data: xr.Dataset, model: DiffusionModel) -> None:
    for index, noise in enumerate(data["noise"].values):
        fits = data.sel(noise=noise, draw=0)
        constrained = fits.sel(temperature=fits["status"] == Status.CONSTRAINED)
        if not constrained.sizes["temperature"]:
            continue
        axes.errorbar(
            constrained["temperature"].values + index * _NOISE_OFFSET_GEV,
            constrained["two_pi_t_d"].values,
            constrained["two_pi_t_d_error"].values,
            fmt="o",
            markersize=4,
            label=f"model fit, noise {noise:g}",
        )
    axes.plot(data["temperature"], data["two_pi_t_d_paper"], "ks", label="the paper's procedure")
    axes.axhline(model.two_pi_t_d, color="k", linestyle="--", label="truth")
    axes.set(xlabel=TEMPERATURE, ylabel=r"$2\pi T D$ of the mock")
    axes.legend(fontsize=8)


def _draw_smeared_coefficients(axes: Axes, data: xr.Dataset) -> None:
    t_gev = data["temperature"].values
    value, error = (data[f"two_pi_t_d_smeared{part}"].sel(draw=0) for part in ("", "_error"))
    axes.errorbar(t_gev, value, error, fmt="o", markersize=4, label="default method, one draw")
    axes.plot(t_gev, data["two_pi_t_d_smeared_true"], "k--", label="truth, smeared")
    axes.set(xlabel=TEMPERATURE, ylabel=r"$2\pi T D$ of the mock, from smeared $\rho/\omega$")
    axes.legend(fontsize=8)
