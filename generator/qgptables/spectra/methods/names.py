"""The choices that a user has. This module loads fast, so that the command line can list them."""

from collections.abc import Collection
from typing import Literal

from qgptables.core.errors import QgpTablesError

Algorithm = Literal["default", "rbf_gaussian", "rbf_multiquadric", "tsvd", "tikhonov", "mem", "hlt"]
KernelName = Literal["zero", "thermal", "periodic"]
Measure = Literal["dw/2pi", "dw/pi", "dw"]
Resampling = Literal["raw", "jackknife", "bootstrap"]
Sign = Literal["auto", "positive", "signed"]

PAPER_CUTOFF = 10  # the singular values that arXiv:2106.08168 keeps, and we unless told otherwise


def require_choice(what: str, given: object, choices: Collection[str]) -> None:
    if given not in choices:
        raise QgpTablesError(f"There is no {what} {given!r}. Choose from {', '.join(choices)}.")
