"""Whether the models are physical in all of their domain, and whether it holds what it should."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import grid_points
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.regions import Band
from qgptables.eos.physics.stability import DELICATE_GEV
from qgptables.eos.physics.state import State
from qgptables.eos.product.checks.default_model import mev
from qgptables.store.contents.checks import Check, Kind, judge

SEED = 2**32  # past every seed that a recipe can give, so these points were never trained on
_CENTRAL_SAMPLES = 100_000
_MEMBER_SAMPLES = 20_000
_MIRRORED_EVERY = 20  # of the central model's samples
_CONJUGATE = np.array([1, -1, -1, -1])

_EDGE_SAMPLES = 10_000
_MATCHED_SAMPLES = 8000
_FASTEST_CS2 = 0.4
_DEFAULT_FAMILY = "default model and members"

_CHARGES_PER_BARYON = (0.4, 0.5)
_MARGINS_GEV = {"muQ": 0.03, "muS": 0.05}
_BAND_TEMPERATURES = 40
_BAND_SHARES = np.linspace(-1, 1, num=17)  # of the largest mu_B
_ROOM_DECIMALS = 9  # at mu_B = 0 the room is the margin itself, but for rounding


def soundness(central: Model, members: Sequence[Model]) -> Iterator[Check]:
    points = central.domain.sample(_CENTRAL_SAMPLES, seed=SEED)
    name = f"unphysical among {_CENTRAL_SAMPLES:,} random points of the domain"
    yield judge(name, "validation", "identity", _count_unphysical(central, points), limit=0)
    if members:
        counts = [
            _count_unphysical(member, member.domain.sample(_MEMBER_SAMPLES, seed=SEED + index))
            for index, member in enumerate(members, 1)
        ]
        name = f"unphysical among {_MEMBER_SAMPLES:,} random points for each member"
        yield judge(name, "validation", "identity", sum(counts), limit=0)
    name = "charge conjugation: relative error of p, s and the densities"
    yield judge(
        name, "validation", "identity", _asymmetry(central, points[::_MIRRORED_EVERY]), limit=1e-10
    )


def _count_unphysical(model: Model, points: Array) -> int:
    return int((~model(points).is_physical).sum())


def _asymmetry(model: Model, points: Array) -> float:
    state = model(points)
    mirror = model(points * _CONJUGATE)
    of_pressure = mirror.pressure_over_t4 / state.pressure_over_t4 - 1
    of_densities = (mirror.gradient * _CONJUGATE - state.gradient) / state.gradient[:, :1]
    return float(np.abs(np.column_stack([of_pressure, of_densities])).max())


def whole_domain(models: Sequence[Model], family: str = _DEFAULT_FAMILY) -> Iterator[Check]:
    domain = models[0].domain
    points = np.vstack(
        [domain.sample(_CENTRAL_SAMPLES, seed=SEED), domain.sample_edges(_EDGE_SAMPLES, seed=SEED)]
    )
    subject = (
        f"{family}, each at {_CENTRAL_SAMPLES:,} random points "
        f"and {_EDGE_SAMPLES:,} on the domain's edges"
    )
    yield from _scan(subject, (model(points) for model in models), "validation")


def around_the_switch(models: Sequence[Model], family: str, kind: Kind) -> Iterator[Check]:
    """Elsewhere a matched model is a gas, or all but its base. Each member gets other points."""
    domain = models[0].domain.model_copy(update={"t_range_gev": DELICATE_GEV})

    def state(index: int, model: Model) -> State:
        inside = domain.sample(_MATCHED_SAMPLES, seed=SEED + index)
        return model(np.vstack([inside, domain.sample_edges(_MATCHED_SAMPLES, seed=SEED + index)]))

    subject = (
        f"{family}, each at {_MATCHED_SAMPLES:,} random points and as many on the domain's edges, "
        f"T from {mev(DELICATE_GEV[0])} to {mev(DELICATE_GEV[1])} MeV"
    )
    yield from _scan(subject, starmap(state, enumerate(models)), kind)


def _scan(subject: str, states: Iterable[State], kind: Kind) -> Iterator[Check]:
    unphysical, fastest = zip(
        *((state.points[~state.is_physical], state.cs2.max()) for state in states), strict=True
    )
    points = np.vstack(unphysical)
    stable = judge(f"{subject}: unphysical", kind, "identity", len(points), limit=0)
    if kind == "invariant" and len(points):
        stable.note = (
            "this hadron list cannot be matched stably: there is no physical state at "
            f"(T, mu_B, mu_Q, mu_S) = {points[0].round(3).tolist()} GeV. Check that it is whole"
        )
    yield stable
    name = f"{subject}: largest cs2"
    yield judge(name, "validation", "identity", np.max(fastest), limit=_FASTEST_CS2)


def room_in_the_band(models: Sequence[Model], family: str = _DEFAULT_FAMILY) -> Iterator[Check]:
    rooms_gev = [_room_gev(model, ratio) for model in models for ratio in _CHARGES_PER_BARYON]
    least_gev = np.min(rooms_gev, axis=0).round(_ROOM_DECIMALS)
    low, high = _CHARGES_PER_BARYON
    for (potential, margin_gev), room_gev in zip(_MARGINS_GEV.items(), least_gev, strict=True):
        name = (
            f"{family}: least room in {potential} between the band's edge and "
            f"neutral matter with nQ/nB from {low} to {high}, in GeV"
        )
        yield judge(name, "validation", "identity", room_gev, limit=None, lower_limit=margin_gev)


def _room_gev(model: Model, charge_per_baryon: float) -> Array:
    """Return the least room in mu_Q and in mu_S. Where no neutral state is found, there is none."""
    band = model.domain.neutral_region
    assert isinstance(band, Band)
    axis_gev = np.geomspace(*model.domain.t_range_gev, num=_BAND_TEMPERATURES)
    t_gev, share = grid_points(axis_gev, _BAND_SHARES).reshape(-1, 2).T
    mu_b_gev = share * band.most_mu_b_gev(t_gev)
    points, solved = solve_neutral(model, t_gev, mu_b_gev, charge_per_baryon=charge_per_baryon)
    centre, half_width = band.cross_section(mu_b_gev)
    room_gev = half_width - np.abs(points[:, 2:] - centre)
    return np.where(solved[:, None], room_gev, 0).min(axis=0)
