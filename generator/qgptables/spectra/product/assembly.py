"""Spectral reconstruction, as the pipeline sees it."""

from qgptables.pipeline.product import Product
from qgptables.spectra import catalogue
from qgptables.spectra.checks import checks
from qgptables.spectra.plots import plots
from qgptables.spectra.settings import SpectraSettings
from qgptables.spectra.stages import stages
from qgptables.spectra.tables import TABLES

SPECTRA = Product(
    "spectra",
    "Spectral reconstruction",
    SpectraSettings,
    stages,
    TABLES,
    catalogue.ALL,
    checks,
    plots,
)
