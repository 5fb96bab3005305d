"""One stage for each setup, which trains all of its seeds, and one for the surrogates."""

from qgptables.pipeline.stage import Job, Stage
from qgptables.quasiparticles.data.selection import LATTICE_REFERENCES, lattice_points
from qgptables.quasiparticles.product import results
from qgptables.quasiparticles.product.series_stages import HasMembers, series_stages
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.quasiparticles.training.spec import SetupSpec, SurrogateSpec
from qgptables.store.result import Result

# Measured on one core, with the default architecture.
_START_SECONDS = 3
_SECONDS_PER_STEP = 1e-3
_SECONDS_PER_STEP_AND_SEED = {"closed_form": 2e-4, "surrogate": 6e-4}
_SECONDS_PER_STEP_AND_SAMPLE = 3e-7


def stages(settings: QuasiparticleSettings, eos: HasMembers) -> list[Stage]:
    return [*network_stages(settings), *series_stages(settings, eos)]


def network_stages(settings: QuasiparticleSettings) -> list[Stage]:
    setups = [_setup_stage(settings, name) for name in settings.setups]
    if settings.training.uses_surrogate:
        return [_surrogate_stage(settings), *setups]
    return setups


def _surrogate_stage(settings: QuasiparticleSettings) -> Stage:
    training = settings.surrogate
    step_seconds = _SECONDS_PER_STEP + _SECONDS_PER_STEP_AND_SAMPLE * training.samples
    return Stage(
        name=results.SURROGATE_STAGE,
        version=1,
        spec=SurrogateSpec(
            centre=settings.surrogate_centre,
            architecture=settings.architecture,
            optimiser=settings.optimiser,
            training=training,
        ),
        compute=_train_surrogate,
        needs_extra=True,
        seconds=_START_SECONDS + training.steps * step_seconds,
    )


def _setup_stage(settings: QuasiparticleSettings, name: str) -> Stage:
    setup = settings.setups[name]
    training = settings.training
    seed_seconds = _SECONDS_PER_STEP_AND_SEED[training.integrals]
    step_seconds = _SECONDS_PER_STEP + seed_seconds * training.seeds
    return Stage(
        name=results.setup_stage(name),
        version=1,
        spec=SetupSpec(
            setup=setup,
            domain=settings.domain,
            dqpm=settings.dqpm,
            data=settings.data,
            prior=settings.prior,
            architecture=settings.architecture,
            optimiser=settings.optimiser,
            training=training,
        ),
        compute=_train_setup,
        needs_extra=True,
        seconds=_START_SECONDS + training.steps * step_seconds,
        inputs=[results.SURROGATE] if training.uses_surrogate else [],
        references=LATTICE_REFERENCES,
    )


def _train_surrogate(spec: SurrogateSpec, job: Job) -> Result:
    from qgptables.quasiparticles.training.fits import fit_surrogate  # it loads torch

    return results.surrogate_result(fit_surrogate(spec, job.track))


def _train_setup(spec: SetupSpec, job: Job) -> Result:
    from qgptables.quasiparticles.training.fits import fit_setup  # it loads torch

    points = lattice_points(job.files, spec.data)
    surrogate = results.surrogate_from(job.results) if spec.training.uses_surrogate else None
    fit = fit_setup(spec, points, surrogate, job.track)
    data_end_gev = min(float(points[name].t_gev.max()) for name in spec.setup.data_weights)
    return results.setup_result(spec, fit.networks, losses=fit.losses, data_end_gev=data_end_gev)
