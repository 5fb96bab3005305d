"""Models, settings and tables that the tests of the equation of state and its exports share."""

from dataclasses import replace

import numpy as np
import xarray as xr

from qgptables.eos.physics.trained import TrainedModel
from qgptables.eos.product.assembly import EOS
from qgptables.eos.product.results import model_from
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.training import network
from qgptables.eos.training.spec import Shape, Start
from qgptables.pipeline.product import tables_of
from qgptables.store.access.models import save_models, shipped_results
from qgptables.store.contents import registry
from qgptables.store.migrations import FORMAT_VERSION
from qgptables.store.recipe_file import default_section, merged, read_toml
from support.recipes import FOLDER

TABLES = tables_of([EOS])
# A domain that differs from the default one in every range, and grids that fit into it.
NARROW = {
    "afterburners": {"smash": False, "smash33": False, "urqmd": False},
    "domain": {
        "t_range_gev": [0.04, 0.6],
        "box": {"mu_b_gev": 0.15, "mu_q_gev": 0.025, "mu_s_gev": 0.075},
        "ball": {"from_gev": 0.2, "mu_over_t": 1.2},
        "small_ball": {"from_gev": 0.18, "mu_over_t": 0.9},
        "band": {"mu_b_gev": 0.15, "mu_b_over_t": 0.1},
    },
    "grid": {
        "temperature": {"start": 0.04, "stop": 0.6},
        **{name: {"start": 0.0, "stop": 0.0} for name in ("mu_b", "mu_q", "mu_s", "neutral_mu_b")},
    },
}


def settings_with(*changes):
    section = default_section("eos")
    for change in changes:
        section = merged(section, change)
    return EosSettings.model_validate(section)


def tiny_settings(*changes):
    return settings_with(read_toml(FOLDER / "tiny" / "eos.toml")["eos"], *changes)


def redefined(result, settings):
    """Return a stored model with the same weights, as if these settings had defined it."""
    return replace(result, spec={**result.spec, "model": settings.model.plain()})


def with_regions(domain, **changes):
    """Return the domain with these regions replaced, or left out where they are None."""
    regions = {name: region for name, region in (domain.regions | changes).items() if region}
    return domain.model_copy(update={"regions": regions})


def random_model(method, *, layers=3, output=0.1, factor=3):
    """Return untrained quasi-partons with no gas. `factor` scales all the weights."""
    spec = settings_with({"training": {"method": method}}).model
    start = Start(output=output, output_gain=0.05)
    shape = Shape(layers=layers, width=6)
    weights = network.initial_weights(shape, start, inputs=len(spec.inputs), seed=1)
    return TrainedModel(
        networks=network.networks_from({name: factor * each for name, each in weights.items()}),
        domain=spec.domain,
        features=getattr(spec, "features", None),
        blend=None,
        trust=model_from(shipped_results()).trust,
    )


def evaluate_table(name, results, **axes):
    """Return a table at these nodes, as a build would compute it, without writing it."""
    table = TABLES[name]
    axes = {dim: np.array(axes[dim]) for dim in table.schema.coordinates}
    first, *_ = axes
    slabs = [
        table.evaluate(settings_with(), results, axes | {first: np.array([node])})
        for node in axes[first]
    ]
    variables = {
        name: (variable.dims, np.concatenate([slab[name] for slab in slabs]).astype(variable.dtype))
        for name, variable in table.schema.variables.items()
    }
    return xr.Dataset(variables, axes)


def models_release(release):
    """Make a folder hold a few shipped models, with no table and no report, and return it."""
    (release / "models").mkdir(parents=True, exist_ok=True)
    (release / "recipe.toml").write_text(f"format_version = {FORMAT_VERSION}\n")
    names = ("hadron_gas", "eos_central", "eos_status", "eos_member_1")
    save_models(release, {name: shipped_results()[name] for name in names})
    registry.write_registry(release, registry.hash_files(release))
    return release
