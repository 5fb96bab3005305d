"""The units and masks that users' numbers come with. Units are natural ones: hbar = c = 1."""

import re
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.units import HBARC_GEV_FM

# pint's own definitions would take the lattice's a for a year, and Tc for 1e12 times c.
_DEFINITIONS = (
    "GeV = [energy] = gigaelectron_volt",
    "keV = 1e-6 * GeV = kiloelectron_volt",
    "MeV = 1e-3 * GeV = megaelectron_volt",
    "TeV = 1e3 * GeV = teraelectron_volt",
    f"fm = 1 / ({HBARC_GEV_FM} * GeV) = fermi = femtometer",
    "mb = 0.1 * fm ** 2 = millibarn = mbarn",
    "c = 1 = speed_of_light",
    "percent = 0.01 = pct",
    "a = [unstated] = a_t = a_tau",
)
_SPELLINGS = {  # as people write it, and as pint reads it
    r"\\(mathrm|rm|text)|[\\${}]": "",
    r"\s+|(?<=ev)(?=fm)": " ",
    "\N{MINUS SIGN}": "-",
    r"(?<=[a-z])(?=-?\d)": "^",
    r"^-?$": "1",
    r"^(lattice|arb\.?|arbitrary)( units?)?$|^[al]\.u\.$": "a",
}
_DIGITS = 12  # 1000 MeV must make a GeV exactly


@cache
def size_of(wanted: str, given: str) -> float:
    """Return how many of the unit `given` make one `wanted`. Factors such as 1e-3 are refused."""
    try:
        size = _registry().convert(1.0, _parsed(wanted), _parsed(given))
    except Exception as error:  # pint's parser lets through whatever Python's raises
        raise ValueError(f"cannot be in {given}") from error
    return float(f"{size:.{_DIGITS}g}")


def is_per_cent(unit: str | None) -> bool:
    with suppress(ValueError):
        return bool(unit) and size_of("%", unit) == 1
    return False


def stated_unit(given: Any) -> str | None:
    """Return the unit of a quantity of astropy or pint, or the `units` of a DataArray or Series."""
    if isinstance(given, list | tuple):
        return stated_unit(given[0]) if given else None
    for holder in (given, getattr(given, "data", None)):
        unit = getattr(holder, "units", getattr(holder, "unit", None))
        if unit is not None:
            return str(unit) or "1"
    attributes = getattr(given, "attrs", {})
    return attributes.get("units", attributes.get("unit"))


def numbers_in(unit: str | None, given: Any, name: str) -> Array:
    """Return real numbers in this unit, with NaN for masked ones. With None, refuse any unit."""
    if isinstance(given, list | tuple) and not all(map(np.isscalar, given)):
        given = [numbers_in(unit, each, name) for each in given]
    stated = stated_unit(given)
    try:
        if stated and not unit:
            raise ValueError(f"cannot be in {stated}")
        size = size_of(unit, stated) if unit and stated not in (None, unit) else 1.0
        return _bare(given) / size
    except (TypeError, ValueError) as error:
        wanted = "without a unit" if unit in (None, "1") else f"in {unit}"
        raise QgpTablesError(f"Give {name} as real numbers, {wanted}: {error}.") from error


def one_number(given: Any, name: str, unit: str | None = None) -> float:
    """Return one finite number, in this unit."""
    number = numbers_in(unit, given, name)
    if number.ndim or not np.isfinite(number) or isinstance(given, str | bool):
        raise QgpTablesError(f"{name} must be one finite number, not {given!r}.")
    return float(number)


def whole_number(given: Any, name: str) -> int:
    number = one_number(given, name, "1")
    if not number.is_integer():
        raise QgpTablesError(f"{name} must be a whole number, not {given!r}.")
    return int(number)


def _bare(given: Any) -> Array:
    held = given.data if hasattr(given, "dims") else given  # a DataArray may wrap a quantity
    held = getattr(held, "magnitude", held)
    if np.iscomplexobj(held):
        raise TypeError("they are complex")
    numbers = np.asarray(held, dtype=float)
    mask = getattr(held, "mask", None)
    return np.where(mask, np.nan, numbers) if isinstance(mask, np.ndarray | np.bool_) else numbers


def _parsed(unit: str) -> Any:
    if "meV" in unit:  # letter case counts nowhere else
        raise ValueError(unit)
    unit = unit.strip()
    for written, read in _SPELLINGS.items():
        unit = re.sub(written, read, unit, flags=re.IGNORECASE)
    if re.search(r"[^\w %^*/().+\-⁻·]", unit):  # pint would pass over these
        raise ValueError(unit)
    return _registry().parse_units(unit)


@cache
def _registry() -> Any:
    import pint  # it takes a moment to load

    return pint.UnitRegistry(_DEFINITIONS, case_sensitive=False)
