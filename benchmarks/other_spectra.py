"""Mock correlators, written independently of the project's own, as a held-out test.

All are in lattice units with the measure dw. `make(family, seed)` returns one.
"""

import zlib
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from scipy import signal, special

from qgptables import Correlator, Kernel

ZERO = Kernel("zero", measure="dw")
# Each profile with its reach, in units of the half width (Lorentzian) or the standard deviation.
PROFILES = [
    (lambda x: np.exp(-(x**2) / 2), 5),
    (lambda x: 1 / (1 + x**2), 4),
    (lambda x: np.cosh(np.pi * x / np.sqrt(12)) ** -2, 6),
    (lambda x: np.exp(-((x / 1.37) ** 2) / 2) * special.ndtr(1.7 * x / 1.37), 6),
]


@dataclass(frozen=True)
class Mock:
    """A noisy correlator and its truth: rho is the sum of weights times delta(w - nodes)."""

    correlator: Correlator
    kernel: Kernel
    nodes: np.ndarray
    weights: np.ndarray
    peak: float = np.nan  # the mean of the lowest peak's weight; NaN if there is no peak
    width: float = 0.0  # its full width at half maximum
    options: dict = field(default_factory=dict)

    def smeared(self, omega, smearing):
        """Return rho at each omega, smeared with a Gaussian of unit area."""
        sums = [np.exp(-(((w - self.nodes) / smearing) ** 2) / 2) @ self.weights for w in omega]
        return np.array(sums) / (smearing * np.sqrt(2 * np.pi))


def transform(kernel, tau, nodes, weights):
    """Return the exact G(tau)."""
    matrix = np.exp(-np.outer(tau, nodes))
    if kernel.name != "zero":
        matrix += np.exp(-np.outer(kernel.period - tau, nodes))
    if kernel.name == "thermal":
        matrix /= -np.expm1(-kernel.period * nodes)
    return matrix @ weights


def log_uniform(rng, low, high, size=None):
    return np.exp(rng.uniform(np.log(low), np.log(high), size))


def correlation(rng, tau):
    """Return a correlation matrix: an exponential fall with distance, and a little white noise."""
    length, white = rng.uniform(1.5, 8), rng.uniform(0.01, 0.15)
    return (1 - white) * np.exp(-np.abs(tau[:, None] - tau) / length) + white * np.eye(tau.size)


def unit_noise(rng, tau, count):
    """Return (count, times) draws of unit variance, correlated between the times."""
    return rng.standard_normal((count, tau.size)) @ np.linalg.cholesky(correlation(rng, tau)).T


def measured(rng, tau, exact, error):
    """Return one noisy draw of the correlator, with its true covariance."""
    root = error[:, None] * np.linalg.cholesky(correlation(rng, tau))
    value = exact + root @ rng.standard_normal(tau.size)
    return Correlator.with_covariance(tau, value, root @ root.T)


def tower(rng, mass, count, *, gaps, strengths):
    """Return the energies and weights of sharp states. The lowest has weight 1."""
    energies = mass + np.cumsum(np.r_[0, rng.uniform(*gaps, count - 1)])
    return energies, np.r_[1, log_uniform(rng, *strengths, count - 1)]


def continuum(rng):
    """Return energies above threshold, the density there, and the quadrature's weights.

    The density is that of a free non-relativistic pair, sqrt(E), or that times Sommerfeld's
    factor, which makes it a step. Half of the draws end at a lattice's band edge.
    """
    has_edge, has_coulomb = rng.random(2) < 0.5
    top = rng.uniform(1.2, 3) if has_edge else 30
    roots, steps = special.roots_legendre(800)
    angle = np.pi * (roots + 1) / 4  # E = top sin^2(angle) makes the roots at both ends smooth
    energy = top * np.sin(angle) ** 2
    density = np.sqrt(energy)
    if has_coulomb:
        sommerfeld = np.sqrt(rng.uniform(0.3, 3) / energy)
        density *= sommerfeld / -np.expm1(-sommerfeld)
    if has_edge:
        density *= np.cos(angle)
    return energy, density, steps * top * np.sin(2 * angle) * np.pi / 4


