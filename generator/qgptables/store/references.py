"""Others' public data files, pinned by commit and SHA-256 and fetched on demand."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from qgptables.core.errors import DownloadError
from qgptables.store.download import cache_dir, download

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
        self.base = os.environ.get("QGPTABLES_REFERENCE_URL") or PUBLIC_URL
        self.failure: DownloadError | None = None

    def path(self, reference: Reference) -> Path:
        local = cache_dir() / "references" / reference.path
        if self.failure and not local.exists():
            raise self.failure
        try:
            return download(self.base, reference.path, reference.sha256, local)
        except DownloadError as error:
            self.failure = DownloadError(f"{error} {OFFLINE_CURE}")
            raise self.failure from error

    def paths(self, references: Iterable[Reference]) -> dict[Reference, Path]:
        return {reference: self.path(reference) for reference in references}

    def available(self, references: Iterable[Reference]) -> dict[Reference, Path]:
        """Return those that can be had; `failure` then says why the others cannot."""
        found = {}
        for reference in references:
            try:
                found[reference] = self.path(reference)
            except DownloadError:
                continue
        return found
