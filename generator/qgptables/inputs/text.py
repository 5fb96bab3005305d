"""The one tokeniser of users' text: lines, comments, cells, and headings with their units."""

import csv
import gzip
import re
import sys
import unicodedata
import zlib
from pathlib import Path

from qgptables.core.errors import QgpTablesError

MAX_BYTES = 300_000_000  # 1000 times of 10,000 samples, as numpy.savetxt writes them, take 260 MB
STANDARD_INPUT = Path("-")
MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a")

_GLUE = "\N{NO-BREAK SPACE}"
UNIT = r"(?:[kMGT]eV|(?:1/)?fm|%)(?![a-z])"  # how one starts, where no brackets mark it
# A spreadsheet's error, such as #DIV/0! or #N/A, is faulty data and must not vanish as a comment.
_HASH = r"#(?!N/A\b|[A-Z/0]+[!?]|(?:#+|[A-Z]+)[,;\t]-?\d)"
_COMMENT = re.compile(rf'[\s"]*(?:{_HASH}|[!%])')
_REMARK = re.compile(rf"(?<=[\d)\]])\s+(?:{_HASH}|!).*")
_NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(?:[.,]?\d|nan$|inf(?:inity)?$)|#|n/?a$", re.IGNORECASE)
_SPACE_BETWEEN_NUMBERS = re.compile(r"[\d)] +[-+]?\.?\d")
_PARTS_OF_ONE_CELL = re.compile(rf"\s*\[[^\]]*\]|\s+\(?{UNIT}|\s+(?:±|\+/?-)\s*", re.IGNORECASE)
_BARE_NUMBERS = re.compile(r"[-+.0-9eE \t]*")
_BARE_WORDS = re.compile(r"[-+.0-9a-zA-Z_]*")
_HEADINGS = (
    re.compile(r"(.*?)\s*\[(.*)\]"),
    re.compile(rf"(.+?)(?:[\s_/(]+|(?=%))({UNIT}[^)]*)\)?", re.IGNORECASE),
)
_STYLE = re.compile(r"\\(?:mathrm|mathit|rm|it|text|left|right|[,;!])|[\s_\\${}]|(?<=[a-z])\.")
_GREEK = "GREEK SMALL LETTER "


def read_lines(path: Path) -> list[str]:
    """Return the lines of a UTF-8 file, which may be a .gz, or of standard input for "-"."""
    try:
        if path == STANDARD_INPUT:
            content = sys.stdin.buffer.read(MAX_BYTES + 1)
        else:
            require_file(path)
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        _require_size(path, len(content))
        return content.decode("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise QgpTablesError(f"{path} is not text in UTF-8. Save it as CSV UTF-8.") from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise QgpTablesError(f"{path} is not a whole gzip file. Copy it again.") from error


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


def remark_of(line: str) -> str:
    """Return what follows a line's cells."""
    may_have_one = "#" in line or "!" in line  # far quicker than the search
    match = _REMARK.search(line) if may_have_one else None
    return match[0] if match else ""


def is_number(cell: str) -> bool:
    """Return whether a cell is meant as a number, be it a faulty one."""
    return bool(_NUMBER.match(cell))


def separator_of(line: str) -> str:
    """Return a line's separator. One that would leave two numbers in a cell is none."""
    line = line.removesuffix(remark_of(line))
    if not _SPACE_BETWEEN_NUMBERS.search(re.sub(r'"[^"]*"', "", line)):
        return next((each for each in ";|\t," if each in line), " ")
    return next((each for each in ";|" if each in line), " ")


def split_cells(line: str, separator: str) -> list[str]:
    """Return a line's cells, without a remark at its end. " " stands for any white space."""
    line = line.removesuffix(remark_of(line))
    if separator == " ":
        line = _PARTS_OF_ONE_CELL.sub(lambda match: _GLUE.join(["", *match[0].split()]), line)
        line = line.replace("\t", " ").strip(" ")
    try:
        (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
    except csv.Error as error:
        raise QgpTablesError(f"A line starting {line[:20]!r} is no row of a table.") from error
    return [cell.strip() for cell in cells]


def simple_rows(lines: list[str], separator: str) -> list[list[str]] | None:
    """Return what `split_cells` gives, far sooner, if these lines need none of its care."""
    content = "".join(lines)
    if separator == " ":
        are_numbers = _BARE_NUMBERS.fullmatch(content) and "+-" not in content
        return [line.split() for line in lines] if are_numbers else None
    are_words = _BARE_WORDS.fullmatch(content.replace(separator, ""))
    return [line.split(separator) for line in lines] if are_words else None


def split_heading(heading: str) -> tuple[str, str | None]:
    """Return the name and the unit of a heading such as "T [MeV]", "T (MeV)" or "T_MeV"."""
    for pattern in _HEADINGS:
        if match := pattern.fullmatch(heading):
            return match[1], match[2]
    return heading, None


def plain_name(name: str) -> str:
    r"""Make mu_b, muB, "Mu B" and $\mu_{\rm B}$ the same name. Any other sign stays."""
    letters = [
        unicodedata.name(letter, "").partition(_GREEK)[2].lower() or letter
        for letter in name.casefold()
    ]
    return _STYLE.sub("", "".join(letters))
