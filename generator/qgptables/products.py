"""The list of products. Each comes after those whose stages it builds on."""

from qgptables.eos.product.assembly import EOS
from qgptables.fluid.assembly import FLUID
from qgptables.heavy_quark.product.assembly import HEAVY_QUARK
from qgptables.lattice.product.assembly import LATTICE
from qgptables.quasiparticles.product.assembly import QUASIPARTICLES
from qgptables.spectra.product.assembly import SPECTRA

PRODUCTS = (LATTICE, EOS, QUASIPARTICLES, FLUID, HEAVY_QUARK, SPECTRA)
