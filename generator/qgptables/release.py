"""The one way to reach a release: its tables, its models, and what follows from them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import xarray as xr

from qgptables.store.access.release import Format, ReleaseLike, StoredRelease
from qgptables.store.contents.registry import REPORT_PAGE

_NOT_TABLES = {"report": REPORT_PAGE, "all": "all"}


class Release(StoredRelease):
    """A release, by its name or its folder. With neither, the package's own models.

    Args:
        release: A name such as "v1", or a folder such as "tables/v1". One table's `.nc` file
            serves as a release of that table alone.
        source: The folder or URL that holds the named release, or a record's DOI. By default it
            is QGPTABLES_SOURCE, or else ./tables. What is behind a URL is downloaded into the
            cache when it is first needed, and is then there offline.
        registry_sha256: Pins the registry, and with it every number.
    """

    def evaluate(
        self,
        name: str,
        *,
        variables: str | Sequence[str] = (),
        outside: Literal["raise", "nan"] = "raise",
        **coordinates: Any,
    ) -> xr.Dataset:
        """Return a table's variables at any points, as the command `eval` does.

        The package's own models serve for `eos`, `eos_neutral` and `eos_matched`.

        Args:
            variables: By default, all that the coordinates allow. Their flags come with them.
            outside: Where the table has no value: raise `OutOfRangeError`, or give NaN.
            coordinates: Numbers, labels or arrays, in the table's units, or in the `units` that a
                DataArray states. DataArrays broadcast by their dimensions' names, and other arrays
                by position. `eos` takes densities too. `fluid` takes only those, and gives its
                continuation with status 2 for any finite cell with e >= 0.
        """
        from qgptables.query.lookup import evaluate

        table = evaluate(self, name, coordinates, variables, outside)
        self.warn_of(name)
        return table

    def export(self, format: str, to: str | Path, **options: Any) -> dict[Path, dict[str, float]]:
        """Write the files that a hydro code reads, as the command `export` does.

        Return each folder that was written, with the largest relative errors on reading it back.

        Args:
            options: Those of the command: `member`, which may be "all", `afterburner`, `switch`,
                `variation`, `transport_variation`, `charge_per_baryon`, `setup`, `table`, `replace`
                and `allow_failed`.
        """
        from qgptables.export.run import export

        errors = export(self, format, Path(to), **options)
        self.warn_of()
        return errors


def open_table(
    name: str,
    *,
    release: ReleaseLike,
    source: str | Path | None = None,
    format: Format = "netcdf",
    registry_sha256: str | None = None,
) -> xr.Dataset:
    """Return `Release(release, source, registry_sha256).table(name, format)`."""
    return Release(release, source, registry_sha256).table(name, format)


def fetch(
    name: str,
    *,
    release: ReleaseLike,
    source: str | Path | None = None,
    format: Format = "netcdf",
    registry_sha256: str | None = None,
) -> Path:
    """Return the path of a table, the "report" or "all" of a `Release`, once it is verified.

    What has not passed validation comes with a `ValidationWarning`.
    """
    found = Release(release, source, registry_sha256)
    path = found.path(_NOT_TABLES[name]) if name in _NOT_TABLES else found.table_path(name, format)
    found.warn_of(name)
    return path
