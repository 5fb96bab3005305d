import numpy as np
import pytest
from scipy.stats import qmc
from support.plain_eos import exact_gas_pressure

from qgptables import OutOfRangeError
from qgptables.lattice.data import catalogue, hadron_lists
from qgptables.lattice.hadrons.gas import GasTable, HadronGas, Hadrons
from qgptables.lattice.product.results import gas_from

# Invented states: two mesons that share a sector, a neutral one, and two baryons.
_STATES = np.array(
    [
        [0.14, 1, 0, 1, 0],
        [0.77, 3, 0, 1, 0],
        [0.5, 1, 0, 1, 1],
        [0.94, 2, 1, 1, 0],
        [1.32, 2, 1, -1, -2],
    ]
)
_STATES = np.vstack([_STATES, _STATES * [1, 1, -1, -1, -1], [0.135, 1, 0, 0, 0]])
HADRONS = Hadrons(_STATES[:, 0], _STATES[:, 1], _STATES[:, 2:])
TABLE = GasTable(lowest_gev=1e-4, highest_gev=0.2, nodes=500)
GAS = HadronGas.from_hadrons(HADRONS, TABLE)
# Some points lie on the faces and corners of the box, where the series converge worst.
_UNIT = qmc.Halton(4, rng=1).random(40)
_MU_GEV = np.clip(3 * _UNIT[:, 1:] - 1.5, -1, 1) * [0.6, 0.1, 0.25]
POINTS = np.column_stack([0.03 * 5.5 ** _UNIT[:, 0], _MU_GEV])


def test_the_pressure_equals_the_integral_over_each_state():
    exact = [exact_gas_pressure(HADRONS, point) for point in POINTS]
    np.testing.assert_allclose(GAS.derivatives(POINTS)[0], exact, rtol=1e-10)


def test_the_shipped_gas_is_the_whole_list(shipped, files):
    hadrons = hadron_lists.read_qmhrg(files[catalogue.QMHRG2020])
    assert len(hadrons.mass_gev) == 1194
    exact = [exact_gas_pressure(hadrons, point) for point in POINTS]
    np.testing.assert_allclose(gas_from(shipped).derivatives(POINTS)[0], exact, rtol=1e-10)


def test_the_two_lists_agree_where_light_hadrons_dominate(shipped, files):
    other = HadronGas.from_hadrons(hadron_lists.read_built_in("PDG2025", files), TABLE)
    t_gev = np.array([0.07])
    for charges in (
        "pressure",
        "BB",
        "QQ",
        "SS",
        "BS",
    ):  # masses averaged over isospin, and no sigma meson
        assert other.susceptibility(charges, t_gev) == pytest.approx(
            gas_from(shipped).susceptibility(charges, t_gev), rel=0.05
        )


@pytest.mark.parametrize("axis", range(4))
def test_derivatives_equal_differences(axis):
    step = 1e-6 * np.eye(4)[axis]
    (_, gradient, hessian), up, down = (
        GAS.derivatives(POINTS * 1 + s * POINTS[:, :1]) for s in (0, step, -step)
    )
    grow = (1 + step[0]) / (1 - step[0])  # restores the powers of T
    np.testing.assert_allclose(
        (up[0] * grow**2 - down[0] / grow**2) / 2e-6, gradient[:, axis], rtol=1e-5, atol=1e-7
    )
    np.testing.assert_allclose(
        (up[1] * grow**1.5 - down[1] / grow**1.5) / 2e-6, hessian[:, axis], rtol=1e-5, atol=1e-6
    )


def test_susceptibilities_equal_differences_of_the_hessian():
    points = np.array([[0.12, 0, mu_q, 0] for mu_q in (-1.2e-4, 0, 1.2e-4)])
    chi_qs = GAS.derivatives(points)[2][:, 2, 3]
    assert GAS.susceptibility("QS", points[:1, 0]) == pytest.approx(chi_qs[1], rel=1e-12)
    assert GAS.susceptibility("QQQS", points[:1, 0]) == pytest.approx(
        np.diff(chi_qs, 2) / 1e-6, rel=1e-5
    )


def test_a_condensate_is_refused():
    with pytest.raises(OutOfRangeError, match="reaches their mass"):
        GAS.derivatives(np.array([[0.1, 0, 0.14, 0]]))


@pytest.mark.parametrize(
    "point", [(0.3, 0, 0, 0), (1e-5, 0, 0, 0), (0, 0, 0, 0), (0.1, np.nan, 0, 0)]
)
def test_the_compiled_series_never_reads_past_its_table(point):
    with pytest.raises(OutOfRangeError, match="The hadron gas"):
        GAS.derivatives(np.array([point]))
