"""A backfill's own script on the tables of real releases. test_lab_nights.py runs it in a real job array."""

import os
import subprocess

import pytest

from tests.mariadb import mariadb as mariadb
from tests.repair.kit import set_tres
from tests.store.kit import contents
from tests.support import DATA, NEWEST, audited, queried, refusal, run
from tresaudit.store import Store

SBATCH = """#!/bin/sh
for option; do
    case $option in --chdir=*) cd "${option#*=}";; --wrap=*) wrap=${option#*=};; --array=*) tasks="0 1";; esac
done
for task in ${tasks:-0}; do
    SLURM_ARRAY_TASK_ID=$task sh -c "$wrap" >&2 || exit
done
"""


@pytest.fixture
def backfill(write, tmp_path):
    """backfill(dump) reads it in two slices and at once, and returns the script's process and the two stores."""

    def backfill(dump, config="", edit=("", ""), earlier_s=0):
        ((first,),) = dump.sql("select min(time_submit) from lab_job_table where time_submit > 0")
        first -= earlier_s
        login = write("login", f"[client]\nuser=root\nsocket={dump.server.socket}\ndatabase={dump.name}\n")
        login.chmod(0o600)
        options = ["--db-option-file", login, "--config", write("config", config), "--as-of", f"uts{dump.taken}"]
        options += ["-S", f"uts{first}", "-E", f"uts{dump.taken}"]
        merged, serial = tmp_path / "merged", tmp_path / "serial"
        assert run("audit", *options, "--store", serial).returncode < 2
        script = run("backfill", *options, "--store", merged, "--slice-days", (dump.taken - first + 2) / 2 / 86400)
        write("sbatch", SBATCH).chmod(0o700)
        path = f"{tmp_path}:{os.environ['PATH']}"
        done = subprocess.run(
            ["sh"], input=script.stdout.replace(*edit), text=True, capture_output=True, env=os.environ | {"PATH": path}
        )
        return done, merged, serial

    return backfill


def test_submit_lines_that_are_not_stored_are_checked_all_the_same(mariadb, backfill, tmp_path):
    done, merged, serial = backfill(mariadb.load(DATA / "24.11-faulty"), "[store]\nsubmit_lines = false")
    assert done.returncode == 0, done.stderr
    assert contents(merged) == contents(serial)
    gpus = "select corrected_count from ledger where job_id = '3' and tres = 'gres/gpu'"
    assert queried(gpus, store=merged) == queried(gpus, store=serial) != []
    assert queried("select count(submit_line) from jobs", store=merged) == [(0,)]
    (work,) = tmp_path.glob("merged.backfill-*")
    assert (work.stat().st_mode & 0o777, list(work.iterdir())) == (0o700, [])


def test_a_merge_covers_no_more_and_no_less_than_what_was_not_purged(mariadb, backfill):
    dump = mariadb.load(NEWEST)
    hour = dump.taken // 3600 * 3600 - 3 * 86400
    dump.sql(
        f"""set sql_mode = ''; insert into lab_usage_hour_table (id_tres, time_start, alloc_secs)
        values (1, {hour}, 9), (5, {hour}, 9)"""
    )
    done, merged, serial = backfill(dump, earlier_s=4 * 86400)
    assert done.returncode == 0, done.stderr
    ((start, _),) = Store(merged).manifest.covered["lab"]
    assert (start.timestamp(), Store(merged).manifest.covered) == (hour + 3600, Store(serial).manifest.covered)


def test_a_deleted_cluster_is_covered_after_its_last_job_and_raises_no_alarm(mariadb, backfill, tmp_path):
    dump, day = mariadb.load(NEWEST), 86400
    dump.sql("insert ignore into cluster_table (creation_time, name, deleted) values (1, 'old', 1)")
    for table in "job", "step", "assoc", "resv":
        dump.sql(f"create table old_{table}_table like lab_{table}_table")
    earlier = ", ".join(f"time_{name} = time_{name} - {3 * day}" for name in ("submit", "eligible", "start", "end"))
    dump.sql(
        f"insert into old_job_table select * from lab_job_table where id_job = 1; update old_job_table set {earlier}"
    )
    done, merged, serial = backfill(dump, earlier_s=4 * day)
    assert done.returncode == 0, done.stderr
    assert Store(merged).manifest.covered["old"] == Store(serial).manifest.covered["old"]
    night = audited(db=dump.url, store=serial, as_of=f"uts{dump.taken + 2 * day}")
    assert [f["cluster"] for f in night["findings"] if f["check_id"] == "too-few-jobs"] == ["lab"]


def test_the_tasks_find_a_config_that_the_variable_names_relatively(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config = write("site.toml", "")
    done = run("backfill", "--sacct", "-S", "now-3days", "--store", "store", env={"TRESAUDIT_CONFIG": "site.toml"})
    assert done.stdout.count(f"--config={config.resolve()}") == 2


def test_what_the_log_of_changes_told_the_slices_reaches_the_merge(mariadb, backfill):
    dump = mariadb.load(NEWEST)
    ((job,),) = dump.sql("select min(id_job) from lab_job_table where concat(tres_alloc, ',') like '%,1001=1,%'")
    dump.sql(
        f"""update lab_step_table join lab_job_table j using (job_db_inx)
        set lab_step_table.tres_alloc = replace(lab_step_table.tres_alloc, ',1001=1', ',1001=3')
        where id_step = -4 and id_job = {job}"""
    )
    set_tres(dump, job, ",1001=1", ",1001=1", "opal")
    done, merged, serial = backfill(dump)
    assert done.returncode == 0, done.stderr
    assert contents(merged) == contents(serial)
    releases = "select release, is_known, count(*) from job_releases group by all"
    assert queried(releases, store=merged) == queried(releases, store=serial) == [("26.05", True, 170)]


@pytest.mark.parametrize("edit", [("-m tresaudit audit", "-m absent audit"), ("-m tresaudit --v", "-m absent --v")])
def test_a_node_without_the_program_fails_and_removes_no_slice(mariadb, backfill, tmp_path, edit):
    done, merged, _ = backfill(mariadb.load(NEWEST), edit=edit)
    assert "No module named absent" in done.stderr
    assert done.returncode != 0
    assert not merged.exists()
    assert len(list(tmp_path.glob("merged.backfill-*/slice-*"))) == (0 if "audit audit" in edit[0] else 2)


def test_a_store_with_an_erased_user_is_no_slice(mariadb, tmp_path):
    audited(store=tmp_path / "erased", **mariadb.load(NEWEST).options)
    assert run("prune", "--store", tmp_path / "erased", "--user", "alice").returncode == 0
    assert "has erased users" in refusal("merge", "--store", tmp_path / "merged", tmp_path / "erased")


@pytest.mark.parametrize(
    "arguments",
    [
        ("backfill", "--store", "store", "-S", "now-1days", "--slice-days"),
        ("audit", "absent", "--timeout"),
        ("audit", "absent", "--wait"),
        ("probe", "--deadline"),
    ],
)
def test_nan_is_no_length_of_time(arguments):
    assert f"{arguments[-1]}: nan is not a number" in refusal(*arguments, "nan")
