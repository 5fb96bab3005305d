"""The layouts of hadron lists: SMASH's particles.txt, iSS's pdg.dat, and Thermal-FIST's."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, Self

from qgptables.core.errors import QgpTablesError
from qgptables.inputs import text

Format = Literal["SMASH", "iSS", "Thermal-FIST"]

_FIRST_HADRON_CODE = 100
_FIRST_NUCLEUS_CODE = 10**9
_DOWN, _UP, _STRANGE = 1, 2, 3
_PARITIES = ("+", "-")
_ISS_CELLS = 12
_ISS_DECAY_CELLS = 8
_THERMAL_FIST_CELLS = 14
_NOT_HADRONS = "leptons and gauge bosons"
_NUCLEI = "nuclei"
_HEAVY = "with charm or bottom"


class Line(NamedTuple):
    path: Path
    number: int
    cells: list[str]

    def fault(self, cause: str) -> QgpTablesError:
        return QgpTablesError(f"{self.path}, line {self.number}: {cause}.")

    def real(self, column: int, meaning: str) -> float:
        cell = self.cells[column]
        try:
            value = float(cell)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.fault(f"{meaning} should be a number, not {cell!r}")
        return value

    def whole(self, column: int, meaning: str) -> int:
        value = self.real(column, meaning)
        if not value.is_integer():
            raise self.fault(f"{meaning} should be a whole number, not {self.cells[column]!r}")
        return int(value)

    def require_cells(self, count: int, meaning: str) -> None:
        if len(self.cells) != count:
            raise self.fault(f"{meaning} has {count} columns, but this has {len(self.cells)}")


@dataclass(frozen=True)
class Particle:
    line: Line
    code: int
    mass_gev: float
    degeneracy: int
    charges: tuple[int, ...]  # B, Q, S
    implies_antiparticle: bool
    dropped_as: str | None  # why it is no part of the gas

    def antiparticle(self) -> Self:
        return replace(self, code=-self.code, charges=tuple(-each for each in self.charges))


def read_particles(path: Path, stated: Format | None) -> tuple[Format, list[Particle]]:
    """Return a file's format, and the particles that it spells out."""
    lines = _lines(path)
    layout = stated or _format_of(lines[0])
    return layout, list(_READERS[layout](iter(lines)))


def read_chosen(path: Path) -> dict[int, Line]:
    """Return the codes in one of iSS's chosen-particles files."""
    chosen: dict[int, Line] = {}
    for line in _lines(path):
        if len(line.cells) > 1:
            raise line.fault("a file of chosen particles has one PDG code a line")
        code = line.whole(0, "the PDG code")
        if code in chosen:
            raise line.fault(f"{code} is a duplicate of line {chosen[code].number}. Remove one")
        chosen[code] = line
    return chosen


def _lines(path: Path) -> list[Line]:
    lines = []
    for number, whole_line in enumerate(text.read_lines(path), start=1):
        line = whole_line.partition("#")[0]
        if not (text.is_blank(line) or text.is_comment(line)):
            cells = text.split_cells(line, text.separator_of(line))
            lines.append(Line(path, number, [cell for cell in cells if cell]))
    if not lines:
        raise QgpTablesError(f"{path} lists no particles.")
    return lines


def _format_of(first: Line) -> Format:
    """No line fits two formats, and a reader holds every line to its own."""
    if _has_parity(first):
        return "SMASH"
    if len(first.cells) == _ISS_CELLS:
        return "iSS"
    if len(first.cells) == _THERMAL_FIST_CELLS:
        return "Thermal-FIST"
    raise first.fault(
        "this starts no hadron list of SMASH (name, mass, width, parity, codes), "
        f"iSS ({_ISS_CELLS} columns) or Thermal-FIST ({_THERMAL_FIST_CELLS} columns). "
        "Put # before a title or a heading. To hold the file to one layout, write "
        'hadron_list = { file = "FILE", format = "SMASH" }, or "iSS", or "Thermal-FIST"'
    )


def _has_parity(line: Line) -> bool:
    return len(line.cells) > 4 and line.cells[3] in _PARITIES


def _smash(lines: Iterator[Line]) -> Iterator[Particle]:
    for line in lines:
        if not _has_parity(line):
            raise line.fault("SMASH's lines have a name, mass, width, parity (+ or -) and codes")
        mass_gev = line.real(1, "the mass")
        line.real(2, "the width")
        for column in range(4, len(line.cells)):
            yield _from_code(line, line.whole(column, "a PDG code"), mass_gev)


