"""What a model package hands to the pipeline."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xarray as xr
from numpy.typing import NDArray

from qgptables.pipeline.settings import Settings
from qgptables.pipeline.stage import Results, Stage
from qgptables.store.checks import Check
from qgptables.store.references import Reference
from qgptables.store.schema import TableSchema

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Invariant:
    """A property that every slab of a table must have. It needs nothing but the table."""

    name: str
    limit: float
    measure: Callable[[xr.Dataset], float]  # the worst value in a slab


@dataclass(frozen=True)
class Table:
    schema: TableSchema
    coordinates: Callable[[Any], Arrays]  # from the product's settings
    evaluate: Callable[
        [Any, Results, Arrays], Arrays
    ]  # settings, stage results, a slab's coordinates
    invariants: Sequence[Invariant] = ()
    slab_nodes: int | None = 50_000  # about how many nodes one task should compute; None for all


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    figure: "Figure"


@dataclass(frozen=True)
class Evidence:
    """What a product is judged on. References that cannot be had, and tables not built, are absent."""

    settings: Any
    results: Results
    tables: Mapping[str, xr.Dataset]
    files: Mapping[Reference, Path]


@dataclass(frozen=True)
class Product:
    name: str  # of its section in a recipe
    title: str
    settings: type[Settings]
    stages: Callable[[Any], Sequence[Stage]]
    tables: Sequence[Table] = ()
    references: Sequence[Reference] = ()  # all that its stages, checks and plots read
    checks: Callable[[Evidence], Iterable[Check]] = lambda _: ()
    plots: Callable[[Evidence], Iterable[Plot]] = lambda _: ()
    borrows: Sequence[str] = ()  # other products' stages that its tables read directly
