"""The pressure as a formula: the networks' inputs, the quasi-partons, and the blend with the gas.

It is written once, for training and for evaluation. `jet` and `gases` are the modules that do the
arithmetic: those in `training/` on tensors, or `core.jet` and `evaluator.ideal_gas` in a kernel.

A point is T, mu_B, mu_Q and mu_S in GeV. It is differentiated in (T, mu_B, mu_Q, mu_S)/T0, with T0
its own temperature, and the pressure is p/T0^4. So the gradient is (s, n_B, n_Q, n_S)/T^3, and the
Hessian is in units of T^2. With no `scales`, the networks are the paper's.
"""

from types import ModuleType
from typing import Any

from qgptables.core.compiling import shared
from qgptables.core.fours import Four
from qgptables.eos.physics.spec import Bounds, Scales
from qgptables.lattice.flavour import QUARK_MU

Jet = Any  # of either kind
Point = Any

_UP, _DOWN, _STRANGE = map(tuple, QUARK_MU.tolist())
# Past this |u| the window's share is 0 or 1 in float64, for any steepness that `Window` allows.
_WINDOW_EDGE = 0.999


@shared
def network_inputs(jet: ModuleType, scales: Scales | None, point: Point) -> tuple[Jet, ...]:
    """Return those that `Features` describes, or else the point itself and a zero."""
    t, mu_b, mu_q, mu_s = _variables(jet, point)
    if scales is None:
        return t * point[0], mu_b * point[0], mu_q * point[0], mu_s * point[0], t * 0.0
    up, down, strange = _quark_mu_over_t(jet, point)
    light = (up + down) / 2.0
    isospin = (up - down) / 2.0
    return (
        jet.log(t * (point[0] / scales.reference_gev)) * scales.log_t_factor,
        jet.asinh(jet.multiply(light, light) / scales.light_scale),
        jet.asinh(jet.multiply(isospin, isospin) / scales.isospin_scale),
        jet.asinh(jet.multiply(strange, strange) / scales.strange_scale),
        jet.asinh(jet.multiply(light, strange) / scales.mixed_scale),
    )


@shared
def mass_over_t(jet: ModuleType, scales: Scales | None, output: Jet, point: Point) -> Jet:
    """Return the mass that a network's output stands for. The paper's give it in GeV."""
    if scales is None:
        t_gev = _variables(jet, point)[0] * point[0]
        return jet.multiply(jet.softplus(output), jet.reciprocal(t_gev))
    return jet.softplus(output)


@shared
def quasi_partons(jet: ModuleType, gases: ModuleType, masses: tuple[Jet, ...], point: Point) -> Jet:
    """Return the pressure of ideal gases with these masses over T: light, strange and gluon."""
    light, strange, gluon = masses
    mu_up, mu_down, mu_strange = _quark_mu_over_t(jet, point)
    f, slope, curvature = gases.gluon_partials(jet.value(gluon))
    total = jet.chain(gluon, f, slope, curvature)
    for mass, mu in ((light, mu_up), (light, mu_down), (strange, mu_strange)):
        total = total + jet.chain2(mass, mu, gases.quark_partials(jet.value(mass), jet.value(mu)))
    t = _variables(jet, point)[0]
    t_squared = jet.multiply(t, t)
    return jet.multiply(total, jet.multiply(t_squared, t_squared))


@shared
def parton_share(jet: ModuleType, window: Bounds, point: Point) -> Jet:
    """Return the quasi-partons' share of the pressure, as `Window` defines it."""
    t, b, q, s = _variables(jet, point)
    bend = (
        jet.multiply(b, b * window.bb + q * window.bq + s * window.bs)
        + jet.multiply(q, q * window.qq + s * window.qs)
        + jet.multiply(s, s * window.ss)
    )
    shifted_gev = (t + bend * point[0]) * point[0]
    middle_gev = (window.low_gev + window.high_gev) / 2
    across = jet.add_constant(shifted_gev, -middle_gev) / (window.high_gev - middle_gev)
    u = jet.clipped(across, _WINDOW_EDGE)
    room = jet.add_constant(jet.multiply(u, u) * -1.0, 1.0)
    return jet.sigmoid(jet.multiply(u, jet.reciprocal(room)) * window.steepness)


@shared
def blend(jet: ModuleType, partons: Jet, gas: Jet, share: Jet) -> Jet:
    """Return the whole pressure."""
    return jet.multiply(share, partons) + jet.multiply(jet.add_constant(share * -1.0, 1.0), gas)


@shared
def _variables(jet: ModuleType, point: Point) -> tuple[Jet, ...]:
    t_gev, mu_b, mu_q, mu_s = point
    return jet.variables(Four(t_gev / t_gev, mu_b / t_gev, mu_q / t_gev, mu_s / t_gev))


@shared
def _quark_mu_over_t(jet: ModuleType, point: Point) -> tuple[Jet, Jet, Jet]:
    t, b, q, s = _variables(jet, point)
    inverse_t = jet.reciprocal(t)
    return (
        jet.multiply(b * _UP[0] + q * _UP[1] + s * _UP[2], inverse_t),
        jet.multiply(b * _DOWN[0] + q * _DOWN[1] + s * _DOWN[2], inverse_t),
        jet.multiply(b * _STRANGE[0] + q * _STRANGE[1] + s * _STRANGE[2], inverse_t),
    )
