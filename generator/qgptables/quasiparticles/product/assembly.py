"""The quasi-particle model, as the pipeline sees it."""

from collections.abc import Iterator

from qgptables.lattice.product.results import FIT_STAGE
from qgptables.pipeline.product import Built, Product
from qgptables.quasiparticles.data import catalogue
from qgptables.quasiparticles.data.selection import LATTICE_REFERENCES
from qgptables.quasiparticles.product.checks import dense, papers, series
from qgptables.quasiparticles.product.dense_table import DENSE_TABLE
from qgptables.quasiparticles.product.plots.pages import plots
from qgptables.quasiparticles.product.settings import SECTION, QuasiparticleSettings
from qgptables.quasiparticles.product.stages import stages
from qgptables.quasiparticles.product.tables import TABLES
from qgptables.store.contents.checks import Check


def _checks(built: Built) -> Iterator[Check]:
    for part in (series, dense, papers):
        yield from part.checks(built)


QUASIPARTICLES = Product(
    name=SECTION,
    title="Quasi-particles and transport",
    settings=QuasiparticleSettings,
    stages=stages,
    tables=(*TABLES, DENSE_TABLE),
    references=(*LATTICE_REFERENCES, *catalogue.ALL),
    checks=_checks,
    plots=plots,
    borrows=(FIT_STAGE,),  # the plain DQPM takes its entropy from the fit
    follows=("eos",),  # member K has the lattice curves of the equation of state's member K
)
