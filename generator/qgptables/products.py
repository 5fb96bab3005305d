"""The list of products. Each comes after those whose stages it builds on."""

from qgptables.eos.product import EOS
from qgptables.heavy_quark.product import HEAVY_QUARK
from qgptables.lattice.product import LATTICE
from qgptables.quasiparticles.product import QUASIPARTICLES
from qgptables.spectra.product import SPECTRA

PRODUCTS = (LATTICE, EOS, QUASIPARTICLES, HEAVY_QUARK, SPECTRA)
