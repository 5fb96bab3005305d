"""All seven thermodynamic and Kubo integrals by the closed form, against adaptive quadrature in two dimensions."""

import warnings

import numpy as np
import torch
from timing import best_seconds

# isort: split
from support.plain_quasiparticles import fast_integrals, slow_integrals

from qgptables.quasiparticles.physics.integrals import Spectrum
from qgptables.quasiparticles.training.stand_ins import sample_range

warnings.simplefilter("ignore")
torch.set_num_threads(1)
mass, width = sample_range(512, seed=0)
few = list(zip(mass[:16].tolist(), width[:16].tolist(), strict=True))

fast = best_seconds(lambda: fast_integrals(Spectrum.of(mass, width))) / len(mass)
slow = best_seconds(lambda: [slow_integrals(*point, tolerance=1e-5) for point in few], 2) / len(few)
closed = torch.stack(fast_integrals(Spectrum.of(mass[:16], width[:16])), dim=1).numpy()
print(
    f"largest relative difference: {np.abs(closed / [slow_integrals(*point) for point in few] - 1).max():.1e}"
)
print(f"{1e6 * fast:.1f} us per point; adaptive quadrature to 1e-5 takes {slow / fast:.0f}x")
