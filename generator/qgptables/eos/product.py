"""The equation of state, as the pipeline sees it."""

from qgptables.eos import inverse_table
from qgptables.eos.checks import checks
from qgptables.eos.comparisons import COMPARISONS
from qgptables.eos.plots import plots
from qgptables.eos.settings import EosSettings
from qgptables.eos.stages import stages
from qgptables.eos.tables import TABLES
from qgptables.lattice import catalogue
from qgptables.release.product import Product

_REFERENCES = (*dict.fromkeys(c.reference for c in COMPARISONS), catalogue.PARAMETRISATION, catalogue.FREEZE_OUT)

EOS = Product(
    "eos", "Equation of state", EosSettings, stages, (*TABLES, inverse_table.TABLE), _REFERENCES, checks, plots
)
