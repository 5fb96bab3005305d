"""The lattice fits publish no table. Other products build on them."""

from qgptables.lattice.data import catalogue
from qgptables.lattice.product.settings import LatticeSettings
from qgptables.lattice.product.stages import stages
from qgptables.pipeline.product import Product

LATTICE = Product(
    name="lattice",
    title="Lattice fits",
    settings=LatticeSettings,
    stages=stages,
    references=catalogue.ALL,
)
