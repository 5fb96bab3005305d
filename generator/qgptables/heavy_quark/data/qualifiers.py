"""What a HEPData block says of its events, and whether the model describes those."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from qgptables.core.errors import QgpTablesError
from qgptables.heavy_quark.data.hepdata import Block, Qualifier
from qgptables.heavy_quark.forward.collision.glauber import centrality_bin
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.forward.observables import pt_bin
from qgptables.inputs.text import plain_name

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# These match what `words` returns.
UPSILON = "(?:upsilon|upsi|y|\N{GREEK SMALL LETTER UPSILON})(?:[123]s)?"
_OF_THE_PAIR = f"(?:{UPSILON}|mumu|ee)?"
AXES = {
    "centrality": "cent(?:rality)?(?:class|bin|interval|range|percentile)?(?:pct|percent)?",
    "pt": f"pt{_OF_THE_PAIR}(?:position)?(?:gevc?)?",
    "n_part": "(?:mean|avg)?npart",
}
RAPIDITY = f"(?:abs|mod)?(?:y|y?rap|rapidity|eta|etarap|pseudorapidity)(?:cms?|lab)?{_OF_THE_PAIR}"
_REACTION = "re|reaction|particle|state|meson"
_ENERGY = "sqrts(?:nn|nucleon)?(?:[gt]ev)?"
_ABOUT_ERRORS = ".*(?:global|normali|unc|err|sys).*"
_GLOBAL_ERROR = (
    f"(?=.*(?:global|normali))(?:global|normali[sz]ation|unc|uncertainty|error|syst?|systematic"
    f"|pp|pbpb|auau|mb|pct|{UPSILON}|[123]s)+"
)
_PER_CENT = re.compile(rf"\N{{PLUS-MINUS SIGN}}?({NUMBER})%|\+({NUMBER})%?-({NUMBER})%")
_ABOVE = re.compile(r">|\N{GREATER-THAN OR EQUAL TO}|\\g[te]|\d\s*<\D*$")
_MOST_RAPIDITY = 2.4  # as CMS's data
_SAME_ACCEPTANCE = 0.9  # the share of the yield that a table and the model must have in common
_SAME_ENERGY = 0.02  # relative
_GEV_PER_TEV = 1000


def words(heading: str) -> str:
    """Drop the LaTeX: "$R_{\\rm AA}$" becomes "raa"."""
    markup = r"\\(rm|text|mathrm|it|[lr]angle|left|right|[lr]?vert|mid)"
    return plain_name(re.sub(markup, "", heading.lower()))


def is_a(pattern: str, heading: str) -> bool:
    return bool(re.fullmatch(pattern, words(heading)))


def is_known(qualifier: Qualifier) -> bool:
    kinds = [_REACTION, _ENERGY, RAPIDITY, _ABOUT_ERRORS, *AXES.values()]
    return is_a("|".join(kinds), qualifier.name)


def global_error(qualifiers: Iterable[Qualifier], state: str) -> float | None:
    """Return the global errors in quadrature, as a fraction, if all are plain numbers."""
    parts = []
    for name, value in dict.fromkeys(qualifiers):
        if not is_a(_ABOUT_ERRORS, name):
            continue
        unit = "%" if re.search(r"%|\bpct\b", name, re.I) and "%" not in value else ""
        per_cent = _PER_CENT.fullmatch(re.sub(r"[\s$\\]", "", value) + unit)
        if not per_cent or not is_a(_GLOBAL_ERROR, name) or _states(name) - {state}:
            return None
        parts.append(np.mean([float(side) for side in per_cent.groups() if side]) / 100)
    return float(np.linalg.norm(parts)) if parts else None


def require_state(block: Block, heading: str, state: str) -> None:
    """Raise unless the heading of R_AA, and the reactions, are of this Upsilon alone."""
    if words(heading).count("raa") > 1 or re.search(r"/|ratio|(?<!u)psi", heading, re.I):
        raise QgpTablesError(f"{heading!r} is a ratio, or not of an Upsilon. It cannot be fitted.")
    reactions = [value for name, value in block.qualifiers if is_a(_REACTION, name)]
    for text in [heading, *reactions]:
        if _states(text) - {state}:
            raise QgpTablesError(f"{text!r} is not of the recipe's state, {state}, alone.")
    for reaction in reactions:
        if not _makes(reaction, state):
            raise QgpTablesError(f"{reaction!r} is not of an Upsilon. It cannot be fitted.")
    listed = block.keywords.get("reactions", "").strip()
    is_stated = reactions or _states(heading)
    if listed and not is_stated and not any(_makes(each, state) for each in listed.split("|")):
        raise QgpTablesError(f"Its reactions, {listed!r}, do not include Upsilon({state}).")


def require_selection(block: Block, system: System, axis: str) -> None:
    """Raise unless the energy, the rapidity and the range that is summed over are the model's."""
    energies = block.keywords.get("cmenergies", "").strip()
    listed = [Qualifier("SQRT(S)", energies)] if energies else []
    summed_axis = "centrality" if axis == "pt" else "pt"
    for qualifier in [*block.qualifiers, *listed]:
        if is_a(RAPIDITY, qualifier.name):
            require_mid_rapidity(qualifier)
        elif is_a(_ENERGY, qualifier.name):
            _require_energy(qualifier, system.energy_gev)
        elif is_a(AXES[summed_axis], qualifier.name):
            _require_acceptance(system, summed_axis, *_selected_range(qualifier))


