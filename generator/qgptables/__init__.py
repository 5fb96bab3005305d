"""Versioned, lattice-checked tables of quark-gluon-plasma properties."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qgptables.core.errors import (
    ExportWarning,
    FitWarning,
    OutOfRangeError,
    QgpTablesError,
    ValidationWarning,
)

if TYPE_CHECKING:
    from qgptables.eos.api import EquationOfState
    from qgptables.heavy_quark.api import upsilon_raa
    from qgptables.heavy_quark.forward.quarkonium.potential import Potential
    from qgptables.quasiparticles.api import Transport
    from qgptables.release import Release, fetch, open_table
    from qgptables.spectra.api import reconstruct
    from qgptables.spectra.methods.correlator import Correlator
    from qgptables.spectra.methods.kernel import Kernel

__version__ = "0.3.0"
__all__ = [
    "Correlator",
    "EquationOfState",
    "ExportWarning",
    "FitWarning",
    "Kernel",
    "OutOfRangeError",
    "Potential",
    "QgpTablesError",
    "Release",
    "Transport",
    "ValidationWarning",
    "fetch",
    "open_table",
    "reconstruct",
    "upsilon_raa",
]

# Imported on first use, so that the command line starts without xarray.
_LAZY = {
    "Correlator": "qgptables.spectra.methods.correlator",
    "Kernel": "qgptables.spectra.methods.kernel",
    "reconstruct": "qgptables.spectra.api",
    "Potential": "qgptables.heavy_quark.forward.quarkonium.potential",
    "upsilon_raa": "qgptables.heavy_quark.api",
    "EquationOfState": "qgptables.eos.api",
    "Transport": "qgptables.quasiparticles.api",
    "Release": "qgptables.release",
    "fetch": "qgptables.release",
    "open_table": "qgptables.release",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'qgptables' has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
