"""The equation of state itself, in both directions. It needs no torch and no table."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.arguments import checked_charge_per_baryon, stacked, stacked_point
from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.eos.physics import tilde
from qgptables.eos.physics.continuation.by_points import at_points
from qgptables.eos.physics.continuation.extension import extended, mirrored
from qgptables.eos.physics.continuation.layout import axes_for
from qgptables.eos.physics.continuation.nodes import continued_nodes
from qgptables.eos.physics.domain import grid_points
from qgptables.eos.physics.freeze_out import LOWEST_ENERGY_GEV
from qgptables.eos.physics.hydro import line, surface, tilde_grid
from qgptables.eos.physics.hydro.matter import Matter, require_physical, samples_in_four_dimensions
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON, solve_neutral
from qgptables.eos.physics.regions import Ball
from qgptables.eos.physics.state import DENSITY_DIMENSIONS, State, is_positive_definite
from qgptables.eos.physics.variables import GRADIENT, HESSIAN, POINT
from qgptables.eos.product import lookup
from qgptables.eos.product.choice import Chosen, Models
from qgptables.eos.product.exact import ExactTable
from qgptables.eos.product.lookup import Thermodynamics
from qgptables.eos.product.prepared import Prepared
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
_ANY_OUTSIDE = get_args(Outside)
_RAISE_OR_NAN = get_args(RaiseOrNan)


class EquationOfState:
    """The equation of state of QCD matter with three conserved charges, from the model itself.

    It needs no table. Its methods take numbers, or arrays that broadcast against each other.
    Arguments that state a unit, as quantities and DataArrays can, are converted. Each method
    returns a state, which is a named tuple of numbers or arrays:

    - `temperature`, `mu_b`, `mu_q` and `mu_s`, in GeV;
    - `pressure` and `energy_density`, in GeV fm^-3;
    - `entropy_density`, `baryon_density`, `charge_density` and `strangeness_density`, in fm^-3;
    - `cs2`, the squared speed of sound, and `heat_capacity`, which is C_V/T^3 at fixed densities;
    - `chi_tt` to `chi_ss`, the pressure's second derivatives in T and the mu, over T^2;
    - `c_bs`, which is -3 chi_bs/chi_ss;
    - `status`: 0 where data test the value and agree, 1 for a prediction, 2 if it is unphysical.

    A point that is masked, or for which the model has no physical state, raises `OutOfRangeError`.
    With outside="nan" it gives NaN, and with "continue" values continued from the domain's edge;
    both have status 2.

    Args:
        release: A `Release`, or its name or folder. Without it, the model is the package's own.
        source: The folder or URL that holds the named release, as for `Release`.
        registry_sha256: The hash that the release must have, as for `Release`.
        member: 0 is the central model. The others, 1 to 8 by default, span its uncertainty.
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
        chosen = models.chosen(member, afterburner, switch, variation)
        self._prepared = Prepared(chosen)
        is_tabulated = afterburner and chosen.afterburner in models.afterburners
        found.warn_of("eos_matched" if is_tabulated else "eos")

    @property
    def description(self) -> str:
        """Which model this is, in words, and what a hadron list of your own was read as."""
        chosen = self._prepared.chosen
        return "\n".join([chosen.description, *chosen.reading])

    @property
    def domain(self) -> str:
        """Where the model is defined, in words."""
        return self._prepared.model.domain.description

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and greatest temperature, mu_b, mu_q and mu_s, in GeV, of a box in the domain.

        Every combination of them is inside. The whole `domain` reaches further in mu.
        """
        domain = self._prepared.model.domain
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
        """Return the state at a temperature and three chemical potentials.

        Args:
            temperature: T in GeV.
            mu_b: The baryon chemical potential in GeV.
            mu_q: That of electric charge, in GeV.
            mu_s: That of strangeness, in GeV.
            outside: What a point outside the `domain` gives: "raise", "nan" or "continue".

        Example:
            >>> state = qgptables.EquationOfState().forward(0.155, mu_b=0.2)
            >>> print(f"p = {state.pressure:.3f} GeV/fm^3, cs2 = {state.cs2:.2f}")
            p = 0.063 GeV/fm^3, cs2 = 0.16
        """
        function = partial(lookup.forward, self._prepared.model, continued=outside == "continue")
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
        """Return the state of a fluid cell, by solving for the T and mu that give its densities.

        Args:
            energy_density: e in GeV fm^-3.
            baryon_density: The net density of baryons, in fm^-3.
            charge_density: That of electric charge, in fm^-3.
            strangeness_density: That of strangeness, in fm^-3.
            outside: What a cell outside the `domain` gives: "raise", "nan" or "continue". The
                last answers for any finite cell with e >= 0, but its values are not physical.

        Example:
            >>> eos = qgptables.EquationOfState()
            >>> cell = eos.inverse(0.5, baryon_density=0.1, charge_density=0.04)
            >>> print(f"T = {cell.temperature:.3f} GeV, mu_B = {cell.mu_b:.2f} GeV")
            T = 0.159 GeV, mu_B = 0.25 GeV
        """
        beyond = self._prepared.continuation if outside == "continue" else None
        function = partial(lookup.inverse, self._prepared.solver, beyond=beyond)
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
        """Return the matter of a heavy-ion collision at T and mu_B.

        Like the colliding nuclei, it has no net strangeness and a fixed charge per baryon. Those
        two conditions decide its mu_Q and mu_S.

        Args:
            temperature: T in GeV.
            mu_b: The baryon chemical potential in GeV.
            charge_per_baryon: n_Q/n_B, which is 0.4 for gold and lead, and 0.5 for oxygen.
            outside: What a point outside the `domain` gives: "raise" or "nan".

        Example:
            >>> state = qgptables.EquationOfState().neutral(0.155, mu_b=0.3)
            >>> print(f"mu_Q = {state.mu_q:.3f} GeV, mu_S = {state.mu_s:.3f} GeV")
            mu_Q = -0.010 GeV, mu_S = 0.082 GeV
        """
        ratio = checked_charge_per_baryon(charge_per_baryon)
        function = partial(lookup.neutral, self._prepared.model, charge_per_baryon=ratio)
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
        """Return the `neutral` state at T that has a given entropy per baryon.

        An ideal fluid keeps s/n_B as it cools, so falling temperatures trace a collision's path.

        Args:
            temperature: T in GeV.
            entropy_per_baryon: s/n_B, from about 420 at sqrt(s_NN) = 200 GeV to 17.5 at 7.7 GeV.
            charge_per_baryon: n_Q/n_B, as for `neutral`.
            outside: What a point outside the `domain` gives: "raise" or "nan".

        Example:
            >>> path = qgptables.EquationOfState().isentrope([0.2, 0.15], entropy_per_baryon=51)
            >>> print(path.mu_b.round(2))
            [0.24 0.17]
        """
        ratio = checked_charge_per_baryon(charge_per_baryon)
        function = partial(
            lookup.neutral, self._prepared.model, charge_per_baryon=ratio, is_isentrope=True
        )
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

        T and mu_B are those of the fit to hadron yields in arXiv:1710.09425.

        Args:
            energy_gev: The collision energy sqrt(s_NN) in GeV, from 2.7 up.
            charge_per_baryon: n_Q/n_B, as for `neutral`.
            outside: What a lower energy, or a state outside the `domain`, gives: "raise" or "nan".

        Example:
            >>> state = qgptables.EquationOfState().freeze_out(7.7)
            >>> print(f"T = {state.temperature:.3f} GeV, mu_B = {state.mu_b:.3f} GeV")
            T = 0.138 GeV, mu_B = 0.406 GeV
        """
        ratio = checked_charge_per_baryon(charge_per_baryon)
        function = partial(lookup.freeze_out, self._prepared.model, charge_per_baryon=ratio)
        given = stacked(energy_gev=(energy_gev, "GeV"))
        if outside == "raise" and (given < LOWEST_ENERGY_GEV).any():
            raise OutOfRangeError(
                f"The freeze-out line starts at sqrt(s_NN) = {LOWEST_ENERGY_GEV} GeV, above "
                f'{np.nanmin(given):g}. Give GeV, not TeV, or pass outside="nan".'
            )
        names = f"n_Q/n_B = {ratio:g} and sqrt(s_NN) in GeV"
        return self._look_up(function, given, names, outside, _RAISE_OR_NAN)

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
