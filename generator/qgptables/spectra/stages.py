"""The reconstructions that the tables and checks hold."""

from functools import partial
from itertools import product

import numpy as np
from scipy.stats import truncnorm

from qgptables.core.status import Status
from qgptables.pipeline.stage import Job, Stage
from qgptables.spectra import catalogue, diffusion, methods, mocks
from qgptables.spectra.api import MEANINGS, reconstruct
from qgptables.spectra.kernel import Kernel
from qgptables.spectra.problem import NODES, Problem
from qgptables.spectra.settings import Diffusion, Mocks, SpectraSettings, Survey
from qgptables.store.result import Result

MOCKS, SURVEY, LATTICE, DIFFUSION = (
    "spectra_mocks",
    "spectra_survey",
    "spectra_lattice",
    "spectra_diffusion",
)


def stages(settings: SpectraSettings) -> list[Stage]:
    return [
        Stage(MOCKS, 2, settings.mocks.model_dump(), partial(_mocks, settings.mocks)),
        Stage(SURVEY, 2, settings.survey.model_dump(), partial(_survey, settings.survey)),
        Stage(LATTICE, 2, {}, _lattice, references=catalogue.ALL),
        Stage(
            DIFFUSION, 1, settings.diffusion.model_dump(), partial(_diffusion, settings.diffusion)
        ),
    ]


def _mocks(settings: Mocks, job: Job) -> Result:
    shape = (len(mocks.CASES), len(methods.ALGORITHMS), len(settings.noise), settings.draws)
    arrays = {name: np.zeros((*shape, NODES), dtype=np.float32) for name in MEANINGS}
    chi2, status = np.zeros(shape), np.full(shape, Status.UNPHYSICAL, dtype=np.int8)
    options = methods.Options(shape=settings.shape, cutoff=settings.cutoff or None)
    for case, level, draw in job.track(list(np.ndindex(shape[0], *shape[2:]))):
        peaks = list(mocks.CASES.values())[case]
        correlator = mocks.noisy(
            mocks.on_the_grid(peaks), settings.noise[level], np.random.default_rng(draw)
        )
        problem = Problem.of(correlator, Kernel(), mocks.OMEGA_MAX)
        for index, algorithm in enumerate(methods.ALGORITHMS):
            if algorithm == "mem" and peaks[:, 0].min() < 0:
                continue
            estimate, place = methods.solve(problem, algorithm, options), (case, index, level, draw)
            chi2[place] = problem.chi2(estimate.rho)
            status[place] = Status.CONSTRAINED if problem.fits(chi2[place]) else Status.EXTRAPOLATED
            for name, values in methods.curves(problem, estimate, mocks.SMEARING).items():
                arrays[name][place] = values
    return Result({**arrays, "chi2": chi2, "status": status})


def _survey(settings: Survey, job: Job) -> Result:
    """The correlators are exact integrals, and the method is told nothing of where the spectrum ends."""
    errors, covered = [], []
    for peaks, correlator in job.track(
        mocks.survey(settings.spectra, settings.noise, settings.seed)
    ):
        problem = Problem.of(correlator, Kernel())
        curves, truth = (
            methods.curves(problem, methods.default(problem)[0], mocks.SMEARING),
            mocks.breit_wigner(peaks, problem.omega),
        )
        smeared, window = (
            methods.smearing_matrix(problem.omega, problem.widths, mocks.SMEARING) @ truth,
            problem.omega[:NODES],
        )
        inside = (curves["rho_smeared_low"] <= smeared) & (smeared <= curves["rho_smeared_high"])
        errors.append(mocks.relative_error(curves["rho"], truth[:NODES]))
        covered.append(inside[(window >= 1) & (window <= 8)].mean())
    return Result({"errors": np.array(errors), "covered": np.array(covered)})


def _lattice(job: Job) -> Result:
    results = [
        reconstruct(c, kernel, tau_min=start)
        for c, kernel, start in catalogue.read_correlators(job.files).values()
    ]
    arrays = {
        name: np.array([result[name] for result in results])
        for name in (*MEANINGS, "rho_smeared_spread")
    }
    facts = {
        key: [result.attrs[key] for result in results]
        for key in ("method", "smearing", "chi2", "positive_fits", "lowest_peak")
    }
    return Result(
        arrays | {"omega": results[0]["omega"].values},
        facts | {"points": [result.sizes["tau"] for result in results]},
    )


def _diffusion(settings: Diffusion, job: Job) -> Result:
    rng = np.random.default_rng(settings.seed)
    cases = list(product(settings.temperature, settings.noise, range(settings.draws)))
    fits = np.array(
        [diffusion.by_model_fit(t_gev, noise, rng) for t_gev, noise, _ in job.track(cases)]
    )
    # The paper's only noise: a Gaussian of 1 MeV, cut at 5, on the mass in the continuum that it subtracts.
    masses = diffusion.MASS_GEV + 1e-3 * truncnorm.rvs(-5, 5, size=settings.draws, random_state=rng)
    noiseless = [diffusion.by_rbf(t_gev) for t_gev in settings.temperature]
    return Result(
        {
            "fits": fits.reshape(len(settings.temperature), len(settings.noise), settings.draws, 2),
            "rbf": np.array([two_pi_t_d for _, two_pi_t_d in noiseless]),
            "rbf_rho": np.array([rho for rho, _ in noiseless]),
            "rbf_noisy": np.array(
                [
                    [diffusion.by_rbf(t_gev, mass)[1] for mass in masses]
                    for t_gev in settings.temperature
                ]
            ),
        }
    )