def quarkonium(rng, *, broad):
    """A ground state of weight 1 under a continuum, as in NRQCD at T = 1 / times."""
    times = rng.integers(12, 33)
    tau = np.arange(1.0, times + 1)
    nodes, weights = np.array([rng.uniform(0.2, 0.6)]), np.ones(1)
    scale, width, height = 0.0, 0.0, np.inf
    if broad:
        profile, reach = PROFILES[rng.integers(len(PROFILES))]
        scale = rng.uniform(0.1, 1.5) / times
        step = reach / 1000
        x = np.arange(-999.5, 1000) * step
        weights = profile(x) / profile(x).sum()
        nodes = nodes + scale * (x + reach)  # all of the peak lies above zero
        width = scale * step * np.count_nonzero(weights > weights.max() / 2)
        height = weights.max() / (scale * step)
    peak = nodes @ weights
    threshold = peak + rng.uniform(max(0.12, 2 * scale), 0.3)
    energy, density, steps = continuum(rng)
    # The continuum's onset has at most the state's weight, and at most 40% of its height.
    onset = energy < 0.3
    by_weight = rng.uniform(0.2, 1) / (density * steps)[onset].sum()
    by_height = 0.4 * height / density[onset].max()
    nodes = np.r_[nodes, threshold + energy]
    weights = np.r_[weights, min(by_weight, by_height) * density * steps]
    exact = transform(ZERO, tau, nodes, weights)
    data = measured(rng, tau, exact, exact * log_uniform(rng, 1e-4, 3e-3))
    return Mock(data, ZERO, nodes, weights, peak, width)


def memory(rng):
    """Return a filter that keeps the variance, and gives an autocorrelation time of 1 to 5.

    That is the integrated time, 1/2 for independent samples. The filter is AR(1), a moving
    average, or a fast mode with a slow tail.
    """
    tau_int, lag = rng.uniform(1, 5), np.arange(300)
    decay = ((2 * tau_int - 1) / (2 * tau_int + 1)) ** lag
    box = np.clip(round(2 * tau_int) - lag, 0, 1)
    tails = (lag == 0) + np.linspace(0, 1, 2000)[:, None] * np.exp(-lag / (2 * tau_int))
    tail_times = tails.sum(axis=1) ** 2 / (2 * (tails**2).sum(axis=1))
    taps = [decay, box, tails[np.abs(tail_times - tau_int).argmin()]][rng.integers(3)]
    return taps / np.linalg.norm(taps)


