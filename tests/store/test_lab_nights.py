"""Several nights against real Slurm, and a backfill on it."""

import sys
import time
from datetime import timedelta
from itertools import pairwise

import pytest

from tests.store.kit import contents, snapshot
from tests.support import alarms, answer, audited, queried, refusal, run
from tresaudit.store import Store

SPANS = "select start_time, end_time, seconds from usage"


@pytest.fixture(scope="module")
def began(lab):
    return int(time.time()) - 1


def test_nights_with_a_long_job_a_requeue_and_an_outage_equal_one_read(lab, lab_env, began, write, tmp_path):
    # With no look-back, only the position and the unfinished jobs can bring the records in.
    store, config = tmp_path / "store", write("config", "[source]\nlook_back_hours = 0")
    command = ("audit", "--store", store, "--quiet", "--config", config, "--fail-on", "warning")
    database = ("--db", f"mysql+pymysql://audit:audit@localhost/slurm_acct_db?unix_socket={lab.dir}/mysql.sock")

    def night(*source):
        lab.settle()
        done = run(*command, *source, env=lab_env)
        assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
        return dict(
            queried("select job_name, string_agg(state order by submit_time) from jobs group by 1", store=store)
        )

    gate = lab.dir / "seen/go-on"
    long = lab.submit(
        "long", "sbatch -p a100 --gpus=1", f"srun true; until [ -e {gate} ]; do sleep 0.3; done; srun true"
    )
    requeued = lab.submit("requeued", "sbatch -p a100 --gpus=1", "srun sleep $((SLURM_RESTART_COUNT ? 1 : 300))")
    lab.wait_step(requeued, 0)
    assert night() == {"long": "RUNNING", "requeued": "RUNNING"}

    lab.out(f"scontrol requeue {requeued}")
    # Only a look-back would catch step ends that the outage holds back from a run that is recorded as ended.
    lab.until("the first run's steps", lambda: "COMPLETING" not in lab.states(requeued))
    lab.settle()
    lab.daemon("stop", "slurmdbd")
    lab.wait_done(lab.submit("in-the-outage", "sbatch -p cpu", "srun true"))
    before = snapshot(store)
    assert "sacct" in refusal(*command, "--timeout", "5", env=lab_env)
    assert snapshot(store) == before
    assert run(*command, *database, env=lab_env).returncode == 0  # The tables answer, and lack the job.
    lab.daemon("start", "slurmdbd")
    lab.wait_done(requeued)
    assert night() == {"long": "RUNNING", "requeued": "REQUEUED,COMPLETED", "in-the-outage": "COMPLETED"}

    gate.touch()
    lab.wait_done(long)
    assert night(*database)["long"] == "COMPLETED"
    night()
    answer("audit", "--sacct", "--store", tmp_path / "once", env=lab_env)
    assert contents(store) == contents(tmp_path / "once")
    assert queried("select list(source order by audit) from audits", store=store) == [
        (["sacct", "db", "sacct", "db", "sacct"],)
    ]


def test_a_backfill_in_a_job_array_equals_one_serial_run(lab, lab_env, began, tmp_path):
    lab.wait_done(*(lab.submit(f"job-{n}", "sbatch -p a100 --gpus=1", f"sleep {n}; srun true") for n in (1, 6)))
    lab.settle()
    end = int(time.time())
    period = ("-S", f"uts{began}", "-E", f"uts{end}")
    answer("audit", "--sacct", *period, "--store", tmp_path / "serial", env=lab_env)

    store = lab.dir / "home/it's filled"
    script = run("backfill", "--store", store, *period, "--slice-days", (end - began + 2) / 3 / 86400).stdout
    assert "--array=0-2%2" in script
    lab.out(["sh", "-s", "--", "--partition=cpu"], stdin=script, env={"PYTHONPATH": ":".join(sys.path)})
    lab.until("the merge", lambda: not lab.out("squeue -h"))
    logs = {path.name: path.read_text() for path in lab.dir.glob("home/*.backfill-*/*")}
    assert sorted(logs) == ["merge.log", "slice-0.log", "slice-1.log", "slice-2.log"], logs
    assert contents(store) == contents(tmp_path / "serial")
    assert len(contents(store)[0]) >= 2
    tree = dict(queried("select account, parent_account from accounts", store=store))
    assert tree == {"root": None, **dict.fromkeys(("physics", "biology", "ml", "longrun"), "root")}
    assert queried("select count(*), sum(usage_factor) from qos_factors", store=store) == [(3, 3)]
    assert answer("bill", "--store", store, *period) == answer("bill", "--sacct", *period, env=lab_env)
    assert Store(store).manifest.positions == Store(tmp_path / "serial").manifest.positions


def test_a_merge_refuses_a_missing_slice(lab_env, began, tmp_path):
    for name, first in ("a", began), ("c", began + 20):
        answer(
            "audit", "--sacct", "-S", f"uts{first}", "-E", f"uts{first + 10}", "--store", tmp_path / name, env=lab_env
        )
    assert "no slice has lab" in refusal("merge", "--store", tmp_path / "store", tmp_path / "a", tmp_path / "c")


def test_a_script_never_holds_a_password(tmp_path):
    told = refusal(
        "backfill", "--store", tmp_path, "-S", "2025-01-01", "--db", "mysql+pymysql://me:hunter2@localhost/db"
    )
    assert "hunter2" not in told


def test_exports_that_sacct_cuts_at_their_edge_add_up_to_the_whole(lab, write, tmp_path):
    job = lab.submit("cut", "sbatch -p a100 --gpus=1", "srun sleep 5")
    lab.wait_done(job)
    lab.settle()
    fields = "JobID,State,Submit,Start,End,Elapsed,AllocTRES"
    sacct = f"env TZ=UTC SLURM_TIME_FORMAT=%s sacct -P -j {job} --format={fields}"
    whole = write("whole", lab.out(sacct) + "\n")
    ((start,),) = queried("select start_time from jobs", whole)
    edges = [f"{start + timedelta(seconds=s):%Y-%m-%dT%H:%M:%S}" for s in (-60, 3, 60)]
    for first, last in pairwise(edges):
        part = write(first, lab.out(f"{sacct} -T -S {first} -E {last}") + "\n")
        assert queried(SPANS, part) != queried(SPANS, whole)
        assert alarms(audited(part, store=tmp_path / "store")["findings"]) == []
    assert queried(SPANS, store=tmp_path / "store") == queried(SPANS, whole)
