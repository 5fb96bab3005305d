"""Kernels work in powers of GeV. These functions convert to and from the tables' GeV and fm."""

from typing import Any, TypeVar

HBARC_GEV_FM = 0.1973269804
PER_FM3 = HBARC_GEV_FM**-3  # one GeV^3, in fm^-3
GEV_PER_MEV = 1e-3
SURELY_MEV = 10  # a larger T or mu was not meant in GeV

Quantity = TypeVar("Quantity", bound=Any)  # a number, an array or a tensor


def to_per_fm3(density: Quantity) -> Quantity:
    """Take a density from GeV^3 to fm^-3, or an energy density from GeV^4 to GeV fm^-3."""
    return density / HBARC_GEV_FM**3


def from_per_fm3(density: Quantity) -> Quantity:
    """Take a density from fm^-3 to GeV^3, or an energy density from GeV fm^-3 to GeV^4."""
    return density * HBARC_GEV_FM**3


def to_fm(length: Quantity) -> Quantity:
    """Take a length or a time from GeV^-1 to fm."""
    return length * HBARC_GEV_FM


def from_fm(length: Quantity) -> Quantity:
    """Take a length or a time from fm to GeV^-1."""
    return length / HBARC_GEV_FM
