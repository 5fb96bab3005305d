"""Makes matched models, with their domain and their status flags."""

import math
from dataclasses import replace
from functools import cached_property

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.units import from_per_fm3
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.matching.correction import (
    SEARCHED_GEV,
    Correction,
    Distance,
    Surface,
    on_the_switch,
)
from qgptables.eos.physics.matching.model import MatchedModel
from qgptables.eos.physics.matching.spec import Matching
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.regions import Ball, CutBall, points_at
from qgptables.eos.physics.state import State
from qgptables.eos.physics.trust import Flag, TestedRegion, Trust
from qgptables.lattice.hadrons.gas import HadronGas

_BALL_STEP_GEV = 0.005  # the balls start at a multiple of this, above the hottest gas
_DENSE_SWITCH_GEV = (0.1, 0.11)  # about the T of a switch on the band's edge


class Matcher:
    """Joins one gas at one switch to any base with this domain. Keep it: it does half the work."""

    def __init__(
        self, spec: Matching, gas: HadronGas, switch_gev_fm3: float, domain: Domain
    ) -> None:
        self._gas = gas
        self._switch_gev4 = from_per_fm3(switch_gev_fm3)
        seam_gev4 = self._switch_gev4 * math.exp(spec.seam)
        self._hottest_gas_gev = float(on_the_switch(gas, seam_gev4, np.zeros((1, 3)))[0, 0])
        if math.isnan(self._hottest_gas_gev):
            raise QgpTablesError(
                f"The hadron gas does not reach e = {switch_gev_fm3:g} GeV/fm^3 by T = "
                f"{SEARCHED_GEV[1]} GeV. Give a list with its resonances, or a lower switch."
            )
        self._spec = spec
        self._domain = _without_condensation(domain, spec, self._hottest_gas_gev)
        self._decay = spec.decay_at(switch_gev_fm3)

    def distance_from(self, base: Model) -> Distance:
        return self._surface.distance_from(_lenient(base))

    def matched(self, base: Model, distance: Distance) -> MatchedModel:
        model = MatchedModel(
            domain=self._domain,
            trust=base.trust,
            base=_lenient(base),
            hadrons=self._gas,
            switch_gev4=self._switch_gev4,
            hottest_gas_gev=self._hottest_gas_gev,
            seam=self._spec.seam,
            correction=Correction(self._decay, self._spec.splines.scales, distance),
        )
        return replace(model, trust=_inherited_trust(model, self._spec.most_change))

    @cached_property
    def _surface(self) -> Surface:
        points = on_the_switch(self._gas, self._switch_gev4, self._potentials_to_fit())
        found = points[np.isfinite(points[:, 0])]
        return Surface(self._spec.splines, self._gas, self._switch_gev4, found)

    def _potentials_to_fit(self) -> Array:
        """Return mu = 0, and then a sample of the mu (n, 3) that the domain has at the switch."""
        splines = self._spec.splines
        samples: list[Array] = [np.zeros((1, 4))]
        for region in self._domain.widened(splines.widening).regions.values():
            if isinstance(region, CutBall):
                hottest_gev = (self._hottest_gas_gev, self._hottest_gas_gev)
                samples.append(region.sample(splines.points, hottest_gev, seed=0))
            elif not isinstance(region, Ball):
                samples.append(region.sample(splines.points, _DENSE_SWITCH_GEV, seed=0))
        points = np.vstack(samples)
        return points[~self._gas.diverges(points).any(axis=1), 1:]


def _lenient(base: Model) -> Model:
    """At equal e the base is a little hotter or colder, and so is needed just past its domain."""
    return base.widened(1)


def _without_condensation(domain: Domain, spec: Matching, hottest_gas_gev: float) -> Domain:
    """Return the domain with its balls above the gas, and what the gas allows of the small one."""
    above_gev = round(_BALL_STEP_GEV * math.ceil(hottest_gas_gev / _BALL_STEP_GEV), 3)
    ball, small = (domain.regions[name] for name in ("ball", "small_ball"))
    assert isinstance(ball, Ball)
    assert isinstance(small, Ball)
    whole_from_gev = max(small.from_gev, above_gev)
    cuts = {"mu_q_gev": spec.mu_q_gev, "mu_s_gev": spec.mu_s_gev}
    ball_from_gev = max(ball.from_gev, spec.ball_from_gev, above_gev)
    regions = domain.regions | {
        "ball": ball.model_copy(update={"from_gev": ball_from_gev}),
        "small_ball": small.model_copy(update={"from_gev": whole_from_gev}),
        "cut_ball": CutBall(**dict(small), **cuts, whole_from_gev=whole_from_gev),
    }
    return domain.model_copy(update={"regions": regions})


def _inherited_trust(model: MatchedModel, most_change: float) -> Trust:
    """Keep the base's status 0 at each T where the model follows it, at both ends of mu_B."""
    status = model.trust.tested["status"]
    reach = np.nan_to_num(status.mu_b_over_t)
    farthest = np.column_stack([reach, 0 * reach, reach * status.neutral_mu_s_over_mu_b])
    points = model.domain.nearest(
        np.vstack([points_at(status.t_gev, each * farthest) for each in (0, 1)])
    )
    ratios = _tested_quantities(model(points)) / _tested_quantities(model.base.unchecked(points))
    follows = (np.abs(ratios - 1) <= most_change).reshape(-1, len(reach)).all(axis=0)
    tested: dict[Flag, TestedRegion] = {
        flag: region._replace(mu_b_over_t=np.where(follows, region.mu_b_over_t, np.nan))
        for flag, region in model.trust.tested.items()
    }
    return model.trust._replace(tested=tested)


def _tested_quantities(state: State) -> Array:
    susceptibilities = np.diagonal(state.hessian, axis1=1, axis2=2)[:, 1:].T
    return np.array([state.pressure_over_t4, state.entropy_over_t3, state.cs2, *susceptibilities])