def _from_code(line: Line, code: int, mass_gev: float) -> Particle:
    first, second, third = _quarks(code)
    dropped_as = _dropped_as(code)
    if dropped_as in (_NOT_HADRONS, _NUCLEI):
        return Particle(line, code, mass_gev, 0, (0, 0, 0), False, dropped_as)
    # SMASH carries what 2J + 1 has above 9 in an eighth digit.
    degeneracy = abs(code) % 10 + abs(code) // 10**7
    is_baryon = first > 0
    fits_statistics = (degeneracy % 2 == 0) == is_baryon
    if not (second and third and degeneracy and fits_statistics and abs(code) < 10**8):
        raise line.fault(f"{code} is not a PDG code that gives a hadron's quarks and spin")
    if is_baryon:
        quarks = [first, second, third]
    else:
        quarks = [second, -third] if second % 2 == 0 else [-second, third]
    down, up, strange = (
        quarks.count(flavour) - quarks.count(-flavour) for flavour in (_DOWN, _UP, _STRANGE)
    )
    charges = (int(is_baryon), (2 * up - down - strange) // 3, -strange)
    has_antiparticle = is_baryon or second != third
    particle = Particle(
        line, abs(code), mass_gev, degeneracy, charges, has_antiparticle, dropped_as
    )
    return particle if code > 0 else particle.antiparticle()


def _iss(lines: Iterator[Line]) -> Iterator[Particle]:
    for line in lines:
        line.require_cells(_ISS_CELLS, "a particle's line in iSS's format")
        code = line.whole(0, "the PDG code")
        _skip_decays(line, lines)
        charges = (line.whole(5, "B"), line.whole(10, "Q"), line.whole(6, "S"))
        # The column of bottom is not to be trusted: iSS's UrQMD list has a 3 there for the omega.
        if line.whole(7, "the charm") and not _dropped_as(code):
            raise line.fault(f"the charm is not 0, but {code} is the code of a hadron without any")
        yield Particle(
            line,
            code,
            mass_gev=line.real(2, "the mass"),
            degeneracy=line.whole(4, "the degeneracy"),
            charges=charges,
            implies_antiparticle=charges[0] > 0,
            dropped_as=_dropped_as(code),
        )


def _skip_decays(particle: Line, lines: Iterator[Line]) -> None:
    count = particle.whole(11, "the number of decays")
    decays = list(islice(lines, min(max(count, 0), 10**6)))
    found = sum(len(decay.cells) == _ISS_DECAY_CELLS for decay in decays)
    if found != count:
        raise particle.fault(
            f"{count} decay lines of {_ISS_DECAY_CELLS} columns should follow, but {found} do"
        )


def _thermal_fist(lines: Iterator[Line]) -> Iterator[Particle]:
    for line in lines:
        line.require_cells(_THERMAL_FIST_CELLS, "a line in Thermal-FIST's format")
        code = line.whole(0, "the PDG code")
        degeneracy = line.whole(4, "the degeneracy")
        charges = (line.whole(6, "B"), line.whole(7, "Q"), line.whole(8, "S"))
        charm = line.whole(9, "the charm")
        dropped_as = _HEAVY if charm or line.real(11, "|C|") else _dropped_as(code)
        yield Particle(
            line,
            code,
            mass_gev=line.real(3, "the mass"),
            degeneracy=degeneracy,
            charges=charges,
            implies_antiparticle=any([*charges, charm]),
            dropped_as=dropped_as if degeneracy else "switched off by a degeneracy of 0",
        )


def _quarks(code: int) -> tuple[int, int, int]:
    """Return the flavours in a PDG code. A meson's first is 0."""
    first, second, third = map(int, f"{abs(code):04d}"[-4:-1])
    return first, second, third


def _dropped_as(code: int) -> str | None:
    if abs(code) < _FIRST_HADRON_CODE:
        return _NOT_HADRONS
    if abs(code) >= _FIRST_NUCLEUS_CODE:
        return _NUCLEI
    return _HEAVY if max(_quarks(code)) > _STRANGE else None


_READERS: dict[Format, Callable[[Iterator[Line]], Iterator[Particle]]] = {
    "SMASH": _smash,
    "iSS": _iss,
    "Thermal-FIST": _thermal_fist,
}
