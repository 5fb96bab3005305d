"""What a HEPData block says of its events, and whether the model describes those."""

import re
from collections.abc import Iterable
from functools import partial

import numpy as np

from qgptables.core.errors import QgpTablesError
from qgptables.heavy_quark.data.hepdata import Block, Qualifier
from qgptables.heavy_quark.forward.collision.glauber import centrality_bin
from qgptables.heavy_quark.forward.collision.new_systems import NUCLEI
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.forward.observables import pt_bin
from qgptables.inputs.text import plain_name

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
# These match what `words` returns.
UPSILON = "(?:upsilon|upsi|y)(?:[123]s)?"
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
_PUNCTUATION = re.compile(r"\\([lr]angle|[lr]?vert|mid)|[][()<>|,.:/%^+\-⟨⟩]")
_SIGNED = re.compile(rf"(?:(?<![\d.%])-)?{NUMBER}")  # in 0-5, the dash is no sign
_ARROW = re.compile(r"-+>|\N{RIGHTWARDS ARROW}|\\to\b|\\(?:long)?rightarrow")
_BEAM = "|".join([*NUCLEI, "He", "Ne", "Al", "Kr", "Zr", "Ru", "U"])
_PAIR = re.compile(rf"\b(?:p|d|{_BEAM})[-+\N{{EN DASH}} ]*(?:{_BEAM})\b")
_MARKUP = re.compile(r"\\(?:mathrm|rm|text)|[${}^_\d]")
_ABOVE = re.compile(r">|\N{GREATER-THAN OR EQUAL TO}|\\g[te]|\d\s*<\D*$")
_MOST_RAPIDITY = 2.4  # as CMS's data
_SAME_ACCEPTANCE = 0.9  # the share of the yield that a table and the model must have in common
_SAME_ENERGY = 0.02  # relative
_GEV_PER_TEV = 1000


def words(heading: str) -> str:
    """Drop the LaTeX and the brackets: "$\\langle N_{\\rm part} \\rangle$" becomes "npart"."""
    return plain_name(_PUNCTUATION.sub("", heading.lower()))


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
    reactions = _reactions(block)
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
    low, high = _selected_range(qualifier)
    if not -_MOST_RAPIDITY <= low <= 0 <= high <= _MOST_RAPIDITY:
        raise QgpTablesError(
            f"It has {qualifier}, but the model holds only at mid-rapidity: "
            f"in a range that includes 0 and ends by {_MOST_RAPIDITY}."
        )


def require_beams(block: Block, heading: str, system: System) -> None:
    """Raise unless each place that names the beams has the system's among them."""
    reactions = _reactions(block)
    keywords = block.keywords.get("reactions", "").split("|")
    stated = [
        [_ARROW.split(each)[0] for each in listed if _ARROW.search(each)]
        for listed in (reactions, keywords)
    ]
    if not any(stated):
        texts = " ".join(block.keywords.get(key, "") for key in ("name", "description"))
        stated = [_PAIR.findall(_MARKUP.sub("", texts))]
    for beams in filter(None, [*stated, re.findall("pbpb|auau", words(heading))]):
        if not any(_may_be(each, system.nucleus.mass_number) for each in beams):
            raise QgpTablesError(
                f"It is of {beams[0].strip()}, but its system has two nuclei of mass number "
                f"{system.nucleus.mass_number}. Name a system with its nuclei, or define one."
            )


def _reactions(block: Block) -> list[str]:
    return [value for name, value in block.qualifiers if is_a(_REACTION, name)]


def _may_be(beams: str, mass_number: int) -> bool:
    """An element that we have no figures for can only be a nucleus that the user has defined."""
    match = re.fullmatch(r"([a-z]+)\1", re.sub(r"[^a-z]", "", words(beams)))
    if not match or match[1] in ("p", "d", "e"):
        return False
    known = {symbol.lower(): nucleus.mass_number for symbol, nucleus in NUCLEI.items()}
    if match[1] in known:
        return known[match[1]] == mass_number
    return match[1] in ("a", "nucleus") or mass_number not in known.values()


def _states(text: str) -> set[str]:
    return set(re.findall(r"(\dS)(?![A-Z])", text.upper().replace("\\MATHRM{", "")))


def _makes(reaction: str, state: str) -> bool:
    products = _ARROW.split(reaction, maxsplit=1)[-1]
    names = re.findall(r"[^\W_]+", products)
    is_upsilon = any(is_a(f"{UPSILON}|[123]s", name) for name in names)
    is_other = re.search(r"(?<!u)psi|chi", products, re.I)
    return is_upsilon and not is_other and _states(products) <= {state}


def _numbers(qualifier: Qualifier) -> list[float]:
    ranged = re.sub(r"--\s", "to", qualifier.value.replace("\N{MINUS SIGN}", "-"))
    signed = re.sub(r"\s+(?=-)|(?<=-)\s+", "", ranged)
    numbers = [float(number) for number in _SIGNED.findall(signed)]
    if not numbers:
        raise QgpTablesError(f"{qualifier} has no number. Write the paper's figures there.")
    return numbers


def _selected_range(qualifier: Qualifier) -> tuple[float, float]:
    numbers = _numbers(qualifier)
    if len(numbers) > 1:
        first, *_, last = numbers
        is_dash = last < 0 and last <= first  # as in 0--90
        ends = [first, -last] if is_dash else numbers
        return min(ends), max(ends)
    return (numbers[0], 100.0) if _ABOVE.search(qualifier.value) else (0.0, numbers[0])


def _require_energy(qualifier: Qualifier, energy_gev: float) -> None:
    readings_gev = np.outer(np.abs(_numbers(qualifier)), [1, _GEV_PER_TEV])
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
