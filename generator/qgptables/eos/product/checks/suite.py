"""Which checks a release gets, in the order of its report."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from qgptables.core.threads import threaded_map
from qgptables.eos.physics.matching.model import MatchedModel
from qgptables.eos.physics.matching.spec import SWITCH_RANGE_GEV_FM3
from qgptables.eos.physics.model import Model
from qgptables.eos.product.checks import collisions, default_model, higher_orders, soundness
from qgptables.eos.product.checks.matched import matched_checks
from qgptables.eos.product.checks.members import spread_at_high_density, spread_at_zero_density
from qgptables.eos.product.checks.tables import table_checks
from qgptables.eos.product.choice import Models
from qgptables.eos.product.results import all_models, gas_to_compare
from qgptables.lattice.data import fourth_order
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.lattice.product.own_hadrons import HadronStates
from qgptables.lattice.product.results import curves_from
from qgptables.pipeline.product import Built
from qgptables.store.contents.checks import Check, Kind
from qgptables.store.references import Reference


def checks(built: Built) -> Iterator[Check]:
    results = built.results
    models = all_models(results)
    central = models[0]
    shift_bounds = built.settings.loss.t_prime.shift_bounds
    yield from against_the_lattice(models, gas_to_compare(central, results), built.files)
    yield from of_the_whole_domain(models, curves_from(results), shift_bounds)
    stored = Models(results)

    def of_one(name: str) -> list[Check]:
        is_own_list = isinstance(built.settings.afterburners[name].hadron_list, HadronStates)
        return [
            *collisions.strangeness_at_freeze_out(stored.chosen(0, name).model, name),
            *of_an_afterburner(stored, name, is_own_list=is_own_list),
        ]

    yield from chain.from_iterable(threaded_map(of_one, stored.afterburners))
    yield from table_checks(central, built)


def against_the_lattice(
    models: Sequence[Model], gas: HadronGas, files: Mapping[Reference, Path]
) -> Iterator[Check]:
    central, *members = models
    yield from default_model.lattice_pulls(central, files)
    yield default_model.one_dip_in_cs2(central)
    yield from default_model.approach_to_the_free_gas(central)
    yield default_model.hotqcd_formula(central)
    yield from default_model.against_the_cold_gas(central, gas)
    yield from higher_orders.fourth_order_pulls(central, fourth_order.MEASUREMENTS)
    if members:
        yield from spread_at_zero_density(central, members, files)


def of_the_whole_domain(
    models: Sequence[Model], curves: Curves, shift_bounds: tuple[float, float]
) -> Iterator[Check]:
    central, *members = models
    yield higher_orders.kurtosis(central, curves, shift_bounds)
    yield from collisions.strangeness_at_freeze_out(central)
    yield from collisions.no_false_structure(models)
    yield from soundness.soundness(central, members)
    yield from soundness.whole_domain(models)
    yield from soundness.room_in_the_band(models)
    if members:
        yield from spread_at_high_density(central, members)


def of_an_afterburner(stored: Models, name: str, *, is_own_list: bool = False) -> Iterator[Check]:
    """Check it at the usual switch and the highest. A user's own list need only take the first."""
    if stored.matching is None:
        yield from _of_trained_matches(stored, name)
        return
    usual = stored.matching.switch_gev_fm3
    for switch in [usual] if is_own_list else sorted({usual, SWITCH_RANGE_GEV_FM3[1]}):
        chosen = [stored.chosen(member, name, switch) for member in range(stored.count())]
        models = [each.model for each in chosen if isinstance(each.model, MatchedModel)]
        family = f"{name} model and members, switch {switch:g}"
        kind: Kind = "invariant" if is_own_list else "validation"
        stable, slow = soundness.around_the_switch(models, family, kind)
        yield from (stable, slow)
        if stable.status == "failed":  # the searches of the other checks would get lost
            return
        yield from matched_checks(models, family)
        yield collisions.one_dip_on_isentropes(models, family)
        yield from soundness.room_in_the_band(models, family)


def _of_trained_matches(stored: Models, name: str) -> Iterator[Check]:
    """Those of a release of format 2."""
    models = [stored.chosen(member, name).model for member in range(stored.count(name))]
    family = f"{name} model and members"
    yield collisions.one_dip_on_isentropes(models, family)
    yield from soundness.whole_domain(models, family)
    yield from soundness.room_in_the_band(models, family)
