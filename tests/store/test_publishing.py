import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Barrier
from uuid import uuid4

import fsspec
import pytest
from fsspec.implementations.local import LocalFileSystem
from support.needs import need_programs
from support.processes import free_port, running
from support.toy import TOY, TOY_TABLES, build_toy

from qgptables import QgpTablesError, fetch, open_table
from qgptables.pipeline.settings import Axis
from qgptables.pipeline.validation import validate
from qgptables.store.checking.difference import differences
from qgptables.store.contents.checks import judge
from qgptables.store.writing import publishing
from qgptables.store.writing.publishing import publish


@pytest.fixture(scope="module")
def built(tmp_path_factory, workers):
    out = tmp_path_factory.mktemp("built")
    build_toy(out, workers)
    build_toy(out / "other", workers, slope=3.0)
    build_toy(out, workers, name="v2", offset=1.5, x=Axis(start=0.0, stop=2.0, step=0.2))
    build_toy(out, workers, name="bad", slope=500.0)
    return out


@pytest.fixture(scope="module")
def s3_server(tmp_path_factory):
    need_programs("minio")
    port, folder = free_port(), tmp_path_factory.mktemp("minio")
    settings = {
        "MINIO_ROOT_USER": "tester",
        "MINIO_ROOT_PASSWORD": "not-a-secret",
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
    }
    command = [
        "minio",
        "server",
        "--address",
        f"127.0.0.1:{port}",
        "--certs-dir",
        folder / "certs",
        folder / "data",
    ]
    with running(command, port, env=os.environ | settings), pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{port}")
        patch.setenv("AWS_ACCESS_KEY_ID", "tester")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "not-a-secret")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        time.sleep(1)  # it listens a moment before it is ready
        store = fsspec.filesystem("s3", skip_instance_cache=True)
        store.mkdir("tables")
        readable = {
            "Effect": "Allow",
            "Principal": "*",
            "Action": "s3:GetObject",
            "Resource": "arn:aws:s3:::tables/*",
        }
        store.call_s3(
            "put_bucket_policy",
            Bucket="tables",
            Policy=json.dumps({"Version": "2012-10-17", "Statement": [readable]}),
        )
        yield f"http://127.0.0.1:{port}"


@pytest.fixture(params=["folder", "s3"])
def site(request, tmp_path, cache):
    """Where to publish, and where users then read."""
    if request.param == "folder":
        return str(tmp_path / "site"), str(tmp_path / "site")
    path = f"tables/{uuid4().hex}"
    return f"s3://{path}", f"{request.getfixturevalue('s3_server')}/{path}"


def index(url):
    with fsspec.open(f"{url}/index.json", skip_instance_cache=True) as file:
        return {entry["name"]: entry["registry_sha256"] for entry in json.load(file)}


def test_published_releases_are_listed_and_open(built, site):
    pins = {name: publish(built / name, site[0], TOY_TABLES) for name in ("v1", "v2")}
    assert index(site[0]) == pins
    for format in ("netcdf", "zarr"):
        assert (
            open_table(
                "line", release="v1", source=site[1], format=format, registry_sha256=pins["v1"]
            )["y"].max()
            == 6
        )


def test_the_index_lists_nothing_that_only_lies_in_the_same_folder(built, tmp_path):
    shutil.copytree(built / "bad", tmp_path / "bad")
    shutil.copytree(built / "other/v1", tmp_path / "v1.backup")
    pin = publish(built / "v1", str(tmp_path), TOY_TABLES)
    assert index(tmp_path) == {"v1": pin}


def test_a_release_is_never_overwritten(built, site):
    assert publish(built / "v1", site[0], TOY_TABLES) == publish(built / "v1", site[0], TOY_TABLES)
    with pytest.raises(QgpTablesError, match="another release named v1"):
        publish(built / "other" / "v1", site[0], TOY_TABLES)
    assert open_table("line", release="v1", source=site[1])["y"].max() == 6


