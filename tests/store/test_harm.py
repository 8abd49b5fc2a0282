"""Writing a store harms neither other files nor its other users."""

import errno
import fcntl
import os
import shutil
import subprocess

import pytest

from tests.store.kit import HEADER, job, snapshot
from tests.support import DATA, PROGRAM, refusal, run


@pytest.fixture
def file(write):
    return write("jobs", HEADER + job(1, step_gpus=2))


def test_a_file_with_the_name_of_a_new_table_stops_the_migration_before_it_begins(file, tmp_path):
    store = shutil.copytree(DATA / "stores/format-1", tmp_path / "store")
    (store / "accounts").write_text("The site's own list")
    before = snapshot(store)
    assert "accounts is a file, and the store needs that name" in refusal("audit", file, "--store", store)
    assert snapshot(store) == before


def test_other_files_in_the_folder_stay(write, file, tmp_path):
    mine = [write(f"store/{name}", "mine") for name in (".staging/work", ".notes.tmp", ".lock", "notes")]
    for _ in "made", "used":
        assert run("audit", file, "--store", tmp_path / "store").returncode == 1
    assert {path.read_text() for path in mine} == {"mine"}


@pytest.mark.parametrize("name", [".committed/work", "report.html", "jobs/list", "inventory/a.json", "store.json"])
def test_a_folder_with_what_a_store_would_replace_is_refused(write, file, tmp_path, name):
    write(f"store/{name}", "mine")
    before = snapshot(tmp_path / "store")
    assert name.partition("/")[0] in refusal("audit", file, "--store", tmp_path / "store")
    run("verify", "--store", tmp_path / "store", "--rebuild")
    assert snapshot(tmp_path / "store") == before


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_what_root_writes_belongs_to_the_stores_owner(file, tmp_path):
    store = tmp_path / "store"
    store.mkdir()
    os.chown(store, 4321, 8765)
    assert run("audit", file, "--store", store, "--metrics", store / "metrics.prom").returncode == 1
    assert {(path.stat().st_uid, path.stat().st_gid) for path in store.rglob("*")} == {(4321, 8765)}


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_a_file_system_without_locks_is_named_as_the_cause(file, tmp_path, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", refuse)
    assert "does not support flock" in refusal("audit", file, "--store", tmp_path / "store")


@pytest.mark.parametrize("options", [[], ["--quiet"]], ids=str)
def test_a_reader_that_leaves_is_no_failure_and_swallows_no_alert(file, tmp_path, options):
    audit = "audit", file, "--store", tmp_path / "store"
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, *audit, *options], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")
    assert "job 1" in run(*audit, "--quiet").stdout
