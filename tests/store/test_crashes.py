"""Nothing stored is lost, whenever a run dies."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.store.kit import HEADER, contents, job, snapshot, synthetic
from tests.support import DATA, PROGRAM, audited, checks_other_than, queried, refusal, require, run
from tresaudit import schema
from tresaudit.errors import TresauditError
from tresaudit.store import Store, writing
from tresaudit.tasks.verify import verify_store

# One process imports everything and forks an audit for each N, which dies at its Nth call that changes the disk.
KILLER = """
import itertools, os, shutil, signal, sys
from pathlib import Path
import pandas, pyarrow.parquet
import tresaudit.audit, tresaudit.cli as cli

template, file, config, folder = sys.argv[1:]
WRITES = ("os.rename", "os.remove", "os.rmdir", "os.chmod", "shutil.rmtree")
for fatal in itertools.count(1):
    store = f"{folder}/{fatal:03}"
    if os.path.exists(template):
        shutil.copytree(template, store)
    if not os.fork():
        steps = itertools.count(1)
        def hook(event, arguments):
            if event in WRITES and str(arguments[0]).startswith(store) and not os.path.isdir(arguments[0]) or (
                event in ("os.rename", "shutil.rmtree") and str(arguments[0]).startswith(store)):
                if next(steps) == fatal:
                    os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(hook)
        sys.argv = ["tresaudit", "audit", file, "--store", store, "--config", config, "--quiet"]
        sys.stdout = open(store + ".out", "w")
        cli.main()
    if not os.WIFSIGNALED(os.wait()[1]):
        break
"""
FIRST, SECOND = HEADER + job(1) + job(2, state="RUNNING"), HEADER + job(2) + job(3, day=2, step_gpus=2)


@pytest.mark.parametrize("has_history", [True, False])
def test_a_kill_at_each_write_step_loses_nothing_and_swallows_no_alert(write, tmp_path, has_history):
    first, second, template = write("first", FIRST), write("second", SECOND), tmp_path / "template"
    # Checks write nothing, so each of the many audits runs only the one that raises the alert.
    config = write("config", f"checks.disable = {list(checks_other_than('step-exceeds-job'))}")
    for store in (template, tmp_path / "clean") if has_history else ():
        audited(first, store=store, config=config)
    audited(second, store=tmp_path / "clean", config=config)
    wanted = contents(tmp_path / "clean")
    (tmp_path / "killed").mkdir()
    killer = [sys.executable, "-c", KILLER, template, second, config, tmp_path / "killed"]
    subprocess.run(killer, check=True, env={**os.environ, "TMPDIR": str(tmp_path)})  # A kill leaves its spill folder.
    stores = sorted(path for path in (tmp_path / "killed").iterdir() if path.is_dir())
    assert len(stores) > 15
    for store in stores:
        kept = queried("select job_id from jobs join steps using (run_id, job_id)", store=store)
        if has_history:
            assert {("1",), ("2",)} <= set(kept)
            assert all(len(pd.read_parquet(store / table).columns) for table in schema.TABLES)
        digest = run("audit", second, "--store", store, "--config", config, "--quiet").stdout
        assert "job 3" in digest + store.with_suffix(".out").read_text()
        assert contents(store) == wanted
        assert [path.name for path in store.iterdir() if path.name.startswith(".")] == [".lock"]


def test_a_full_disk_leaves_the_store_as_it_was(write, tmp_path):
    require("mount")
    disk = tmp_path / "disk"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", disk], capture_output=True).returncode:
        pytest.skip("a small disk can be mounted only by root")
    try:
        store, more = disk / "store", write("more", synthetic(0, 60))
        audited(write("first", synthetic(0, 20)), store=store)
        before = snapshot(store)
        for room in 0, 40_000:
            (disk / "filler").write_bytes(b"")
            (disk / "filler").write_bytes(bytes(shutil.disk_usage(disk).free - room))
            assert "No space left" in refusal("audit", more, "--store", store)
            assert snapshot(store) == before
        (disk / "filler").unlink()
        audited(more, store=store)
        assert queried("select count(*) from jobs", store=store) == [(60,)]
    finally:
        subprocess.run(["umount", disk], check=True)


def test_a_source_that_fails_half_way_stores_nothing(write, tmp_path):
    store = tmp_path / "store"
    audited(write("first", FIRST), store=store)
    before = snapshot(store)
    with pytest.raises(TresauditError, match="cannot read"):
        audited(write("second", SECOND), tmp_path / "absent", store=store)
    assert snapshot(store) == before


def test_runs_at_once_take_turns(write, tmp_path):
    store = tmp_path / "store"
    files = [write(f"{n}", HEADER + job(n)) for n in (1, 2, 3)]
    children = [subprocess.Popen([*PROGRAM, "audit", file, "--store", store, "--quiet"]) for file in files]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert queried("select count(*), (select max(audit) from audits) from jobs", store=store) == [(3, 3)]


def test_a_power_cut_at_any_flush_leaves_the_store_before_or_after(write, tmp_path, monkeypatch):
    """The commit migrates a store of format 1, rewrites a day and drops another."""
    store = shutil.copytree(DATA / "stores/format-1", tmp_path / "store")
    rows = Store(store).read("jobs", "2026-12-25")
    disk, fsync = Disk(store), os.fsync
    monkeypatch.setattr(os, "fsync", lambda descriptor: (fsync(descriptor), disk.flushed(descriptor)))
    with writing(store) as transaction:
        transaction.put("jobs", "2026-12-25", rows[:2])
        transaction.put("jobs", "2026-12-26", rows[2:3])
        transaction.put("findings", "2026-12-25", schema.FINDINGS.empty_table())
        transaction.commit()
    monkeypatch.undo()

    def counts(path):
        opened = Store(path)
        return [sum(len(opened.read(table, day)) for day in opened.days(table)) for table in schema.TABLES]

    before, after, seen = counts(DATA / "stores/format-1"), counts(store), []
    for number, image in enumerate(disk.images):
        for name, content in image.items():
            write(f"{number}/{name}", content)
        left = tmp_path / str(number)
        seen.append(counts(left))
        with writing(left):
            assert (counts(left), verify_store(left).damage) == (seen[-1], {})
    assert before != after
    assert {tuple(each) for each in seen} == {tuple(before), tuple(after)}
    assert seen[-2:] == [after, after]


class Disk:
    """What a power cut would leave after each flush. A file has only what was flushed of it. Folders have either only
    the names that were flushed, or all their present ones.
    """

    def __init__(self, root):
        self.root, self.durable, self.images = root, {}, []
        for path in [root, *root.rglob("*")]:
            self.durable[path.stat().st_ino] = self._state(path)

    def flushed(self, descriptor):
        self.durable[os.fstat(descriptor).st_ino] = self._state(Path(f"/dev/fd/{descriptor}"))
        present = {path.relative_to(self.root): path.stat().st_ino for path in self.root.rglob("*") if path.is_file()}
        self.images.append({name: self._bytes(inode) for name, inode in present.items()})
        self.images.append(dict(self._flushed_files(self.root.stat().st_ino, Path())))

    def _state(self, path):
        if path.is_dir():
            return {each.name: (each.stat().st_ino, each.is_dir()) for each in path.iterdir()}
        return path.read_bytes()

    def _bytes(self, inode):
        return content if isinstance(content := self.durable.get(inode), bytes) else b""

    def _flushed_files(self, inode, folder):
        names = self.durable.get(inode)
        for name, (child, is_folder) in names.items() if isinstance(names, dict) else ():
            yield from self._flushed_files(child, folder / name) if is_folder else [(folder / name, self._bytes(child))]
