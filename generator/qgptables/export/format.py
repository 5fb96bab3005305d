"""What every export format must provide, and how its numbers are written."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import orjson
import pandas as pd

from qgptables.core.arrays import Array
from qgptables.export.reading import Reading
from qgptables.export.source import Source

# The largest relative errors that reading an export back may show, in the range of collisions.
LIMIT = 0.003
LIMIT_IN_FOUR_DIMENSIONS = 0.01
MODEL_OPTIONS = ("afterburner", "switch", "variation")
_ROWS_AT_ONCE = 20_000


@dataclass(frozen=True, kw_only=True)
class Format:
    write: Callable[[Source, Path], None]
    read_back: Callable[[Source, Path], Reading]  # it treats the files as the code does
    limit: float
    instructions: Callable[[Source], str]  # paragraphs, with a blank line between them
    afterburners: tuple[str, ...] = ()  # those that its files are usually matched to
    switch_gev_fm3: float | None = None  # where its code usually switches; None for the release's
    options: tuple[str, ...] = ()  # the fields of `Source` that it takes, of the optional ones
    member_count: Callable[[Source], int] | None = None  # unless they are its models'
    tables: Callable[[Source], Sequence[str]] = lambda _: ()  # those of the release that it reads
    notice: str = ""  # what the user must decide before a run


def save_text(path: Path, rows: Array, *, header: str = "", dtype: str = "float32") -> None:
    """Write each number with the fewest digits that give it back in this precision."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        if header:
            file.write(f"{header}\n".encode())
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            block = np.ascontiguousarray(rows[start : start + _ROWS_AT_ONCE], dtype=dtype)
            # This prints numbers ten times as fast as NumPy's own writer.
            nested = orjson.dumps(block, option=orjson.OPT_SERIALIZE_NUMPY)
            file.write(nested[2:-2].replace(b"],[", b"\n").replace(b",", b" ") + b"\n")


def load_text(path: Path, *, header_lines: int = 0) -> Array:
    frame = pd.read_csv(path, sep=" ", header=None, skiprows=header_lines, dtype=float)
    return frame.to_numpy()


def save_binary(path: Path, values: Array, dtype: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(values.astype(dtype, copy=False).tobytes())