def test_no_command_changes_a_published_release(built, tmp_path, workers):
    publish(built / "v1", str(tmp_path / "site"), TOY_TABLES)
    with pytest.raises(QgpTablesError, match="is published"):
        build_toy(tmp_path / "site", workers, slope=3.0, replace=True)
    with pytest.raises(QgpTablesError, match="is published"):
        validate(tmp_path / "site" / "v1", [TOY], workers)


def test_a_release_published_where_it_was_built_never_changes_either(tmp_path, workers):
    build_toy(tmp_path, workers)
    publish(tmp_path / "v1", str(tmp_path), TOY_TABLES)
    with pytest.raises(QgpTablesError, match="is published"):
        build_toy(tmp_path, workers, slope=3.0, replace=True)


@pytest.mark.parametrize("is_flat", [False, True])
def test_publishing_again_restores_a_lost_file(built, site, is_flat):
    publish(built / "v1", site[0], TOY_TABLES, is_flat=is_flat)
    store, root = fsspec.url_to_fs(site[0], skip_instance_cache=True)
    store.rm_file(f"{root}/v1/line.nc")
    publish(built / "v1", site[0], TOY_TABLES, is_flat=is_flat)
    assert open_table("line", release="v1", source=site[1])["y"].max() == 6


def test_a_renamed_release_is_not_published_under_its_old_name(built, tmp_path):
    with pytest.raises(QgpTablesError, match="was built as v1"):
        publish(shutil.copytree(built / "v1", tmp_path / "v2"), str(tmp_path / "site"), TOY_TABLES)


def test_an_interrupted_upload_is_invisible_and_resumes(built, site, monkeypatch):
    def breaking(batches):
        yield from batches[:-1]
        raise ConnectionError("the line dropped")

    monkeypatch.setattr(publishing, "_FILES_AT_ONCE", 5)
    with pytest.raises(QgpTablesError, match="the line dropped"):
        publish(built / "v1", site[0], TOY_TABLES, breaking)
    with pytest.raises(QgpTablesError, match=r"not a release|HTTP 404"):
        open_table("line", release="v1", source=site[1])
    publish(built / "v2", site[0], TOY_TABLES)
    assert list(index(site[0])) == ["v2"]
    with pytest.raises(QgpTablesError, match="other contents as v1"):
        publish(built / "other" / "v1", site[0], TOY_TABLES)
    publish(built / "v1", site[0], TOY_TABLES)
    assert list(index(site[0])) == ["v1", "v2"]


def test_what_is_not_validated_is_not_published(built, tmp_path, workers):
    with pytest.raises(QgpTablesError, match="FAILED validation: y is small"):
        publish(built / "bad", str(tmp_path / "site"), TOY_TABLES)
    build_toy(tmp_path, workers)
    unmeasured = replace(
        TOY, checks=lambda _: [judge("y is right", "validation", "identity", None, 1)]
    )
    validate(tmp_path / "v1", [unmeasured], workers)
    with pytest.raises(QgpTablesError, match="not fully validated"):
        publish(tmp_path / "v1", str(tmp_path / "site"), TOY_TABLES)
    report = tmp_path / "v1/report/checks.json"
    report.write_text(report.read_text().replace('"not_run"', '"passed"'))
    with pytest.raises(QgpTablesError, match="missing or changed"):
        publish(tmp_path / "v1", str(tmp_path / "site"), TOY_TABLES)
    assert not (tmp_path / "site").exists()


def test_an_invariant_that_validate_found_broken_stops_it(tmp_path, workers):
    build_toy(tmp_path, workers)
    broken = replace(
        TOY, checks=lambda _: [judge("the table is its model", "invariant", "identity", 2, 1)]
    )
    validate(tmp_path / "v1", [broken], workers)
    with pytest.raises(QgpTablesError, match="FAILED validation: the table is its model"):
        publish(tmp_path / "v1", str(tmp_path / "site"), TOY_TABLES)


