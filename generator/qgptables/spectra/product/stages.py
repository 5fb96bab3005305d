"""The reconstructions that the tables and checks hold."""

from itertools import product
from typing import NamedTuple

import numpy as np
import scipy  # so that `stats` loads on first use, and not with the products
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.pipeline.stage import Job, Stage
from qgptables.spectra.data import mocks
from qgptables.spectra.methods import algorithms
from qgptables.spectra.methods.diffusion.estimators import by_model_fit, by_rbf
from qgptables.spectra.methods.diffusion.model import thermal_kernel
from qgptables.spectra.methods.figures.observables import CURVES, curves, smearing_matrix
from qgptables.spectra.methods.grid import closed_grid, open_grid
from qgptables.spectra.methods.names import Algorithm
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.reconstruction import Request, reconstruction_of
from qgptables.spectra.methods.window import Window
from qgptables.spectra.product import lattice, results, trials
from qgptables.spectra.product.examples import Example
from qgptables.spectra.product.results import DiffusionStage, MocksStage, SurveyStage
from qgptables.spectra.product.settings import DiffusionTest, SpectraSettings
from qgptables.store.result import Result

# On one core.
_SECONDS_PER_MOCK = 0.03  # by one method
_SECONDS_PER_RANDOM_SPECTRUM = 0.1
_SECONDS_PER_DIFFUSION_FIT = 0.02


def stages(settings: SpectraSettings) -> list[Stage]:
    has_trials = settings.families and settings.trials.mocks
    return [
        _mocks_stage(settings),
        _survey_stage(settings),
        *([trials.stage(settings)] if has_trials else []),
        lattice.stage(settings),
        _diffusion_stage(settings),
    ]


def _mocks_stage(settings: SpectraSettings) -> Stage:
    section = settings.mocks
    spec = MocksStage(
        mocks=section,
        families={name: settings.families[name] for name in section.families},
        benchmark=settings.benchmark,
        nodes=settings.method.nodes,
        tail=settings.method.tail,
        fit=settings.method.fit,
        solvers=settings.method.solvers,
    )
    pairs = len(section.cases) * len(section.algorithms)
    pairs += len(section.families) * len(section.run_on_families)
    runs = pairs * len(section.noise) * section.draws
    return Stage(
        name=results.MOCKS,
        version=4,
        spec=spec,
        compute=_reconstruct_mocks,
        seconds=runs * _SECONDS_PER_MOCK,
    )


def _survey_stage(settings: SpectraSettings) -> Stage:
    spec = SurveyStage(
        survey=settings.survey,
        benchmark=settings.benchmark,
        nodes=settings.method.nodes,
        window=settings.method.window,
        tail=settings.method.tail,
        fit=settings.method.fit,
        default=settings.method.solvers.default,
    )
    return Stage(
        name=results.SURVEY,
        version=4,
        spec=spec,
        compute=_score_random_spectra,
        seconds=settings.survey.spectra * _SECONDS_PER_RANDOM_SPECTRUM,
    )


def _diffusion_stage(settings: SpectraSettings) -> Stage:
    section = settings.diffusion
    test = {name: getattr(section, name) for name in DiffusionTest.model_fields}
    spec = DiffusionStage(**test, method=settings.method)
    fits = len(spec.temperature) * (len(spec.noise) + 1) * spec.draws
    return Stage(
        name=results.DIFFUSION,
        version=3,
        spec=spec,
        compute=_recover_diffusion,
        seconds=fits * _SECONDS_PER_DIFFUSION_FIT,
    )


def _reconstruct_mocks(spec: MocksStage, job: Job) -> Result:
    section = spec.mocks
    options = algorithms.Options(sign="auto", shape=section.shape, cutoff=section.cutoff)
    data = _mocks_not_yet_run(results.mock_labels(section, spec.nodes))

    draws = list(product([*section.cases, *section.families], section.noise, range(section.draws)))
    for case, noise, draw in job.track(draws):
        set_up = _peaks_case if case in section.cases else _family_case
        problem, smearing_width, suitable = set_up(spec, case, noise, draw)
        problem = problem.with_sharp_states_placed()
        smearing = smearing_matrix(problem.grid, smearing_width)
        for algorithm in suitable:
            estimate = algorithms.solve(problem, algorithm, spec.solvers, options)
            chi2 = problem.chi2(estimate.correlator)
            status = Status.CONSTRAINED if problem.fits(chi2) else Status.EXTRAPOLATED
            run = {"case": case, "algorithm": algorithm, "noise": noise, "draw": draw}
            found = {**curves(estimate, smearing), "chi2": chi2, "status": status}
            for name, values in found.items():
                data[name].loc[run] = values
    return Result(data)


class _Case(NamedTuple):
    problem: Problem
    smearing: float
    algorithms: list[Algorithm]


def _peaks_case(spec: MocksStage, name: str, noise: float, draw: int) -> _Case:
    peaks = spec.mocks.cases[name]
    tau = spec.benchmark.tau()
    grid = closed_grid(tau, spec.mocks.omega_max, spec.nodes)
    correlator = mocks.paper_draw(peaks, tau, grid, noise=noise, draw=draw)
    unsuitable = algorithms.ONLY_POSITIVE if mocks.is_signed(peaks) else ()
    return _Case(
        Problem.on_nodes(correlator, mocks.KERNEL, grid, spec.fit),
        spec.benchmark.smearing,
        [algorithm for algorithm in spec.mocks.algorithms if algorithm not in unsuitable],
    )


