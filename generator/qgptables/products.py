"""The list of products. Each comes after those whose stages it builds on."""

from qgptables.eos.product import EOS
from qgptables.lattice.product import LATTICE

PRODUCTS = (LATTICE, EOS)
