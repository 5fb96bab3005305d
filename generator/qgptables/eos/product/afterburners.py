"""The hadron gases that a release's models can be matched to, and the cache of matched models."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import xarray as xr

from qgptables import __version__
from qgptables.core.errors import QgpTablesError
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.matching.correction import Distance
from qgptables.eos.physics.matching.matcher import Matcher
from qgptables.eos.physics.matching.model import MatchedModel
from qgptables.eos.physics.matching.spec import Matching
from qgptables.eos.physics.model import Model
from qgptables.lattice.data.hadron_files import read_hadrons
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.lattice.product.own_hadrons import HadronStates
from qgptables.lattice.product.results import gas_from, gas_result
from qgptables.store.download import cache_dir
from qgptables.store.result import Result, digest

_FIT_VERSION = 1  # raise it whenever the code changes a `Distance`
_KEPT_MATCHERS = 2  # each holds about 50 MB
_KEY_DIGITS = 32
_DIMS = {"at_zero_density": ("order",), "coefficients": ("b", "q", "s", "order")}


@dataclass(frozen=True)
class Match:
    """One gas and one switch, for bases with one domain. It is equal to any that does the same."""

    spec: Matching
    gas: Result
    switch_gev_fm3: float
    domain: Domain

    @property
    def key(self) -> str:
        parts = [self.spec.plain(), self.gas.sha256, self.switch_gev_fm3, self.domain.plain()]
        return digest([__version__, _FIT_VERSION, *parts])

    def __hash__(self) -> int:
        return hash(self.key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Match) and self.key == other.key

    def of(self, base: Model) -> MatchedModel:
        matcher = _matcher(self)
        return matcher.matched(base, matcher.distance_from(base))

    def cached(self, base: Model, base_key: str) -> MatchedModel:
        """Return the same, through the user's cache. `base_key` must stand for all of the base."""
        matcher = _matcher(self)
        path = cache_dir() / "matched" / f"{digest([self.key, base_key])[:_KEY_DIGITS]}.npz"
        with suppress(OSError, QgpTablesError):  # a missing or damaged file is made again
            return matcher.matched(base, Distance(**Result.load(path).arrays))
        distance = matcher.distance_from(base)
        variables = {name: (_DIMS[name], array) for name, array in distance._asdict().items()}
        with suppress(OSError):  # a full or read-only cache only costs time
            Result(xr.Dataset(variables)).save(path)
        return matcher.matched(base, distance)


def read_own_gas(path: Path, spec: Matching) -> tuple[Result, list[str]]:
    """Return the gas of a user's list, and an account of what was read."""
    hadrons, account = read_hadrons(path)
    in_order = HadronStates.of(hadrons).hadrons()
    return gas_result(HadronGas.from_hadrons(in_order, spec.gas_table)), account


@lru_cache(_KEPT_MATCHERS)
def _matcher(match: Match) -> Matcher:
    gas = gas_from({"gas": match.gas}, "gas")
    return Matcher(match.spec, gas, match.switch_gev_fm3, match.domain)
