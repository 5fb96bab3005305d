"""The `[lattice]` section of a recipe."""

from qgptables.core.spec import Spec
from qgptables.lattice.data.hadron_lists import HadronListName
from qgptables.lattice.fit.basis import Basis
from qgptables.lattice.fit.spec import FitSpec
from qgptables.lattice.hadrons.gas import GasTable


class LatticeSettings(Spec):
    hadron_list: HadronListName
    """The states of the hadron gas."""
    gas_table: GasTable
    basis: Basis
    fit: FitSpec
