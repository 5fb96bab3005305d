"""A set of measured R_AA, and how the model's observables turn into its bins."""

from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Spec
from qgptables.heavy_quark import collisions
from qgptables.heavy_quark.collisions import IMPACT_FM, PT_GEV, SYSTEMS

SystemName = Literal["pbpb_5020", "pbpb_2760", "auau_200"]


class DataSet(Spec):
    """Bins from `low` to `high`: of centrality in per cent, of pT in GeV, or of N_part. Equal edges are a point."""

    name: str = Field(max_length=200)
    system: SystemName
    state: Literal["1S", "2S", "3S"]
    axis: Literal["centrality", "n_part", "pt"]
    low: list[float] = Field(min_length=1, max_length=200)
    high: list[float]
    raa: list[float]
    error: list[float] = Field(
        description="Statistical and point-to-point systematic, in quadrature."
    )
    global_error: float = Field(0.0, ge=0, lt=1, description="A fraction, common to the set.")

    @model_validator(mode="after")
    def _within_the_model(self) -> Self:
        if len({len(self.low), len(self.high), len(self.raa), len(self.error)}) > 1:
            raise ValueError(f"{self.name}: low, high, raa and error must be equally long")
        fewest, most = SYSTEMS[self.system].participants([IMPACT_FM[-1], 0])
        start, stop = {"centrality": (0, 100), "pt": (0, PT_GEV[-1]), "n_part": (fewest, most)}[
            self.axis
        ]
        for low, high, raa, error in zip(self.low, self.high, self.raa, self.error, strict=True):
            where = f"{self.name}: the point at {self.axis} {low:g}" + (
                f" to {high:g}" if high != low else ""
            )
            if not start <= low <= high <= stop:
                raise ValueError(
                    f"{where} is outside the model's range, {start:.3g} to {stop:.3g}; remove it"
                )
            if error <= 0:
                raise ValueError(f"{where} has no error; give one, or remove the point")
            if not -1 < raa < 5:
                raise ValueError(f"{where} has R_AA = {raa:g}; give a ratio, not per cent")
        return self

    def operator(self) -> Array:
        """Return W such that W @ (R_AA - 1 of the observables) is R_AA - 1 of the bins, weighted by yield."""
        system, rows = SYSTEMS[self.system], np.zeros((len(self.raa), len(IMPACT_FM) + len(PT_GEV)))
        for row, low, high in zip(rows, self.low, self.high, strict=True):
            if self.axis == "pt":
                row[len(IMPACT_FM) :] = collisions.pt_average(*system.pt_bin(low, high + 1e-9))
            elif self.axis == "centrality":
                row[: len(IMPACT_FM)] = collisions.impact_average(
                    *system.centrality_bin(low, high + 1e-9)
                )
            else:
                row[: len(IMPACT_FM)] = collisions.impact_weights(
                    system.impact_at((low + high) / 2)
                )
        return rows

    def covers(self) -> tuple[str, float, float]:
        """Return "pt" or "n_part", and the range of it that the set spans."""
        low, high, system = min(self.low), max(self.high), SYSTEMS[self.system]
        if self.axis != "centrality":
            return self.axis, low, high
        b_fm = system.centrality_bin(low, high)[0]
        return "n_part", float(system.participants(b_fm[-1])), float(system.participants(b_fm[0]))

    def centres(self) -> Array:
        """Return where to draw the points: the middle pT, or the N_part that the yield comes from."""
        if self.axis != "centrality":
            return (np.array(self.low) + self.high) / 2
        system = SYSTEMS[self.system]
        bins = (
            system.centrality_bin(low, high + 1e-9)
            for low, high in zip(self.low, self.high, strict=True)
        )
        return np.array(
            [np.average(system.participants(b_fm), weights=yields) for b_fm, yields in bins]
        )
