"""Reads one R_AA table as HEPData exports it to CSV."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.heavy_quark.collisions import System
from qgptables.inputs.user_table import (
    Column,
    is_comment,
    plain_name,
    read_lines,
    separator_of,
    split_cells,
    with_decimal_points,
)

_NUMBER = r"\d+(?:\.\d*)?"
_RANGE = re.compile(rf"({_NUMBER})\s*%?\s*(?:-+|\N{{EN DASH}}|to)\s*({_NUMBER})", re.IGNORECASE)
_AXES = {
    "centrality": "cent",
    "pt": "pt",
    "n_part": "npart",
}  # in order of preference, with a mark in the heading
_MOST_RAPIDITY = 2.4  # as CMS's data
_SAME_ACCEPTANCE = (
    0.9  # the share of the yield that a table's selection and the model's must have in common
)


def _words(heading: str) -> str:
    """Drop the LaTeX: "$R_{\\rm AA}$" becomes "raa"."""
    return plain_name(
        re.sub(r"\\(rm|text|mathrm|it|langle|rangle|left|right)", "", heading.lower())
    )


def qualifiers(lines: Sequence[str]) -> list[tuple[str, str]]:
    """Return the key and the value of each line such as "#: CENTRALITY [%],,,0 -- 90"."""
    found = []
    for line in (line.strip('"') for line in lines):
        if line.startswith("#:") and not re.match(
            r"#: *(table_doi|name|description|data_file|keyword \w+):", line, re.IGNORECASE
        ):
            key, *values = split_cells(
                line[2:], separator_of(re.sub(r"\$.*?\$", "", line)) or ","
            ) or [""]
            found.append((_words(key), re.sub(r"(?<=\d),(?=\d)", ".", " ".join(values))))
    return found


def global_error(lines: Sequence[str]) -> float:
    """Return, as a fraction, the quadrature sum of the qualifiers that state a global uncertainty."""
    parts = []
    for key, value in qualifiers(lines):
        if "global" in key or "normali" in key:
            numbers = [float(number) for number in re.findall(_NUMBER, value)]
            if not numbers or "%" not in value:
                raise QgpTablesError(
                    f"The global uncertainty {value.strip()!r} is not in per cent. Write it as in 3.2%."
                )
            parts.append(np.mean(numbers) / 100)
    return float(np.linalg.norm(parts))


def read_hepdata(path: Path, system: System) -> dict[str, Any]:
    """Return the fields of a `DataSet` that the file determines."""
    lines = read_lines(path)
    columns = _columns(path, lines)
    names = [_words(column.name) for column in columns]
    at = next(index for index, name in enumerate(names) if "raa" in name)
    raa = columns[at].numbers()
    axis = next(
        (axis for axis, mark in _AXES.items() if any(_marked(name, mark) for name in names[:at])),
        None,
    )
    if axis is None:
        raise QgpTablesError(f"{path} has no column of centrality, pT or N_part before its R_AA.")
    _require_same_selection(path, lines, system, axis)
    low, high = _edges(
        [c for c, name in zip(columns[:at], names, strict=False) if _marked(name, _AXES[axis])]
    )
    if axis == "centrality" and high.max() <= 1:
        raise QgpTablesError(f"{path} has no centrality above 1. Give per cent, not fractions.")

    sides: dict[str, list[Array]] = {}
    for column in columns[at + 1 :]:
        if not re.search(r"[-+]\W*$", column.name):
            raise QgpTablesError(
                f'{path}: the column {column.name!r} is not an error such as "stat +". Remove it.'
            )
        sides.setdefault(_words(column.name), []).append(_error(column, raa))
    errors = {name: np.mean(both, axis=0) for name, both in sides.items()}
    if totals := [
        name for name in errors if re.fullmatch(r"total(err(or)?|unc(ertainty)?)?", name)
    ]:
        errors = {
            name: errors[name]
            for name in errors
            if name in totals or not re.match("stat|sys", name)
        }
    common = [name for name in errors if "global" in name or "norm" in name]
    if len(common) == len(errors):
        raise QgpTablesError(
            f'{path} has no errors. It needs columns such as "stat +" and "stat -" after R_AA.'
        )
    fractions = [np.abs(errors.pop(name)).sum() / np.abs(raa).sum() for name in common]
    return {
        "axis": axis,
        "low": low.tolist(),
        "high": high.tolist(),
        "raa": raa.tolist(),
        "error": np.linalg.norm(list(errors.values()), axis=0).tolist(),
        "global_error": float(np.linalg.norm([global_error(lines), *fractions])),
    }


def _marked(name: str, mark: str) -> bool:
    return name.startswith(mark) or (mark != "pt" and mark in name)


def _columns(path: Path, lines: Sequence[str]) -> list[Column]:
    content = [
        (number, line)
        for number, line in enumerate(lines, 1)
        if line.strip(' \t,;|"') and not is_comment(line)
    ]
    headers = [
        i for i, (_, line) in enumerate(content) if separator_of(line) and "raa" in _words(line)
    ]
    if not headers:
        raise QgpTablesError(
            f"{path} has no header line with a column of R_AA. Export the table from HEPData as CSV."
        )
    number, header = content[headers[-1]]
    if any(re.match(r'[\s"]*\d[\d.]*"?[,;\t]', line) for _, line in content[: headers[-1]]):
        raise QgpTablesError(
            f"{path} holds more than one table. Put the one from line {number} on in a file of its own."
        )
    separator = separator_of(re.sub(r"\$.*?\$", "", header))
    headings = split_cells(
        header.replace("'", '"') if header.startswith("'") else header, separator
    )
    rows = [(number, split_cells(line, separator)) for number, line in content[headers[-1] + 1 :]]
    for number, cells in rows:
        if len(cells) != len(headings):
            raise QgpTablesError(
                f"{path}, line {number}: {len(cells)} values stand under {len(headings)} headings."
            )
    if not rows:
        raise QgpTablesError(f"{path} has a header but no rows.")
    origins = [f"{path}, line {number}" for number, _ in rows]
    by_column = zip(*with_decimal_points([cells for _, cells in rows], path), strict=True)
    return [
        Column(heading, None, cells, origins)
        for heading, cells in zip(headings, by_column, strict=True)
    ]


def _edges(columns: Sequence[Column]) -> tuple[Array, Array]:
    low, high = ([c for c in columns if _words(c.name).endswith(end)] for end in ("low", "high"))
    if low and high:
        return low[0].numbers(), high[0].numbers()
    if all(ranges := [_RANGE.match(cell) for cell in columns[0].cells]):
        low_edges, high_edges = np.array(
            [match.groups() for match in ranges if match], dtype=float
        ).T
        return low_edges, high_edges
    return columns[0].numbers(), columns[0].numbers()


def _error(column: Column, raa: Array) -> Array:
    """HEPData writes "-" where a point lacks this error, and may give per cent."""
    cells = ["0" if cell in ("-", "") else cell.removesuffix("%") for cell in column.cells]
    scale = np.where([cell.endswith("%") for cell in column.cells], raa / 100, 1)
    return np.abs(Column(column.name, None, cells, column.origins).numbers() * scale)


def _require_same_selection(path: Path, lines: Sequence[str], system: System, axis: str) -> None:
    """The model integrates over one range of pT, or of centrality, per system."""
    energies = re.findall(r"keyword cmenergies:(.*)", "\n".join(lines), re.IGNORECASE)
    for key, value in [*qualifiers(lines), *(("sqrts", value) for value in energies)]:
        numbers = [float(number) for number in re.findall(_NUMBER, value)]
        if (
            re.fullmatch(r"(abs)?(y|yrap|rapidity)(cms?|lab)?", key)
            and max(numbers, default=0) > _MOST_RAPIDITY
        ):
            raise QgpTablesError(
                f"{path} is at rapidity {value.strip()}, but the model holds only at mid-rapidity."
            )
        if (
            key.startswith("sqrts")
            and numbers
            and not any(
                abs(n * f / system.sqrt_s_gev - 1) < 0.02 for n in numbers for f in (1, 1000)
            )
        ):
            raise QgpTablesError(
                f"{path} is at sqrt(s) = {value.strip()}, but its system is at {system.sqrt_s_gev:g} GeV."
            )
        what, select, top = (
            ("cent", system.centrality_bin, system.centrality_max)
            if axis == "pt"
            else ("pt", system.pt_bin, system.pt_max_gev)
        )
        if key.startswith(what) and numbers:
            low, high = (
                numbers[:2]
                if len(numbers) > 1
                else (numbers[0], 100.0)
                if ">" in value
                else (0.0, numbers[0])
            )
            shared, either = (
                select(*edges)[1].sum()
                for edges in [(min(low, top), min(high, top)), (0, max(high, top))]
            )
            if shared < _SAME_ACCEPTANCE * either:
                name = "centrality" if axis == "pt" else "pT"
                raise QgpTablesError(
                    f"{path} selects {name} from {low:g} to {high:g}, outside the model's 0 to {top:g}."
                )
