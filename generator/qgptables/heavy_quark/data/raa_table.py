"""Takes one set of R_AA from a user's HEPData table, and says what it took."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.spec import Keys, Many
from qgptables.heavy_quark.data import qualifiers
from qgptables.heavy_quark.data.hepdata import Block, Qualifier, read_blocks
from qgptables.heavy_quark.data.qualifiers import AXES, NUMBER, RAPIDITY, UPSILON, is_a
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.forward.observables import Upsilon
from qgptables.inputs.column import Column

_RAA = f"(?:{UPSILON}|[123]s)?(?:raa|rpbpb|rauau|nuclearmodificationfactor)(?:{UPSILON}|[123]s)?"
_EDGES = {"low": "(?:low|lo|min)", "high": "(?:high|hi|max)"}
_EDGE = f"(?:{'|'.join(_EDGES.values())})"
_UNIT = "(?:pct|gevc?)?"
_ROLES = (
    {"raa": _RAA}
    | AXES
    | {
        f"{axis}_{edge}": name + ending + _UNIT
        for axis, name in AXES.items()
        for edge, ending in _EDGES.items()
    }
)
_ERROR = "(?:err|error|unc|uncertainty)?(?:pct)?"
_STAT = f"stat(?:istical)?{_ERROR}"
_SYS = "(?:syst?|systematic)"
_PLAIN_SYS = f"{_SYS}(?:uncorr|uncorrelated)?{_ERROR}"
# Each kind of total, and the errors that it contains.
_TOTALS = {f"total{_ERROR}": "(?:stat|sys).*", f"(?:{_SYS}total|total{_SYS}){_ERROR}": "sys.*"}
_ROUNDING = 1.1  # by this factor, rounded parts can exceed their total
_SIDE = re.compile(r"[\s_]*[-+\N{MINUS SIGN}]$")
_RANGE = re.compile(rf"({NUMBER})\s*%?\s*(?:-+|\N{{EN DASH}}|to)\s*({NUMBER})\s*%?", re.I)

_Role = Literal[
    "raa",
    "centrality",
    "centrality_low",
    "centrality_high",
    "pt",
    "pt_low",
    "pt_high",
    "n_part",
]
# By heading. An error's "+" and "-" columns stand under the heading that they share.
_Columns = dict[str, list[Column]]


class RaaFile(Keys):
    """A table in HEPData's CSV or YAML. A release stores its numbers in place of these keys."""

    file: str
    """The path of the table, from the recipe's folder."""
    system: str
    """The name of its collision system."""
    state: Upsilon
    """The Upsilon state that was measured."""
    name: str | None = None
    """The set's name in plots and checks."""
    block: PositiveInt | None = None
    """Which measured quantity to fit, counted from 1. Needed if several blocks hold R_AA."""
    rows: Many[PositiveInt] | None = Field(None, min_length=1)
    """Which rows of the block to fit, counted from 1."""
    global_error: float | None = None
    """The error that scales all points alike, as a fraction. Needed, even if it is 0, unless the
    file states it as a plain number."""
    columns: dict[_Role, str] = Field(default_factory=dict)
    """Headings that are not known names."""
    point_errors: Many[str] = ()
    """Further error columns that are independent from point to point."""
    common_errors: Many[str] = ()
    """Error columns that move all points together."""
    skip: Many[str] = ()
    """Columns and qualifiers to leave out."""


def read_raa_table(path: Path, wanted: RaaFile, system: System) -> tuple[dict[str, Any], list[str]]:
    """Return the fields of a `DataSet`, and lines that say what was read and what was not."""
    blocks, unread = read_blocks(path)
    try:
        number = _block_number(blocks, wanted)
        block = blocks[number - 1]
        rows = _row_numbers(block, wanted)
        fields, used = _read_block(block, rows, wanted, system)
    except QgpTablesError as error:
        raise QgpTablesError(f"{path}: {str(error).removeprefix(f'{path}, ')}") from error
    skipped: dict[str, Sequence[object]] = {
        "blocks": [n for n in range(1, len(blocks) + 1) if n != number],
        "rows": [n for n in range(1, len(block.rows) + 1) if n not in rows],
        "columns": [repr(label) for label in _labels(block) if label not in used],
        "qualifiers": [repr(q.name) for q in block.qualifiers if not qualifiers.is_known(q)],
        "free text in lines": unread,
        "the table's": ["description"] if "description" in block.keywords else [],
    }
    return fields, [
        f"Read {path}: block {number} of {len(blocks)}, {len(rows)} of {len(block.rows)} rows",
        "  columns: " + ", ".join(f"{label!r} as {role}" for label, role in used.items()),
        *(f"  qualifier: {qualifier}" for qualifier in block.qualifiers),
        *(f"  skipped: {kind} {_listed(items)}" for kind, items in skipped.items() if items),
    ]


