"""The equation of state, as the pipeline sees it."""

from qgptables.eos.product import inverse_table
from qgptables.eos.product.checks import checks
from qgptables.eos.product.comparisons import COMPARISONS
from qgptables.eos.product.plots import plots
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.product.stages import stages
from qgptables.eos.product.tables import TABLES
from qgptables.lattice.data import catalogue
from qgptables.pipeline.product import Product

_REFERENCES = (
    *dict.fromkeys(c.reference for c in COMPARISONS),
    catalogue.PARAMETRISATION,
    catalogue.FREEZE_OUT,
)

EOS = Product(
    "eos",
    "Equation of state",
    EosSettings,
    stages,
    (*TABLES, inverse_table.TABLE),
    _REFERENCES,
    checks,
    plots,
)
