"""Susceptibilities at zero chemical potential, in the quark basis and in (B, Q, S).

A susceptibility is named by the charges that p/T^4 is differentiated by: "" is p/T^4 itself, "BS" is
chi_101 and "uuds" is a fourth-order one in the quark basis.
"""

from itertools import product

import numpy as np

from qgptables.core.constants import Array

# (mu_u, mu_d, mu_s) = QUARK_MU @ (mu_B, mu_Q, mu_S): arXiv:2604.22352, Eqs. (5) to (7).
QUARK_MU = np.array([[1 / 3, 2 / 3, 0], [1 / 3, -1 / 3, 0], [1 / 3, -1 / 3, -1]])
_IN_QUARK_BASIS = dict(zip("BQS", QUARK_MU.T, strict=True)) | dict(
    zip("uds", np.eye(3), strict=True)
)
_IN_CHARGE_BASIS = {
    name: np.linalg.solve(QUARK_MU, vector) for name, vector in _IN_QUARK_BASIS.items()
}

# What isospin symmetry leaves independent: 1 + 4 + 9 functions of temperature.
INDEPENDENT = (
    "",
    *("uu", "ss", "ud", "us"),
    *("uuuu", "ssss", "uuud", "uudd", "uuus", "uuds", "uuss", "udss", "usss"),
)
_FREE_GAS = {"": 19 * np.pi**2 / 36, "uu": 1, "ss": 1, "uuuu": 6 / np.pi**2, "ssss": 6 / np.pi**2}
STEFAN_BOLTZMANN = np.array([_FREE_GAS.get(name, 0.0) for name in INDEPENDENT])

SECOND_ORDER = ("BB", "QQ", "SS", "BQ", "BS", "QS")
FOURTH_ORDER = (
    *("BBBB", "QQQQ", "SSSS", "BBBQ", "BBBS", "QQQS", "BQQQ", "BSSS", "QSSS"),
    *("BBQQ", "BBSS", "QQSS", "BBQS", "BQQS", "BQSS"),
)


def table_name(charges: str) -> str:
    """Return the name of a (B, Q, S) susceptibility in the tables: "BS" gives "chi_101"."""
    return "chi_" + "".join(str(charges.count(charge)) for charge in "BQS")


def charge_directions(charges: str) -> list[Array]:
    """Return, per letter, the direction in (mu_B, mu_Q, mu_S) of that derivative."""
    return [_IN_CHARGE_BASIS[charge] for charge in charges]


def isospin_partner(flavours: str) -> str:
    return flavours.translate(str.maketrans("ud", "du"))


def weights_along(*directions: Array) -> Array:
    """Return w such that w @ (the independent functions) is the derivative along these directions.

    Each direction is (..., 3), in (mu_B, mu_Q, mu_S)/T. The result is (..., 14).
    """
    in_quarks = [direction @ QUARK_MU.T for direction in directions]
    weights = np.zeros(
        (*np.broadcast_shapes(*(d.shape[:-1] for d in directions)), len(INDEPENDENT))
    )
    for indices in product(range(3), repeat=len(directions)):
        most, least = sorted((indices.count(0), indices.count(1)), reverse=True)
        column = INDEPENDENT.index("u" * most + "d" * least + "s" * indices.count(2))
        weights[..., column] += np.prod(
            [d[..., i] for d, i in zip(in_quarks, indices, strict=True)], axis=0
        )
    return weights


def weights(charges: str) -> Array:
    """Return w such that w @ (the independent functions) is the named susceptibility."""
    return weights_along(*charge_directions(charges))