def _family_case(spec: MocksStage, name: str, noise: float, draw: int) -> _Case:
    example = Example.of(spec.families[name], spec.mocks, spec.nodes, spec.benchmark.smearing)
    grid = example.window.with_tail(spec.tail)
    problem = Problem.on_nodes(example.measured(noise, draw), example.truth.kernel, grid, spec.fit)
    return _Case(problem, example.smearing, spec.mocks.run_on_families)


def _mocks_not_yet_run(labels: results.Labels) -> xr.Dataset:
    run_dims = ("case", "algorithm", "noise", "draw")
    run_shape = [len(labels[dim]) for dim in run_dims]
    curve_shape = [*run_shape, len(labels["omega"])]
    variables = {name: ((*run_dims, "omega"), np.zeros(curve_shape, np.float32)) for name in CURVES}
    data = xr.Dataset(variables, labels)
    data["chi2"] = (run_dims, np.zeros(run_shape))
    data["status"] = (run_dims, np.full(run_shape, Status.UNPHYSICAL, np.int8))
    return data


def _score_random_spectra(spec: SurveyStage, job: Job) -> Result:
    """The correlators are exact integrals, and the method is not told where the spectra end."""
    survey = spec.survey
    random_mocks = mocks.random_mocks(
        survey.peaks,
        spec.benchmark.tau(),
        count=survey.spectra,
        noise=survey.noise,
        seed=survey.seed,
    )
    judged_from, judged_to = survey.judged_omega
    errors = []
    coverages = []
    for peaks, correlator in job.track(random_mocks):
        grid = open_grid(correlator, spec.window, spec.tail, spec.nodes)
        problem = Problem.on_nodes(correlator, mocks.KERNEL, grid, spec.fit)
        estimate = algorithms.solve_by_default(problem.with_sharp_states_placed(), spec.default)
        smearing = smearing_matrix(grid, spec.benchmark.smearing)
        found = curves(estimate, smearing)
        errors.append(mocks.relative_error(found["rho"], mocks.breit_wigner(peaks, grid.window)))

        truth = smearing @ mocks.breit_wigner(peaks, grid.omega)
        is_covered = (found["rho_smeared_low"] <= truth) & (truth <= found["rho_smeared_high"])
        is_judged = (judged_from <= grid.window) & (grid.window <= judged_to)
        coverages.append(is_covered[is_judged].mean())
    variables = {"relative_error": ("spectrum", errors), "coverage": ("spectrum", coverages)}
    return Result(xr.Dataset(variables, {"spectrum": np.arange(survey.spectra)}))


def _recover_diffusion(spec: DiffusionStage, job: Job) -> Result:
    rng = np.random.default_rng(spec.seed)
    draws = list(product(spec.temperature, spec.noise, range(spec.draws)))
    fits = [
        by_model_fit(spec.model, spec.fit, t_gev, noise, rng)
        for t_gev, noise, _ in job.track(draws)
    ]

    cut = spec.paper.mass_noise_sigmas
    pulls = scipy.stats.truncnorm.rvs(-cut, cut, size=spec.draws, random_state=rng)
    mass_errors_gev = spec.paper.mass_noise_gev * pulls
    noiseless = [by_rbf(spec.model, spec.paper, t_gev) for t_gev in spec.temperature]
    with_mass_noise = [
        [
            by_rbf(spec.model, spec.paper, t_gev, mass_error_gev=error_gev).two_pi_t_d
            for error_gev in mass_errors_gev
        ]
        for t_gev in spec.temperature
    ]

    smeared = [
        [_smeared_diffusion(spec, t_gev, rng) for _ in range(spec.draws)]
        for t_gev in spec.temperature
    ]
    smeared_value, smeared_error, smeared_truth = np.moveaxis(np.array(smeared), -1, 0)

    fit_dims = ("temperature", "noise", "draw")
    fit_shape = (len(spec.temperature), len(spec.noise), spec.draws)
    variables = {
        "two_pi_t_d": (fit_dims, np.reshape([fit.two_pi_t_d for fit in fits], fit_shape)),
        "two_pi_t_d_error": (fit_dims, np.reshape([fit.error for fit in fits], fit_shape)),
        "two_pi_t_d_paper": (("temperature",), [found.two_pi_t_d for found in noiseless]),
        "two_pi_t_d_paper_noisy": (("temperature", "draw"), with_mass_noise),
        "rho_paper": (("temperature", "omega"), [found.rho_gev2 for found in noiseless]),
        "two_pi_t_d_smeared": (("temperature", "draw"), smeared_value),
        "two_pi_t_d_smeared_error": (("temperature", "draw"), smeared_error),
        "two_pi_t_d_smeared_true": (("temperature",), smeared_truth[:, 0]),
    }
    labels = results.diffusion_labels(spec) | {"omega": spec.paper.grid().labels}
    return Result(xr.Dataset(variables, labels))


def _smeared_diffusion(spec: DiffusionStage, t_gev: float, rng: np.random.Generator) -> Array:
    """Return what Kubo's formula makes of the transport coefficient, its error and its truth."""
    if not spec.smeared_noise:
        return np.full(3, np.nan)
    tau = spec.fit.tau(t_gev)
    correlator = mocks.noisy(tau, spec.model.correlator(tau, t_gev), spec.smeared_noise, rng)
    found = reconstruction_of(correlator, thermal_kernel(t_gev), Window(), Request(), spec.method)
    truth = spec.model.smeared_transport_gev(t_gev, found.transport_smearing)
    return spec.model.kubo_two_pi_t_d(
        np.array([found.transport.value, found.transport.error, truth]), t_gev
    )
