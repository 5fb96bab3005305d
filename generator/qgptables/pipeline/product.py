"""What a model package hands to the pipeline."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xarray as xr
from numpy.typing import NDArray

from qgptables.core.spec import Spec
from qgptables.pipeline.stage import Stage
from qgptables.store.contents.checks import Check, Invariant
from qgptables.store.contents.schema import TableSchema
from qgptables.store.references import Reference
from qgptables.store.result import Results

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class Table:
    """Each function takes the product's section of the recipe first."""

    schema: TableSchema  # its texts may hold placeholders, such as $domain
    coordinates: Callable[[Any], Arrays]
    evaluate: Callable[[Any, Results, Arrays], Arrays]  # on the coordinates of one slab
    invariants: Sequence[Invariant] = ()
    slab_nodes: int | None = 50_000  # about how many nodes one task should compute; None for all
    facts: Callable[[Any], Mapping[str, object]] = lambda _: {}  # the placeholders' values
    is_defined: Callable[[Any], bool] = lambda _: True  # if not, a release goes without it

    @property
    def name(self) -> str:
        return self.schema.name

    def schema_for(self, settings: Any) -> TableSchema:
        """Return the schema, with its texts made true of this recipe."""
        return self.schema.filled(self.facts(settings))


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    caption: str
    figure: "Figure"


@dataclass(frozen=True)
class Built:
    """What a product is judged on. Tables not built, and references not to be had, are absent."""

    settings: Any
    results: Results
    tables: Mapping[str, xr.Dataset]
    files: Mapping[Reference, Path]


@dataclass(frozen=True)
class Product:
    name: str  # of its section in a recipe
    title: str
    settings: type[Spec]
    stages: Callable[..., Sequence[Stage]]  # from its section; each stage after its inputs
    tables: Sequence[Table] = ()
    references: Sequence[Reference] = ()  # all that its stages, checks and plots read
    checks: Callable[[Built], Iterable[Check]] = lambda _: ()
    plots: Callable[[Built], Iterable[Plot]] = lambda _: ()
    borrows: Sequence[str] = ()  # other products' stages that its tables read directly
    follows: Sequence[str] = ()  # other products' sections that `stages` takes after its own
    view: Callable[[Any], Any] | None = None  # from a whole recipe, what stands for its section


def tables_of(products: Iterable[Product]) -> dict[str, Table]:
    return {table.name: table for product in products for table in product.tables}


def invariants_by_table(products: Iterable[Product]) -> dict[str, Sequence[Invariant]]:
    return {name: table.invariants for name, table in tables_of(products).items()}


def makers_of(tables: Iterable[str], products: Iterable[Product]) -> list[Product]:
    """Return the products that make any of these tables."""
    wanted = set(tables)
    return [product for product in products if wanted.intersection(tables_of([product]))]


def references_of(products: Iterable[Product]) -> list[Reference]:
    return list(dict.fromkeys(each for product in products for each in product.references))
