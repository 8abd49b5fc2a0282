import os
import re
import signal
import subprocess
from collections import Counter
from functools import partial

import pytest

from tests.support import PROGRAM, alarms, answer, refusal

SMALL = ("--partition", "a100", "--num-gpus", "2", "--deadline", "200")


@pytest.fixture(autouse=True)
def in_a_shared_folder(lab, monkeypatch):
    monkeypatch.chdir(lab.dir / "home")


@pytest.fixture
def blocker(lab):
    """Another's job, behind which the probe's jobs wait."""
    job = lab.out("sbatch --parsable -J probe-blocker -p a100 -N2 --exclusive -o /dev/null --wrap 'sleep 300'")
    lab.until("the blocker", lambda: lab.states(job) == {"RUNNING"})
    yield
    lab.out(["scancel", *lab.out("squeue -h -o %A").split()])
    lab.wait_empty()


def queue(lab):
    return lab.out("squeue -h -o %j").split()


def trial_of(row):
    return row["job_name"].split("-", 2)[2]


def test_finds_only_that_22_05_counts_a_resize_twice(lab, lab_env, tmp_path):
    mixed = ("--partition", "all", "--include", "gpu[01-02]:0,1@old1", "--deadline", "200")
    planned = answer("probe", *mixed, env=lab_env)
    assert not lab.out("squeue -h -t all")
    # As from inside an allocation, whose variables must not reach the jobs.
    env = lab_env | {"SBATCH_GRES": "gpu:4", "SLURM_JOB_ID": "999", "CUDA_VISIBLE_DEVICES": "7"}
    store, page = tmp_path / "store", tmp_path / "probe.html"
    result = answer("probe", "--submit", *mixed, "--account", "root", "--store", store, "--html", page, env=env)
    assert {trial_of(finding) for finding in alarms(result["findings"])} == {"resize"}
    assert "runs-overlap" in {finding["check_id"] for finding in result["findings"]}
    records = Counter(trial_of(job) for job in answer("query", "select job_name from jobs", "--store", store))
    assert len(records) == planned["cost"]["jobs"] > 25
    assert [records[name] for name in ("resize", "heterogeneous", "typed-and-untyped")] == [2, 2, 1]
    assert all("-resize" in report.read_text() for report in (page, store / "report.html"))
    statuses = {check["check_id"]: check["status"] for check in result["checks"]}
    assert {statuses[name] for name in ("probe-count-differs", "probe-trial-failed", "controller-differs")} == {
        "passed"
    }
    assert not list((lab.dir / "home").glob("tresaudit-probe-*"))


def with_wrapper(lab_env, folder, command, script):
    (folder / command).write_text(f"#!/bin/sh\n{script}\n")
    (folder / command).chmod(0o755)
    return lab_env | {"PATH": f"{folder}:{lab_env['PATH']}"}


def test_in_a_reservation_only_the_records_that_sacct_loses_are_errors(lab, lab_env, tmp_path):
    """The partition's other nodes have other GRES."""
    lab.out("scontrol create reservation Reservation=upgrade Nodes=gpu[01-02] StartTime=now Duration=10 Users=root")
    lost = "[0-9]+[+]1|RESIZING|-a100-gpus<"
    env = with_wrapper(lab_env, tmp_path, "sacct", f'{lab.dir}/bin/sacct "$@" | grep -Ev "{lost}"')
    try:
        found = answer("probe", "--submit", "-p", "gpu", "--reservation", "upgrade", "--deadline", "200", env=env)
    finally:
        lab.out("scontrol delete Reservation=upgrade")
    of_probe = [each for each in alarms(found["findings"]) if each["check_id"].startswith("probe-")]
    assert sorted(each["message"].split("-", 2)[2] for each in of_probe) == [
        "a100-gpus has 0 of its 1 records in sacct",
        "heterogeneous has 1 of its 2 records in sacct",
        "resize has 1 of its 2 records in sacct",
    ]


def test_another_signal_does_not_stop_the_cancelling(lab, lab_env, blocker, tmp_path):
    script = f'mkdir {tmp_path}/once 2>/dev/null && kill -TERM $PPID && exit\nexec {lab.dir}/bin/scancel "$@"'
    env = os.environ | with_wrapper(lab_env, tmp_path, "scancel", script)
    subprocess.run([*PROGRAM, "probe", "--submit", "-p", "a100", "--deadline", "1"], env=env, timeout=120, check=False)
    assert (tmp_path / "once").exists()
    assert queue(lab) == ["probe-blocker"]


def test_a_wrong_option_is_one_error(lab_env):
    assert "Invalid qos" in refusal("probe", "--submit", "--qos", "nonesuch", env=lab_env)


