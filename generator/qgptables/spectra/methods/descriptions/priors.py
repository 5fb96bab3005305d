"""Lays out the descriptions of a problem, with their priors in its own scales."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.batch import Batch
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.descriptions.parts import Continuum, Ladder
from qgptables.spectra.methods.descriptions.spec import (
    BellPriors,
    Descriptions,
    LadderPriors,
    RisingPriors,
    SmoothPriors,
    StateCounts,
    ThresholdPriors,
    TransportPeak,
)

_ANCHORS = 120  # the points on which a process's eigenfunctions are found
_LEAST_EIGENVALUE = 1e-9
_BELL_REACH = 8  # in its widths. Beyond, it is only its envelope
_NOT_ZERO = 1e-200
_SPAN_STEP = 0.5  # in correlation lengths, so that problems share their cached eigenfunctions


def positive_batches(frame: Frame, spec: Descriptions, uv_power: float | None) -> list[Batch]:
    """`uv_power` is that of rho at high frequencies, if it is known."""
    batches = []  # the cheapest first, since a good fit cuts short the later ones
    if (spec.discrete.sharp or spec.discrete.wide) and uv_power is None:
        batches.append(_discrete_batch(frame, spec.discrete, spec.ladder))
    if spec.rising.shapes:
        batches.append(_rising_batch(frame, spec.rising, uv_power))
    if spec.threshold.sharp or spec.threshold.wide:
        batches.append(_threshold_batch(frame, spec.threshold, spec.ladder, uv_power))
    if spec.bell.amplitudes and uv_power is None and frame.resolves(*frame.first_moments):
        batches.append(_bell_batch(frame, spec.bell))
    return [*batches, smooth_batch(frame, spec.smooth, uv_power, signed=False)]


def smooth_batch(
    frame: Frame, priors: SmoothPriors, uv_power: float | None, *, signed: bool
) -> Batch:
    x = frame.omega / frame.problem.grid.scale
    softened = np.hypot(x, priors.knee)
    power, power_error = _power(-1, priors.power_error, uv_power)
    envelope = frame.sized_to_data(x * softened ** (power - 1))
    level = np.full_like(x, priors.level_error)
    tilt = power_error * np.log(softened / priors.power_pivot)
    processes = [
        _eigenfunctions(each.warp * np.arcsinh(x / each.warp) / each.length, priors.modes)
        for each in priors.smoothness
    ]
    bases = [
        np.column_stack([amplitude * modes, level, tilt])
        for modes in processes
        for amplitude in priors.amplitudes
    ]
    envelopes = np.tile(envelope * (priors.signed_scale if signed else 1), (len(bases), 1))
    continuum = Continuum(envelope=envelopes, basis=np.array(bases), signed=signed)
    roughness = priors.signed_roughness if signed else priors.roughness
    return Batch(kind="smooth", frame=frame, log_odds=0, roughness=roughness, continuum=continuum)


def _bell_batch(frame: Frame, priors: BellPriors) -> Batch:
    centre, width = frame.first_moments
    distance = (frame.omega - centre) / width
    within = distance.clip(-_BELL_REACH, _BELL_REACH)
    envelope = frame.omega * np.exp(-(distance**2) / 2) + _NOT_ZERO
    envelope *= frame.problem.size[0] / (frame.response[0] @ envelope[frame.on_nodes])
    process = _eigenfunctions((within + _BELL_REACH) / priors.length, priors.modes)
    moments = [np.ones_like(within), within, priors.curvature_error * within**2 / 2]
    bases = [np.column_stack([amplitude * process, *moments]) for amplitude in priors.amplitudes]
    return Batch(
        kind="smooth",
        frame=frame,
        log_odds=priors.log_odds,
        roughness=priors.roughness,
        continuum=Continuum(envelope=np.tile(envelope, (len(bases), 1)), basis=np.array(bases)),
    )


def _rising_batch(frame: Frame, priors: RisingPriors, uv_power: float | None) -> Batch:
    x = frame.omega / frame.temperature
    logarithm = np.arcsinh(x / priors.flat_below)
    power, power_error = _power(priors.power, priors.power_error, uv_power)
    size = frame.problem.size
    envelopes = []
    bases = []
    for shape in priors.shapes:
        softened = np.hypot(1, x / shape.knee)
        envelope = x * softened ** (power - 1)
        last_value = frame.response[-1] @ envelope[frame.on_nodes]
        envelopes.append(envelope * size[-1] / last_value)

        below_knee = softened**-2
        amplitude = below_knee * shape.low_amplitude + (1 - below_knee) * shape.high_amplitude
        process = amplitude[:, None] * _eigenfunctions(logarithm / shape.length, priors.modes)
        tilt = power_error * np.log(softened)
        bases.append(np.column_stack([process, below_knee, 1 - below_knee, tilt]))
    return Batch(
        kind="rising",
        frame=frame,
        log_odds=priors.log_odds,
        roughness=priors.roughness,
        continuum=Continuum(envelope=np.array(envelopes), basis=np.array(bases)),
    )


def _discrete_batch(frame: Frame, counts: StateCounts, priors: LadderPriors) -> Batch:
    grid = frame.problem.grid
    energy, weight = frame.late_state
    ladder = Ladder(
        counts=np.array([*counts.sharp, *counts.wide]),
        rung_count=max(*counts.sharp, *counts.wide, 0) + 1,
        is_wide=np.repeat([False, True], [len(counts.sharp), len(counts.wide)]),
        gap=counts.gap * grid.scale,
        priors=priors,
        start=grid.start,
        ground=energy,
        weight=weight,
    )
    return Batch(
        kind="discrete",
        frame=frame,
        log_odds=counts.log_odds,
        roughness=counts.roughness,
        ladder=ladder,
    )


def _threshold_batch(
    frame: Frame, priors: ThresholdPriors, ladder_priors: LadderPriors, uv_power: float | None
) -> Batch:
    states = _discrete_batch(frame, priors, ladder_priors)
    ladder = states.ladder
    assert ladder
    x = frame.omega / (ladder.ground + ladder.gap)
    power, power_error = _power(priors.power, priors.power_error, uv_power)
    envelope = ladder.weight / ladder.gap * x**power
    process = priors.amplitude * _eigenfunctions(np.arcsinh(x) / priors.length, priors.modes)
    basis = np.column_stack([process, np.full_like(x, priors.level_error), power_error * np.log(x)])
    size = len(ladder.counts)
    is_thermal = frame.problem.kernel.name == "thermal"
    return replace(
        states,
        kind="threshold",
        continuum=_repeated(envelope, basis, size),
        softness=priors.softness,
        transport=_transport_peak(frame, priors.transport, size) if is_thermal else None,
    )


def _transport_peak(frame: Frame, priors: TransportPeak, size: int) -> Continuum:
    x = frame.omega / frame.temperature
    log_fall = np.log1p((x / priors.width) ** 2)
    envelope = x * np.exp(-log_fall)
    last_value = frame.response[-1] @ envelope[frame.on_nodes]
    envelope *= priors.share * frame.problem.size[-1] / last_value
    basis = np.column_stack([np.full_like(x, priors.level_error), priors.fall_error * log_fall])
    return _repeated(envelope, basis, size)


def _repeated(envelope: Array, basis: Array, size: int) -> Continuum:
    return Continuum(envelope=np.tile(envelope, (size, 1)), basis=np.tile(basis, (size, 1, 1)))


def _power(usual: float, error: float, known: float | None) -> tuple[float, float]:
    return (usual, error) if known is None else (known, 0.0)


def _eigenfunctions(position: Array, count: int) -> Array:
    """Return (position, modes) of a squared-exponential process of unit length and variance."""
    anchors, projection = _nystroem(math.ceil(position.max() / _SPAN_STEP) * _SPAN_STEP, count)
    return _covariance(position, anchors) @ projection


@lru_cache(maxsize=64)
def _nystroem(span: float, count: int) -> tuple[Array, Array]:
    anchors = np.linspace(0, span, min(_ANCHORS, 4 * count))
    values, vectors = np.linalg.eigh(_covariance(anchors, anchors))
    return anchors, vectors[:, -count:] / np.sqrt(np.maximum(values[-count:], _LEAST_EIGENVALUE))


def _covariance(first: Array, second: Array) -> Array:
    return np.exp(-((first[:, None] - second) ** 2) / 2)
