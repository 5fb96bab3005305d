"""The one pressure from which everything follows, as a jet.

Each point is differentiated in (T, mu_B, mu_Q, mu_S)/T0, with T0 its own temperature, and the
pressure is p/T0^4. So the gradient is (s, n_B, n_Q, n_S)/T^3, and the Hessian is in units of T^2.
"""

from collections.abc import Mapping

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.evaluator import ideal_gas, jet
from qgptables.eos.physics.evaluator.network import Network, output
from qgptables.eos.physics.spec import MASS_NETWORKS, WINDOW_EDGE, Features, Window
from qgptables.lattice.flavour import QUARK_MU


def quasi_partons(
    networks: Mapping[str, Network], features: Features | None, points: Array
) -> tuple[Array, Array]:
    """Return the jet of the quasi-partons' pressure, and their masses (n, 3) in GeV.

    `points` is (n, 4), in GeV. With no `features` the networks are the paper's.
    """
    t_gev = points[:, 0]
    scaled = jet.variables(points / points[:, :1])
    inverse_t = jet.power(scaled[0], -1)
    quark_mu = [jet.multiply(mu, inverse_t) for mu in np.tensordot(QUARK_MU, scaled[1:], 1)]
    if features:
        inputs = _invariant_inputs(features, scaled[0] * t_gev, quark_mu)
        masses = _positive_outputs(networks, inputs)
    else:
        masses_gev = _positive_outputs(networks, scaled * t_gev)
        masses = [jet.multiply(mass, inverse_t) / t_gev for mass in masses_gev]
    pressure = jet.multiply(_ideal_gases(masses, quark_mu), jet.power(scaled[0], 4))
    return pressure, np.column_stack([mass[0] * t_gev for mass in masses])


def blend(partons: Array, gas: Array, window: Window, points: Array) -> Array:
    """Return the jet of the whole pressure, from those of its two parts at these points."""
    share = _parton_share(window, points)
    return jet.multiply(share, partons) + jet.multiply(jet.add_constant(-share, 1), gas)


def _positive_outputs(networks: Mapping[str, Network], inputs: Array) -> list[Array]:
    return [jet.softplus(output(networks[species], inputs)) for species in MASS_NETWORKS]


def _invariant_inputs(features: Features, t_gev: Array, quark_mu: list[Array]) -> Array:
    """Return the jets (5, 15, n) of `BlendedModel.inputs`, from those of T and the quarks' mu/T."""
    up, down, strange = quark_mu
    light = (up + down) / 2
    isospin = (up - down) / 2
    inputs = [
        features.log_t_factor * jet.log(t_gev / features.reference_gev),
        jet.asinh(jet.multiply(light, light) / features.light_scale),
        jet.asinh(jet.multiply(isospin, isospin) / features.isospin_scale),
        jet.asinh(jet.multiply(strange, strange) / features.strange_scale),
        jet.asinh(jet.multiply(light, strange) / features.mixed_scale),
    ]
    return np.array(inputs)


def _ideal_gases(masses: list[Array], quark_mu: list[Array]) -> Array:
    """Return the jet of p/T^4, from those of the masses and the chemical potentials over T."""
    light, strange, gluon = masses
    mu_up, mu_down, mu_strange = quark_mu
    factors = ideal_gas.boltzmann_factors(gluon[0])
    total = jet.chain(gluon, *ideal_gas.gluon_partials(gluon[0], *factors))
    for mass, flavours in [(light, [mu_up, mu_down]), (strange, [mu_strange])]:
        factors = ideal_gas.boltzmann_factors(mass[0])
        for mu in flavours:
            total += jet.chain2(mass, mu, ideal_gas.quark_partials(mass[0], mu[0], *factors))
    return total


def _parton_share(window: Window, points: Array) -> Array:
    shifted_gev = jet.pack(*window.shifted_derivatives(points))
    low, high = window.t_range_gev
    across = jet.add_constant(shifted_gev, -(low + high) / 2) * 2 / (high - low)
    across[0] = across[0].clip(-WINDOW_EDGE, WINDOW_EDGE)
    room = jet.add_constant(-jet.multiply(across, across), 1)
    return jet.sigmoid(window.steepness * jet.multiply(across, jet.power(room, -1)))
