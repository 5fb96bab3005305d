"""The `[heavy_quark]` section of a recipe."""

import math
import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    ModelWrapValidatorHandler,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)

from qgptables.core.spec import Many, Seed, Spec
from qgptables.heavy_quark.data import catalogue
from qgptables.heavy_quark.data.music import Span
from qgptables.heavy_quark.data.music_series import Series
from qgptables.heavy_quark.data.raa_table import RaaFile
from qgptables.heavy_quark.forward.collision.glauber import FEWEST_PARTICIPANTS
from qgptables.heavy_quark.forward.collision.medium import Hydro, Storage
from qgptables.heavy_quark.forward.collision.new_systems import Scaling, ShortSystem, expanded
from qgptables.heavy_quark.forward.collision.systems import MeasuredSystem, by_falling_energy
from qgptables.heavy_quark.forward.dipoles import Timing
from qgptables.heavy_quark.forward.observables import Nodes
from qgptables.heavy_quark.forward.quarkonium.potential import Ranges
from qgptables.heavy_quark.forward.suppression import Bottomonium
from qgptables.heavy_quark.inference.measurements import DataSet, require_distinct
from qgptables.heavy_quark.inference.spec import (
    Assumptions,
    Design,
    EmulatorSpec,
    FitAssumptions,
    Reduction,
    Sampling,
)
from qgptables.heavy_quark.product.user_files import (
    MusicFile,
    check_music,
    with_hashes,
    with_numbers,
)
from qgptables.pipeline.settings import Axis
from qgptables.store.recipe_file import merged

# The fits to all systems. Each of the others has the name of its system.
JOINT = "joint"
RAA_ONLY = "raa_only"
PAPER = "paper"
FITS_TO_ALL = (JOINT, RAA_ONLY, PAPER)

_SYSTEM_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")
_MAX_GRID_NODES = 40_000
_GRID_TEMPERATURES_GEV = (0.1, 1)
_LEAST_GRID_RADIUS_FM = 0.01
_N_PART_ROUNDING = 10  # so that a grid with round steps can pass a head-on collision


class MediumSettings(Spec):
    """The expanding plasma through which the quark pairs move."""

    dx_fm: float = Field(ge=0.05, le=1)
    """The cell size of the built-in solver."""
    music: Annotated[dict[str, Many[MusicFile]], BeforeValidator(with_hashes)]
    """Per system, MUSIC's evolution file at each of nodes.impact_fm, in place of the solver."""
    hydro: Hydro
    storage: Storage


class DipoleSettings(Spec):
    """The sample of quark pairs, or dipoles, and the temperatures along their paths."""

    per_node: Literal[64, 128, 256, 512, 1024, 2048, 4096]
    """The number of pairs at each impact parameter and pT."""
    histories: int = Field(ge=20, le=5000)
    """The number of weighted histories of the temperature that stand for all pairs."""
    seed: Seed
    """The seed of the pairs' places and directions, and of their reduction."""
    timing: Timing
    reduction: Reduction
    """How the histories are chosen: they must reproduce these toy probabilities for all pairs."""


class Data(Spec):
    """The measurements that are fitted."""

    published: bool
    """Whether to fit the CMS and STAR points, and the Wilson lines."""
    sets: Many[DataSet] = Field(max_length=50)
    """Your own measurements of R_AA, each as a file or as numbers."""


class GivenData(Spec):
    """`Data` as a user may write it. This only documents the keys in the recipe's schema."""

    published: bool
    """Whether to fit the CMS and STAR points, and the Wilson lines."""
    sets: Many[RaaFile | DataSet]
    """Your own measurements of R_AA, each as a file or as numbers."""


class LeftOutRun(Spec):
    """The chains that predict each system from the others."""

    chains: int = Field(ge=2, le=256)
    """The number of chains."""
    steps: Annotated[int, Field(ge=100, le=10**6)] | Literal[0]
    """The number of steps of each chain. 0 leaves this test out."""


class Grid(Spec):
    """The nodes of the heavy-quark tables."""

    temperature: Axis
    """The temperatures of `hq_potential` and `hq_states`, in GeV."""
    radius: Axis
    """The distances of `hq_potential`, in fm."""
    n_part: Axis
    """The numbers of participants of `hq_raa`."""
    pt: Axis
    """The transverse momenta of `hq_raa`, in GeV."""

    @model_validator(mode="after")
    def _is_not_too_large(self) -> Self:
        potential_nodes = self.temperature.size * self.radius.size
        if max(potential_nodes, self.n_part.size, self.pt.size) > _MAX_GRID_NODES:
            raise ValueError(
                f"the grid is past the limit of {_MAX_GRID_NODES} nodes; use larger steps"
            )
        return self


