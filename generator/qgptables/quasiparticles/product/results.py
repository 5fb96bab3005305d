"""How the networks are stored, and how a stored setup is evaluated."""

from collections.abc import Mapping
from functools import partial
from itertools import pairwise

import xarray as xr

from qgptables.core.arrays import Array
from qgptables.lattice.product.results import pressure_curve_from
from qgptables.pipeline.stage import Input
from qgptables.quasiparticles.physics.ensemble import Ensemble
from qgptables.quasiparticles.physics.setups import ansatz, surrogate
from qgptables.quasiparticles.physics.setups.network import Networks
from qgptables.quasiparticles.physics.spec import Domain, Dqpm, ModelKeys, SurrogateCentre
from qgptables.quasiparticles.product import series
from qgptables.quasiparticles.product.settings import PLAIN
from qgptables.quasiparticles.training.spec import SetupSpec
from qgptables.store.result import Result, Results

SURROGATE_STAGE = "quasiparticles_surrogate"
SURROGATE = Input(SURROGATE_STAGE, spec=["centre"])  # all that `surrogate_from` reads

_SURROGATE_LABELS = {
    "network": list(surrogate.NETWORKS),
    "input": list(surrogate.INPUTS),
    "output": list(surrogate.OUTPUTS),
}


def setup_stage(setup: str) -> str:
    """Return the name of the stage that trains this setup."""
    return f"quasiparticles_setup_{setup}"


def setups_in(results: Results) -> list[str]:
    """Return the names of the setups that these results hold."""
    prefix = setup_stage("")
    networks = [name.removeprefix(prefix) for name in sorted(results) if name.startswith(prefix)]
    return [PLAIN, *networks, *series.setups_in(results)]


def ensemble_from(keys: ModelKeys, results: Results, setup: str) -> Ensemble:
    """Return a setup's seeds. Only the plain one, which has no result of its own, reads `keys`."""
    if setup == PLAIN:
        return _plain_ensemble(keys, results)
    if setup in series.setups_in(results):
        return series.ensemble_from(results, setup, "seed")
    result = results[setup_stage(setup)]
    stored_ansatz = ansatz.NetworkAnsatz(
        outputs=_outputs_of(result),
        mass_shift_gev=result.spec_of("setup.mass_shift", float),
        dqpm=result.spec_of("dqpm", Dqpm),
    )
    domain = result.spec_of("domain", Domain)
    return Ensemble(
        partons=partial(stored_ansatz.partons, setup_networks(result)),
        domain=domain,
        pressure_at_t_c_gev4=domain.pressure_at_t_c_gev4,
        best=int(result.data["loss"].values.argmin()),
        data_end_gev=float(result.data["data_end_gev"]),
    )


def members_from(keys: ModelKeys, results: Results, setup: str) -> Ensemble:
    """Return the fits that span a setup's band. The paper's setups have only their seeds."""
    if setup in series.setups_in(results):
        return series.ensemble_from(results, setup, "member")
    return ensemble_from(keys, results, setup)


def _outputs_of(result: Result) -> ansatz.Outputs:
    return result.spec_of("setup.outputs", ansatz.Outputs)  # type: ignore[arg-type]  # no `type`


def setup_networks(result: Result) -> Networks:
    """Return the networks of a setup's result, one for each seed."""
    labels = _setup_labels(_outputs_of(result))
    return _networks(result.data.sel(labels), batch="seed")


def surrogate_from(results: Results) -> surrogate.Surrogate:
    """Return the stored surrogates of the thermodynamic integrals."""
    result = results[SURROGATE_STAGE]
    networks = _networks(result.data.sel(_SURROGATE_LABELS), batch="network")
    return surrogate.Surrogate(networks, result.spec_of("centre", SurrogateCentre))


def setup_result(
    spec: SetupSpec, networks: Networks, *, losses: Array, data_end_gev: float
) -> Result:
    labels = {"seed": list(spec.training.all_seeds), **_setup_labels(spec.setup.outputs)}
    data = _dataset(networks, labels, batch="seed")
    return Result(data.assign(loss=("seed", losses), data_end_gev=data_end_gev))


def surrogate_result(networks: Networks) -> Result:
    return Result(_dataset(networks, _SURROGATE_LABELS, batch="network"))


def _plain_ensemble(keys: ModelKeys, results: Results) -> Ensemble:
    plain = ansatz.PlainAnsatz(
        entropy_over_t3=partial(pressure_curve_from(results), "entropy"),
        setup=keys.plain_setup,
        dqpm=keys.dqpm,
    )
    return Ensemble(
        partons=plain.partons,
        domain=keys.domain,
        pressure_at_t_c_gev4=keys.domain.pressure_at_t_c_gev4,
        best=0,
        data_end_gev=keys.domain.highest_gev,
    )


def _setup_labels(outputs: ansatz.Outputs) -> dict[str, list[str]]:
    return {"input": list(ansatz.INPUTS), "output": list(ansatz.OUTPUTS[outputs])}


def _layer_axes(layers: int) -> list[tuple[str, str]]:
    """Return the axes of each layer's inputs and outputs. Hidden units get no labels."""
    hidden = [f"hidden_{layer}" for layer in range(layers - 1)]
    return list(pairwise(["input", *hidden, "output"]))


def _dataset(networks: Networks, labels: Mapping[str, object], batch: str) -> xr.Dataset:
    data = xr.Dataset(coords=labels)
    for layer, (inputs, outputs) in enumerate(_layer_axes(len(networks.weights))):
        data[f"weight_{layer}"] = ((batch, inputs, outputs), networks.weights[layer])
        data[f"bias_{layer}"] = ((batch, outputs), networks.biases[layer])
    return data


def _networks(data: xr.Dataset, batch: str) -> Networks:
    layers = sum(str(name).startswith("weight_") for name in data)
    weights = []
    biases = []
    for layer, (inputs, outputs) in enumerate(_layer_axes(layers)):
        weights.append(data[f"weight_{layer}"].transpose(batch, inputs, outputs).values)
        biases.append(data[f"bias_{layer}"].transpose(batch, outputs).values)
    return Networks(weights, biases)
