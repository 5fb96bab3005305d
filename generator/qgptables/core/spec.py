"""A spec holds numbers that define a model. A recipe is made of specs, and results store theirs."""

from collections.abc import Mapping
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    Strict,
    TypeAdapter,
    ValidationError,
)

from qgptables.core.errors import QgpTablesError

Item = TypeVar("Item")


class Keys(BaseModel):
    """What a user writes in a recipe: frozen, typed, and with no unknown key."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )


class Spec(Keys):
    """Keys that are stored. No field is None: an earlier format gets its value by a migration."""

    def plain(self) -> dict[str, Any]:
        """Return the fields as JSON and TOML hold them."""
        return self.model_dump(mode="json")

    @classmethod
    def picked_from(cls, keys: Mapping[str, Any]) -> Self:
        """Return this spec from the stored keys of a wider one. The others are not looked at."""
        return stored_as(cls, {name: keys[name] for name in cls.model_fields if name in keys})


def stored_as(kind: type[Item], keys: Any) -> Item:
    """Return a part of a stored spec or recipe, as this type."""
    try:
        return TypeAdapter(kind).validate_python(keys)
    except ValidationError as error:
        fault = error.errors()[0]
        where = ".".join(map(str, (error.title, *fault["loc"])))
        raise QgpTablesError(
            f"This version cannot read the stored {where} ({fault['msg']}). "
            "Upgrade qgptables, or build the release again."
        ) from error


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not ends[0] < ends[1]:
        raise ValueError("give [low, high], with low below high")
    return ends


# TOML and JSON give lists, which a strict tuple would refuse. The items are still strict.
Many = Annotated[tuple[Item, ...], Strict(False)]
Interval = Annotated[tuple[float, float], Strict(False), AfterValidator(_rising)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
