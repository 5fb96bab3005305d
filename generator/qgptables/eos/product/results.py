"""How a trained model is stored, and how it is read back by its own spec.

A variant is a family of stages: its central model, and the members around it. Only releases of
format 2 have any but the default one, since their matched models were trained.
"""

import re
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import count

import numpy as np
import xarray as xr

from qgptables.eos.physics.evaluator.network import Network
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.spec import MASS_NETWORKS, BlendedModel, ModelSpec
from qgptables.eos.physics.trained import GasBlend, TrainedModel
from qgptables.eos.physics.trust import DiluteGas, TestedRegion, Trust
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.lattice.product.results import gas_from
from qgptables.store.result import Result, Results

DEFAULT_VARIANT = "eos"
MODES_STAGE = "eos_modes"
MATCHING_STAGE = "eos_matching"
_BOUNDS = TestedRegion._fields[1:]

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


def trained_afterburners(stages: Iterable[str]) -> list[str]:
    """Return the afterburners that have a trained model among the stages of these names."""
    matches = (re.fullmatch(stage_name(0, variant_of("(.+)")), name) for name in stages)
    return sorted(match[1] for match in matches if match)


def stage_name(member: int = 0, variant: str = DEFAULT_VARIANT) -> str:
    return f"{variant}_member_{member}" if member else f"{variant}_central"


def status_stage_name(variant: str = DEFAULT_VARIANT) -> str:
    return f"{variant}_status"


def model_from(results: Results, member: int = 0, variant: str = DEFAULT_VARIANT) -> TrainedModel:
    """Return a stored model. Member 0 is the central one, whose flags all members share."""
    trust = _trust_of(results[status_stage_name(variant)])
    return model_with(trust, results, stage_name(member, variant))


def model_with(trust: Trust, results: Results, stage: str) -> TrainedModel:
    result = results[stage]
    spec = model_spec_of(result)
    model = partial(TrainedModel, networks=networks_of(result), domain=spec.domain, trust=trust)
    if not isinstance(spec, BlendedModel):
        return model(features=None, blend=None)
    blend = GasBlend(gas_from(results, spec.gas_stage), spec.window)
    return model(features=spec.features, blend=blend)


def all_models(results: Results) -> list[TrainedModel]:
    """Return the central model, and then its members."""
    return [model_from(results, member) for member in range(model_count(results))]


def model_count(results: Results, variant: str = DEFAULT_VARIANT) -> int:
    """Return how many models there are, the central one included."""
    return next(member for member in count() if stage_name(member, variant) not in results)


def gas_to_compare(model: Model, results: Results) -> HadronGas:
    """Return the model's own gas, or that of the lattice fit if it has none."""
    return model.gas or gas_from(results)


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


def trust_result(trust: Trust) -> Result:
    """All regions have the same temperatures."""
    t_gev, *bounds = np.swapaxes(list(trust.tested.values()), 0, 1)
    dims = ("flag", "temperature")
    variables = {name: (dims, each) for name, each in zip(_BOUNDS, bounds, strict=True)}
    labels = {"flag": list(trust.tested), "temperature": t_gev[0]}
    return Result(xr.Dataset(variables | trust.gas.plain(), labels))


def _trust_of(result: Result) -> Trust:
    arrays = result.arrays
    t_gev = result.data["temperature"].values
    tested = {
        flag: TestedRegion(t_gev, *(arrays[name][row] for name in _BOUNDS))
        for row, flag in enumerate(result.data["flag"].values.tolist())
    }
    return Trust(
        tested, DiluteGas(**{name: float(arrays[name]) for name in DiluteGas.model_fields})
    )
