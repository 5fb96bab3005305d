"""Quick scans of a model that no release has validated: for a user's own list, or a variation."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import COLLISION_BOX, grid_points
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral

# Colder matter is a gas, and hotter matter nearly one. Between, the edges give way first.
DELICATE_GEV = (0.07, 0.3)
_EDGE_POINTS = 8000
_OTHER_POINTS = 2000
_NEUTRAL_NODES = (60, 12)  # in T and in mu_B
_SEED = 0


def unstable_points(model: Model) -> Array:
    """Return the points (n, 4), of a sample of the whole domain, that have no physical state."""
    domain = model.domain
    delicate = domain.model_copy(update={"t_range_gev": DELICATE_GEV})
    edges = delicate.sample_edges(_EDGE_POINTS, seed=_SEED)
    return _unphysical(model, np.vstack([edges, domain.sample(_OTHER_POINTS, seed=_SEED)]))


def unstable_points_in_collisions(model: Model) -> Array:
    """Return the same for neutral matter, and for the box that simulations need most."""
    temperatures, columns = _NEUTRAL_NODES
    axes = (np.geomspace(*DELICATE_GEV, temperatures), np.linspace(0, 1, columns))
    t_gev, share = grid_points(*axes).reshape(-1, 2).T
    neutral, _ = solve_neutral(model, t_gev, share * model.domain.neutral_reach_gev(t_gev))
    box = COLLISION_BOX.sample(_OTHER_POINTS, DELICATE_GEV, seed=_SEED)
    return _unphysical(model, np.vstack([neutral, box[model.domain.contains(box)]]))


def _unphysical(model: Model, points: Array) -> Array:
    with np.errstate(all="ignore"):  # the model may be wild
        return points[~model(points).is_physical]