class HeavyQuarkSettings(Spec):
    """The heavy-quark potential, and Upsilon R_AA. Equations are those of arXiv:2604.09198."""

    medium: MediumSettings
    scaling: Scaling
    systems: dict[str, MeasuredSystem] = Field(min_length=1, max_length=30)
    """The collision systems, by name and in any order. Each gives every key, or only `nucleus`,
    `energy_gev` and `multiplicity`."""
    nodes: Nodes
    bottomonium: Bottomonium
    dipoles: DipoleSettings
    design: Design
    emulator: EmulatorSpec
    prior: Ranges
    """The uniform prior of every fit but `paper`. It must lie within `design.ranges`."""
    paper_prior: Ranges
    """The uniform prior of the fit `paper`."""
    data: Data
    assumptions: FitAssumptions
    sampling: Sampling
    left_out: LeftOutRun
    closure_steps: int = Field(ge=100, le=10**6)
    """The steps of each chain in the closure test, which fits mock R_AA of a known potential."""
    predictive_draws: int = Field(ge=5, le=5000)
    """Posterior draws put back through the forward model."""
    grid: Grid

    @property
    def measured_systems(self) -> list[str]:
        """The systems that have data."""
        measured = {data.system for data in self.data.sets}
        if self.data.published:
            measured |= catalogue.MEASURED_SYSTEMS
        return [name for name in self.systems if name in measured]

    @property
    def emulated_systems(self) -> list[str]:
        """The others are only predicted, which needs no emulator."""
        emulated = {*self.measured_systems, *catalogue.MEASURED_SYSTEMS}
        return [name for name in self.systems if name in emulated]

    @property
    def left_out_systems(self) -> list[str]:
        measured = self.measured_systems
        return measured if self.left_out.steps and len(measured) > 1 else []

    @property
    def fits(self) -> list[str]:
        twin = [RAA_ONLY] if self.assumptions_of(JOINT).wilson_lines else []
        return [JOINT, *twin, PAPER, *self.measured_systems]

    def assumptions_of(self, fit: str) -> Assumptions:
        given = self.assumptions.paper if fit == PAPER else self.assumptions.joint
        return given if self.data.published and fit != RAA_ONLY else given.without_wilson_lines()

    @property
    def medium_span(self) -> Span:
        coldest_switch_gev, _ = self.design.tested_ranges.t_switch
        return Span(
            latest_start_fm=self.dipoles.timing.formation_fm, coldest_switch_gev=coldest_switch_gev
        )

    @field_validator(
        "systems", mode="before", json_schema_input_type=dict[str, MeasuredSystem | ShortSystem]
    )
    @classmethod
    def _with_short_ones_expanded(cls, systems: Any, info: ValidationInfo) -> Any:
        if not isinstance(systems, dict):
            return systems
        if not {"medium", "scaling"} <= set(info.data):  # the faults of those are reported first
            return {name: keys for name, keys in systems.items() if not _is_short(keys)}
        return {
            name: _expanded(name, systems, info.data["scaling"], info.data["medium"].hydro)
            if _is_short(keys)
            else keys
            for name, keys in systems.items()
        }

    @field_validator("systems")
    @classmethod
    def _named_and_ordered(cls, systems: dict[str, MeasuredSystem]) -> dict[str, MeasuredSystem]:
        for name in systems:
            if name in FITS_TO_ALL:
                raise ValueError(f"the name {name} is taken by a fit")
            if not _SYSTEM_NAME.fullmatch(name):
                raise ValueError(f"{name!r} is not a name; use small letters, digits and _")
        return by_falling_energy(systems)

    @field_validator("data", mode="before", json_schema_input_type=GivenData)
    @classmethod
    def _with_files_read(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict) or not isinstance(data.get("sets"), list):
            return data
        if not {"medium", "scaling", "systems"} <= set(info.data):
            return data | {"sets": []}  # the faults of those are reported first
        systems = info.data["systems"]
        return data | {"sets": [with_numbers(entry, systems, info) for entry in data["sets"]]}

    @model_validator(mode="after")
    def _prior_is_emulated(self) -> Self:
        for prior in (self.prior, self.paper_prior):
            prior.require_within(
                self.design.ranges,
                "the emulator's design; narrow the prior, or widen design.ranges",
            )
        return self

    @model_validator(mode="after")
    def _nodes_cover_the_acceptances(self) -> Self:
        for name, system in self.systems.items():
            if system.acceptance.pt_max_gev > self.nodes.pt_gev[-1]:
                raise ValueError(f"the pt_max_gev of {name} lies past the last of nodes.pt_gev")
        return self

    @model_validator(mode="after")
    def _data_can_be_fitted(self) -> Self:
        if not self.measured_systems and not self.data.sets:
            raise ValueError(
                "there is nothing to fit; add [[heavy_quark.data.sets]], or set published = true"
            )
        for data in self.data.sets:
            _require_system(data.system, self.systems, where=data.name)
            data.require_within(self.systems[data.system], self.nodes)
        require_distinct(self.data.sets)
        return self

    @model_validator(mode="after")
    def _medium_covers_the_dipoles(self) -> Self:
        hydro = self.medium.hydro
        span = self.medium_span
        if hydro.start_fm > span.latest_start_fm:
            raise ValueError("medium.hydro.start_fm can be at most dipoles.timing.formation_fm")
        if not self.medium.storage.floor_gev < hydro.stop_gev <= span.coldest_switch_gev:
            raise ValueError(
                "medium.hydro.stop_gev must lie between medium.storage.floor_gev and the coldest "
                f"t_switch of design.tested_ranges, {span.coldest_switch_gev:g} GeV"
            )
        return self

    @model_validator(mode="after")
    def _music_covers_the_nodes(self) -> Self:
        needed = len(self.nodes.impact_fm)
        for name, files in self.medium.music.items():
            _require_system(name, self.systems, where="medium.music")
            if len(files) != needed:
                bound = "at least" if len(files) < needed else "at most"
                raise ValueError(
                    f"medium.music.{name} should have {bound} {needed} items, one for each of "
                    f"nodes.impact_fm, not {len(files)}"
                )
        return self

    @model_validator(mode="after")
    def _grid_is_within_the_model(self) -> Self:
        nucleons = max(2 * system.nucleus.mass_number for system in self.systems.values())
        most_participants = math.ceil(nucleons / _N_PART_ROUNDING) * _N_PART_ROUNDING
        box_fm = self.bottomonium.schroedinger.radii_fm[-1]
        for name, (low, high), unit in [
            ("temperature", _GRID_TEMPERATURES_GEV, " GeV"),
            ("radius", (_LEAST_GRID_RADIUS_FM, box_fm), " fm"),
            ("n_part", (FEWEST_PARTICIPANTS, most_participants), ""),
            ("pt", (0, self.nodes.pt_gev[-1]), " GeV"),
        ]:
            axis = getattr(self.grid, name)
            if axis.start < low or axis.stop > high:
                raise ValueError(f"grid.{name} must lie between {low:g} and {high:g}{unit}")
        return self

    @model_validator(mode="wrap")
    @classmethod
    def _new_music_is_readable(
        cls, given: Any, validate: ModelWrapValidatorHandler[Self], info: ValidationInfo
    ) -> Self:
        """A file that comes with its hash, as in a release's recipe, need not exist any more."""
        settings = validate(given)
        if isinstance(given, dict):
            medium = settings.medium
            for name, files in medium.music.items():
                if any(isinstance(entry, str) for entry in given["medium"]["music"][name]):
                    impact_fm = settings.nodes.impact_fm
                    series = Series(settings.systems[name], impact_fm, medium.hydro.binary_share)
                    check_music(files, series, settings.medium_span, medium.storage.floor_gev, info)
        return settings


def _is_short(keys: Any) -> bool:
    return isinstance(keys, dict) and "multiplicity" in keys


def _require_system(name: str, systems: Collection[str], *, where: str) -> None:
    if name not in systems:
        raise ValueError(f"{where}: there is no system {name!r}; choose from {', '.join(systems)}")


def _expanded(name: str, systems: dict[str, Any], scaling: Scaling, hydro: Hydro) -> dict[str, Any]:
    """Any further keys that a short system gives stand over those that follow from its own."""
    keys = systems[name]
    if "central_temperature_gev" in keys:
        raise ValueError(
            f"{name} has a central_temperature_gev already; change that in place of giving a "
            "multiplicity, or choose a new name"
        )
    _require_system(scaling.reference, systems, where="scaling.reference")
    try:
        short = ShortSystem.model_validate(
            {key: keys[key] for key in ShortSystem.model_fields if key in keys}
        )
        reference = MeasuredSystem.model_validate(systems[scaling.reference])
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, fault["loc"]))
        raise ValueError(f"{name}.{where}: {fault['msg'].removeprefix('Value error, ')}") from error
    further = {key: value for key, value in keys.items() if key not in ShortSystem.model_fields}
    return merged(expanded(short, reference, scaling, hydro.binary_share), further)
