"""Others' public data files, pinned by commit and SHA-256 and fetched on demand."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from qgptables.core.errors import DownloadError, MismatchError, NoNetworkError
from qgptables.store.download import cache_dir, download
from qgptables.store.hosts.address import Address

PUBLIC_URL = "https://raw.githubusercontent.com"
OFFLINE_CURE = (
    "Run `qgptables references` on a machine with a network and share its cache (QGPTABLES_CACHE), "
    "or set QGPTABLES_REFERENCE_URL to a mirror."
)


@dataclass(frozen=True)
class Reference:
    path: str  # OWNER/REPOSITORY/COMMIT/FILE, on GitHub and on a mirror alike
    sha256: str
    source: str  # whom the numbers come from


class References:
    """Fetches references. After one failure to connect it serves only what is cached."""

    def __init__(self) -> None:
        self.base = Address.of(os.environ.get("QGPTABLES_REFERENCE_URL") or PUBLIC_URL)
        self._no_network: NoNetworkError | None = None
        self._faults: dict[Reference, str] = {}

    @property
    def failure(self) -> DownloadError | None:
        """Why references could not be had, with each cause once."""
        causes = dict.fromkeys(self._faults.values())
        return DownloadError("\n".join(causes) + f" {OFFLINE_CURE}") if causes else None

    def path(self, reference: Reference) -> Path:
        return self.paths([reference])[reference]

    def paths(self, references: Iterable[Reference]) -> dict[Reference, Path]:
        """Return them all, or try them all and name every one that failed."""
        self._faults.clear()
        found = self._gather(references, tolerated=(DownloadError, MismatchError))
        if self.failure:
            raise self.failure
        return found

    def available(self, references: Iterable[Reference]) -> dict[Reference, Path]:
        """Return those that can be had; `failure` then says why the others cannot."""
        return self._gather(references, tolerated=(DownloadError,))

    def _gather(
        self, references: Iterable[Reference], tolerated: tuple[type[Exception], ...]
    ) -> dict[Reference, Path]:
        found = {}
        for reference in references:
            try:
                found[reference] = self._download(reference)
            except tolerated as error:
                self._faults[reference] = str(error)
        return found

    def _download(self, reference: Reference) -> Path:
        local = cache_dir() / "references" / reference.path
        if self._no_network and not local.exists():
            raise self._no_network
        try:
            return download(self.base, reference.path, reference.sha256, local)
        except NoNetworkError as error:
            self._no_network = error
            raise
