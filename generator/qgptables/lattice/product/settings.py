"""The `[lattice]` section of a recipe."""

from typing import Annotated

from pydantic import BeforeValidator

from qgptables.core.spec import Spec
from qgptables.lattice.data.hadron_lists import HadronListName
from qgptables.lattice.fit.basis import Basis
from qgptables.lattice.fit.spec import FitSpec
from qgptables.lattice.hadrons.gas import GasTable
from qgptables.lattice.product.own_hadrons import HadronFile, HadronStates, with_states

# A recipe may also name a file, which is read into its states.
HadronList = Annotated[
    HadronListName | HadronStates,
    BeforeValidator(
        with_states, json_schema_input_type=HadronListName | str | HadronFile | HadronStates
    ),
]


class LatticeSettings(Spec):
    """The hadron gas, and the smooth curves through the lattice data that all models share."""

    hadron_list: HadronList
    """The states of the hadron gas: a built-in list, or a file of your own."""
    gas_table: GasTable
    """The temperatures at which the gas is tabulated."""
    basis: Basis
    fit: FitSpec
    other_hadron_list: HadronList
    """A second list, with a fit of its own, for members that span the choice of list."""
