"""The default recipe's values, for an export that does not read its release's own recipe.

They are right only for a release that keeps the model's definition. Prefer `settings_of`.
"""

from functools import partial

from qgptables.pipeline.recipe import default_section
from qgptables.quasiparticles.physics.ensemble import is_physical
from qgptables.quasiparticles.product import results
from qgptables.quasiparticles.product.settings import SECTION, QuasiparticleSettings

_SETTINGS = QuasiparticleSettings.model_validate(default_section(SECTION))

RECOMMENDED = _SETTINGS.recommended
T_C_GEV = _SETTINGS.domain.t_c_gev
ensemble_from = partial(results.ensemble_from, _SETTINGS)
physical = partial(is_physical, limits=_SETTINGS.physical)