def test_others_files_and_unknown_places_are_refused(built, tmp_path):
    (tmp_path / "v1").mkdir()
    with pytest.raises(QgpTablesError, match="left alone"):
        publish(built / "v1", str(tmp_path), TOY_TABLES)
    with pytest.raises(QgpTablesError, match="Protocol not known"):
        publish(built / "v1", "pigeon://loft", TOY_TABLES)


def test_a_place_that_can_only_be_read_is_refused(built, tmp_path, monkeypatch, closed_url):
    monkeypatch.chdir(tmp_path)
    for url in (closed_url, "doi:10.5072/zenodo.1"):
        with pytest.raises(QgpTablesError, match="can only be read"):
            publish(built / "v1", url, TOY_TABLES)


def test_diff_notices_units_and_takes_slices(built, tmp_path):
    old, new = (
        open_table("line", release="v1", source=source) for source in (built, built / "other")
    )
    old.drop_encoding().isel(x=5, kind=0).to_netcdf(tmp_path / "old.nc")
    new.drop_encoding().isel(x=5, kind=0).to_netcdf(tmp_path / "new.nc")
    assert list(differences(tmp_path / "old.nc", tmp_path / "new.nc"))[1].startswith("  y: +0.5 fm")
    old["x"].attrs["units"] = "m"
    old.to_netcdf(tmp_path / "metres.nc")
    assert "units of x differ" in next(differences(built / "v1/line.nc", tmp_path / "metres.nc"))


def test_diff_trusts_no_manifest_of_another_build(built, tmp_path):
    mixed = shutil.copytree(built / "other/v1", tmp_path / "v1")
    shutil.copy(built / "v1/manifest.json", mixed)
    with pytest.raises(QgpTablesError, match=r"manifest\.json is changed"):
        list(differences(built / "v1", mixed))


def test_diff_takes_a_users_masked_and_labelled_copy(built, tmp_path):
    table = open_table("line", release="v1", source=built).drop_encoding()[["y"]]
    for name, lowest_x, note in [("old", 0.25, "a"), ("new", 0.35, "b")]:
        copy = table.where(table["x"] > lowest_x).assign(note=("kind", [note, note]))
        copy.to_netcdf(tmp_path / f"{name}.nc")
    assert list(differences(tmp_path / "old.nc", tmp_path / "old.nc")) == ["old: identical"]
    _, masked, labelled = differences(tmp_path / "old.nc", tmp_path / "new.nc")
    assert masked.startswith("  y: +inf fm at x=0.3")
    assert labelled == "  note: its labels differ"


def test_diff_says_what_moved_where(built):
    assert list(differences(built / "v1", built / "v1")) == ["line: identical"]
    assert list(differences(built / "v1/line.nc", built / "v1/line.zarr")) == ["line: identical"]
    assert list(differences(built / "v1", built / "other/v1")) == [
        "line: changed",
        "  y: +2 fm at x=1.0 kind=doubled; relative +0.25 at x=1.0 kind=plain",
    ]
    heading, change = differences(built / "v1", built / "v2")
    assert heading == "line: changed, compared on 6 nodes of x (old 11, new 11)"
    assert change.startswith("  y: +1 fm at")
    assert change.endswith("relative +0.333 at x=0.0 kind=plain")


def test_of_two_publishers_at_once_one_is_refused(built, site, monkeypatch):
    together = Barrier(2)
    monkeypatch.setattr(publishing, "check_path", lambda *_: [])  # HDF5 is not thread-safe
    monkeypatch.setattr(publishing, "_is_there", lambda *_: together.wait() < 0)

    def outcome(release):
        try:
            return publish(release, site[0], TOY_TABLES)
        except QgpTablesError as error:
            return error

    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(outcome, [built / "v1", built / "other/v1"]))
    (pin,) = (each for each in outcomes if isinstance(each, str))
    assert index(site[0]) == {"v1": pin}
    assert fetch("all", release="v1", source=site[1], registry_sha256=pin).is_dir()


