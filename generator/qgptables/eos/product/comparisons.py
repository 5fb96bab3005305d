"""The lattice tables that the model is compared with, and its prediction for each."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from qgptables.core.arrays import Array
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.susceptibilities import at_zero_density, susceptibilities
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_finite_density, read_zero_density
from qgptables.lattice.fit.measurement import LABELS, Measurement
from qgptables.lattice.flavour import charge_directions, table_name
from qgptables.store.checks import Kind
from qgptables.store.references import Reference

DENSITY_RATIOS = (0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5)


def label(quantity: str) -> str:
    if quantity in LABELS:
        return LABELS[quantity]
    return table_name(quantity) if quantity.isupper() else f"chi_{quantity}"


def predict(
    model: Model, quantity: str, t_gev: Array, mu_b_over_t: float = 0.0, *, neutral: bool = False
) -> Array:
    """Return a quantity, named as in `Measurement`, at mu_Q = 0 and either mu_S = 0 or n_S = 0."""
    if quantity not in LABELS and len(quantity) > 2:
        return susceptibilities(model, t_gev)[quantity]
    points = at_zero_density(t_gev)
    points[:, 1] = mu_b_over_t * t_gev
    if neutral:
        points, _ = solve_neutral(model, t_gev, points[:, 1], charge_per_baryon=None)
    state = model(points)
    if quantity == "mu_s_over_mu_b":
        return points[:, 3] / points[:, 1]
    if quantity in ("entropy", "baryon_density"):
        return state.gradient[:, int(quantity == "baryon_density")]
    if quantity in LABELS:
        return getattr(state, quantity or "pressure")
    first, second = charge_directions(quantity)
    return state.hessian[:, 1:, 1:] @ first @ second


@dataclass(frozen=True)
class Comparison:
    reference: Reference
    quantity: str
    from_gev: float
    limit: float  # on the rms pull
    trained: bool
    kind: Kind = "validation"
    mu_b_over_t: float = 0.0

    @property
    def neutral(self) -> bool:
        return self.reference == catalogue.WB_NEUTRAL and self.mu_b_over_t > 0

    @property
    def name(self) -> str:
        where = (
            f" at muB/T = {self.mu_b_over_t:g}" + (", nS = 0" if self.neutral else "")
            if self.mu_b_over_t
            else ""
        )
        use = "" if self.trained else "; not trained on"
        return f"{label(self.quantity)}{where}: rms pull ({self.reference.source}{use})"

    def data(self, files: Mapping[Reference, Path]) -> Measurement | None:
        if self.reference not in files:
            return None
        if self.reference in (catalogue.WB_FINITE_DENSITY, catalogue.WB_NEUTRAL):
            table = read_finite_density(self.reference, files[self.reference])[self.mu_b_over_t]
        else:
            table = read_zero_density(self.reference, files[self.reference])
        return table[self.quantity].between(self.from_gev)

    def predict(self, model: Model, t_gev: Array) -> Array:
        return predict(model, self.quantity, t_gev, self.mu_b_over_t, neutral=self.neutral)


def _at_zero_density() -> Iterator[Comparison]:
    for quantity in ("", "entropy", "trace", "cs2"):
        yield Comparison(
            catalogue.WB_EOS, quantity, 0.13, 1.0 if quantity == "cs2" else 0.6, trained=True
        )
    for reference, quantities in {
        catalogue.WB_BARYON: ("BB",),
        catalogue.WB_NEUTRAL: ("SS",),
        catalogue.WB_SECOND_ORDER: ("BB", "QQ", "SS", "uu", "us", "c_bs"),
        catalogue.WB_OFF_DIAGONAL: ("BQ", "BS", "QS"),
    }.items():
        yield from (
            Comparison(reference, quantity, 0.14, 1.0, trained=True) for quantity in quantities
        )
    yield Comparison(catalogue.WB_HIGHER_ORDER, "BBBB", 0.14, 1.5, trained=True)
    yield Comparison(catalogue.WB_FOURTH_ORDER, "BBBB", 0.225, 1.5, trained=True)
    for quantity in ("", "entropy"):
        yield Comparison(catalogue.HOTQCD_EOS, quantity, 0.13, 1.5, trained=False)
    for reference, quantities in {
        catalogue.HOTQCD_EOS: ("trace", "cs2", "heat_capacity"),
        catalogue.HOTQCD_BARYON: ("BB", "BBBB"),
        catalogue.WB_HIGHER_ORDER: ("B" * 6, "B" * 8),
    }.items():
        yield from (
            Comparison(reference, q, 0.135, 2.0, trained=False, kind="finding") for q in quantities
        )


def _at_finite_density() -> Iterator[Comparison]:
    for reference, more in [
        (catalogue.WB_FINITE_DENSITY, ()),
        (catalogue.WB_NEUTRAL, ("mu_s_over_mu_b",)),
    ]:
        for quantity in ("", "baryon_density", "entropy", *more):
            for ratio in DENSITY_RATIOS:
                # That table's expansion has no free-gas factor, which shows in nB at the highest densities.
                lenient = (
                    reference == catalogue.WB_FINITE_DENSITY
                    and quantity == "baryon_density"
                    and ratio >= 3
                )
                yield Comparison(
                    reference,
                    quantity,
                    0.135,
                    2.5 if lenient else 1.2,
                    trained=False,
                    mu_b_over_t=ratio,
                )


COMPARISONS = (*_at_zero_density(), *_at_finite_density())
