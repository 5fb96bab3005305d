"""Exports of the package's own models, as a user makes them."""

import subprocess

from support.command import run


def export_to(folder, capsys, name, *more):
    """Export, verify the checksums, and return what was printed."""
    status, printed = run(capsys, "export", name, *more, "--to", folder)
    assert status == 0, printed
    subprocess.run(["sha256sum", "--check", "--quiet", f"{name}.sha256"], cwd=folder, check=True)
    return " ".join(printed.split())


def notes(folder, name):
    return " ".join((folder / f"{name}.txt").read_text().split())
