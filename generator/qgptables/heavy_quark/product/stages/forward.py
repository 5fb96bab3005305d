"""The stages of one system that need no measured R_AA: medium, dipoles, design and emulator."""

from pathlib import Path

import numpy as np
from pydantic import Field

from qgptables.core.errors import QgpTablesError
from qgptables.core.spec import Many, Spec
from qgptables.heavy_quark.data import catalogue
from qgptables.heavy_quark.data.music import Span, read_music
from qgptables.heavy_quark.forward import dipoles
from qgptables.heavy_quark.forward.collision import medium
from qgptables.heavy_quark.forward.collision.systems import Collision, System, narrowed
from qgptables.heavy_quark.forward.observables import ByNode, Nodes
from qgptables.heavy_quark.forward.quarkonium.potential import Potential, Ranges
from qgptables.heavy_quark.forward.shadowing import Shadowing
from qgptables.heavy_quark.forward.suppression import Bottomonium, ForwardModel
from qgptables.heavy_quark.inference.design import Solved, draw_potentials, from_scaled
from qgptables.heavy_quark.inference.spec import Design, EmulatorSpec
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.settings import DipoleSettings, HeavyQuarkSettings
from qgptables.lattice.product.results import PRESSURE_CURVE, pressure_curve_from
from qgptables.pipeline.stage import Job, Stage
from qgptables.store.hashing import has_sha256
from qgptables.store.result import Result

# Measured on one core, for the estimates of the stages' times.
_SECONDS_PER_CELL_AND_STEP = 1e-6
_TYPICAL_LIFETIME_FM = 8
_SECONDS_PER_MUSIC_FILE = 2
_SECONDS_PER_DIPOLE = 4e-5
SECONDS_PER_SOLVED_HISTORY = 5e-5
_SECONDS_PER_KERNEL_POTENTIAL = 0.01
_SECONDS_PER_BATCH = 1.5e-3


class _SystemStage(Spec):
    name: str
    """Of the system."""
    system: System
    nodes: Nodes


class HydroStage(Spec):
    system: Collision
    impact_fm: Many[float]
    dx_fm: float
    hydro: medium.Hydro
    storage: medium.Storage


class MusicStage(Spec):
    music_sha256: Many[str]
    paths: Many[str] = Field(exclude=True)
    """Left out of the key and of the stored spec, so that the files may move."""
    impact_fm: Many[float]
    span: Span
    storage: medium.Storage


class DipolesStage(DipoleSettings, _SystemStage):
    pass


class DesignStage(Design, _SystemStage):
    bottomonium: Bottomonium


class EmulatorStage(EmulatorSpec, _SystemStage):
    ranges: Ranges


def forward_stages(settings: HeavyQuarkSettings, name: str) -> list[Stage]:
    """Return the stages of the system of this name."""
    system = narrowed(settings.systems[name], System)
    common = _SystemStage(name=name, system=system, nodes=settings.nodes)
    medium_stage = _music_stage if name in settings.medium.music else _hydro_stage
    stages = [medium_stage(settings, name), _dipoles_stage(settings, common)]
    if name in settings.emulated_systems:
        stages += [_design_stage(settings, common), _emulator_stage(settings, common)]
    return stages


def _hydro_stage(settings: HeavyQuarkSettings, name: str) -> Stage:
    spec = HydroStage(
        system=narrowed(settings.systems[name], Collision),
        impact_fm=settings.nodes.impact_fm,
        dx_fm=settings.medium.dx_fm,
        hydro=settings.medium.hydro,
        storage=settings.medium.storage,
    )
    cells = (spec.hydro.extent_fm / spec.dx_fm) ** 2
    steps = len(spec.impact_fm) * _TYPICAL_LIFETIME_FM / spec.hydro.time_step_fm(spec.dx_fm)
    return Stage(
        name=results.stage_name("medium", name),
        version=1,
        spec=spec,
        compute=_simulate_media,
        seconds=_SECONDS_PER_CELL_AND_STEP * cells * steps,
        inputs=[PRESSURE_CURVE],
    )


def _simulate_media(spec: HydroStage, job: Job) -> Result:
    fluid = medium.lattice_fluid(pressure_curve_from(job.results), spec.hydro)
    floor_gev = spec.storage.floor_gev
    media = [
        medium.simulate(spec.system, b_fm, fluid, spec.hydro, dx_fm=spec.dx_fm, floor_gev=floor_gev)
        for b_fm in job.track(spec.impact_fm)
    ]
    return results.media_result(media, spec.impact_fm, spec.storage)


