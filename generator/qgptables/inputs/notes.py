"""Whether skipped text, such as a title or a comment, could say how to read a table's numbers."""

import re
from collections.abc import Mapping, Sequence

from qgptables.core.errors import QgpTablesError
from qgptables.inputs.table import Layout, UserTable, Vocabulary
from qgptables.inputs.text import UNIT, split_heading

_NUMBER = r"[-+]?\d[\d.]*(?:e[-+]?\d+)?"
# In "200 GeV" and "a[fm] = 0.1", the unit is that of one number and not of a column.
_PARAMETER = re.compile(rf"[^\s=]+ *= *{_NUMBER}(?:\s*A?{UNIT}\S*)?", re.IGNORECASE)
_QUANTITY = re.compile(rf"(?<![:\d]){_NUMBER}\s*A?{UNIT}\S*", re.IGNORECASE)
_BARE_UNIT = re.compile(rf"(?<![a-z])(?:{UNIT}|pct\b)", re.IGNORECASE)
_SCALE = re.compile(
    r"\b(?:units? of|rel|relative|fractional|per ?cent|scaled|multiplied|divided|1e-?\d+|10\^)"
    r"(?![a-z])|(?<![\d\w])(?<!\d )[*x\N{MULTIPLICATION SIGN}] ?10|[a-z]\*10",
    re.IGNORECASE,
)
_OF_THE_NUMBERS = re.compile(r"err|uncert|sigma|col|values|units", re.IGNORECASE)
_LEGEND = re.compile(r"\bcol(?:umn)?\.? ?\d|(?<!\S)\d:", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d][^\s,;|:=\[\]\"]*")


def units_in(note: str) -> list[str]:
    """Return the units in a note such as "# [MeV] [%]", in lower case."""
    rest = _QUANTITY.sub("", _PARAMETER.sub("", note.lstrip('#!% \t"')))
    return _BARE_UNIT.findall(rest.lower())


def names_a_scale(note: str) -> bool:
    """Return whether a note is like "# relative errors" or "# (1) (10^-3)"."""
    rest = _PARAMETER.sub("", note)
    has_other_words = re.search(r"[a-z]{2}", _SCALE.sub("", rest), re.IGNORECASE)
    return bool(_SCALE.search(rest) and (_OF_THE_NUMBERS.search(rest) or not has_other_words))


def refuse_telling_notes(table: UserTable, vocabulary: Vocabulary, layout: Layout) -> None:
    """Only the user's own names for the columns, with their units, settle what a note says."""
    used = [vocabulary.meaning(column.name) for column in table.columns]
    for note, line in table.notes.items():
        units = units_in(note)
        if layout.names:
            with_unit = [name for name in layout.names if split_heading(name)[1]]
            is_idle = len(with_unit) >= min(len(units), len(used))
        else:
            stated = [column.unit.lower() for column in table.columns if column.unit]
            repeats = len(stated) == len(used) and all(unit in " ".join(stated) for unit in units)
            names_more = names_a_scale(note) or _differs_from_header(note, used, vocabulary)
            is_idle = (repeats or not units) and not names_more
        if not is_idle:
            raise _refusal(table.source, line, note)
    if not (layout.names or any(used)):
        _require_usual_order(table.source, table.notes, vocabulary)


def _refusal(source: str, line: int, note: str) -> QgpTablesError:
    return QgpTablesError(
        f"{source}, line {line}: {note.strip()[:60]!r} would be skipped, but names a unit or a "
        "column. Name each column with its unit in --columns, as in T[MeV] or error[%]. "
        "If it has no bearing, delete it, or pass --skip-lines."
    )


def _mentioned(note: str, vocabulary: Vocabulary) -> list[str]:
    """Return what the note's words mean, in order. In mu_B/T, that is mu_B."""
    words = [split_heading(word)[0] for word in _WORD.findall(note)]
    meanings = (vocabulary.meaning(w) or vocabulary.meaning(w.partition("/")[0]) for w in words)
    return list(dict.fromkeys(filter(None, meanings)))


def _differs_from_header(note: str, used: Sequence[str | None], vocabulary: Vocabulary) -> bool:
    named = _mentioned(note, vocabulary)
    is_reordered = len(used) > 1 and set(named) == set(used) and named != used
    return is_reordered or bool(set(named) - set(used) - set(vocabulary.idle))


def _require_usual_order(source: str, notes: Mapping[str, int], vocabulary: Vocabulary) -> None:
    """Without a header, a legend such as "# column 1: tau" must list just the usual columns."""
    legend = [note for note in notes if _LEGEND.search(note)]
    if legend and _mentioned(" ".join(legend), vocabulary) != list(vocabulary.usual):
        raise _refusal(source, notes[legend[0]], legend[0])
