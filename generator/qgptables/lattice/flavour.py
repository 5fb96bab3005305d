"""Susceptibilities at zero chemical potential, in the quark basis and in (B, Q, S).

A susceptibility is named by the charges that p/T^4 is differentiated by: "BS" is chi_101, and
"uuds" is one of fourth order in the quark basis. The one of order zero, p/T^4, is `PRESSURE`.
"""

from itertools import product

import numpy as np

from qgptables.core.arrays import Array

PRESSURE = "pressure"
CHARGES = ("B", "Q", "S")

# (mu_u, mu_d, mu_s) = QUARK_MU @ (mu_B, mu_Q, mu_S): arXiv:2604.22352, Eqs. (5) to (7).
QUARK_MU = np.array(
    [
        [1 / 3, 2 / 3, 0],
        [1 / 3, -1 / 3, 0],
        [1 / 3, -1 / 3, -1],
    ]
)
# The direction of each letter's derivative, in (mu_B, mu_Q, mu_S).
_DIRECTIONS = {
    **dict(zip(CHARGES, np.eye(3), strict=True)),
    **dict(zip("uds", np.linalg.inv(QUARK_MU).T, strict=True)),
}

# What isospin symmetry leaves independent: 1 + 4 + 9 functions of temperature.
INDEPENDENT = (
    PRESSURE,
    *("uu", "ss", "ud", "us"),
    *("uuuu", "ssss", "uuud", "uudd", "uuus", "uuds", "uuss", "udss", "usss"),
)
_FREE_GAS = {
    PRESSURE: 19 * np.pi**2 / 36,
    "uu": 1,
    "ss": 1,
    "uuuu": 6 / np.pi**2,
    "ssss": 6 / np.pi**2,
}
STEFAN_BOLTZMANN = np.array([_FREE_GAS.get(name, 0.0) for name in INDEPENDENT])

SECOND_ORDER = ("BB", "QQ", "SS", "BQ", "BS", "QS")
FOURTH_ORDER = (
    *("BBBB", "QQQQ", "SSSS", "BBBQ", "BBBS", "QQQS", "BQQQ", "BSSS", "QSSS"),
    *("BBQQ", "BBSS", "QQSS", "BBQS", "BQQS", "BQSS"),
)


def letters(name: str) -> tuple[str, ...]:
    """Return the charges or flavours that a susceptibility is differentiated by."""
    return () if name == PRESSURE else tuple(name)


def table_name(name: str) -> str:
    """Return the name of a (B, Q, S) susceptibility in the tables: "BS" gives "chi_101"."""
    return "chi_" + "".join(str(letters(name).count(charge)) for charge in CHARGES)


def charge_directions(name: str) -> list[Array]:
    """Return, per letter, the direction in (mu_B, mu_Q, mu_S) of that derivative."""
    return [_DIRECTIONS[letter] for letter in letters(name)]


def isospin_partner(name: str) -> str:
    """Return the susceptibility in the quark basis that has u and d exchanged."""
    return name if name == PRESSURE else name.translate(str.maketrans("ud", "du"))


def weights_along(*directions: Array) -> Array:
    """Return w such that w @ (the independent functions) is the derivative along these directions.

    Each direction is (..., 3), in (mu_B, mu_Q, mu_S)/T. The result is (..., 14).
    """
    in_quarks = [direction @ QUARK_MU.T for direction in directions]
    shape = np.broadcast_shapes(*(direction.shape[:-1] for direction in directions))
    result = np.zeros((*shape, len(INDEPENDENT)))
    for flavours in product(range(3), repeat=len(directions)):
        up, down, strange = (flavours.count(flavour) for flavour in range(3))
        name = "u" * max(up, down) + "d" * min(up, down) + "s" * strange
        factors = [each[..., flavour] for each, flavour in zip(in_quarks, flavours, strict=True)]
        result[..., INDEPENDENT.index(name or PRESSURE)] += np.prod(factors, axis=0)
    return result


def weights(name: str) -> Array:
    """Return w such that w @ (the independent functions) is this susceptibility."""
    return weights_along(*charge_directions(name))
