"""The one tokeniser of users' text: lines, comments, cells, and headings with their units."""

import csv
import re
import sys
from pathlib import Path

from qgptables.core.errors import QgpTablesError

MAX_BYTES = 300_000_000  # 1000 times of 10,000 samples, as numpy.savetxt writes them, take 260 MB
STANDARD_INPUT = Path("-")

_GLUE = "\N{NO-BREAK SPACE}"
_UNIT = r"(?:[kMGT]eV|(?:1/)?fm|%)(?![a-z])"
# A spreadsheet's error, such as #DIV/0! or #N/A, is faulty data and must not vanish as a comment.
_HASH = r"#(?!N/A\b|[A-Z/0]+[!?])"
_COMMENT = re.compile(rf'[\s"]*(?:{_HASH}|[!%])')
_REMARK = re.compile(rf"(?<=[\d)])\s+(?:{_HASH}|!).*")
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(?:[.,]?\d|nan$|inf(?:inity)?$)|#", re.IGNORECASE)
_SPACE_BETWEEN_NUMBERS = re.compile(r"[\d)] +[-+]?\.?\d")
_PARTS_OF_ONE_CELL = re.compile(rf"\s*\[[^\]]*\]|\s+\(?{_UNIT}|\s+(?:±|\+/?-)\s*", re.IGNORECASE)
_ONE_UNIT = re.compile(rf"\[[^\]]*\]|(?<![a-z])\(?{_UNIT}[^\s,;|]*", re.IGNORECASE)
_ANY_UNIT = re.compile(rf"(?<![a-z]){_UNIT}", re.IGNORECASE)
_HEADINGS = (
    re.compile(r"(.*?)\s*\[(.*)\]"),
    re.compile(rf"(.+?)[\s_/(]+({_UNIT}[^)]*)\)?", re.IGNORECASE),
)


def read_lines(path: Path) -> list[str]:
    """Return the lines of a UTF-8 file, or of standard input for "-"."""
    if path == STANDARD_INPUT:
        content = sys.stdin.buffer.read(MAX_BYTES + 1)
        _require_size(path, len(content))
    else:
        require_file(path)
        content = path.read_bytes()
    try:
        return content.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise QgpTablesError(f"{path} is not text in UTF-8. Save it as CSV UTF-8.") from error


def require_file(path: Path) -> None:
    if path.is_dir() or not path.exists():
        raise QgpTablesError(f"There is no file {path}.")
    _require_size(path, path.stat().st_size)


def _require_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise QgpTablesError(f"{path} is past the limit of {MAX_BYTES // 10**6} MB.")


def is_blank(line: str) -> bool:
    return not line.strip(' \t,;|"')


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def count_units(comment: str) -> int:
    """Return the units in a comment like "# [MeV] [-]" or "# GeV, 1/fm^3", or 0 for any other."""
    content = comment.lstrip('#!% \t"')
    if plain_name(_ONE_UNIT.sub("", content)) not in ("", "unit", "units"):
        return 0
    return sum(bool(_ANY_UNIT.search(each)) for each in _ONE_UNIT.findall(content))


def is_number(cell: str) -> bool:
    """Return whether a cell is meant as a number, be it a faulty one."""
    return bool(_NUMBER.match(cell))


def separator_of(line: str) -> str:
    """Return a line's separator. One that would leave two numbers in a cell is none."""
    line = _without_remark(line)
    if not _SPACE_BETWEEN_NUMBERS.search(re.sub(r'"[^"]*"', "", line)):
        return next((each for each in ";|\t," if each in line), " ")
    return next((each for each in ";|" if each in line), " ")


def split_cells(line: str, separator: str) -> list[str]:
    """Return a line's cells, without a remark at its end. " " stands for any white space."""
    line = _without_remark(line)
    if separator == " ":
        line = _PARTS_OF_ONE_CELL.sub(lambda match: _GLUE.join(["", *match[0].split()]), line)
        line = line.replace("\t", " ").strip(" ")
    try:
        (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise QgpTablesError(f"A line starting {line[:20]!r} is no row of a table.") from error
    return [cell.strip() for cell in cells]


def _without_remark(line: str) -> str:
    may_have_one = "#" in line or "!" in line  # far quicker than the search
    return _REMARK.sub("", line) if may_have_one else line


def split_heading(heading: str) -> tuple[str, str | None]:
    """Return the name and the unit of a heading such as "T [MeV]", "T (MeV)" or "T_MeV"."""
    for pattern in _HEADINGS:
        if match := pattern.fullmatch(heading):
            return match[1], match[2]
    return heading, None


def plain_name(name: str) -> str:
    """Make mu_b, muB and "Mu B" the same name."""
    spelt_out = name.casefold().replace("\N{GREEK SMALL LETTER MU}", "mu")
    return re.sub(r"[\W_]", "", spelt_out.replace("\N{GREEK SMALL LETTER TAU}", "tau"))
