"""How far a node of a table can be trusted."""

from enum import IntEnum


class Status(IntEnum):
    CONSTRAINED = 0
    EXTRAPOLATED = 1
    UNPHYSICAL = 2  # the value is only a finite stand-in
