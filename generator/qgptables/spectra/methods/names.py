"""The choices that a user has. This module loads fast, so that the command line can list them."""

from typing import Literal

Algorithm = Literal["default", "rbf_gaussian", "rbf_multiquadric", "tsvd", "tikhonov", "mem", "hlt"]
KernelName = Literal["zero", "thermal", "periodic", "antiperiodic"]
Measure = Literal["dw/2pi", "dw/pi", "dw"]
Resampling = Literal["raw", "jackknife", "bootstrap"]
Sign = Literal["auto", "positive", "signed"]

PAPER_CUTOFF = 10  # the singular values that arXiv:2106.08168 keeps, and we unless told otherwise
