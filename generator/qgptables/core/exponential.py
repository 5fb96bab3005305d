"""exp(x) without a call into the C library, so that the loops around it can be vectorised.

That makes it several times as fast.
"""

import math

import numpy as np

from qgptables.core.compiling import helper

_LARGEST = 700.0  # exp of this and of its negative are still normal numbers
# ln 2 in two parts. The first ends in 21 zero bits, so that its whole multiples are exact.
_LN2_HEAD = float.fromhex("0x1.62e42feep-1")
_LN2_TAIL = float.fromhex("0x1.a39ef35793c76p-33")
# For |r| <= ln(2)/2, the first term that is left out is r^14/14! < 5e-18.
_TAYLOR = np.array([1 / math.factorial(power) for power in range(13, -1, -1)])
_EXPONENT_BIAS = 1023  # of float64
_MANTISSA_BITS = 52


@helper
def exp(x: float) -> float:
    """Return exp(x), to 3e-16. Past |x| = 700 it stops changing."""
    x = _LARGEST if x > _LARGEST else x  # unlike min and max, these let a NaN through
    x = -_LARGEST if x < -_LARGEST else x
    doublings = np.rint(x * (1 / math.log(2)))
    r = x - doublings * _LN2_HEAD - doublings * _LN2_TAIL
    series = 0.0
    for term in range(len(_TAYLOR)):  # Horner's rule
        series = series * r + _TAYLOR[term]
    bits = np.int64((np.int32(doublings) + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return series * bits.view(np.float64)  # the last factor is 2^doublings
