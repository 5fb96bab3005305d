"""Reads HEPData's CSV and YAML into blocks of cells. It gives no heading a meaning."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from qgptables.core.errors import QgpTablesError
from qgptables.inputs.notes import names_a_scale, units_in
from qgptables.inputs.text import is_comment, read_lines, remark_of, separator_of, split_cells

_METADATA = re.compile(
    r"#: *(table_doi|name|description|data_file|data_license|keyword \w+):(.*)", re.I
)
_DESCRIPTION = re.compile(r'"?#: *description:', re.I)
_DATA_FILE = re.compile(r'"?#: *data_file:', re.I)
_VALUE = re.compile(r"-|[-+<>\N{MINUS SIGN}]? *\.?\d([^a-z]|[de]|to)*", re.I)


class Qualifier(NamedTuple):
    name: str
    value: str

    def __str__(self) -> str:
        return f"{self.name} = {self.value}"


class Row(NamedTuple):
    line: int  # in YAML, its place among the values
    cells: Sequence[str]


@dataclass
class Block:
    """One measured quantity. HEPData's tables can hold several, each with its own qualifiers."""

    source: str
    headings: Sequence[str]
    rows: list[Row] = field(default_factory=list)
    qualifiers: list[Qualifier] = field(default_factory=list)
    keywords: dict[str, str] = field(default_factory=dict)  # of the whole table


def read_blocks(path: Path) -> tuple[list[Block], list[int]]:
    """Return the blocks, and the numbers of the lines of free text, which are not read."""
    lines = read_lines(path)
    if not path.name.lower().endswith((".yaml", ".yml", ".yaml.gz", ".yml.gz")):
        blocks, unread = _csv_blocks(path, lines)
        for number in unread:
            _refuse_telling(path, number, lines[number - 1])
        for row in (row for block in blocks for row in block.rows):
            _refuse_telling(path, row.line, remark_of(lines[row.line - 1]))
        return blocks, unread
    try:
        # This loader builds nothing but strings, lists and dictionaries.
        tables = yaml.load_all("\n".join(lines), yaml.BaseLoader)
        return [block for table in tables if table for block in _yaml_blocks(path, table)], []
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise QgpTablesError(
            f"{path} is not a table in HEPData's YAML ({error}). Download it again."
        ) from error


def _refuse_telling(path: Path, number: int, note: str) -> None:
    if units_in(note) or names_a_scale(note) or re.search(r"(upper|lower) limit", note, re.I):
        raise QgpTablesError(
            f"{path}, line {number}: {note.strip()[:60]!r} would be skipped, but says how to read "
            "the numbers. Put units into the headings, as in 'stat [%] +', and delete the text."
        )


def qualifiers_in(lines: Iterable[str], separator: str = ",") -> list[Qualifier]:
    """Return each line such as "#: CENTRALITY [%],,,0 -- 90"."""
    found = []
    for line in lines:
        if line.lstrip('" ').startswith("#:") and not _METADATA.search(line):
            is_used = separator != " " and separator in line
            name, *values = split_cells(line, separator if is_used else ",")
            value = re.sub(r"(?<=\d),(?=\d)", ".", " ".join(filter(None, values)))
            found.append(Qualifier(name.removeprefix("#:").strip(), value))
    return found


def _csv_blocks(path: Path, lines: Sequence[str]) -> tuple[list[Block], list[int]]:
    blocks: list[Block] = []
    keywords: dict[str, str] = {}
    unread: list[int] = []
    marked: list[str] = []  # the "#:" lines that wait for their block
    header = None  # the number of the last line of text, which heads the next row
    separator = ","
    width = 0  # of the block, while no empty line or qualifier has broken it off
    for number, line in _with_description_joined(lines):
        text = line.strip(' \t,;|"')
        if not text or text.startswith("#:"):
            width = 0
        if metadata := _METADATA.match(text):
            keywords[metadata[1].lower().removeprefix("keyword ")] = metadata[2]
        elif text.startswith("#:"):
            marked.append(line)
        elif is_comment(text):
            unread.append(number)
        elif text and not _is_row(line, width):
            unread.append(number)
            header = number
        elif text:
            if header:
                unread.remove(header)
                separator = separator_of(line)
                headings = _headings(lines[header - 1], separator)
                blocks.append(Block(str(path), headings, keywords=keywords))
                header = None
            if not blocks:
                raise QgpTablesError(
                    f"{path}, line {number} has no header line above it, other than comments."
                )
            blocks[-1].rows.append(Row(number, split_cells(line, separator)))
            blocks[-1].qualifiers += qualifiers_in(marked, separator)
            marked = []
            width = len(blocks[-1].headings)
    if blocks:
        blocks[-1].qualifiers += qualifiers_in(marked, separator)
    return blocks, unread


def _with_description_joined(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """HEPData writes a description with its line breaks, and then the name of the data's file."""
    numbered = enumerate(lines, 1)
    has_file = any(_DATA_FILE.match(line) for line in lines)
    for number, line in numbered:
        if has_file and _DESCRIPTION.match(line):
            rest = takewhile(lambda each: not _DATA_FILE.match(each[1]), numbered)
            yield number, " ".join([line, *(more for _, more in rest)])
        else:
            yield number, line


def _is_row(line: str, width: int) -> bool:
    """A wide line right under a row is one too, however faulty, so that none is dropped."""
    cells = list(filter(None, split_cells(line, separator_of(line))))
    is_value = [bool(_VALUE.fullmatch(cell)) for cell in cells]
    if width and (any(is_value) or len(cells) == width):
        return True
    return any(is_value[:1]) or sum(is_value) > len(cells) / 2


def _headings(line: str, separator: str) -> list[str]:
    """Older exports put headings in single quotes."""
    line = line.replace("'", '"') if line.startswith("'") else line
    return split_cells(line.rstrip(separator), separator)


def _yaml_blocks(path: Path, table: Any) -> Iterator[Block]:
    """Lay each dependent variable out as HEPData's CSV does."""
    keywords = {each["name"]: " | ".join(each["values"]) for each in table.get("keywords", [])}
    for variable in table.get("dependent_variables", []):
        variables = [*table["independent_variables"], variable]
        columns = [column for each in variables for column in _yaml_columns(each)]
        by_row = zip(*(cells for _, cells in columns), strict=True)
        yield Block(
            f"{path}, values",
            [heading for heading, _ in columns],
            [Row(number, cells) for number, cells in enumerate(by_row, 1)],
            [Qualifier(_with_unit(q), str(q["value"])) for q in variable.get("qualifiers", [])],
            keywords,
        )


def _yaml_columns(variable: Any) -> list[tuple[str, list[str]]]:
    points = [_yaml_cells(_with_unit(variable["header"]), point) for point in variable["values"]]
    headings = dict.fromkeys(heading for point in points for heading in point)
    return [(heading, [str(point.get(heading, "-")) for point in points]) for heading in headings]


def _yaml_cells(name: str, point: Any) -> dict[str, str]:
    headings = {"value": name, "low": f"{name} LOW", "high": f"{name} HIGH"}
    cells = {heading: point[key] for key, heading in headings.items() if key in point}
    for number, error in enumerate(point.get("errors", []), 1):
        label = error.get("label", "error")
        if f"{label} +" in cells:
            label = f"{label} {number}"
        sides = error.get("asymerror") or dict.fromkeys(("plus", "minus"), error["symerror"])
        cells |= {f"{label} +": sides["plus"] or "-", f"{label} -": sides["minus"] or "-"}
    return cells


def _with_unit(entry: Any) -> str:
    return f"{entry['name']} [{entry['units']}]" if entry.get("units") else str(entry["name"])
