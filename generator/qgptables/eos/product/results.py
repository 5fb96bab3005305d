"""How a trained model is stored, and how it is read back by its own spec.

A variant is a family of stages: its central model, and the members around it.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import count

import numpy as np
import xarray as xr

from qgptables.eos.physics.evaluator.network import Network
from qgptables.eos.physics.model import GasBlend, Model
from qgptables.eos.physics.spec import MASS_NETWORKS, BlendedModel, ModelSpec
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.lattice.product.results import gas_from
from qgptables.store.result import Result, Results

DEFAULT_VARIANT = "eos"

# The axes of each field of `Network`. Hidden units mean nothing, so they have no labels.
_DIMS = {
    "first_weight": ("input", "unit"),
    "first_bias": ("unit",),
    "residual_weight": ("layer", "from_unit", "unit"),
    "residual_bias": ("layer", "unit"),
    "output_weight": ("unit",),
    "output_bias": (),
}


def variant_of(afterburner: str | None) -> str:
    """Return the variant that is matched to this afterburner, or the default one for None."""
    return f"{DEFAULT_VARIANT}_{afterburner}" if afterburner else DEFAULT_VARIANT


def afterburners_in(stages: Iterable[str]) -> list[str]:
    """Return the afterburners that have a model among the stages of these names."""
    matches = (re.fullmatch(stage_name(0, variant_of("(.+)")), name) for name in stages)
    return sorted(match[1] for match in matches if match)


def stage_name(member: int = 0, variant: str = DEFAULT_VARIANT) -> str:
    return f"{variant}_member_{member}" if member else f"{variant}_central"


def model_from(results: Results, member: int = 0, variant: str = DEFAULT_VARIANT) -> Model:
    """Return a stored model. Member 0 is the central one."""
    result = results[stage_name(member, variant)]
    spec = model_spec_of(result)
    networks = networks_of(result)
    if not isinstance(spec, BlendedModel):
        return Model(networks=networks, domain=spec.domain, features=None, blend=None)
    blend = GasBlend(gas_from(results, spec.gas_stage), spec.window)
    return Model(networks=networks, domain=spec.domain, features=spec.features, blend=blend)


def all_models(results: Results, variant: str = DEFAULT_VARIANT) -> list[Model]:
    """Return the central model, and then its members."""
    return [model_from(results, member, variant) for member in range(model_count(results, variant))]


def model_count(results: Results, variant: str = DEFAULT_VARIANT) -> int:
    """Return how many models there are, the central one included."""
    return next(member for member in count() if stage_name(member, variant) not in results)


def gas_to_compare(model: Model, results: Results) -> HadronGas:
    """Return the model's own gas, or that of the lattice fit if it has none."""
    return model.blend.gas if model.blend else gas_from(results)


def model_spec_of(result: Result) -> ModelSpec:
    return result.spec_of("model", ModelSpec)  # type: ignore[arg-type]  # a union is no `type`


def networks_of(result: Result) -> dict[str, Network]:
    data = result.data.sel(input=list(model_spec_of(result).inputs))

    def network(species: str) -> Network:
        own = data.sel(species=species)
        fields = {name: own[name].transpose(*dims).values.copy() for name, dims in _DIMS.items()}
        return Network(output_bias=fields.pop("output_bias").item(), **fields)

    return {species: network(species) for species in MASS_NETWORKS}


def model_result(networks: Mapping[str, Network], spec: ModelSpec) -> Result:
    variables = {
        name: (
            ("species", *dims),
            np.array([getattr(networks[each], name) for each in MASS_NETWORKS]),
        )
        for name, dims in _DIMS.items()
    }
    return Result(
        xr.Dataset(variables, {"species": list(MASS_NETWORKS), "input": list(spec.inputs)})
    )
