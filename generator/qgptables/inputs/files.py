"""From a user's file to a table."""

from pathlib import Path

import numpy as np

from qgptables.core.errors import QgpTablesError
from qgptables.inputs import text
from qgptables.inputs.column import Column
from qgptables.inputs.notes import refuse_telling_notes
from qgptables.inputs.table import Layout, UserTable, Vocabulary
from qgptables.inputs.text_file import TextFile

_CONTAINERS = (".h5", ".hdf5", ".hdf", ".npz", ".nc")


def read_table(path: Path, vocabulary: Vocabulary, layout: Layout) -> UserTable:
    """Return text or a .npy file, under the user's names or else without pandas' row index."""
    if path.suffix.lower() in _CONTAINERS:
        raise QgpTablesError(
            f"{path} can hold many arrays, so it is not read. Load yours in Python, with h5py, "
            f"numpy.load or xarray, and call {vocabulary.python_call}."
        )
    if path.suffix == ".npy":
        table = _read_binary(path, layout.skip_lines)
    else:
        table = TextFile(path, vocabulary, layout).table()
    table = table.named(layout.names) if layout.names else table.without_row_index()
    refuse_telling_notes(table, vocabulary, layout)
    return table


def _read_binary(path: Path, skip_rows: int) -> UserTable:
    text.require_file(path)
    try:
        array = np.load(path, allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise QgpTablesError(f"{path} is not an array that numpy.save wrote whole.") from error
    is_table = isinstance(array, np.ndarray) and array.ndim in (1, 2) and array.size
    if not is_table or array.dtype.kind not in "fiu":
        raise QgpTablesError(f"{path} must hold real numbers, in rows and columns.")
    if skip_rows >= len(array):
        raise QgpTablesError(f"{path} has only {len(array)} rows.")
    rows = np.arange(skip_rows, len(array)) + 1
    columns = [
        Column(f"column {i}", cells, source=str(path), lines=rows)
        for i, cells in enumerate(array.reshape(len(array), -1)[skip_rows:].T, 1)
    ]
    return UserTable(str(path), columns, skipped=[f"{skip_rows} rows"] if skip_rows else [])
