"""Lays out the descriptions of a problem, with their priors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import eval_hermitenorm

from qgptables.spectra.methods.descriptions.batch import Group
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.descriptions.ladders.continuum import Continuum
from qgptables.spectra.methods.descriptions.ladders.lines import Lines
from qgptables.spectra.methods.descriptions.ladders.parts import Factors, Part, Step, Steps
from qgptables.spectra.methods.descriptions.spec import LadderPriors, LowestPeak

# A wide peak's lines, in standard deviations. Late times see its lower side.
_CORE = np.arange(-7.0, 5.0)
_SHAPED_WITHIN = 3.5
_LEAST_ROOM_IN_WIDTHS = 3  # between a wide peak and the start of the spectrum
_GROUND_RANGE_TIMES_TAU = 10  # the lowest peak is sought from this far below the late decay rate
_ZERO_MODE_OVER_T = 0.02
_ONE_LINE = np.zeros(1)


def ladder_batches(
    frame: Frame, priors: LadderPriors, uv_power: float | None, *, wide_log_odds: float
) -> list[Lines]:
    """`uv_power` is that of rho at high frequencies, if it is known."""
    ladder = _Ladder(frame, priors, uv_power, wide_log_odds)
    kinds = {
        "discrete": (priors.discrete_roughness, list(ladder.discrete())),
        "threshold": (priors.continuum.roughness, list(ladder.under_continuum())),
    }
    return [
        Lines.of(
            Group(kind, frame, roughness, is_cut_off=uv_power is None),
            np.array([log_odds for log_odds, _ in descriptions]),
            [parts for _, parts in descriptions],
        )
        for kind, (roughness, descriptions) in kinds.items()
        if descriptions
    ]


_Weighted = tuple[float, Sequence[Part]]  # a description, after its odds


@dataclass(frozen=True)
class _Ladder:
    """Until they are anchored to the data, the parts have a lowest peak of weight 1 at w = 0."""

    frame: Frame
    priors: LadderPriors
    uv_power: float | None
    wide_log_odds: float  # is added for a peak with a width

    def discrete(self) -> Iterator[_Weighted]:
        if self.uv_power is not None:
            return
        for log_odds, peak in self._lowest_peaks():
            for count in peak.states:
                parts = [self._peak(peak, is_alone=count == 0), *self._states(count, peak)]
                log_share = -np.log(len(peak.states))
                yield log_odds + log_share, [*self._zero_mode(), *self._anchored(parts)]

    def under_continuum(self) -> Iterator[_Weighted]:
        priors = self.priors.continuum
        if self._continuum.reach < self._gap:
            return
        transport = [self._continuum.transport_peak] if self._is_thermal else []
        yield priors.bare_log_odds, [*self._anchored([self._continuum.above({})]), *transport]
        for log_odds, peak in self._lowest_peaks():
            choices = [
                (count, gap)
                for count in peak.states_under_continuum
                for gap in (priors.gaps if count == 0 else [1.0])
            ]
            lowest = self._peak(peak)
            for count, gap in choices:
                error = priors.gap_error if count == 0 else self.priors.gap_error
                steps = self._rungs(count, peak) | {Step("threshold", error): gap * self._gap}
                continuum = self._continuum.above(steps, lowest=count * self._least_gap)
                parts = self._anchored([lowest, *self._states(count, peak), continuum])
                yield log_odds - np.log(len(choices)), [*self._zero_mode(), *parts, *transport]

    def _lowest_peaks(self) -> Iterator[tuple[float, LowestPeak]]:
        frame = self.frame
        sharp_log_odds = self.priors.thermal_sharp_log_odds if self._is_thermal else 0
        room = frame.late_state.energy - frame.floor
        for peak in self.priors.lowest:
            has_room = room > _LEAST_ROOM_IN_WIDTHS * peak.width * self._width_unit
            log_odds = peak.log_odds + (self.wide_log_odds if peak.width else sharp_log_odds)
            if has_room and log_odds > -np.inf and not (peak.tail and frame.problem.kernel.period):
                yield log_odds, peak

    def _peak(self, peak: LowestPeak, *, is_alone: bool = False) -> Part:
        if not peak.width:
            return Part(_ONE_LINE, {}, _ONE_LINE, {})
        priors = self.priors
        below = np.array(priors.tail_offsets if peak.tail else [])
        above = np.array(priors.upper_tail.offsets if peak.tail and is_alone else [])
        tails = np.r_[np.zeros_like(_CORE), -below, above]
        x = np.r_[_CORE, np.zeros(len(below) + len(above))]
        log_weight = np.r_[
            -(_CORE**2 + np.log(2 * np.pi)) / 2,
            np.log(np.full(len(below), peak.tail) / len(below)) - below + peak.width**2 / 2,
            np.log(priors.upper_tail.weight / above**2),
        ]

        within = x.clip(-_SHAPED_WITHIN, _SHAPED_WITHIN)
        factors: Factors = {
            f"cumulant {order}": (tails == 0) * error * eval_hermitenorm(order, within)
            for order, error in enumerate(priors.shape_errors, start=3)
        }
        if peak.tail:
            factors["tails"] = priors.tail_error * (tails != 0)
            factors |= {f"tail {at}": priors.tail_error * (tails == at) for at in (*-below, *above)}
        steps: Steps = {Step("width", peak.width_error): x * peak.width * self._width_unit}
        return Part(tails * self.frame.resolution, steps, log_weight, factors)

    def _zero_mode(self) -> list[Part]:
        """A conserved current's transport peak is so narrow that it adds a constant to G."""
        if not self._is_thermal:
            return []
        frame = self.frame
        priors = self.priors.transport
        energy = _ONE_LINE + frame.floor + _ZERO_MODE_OVER_T * frame.temperature
        weight = priors.zero_mode_share * frame.problem.size[-1] / frame.kernel(energy)[-1]
        return [Part(energy, {}, np.log(weight), {"zero mode": priors.zero_mode_error})]

    def _states(self, count: int, peak: LowestPeak) -> list[Part]:
        priors = self.priors
        return [
            Part(
                rest=_ONE_LINE + rung * self._least_gap,
                steps=self._rungs(rung, peak),
                log_weight=_ONE_LINE + priors.growth * np.log1p(rung),
                factors={
                    "excited": priors.excited_error,
                    "growth": priors.growth_error * np.log(rung),
                    f"state {rung}": priors.weight_error,
                },
            )
            for rung in range(1, count + 1)
        ]

    def _rungs(self, count: int, peak: LowestPeak) -> Steps:
        gap = peak.spacing * self._gap
        return {Step(f"gap {rung}", self.priors.gap_error): gap for rung in range(count)}

    def _anchored(self, parts: Sequence[Part]) -> list[Part]:
        """Return them moved and scaled to give the late correlator and its rate of decay."""
        late = self.frame.late_state
        energy = np.concatenate([part.energy() for part in parts])
        log_weight = np.concatenate([part.log_weight for part in parts])
        weight = np.exp(log_weight - energy * late.tau)  # at that time
        height = min(late.energy - self.frame.floor, _GROUND_RANGE_TIMES_TAU / late.tau)
        shift = max(-np.average(energy, weights=weight), -height / 2)
        ground = Step("ground", min(self.priors.ground_error / (late.tau * height), 1))
        log_size = np.log(late.weight / weight.sum()) + shift * late.tau
        anchored = []
        for part in parts:
            share_moved = self._continuum.share_moved if part.density else 1.0
            step = (height + shift) * share_moved
            moved = part._replace(
                rest=part.rest + late.energy + shift - step,
                steps=part.steps | {ground: step},
                factors=part.factors | {"level": self.priors.level_error},
                log_size=log_size,
            )
            anchored.append(moved)
        return anchored

    @cached_property
    def _continuum(self) -> Continuum:
        return Continuum(
            frame=self.frame, priors=self.priors, uv_power=self.uv_power, gap=self._gap
        )

    @cached_property
    def _gap(self) -> float:
        return self.priors.gap * np.sqrt(self.frame.resolution / self.frame.step)

    @property
    def _is_thermal(self) -> bool:
        return self.frame.problem.kernel.name == "thermal"

    @property
    def _width_unit(self) -> float:
        """T, which is 1 over the last tau for a correlator that has no mirror image."""
        return self.frame.temperature if self._is_thermal else self.frame.resolution

    @property
    def _least_gap(self) -> float:
        return self.priors.least_gap * self.frame.resolution
