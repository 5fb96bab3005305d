"""The equation of state itself, in both directions. It needs no torch and no table."""

import pickle
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.arguments import checked_charge_per_baryon, stacked, stacked_point
from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.eos.physics import tilde
from qgptables.eos.physics.continuation.by_densities import Continuation
from qgptables.eos.physics.continuation.by_points import at_points
from qgptables.eos.physics.continuation.extension import extended, mirrored
from qgptables.eos.physics.continuation.layout import axes_for
from qgptables.eos.physics.continuation.nodes import continued_nodes
from qgptables.eos.physics.domain import grid_points
from qgptables.eos.physics.freeze_out import LOWEST_ENERGY_GEV
from qgptables.eos.physics.hydro import line, surface, tilde_grid
from qgptables.eos.physics.hydro.matter import Matter, require_physical, samples_in_four_dimensions
from qgptables.eos.physics.inverse import Solver
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON, solve_neutral
from qgptables.eos.physics.regions import Ball
from qgptables.eos.physics.state import DENSITY_DIMENSIONS, State, is_positive_definite
from qgptables.eos.physics.variables import GRADIENT, HESSIAN, POINT
from qgptables.eos.product import lookup
from qgptables.eos.product.choice import Chosen, Models
from qgptables.eos.product.exact import ExactTable
from qgptables.eos.product.lookup import Thermodynamics
from qgptables.eos.product.schemas import package_schema
from qgptables.store.access.release import ReleaseLike, StoredRelease

# `EquationOfState` is for users. The others are all that exports, queries and `fluid` may take.
__all__ = [
    "CHARGE_PER_BARYON",
    "DENSITY_DIMENSIONS",
    "GRADIENT",
    "HESSIAN",
    "POINT",
    "Ball",
    "Chosen",
    "EquationOfState",
    "ExactTable",
    "Matter",
    "Model",
    "Models",
    "State",
    "at_points",
    "axes_for",
    "checked_charge_per_baryon",
    "continued_nodes",
    "extended",
    "grid_points",
    "is_positive_definite",
    "line",
    "mirrored",
    "package_schema",
    "require_physical",
    "samples_in_four_dimensions",
    "solve_neutral",
    "surface",
    "tilde",
    "tilde_grid",
]

Outside = Literal["raise", "nan", "continue"]
RaiseOrNan = Literal["raise", "nan"]
_KEPT_COPIES = 4
_ANY_OUTSIDE = get_args(Outside)
_RAISE_OR_NAN = get_args(RaiseOrNan)


