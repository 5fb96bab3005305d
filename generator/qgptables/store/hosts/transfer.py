"""What the threads of one download share: its line of progress, and the word to stop."""

import shutil
import sys
import time
from collections.abc import Iterable
from concurrent.futures import CancelledError
from pathlib import Path
from threading import Event, Lock

_QUIET_S = 1.0  # a quick download says nothing
_TERMINAL_INTERVAL_S = 0.2
_LOG_INTERVAL_S = 10.0
_CLEAR_LINE = "\r\x1b[K"
_BYTES_PER_MB = 1e6


class Transfer:
    def __init__(self, file_count: int) -> None:
        self.files_done = 0
        self.resumed: set[Path] = set()
        self._file_count = file_count
        self._next_report = time.monotonic() + _QUIET_S
        self._is_on_terminal = bool(sys.stderr and sys.stderr.isatty())
        self._has_reported = False
        self._printing = Lock()
        self._ended = Event()

    def write(self, part: Path, blocks: Iterable[bytes], *, start: int, size: int | None) -> None:
        """Write the blocks of a file of `size` bytes, after the `start` that `part` has of it."""
        total = f" of {size / _BYTES_PER_MB:.1f}" if size else ""
        self._stop_if_ended()
        if start:
            self.resumed.add(part)
        with part.open("ab" if start else "wb") as file:
            for block in blocks:
                self._stop_if_ended()
                file.write(block)
                file.flush()  # for the next run, should this one be stopped
                if time.monotonic() >= self._next_report:
                    self._report(
                        f"Downloaded {self.files_done} of {self._file_count} files, "
                        f"and {file.tell() / _BYTES_PER_MB:.1f}{total} MB of {part.name}"
                    )

    def wait(self, seconds: float, cause: str) -> None:
        if seconds >= _QUIET_S:
            self._report(f"Waiting {seconds:.0f} s to try again: {cause}")
        self._ended.wait(seconds)
        self._stop_if_ended()

    def end(self) -> None:
        with self._printing:
            self._ended.set()
            if self._is_on_terminal and self._has_reported:
                print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    def _stop_if_ended(self) -> None:
        if self._ended.is_set():
            raise CancelledError

    def _report(self, text: str) -> None:
        with self._printing:
            self._stop_if_ended()
            interval = _TERMINAL_INTERVAL_S if self._is_on_terminal else _LOG_INTERVAL_S
            self._next_report = time.monotonic() + interval
            self._has_reported = True
            width = shutil.get_terminal_size().columns  # a line that wraps cannot be cleared
            line = _CLEAR_LINE + text[:width] if self._is_on_terminal else text + "\n"
            print(line, end="", file=sys.stderr, flush=True)


def bytes_in(part: Path) -> int:
    return part.stat().st_size if part.exists() else 0
