"""A user's hadron list in a recipe. Its file is replaced by its states, so a release holds them."""

from collections import Counter
from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, ValidationInfo, model_validator

from qgptables.core.spec import Keys, Many, Spec
from qgptables.lattice.data.hadron_files import NEEDED, read_hadrons, state_fault
from qgptables.lattice.data.hadron_formats import Format
from qgptables.lattice.data.hadron_lists import HADRON_LISTS
from qgptables.lattice.hadrons.gas import Hadrons
from qgptables.pipeline.settings import beside_recipe, note_reading


class HadronFile(Keys):
    """A hadron list of your own. A path alone stands for `file`."""

    file: str
    """The path of the list, from the recipe's folder."""
    format: Format | None = None
    """The file's layout. If left out, it is told from the first line."""
    chosen_particles: str | None = None
    """A file of the PDG codes to keep, one a line, as iSS has."""


def _numbers(state: str) -> tuple[float, int, int, int, int]:
    try:
        mass, *integers = state.split()
        degeneracy, baryon, charge, strangeness = map(int, integers)
        return float(mass), degeneracy, baryon, charge, strangeness
    except ValueError as error:
        raise ValueError(f'give "mass degeneracy B Q S", not {state!r}') from error


def _possible(state: str) -> str:
    mass_gev, degeneracy, *charges = _numbers(state)
    if cause := state_fault(mass_gev, degeneracy, tuple(charges)):
        raise ValueError(cause)
    return state


class HadronStates(Spec):
    """What a file was read as. Its names, order and layout leave no trace."""

    states: Many[Annotated[str, AfterValidator(_possible)]]
    """Each is "mass degeneracy B Q S", in GeV. One with a charge implies its antiparticle."""

    @model_validator(mode="after")
    def _is_a_whole_list(self) -> Self:
        """A file has passed stricter checks. These are for states that were typed or edited."""
        seen = set()
        for state in self.states:
            mass_gev, _, *charges = _numbers(state)
            sector = max(charges, [-each for each in charges])
            if (mass_gev, *sector) in seen:
                raise ValueError(f"{state!r} is a duplicate of another state or its antiparticle")
            seen.add((mass_gev, *sector))
        for family, members in NEEDED.items():
            if not set(members.values()) & {row[1:] for row in seen if any(row[1:])}:
                raise ValueError(f"the states have no {family}")
        return self

    @classmethod
    def of(cls, hadrons: Hadrons) -> Self:
        degeneracies: Counter[tuple[float, str]] = Counter()
        rows = zip(hadrons.mass_gev, hadrons.degeneracy, hadrons.charges.astype(int), strict=True)
        for mass_gev, degeneracy, charges in rows:
            if tuple(charges) >= tuple(-charges):
                degeneracies[float(mass_gev), " ".join(map(str, charges))] += int(degeneracy)
        ordered = sorted(degeneracies.items())
        return cls(states=tuple(f"{mass} {count} {charges}" for (mass, charges), count in ordered))

    def hadrons(self) -> Hadrons:
        particles = np.array([_numbers(state) for state in self.states])
        antiparticles = particles[particles[:, 2:].any(axis=1)] * [1, 1, -1, -1, -1]
        rows = np.vstack([particles, antiparticles])
        return Hadrons(mass_gev=rows[:, 0], degeneracy=rows[:, 1], charges=rows[:, 2:])


def with_states(entry: Any, info: ValidationInfo) -> Any:
    """Return a built-in list's name, or the states of any other list."""
    if isinstance(entry, HadronStates) or entry in list(HADRON_LISTS):
        return entry
    if isinstance(entry, dict):
        if "states" in entry:
            return HadronStates.model_validate(entry)
        return _read(HadronFile.model_validate(entry), info)
    choices = f"give one of {', '.join(HADRON_LISTS)}, or the path of a file"
    if not isinstance(entry, str):
        raise ValueError(f"{choices}, not {entry!r}")
    if not beside_recipe(entry, info).is_file():
        raise ValueError(f"{choices}. There is no file {beside_recipe(entry, info)}")
    return _read(HadronFile(file=entry), info)


def _read(wanted: HadronFile, info: ValidationInfo) -> HadronStates:
    chosen = None
    if wanted.chosen_particles is not None:
        chosen = beside_recipe(wanted.chosen_particles, info)
    hadrons, account = read_hadrons(beside_recipe(wanted.file, info), chosen, wanted.format)
    note_reading(info, account)
    return HadronStates.of(hadrons)
