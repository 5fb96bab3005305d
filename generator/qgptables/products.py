"""The list of products. Each comes after those whose stages it builds on."""

from qgptables.eos.product import EOS
from qgptables.lattice.product import LATTICE
from qgptables.quasiparticles.product import QUASIPARTICLES

PRODUCTS = (LATTICE, EOS, QUASIPARTICLES)