def _read_block(
    block: Block, rows: Sequence[int], wanted: RaaFile, system: System
) -> tuple[dict[str, Any], dict[str, str]]:
    """Return the fields, and the role of each heading that went into them."""
    columns = _columns(block, rows)
    _require_names_exist(block, wanted)
    labels = _labels_by_role(block, wanted)
    if "raa" not in labels:
        raise QgpTablesError(_no_raa([block]))
    qualifiers.require_state(block, labels["raa"], wanted.state)
    qualifiers.require_beams(block, labels["raa"], system)
    axis = next((axis for axis in AXES if {axis, f"{axis}_low"} & set(labels)), None)
    if axis is None:
        raise QgpTablesError(
            "It has no column of centrality, pT or N_part. If one has another heading, "
            'name it as in columns.pt = "HEADING".'
        )
    qualifiers.require_selection(block, system, axis)
    edges = [role for role in (f"{axis}_low", f"{axis}_high") if role in labels] or [axis]
    low, high = _bins(axis, [_only(columns[labels[role]]) for role in edges], rows)
    if _unit(labels["raa"]) == "%":
        raise QgpTablesError(
            f"{labels['raa']!r} is in per cent. Give R_AA and its errors as ratios."
        )
    raa = _only(columns[labels["raa"]]).numbers()

    # A bin's centre and its N_part only repeat what its edges say.
    settled = [label for role, label in labels.items() if role.startswith((axis, "raa", "n_part"))]
    rest = {label: each for label, each in columns.items() if label not in settled}
    rapidity = [label for label in rest if is_a(RAPIDITY + _EDGE, label)]
    rapidity = rapidity or [label for label in rest if is_a(RAPIDITY, label)]
    for cells in zip(*(rest[label][0].cells for label in rapidity), strict=True):
        qualifiers.require_mid_rapidity(Qualifier(rapidity[0], " to ".join(cells)))
    rest = {label: each for label, each in rest.items() if label not in wanted.skip}
    errors = _point_errors(rest, raa, wanted)
    _require_known_qualifiers(block, wanted)

    used = {labels[role]: role for role in [*edges, "raa"]}
    used |= dict.fromkeys(errors, "error") | dict.fromkeys(wanted.common_errors, "common error")
    common = [_shift(columns[label], raa).tolist() for label in wanted.common_errors]
    return {
        "axis": axis,
        "low": low.tolist(),
        "high": high.tolist(),
        "raa": raa.tolist(),
        "error": np.linalg.norm(list(errors.values()), axis=0).tolist(),
        "global_error": _global_error(block, wanted),
        "common_errors": common,
    }, used


def _block_number(blocks: Sequence[Block], wanted: RaaFile) -> int:
    if wanted.block:
        if wanted.block > len(blocks):
            raise QgpTablesError(f"There is no block {wanted.block}; it has {len(blocks)}.")
        return wanted.block
    with_raa = {
        number: block
        for number, block in enumerate(blocks, 1)
        if any(_role(label, wanted) == "raa" for label in _labels(block))
    }
    if not with_raa:
        raise QgpTablesError(_no_raa(blocks))
    if len(with_raa) > 1:
        choices = "".join(
            f"\n  block = {number}: {_listed([*_labels(block), *block.qualifiers])}"
            for number, block in with_raa.items()
        )
        raise QgpTablesError(f"Several blocks hold R_AA. Choose one in the recipe:{choices}")
    return min(with_raa)


def _no_raa(blocks: Sequence[Block]) -> str:
    labels = dict.fromkeys(label for block in blocks for label in _labels(block))
    if not labels:
        return "It has no rows under a header line. Export the table from HEPData as CSV or YAML."
    return (
        f"It has no column of R_AA among {_listed(map(repr, labels))}. A ratio of states, or "
        "another particle, cannot be fitted. If an Upsilon's R_AA has another heading, "
        'name it as in columns.raa = "HEADING".'
    )


