"""Damage is told until it is mended, and a whole store is never called damaged."""

import re
import resource
import shutil
from pathlib import Path

import pytest

from tests.store.kit import HEADER, contents, job, snapshot
from tests.support import DATA, audited, queried, refusal, run
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.request import Request
from tresaudit.outputs.opening import opened
from tresaudit.store import Store, writing

HISTORY = HEADER + job(1, 1) + job(2, 2, step_gpus=2) + job(3, 2, hours=(10, 11, 12), user="bob") + job(4, 9)
COUNTS = "select (select count(*) from jobs), (select count(*) from steps), (select count(*) from findings)"
DAY = "day=2025-03-02/data.parquet"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    (folder / "history").write_text(HISTORY)
    audited(folder / "history", store=folder / "store")
    return folder / "store"


@pytest.fixture
def store(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "store")


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 3] ^= 4
    path.write_bytes(content)


def verified(store, *options):
    done = run("verify", "--store", store, *options)
    return done.returncode, done.stdout


@pytest.mark.parametrize(
    ("table", "harm"), [("jobs", flip_a_bit), ("steps", Path.unlink), ("findings", lambda path: path.write_text(""))]
)
def test_damage_is_told_until_the_day_is_read_again(write, store, whole, table, harm):
    harm(store / table / DAY)
    for _ in "as found", "rebuilt":
        with pytest.warns(RowsMissing, match=f"{table}/{DAY}"):
            assert queried(COUNTS, store=store) != queried(COUNTS, store=whole)
        status, said = verified(store)
        assert (status, f"{table}/{DAY}" in said) == (1, True)
        _, said = verified(store, "--rebuild")
    period = re.search(r"audit (-S \S+ -E \S+) again", said)[1].split()
    assert run("audit", write("again", HISTORY), "--store", store, *period).returncode == 1
    assert (verified(store)[0], contents(store)) == (0, contents(whole))


def test_a_night_goes_on_and_neither_forgets_nor_overwrites_the_damage(write, store):
    for name in f"jobs/{DAY}", "audits/day=unknown/data.parquet":
        (store / name).write_text("not Parquet")
    later_that_day = job(5, 2, hours=(20, 21, 22)) + job(6, 2, hours=(20, 21, 22))
    done = run("audit", write("night", HEADER + later_that_day + job(7, 10)), "--store", store)
    assert (done.returncode, f"jobs/{DAY}" in done.stderr) == (0, True)
    assert [path.read_text() for path in store.glob("damaged/**/data.parquet")] == ["not Parquet"] * 2
    with pytest.warns(RowsMissing, match="were lost"):
        assert queried("select count(*) from jobs", store=store) == [(5,)]
    assert queried("select job_id from jobs", store=store, jobs="7") == [("7",)]
    assert "damaged are not pruned" in run("prune", "--store", store, "--before", "2025-03-05").stderr
    assert verified(store)[0] == 0


@pytest.mark.parametrize("harm", [Path.unlink, flip_a_bit])
def test_the_copy_of_the_index_keeps_the_key_and_the_erasures(write, store, harm):
    run("prune", "--store", store, "--user", "bob")
    pseudonyms = queried('select "user" from jobs order by job_id', store=store, anonymize=True)
    harm(store / "store.json")
    for command in ("query", "from jobs"), ("audit", write("again", HISTORY)):
        assert "--rebuild" in refusal(*command, "--store", store)
    assert (verified(store)[0], verified(store, "--rebuild")[0]) == (1, 0)
    audited(write("again", HISTORY), store=store)
    assert queried('select "user" from jobs order by job_id', store=store, anonymize=True) == pseudonyms


def test_without_either_index_the_records_are_recovered_and_the_rest_is_said_to_be_lost(store, whole):
    for path in store.glob("*.json"):
        path.unlink()
    status, said = verified(store, "--rebuild")
    assert (status, "erasures" in said, contents(store)) == (0, True, contents(whole))
    old, new = Store(whole).manifest, Store(store).manifest
    assert (new.audits, new.days, new.latest, new.covered) == (old.audits, old.days, old.latest, old.covered)


def test_an_index_from_an_older_backup_is_noticed(store):
    older = (store / "store.json").read_bytes()
    run("prune", "--store", store, "--user", "bob")
    (store / "store.json").write_bytes(older)
    assert "older than its copy" in refusal("query", "from jobs", "--store", store)
    assert (verified(store, "--rebuild")[0], bool(Store(store).manifest.erased_users)) == (0, True)


def test_format_1_is_read_and_verified_as_it_is_and_its_losses_outlast_migration(write, tmp_path):
    store = shutil.copytree(DATA / "stores/format-1", tmp_path / "store")
    before = snapshot(store)
    assert queried("select count(*), count(wckey) from jobs", store=store) == [(6, 0)]
    assert (verified(store)[0], snapshot(store)) == (0, before)
    shutil.rmtree(store / "jobs/day=2026-12-25")
    assert verified(store)[0] == 1
    run("audit", write("night", HEADER + job(1, cluster="lab")), "--store", store)
    assert "audit -S 2026-12-25T00:00Z" in verified(store)[1]


