"""The report's pages on spectral reconstruction, after the paper's Figs. 2 to 8."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from qgptables.pipeline.product import Evidence, Plot
from qgptables.pipeline.report import plotting
from qgptables.spectra import catalogue, diffusion, methods, mocks, stages
from qgptables.spectra.drawing import draw_band
from qgptables.spectra.kernel import Kernel
from qgptables.spectra.linear import TruncatedSvd
from qgptables.spectra.problem import Problem
from qgptables.spectra.tables import diffusion_values

_DRAWS = "Lines are means over the draws and bands their scatter, as in the paper; that leaves out the bias."


def plots(evidence: Evidence) -> Iterator[Plot]:
    groups = [("default", "mem", "tikhonov"), ("rbf_gaussian", "rbf_multiquadric", "tsvd")]
    yield Plot("para_i", "Two positive peaks", _DRAWS, _mocks(evidence, 0, groups))
    yield Plot(
        "para_ii",
        "A negative and a positive peak",
        _DRAWS,
        _mocks(evidence, 1, [("default", "rbf_gaussian")]),
    )
    caption = "Left and middle: the first singular vectors. Right: coefficients fall until the noise takes over."
    yield Plot(
        "picard", "Bases and the Picard criterion", caption, _bases(evidence.settings.mocks.noise)
    )
    caption = "In lattice units. Above: pointwise. Below: smeared, with its band; dotted, the methods' spread."
    yield Plot("lattice_spectra", "Real lattice correlators", caption, _lattice(evidence))
    caption = "Left: the paper's procedure with no noise; dashed, the truth. Right: one draw of each constrained fit."
    yield Plot("diffusion", "Heavy-quark diffusion", caption, _diffusion(evidence))


def _mocks(evidence: Evidence, case: int, groups: Sequence[Sequence[str]]) -> Figure:
    noises, rho = evidence.settings.mocks.noise, evidence.results[stages.MOCKS].arrays["rho"][case]
    figure, panels = plotting.panels(len(groups) * len(noises), len(noises), height=3)
    truth = mocks.breit_wigner(list(mocks.CASES.values())[case], mocks.OMEGA)
    for axes, (group, level) in zip(panels, product(groups, range(len(noises))), strict=True):
        for algorithm in group:
            draws = rho[index := methods.ALGORITHMS.index(algorithm), level]
            plotting.ensemble(
                axes, mocks.OMEGA, [draws.mean(axis=0), *draws], algorithm, f"C{index}"
            )
        axes.plot(mocks.OMEGA, truth, "k--", label="truth")
        axes.set(
            title=f"noise {noises[level]:g}",
            xlabel="omega",
            ylim=(min(truth.min(), 0) - 0.2, truth.max() + 0.2),
        )
    for axes in panels[:: len(noises)]:
        axes.legend(fontsize=8)
    return figure


def _bases(noises: Sequence[float]) -> Figure:
    figure, (gaussian, multiquadric, picard) = plotting.panels(3, 3)
    exact = mocks.on_the_grid(mocks.CASES["para_i"])
    problems = [
        Problem.of(mocks.noisy(exact, noise, np.random.default_rng(0)), Kernel(), mocks.OMEGA_MAX)
        for noise in noises
    ]
    for shape, style in [(0.4, "-"), (2.0, "--")]:
        for axes, svd in [
            (gaussian, TruncatedSvd(problems[0], "gaussian", shape)),
            (multiquadric, TruncatedSvd(problems[0], "multiquadric", shape)),
        ]:
            for i, vector in enumerate(svd.right[:4]):
                axes.plot(
                    mocks.OMEGA,
                    vector * np.sign(vector[0]),
                    style,
                    color=f"C{i}",
                    label=None if i else f"a = {shape}",
                )
    for axes, title in [(gaussian, "Gaussian"), (multiquadric, "multiquadric")]:
        axes.set(title=title, xlabel="omega")
        axes.legend()
    for noise, problem in zip(noises, problems, strict=True):
        picard.plot(
            np.arange(1, 17),
            TruncatedSvd(problem, "gaussian").picard()[:16],
            "o-",
            markersize=3,
            label=f"noise {noise:g}",
        )
    picard.set(xlabel="i", title="ln(|u_i . G| / s_i)")
    picard.legend()
    return figure


def _lattice(evidence: Evidence) -> Figure:
    result, count = evidence.results[stages.LATTICE], len(catalogue.CORRELATORS)
    figure, panels = plotting.panels(2 * count, count, height=2.8)
    for index, name in enumerate(catalogue.CORRELATORS):
        curves = {
            key: ("omega", array[index]) for key, array in result.arrays.items() if key != "omega"
        }
        spectrum = xr.Dataset(curves, {"omega": result.arrays["omega"]})
        pointwise, smeared = panels[index::count]
        pointwise.plot(spectrum["omega"], spectrum["rho"], color=plotting.MODEL_COLOUR)
        pointwise.set_title(f"{name}\n{result.info['method'][index]}", fontsize=10)
        if name in catalogue.GROUND_STATES:
            pointwise.axvline(
                catalogue.GROUND_STATES[name], color="k", linestyle=":", label="known ground state"
            )
            pointwise.legend(fontsize=8)
        draw_band(smeared, spectrum, "rho_smeared")
        smeared.plot(spectrum["omega"], spectrum["rho_smeared_spread"], "k:")
    return figure


def _diffusion(evidence: Evidence) -> Figure:
    figure, (peak, coefficient) = plotting.panels(2, 2)
    section, omega = evidence.settings.diffusion, diffusion.OMEGA_GEV
    for (t_gev, colour), rho in zip(
        plotting.shades(section.temperature),
        evidence.results[stages.DIFFUSION].arrays["rbf_rho"],
        strict=True,
    ):
        scale = 2 * np.pi * t_gev / (6 * diffusion.susceptibility(t_gev) * omega)
        peak.plot(omega / t_gev, rho * scale, color=colour, label=f"T = {t_gev:g} GeV")
        peak.plot(
            omega / t_gev,
            diffusion.transport_peak(omega, t_gev, diffusion.true_drag(t_gev)) * scale,
            "--",
            color=colour,
        )
    peak.set(xlabel="omega / T", title="2 pi T rho / (6 chi omega)", xlim=(0, 1.5))
    values, temperatures = (
        diffusion_values(evidence.settings, evidence.results, {}),
        np.array(section.temperature),
    )
    for level, noise in enumerate(section.noise):
        if (known := values["status"][:, level, 0] == 0).any():
            value, error = [
                values[name][known, level, 0] for name in ("two_pi_t_d", "two_pi_t_d_error")
            ]
            coefficient.errorbar(
                temperatures[known] + 0.002 * level,
                value,
                error,
                fmt="o",
                markersize=4,
                label=f"model fit, noise {noise:g}",
            )
    coefficient.plot(temperatures, values["two_pi_t_d_paper"], "ks", label="the paper's procedure")
    coefficient.axhline(diffusion.TRUE_2PI_T_D, color="k", linestyle="--", label="truth")
    coefficient.set(xlabel="T [GeV]", title="2 pi T D")
    for axes in (peak, coefficient):
        axes.legend(fontsize=8)
    return figure
