"""The one way to reach a release: its tables, its models, and what follows from them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import xarray as xr

from qgptables.store.access.release import Format, ReleaseLike, StoredRelease
from qgptables.store.contents.registry import REPORT_PAGE

_NOT_TABLES = {"report": REPORT_PAGE, "all": "all"}


class Release(StoredRelease):
    """One versioned set of tables, with the models behind them.

    With no arguments it stands for the models that come with the package. Those can be exported
    and give the equation of state, but have no tables: `qgptables build` writes a release.

    Args:
        release: A name such as "v1", or a folder such as "tables/v1". One table's `.nc` file
            serves as a release of that table alone.
        source: The folder or URL that holds the named release, or a record's DOI. By default it
            is QGPTABLES_SOURCE, or else ./tables. What is behind a URL is downloaded into the
            cache when it is first needed, and is then there offline.
        registry_sha256: The hash that `qgptables publish` printed. A release with any other
            contents is then refused, so that the numbers of an analysis cannot change.
    """

    def evaluate(
        self,
        name: str,
        *,
        variables: str | Sequence[str] = (),
        outside: Literal["raise", "nan"] = "raise",
        **coordinates: Any,
    ) -> xr.Dataset:
        """Return a table's variables at any points, between its nodes too, as `eval` does.

        The result is a Dataset in the table's units. The package's own models serve for `eos`,
        `eos_neutral` and `eos_matched`.

        Args:
            name: The table, such as "transport".
            variables: By default, all that the coordinates allow. Their flags come with them.
            outside: Where the table has no value: raise `OutOfRangeError`, or give NaN.
            coordinates: Numbers, labels or arrays, in the table's units, or in the `units` that a
                DataArray states. DataArrays broadcast by their dimensions' names, and other arrays
                by position. `eos` takes densities too. `fluid` takes only those, and gives its
                continuation with status 2 for any finite cell with e >= 0.

        Example:
            >>> values = qgptables.Release("v1").evaluate("transport", temperature=[0.2, 0.3])
            >>> print(values["eta_over_s"].values.round(2))
            [0.15 0.21]
        """
        from qgptables.query.lookup import evaluate

        table = evaluate(self, name, coordinates, variables, outside)
        self.warn_of(name)
        return table

    def export(self, format: str, to: str | Path, **options: Any) -> dict[Path, dict[str, float]]:
        """Write the files that a hydro code reads, as the command `export` does.

        Return each folder that was written, with the largest relative errors on reading it back.

        Args:
            format: Such as "music-1d", "music-neos", "vhlle", "ccake", or "fluid" for any code.
            to: The folder to write into. It also gets a text file that says how to use the export.
            options: Those of the command: `member`, which may be "all", `afterburner`, `switch`,
                `variation`, `transport_variation`, `charge_per_baryon`, `setup`, `table`, `replace`
                and `allow_failed`.

        Example:
            >>> errors = qgptables.Release().export("music-1d", to="music", member=3)
            >>> print(*errors)
            music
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
    """Return one table of a release as a Dataset, once its checksum is verified.

    This is short for `Release(release, source, registry_sha256).table(name, format)`.
    """
    return Release(release, source, registry_sha256).table(name, format)


def fetch(
    name: str,
    *,
    release: ReleaseLike,
    source: str | Path | None = None,
    format: Format = "netcdf",
    registry_sha256: str | None = None,
) -> Path:
    """Return the local path of a verified table, for a program that reads the file itself.

    A file behind a URL is first downloaded into the cache. What has not passed validation comes
    with a `ValidationWarning`. `release`, `source` and `registry_sha256` are as for `Release`.

    Args:
        name: A table, "report" for the validation report, or "all" for the release's folder.
        format: "netcdf" for the table's file, or "zarr" for its folder.

    Example:
        >>> print(qgptables.fetch("transport", release="v1").name)
        transport.nc
    """
    found = Release(release, source, registry_sha256)
    path = found.path(_NOT_TABLES[name]) if name in _NOT_TABLES else found.table_path(name, format)
    found.warn_of(name)
    return path