@pytest.mark.parametrize("start", [4, 40], ids=["a page's header", "its content"])
def test_damage_that_format_1_has_no_checksum_for_points_to_verify(tmp_path, start):
    store = shutil.copytree(DATA / "stores/format-1", tmp_path / "store")
    with (store / "jobs/day=2026-12-25/data.parquet").open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 60)
    for command in ("query", "from jobs"), ("report", "--html", tmp_path / "page"):
        assert refusal(*command, "--store", store).count("`tresaudit verify` finds damaged files") == 1
    assert verified(store)[0] == 1


def drop_a_day(store):
    with writing(store) as transaction:
        for table in "jobs", "steps", "findings":
            transaction.put(table, "2025-03-02", transaction.store.read(table, "2025-03-02")[:0])
            transaction.put(table, "2025-03-01", transaction.store.read(table, "2025-03-01"))
        transaction.commit()


def test_a_reader_keeps_its_commit_while_a_writer_replaces_the_files(store, whole):
    with opened(Request.of(Inputs()), store) as db:
        drop_a_day(store)
        assert db.value("select count(*) from jobs join steps using (run_id)") == 4


def test_a_reader_that_is_overtaken_between_two_tables_starts_again(store, monkeypatch):
    scan, commits = Store.scan, [drop_a_day]

    def scan_after_a_commit(self, db, table, days=None):
        if table == "steps" and commits:
            commits.pop()(store)
        return scan(self, db, table, days)

    monkeypatch.setattr(Store, "scan", scan_after_a_commit)
    assert queried(COUNTS, store=store) == [(2, 2, 0)]


def test_a_reader_sees_all_of_a_commit_at_each_of_its_moves(store, monkeypatch):
    replace, seen = Path.replace, []

    def look_and_replace(self, target):
        seen.append((queried(COUNTS, store=store), verified(store)[0]))
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", look_and_replace)
    drop_a_day(store)
    assert seen == [([(2, 2, 0)], 0)] * 4


def test_a_reader_that_cannot_keep_its_files_open_fails_rather_than_mix_two_commits(store, monkeypatch):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (64, 64))
    assert queried("select count(*) from jobs", store=store) == [(4,)]
    with pytest.raises(TresauditError, match="written while it was being read"), opened(Request.of(Inputs()), store):
        drop_a_day(store)


def test_lost_jobs_that_are_read_again_without_steps_keep_their_stored_steps(write, store, whole):
    (store / "jobs" / DAY).unlink()
    verified(store, "--rebuild")
    only_jobs = "".join(line for line in HISTORY.splitlines(keepends=True) if ".batch" not in line)
    run("audit", write("again", only_jobs), "--store", store)
    assert contents(store)[1:] == contents(whole)[1:]


def lose_the_day(store):
    (store / "jobs" / DAY).unlink()
    assert verified(store, "--rebuild")[0] == 1


@pytest.mark.parametrize(
    "others",
    [job(7, 2, cluster="d") + job(8, 2, cluster="d"), job(2, 2, state="RUNNING") + job(3, 2, hours=(10, 11, 12))],
    ids=["another cluster", "an older export"],
)
def test_as_many_other_rows_do_not_restore_a_lost_day(write, store, others):
    lose_the_day(store)
    run("audit", write("others", HEADER + others), "--store", store)
    assert verified(store)[0] == 1
    run("audit", write("again", HISTORY), "--store", store)
    assert verified(store)[0] == 0


def test_only_an_audit_that_leaves_the_rows_lost_says_so(write, store):
    lose_the_day(store)
    for text, is_lost in (HEADER + job(7, 2), True), (HISTORY, False):
        assert ("were lost" in run("audit", write("jobs", text), "--store", store).stderr) == is_lost


def test_a_lost_day_that_is_partly_pruned_is_restored_by_the_rest(write, store):
    lose_the_day(store)
    run("prune", "--store", store, "--before", "2025-03-02T10:00")
    run("audit", write("others", HEADER + job(1, 1) + job(4, 9)), "--store", store)
    assert verified(store)[0] == 1
    run("audit", write("again", HISTORY), "--store", store)
    assert (verified(store)[0], queried("select job_id from jobs order by 1", store=store)) == (0, [("3",), ("4",)])


def test_its_steps_are_not_restored_by_an_export_without_them(write, store):
    (store / "steps" / DAY).unlink()
    verified(store, "--rebuild")
    run("prune", "--store", store, "--before", "2025-03-02T10:00")
    for text, status in (re.sub(r".*\.batch.*\n", "", HISTORY), 1), (HISTORY, 0):
        run("audit", write("again", text), "--store", store)
        assert verified(store)[0] == status


def test_it_is_restored_one_cluster_at_a_time_too(write, store):
    other = write("other", HEADER + job(9, 2, hours=(7, 8, 11), cluster="d"))
    run("audit", other, "--store", store)
    lose_the_day(store)
    run("prune", "--store", store, "--before", "2025-03-02T10:00")
    for file, status in (write("again", HISTORY), 1), (other, 0):
        run("audit", file, "--store", store, "-S", "2025-03-02", "-E", "2025-03-03")
        assert verified(store)[0] == status


@pytest.mark.parametrize("before", ["2025-03-05", "2025-03-01T22:00"])
def test_pruned_time_is_not_covered_again_when_the_index_is_lost(store, before):
    run("prune", "--store", store, "--before", before)
    for path in store.glob("*.json"):
        path.unlink()
    verified(store, "--rebuild")
    assert "does not cover" in refusal(
        "bill", "--store", store, "-S", "2025-03-01T09:00", "-E", "2025-03-04", "--close"
    )
