"""The `[spectra]` section of a recipe."""

from typing import Annotated

from pydantic import AfterValidator, Field

from qgptables.core.spec import Spec


def _rising(values: list[float]) -> list[float]:
    return sorted(set(values))


Noises = Annotated[
    list[Annotated[float, Field(ge=1e-8, le=0.1)]],
    Field(min_length=1, max_length=20),
    AfterValidator(_rising),
]
Temperatures = Annotated[
    list[Annotated[float, Field(ge=0.1, le=0.5)]],
    Field(min_length=1, max_length=20),
    AfterValidator(_rising),
]


class Mocks(Spec):
    noise: Noises = Field(description="Relative errors of the correlator.")
    draws: int = Field(ge=1, le=100, description="Draw s uses the seed s.")
    shape: float = Field(gt=0, le=10, description="The RBF network's a.")
    cutoff: int = Field(
        ge=0, le=30, description="Singular values kept; 0 leaves it to the Picard criterion."
    )


class Survey(Spec):
    """Random spectra on which the default method and its band are checked."""

    spectra: int = Field(ge=1, le=2000)
    noise: float = Field(ge=1e-8, le=0.1)
    seed: int = Field(ge=0, lt=2**32)


class Diffusion(Spec):
    temperature: Temperatures = Field(description="In GeV.")
    noise: Noises
    draws: int = Field(ge=2, le=100)
    seed: int = Field(ge=0, lt=2**32)


class SpectraSettings(Spec):
    mocks: Mocks
    survey: Survey
    diffusion: Diffusion