def _music_stage(settings: HeavyQuarkSettings, name: str) -> Stage:
    files = settings.medium.music[name]
    spec = MusicStage(
        music_sha256=tuple(file.sha256 for file in files),
        paths=tuple(file.place for file in files),
        impact_fm=settings.nodes.impact_fm,
        span=settings.medium_span,
        storage=settings.medium.storage,
    )
    return Stage(
        name=results.stage_name("medium", name),
        version=1,
        spec=spec,
        compute=_read_media,
        seconds=_SECONDS_PER_MUSIC_FILE * len(files),
    )


def _read_media(spec: MusicStage, job: Job) -> Result:
    for path, sha256 in zip(spec.paths, spec.music_sha256, strict=True):
        if not has_sha256(Path(path), sha256):
            raise QgpTablesError(
                f"{path} is not the file that the recipe records. Give the path of each file alone."
            )
    media = [
        read_music(Path(path), spec.span, floor_gev=spec.storage.floor_gev)
        for path in job.track(spec.paths)
    ]
    return results.media_result(media, spec.impact_fm, spec.storage)


def _dipoles_stage(settings: HeavyQuarkSettings, common: _SystemStage) -> Stage:
    spec = DipolesStage(**dict(common), **dict(settings.dipoles))
    count = spec.per_node * len(spec.nodes.impact_fm) * len(spec.nodes.pt_gev)
    return Stage(
        name=results.stage_name("dipoles", spec.name),
        version=2,
        spec=spec,
        compute=_sample_dipoles,
        needs_extra=True,
        seconds=_SECONDS_PER_DIPOLE * count,
        inputs=[results.media_input(spec.name)],
        references=[catalogue.EPS09S],
    )


def _sample_dipoles(spec: DipolesStage, job: Job) -> Result:
    from qgptables.heavy_quark.inference.reduction import reduce

    shadowing = Shadowing(spec.system, catalogue.read_gluon_shadowing(job.files[catalogue.EPS09S]))
    media = results.media_from(job.results, spec.name, spec.nodes)
    many = dipoles.sample(
        spec.system,
        spec.nodes,
        spec.timing,
        media,
        shadowing,
        per_node=spec.per_node,
        seed=spec.seed,
    )
    few = reduce(many, spec.reduction, count=spec.histories, seed=spec.seed)
    return results.dipoles_result(few, spec.nodes, spec.timing)


def _design_stage(settings: HeavyQuarkSettings, common: _SystemStage) -> Stage:
    spec = DesignStage(**dict(common), **dict(settings.design), bottomonium=settings.bottomonium)
    return Stage(
        name=results.stage_name("design", spec.name),
        version=1,
        spec=spec,
        compute=_solve_design,
        seconds=SECONDS_PER_SOLVED_HISTORY * spec.potentials * settings.dipoles.histories,
        inputs=[results.dipoles_input(spec.name)],
    )


def _solve_design(spec: DesignStage, job: Job) -> Result:
    model = ForwardModel(spec.bottomonium, results.dipoles_from(job.results, spec.name))
    training, held_out = draw_potentials(spec)
    parameters = from_scaled(np.vstack([training, held_out]), spec.ranges)
    raa = [model.raa(Potential(*values)) for values in job.track(parameters)]
    design: dict[results.Role, Solved] = {
        "training": Solved(training, ByNode.stack(raa[: len(training)])),
        "held_out": Solved(held_out, ByNode.stack(raa[len(training) :])),
    }
    return results.design_result(design, spec.nodes)


def _emulator_stage(settings: HeavyQuarkSettings, common: _SystemStage) -> Stage:
    spec = EmulatorStage(**dict(common), **dict(settings.emulator), ranges=settings.design.ranges)
    kernel_potentials = min(spec.augmentation.kernel_potentials, settings.design.potentials)
    batches = spec.epochs * spec.samples / spec.optimiser.batch
    return Stage(
        name=results.stage_name("emulator", spec.name),
        version=1,
        spec=spec,
        compute=_train_emulator,
        needs_extra=True,
        seconds=_SECONDS_PER_KERNEL_POTENTIAL * kernel_potentials + _SECONDS_PER_BATCH * batches,
        inputs=[results.solved_input(spec.name, "training")],
    )


def _train_emulator(spec: EmulatorStage, job: Job) -> Result:
    from qgptables.heavy_quark.inference.training import train_emulator

    design = results.solved_from(job.results, spec.name, "training")
    emulator, components = train_emulator(
        design, spec, nodes=spec.nodes, ranges=spec.ranges, report=job.report
    )
    return results.emulator_result(emulator, components)
