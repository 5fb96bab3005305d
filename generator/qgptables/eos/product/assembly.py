"""The equation of state, as the pipeline sees it."""

from qgptables.eos.product import inverse_table
from qgptables.eos.product.checks.suite import checks
from qgptables.eos.product.comparisons import COMPARISONS
from qgptables.eos.product.plots.pages import plots
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.product.stages import stages
from qgptables.eos.product.tables import TABLES
from qgptables.lattice.data import catalogue
from qgptables.pipeline.product import Product

_COMPARED_WITH = dict.fromkeys(comparison.reference for comparison in COMPARISONS)

EOS = Product(
    name="eos",
    title="Equation of state",
    settings=EosSettings,
    stages=stages,
    tables=(*TABLES, inverse_table.TABLE),
    references=(*_COMPARED_WITH, catalogue.PARAMETRISATION, catalogue.FREEZE_OUT),
    checks=checks,
    plots=plots,
)
