"""The `[spectra]` section of a recipe."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from qgptables.core.spec import Interval, Many, NonNegative, Positive, Seed, Spec
from qgptables.spectra.data.catalogue import CorrelatorName
from qgptables.spectra.data.families import Family
from qgptables.spectra.data.mocks import Benchmark, Peak, RandomPeaks
from qgptables.spectra.methods.diffusion.estimators import ModelFit, PaperProcedure
from qgptables.spectra.methods.diffusion.model import DiffusionModel
from qgptables.spectra.methods.names import Algorithm
from qgptables.spectra.methods.spec import MethodSpec


def _rising(values: Sequence[float]) -> tuple[float, ...]:
    return tuple(sorted(set(values)))


def _each_once(names: tuple[str, ...]) -> tuple[str, ...]:
    if not names or len(set(names)) < len(names):
        raise ValueError("give at least one name, and each only once")
    return names


Noise = Annotated[float, Field(ge=1e-8, le=0.1)]
Noises = Annotated[Many[Noise], Field(min_length=1, max_length=20), AfterValidator(_rising)]
Temperature = Annotated[float, Field(ge=0.1, le=0.5)]
Temperatures = Annotated[
    Many[Temperature], Field(min_length=1, max_length=20), AfterValidator(_rising)
]
CaseName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]
Peaks = Annotated[Many[Peak], Field(min_length=1)]


class Mocks(Spec):
    """Fixed spectra, on which the methods are compared."""

    noise: Noises
    """Relative errors of the correlator."""
    draws: int = Field(ge=1, le=100)
    """The number of draws of the noise. Draw s uses the seed s."""
    shape: float = Field(gt=0, le=10)
    """The width a of the RBF network's basis functions."""
    cutoff: int = Field(ge=0)
    """Singular values kept; 0 leaves it to the Picard criterion."""
    algorithms: Annotated[Many[Algorithm], AfterValidator(_each_once)]
    """The methods that are compared."""
    omega_max: Positive
    """The spectra are cut here, and the methods are told so."""
    cases: dict[CaseName, Peaks] = Field(min_length=1)
    """The mock spectra, by name. Each is a list of peaks."""
    families: Many[CaseName]
    """One spectrum of each of these families is a further case."""
    family_seed: Seed
    """The seed from which those spectra are drawn."""
    family_window: Positive
    """This frequency in a family's lattice units is stretched to `omega_max`."""
    family_algorithms: Many[Algorithm]
    """Only these of the methods are run on those cases."""

    @model_validator(mode="after")
    def _cases_have_their_own_names(self) -> Self:
        _each_once((*self.cases, *self.families))
        return self

    @property
    def run_on_families(self) -> list[Algorithm]:
        return [name for name in self.algorithms if name in self.family_algorithms]


class Trials(Spec):
    """Random spectra of every family, on which the default method's claims are checked."""

    mocks: int = Field(ge=0, le=2000)
    """The number of spectra of each family."""
    seed: Seed
    """The seed of the first mock. Each further one takes the next."""
    smearing: Positive
    """The standard deviation in omega of the Gaussian with which they are smeared."""


class Survey(Spec):
    """Random spectra, on which the default method and its band are checked."""

    spectra: int = Field(ge=1, le=2000)
    """The number of spectra."""
    noise: Noise
    """The relative error of each correlator."""
    seed: Seed
    """The seed of the spectra and of their noise."""
    peaks: RandomPeaks
    judged_omega: Interval
    """The band's coverage is measured between these frequencies."""


class Lattice(Spec):
    """Real correlators, in lattice units."""

    correlators: Annotated[Many[CorrelatorName], AfterValidator(_each_once)]
    """The correlators that the table `spectra_lattice` holds."""
    tau_min: dict[CorrelatorName, NonNegative]
    """Earlier times of these correlators are left out."""
    omega_top: Positive
    """The top of the window, which they share. The spectra may go on above it."""


class DiffusionTest(Spec):
    """How well D can be recovered from a mock correlator."""

    temperature: Temperatures
    """The temperatures of the mocks, in GeV."""
    noise: Noises
    """Relative errors of the correlator to which the model is fitted."""
    smeared_noise: Noise | Literal[0]
    """The relative error of the correlator whose smeared transport coefficient is taken; 0 leaves
    that out."""
    draws: int = Field(ge=2, le=100)
    """The number of draws of the noise."""
    seed: Seed
    """The seed of the noise."""
    model: DiffusionModel
    paper: PaperProcedure
    fit: ModelFit


class Diffusion(DiffusionTest):
    """How well the heavy-quark diffusion coefficient D can be recovered from a mock correlator."""

    constrained_within: Positive
    """A fit has status 0 if the relative error of every draw's D is below this."""


class SpectraSettings(Spec):
    """The reconstruction of spectra, and the mock and real correlators that test it."""

    mocks: Mocks
    survey: Survey
    benchmark: Benchmark
    """The times and the smearing that the mocks and the survey share."""
    families: dict[CaseName, Family]
    """The families of random spectra, by name. All is in lattice units, and each pair of numbers is
    a range from which a value is drawn evenly in its logarithm."""
    trials: Trials
    lattice: Lattice
    diffusion: Diffusion
    method: MethodSpec

    @model_validator(mode="after")
    def _sections_agree(self) -> Self:
        if self.mocks.cutoff > self.benchmark.times:
            raise ValueError(f"mocks.cutoff must be at most the {self.benchmark.times} times")
        if unknown := set(self.mocks.families) - set(self.families):
            raise ValueError(f"mocks.families names {min(unknown)}, which is not in families")
        paper = self.diffusion.paper
        if paper.cutoff > paper.times:
            raise ValueError(f"diffusion.paper.cutoff must be at most the {paper.times} times")
        return self
