"""`eos`, `eos_neutral` and `eos_matched` at any points, from a release's models alone."""

from functools import cache, partial

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.inverse import Solver
from qgptables.eos.physics.variables import POINT
from qgptables.eos.product import lookup, results
from qgptables.eos.product.grid import Grid
from qgptables.eos.product.variables import Values, eos_variables, neutral_variables
from qgptables.store.access.release import StoredRelease


class ExactTable:
    """`member` and `afterburner` choose the model of `eos`. The other tables have them as axes."""

    def __init__(
        self, release: StoredRelease, name: str, member: int = 0, afterburner: str | None = None
    ) -> None:
        self._name = name
        self._grid = Grid.picked_from(release.section("eos")["grid"])
        self._results = release.models()
        self._model = cache(partial(results.model_from, self._results))
        self._chosen = cache(
            partial(results.chosen_model, self._results, str(release), member, afterburner)
        )

    @property
    def domain(self) -> str:
        return self._chosen().domain.description

    def axes(self) -> Values:
        """Return the table's axes, which spares reading or fetching its large file."""
        grid = self._grid
        if self._name == "eos":
            return {name: getattr(grid, name).nodes() for name in POINT}
        axes: Values = {"temperature": grid.temperature.nodes(), "mu_b": grid.neutral_mu_b.nodes()}
        variants = [results.DEFAULT_VARIANT]
        if self._name == "eos_matched":
            axes["afterburner"] = np.array(results.afterburners_in(self._results))
            variants = list(map(results.variant_of, axes["afterburner"]))
        count = min(results.model_count(self._results, variant) for variant in variants)
        return axes | {"member": np.arange(count)}

    def __call__(self, points: Values) -> Values:
        """Return the variables at points within the axes."""
        if self._name == "eos":
            return eos_variables(self._chosen(), np.column_stack([points[name] for name in POINT]))
        values: Values = {}
        members = points["member"]
        afterburners = points.get("afterburner", np.full(len(members), ""))
        for afterburner, member in set(zip(afterburners.tolist(), members.tolist(), strict=True)):
            rows = (afterburners == afterburner) & (members == member)
            model = self._model(member, results.variant_of(afterburner))
            found = neutral_variables(model, points["temperature"][rows], points["mu_b"][rows])
            for name, array in found.items():
                values.setdefault(name, np.empty(len(rows)))[rows] = array
        return values

    def inverse(self, densities: Array) -> lookup.Thermodynamics:
        """Return the chosen model's states at (e, n_B, n_Q, n_S), on the first axis."""
        return lookup.look_up(partial(lookup.inverse, Solver(self._chosen())), densities)
