"""A spec holds numbers that define a model. A recipe is made of specs, and results store theirs."""

from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, Strict

Item = TypeVar("Item")


class Spec(BaseModel):
    """Frozen and typed. Give no field a default: its value belongs in a recipe."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        strict=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
    )

    def plain(self) -> dict[str, Any]:
        """Return the fields as JSON and TOML hold them."""
        return self.model_dump(mode="json", exclude_none=True)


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