class EquationOfState:
    """Evaluates a model: the package's own, or that of a release, which is named as for `Release`.

    Arguments of the methods broadcast against each other. Those that state a unit, as quantities
    and DataArrays can, are converted. A point that is masked, or for which the model has no
    physical state, raises `OutOfRangeError`. With outside="nan" it gives NaN, and with "continue"
    values continued from the domain's edge; both have status 2.

    Args:
        member: 0 is the central model. The others span its uncertainty.
        afterburner: "urqmd", "smash", "smash33", or the path of a hadron list. The model is then
            exactly the ideal gas of those hadrons up to the switch, as a sampler needs.
        switch: That energy density, from 0.15 to 0.5 GeV fm^-3. The default is 0.35.
        variation: The uncertainty as independent unit normals, largest first, in place of a
            member. Those left out are 0. It may narrow the `domain`, to keep the model stable.
    """

    def __init__(
        self,
        release: ReleaseLike | None = None,
        source: str | Path | None = None,
        registry_sha256: str | None = None,
        member: int = 0,
        afterburner: str | Path | None = None,
        switch: float | None = None,
        variation: ArrayLike | None = None,
    ) -> None:
        found = StoredRelease(release, source, registry_sha256)
        models = Models(found.models(), str(found))
        self._chosen = models.chosen(member, afterburner, switch, variation)
        is_tabulated = afterburner and self._chosen.afterburner in models.afterburners
        found.warn_of("eos_matched" if is_tabulated else "eos")

    @property
    def description(self) -> str:
        """Which model this is, in words, and what a hadron list of your own was read as."""
        return "\n".join([self._chosen.description, *self._chosen.reading])

    @property
    def domain(self) -> str:
        """Where the model is defined, in words."""
        return self._model.domain.description

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and greatest temperature, mu_b, mu_q and mu_s, in GeV, of a box in the domain.

        Every combination of them is inside. The whole `domain` reaches further in mu.
        """
        domain = self._model.domain
        mu_ranges = [(-most, most) for most in domain.box.corner_gev.tolist()]
        return dict(zip(POINT, [domain.t_range_gev, *mu_ranges], strict=True))

    def forward(
        self,
        temperature: ArrayLike,
        *,
        mu_b: ArrayLike = 0,
        mu_q: ArrayLike = 0,
        mu_s: ArrayLike = 0,
        outside: Outside = "raise",
    ) -> Thermodynamics:
        """Return the state at T and mu, in GeV."""
        function = partial(lookup.forward, self._model, continued=outside == "continue")
        given = stacked_point(temperature, mu_b, mu_q, mu_s)
        names = "(T, mu_b, mu_q, mu_s) in GeV"
        return self._look_up(function, given, names, outside, _ANY_OUTSIDE)

    def inverse(
        self,
        energy_density: ArrayLike,
        *,
        baryon_density: ArrayLike = 0,
        charge_density: ArrayLike = 0,
        strangeness_density: ArrayLike = 0,
        outside: Outside = "raise",
    ) -> Thermodynamics:
        """Return the state with this energy density in GeV fm^-3, and net densities in fm^-3."""
        beyond = self._continuation if outside == "continue" else None
        function = partial(lookup.inverse, self._solver, beyond=beyond)
        given = stacked(
            energy_density=(energy_density, "GeV fm^-3"),
            baryon_density=(baryon_density, "fm^-3"),
            charge_density=(charge_density, "fm^-3"),
            strangeness_density=(strangeness_density, "fm^-3"),
        )
        names = "(e, n_b, n_q, n_s) in GeV fm^-3 and fm^-3"
        return self._look_up(function, given, names, outside, _ANY_OUTSIDE)

    def neutral(
        self,
        temperature: ArrayLike,
        *,
        mu_b: ArrayLike = 0,
        charge_per_baryon: float = CHARGE_PER_BARYON,
        outside: RaiseOrNan = "raise",
    ) -> Thermodynamics:
        """Return the state at T and mu_B, in GeV, with n_S = 0 and n_Q = charge_per_baryon n_B."""
        ratio = checked_charge_per_baryon(charge_per_baryon)
        function = partial(lookup.neutral, self._model, charge_per_baryon=ratio)
        names = f"n_Q/n_B = {ratio:g} and (T, mu_b) in GeV"
        given = stacked(temperature=(temperature, "GeV"), mu_b=(mu_b, "GeV"))
        return self._look_up(function, given, names, outside, _RAISE_OR_NAN)

    def isentrope(
        self,
        temperature: ArrayLike,
        *,
        entropy_per_baryon: ArrayLike,
        charge_per_baryon: float = CHARGE_PER_BARYON,
        outside: RaiseOrNan = "raise",
    ) -> Thermodynamics:
        """Return the `neutral` state at T, in GeV, that has this s/n_B."""
        ratio = checked_charge_per_baryon(charge_per_baryon)
        function = partial(lookup.neutral, self._model, charge_per_baryon=ratio, is_isentrope=True)
        names = f"n_Q/n_B = {ratio:g} and (T in GeV, s/n_B)"
        given = stacked(
            temperature=(temperature, "GeV"), entropy_per_baryon=(entropy_per_baryon, "1")
        )
        return self._look_up(function, given, names, outside, _RAISE_OR_NAN)

    def freeze_out(
        self,
        energy_gev: ArrayLike,
        *,
        charge_per_baryon: float = CHARGE_PER_BARYON,
        outside: RaiseOrNan = "raise",
    ) -> Thermodynamics:
        """Return the `neutral` state at the chemical freeze-out of central collisions.

        `energy_gev` is sqrt(s_NN), from 2.7 up. T and mu_B are those of arXiv:1710.09425.
        """
        ratio = checked_charge_per_baryon(charge_per_baryon)
        function = partial(lookup.freeze_out, self._model, charge_per_baryon=ratio)
        given = stacked(energy_gev=(energy_gev, "GeV"))
        if outside == "raise" and (given < LOWEST_ENERGY_GEV).any():
            raise OutOfRangeError(
                f"The freeze-out line starts at sqrt(s_NN) = {LOWEST_ENERGY_GEV} GeV, above "
                f'{np.nanmin(given):g}. Give GeV, not TeV, or pass outside="nan".'
            )
        names = f"n_Q/n_B = {ratio:g} and sqrt(s_NN) in GeV"
        return self._look_up(function, given, names, outside, _RAISE_OR_NAN)

    def __reduce__(self) -> tuple[Any, ...]:
        """A pool sends it with every task, so it travels without what it has worked out."""
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self._chosen)

    @cached_property
    def _model(self) -> Model:
        return self._chosen.model

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self._model)

    @cached_property
    def _continuation(self) -> Continuation:
        return Continuation(self._model)

    def _look_up(
        self,
        function: Callable[[Array], Array],
        given: Array,
        names: str,
        outside: str,
        choices: tuple[str, ...],
    ) -> Thermodynamics:
        if outside not in choices:
            raise QgpTablesError(f"outside must be one of {choices}, not {outside!r}.")
        state = lookup.look_up(function, given)
        if outside == "nan" or not np.count_nonzero(np.isnan(state.temperature)):
            return state
        failed = np.flatnonzero(np.isnan(state.temperature))
        first = given.reshape(len(given), -1)[:, failed[0]].tolist()
        if outside == "continue":
            cure = "Continuing needs finite numbers, T or e >= 0, and a stable model."
        else:
            others = " or ".join(f'outside="{each}"' for each in choices[1:])
            cure = f"Its domain is {self.domain}. Check the units, or pass {others}."
        raise OutOfRangeError(
            f"The model has no physical state at {names} = {first} "
            f"({len(failed)} of {given[0].size} points fail). {cure}"
        )


@lru_cache(_KEPT_COPIES)
def _unpickled(chosen: bytes) -> EquationOfState:
    """A worker's tasks share one copy, so that only the first waits for the inverse's tables."""
    eos = EquationOfState.__new__(EquationOfState)
    eos._chosen = pickle.loads(chosen)
    return eos