def _row_numbers(block: Block, wanted: RaaFile) -> list[int]:
    """HEPData writes "-" for a bin that only another quantity of the table has."""
    of_raa = [i for i, heading in enumerate(block.headings) if _role(heading, wanted) == "raa"]
    held = [
        number
        for number, row in enumerate(block.rows, 1)
        if not of_raa or list(row.cells[of_raa[0] :][:1]) != ["-"]
    ]
    rows = sorted(set(wanted.rows or held))
    if not rows or rows[-1] > len(block.rows):
        raise QgpTablesError(f"The block has only {len(held)} rows with a value.")
    return rows


def _labels(block: Block) -> list[str]:
    return list(dict.fromkeys(_SIDE.sub("", heading) for heading in block.headings if heading))


def _columns(block: Block, rows: Sequence[int]) -> _Columns:
    chosen = [block.rows[number - 1] for number in rows]
    width = len(block.headings)
    for row in chosen:
        if len(row.cells) < width or any(row.cells[width:]):
            raise QgpTablesError(
                f"line {row.line} has {len(row.cells)} cells under {width} headings."
            )
    for heading, count in Counter(block.headings).items():
        if heading and count > 1:
            raise QgpTablesError(f"The heading {heading!r} stands twice. Rename one.")
    columns: _Columns = {}
    for index, heading in enumerate(block.headings):
        cells = [row.cells[index] for row in chosen]
        if block.keywords and _SIDE.search(heading):  # HEPData's own, with a one-sided error
            cells = [cell or "-" for cell in cells]
        if not heading and index and any(cells):
            raise QgpTablesError(f"Column {index + 1} has no heading. Give it one.")
        column = Column(heading, cells, _unit(heading), block.source, [row.line for row in chosen])
        columns.setdefault(_SIDE.sub("", heading), []).append(column)
    columns.pop("", None)  # empty, or the row index that pandas writes first
    return columns


def _unit(heading: str) -> str | None:
    if re.search(r"%|(?<![a-z])pct\b", heading, re.I):
        return "%"
    bracketed = re.search(r"\[(.*)\]|\((\W*(?:[kMGT]eV|\d+[e^]).*)\)", heading, re.I)
    return (bracketed[1] or bracketed[2]) if bracketed else None


def _require_names_exist(block: Block, wanted: RaaFile) -> None:
    named = [*wanted.columns.values(), *wanted.point_errors, *wanted.common_errors]
    qualifier_names = [qualifier.name for qualifier in block.qualifiers]
    named += [name for name in wanted.skip if name not in qualifier_names]
    for name in named:
        if name not in _labels(block):
            raise QgpTablesError(f"It has no {name!r}, only {_listed(map(repr, _labels(block)))}.")
        if named.count(name) > 1:
            raise QgpTablesError(f"The recipe names {name!r} twice. Give it one use.")


def _role(label: str, wanted: RaaFile) -> str | None:
    if label in wanted.skip:
        return None
    named = (role for role, heading in wanted.columns.items() if heading == label)
    known = (role for role in _ROLES if role not in wanted.columns and is_a(_ROLES[role], label))
    return next(named, None) or next(known, None)


def _labels_by_role(block: Block, wanted: RaaFile) -> dict[str, str]:
    labels: dict[str, str] = {}
    for label in _labels(block):
        if (role := _role(label, wanted)) and labels.setdefault(role, label) != label:
            raise QgpTablesError(
                f"Both {labels[role]!r} and {label!r} give {role}. Keep one, with its own errors."
            )
    return labels


def _only(sides: Sequence[Column]) -> Column:
    if len(sides) > 1:
        raise QgpTablesError(f"{sides[-1].name!r} is not an error such as 'stat +'. Rename it.")
    return sides[0]


def _bins(axis: str, edges: Sequence[Column], rows: Sequence[int]) -> tuple[Array, Array]:
    first = edges[0]
    ranges = [_RANGE.fullmatch(cell.replace(",", ".")) for cell in first.cells]
    if len(edges) == 1 and all(ranges):
        edges = [replace(first, cells=[each[end] for each in ranges if each]) for end in (1, 2)]
    elif len(edges) == 1 and is_a(f".*{_EDGE}{_UNIT}", first.name):
        raise QgpTablesError(f"{first.name!r} is one edge of the bins. Give the other too.")
    unit = {"pt": "GeV", "centrality": "%", "n_part": "1"}[axis]
    low, high = edges[0].numbers(unit), edges[-1].numbers(unit)
    if axis == "centrality" and high.max() <= 1:
        raise QgpTablesError("It has no centrality above 1. Give per cent, not fractions.")
    for i, j in combinations(range(len(rows)), 2):
        is_repeated = (low[i], high[i]) == (low[j], high[j])
        if is_repeated or (low[i] < high[j] and low[j] < high[i]):
            raise QgpTablesError(
                f"The bins of rows {rows[i]} and {rows[j]} overlap, so their events would count "
                "twice. List bins that do not in the recipe's rows, as in rows = [1, 2]."
            )
    return low, high


