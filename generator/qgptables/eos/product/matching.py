"""The recipe's keys for models that are matched to an afterburner's hadron gas."""

from pydantic import Field, field_validator

from qgptables.core.spec import Positive, Spec
from qgptables.eos.physics.spec import BlendedModel, Window
from qgptables.eos.training.loss.spec import (
    GasMatch,
    Leeway,
    Loss,
    MatchedLoss,
    Mixing,
    Patches,
    RisingHeat,
)
from qgptables.lattice.hadrons.gas import GasTable
from qgptables.lattice.product.results import GAS_STAGE
from qgptables.lattice.product.settings import HadronList


def require_enough_members(count: int) -> int:
    if count in (1, 2):
        raise ValueError("one or two members cannot span the errors; use 0, or 3 or more")
    return count


class Afterburner(Spec):
    hadron_list: HadronList
    members: int = Field(0, ge=0, le=64)
    """Members beside its central model: 0, or 3 or more. It is capped by eos.members.count."""

    @field_validator("members")
    @classmethod
    def _can_span_the_errors(cls, count: int) -> int:
        return require_enough_members(count)


class Matching(Spec):
    """How a matched model differs from the default one. It is the gas up to a higher T."""

    steps: int = Field(ge=1, le=10**6)
    """Optimiser steps from the default model to a matched one."""
    window: Window
    ball_from_gev: Positive
    """The ball starts above the window: in its far parts the gas's pions would condense."""
    gas_table: GasTable
    gas: GasMatch
    leeway: Leeway
    rising_heat: RisingHeat
    mixing: Mixing
    pressure_tolerance: Positive
    """Loose, since the pressure keeps for good whatever it gained or lost in the window."""
    t_prime_patches: Patches
    stability_patches: Patches
    smoothness_patches: Patches

    def model(self, default: BlendedModel, afterburner: str) -> BlendedModel:
        regions = dict(default.domain.regions)
        regions["ball"] = regions["ball"].model_copy(update={"from_gev": self.ball_from_gev})
        del regions["small_ball"]
        domain = default.domain.model_copy(update={"regions": regions})
        gas_stage = f"{GAS_STAGE}_{afterburner}"
        changes = {"domain": domain, "window": self.window, "gas_stage": gas_stage}
        return default.model_copy(update=changes)

    def loss(self, default: Loss) -> MatchedLoss:
        changes = {
            "second_order": {"pressure_tolerance": self.pressure_tolerance},
            "t_prime": {"patches": self.t_prime_patches},
            "stability": {"patches": self.stability_patches},
            "smoothness": {"patches": self.smoothness_patches},
        }
        terms = {
            name: getattr(default, name).model_copy(update=keys) for name, keys in changes.items()
        }
        own = {name: getattr(self, name) for name in ("gas", "leeway", "rising_heat", "mixing")}
        return MatchedLoss(**dict(default) | terms | own)
