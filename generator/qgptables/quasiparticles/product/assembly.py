"""The quasi-particle model, as the pipeline sees it."""

from qgptables.lattice.product.results import FIT_STAGE
from qgptables.pipeline.product import Product
from qgptables.quasiparticles.data import catalogue
from qgptables.quasiparticles.data.comparisons import LATTICE_REFERENCES
from qgptables.quasiparticles.product.checks import checks
from qgptables.quasiparticles.product.plots import plots
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.quasiparticles.product.stages import stages
from qgptables.quasiparticles.product.tables import TABLES

QUASIPARTICLES = Product(
    "quasiparticles",
    "Quasi-particles and transport",
    QuasiparticleSettings,
    stages,
    TABLES,
    (*LATTICE_REFERENCES, *catalogue.ALL),
    checks,
    plots,
    borrows=(FIT_STAGE,),  # the plain DQPM takes its entropy from the fit
)
