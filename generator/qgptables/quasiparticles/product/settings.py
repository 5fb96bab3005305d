"""The `[quasiparticles]` section of a recipe."""

import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from qgptables.core.spec import Spec
from qgptables.pipeline.settings import Axis
from qgptables.quasiparticles.physics.dqpm import T_C_GEV, T_MAX_GEV

PLAIN, RECOMMENDED = "dqpm", "A"
_MAX_TEMPERATURES = 2000


class Setup(Spec):
    """The weights of Eqs. (27) and (32). A key that a setup leaves out has the value of setup A."""

    outputs: Literal["coupling", "all"] = Field(
        description="g alone, or also the mass factors and widths."
    )
    entropy: float = Field(ge=0)
    baryon: float = Field(ge=0)
    strange: float = Field(ge=0)
    regulariser: float = Field(ge=0)
    mass_shift: float = Field(description="m_s - m_l in GeV.")

    @property
    def data_weights(self) -> dict[str, float]:
        return {"entropy_over_t3": self.entropy, "chi2_b": self.baryon, "chi2_s": self.strange}

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if not any(self.data_weights.values()):
            raise ValueError(
                "all data weights are zero, so nothing is fitted; make entropy, baryon or strange positive"
            )
        if not 0 <= self.mass_shift <= 0.5:
            raise ValueError("mass_shift must lie between 0 and 0.5; give GeV, not MeV")
        return self


class Training(Spec):
    steps: int = Field(ge=1, le=10**6)
    seeds: int = Field(ge=1, le=200, description="How many networks to train for each setup.")
    first_seed: int = Field(ge=0, lt=2**32)
    integrals: Literal["closed_form", "surrogate"] = Field(
        description="What training sees; tables use the closed form."
    )


class Surrogate(Spec):
    steps: int = Field(ge=1, le=10**6)
    seed: int = Field(ge=0, lt=2**32)


class QuasiparticleSettings(Spec):
    temperature: Axis
    training: Training
    surrogate: Surrogate
    setups: dict[str, Setup] = Field(max_length=64)

    @field_validator("temperature")
    @classmethod
    def _above_the_crossover(cls, axis: Axis) -> Axis:
        if axis.start < T_C_GEV or axis.stop > T_MAX_GEV:
            hint = "; give GeV, not MeV" if axis.stop > 10 else ""
            raise ValueError(
                f"the quasi-particle model holds from Tc = {T_C_GEV} to {T_MAX_GEV:.4f} GeV only{hint}"
            )
        if axis.size > _MAX_TEMPERATURES:
            raise ValueError(
                f"{axis.size} nodes is past the limit of {_MAX_TEMPERATURES}; use a larger step"
            )
        return axis

    @field_validator("setups", mode="before")
    @classmethod
    def _completed_from_the_recommended(cls, setups: Any) -> Any:
        if not isinstance(setups, dict) or not isinstance(base := setups.get(RECOMMENDED), dict):
            return setups
        return {
            name: base | setup if isinstance(setup, dict) else setup
            for name, setup in setups.items()
        }

    @field_validator("setups")
    @classmethod
    def _plainly_named(cls, setups: dict[str, Setup]) -> dict[str, Setup]:
        taken = {PLAIN}
        for name in setups:
            if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,31}", name):
                raise ValueError(
                    f"{name!r} is not a name; use up to 32 letters, digits and '_', starting with a letter"
                )
            if name.lower() in taken:
                raise ValueError(f"the name {name} is taken, in this or another letter case")
            taken.add(name.lower())
        return setups

    @property
    def names(self) -> list[str]:
        return [PLAIN, *self.setups]
