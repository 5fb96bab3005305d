"""The stages of each system that need no measured R_AA: medium, dipoles, design and emulator."""

from functools import partial
from pathlib import Path

import numpy as np
import pooch
import torch
from scipy.stats import qmc

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.heavy_quark import catalogue, dipoles, emulator, medium, settings
from qgptables.heavy_quark.collisions import IMPACT_FM, SYSTEMS
from qgptables.heavy_quark.likelihood import Emulator
from qgptables.heavy_quark.music import read_music
from qgptables.heavy_quark.potential import PARAMETERS, Potential
from qgptables.heavy_quark.shadowing import Shadowing
from qgptables.heavy_quark.suppression import raa
from qgptables.lattice.product.results import FIT_STAGE, fit_from
from qgptables.pipeline.stage import Job, Stage
from qgptables.store.result import Result, Results

_QUANTUM_GEV = 5e-5  # temperatures are stored as whole multiples of this, which compress well


def name(step: str, system: str) -> str:
    return f"hq_{step}_{system}"


def stages(recipe: settings.HeavyQuarkSettings) -> list[Stage]:
    found = []
    for system in SYSTEMS:
        of_medium, of_dipoles, of_design, of_emulator = (
            name(step, system) for step in ("medium", "dipoles", "design", "emulator")
        )
        if files := {str(key): value for key, value in recipe.medium.music.items()}.get(system):
            found.append(
                Stage(
                    of_medium,
                    1,
                    {"music": [file.sha256 for file in files]},
                    partial(_read_media, files),
                )
            )
        else:
            dx_fm = recipe.medium.dx_fm
            found.append(
                Stage(
                    of_medium,
                    1,
                    {"dx_fm": dx_fm},
                    partial(_simulate_media, system, dx_fm),
                    [FIT_STAGE],
                )
            )
        found += [
            Stage(
                of_dipoles,
                1,
                recipe.dipoles.model_dump(),
                partial(_dipoles, system, recipe.dipoles),
                [of_medium],
                [catalogue.EPS09S],
            ),
            Stage(
                of_design,
                1,
                recipe.design.model_dump(),
                partial(_design, system, recipe.design),
                [of_dipoles],
            ),
            Stage(
                of_emulator,
                1,
                recipe.emulator.model_dump(),
                partial(_emulator, system, recipe.emulator),
                [of_design],
            ),
        ]
    return found


def media_from(results: Results, system: str) -> list[medium.Medium]:
    arrays = results[name("medium", system)].arrays
    return [
        medium.Medium(_QUANTUM_GEV * arrays[f"t_{i}"], *arrays["axes"][i])
        for i in range(len(IMPACT_FM))
    ]


def dipoles_from(results: Results, system: str) -> dipoles.Dipoles:
    return dipoles.Dipoles(**results[name("dipoles", system)].arrays)


def emulator_from(results: Results, system: str) -> Emulator:
    arrays = dict(results[name("emulator", system)].arrays)
    residuals = arrays.pop("residuals")
    cnn = emulator.Cnn({key: torch.tensor(array) for key, array in arrays.items()})
    return Emulator(cnn, residuals.astype(float), dipoles_from(results, system).shadowing)


def held_out(results: Results, system: str) -> tuple[Array, Array]:
    """Return the scaled parameters that no emulator saw, and their R_AA from the Schroedinger equation."""
    design = results[name("design", system)]
    return design.arrays["x"][-design.info["held_out"] :], design.arrays["raa"][
        -design.info["held_out"] :
    ]


def unscaled(x: Array, bounds: Array) -> Array:
    return bounds[0] + (x + 1) / 2 * (bounds[1] - bounds[0])


def _stored(media: list[medium.Medium]) -> Result:
    fields = {
        f"t_{i}": np.round(m.t_gev / _QUANTUM_GEV).astype(np.uint16) for i, m in enumerate(media)
    }
    return Result(fields | {"axes": np.array([(m.origin_fm, m.step_fm) for m in media])})


def _simulate_media(system: str, dx_fm: float, job: Job) -> Result:
    fluid = medium.lattice_fluid(fit_from(job.results).central)
    return _stored(
        [
            medium.simulate(SYSTEMS[system], b_fm, fluid, dx_fm=dx_fm)
            for b_fm in job.track(IMPACT_FM)
        ]
    )


def _read_media(files: list[settings.MusicFile], job: Job) -> Result:
    for file in files:
        if pooch.file_hash(file.path) != file.sha256:
            raise QgpTablesError(
                f"{file.path} is not the file that the recipe records. Name it by its path alone."
            )
    return _stored([read_music(Path(file.path)) for file in job.track(files)])


def _dipoles(system: str, recipe: settings.Dipoles, job: Job) -> Result:
    shadowing = Shadowing.from_grid(
        SYSTEMS[system], catalogue.read_gluon_shadowing(job.files[catalogue.EPS09S])
    )
    many = dipoles.sample(
        SYSTEMS[system],
        media_from(job.results, system),
        shadowing,
        per_node=recipe.per_node,
        seed=recipe.seed,
    )
    return Result(vars(dipoles.reduce(many, count=recipe.histories, seed=recipe.seed)))


def _design(system: str, recipe: settings.Design, job: Job) -> Result:
    """A Latin hypercube to learn from. The held-out potentials are independent draws, as a closure test needs."""
    rng = np.random.default_rng(recipe.seed)
    hypercube = qmc.LatinHypercube(len(PARAMETERS), rng=rng).random(
        recipe.potentials - recipe.held_out
    )
    x = np.vstack(
        [_toward_faces(2 * hypercube - 1), rng.uniform(-1, 1, (recipe.held_out, len(PARAMETERS)))]
    )
    few = dipoles_from(job.results, system)
    values = [
        raa(Potential(*theta), few).ravel()
        for theta in job.track(unscaled(x, recipe.ranges.bounds()))
    ]
    return Result(
        {"x": x, "raa": np.array(values, dtype=np.float32)}, {"held_out": recipe.held_out}
    )


def _toward_faces(x: Array) -> Array:
    """Emulators err most on the faces of the design, where best fits often lie. So crowd the points there."""
    return (x + np.sin(np.pi * x / 2)) / 2


def _emulator(system: str, recipe: settings.Emulator, job: Job) -> Result:
    """A tenth of the design chooses the number of components, and then measures the CNN's error for the likelihood."""
    design = job.results[name("design", system)]
    x, values = (
        design.arrays[key][: -design.info["held_out"]].astype(float) for key in ("x", "raa")
    )
    tenth = len(x) // 10
    more = _toward_faces(
        np.random.default_rng(recipe.seed).uniform(-1, 1, (recipe.samples, len(PARAMETERS)))
    )
    augmented, components = emulator.augment(
        x[tenth:], values[tenth:], x[:tenth], values[:tenth], more
    )
    cnn = emulator.train_cnn(
        more, augmented, epochs=recipe.epochs, seed=recipe.seed, report=job.report
    )
    residuals = cnn(torch.tensor(x[:tenth], dtype=torch.float32)).numpy() - values[:tenth].astype(
        np.float32
    )
    return Result(
        {key: w.numpy() for key, w in cnn.weights.items()} | {"residuals": residuals},
        {"components": components},
    )
