"""Writing so that a file appears whole or not at all."""

import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qgptables.core.errors import QgpTablesError


def is_release_name(name: str) -> bool:
    return bool(re.fullmatch(r"[A-Za-z0-9]([A-Za-z0-9._-]{0,62}[A-Za-z0-9])?", name))


def release_name(name: str) -> str:
    if not is_release_name(name):
        raise QgpTablesError(
            f"{name!r} is not a release name. Use up to 64 letters, digits, '.', '_' and '-', "
            "such as v1; the folder that holds the releases is given apart."
        )
    return name


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def final_name(name: str) -> str:
    """Return the name that a temporary file of `replacing` was to get. Others keep their own."""
    return re.sub(r"\.([^/]+)\.[0-9a-f]{32}$", r"\1", name)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")
