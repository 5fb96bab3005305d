"""The heavy-quark potential, as the pipeline sees it."""

from qgptables.heavy_quark.data import catalogue, comparisons
from qgptables.heavy_quark.product.checks import checks
from qgptables.heavy_quark.product.plots.pages import plots
from qgptables.heavy_quark.product.settings import HeavyQuarkSettings
from qgptables.heavy_quark.product.stages.fits import fit_stages
from qgptables.heavy_quark.product.stages.forward import forward_stages
from qgptables.heavy_quark.product.stages.predictive import predictive_stages
from qgptables.heavy_quark.product.states_table import states_stages
from qgptables.heavy_quark.product.tables import TABLES
from qgptables.pipeline.product import Product
from qgptables.pipeline.stage import Stage


def _stages(settings: HeavyQuarkSettings) -> list[Stage]:
    forward = [stage for name in settings.systems for stage in forward_stages(settings, name)]
    return [*forward, *fit_stages(settings), *predictive_stages(settings), *states_stages(settings)]


HEAVY_QUARK = Product(
    name="heavy_quark",
    title="Heavy-quark potential",
    settings=HeavyQuarkSettings,
    stages=_stages,
    tables=TABLES,
    references=[
        *catalogue.raa_references(catalogue.MEASURED_SYSTEMS),
        catalogue.EPS09S,
        catalogue.T_MATRIX,
        *comparisons.ALL,
    ],
    checks=checks,
    plots=plots,
)
