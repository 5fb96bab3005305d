"""Joins the settings, stages, tables, checks and plots of spectral reconstruction."""

from qgptables.pipeline.product import Product
from qgptables.spectra.data import catalogue
from qgptables.spectra.product.checks import checks
from qgptables.spectra.product.plots import plots
from qgptables.spectra.product.settings import SpectraSettings
from qgptables.spectra.product.stages import stages
from qgptables.spectra.product.tables import TABLES

SPECTRA = Product(
    name="spectra",
    title="Spectral reconstruction",
    settings=SpectraSettings,
    stages=stages,
    tables=TABLES,
    references=catalogue.ALL,
    checks=checks,
    plots=plots,
)
