"""All seven thermodynamic and Kubo integrals by the closed form, against adaptive quadrature."""

import warnings

import numpy as np
from timing import best_seconds

# isort: split
from support.plain_quasiparticles import fast_integrals, slow_integrals

from qgptables.quasiparticles.training.fits import sample_points
from qgptables.quasiparticles.training.spec import SurrogateTraining
from qgptables.store.recipe_file import default_section

POINTS = 512
SLOW_POINTS = 16

warnings.simplefilter("ignore")
sampling = SurrogateTraining(**default_section("quasiparticles")["surrogate"] | {"samples": POINTS})
mass, width = (tensor.numpy() for tensor in sample_points(sampling))
few = np.column_stack([mass, width])[:SLOW_POINTS].tolist()

fast = best_seconds(lambda: fast_integrals(mass, width)) / POINTS
slow = best_seconds(lambda: [slow_integrals(*point, tolerance=1e-5) for point in few], 2) / len(few)
errors = [fast_integrals(*point) / slow_integrals(*point) - 1 for point in few]
print(f"largest relative difference: {np.abs(errors).max():.1e}")
print(f"{1e6 * fast:.1f} us per point; adaptive quadrature to 1e-5 takes {slow / fast:.0f}x")
