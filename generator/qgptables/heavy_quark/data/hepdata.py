"""Reads one R_AA table as HEPData exports it to CSV."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.heavy_quark.forward.glauber import centrality_bin
from qgptables.heavy_quark.forward.observables import pt_bin
from qgptables.heavy_quark.forward.systems import System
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
# In order of preference, each with the mark that its heading has.
_AXES = {"centrality": "cent", "pt": "pt", "n_part": "npart"}
_MOST_RAPIDITY = 2.4  # as CMS's data
_SAME_ACCEPTANCE = 0.9  # the share of the yield that a table and the model must have in common
_SAME_ENERGY = 0.02  # relative
_GEV_PER_TEV = 1000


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
    """Return the global uncertainties that the qualifiers state, in quadrature, as a fraction."""
    parts = []
    for key, value in qualifiers(lines):
        if "global" in key or "normali" in key:
            numbers = [float(number) for number in re.findall(_NUMBER, value)]
            if not numbers or "%" not in value:
                raise QgpTablesError(
                    f"The global uncertainty {value.strip()!r} is not in per cent. "
                    "Write it as in 3.2%."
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

    errors = _errors(path, columns[at + 1 :], raa)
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


def _errors(path: Path, columns: Sequence[Column], raa: Array) -> dict[str, Array]:
    """Return each kind of error, averaged over its sides. A total replaces stat and sys."""
    sides: dict[str, list[Array]] = {}
    for column in columns:
        if not re.search(r"[-+]\W*$", column.name):
            raise QgpTablesError(
                f'{path}: the column {column.name!r} is not an error such as "stat +". Remove it.'
            )
        sides.setdefault(_words(column.name), []).append(_error(column, raa))
    has_total = any(re.fullmatch(r"total(err(or)?|unc(ertainty)?)?", name) for name in sides)
    return {
        name: np.mean(both, axis=0)
        for name, both in sides.items()
        if not (has_total and re.match("stat|sys", name))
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
            f"{path} has no header line with a column of R_AA. "
            "Export the table from HEPData as CSV."
        )
    number, header = content[headers[-1]]
    if any(re.match(r'[\s"]*\d[\d.]*"?[,;\t]', line) for _, line in content[: headers[-1]]):
        raise QgpTablesError(
            f"{path} holds more than one table. "
            f"Put the one from line {number} on in a file of its own."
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
    other_axis = "centrality" if axis == "pt" else "pt"
    for key, value in [*qualifiers(lines), *(("sqrts", value) for value in energies)]:
        numbers = [float(number) for number in re.findall(_NUMBER, value)]
        if not numbers:
            continue
        is_rapidity = re.fullmatch(r"(abs)?(y|yrap|rapidity)(cms?|lab)?", key)
        if is_rapidity and max(numbers) > _MOST_RAPIDITY:
            raise QgpTablesError(
                f"{path} is at rapidity {value.strip()}, but the model holds only at mid-rapidity."
            )
        if key.startswith("sqrts") and not _names_energy(numbers, system.energy_gev):
            raise QgpTablesError(
                f"{path} is at sqrt(s) = {value.strip()}, "
                f"but its system is at {system.energy_gev:g} GeV."
            )
        if key.startswith(_AXES[other_axis]):
            _require_same_acceptance(path, system, other_axis, *_selected_range(numbers, value))


def _names_energy(numbers: Sequence[float], energy_gev: float) -> bool:
    readings_gev = [number * unit for number in numbers for unit in (1, _GEV_PER_TEV)]
    return any(abs(reading / energy_gev - 1) < _SAME_ENERGY for reading in readings_gev)


def _selected_range(numbers: Sequence[float], text: str) -> tuple[float, float]:
    if len(numbers) > 1:
        return numbers[0], numbers[1]
    return (numbers[0], 100.0) if ">" in text else (0.0, numbers[0])


def _require_same_acceptance(
    path: Path, system: System, axis: str, low: float, high: float
) -> None:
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
            f"{path} selects {name} from {low:g} to {high:g}, outside the model's 0 to {top:g}."
        )
