"""Versioned, lattice-checked tables of quark-gluon-plasma properties."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qgptables.errors import OutOfRangeError, QgpTablesError

if TYPE_CHECKING:
    from qgptables.eos.lookup import EquationOfState
    from qgptables.release.reading import fetch, open_table

__version__ = "0.1.0"
__all__ = ["EquationOfState", "OutOfRangeError", "QgpTablesError", "fetch", "open_table"]

# Imported on first use, so that the command line starts without xarray.
_LAZY = {
    "EquationOfState": "qgptables.eos.lookup",
    "fetch": "qgptables.release.reading",
    "open_table": "qgptables.release.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'qgptables' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