def _point_errors(columns: _Columns, raa: Array, wanted: RaaFile) -> dict[str, Array]:
    """Return the errors to add in quadrature. Raise if any column is left without a use."""
    labels = [label for label in columns if label not in wanted.common_errors]
    for total, parts in _TOTALS.items():
        for label in [label for label in labels if is_a(total, label)]:
            contained = [each for each in columns if each != label and is_a(parts, each)]
            _require_parts(label, contained, columns, raa, wanted)
            labels = [each for each in labels if each not in contained]
    known = [_STAT, _PLAIN_SYS, *_TOTALS, *([_ERROR] if len(labels) == 1 else [])]
    for label in labels:
        if label not in wanted.point_errors and not is_a("|".join(known), label):
            raise QgpTablesError(
                f"The column {label!r} is not known. If it is an error, list it in the recipe's "
                "point_errors or, if all points share it, in common_errors; it must be absolute or "
                "marked with %. If it is no error and selects no events, list it in skip."
            )
    for kind in known:
        alike = [each for each in labels if is_a(kind, each) and each not in wanted.point_errors]
        if len(alike) > 1:
            raise QgpTablesError(
                f"{_listed(map(repr, alike))} may be the two sides of one error. If so, head them "
                "as in 'stat +' and 'stat -'. If not, list them in the recipe's point_errors."
            )
    if not labels:
        raise QgpTablesError("It has no errors, such as the columns 'stat +' and 'stat -'.")
    return {label: _size(columns[label], raa) for label in labels}


def _require_parts(
    total: str, parts: Collection[str], columns: _Columns, raa: Array, wanted: RaaFile
) -> None:
    is_named = set(parts) & {*wanted.point_errors, *wanted.common_errors}
    summed = [part for part in parts if not is_a("|".join(_TOTALS), part)]
    in_quadrature = np.sqrt(sum(_size(columns[part], raa) ** 2 for part in summed))
    if is_named or (in_quadrature > _ROUNDING * _size(columns[total], raa)).any():
        raise QgpTablesError(
            f"{total!r} cannot stand for {_listed(map(repr, parts))}. "
            "If these are all its parts, list it in the recipe's skip, so that each counts alone."
        )


def _signed(column: Column, raa: Array) -> Array:
    """HEPData writes "-" where a point lacks this error, and may give per cent."""
    cells = ["0" if cell == "-" else cell for cell in column.cells]
    is_share = [column.unit == "%" or cell.endswith("%") for cell in cells]
    return replace(column, cells=cells).numbers() * np.where(is_share, raa, 1)


def _size(sides: Sequence[Column], raa: Array) -> Array:
    return np.mean([np.abs(_signed(side, raa)) for side in sides], axis=0)


def _shift(sides: Sequence[Column], raa: Array) -> Array:
    """Return a common error as fractions. Its sign says which points move against the others."""
    if not raa.all():
        raise QgpTablesError("A common error is a fraction of R_AA, which is 0 in one row.")
    up, *down = (_signed(side, raa) for side in sides)
    return np.copysign(_size(sides, raa), np.where(up != 0, up, -sum(down))) / raa


def _require_known_qualifiers(block: Block, wanted: RaaFile) -> None:
    for qualifier in block.qualifiers:
        if not qualifiers.is_known(qualifier) and qualifier.name not in wanted.skip:
            raise QgpTablesError(
                f"The qualifier {qualifier} is not known. The model describes all Upsilons at "
                f"mid-rapidity. If it does not narrow these, add skip = [{qualifier.name!r}]."
            )


def _global_error(block: Block, wanted: RaaFile) -> float:
    if wanted.global_error is not None:
        return wanted.global_error
    stated = qualifiers.global_error(block.qualifiers, wanted.state)
    if stated is None:
        raise QgpTablesError(
            "It does not state its global error as a plain number. Look it up in the table's "
            "description or the paper, and give the recipe's global_error: 0.08 for 8%, or 0 if "
            "there is none beyond common_errors."
        )
    return stated


def _listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))
