"""The equation of state, as the pipeline sees it."""

from qgptables.eos.product.checks.suite import checks
from qgptables.eos.product.comparisons import REFERENCES
from qgptables.eos.product.plots.pages import plots
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.product.stages import stages
from qgptables.eos.product.tables import TABLES
from qgptables.lattice.data import catalogue
from qgptables.pipeline.product import Product

EOS = Product(
    name="eos",
    title="Equation of state",
    settings=EosSettings,
    stages=stages,
    tables=TABLES,
    references=(*REFERENCES, catalogue.PARAMETRISATION, catalogue.FREEZE_OUT),
    checks=checks,
    plots=plots,
)
