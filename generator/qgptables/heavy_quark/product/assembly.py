"""The heavy-quark potential, as the pipeline sees it."""

from qgptables.heavy_quark import catalogue, fit_stages, forward_stages
from qgptables.heavy_quark.checks import checks
from qgptables.heavy_quark.plots import plots
from qgptables.heavy_quark.settings import HeavyQuarkSettings
from qgptables.heavy_quark.tables import TABLES
from qgptables.pipeline.product import Product
from qgptables.pipeline.stage import Stage


def _stages(settings: HeavyQuarkSettings) -> list[Stage]:
    return forward_stages.stages(settings) + fit_stages.stages(settings)


_REFERENCES = (*catalogue.RAA, catalogue.EPS09S, catalogue.T_MATRIX)
HEAVY_QUARK = Product(
    "heavy_quark",
    "Heavy-quark potential",
    HeavyQuarkSettings,
    _stages,
    TABLES,
    _REFERENCES,
    checks,
    plots,
)
