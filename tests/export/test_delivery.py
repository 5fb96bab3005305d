"""An export appears whole or not at all, wherever it is stopped."""

import itertools
import os
import shutil
import signal
from dataclasses import replace

import pytest

from qgptables import QgpTablesError, Release
from qgptables.export import delivery
from qgptables.export.formats import music_1d
from qgptables.export.reading import Reading
from qgptables.store.contents.registry import hash_files

FORMAT = "music-1d"


@pytest.fixture
def export(monkeypatch):
    """Every format is delivered by the same code, so one of two small files stands for all."""

    def export(to, model, *, member="all", count=2, then=lambda: None):
        def write(source, folder):
            (folder / "EOS").mkdir()
            for name in "ab":
                (folder / "EOS" / name).write_text(f"{model} {source.member} {name}")
            then()

        form = replace(
            music_1d.MUSIC_1D,
            write=write,
            read_back=lambda *_: Reading({}),
            instructions=lambda _: model,
            afterburners=(),
            member_count=lambda _: count,
        )
        monkeypatch.setattr(music_1d, "MUSIC_1D", form)
        Release().export(FORMAT, to, member=member, replace=True)

    return export


def visible(folder):
    return {name: sha256 for name, sha256 in hash_files(folder).items() if name[0] != "."}


def stopped_at(step, signal_number, work):
    """Do the work in a child, which gets the signal before that step. Return whether it did."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL, signal.SIGTERM)
        return status != 0
    steps = itertools.count()

    def counted(function):
        def call(*arguments, **options):
            if next(steps) == step:
                os.kill(os.getpid(), signal_number)
            return function(*arguments, **options)

        return call

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # as the command does
    os.rename, os.replace, os.mkdir = map(counted, (os.rename, os.replace, os.mkdir))
    status = 1
    try:
        work()
        status = 0
    except KeyboardInterrupt:
        status = signal.SIGTERM
    finally:
        os._exit(status)


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("member", ["all", 1])
@pytest.mark.parametrize("is_replaced", [True, False])
def test_no_moment_mixes_two_models(export, tmp_path, signal_number, member, is_replaced):
    export(tmp_path / "new", "new", member=member)
    new = visible(tmp_path / "new")
    for step in itertools.count():
        to = tmp_path / str(step) / "out"
        if is_replaced:
            export(to, "old", member=member)
        old = visible(to)
        if not stopped_at(step, signal_number, lambda to=to: export(to, "new", member=member)):
            break
        left = visible(to)
        if is_replaced and signal_number == signal.SIGKILL:
            has_checksums = any(name.endswith(".sha256") for name in left)
            whole = old if left.items() <= old.items() else new
            assert left.items() <= whole.items()
            assert not has_checksums or all(n.endswith(".sha256") for n in whole.keys() - left)
        else:
            assert left == old
        with delivery.delivery_to(to, FORMAT):  # the next export first brings the old one back
            assert visible(to) == old
        export(to, "new", member=member)
        assert hash_files(to) == new
        assert list(to.parent.iterdir()) == [to]
    assert step > 2


def test_an_edit_to_one_member_stops_the_whole_ensemble(export, tmp_path):
    export(tmp_path, "old")
    (tmp_path / "member_1/EOS/b").write_text("mine")
    before = hash_files(tmp_path)
    with pytest.raises(QgpTablesError, match="Move it away"):
        export(tmp_path, "new")
    assert hash_files(tmp_path) == before


def test_members_of_a_larger_ensemble_cannot_stay_behind(export, tmp_path):
    export(tmp_path, "old", count=3)
    with pytest.raises(QgpTablesError, match=r"member_2.* would stay"):
        export(tmp_path, "new")
    shutil.rmtree(tmp_path / "member_2")
    (tmp_path / "member_0/notes").write_text("mine")
    export(tmp_path, "new")
    assert (tmp_path / "member_0/notes").read_text() == "mine"


def test_of_two_exports_at_once_the_later_one_stands(export, tmp_path):
    def meanwhile():
        export(tmp_path / "out", "later")

    with pytest.raises((QgpTablesError, OSError)):
        export(tmp_path / "out", "earlier", then=meanwhile)
    export(tmp_path / "expected", "later")
    assert hash_files(tmp_path / "out") == hash_files(tmp_path / "expected")
