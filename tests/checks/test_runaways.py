"""Runaways on a real Slurm, whose controller forgets a job two seconds after its end."""

import time
from datetime import datetime

import pytest

from tests.support import audited, queried
from tresaudit.audit import controller
from tresaudit.loading import descriptions
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.request import Request
from tresaudit.tasks.reconcile import reconciling


@pytest.fixture(scope="module")
def sources(lab, lab_env):
    configure(lab, "MinJobAge=3600", "MinJobAge=2")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in lab_env.items():
            patch.setenv(name, value)
        patch.setattr(controller, "_LONGEST_COMMIT_DELAY_S", 0)
        yield {"sacct": True}, {"db": f"mysql://audit:audit@localhost/slurm_acct_db?unix_socket={lab.dir}/mysql.sock"}


def configure(lab, old, new):
    path = lab.dir / "etc/slurm.conf"
    path.write_text(path.read_text().replace(old, new))
    lab.daemon("stop", "slurmctld")
    lab.daemon("start", "slurmctld")


def start(lab, name):
    """A job that runs until `finish`."""
    job = lab.submit(name, "sbatch -p a100 --gres=gpu:1 -o /dev/null", f"until [ -e {name}.end ]; do sleep 0.2; done")
    lab.until("its record", lambda: f"{job}.batch" in lab.out("sacct -anP -o JobID").split())
    return job


def finish(lab, name, job):
    (lab.dir / f"home/alice/{name}.end").touch()
    lab.until("its end", lambda: lab.states(job) <= {"COMPLETED"})


def verdict(check_id, **source):
    result = audited(**source)
    (status,) = (check["status"] for check in result["checks"] if check["check_id"] == check_id)
    return status, [finding["job_id"] for finding in result["findings"] if finding["check_id"] == check_id]


def test_live_jobs_and_one_that_ends_during_the_audit_are_not_runaways(lab, sources, monkeypatch):
    lab.submit("held", "sbatch -H -o /dev/null", "true")
    lab.submit("array", "sbatch -a 1-9%1 -o /dev/null", "sleep 600")
    job, ask = start(lab, "brief"), descriptions.ask_controllers
    assert verdict("runaway-job", **sources[0]) == ("passed", [])

    def ask_once_it_is_forgotten(*args):
        finish(lab, "brief", job)
        lab.until("the controller to forget it", lambda: not lab.states(job))
        return ask(*args)

    monkeypatch.setattr(descriptions, "ask_controllers", ask_once_it_is_forgotten)
    assert verdict("runaway-job", **sources[1]) == ("passed", [])


def test_a_job_that_the_controller_runs_is_not_open_past_its_limit(lab, sources):
    job = start(lab, "overdue")
    earlier = f"update lab_job_table set time_start = time_start - 86400 where id_job = {job}"
    lab.out(f"mariadb --no-defaults -S {lab.dir}/mysql.sock slurm_acct_db -e '{earlier}'")
    assert verdict("job-open-past-limit", **sources[1]) == ("passed", [])
    soon = datetime.fromtimestamp(time.time() + 5).isoformat(timespec="seconds")
    assert verdict("job-open-past-limit", as_of=soon, **sources[1]) == ("failed", [job])
    finish(lab, "overdue", job)


def test_a_missing_sdiag_is_not_an_empty_queue(tmp_path, monkeypatch):
    (tmp_path / "scontrol").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert controller._may_have_backlog("lab", 5)


def test_a_real_runaway_is_found_and_so_is_its_repair(lab, sources, tmp_path):
    job = start(lab, "lost")
    lab.daemon("stop", "slurmdbd")
    finish(lab, "lost", job)
    lab.until("the controller to forget it", lambda: not lab.states(job))
    assert verdict("runaway-job", **sources[1]) == ("skipped", [])  # Its end is only queued so far.
    lab.daemon("stop", "slurmctld")
    (lab.dir / "state/dbd.messages").unlink()
    lab.daemon("start", "slurmdbd", "slurmctld")
    lab.until("the controller to forget it again", lambda: not lab.states(job))
    for source in sources:
        assert verdict("runaway-job", **source) == ("failed", [job])
    audited(**sources[1], store=tmp_path / "store")

    lab.out("sacctmgr -i show runawayjobs")
    later = datetime.fromtimestamp(time.time() + 120).isoformat(timespec="seconds")
    assert verdict("runaway-closed", as_of=later, **sources[1]) == ("failed", [job])
    assert verdict("runaway-job", **sources[1]) == ("passed", [])

    purge = f"delete j, s from lab_job_table j join lab_step_table s using (job_db_inx) where id_job = {job}"
    lab.out(f"mariadb --no-defaults -S {lab.dir}/mysql.sock slurm_acct_db -e '{purge}'")
    audited(**sources[1], store=tmp_path / "store")
    statuses = f"select check_id, status from findings where job_id = '{job}' order by check_id"
    assert queried(statuses, store=tmp_path / "store") == [("open-record-gone", "new"), ("runaway-job", "known")]


def test_the_live_sacct_agrees_with_the_tables(lab, sources):
    lab.out("srun -p a100 --gres=gpu:1 true", user="alice")
    with reconciling(Request.of(Inputs(**sources[0], **sources[1]))) as done:
        assert done.summary["records_compared"]
        # If an hour ends meanwhile, its rollup rightly differs from the records that were tampered with above.
        assert [row for row in done.differences() if row["comparison"] == "records" and not row["explained"]] == []


def test_jobs_that_private_data_hides_are_not_runaways(lab, sources, monkeypatch):
    start(lab, "private")
    configure(lab, "MinJobAge=2", "MinJobAge=2\nPrivateData=jobs")
    assert verdict("runaway-job", **sources[1]) == ("passed", [])
    monkeypatch.setenv("LAB_USER", "bob")
    monkeypatch.chdir(lab.dir)
    assert verdict("runaway-job", **sources[1]) == ("skipped", [])
