"""What a table must look like. One description labels the files, checks them and documents them."""

import json
from collections.abc import Iterator, Mapping
from string import Template
from typing import Any, Literal, Self

import numpy as np
import xarray as xr
from pydantic import BaseModel, ConfigDict

from qgptables.core.band import BandKind
from qgptables.core.status import Status
from qgptables.store.migrations import FORMAT_VERSION, schema_in_file

UNPHYSICAL_WHERE = "unphysical_where"  # a flag's note, which completes an error message
BY_ITS_MODEL = {"evaluated_by": "model"}  # a table's note: `eval` does not interpolate it
BY_DENSITIES = {"evaluated_by": "densities"}  # `eval` takes those, and answers also at status 2
CAUTION = "caution"  # a table's note, which goes with its values wherever they are shown
_CONVENTIONS = "CF-1.11"


class Variable(BaseModel):
    model_config = ConfigDict(frozen=True)

    dims: tuple[str, ...]
    long_name: str
    units: str | None  # None for labels
    dtype: Literal["float64", "float32", "int32", "int8", "str"] = "float64"
    notes: dict[str, str] = {}  # further attributes
    default: float | str | None = None  # of a coordinate, for a point that leaves it out
    discrete: bool = False  # of a coordinate: values between its nodes mean nothing
    # Its flag in place of the table's `status`. Where only this one is 2, `eval` just gives NaN.
    own_flag: str | None = None
    is_flag: bool = False  # its values are those of `Status`
    is_quantile: bool = False  # of a coordinate: every variable rises along it
    band: BandKind | None = None  # if it has one from members: how their distance is measured
    by_member: str | None = None  # its twin, which has a further axis of members
    at_most: str | None = None  # the variable that it is a lower bound of
    at_least: str | None = None  # or an upper bound of

    @property
    def is_discrete(self) -> bool:
        return self.discrete or self.dtype in ("str", "int32")

    @property
    def explanation(self) -> str:
        return " ".join(text for key, text in self.notes.items() if key != UNPHYSICAL_WHERE)

    def heading(self, name: str) -> str:
        """Return the name with its unit, for a CSV file."""
        return name if self.units in ("1", None) else f"{name} [{self.units}]"

    def attributes(self) -> dict[str, Any]:
        attributes: dict[str, Any] = {"long_name": self.long_name, **self.notes}
        if self.units:
            attributes["units"] = self.units
        if self.own_flag:
            attributes["ancillary_variables"] = self.own_flag
        if self.is_flag:
            attributes["flag_values"] = [int(status) for status in Status]
            attributes["flag_meanings"] = " ".join(status.name.lower() for status in Status)
        return attributes


def coordinate(name: str, long_name: str, units: str | None, **more: Any) -> dict[str, Variable]:
    return {name: Variable(dims=(name,), long_name=long_name, units=units, **more)}


def bounds(
    name: str, variable: Variable, long_name: str, suffixes: tuple[str, str] = ("low", "high")
) -> dict[str, Variable]:
    """Return a variable's lower and upper bound. `long_name` follows "lower" and "upper"."""
    plain: dict[str, Any] = {"notes": {}, "band": None, "by_member": None}
    lower = plain | {"long_name": f"lower {long_name}", "at_most": name}
    upper = plain | {"long_name": f"upper {long_name}", "at_least": name}
    return {
        f"{name}_{suffix}": variable.model_copy(update=changes)
        for suffix, changes in zip(suffixes, (lower, upper), strict=True)
    }


def status_variable(
    dims: tuple[str, ...], comment: str, *, unphysical_where: str = "", **more: Any
) -> Variable:
    """`unphysical_where` is the one cause of status 2, if there is only one, for error messages."""
    cause = {UNPHYSICAL_WHERE: unphysical_where} if unphysical_where else {}
    return Variable(
        dims=dims,
        long_name="how far to trust the node",
        units="1",
        dtype="int8",
        is_flag=True,
        notes={"comment": comment} | cause,
        **more,
    )


class TableSchema(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    title: str
    summary: str
    limits: tuple[str, ...]  # what a user must know before publishing on it
    cite: str
    coordinates: dict[str, Variable]  # the table is computed and checked in slabs along the first
    variables: dict[str, Variable]
    notes: dict[str, str] = {}  # further global attributes

    @property
    def everything(self) -> dict[str, Variable]:
        return self.coordinates | self.variables

    @property
    def flags(self) -> list[str]:
        return [name for name, each in self.variables.items() if each.is_flag]

    def declares(self, note: Mapping[str, str]) -> bool:
        return note.items() <= self.notes.items()

    @property
    def bands(self) -> dict[str, BandKind]:
        return {name: each.band for name, each in self.variables.items() if each.band}

    @property
    def twins(self) -> dict[str, str]:
        """The name of each variable that has one, by the name of its twin with a member axis."""
        return {each.by_member: name for name, each in self.variables.items() if each.by_member}

    def of_members(self) -> Self:
        """Return the table as a chosen member sees it: any twins, under their plain names."""
        if not self.twins:
            return self
        variables = {name: self.variables[twin] for twin, name in self.twins.items()}
        flags = {name: self.variables[name] for name in self.flags}
        return self.model_copy(update={"variables": variables | flags})

    def with_members(self, table: xr.Dataset) -> xr.Dataset:
        """Return the table that `of_members` describes."""
        return table[[*self.twins, *self.flags]].rename(self.twins) if self.twins else table

    @property
    def slab_dim(self) -> str:
        return next(iter(self.coordinates))

    def filled(self, facts: Mapping[str, object]) -> Self:
        """Return the schema with each $placeholder in its texts replaced by that fact."""
        escaped = {name: json.dumps(str(fact))[1:-1] for name, fact in facts.items()}
        return self.model_validate_json(Template(self.model_dump_json()).substitute(escaped))

    @classmethod
    def in_file(cls, table: xr.Dataset) -> Self:
        """Return the schema that a table's own file carries."""
        return cls.model_validate(schema_in_file(table))

    def attributes(self) -> dict[str, str]:
        return {
            "Conventions": _CONVENTIONS,
            "table": self.name,
            "format_version": str(FORMAT_VERSION),
            "title": self.title,
            "summary": self.summary,
            "references": self.cite,
            "schema": json.dumps(self.model_dump(exclude_defaults=True)),
        } | self.notes

    def faults(self, table: xr.Dataset) -> Iterator[str]:
        """Yield what is wrong with the structure. Only the coordinates' values are read."""
        for added in sorted(map(str, table.variables.keys() - self.everything.keys())):
            yield f"variable {added} was added"
        for name, variable in self.everything.items():
            if name not in table.variables:
                yield f"variable {name} is missing"
                continue
            found = table[name]
            dtype = "str" if found.dtype.kind in "UOT" else found.dtype.name
            for what, has, needs in [
                ("dimensions", found.dims, variable.dims),
                ("type", dtype, variable.dtype),
                ("units", found.attrs.get("units"), variable.units),
            ]:
                if has != needs:
                    yield f"{name} has {what} {has}, not {needs}"
            if not found.attrs.get("long_name"):
                yield f"{name} has no long_name"
            is_numeric_axis = name in self.coordinates and dtype != "str"
            if is_numeric_axis and not np.all(np.diff(found.values) > 0):
                yield f"axis {name} is not sorted in rising order"