def test_a_claim_that_a_full_disk_left_empty_is_named(built, tmp_path):
    (tmp_path / ".claims").mkdir()
    (tmp_path / ".claims/v1").touch()
    with pytest.raises(QgpTablesError, match=r"delete .*\.claims/v1"):
        publish(built / "v1", str(tmp_path), TOY_TABLES)
    (tmp_path / ".claims/v1").unlink()
    assert publish(built / "v1", str(tmp_path), TOY_TABLES) == index(tmp_path)["v1"]


def test_a_mistyped_bucket_is_not_created(built, s3_server):
    with pytest.raises(QgpTablesError, match="no bucket 'tabels'"):
        publish(built / "v1", "s3://tabels/site", TOY_TABLES)
    assert fsspec.filesystem("s3", skip_instance_cache=True).ls("") == ["tables"]


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 1]) + content[middle + 1 :]


@pytest.mark.parametrize("is_flat", [False, True])
def test_publishing_again_mends_damage_of_the_same_size(built, site, is_flat):
    publish(built / "v1", site[0], TOY_TABLES, is_flat=is_flat)
    store, root = fsspec.url_to_fs(site[0], skip_instance_cache=True)
    published = store.cat(store.find(f"{root}/v1"))
    store.pipe({path: flipped(content) for path, content in published.items()})
    publish(built / "v1", site[0], TOY_TABLES, is_flat=is_flat)
    assert store.cat(list(published)) == published


@pytest.mark.parametrize("name", ["line.nc", "line.zarr/y/0.0", "report/index.html", "README.md"])
def test_damage_of_the_same_size_is_not_published(built, tmp_path, name):
    release = shutil.copytree(built / "v1", tmp_path / "v1")
    (release / name).write_bytes(flipped((release / name).read_bytes()))
    with pytest.raises(QgpTablesError, match=f"{name} is changed"):
        publish(release, str(tmp_path / "site"), TOY_TABLES)
    assert not (tmp_path / "site").exists()


def test_a_file_that_is_damaged_on_its_way_stops_the_upload(built, tmp_path, monkeypatch):
    def put_file(_store, file, copy, **_):
        Path(copy).write_bytes(flipped(Path(file).read_bytes()))

    monkeypatch.setattr(LocalFileSystem, "put_file", put_file)
    with pytest.raises(QgpTablesError, match="did not arrive whole"):
        publish(built / "v1", str(tmp_path), TOY_TABLES)
    assert not (tmp_path / "v1/registry.txt").exists()


@pytest.mark.parametrize("has_keys", [True, False])
@pytest.mark.parametrize("is_flat", [False, True])
def test_a_bucket_is_read_as_it_was_written(
    built, s3_server, cache, monkeypatch, is_flat, has_keys
):
    url = f"s3://tables/{uuid4().hex}"
    pin = publish(built / "v1", url, TOY_TABLES, is_flat=is_flat)
    if not has_keys:
        monkeypatch.delenv("AWS_ACCESS_KEY_ID")
        monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
        monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
    fetched = fetch("all", release="v1", source=url, registry_sha256=pin)
    assert list(differences(built / "v1", fetched)) == ["line: identical"]
    with pytest.raises(QgpTablesError, match="no file s3:" if has_keys else "Access Denied"):
        fetch("line", release="v9", source=url)


def test_wrong_keys_are_named_and_forgotten(built, s3_server, cache, monkeypatch):
    url = f"s3://tables/{uuid4().hex}"
    publish(built / "v1", url, TOY_TABLES)
    with monkeypatch.context() as patch:
        patch.setenv("AWS_SECRET_ACCESS_KEY", "mistyped")
        with pytest.raises(QgpTablesError, match="your credentials"):
            fetch("line", release="v1", source=url)
    assert open_table("line", release="v1", source=url)["y"].max() == 6
