"""`eos`, `eos_neutral` and `eos_matched` at any points, from a release's models alone."""

from functools import cache, partial

import numpy as np

from qgptables.core.afterburner import UNMATCHED
from qgptables.core.arrays import Array
from qgptables.eos.physics.inverse import Solver
from qgptables.eos.physics.trained import TrainedModel
from qgptables.eos.physics.variables import POINT
from qgptables.eos.product import lookup
from qgptables.eos.product.choice import Models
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
        self._models = Models(release.models(), str(release))
        self._model = cache(lambda *choice: self._models.chosen(*choice).model)
        self._chosen = partial(self._model, member, afterburner)

    @property
    def domain(self) -> str:
        return self._chosen().domain.description

    def axes(self) -> Values:
        """Return the table's axes, which spares reading or fetching its large file."""
        grid = self._grid
        if self._name == "eos":
            return {name: getattr(grid, name).nodes() for name in POINT}
        axes: Values = {"temperature": grid.temperature.nodes(), "mu_b": grid.neutral_mu_b.nodes()}
        count = self._models.count()
        if self._name == "eos_matched":
            axes["afterburner"] = np.array(self._models.afterburners)
            count = min(map(self._models.count, self._models.afterburners))
        return axes | {"member": np.arange(count)}

    def __call__(self, points: Values) -> Values:
        """Return the variables at points within the axes."""
        if self._name == "eos":
            return eos_variables(self._chosen(), np.column_stack([points[name] for name in POINT]))
        values: Values = {}
        members = points["member"]
        afterburners = points.get("afterburner", np.full(len(members), UNMATCHED))
        for afterburner, member in set(zip(afterburners.tolist(), members.tolist(), strict=True)):
            rows = (afterburners == afterburner) & (members == member)
            model = self._model(member, afterburner)
            found = neutral_variables(
                model,
                points["temperature"][rows],
                points["mu_b"][rows],
                with_cumulants=isinstance(model, TrainedModel),
            )
            for name, array in found.items():
                values.setdefault(name, np.empty(len(rows)))[rows] = array
        return values

    def inverse(self, densities: Array) -> lookup.Thermodynamics:
        """Return the chosen model's states at (e, n_B, n_Q, n_S), on the first axis."""
        return lookup.look_up(partial(lookup.inverse, Solver(self._chosen())), densities)
