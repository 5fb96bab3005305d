"""Smooth descriptions: an envelope times a Gaussian process, in the problem's own scales."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.batch import Function, Group, Mask, Picture
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.descriptions.process import eigenfunctions
from qgptables.spectra.methods.descriptions.spec import BellPriors, RisingPriors, SmoothPriors

_FIELD_RANGE = (-60, 30)  # only wild trial steps come near its ends
_BELL_REACH = 8  # in its widths. Beyond, it is only its envelope
_NOT_ZERO = 1e-200


@dataclass(frozen=True, kw_only=True)
class Smooth:
    """rho = envelope * exp(basis @ parameters), or with sinh if it is signed."""

    group: Group
    log_odds: Array
    envelope: Array  # (batch, omega)
    basis: Array  # (batch, omega, parameters)

    def prior_means(self) -> Array:
        return np.zeros(self.basis.shape[::2])

    def take(self, chosen: Mask) -> Self:
        arrays = ("log_odds", "envelope", "basis")
        return replace(self, **{name: getattr(self, name)[chosen] for name in arrays})

    def correlator(self, parameters: Array) -> Array:
        frame = self.group.frame
        return self._at(parameters, np.s_[:, frame.on_nodes])[0] @ frame.response.T

    def correlator_and_slopes(self, parameters: Array) -> tuple[Array, Array]:
        return self._sum(parameters, self.group.frame.response)

    def integral(self, parameters: Array, function: Function) -> tuple[Array, Array]:
        frame = self.group.frame
        return self._sum(parameters, function(frame.nodes) * frame.widths)

    def is_possible(self, parameters: Array) -> Mask:
        return np.full(len(parameters), True)

    def picture(self, index: int, parameters: Array, root: Array, gain: Array) -> Picture:
        where = np.s_[index : index + 1, self.group.frame.on_cells]
        (rho,), (by_exponent,) = self._at(parameters[None], where)
        rho_root = by_exponent[:, None] * self.basis[where][0] @ root
        return Picture(rho, rho_root, blurs=np.zeros((len(rho), 0)), peaks=None)

    def _sum(self, parameters: Array, weighted: Array) -> tuple[Array, Array]:
        where = np.s_[:, self.group.frame.on_nodes]
        rho, by_exponent = self._at(parameters, where)
        return rho @ weighted.T, weighted @ (by_exponent[..., None] * self.basis[where])

    def _at(self, parameters: Array, where: tuple[slice, slice]) -> tuple[Array, Array]:
        """Return rho, and its derivative by the exponent."""
        field = (self.basis[where] @ parameters[..., None])[..., 0].clip(*_FIELD_RANGE)
        envelope = self.envelope[where]
        if self.group.signed:
            return envelope * np.sinh(field), envelope * np.cosh(field)
        rho = envelope * np.exp(field)
        return rho, rho


def smooth_batch(
    frame: Frame, priors: SmoothPriors, uv_power: float | None, *, signed: bool
) -> Smooth:
    x = (frame.omega - frame.edge).clip(min=0) / frame.problem.grid.scale
    softened = np.hypot(x, priors.knee)
    power, power_error = _power(-1, priors.power_error, uv_power)
    envelope = frame.sized_to_data(x * softened ** (power - 1) + _NOT_ZERO)
    level = np.full_like(x, priors.level_error)
    tilt = power_error * np.log(softened / priors.power_pivot)
    processes = [
        eigenfunctions(each.warp * np.arcsinh(x / each.warp) / each.length, priors.modes)
        for each in priors.smoothness
    ]
    bases = [
        np.column_stack([amplitude * modes, level, tilt])
        for modes in processes
        for amplitude in priors.amplitudes
    ]
    envelopes = np.tile(envelope * (priors.signed_scale if signed else 1), (len(bases), 1))
    roughness = priors.signed_roughness if signed else priors.roughness
    return Smooth(
        group=Group("smooth", frame, roughness, signed=signed),
        log_odds=np.full(len(bases), -np.log(len(bases))),
        envelope=envelopes,
        basis=np.array(bases),
    )


def bell_batch(frame: Frame, priors: BellPriors) -> Smooth:
    centre, width = frame.first_moments
    distance = (frame.omega - centre) / width
    within = distance.clip(-_BELL_REACH, _BELL_REACH)
    envelope = frame.omega * np.exp(-(distance**2) / 2) + _NOT_ZERO
    envelope *= frame.problem.size[0] / (frame.response[0] @ envelope[frame.on_nodes])
    process = eigenfunctions((within + _BELL_REACH) / priors.length, priors.modes)
    moments = [np.ones_like(within), within, priors.curvature_error * within**2 / 2]
    bases = [np.column_stack([amplitude * process, *moments]) for amplitude in priors.amplitudes]
    return Smooth(
        group=Group("smooth", frame, priors.roughness),
        log_odds=np.full(len(bases), priors.log_odds - np.log(len(bases))),
        envelope=np.tile(envelope, (len(bases), 1)),
        basis=np.array(bases),
    )


def rising_batch(frame: Frame, priors: RisingPriors, uv_power: float | None) -> Smooth:
    x = frame.omega / frame.temperature
    logarithm = np.arcsinh(x / priors.flat_below)
    power, power_error = _power(priors.power, priors.power_error, uv_power)
    size = frame.problem.size
    envelopes = []
    bases = []
    choices = [(shape, np.inf) for shape in priors.shapes]
    if uv_power is None:
        choices += [(priors.cut_shape, end) for end in priors.cutoffs]
    for shape, end in choices:
        softened = np.hypot(1, x / shape.knee)
        left = expit((end - frame.omega * frame.step) / priors.cutoff_softness)
        envelope = x * softened ** (power - 1) * left
        last_value = frame.response[-1] @ envelope[frame.on_nodes]
        envelopes.append(envelope * size[-1] / last_value)

        below_knee = softened**-2
        amplitude = below_knee * shape.low_amplitude + (1 - below_knee) * shape.high_amplitude
        process = amplitude[:, None] * eigenfunctions(logarithm / shape.length, priors.modes)
        tilt = power_error * np.log(softened)
        bases.append(np.column_stack([process, below_knee, 1 - below_knee, tilt]))
    log_odds = np.full(len(bases), priors.log_odds - np.log(len(bases)))
    if frame.problem.whitening.partners is not None and len(choices) > len(priors.shapes):
        log_odds[np.argmin([end for _, end in choices])] += priors.staggered_log_odds
    return Smooth(
        group=Group("rising", frame, priors.roughness, is_cut_off=uv_power is None),
        log_odds=log_odds,
        envelope=np.array(envelopes),
        basis=np.array(bases),
    )


def _power(usual: float, error: float, known: float | None) -> tuple[float, float]:
    return (usual, error) if known is None else (known, 0.0)
