"""Reads a medium from MUSIC's evolution_all_xyeta.dat, as `output_evolution_data 2` writes it."""

from pathlib import Path

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.spec import Positive, Spec
from qgptables.heavy_quark.forward.collision.medium import Medium

_FLOAT = np.dtype("<f4")
_HEADER_LENGTH = 16
_POSITIVE_IN_HEADER = [0, 1, 3, 6]  # tau0, dtau, dx and dy
_RECORD_LENGTHS = range(11, 40)
_ETA_COLUMN = 3
_TEMPERATURE_COLUMN = 6
_MAX_BYTES = 4_000_000_000
_MAX_CELLS = 200_000_000
_HOTTEST_GEV = 2
_START_TOLERANCE_FM = 1e-3
_MOST_COOLING_PER_STEP = 1.05  # a larger drop at the end means that hot cells are missing


class Span(Spec):
    """What part of the collision a medium must cover."""

    latest_start_fm: Positive
    coldest_switch_gev: Positive


def read_music(path: Path, span: Span, *, floor_gev: float) -> Medium:
    """Return the slice nearest to mid-rapidity.

    MUSIC leaves cold cells out, and stores no count of its steps.
    """
    header, records = _header_and_records(path)
    tau0, dtau, nx, dx, x_min, ny, dy, y_min, n_eta, d_eta, eta_min = header[:11]
    if tau0 > span.latest_start_fm + _START_TOLERANCE_FM:
        raise QgpTablesError(
            f"{path} starts at {tau0:g} fm. "
            f"Start MUSIC by {span.latest_start_fm} fm, when the dipoles form."
        )
    _require_even_steps(path, records[:, 0])
    if n_eta > 1:
        records = records[records[:, _ETA_COLUMN] == round(-eta_min / d_eta)]
    indices = records[:, :_ETA_COLUMN]
    t_gev = records[:, _TEMPERATURE_COLUMN]
    frames = indices[:, 0].max(initial=0) + 2  # a cold one closes them
    shape = (frames, nx + 1, ny + 1)  # ix can equal nx
    is_on_grid = np.prod(shape) < _MAX_CELLS and ((indices >= 0) & (indices < shape)).all()
    is_in_gev = ((t_gev > 0) & (t_gev < _HOTTEST_GEV)).all()
    if not (is_on_grid and is_in_gev):
        raise QgpTablesError(
            f"{path} holds cells off its own grid, or temperatures not in GeV. It is damaged."
        )
    field = np.full(tuple(map(int, shape)), floor_gev, dtype=np.float32)
    field[tuple(indices.T.astype(int))] = np.maximum(t_gev, floor_gev)
    if _ends_hot(field[:-1], span.coldest_switch_gev):
        raise QgpTablesError(
            f"{path} is cut short: it ends at {tau0 + dtau * (len(field) - 2):.2f} fm, while the "
            f"medium is still hotter than {span.coldest_switch_gev} GeV. "
            "Copy it again, or let MUSIC run longer."
        )
    return Medium(
        t_gev=field,
        origin_fm=np.array([tau0, x_min, y_min]),
        step_fm=np.array([dtau, dx, dy]),
        floor_gev=floor_gev,
    )


def _header_and_records(path: Path) -> tuple[Array, Array]:
    size = path.stat().st_size
    if size > _MAX_BYTES:
        raise QgpTablesError(
            f"{path} is past the limit of {_MAX_BYTES // 10**9} GB. "
            "Have MUSIC write a coarser grid."
        )
    values = np.fromfile(path, _FLOAT)
    header = values[:_HEADER_LENGTH].astype(float)
    if not _is_header(header):
        raise QgpTablesError(
            f"{path} does not start like MUSIC's evolution file. "
            "Run MUSIC with output_evolution_data 2."
        )
    record_length = int(header[-1])
    body = values[_HEADER_LENGTH:]
    if len(body) % record_length == 1 and _starts_with_flag(body):
        body = body[1:]
    if size % _FLOAT.itemsize or len(body) % record_length:
        raise QgpTablesError(
            f"{path} is cut short, in the middle of a record. Copy it again, or let MUSIC finish."
        )
    return header, body.reshape(-1, record_length)


def _is_header(header: Array) -> bool:
    if len(header) < _HEADER_LENGTH or not np.isfinite(header).all():
        return False
    return header[-1] in _RECORD_LENGTHS and bool((header[_POSITIVE_IN_HEADER] > 0).all())


def _starts_with_flag(body: Array) -> bool:
    """The branch XSCAPE adds a 17th value to the header, which moves the first record by one."""
    flag_and_time_index = body[:2].tolist()
    return flag_and_time_index in ([0, 0], [1, 0])


def _require_even_steps(path: Path, itau: Array) -> None:
    """With beastMode 2 the time step grows, while the header keeps the first."""
    (faults,) = np.nonzero(~np.isin(np.diff(itau), (0, 1)))
    if faults.size:
        before, after = itau[faults[0] : faults[0] + 2]
        raise QgpTablesError(
            f"{path} goes from time index {before:g} to {after:g}, so its times are unknown. "
            "Run MUSIC with a fixed time step, without beastMode 2, and do not join files."
        )


def _ends_hot(frames: Array, switch_gev: float) -> bool:
    ends_abruptly = len(frames) > 1 and frames[-2].max() > _MOST_COOLING_PER_STEP * switch_gev
    return bool(frames[-1].max() >= switch_gev or ends_abruptly)