def chain(rng):
    """A periodic meson, as an autocorrelated chain of log-normal measurements."""
    kernel = Kernel("periodic", int(rng.choice([32, 48, 64])), "dw")
    tau = np.arange(1.0, kernel.period // 2 + 1)
    nodes, weights = tower(rng, rng.uniform(0.15, 0.6), 4, gaps=(0.25, 0.6), strengths=(0.4, 3))
    count, taps = rng.integers(300, 2001), memory(rng)
    noise = unit_noise(rng, tau, count + taps.size - 1)
    noise = signal.fftconvolve(noise, taps[:, None], "valid", axes=0)
    spread = log_uniform(rng, 0.02, 0.15) * (1 + tau / tau[-1])
    samples = transform(kernel, tau, nodes, weights) * np.exp(spread * noise - spread**2 / 2)
    return Mock(Correlator.from_samples(tau, samples, "raw"), kernel, nodes, weights, nodes[0])


def nucleon(rng):
    """A tower with some weak states, whose relative noise grows as exp((m_N - 1.5 m_pi) tau)."""
    tau = np.arange(1.0, rng.integers(16, 29) + 1)
    mass = rng.uniform(0.35, 0.7)
    pion = mass * rng.uniform(0.15, 0.4)
    states = rng.integers(5, 11)
    nodes, weights = tower(rng, mass, states, gaps=(pion, pion + 0.25), strengths=(0.4, 3))
    weights[1:] *= np.where(rng.random(states - 1) < 0.4, 0.05, 1)
    spread = rng.uniform(0.02, 0.1) * np.exp((mass - 1.5 * pion) * tau)
    noise = unit_noise(rng, tau, rng.integers(300, 2001))
    samples = transform(ZERO, tau, nodes, weights) * (1 + spread * noise)
    return Mock(Correlator.from_samples(tau, samples, "raw"), ZERO, nodes, weights, mass)


def few_configurations(rng):
    """A covariance from 30 configurations at 20 times, passed without that count."""
    tau, count = np.arange(1.0, 21), 30
    nodes, weights = tower(rng, rng.uniform(0.2, 0.7), 3, gaps=(0.3, 0.7), strengths=(0.4, 3))
    noise = log_uniform(rng, 0.005, 0.08) * unit_noise(rng, tau, count)
    samples = transform(ZERO, tau, nodes, weights) * (1 + noise)
    data = Correlator.with_covariance(tau, samples.mean(axis=0), np.cov(samples.T) / count)
    return Mock(data, ZERO, nodes, weights, nodes[0])


def many_states(rng):
    """Ten to thirty sharp states, with periodic and precise data."""
    kernel = Kernel("periodic", int(rng.choice([48, 64, 96])), "dw")
    tau = np.arange(1.0, kernel.period // 2 + 1)
    mass, states = rng.uniform(0.15, 0.45), rng.integers(10, 31)
    nodes, weights = tower(rng, mass, states, gaps=(0.04, 0.2), strengths=(0.3, 3))
    nodes[1:] += rng.uniform(0.05, 0.2)  # the first gap is the widest
    exact = transform(kernel, tau, nodes, weights)
    data = measured(rng, tau, exact, exact * log_uniform(rng, 1e-5, 5e-4))
    return Mock(data, kernel, nodes, weights, mass)


def quark_pairs(period, mass, *, staggered, vector, points=64):
    """Return the energies, weights and partners' weights of free quark pairs at rest.

    The sum is over `points` positive momenta an axis, antiperiodic in space. Wilson quarks have
    r = 1. The vector sums its three components, without the zero mode. The staggered
    pseudoscalar is the Goldstone pion, whose partner has no weight above zero.
    """
    index = np.sort(np.indices((points,) * 3).reshape(3, -1), axis=0)
    distinct, copies = np.unique(np.ravel_multi_index(index, (points,) * 3), return_counts=True)
    zone = np.pi / 2 if staggered else np.pi
    k = (np.array(np.unravel_index(distinct, (points,) * 3)) + 0.5) * zone / points
    sines = (np.sin(k) ** 2).sum(axis=0)
    if staggered:
        energy = np.arcsinh(np.sqrt(sines + mass**2))
        residue = np.cosh(energy) ** -2
    else:
        wilson_mass = mass + (1 - np.cos(k)).sum(axis=0)
        energy = np.arccosh(1 + (sines + wilson_mass**2) / (2 * (1 + wilson_mass)))
        residue = (1 + wilson_mass) ** -2
    colours, speed_squared = 3, sines / np.sinh(energy) ** 2
    weights = 2 * colours * copies / points**3 * residue * np.tanh(energy * period / 2)
    direct = 3 - speed_squared if vector else 1
    partner = speed_squared if vector and staggered else 0
    return 2 * energy, weights * direct, weights * partner


def free_quarks(rng, *, staggered):
    """A thermal correlator of free quarks. It has no peak, and its truth has no partners."""
    kernel = Kernel("thermal", int(rng.choice([16, 24, 32, 40, 48])), "dw")
    tau = np.arange(1.0, kernel.period // 2 + 1)
    mass, vector = log_uniform(rng, 0.01, 0.3), rng.random() < 0.5
    nodes, weights, partners = quark_pairs(kernel.period, mass, staggered=staggered, vector=vector)
    direct = transform(kernel, tau, nodes, weights)
    exact = direct - (-1) ** tau * transform(kernel, tau, nodes, partners)
    data = measured(rng, tau, exact, direct * log_uniform(rng, 3e-4, 5e-3))
    return Mock(data, kernel, nodes, weights, options={"oscillating": staggered})


FAMILIES = {
    "broad": partial(quarkonium, broad=True),
    "sharp": partial(quarkonium, broad=False),
    "chain": chain,
    "nucleon": nucleon,
    "few_configurations": few_configurations,
    "many_states": many_states,
    "wilson": partial(free_quarks, staggered=False),
    "staggered": partial(free_quarks, staggered=True),
}


def make(family, seed):
    """Return a family's mock for this seed. A chain found too short raises QgpTablesError."""
    return FAMILIES[family](np.random.default_rng([zlib.crc32(family.encode()), seed]))