@pytest.mark.parametrize("option", ["--html", "--store"])
def test_a_path_that_cannot_be_written_is_refused_before_any_job(lab, lab_env, write, option):
    before = lab.out("squeue -h -t all -o %A")
    file = write("file", "")
    assert str(file) in refusal("probe", "--submit", *SMALL, option, file / "inside", env=lab_env)
    assert set(lab.out("squeue -h -t all -o %A").split()) <= set(before.split())


def test_cancels_only_its_own_jobs(lab, lab_env, blocker):
    assert "--deadline" in refusal("probe", "--submit", "-p", "a100", "--deadline", "1", env=lab_env)
    assert queue(lab) == ["probe-blocker"]
    # Tests that run in a shell's background inherit an ignored SIGINT.
    at_a_terminal = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    command = [*PROGRAM, "probe", "--submit", *SMALL]
    with subprocess.Popen(command, env=os.environ | lab_env, preexec_fn=at_a_terminal) as probe:
        lab.until("the probe's jobs", lambda: len(queue(lab)) > 3, timeout=60)
        probe.send_signal(signal.SIGINT)
        probe.wait(timeout=60)
    assert probe.returncode
    assert queue(lab) == ["probe-blocker"]


@pytest.mark.parametrize("mishap", ["exit 1", "kill -TERM $PPID; exit"])
def test_cancels_the_jobs_that_squeue_has_not_yet_shown(lab, lab_env, blocker, tmp_path, mishap):
    """Their sbatch has ended, so nothing but the probe's own note says that they exist."""
    script = f"""shown=$({lab.dir}/bin/squeue "$@")
        if [ -n "$shown" ] && mkdir {tmp_path}/once 2>/dev/null; then {mishap}; fi
        echo "$shown"
        """
    env = os.environ | with_wrapper(lab_env, tmp_path, "squeue", script)
    assert subprocess.run([*PROGRAM, "probe", "--submit", *SMALL], env=env, timeout=120, check=False).returncode
    assert (tmp_path / "once").exists()
    assert queue(lab) == ["probe-blocker"]


def test_cancels_the_jobs_that_a_slow_controller_takes_only_after_the_deadline(lab, lab_env, blocker, tmp_path):
    """Killing sbatch does not take back a request that it has sent."""
    script = f"""
        mkdir {tmp_path}/sent.$$ && find . -maxdepth 1 -name '*.sh' -exec cp {{}} {tmp_path}/sent.$$ ';'
        (cd {tmp_path}/sent.$$; sleep 4; {lab.dir}/bin/sbatch "$@"; rm -r {tmp_path}/sent.$$) &
        wait"""
    env = with_wrapper(lab_env, tmp_path, "sbatch", script)
    assert "--deadline" in refusal("probe", "--submit", "-p", "a100", "--deadline", "1", env=env)
    lab.until("the requests", lambda: not list(tmp_path.glob("sent.*")))
    assert queue(lab) == ["probe-blocker"]


def test_names_a_missing_srun(lab, lab_env, tmp_path):
    for command in (lab.dir / "bin").iterdir():
        if command.name != "srun":
            (tmp_path / command.name).write_text(f'#!/bin/sh\nPATH="{lab_env["PATH"]}" exec {command} "$@"\n')
            (tmp_path / command.name).chmod(0o755)
    assert "cannot run srun" in refusal("probe", "--submit", *SMALL, env=lab_env | {"PATH": str(tmp_path)})
    lab.wait_empty()


def test_fails_naming_the_cause_when_mps_is_not_tracked(lab, lab_env):
    """Steps are packed here too, which must fail no trial."""
    conf = lab.dir / "etc/slurm.conf"
    lab.daemon("stop", "slurmctld")
    packed = conf.read_text().replace("_Memory", "_Memory,CR_Pack_Nodes\nDefCpuPerGPU=2")
    conf.write_text(re.sub(",gres/mps(:a100)?", "", packed))
    lab.daemon("start", "slurmctld")
    lab.until("the nodes", lambda: not lab.run("sbatch --test-only -p a100 -N2 --gres=mps:1 --wrap true").returncode)
    found = answer("probe", "--submit", *SMALL, env=lab_env)["findings"]
    errors = [each for each in found if each["severity"] == "error" and not str(each["job_name"]).endswith("-resize")]
    assert {finding["cause"] for finding in errors} == {"gres/mps is not tracked by AccountingStorageTRES"}
    assert {"probe-trial-failed", "probe-count-differs"} <= {finding["check_id"] for finding in errors}
    assert {"98", "49", "102", "51"} <= {finding["expected"] for finding in errors}