def require_mid_rapidity(qualifier: Qualifier) -> None:
    if max(_selected_range(qualifier)) > _MOST_RAPIDITY:
        raise QgpTablesError(f"It has {qualifier}, but the model holds only at mid-rapidity.")


def _states(text: str) -> set[str]:
    return set(re.findall(r"(\dS)(?![A-Z])", text.upper().replace("\\MATHRM{", "")))


def _makes(reaction: str, state: str) -> bool:
    products = reaction.split("->", 1)[-1]
    names = re.findall(r"[^\W_]+", products)
    is_upsilon = any(is_a(f"{UPSILON}|[123]s", name) for name in names)
    is_other = re.search(r"(?<!u)psi|chi", products, re.I)
    return is_upsilon and not is_other and _states(products) <= {state}


def _numbers(qualifier: Qualifier) -> list[float]:
    numbers = [float(number) for number in re.findall(NUMBER, qualifier.value)]
    if not numbers:
        raise QgpTablesError(f"{qualifier} has no number. Write the paper's figures there.")
    return numbers


def _selected_range(qualifier: Qualifier) -> tuple[float, float]:
    numbers = _numbers(qualifier)
    if len(numbers) > 1:
        return min(numbers), max(numbers)
    return (numbers[0], 100.0) if _ABOVE.search(qualifier.value) else (0.0, numbers[0])


def _require_energy(qualifier: Qualifier, energy_gev: float) -> None:
    readings_gev = np.outer(_numbers(qualifier), [1, _GEV_PER_TEV])
    if not np.isclose(readings_gev, energy_gev, rtol=_SAME_ENERGY).any():
        raise QgpTablesError(f"It has {qualifier}, but its system is at {energy_gev:g} GeV.")


def _require_acceptance(system: System, axis: str, low: float, high: float) -> None:
    if axis == "centrality":
        select = partial(centrality_bin, system)
        top = system.acceptance.centrality_max_percent
    else:
        select = partial(pt_bin, system.spectrum)
        top = system.acceptance.pt_max_gev
    in_both = select(min(low, top), min(high, top)).yields.sum()
    in_either = select(0, max(high, top)).yields.sum()
    if in_both < _SAME_ACCEPTANCE * in_either:
        name = "pT" if axis == "pt" else axis
        raise QgpTablesError(
            f"It selects {name} from {low:g} to {high:g}, outside the model's 0 to {top:g}."
        )
