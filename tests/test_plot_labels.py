"""The plots have a label for every name that a recipe or a table can give them."""

from typing import get_args

import pytest

from qgptables.eos.product.plots import labels as eos
from qgptables.heavy_quark.forward.quarkonium.potential import PARAMETERS
from qgptables.heavy_quark.product.plots import labels as heavy_quark
from qgptables.heavy_quark.product.schemas import EXTRAS
from qgptables.lattice.fit import measurement
from qgptables.spectra.data.catalogue import CorrelatorName
from qgptables.spectra.methods.names import Algorithm
from qgptables.spectra.product import labels as spectra


def test_no_name_lacks_a_label():
    assert set(eos.LABELS) == set(measurement.LABELS)
    assert set(heavy_quark.LABELS) >= {*PARAMETERS, *EXTRAS}
    assert set(spectra.METHODS) == set(get_args(Algorithm))
    assert set(spectra.CORRELATORS) == set(get_args(CorrelatorName))


def test_a_susceptibility_has_one_order_for_each_charge():
    assert eos.label("BBQS") == r"$\chi_{211}^{BQS}$"


@pytest.mark.parametrize(
    ("name", "label"),
    [("auau_200", "Au+Au, 200 GeV"), ("oo_5360", "O+O, 5360 GeV"), ("my_lead", "my_lead")],
)
def test_a_system_is_spelt_out_if_its_name_allows(name, label):
    assert heavy_quark.system_label(name) == label
