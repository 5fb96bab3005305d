"""The reconstructions that the tables and checks hold."""

from itertools import product

import numpy as np
import xarray as xr
from scipy.stats import truncnorm

from qgptables.core.status import Status
from qgptables.pipeline.stage import Job, Stage
from qgptables.spectra.data import catalogue, mocks
from qgptables.spectra.methods import algorithms
from qgptables.spectra.methods.diffusion.estimators import by_model_fit, by_rbf
from qgptables.spectra.methods.grid import Grid, closed_grid, open_grid
from qgptables.spectra.methods.observables import CURVES, curves, smearing_matrix
from qgptables.spectra.methods.preparation import prepare
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.reconstruction import Request, analyse
from qgptables.spectra.product import results
from qgptables.spectra.product.results import LatticeStage, MocksStage, SurveyStage
from qgptables.spectra.product.settings import DiffusionTest, SpectraSettings
from qgptables.store.result import Result

# On one core.
_SECONDS_PER_MOCK = 0.03  # by one method
_SECONDS_PER_RANDOM_SPECTRUM = 0.06
_SECONDS_PER_CORRELATOR = 0.2
_SECONDS_PER_DIFFUSION_FIT = 0.02


def stages(settings: SpectraSettings) -> list[Stage]:
    return [
        _mocks_stage(settings),
        _survey_stage(settings),
        _lattice_stage(settings),
        _diffusion_stage(settings),
    ]


def _mocks_stage(settings: SpectraSettings) -> Stage:
    section = settings.mocks
    spec = MocksStage(
        mocks=section,
        benchmark=settings.benchmark,
        nodes=settings.method.nodes,
        fit=settings.method.fit,
        solvers=settings.method.solvers,
    )
    runs = len(section.cases) * len(section.algorithms) * len(section.noise) * section.draws
    return Stage(
        name=results.MOCKS,
        version=2,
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
        version=2,
        spec=spec,
        compute=_score_random_spectra,
        seconds=settings.survey.spectra * _SECONDS_PER_RANDOM_SPECTRUM,
    )


def _lattice_stage(settings: SpectraSettings) -> Stage:
    spec = LatticeStage(
        lattice=settings.lattice,
        nodes=settings.method.nodes,
        tail=settings.method.tail,
        fit=settings.method.fit,
        solvers=settings.method.solvers,
        analysis=settings.method.analysis,
    )
    return Stage(
        name=results.LATTICE,
        version=2,
        spec=spec,
        compute=_reconstruct_lattice,
        seconds=len(settings.lattice.correlators) * _SECONDS_PER_CORRELATOR,
        references=catalogue.references_for(settings.lattice.correlators),
    )


def _diffusion_stage(settings: SpectraSettings) -> Stage:
    section = settings.diffusion
    spec = DiffusionTest(**{name: getattr(section, name) for name in DiffusionTest.model_fields})
    fits = len(spec.temperature) * (len(spec.noise) + 1) * spec.draws
    return Stage(
        name=results.DIFFUSION,
        version=1,
        spec=spec,
        compute=_recover_diffusion,
        seconds=fits * _SECONDS_PER_DIFFUSION_FIT,
    )


def _reconstruct_mocks(spec: MocksStage, job: Job) -> Result:
    section = spec.mocks
    tau = spec.benchmark.tau()
    grid = closed_grid(tau, section.omega_max, spec.nodes)
    smearing = smearing_matrix(grid, spec.benchmark.smearing)
    options = algorithms.Options(sign="auto", shape=section.shape, cutoff=section.cutoff)
    data = _mocks_not_yet_run(results.mock_labels(section, spec.nodes))

    draws = list(product(section.cases, section.noise, range(section.draws)))
    for case, noise, draw in job.track(draws):
        peaks = section.cases[case]
        correlator = mocks.paper_draw(peaks, tau, grid, noise=noise, draw=draw)
        problem = Problem.on_nodes(correlator, mocks.KERNEL, grid, spec.fit)
        problem = problem.with_sharp_states_placed()
        for algorithm in section.algorithms:
            if algorithm in algorithms.ONLY_POSITIVE and mocks.is_signed(peaks):
                continue
            estimate = algorithms.solve(problem, algorithm, spec.solvers, options)
            chi2 = problem.chi2(estimate.rho)
            status = Status.CONSTRAINED if problem.fits(chi2) else Status.EXTRAPOLATED
            run = {"case": case, "algorithm": algorithm, "noise": noise, "draw": draw}
            found = {**curves(estimate, smearing), "chi2": chi2, "status": status}
            for name, values in found.items():
                data[name].loc[run] = values
    return Result(data)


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


def _reconstruct_lattice(spec: LatticeStage, job: Job) -> Result:
    grid = Grid.even(spec.lattice.omega_top, spec.nodes).with_tail(spec.tail)
    spectra = []
    methods = {}
    for name in job.track(spec.lattice.correlators):
        source = catalogue.SOURCES[name]
        measured = source.read(job.files[source.reference])
        correlator = prepare(measured, source.kernel, tau_min=spec.lattice.tau_min.get(name))
        problem = Problem.on_nodes(correlator, source.kernel, grid, spec.fit)
        found = analyse(problem.with_sharp_states_placed(), Request(), spec.solvers, spec.analysis)
        spectrum = xr.Dataset({curve: ("omega", values) for curve, values in found.curves.items()})
        spectra.append(
            spectrum.assign(
                lowest_peak=found.lowest_peak,
                smearing=found.smearing,
                chi2=found.chi2,
                times=len(correlator.tau),
                positive_fits=found.positive_fits,
            )
        )
        methods[name] = found.method
    labels = results.lattice_labels(spec.lattice, spec.nodes)
    return Result(xr.concat(spectra, "correlator").assign_coords(labels), {"method": methods})


def _recover_diffusion(spec: DiffusionTest, job: Job) -> Result:
    rng = np.random.default_rng(spec.seed)
    draws = list(product(spec.temperature, spec.noise, range(spec.draws)))
    fits = [
        by_model_fit(spec.model, spec.fit, t_gev, noise, rng)
        for t_gev, noise, _ in job.track(draws)
    ]

    cut = spec.paper.mass_noise_sigmas
    pulls = truncnorm.rvs(-cut, cut, size=spec.draws, random_state=rng)
    mass_errors_gev = spec.paper.mass_noise_gev * pulls
    noiseless = [by_rbf(spec.model, spec.paper, t_gev) for t_gev in spec.temperature]
    with_mass_noise = [
        [
            by_rbf(spec.model, spec.paper, t_gev, mass_error_gev=error_gev).two_pi_t_d
            for error_gev in mass_errors_gev
        ]
        for t_gev in spec.temperature
    ]

    fit_dims = ("temperature", "noise", "draw")
    fit_shape = (len(spec.temperature), len(spec.noise), spec.draws)
    variables = {
        "two_pi_t_d": (fit_dims, np.reshape([fit.two_pi_t_d for fit in fits], fit_shape)),
        "two_pi_t_d_error": (fit_dims, np.reshape([fit.error for fit in fits], fit_shape)),
        "two_pi_t_d_paper": (("temperature",), [found.two_pi_t_d for found in noiseless]),
        "two_pi_t_d_paper_noisy": (("temperature", "draw"), with_mass_noise),
        "rho_paper": (("temperature", "omega"), [found.rho_gev2 for found in noiseless]),
    }
    labels = results.diffusion_labels(spec) | {"omega": spec.paper.grid().labels}
    return Result(xr.Dataset(variables, labels))
