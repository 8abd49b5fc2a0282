"""--sacct against real Slurm."""

import os
from datetime import UTC, datetime

import pytest

from tests.support import alarms, answer, refusal, run

NAME = 'a|b\nc\r"d'


@pytest.fixture(scope="module")
def jobs(lab):
    """A job with a hostile name, one with steps seconds apart, and an array that waits."""
    found = {
        "named": lab.submit("named", "sbatch -p a100 -N2 --gres=mps:51 --mem=1537M", "srun true", job_name=NAME),
        "steps": lab.submit("steps", "sbatch -p cpu", "srun true; sleep 4; srun true; sleep 4; srun true", user="bob"),
        "array": lab.submit(
            "array",
            f"sbatch -p cpu --array={','.join(str(n * n) for n in range(30))} -L ansys:4 --begin=now+3",
            "sleep 300",
        ),
    }
    lab.wait_done(found["named"], found["steps"])
    lab.settle()
    return found


@pytest.fixture
def failing(write):
    """failing(script) is an environment with that for sacct."""

    def failing(script):
        sacct = write("bin/sacct", f'#!/bin/sh\ncase "$1" in --helpformat|--version) exit 1;; esac\n{script}\n')
        sacct.chmod(0o755)
        return {"PATH": f"{sacct.parent}:{os.environ['PATH']}"}

    return failing


def restart_slurmdbd(lab, setting):
    """The setting holds until the next restart."""
    conf = lab.dir / "etc/slurmdbd.conf"
    before = conf.read_text()
    conf.write_text(f"{before}{setting}\n")
    lab.daemon("stop", "slurmdbd")
    lab.daemon("start", "slurmdbd")
    conf.write_text(before)


def test_nothing_is_hidden_cut_or_rounded_whatever_the_environment(jobs, lab_env):
    hostile = {"SLURM_TIME_FORMAT": "relative", "SACCT_FORMAT": "JobID", "TZ": "Asia/Tokyo", "SLURM_BITSTR_LEN": "8"}
    rows = answer("query", "from jobs order by job_id_raw", "--sacct", env=lab_env | hostile)
    named = rows[0]
    assert (named["job_name"], named["mem_mib"], named["mps"]) == (NAME.replace('"', "`"), 3074, 102)
    assert 0 < (datetime.now(UTC) - datetime.fromisoformat(named["start_time"])).total_seconds() < 900
    assert any(row["job_id"].endswith(",784,841]") for row in rows)
    assert named["exit_code"] == "0:0"
    assert {row["user"] for row in rows} == {"alice", "bob"}


def test_sacct_is_the_default_source_and_a_healthy_cluster_is_silent(jobs, lab_env):
    result = answer("audit", env=lab_env)
    assert (alarms(result["findings"]), result["summary"]["clusters"], result["summary"]["hidden"]) == (
        [],
        ["lab"],
        None,
    )


def test_neither_slices_nor_the_window_cut_steps(jobs, lab_env, write):
    sql = f"select step, epoch(start_time)::bigint as start from steps where job_id = '{jobs['steps']}' order by step"
    whole = answer("query", sql, "--sacct", env=lab_env)
    assert [row["step"] for row in whole] == ["0", "1", "2", "batch", "extern"]
    middle, config = whole[1]["start"], write("config", "[source]\nslice_hours = 0.001")
    for start, end in (middle - 1, middle + 2), (middle - 20, middle + 20):
        assert (
            answer("query", sql, "--sacct", "-S", f"uts{start}", "-E", f"uts{end}", "--config", config, env=lab_env)
            == whole
        )


def test_wait_polls_until_the_job_is_recorded_whole(jobs, lab, lab_env, write):
    job = lab.submit("waited", "sbatch -p a100 -N2 --gres=mps:49", "sleep 4")
    assert "give --wait more time" in refusal("audit", "--sacct", "-j", job, "--wait", "0", env=lab_env)
    expect = write(
        "expect",
        '[[expect]]\ntres = "gres/mps"\nrequested = 98\nallocated = 98\nbatch = 49\nstep_count = 0\njob_count = 1',
    )
    result = answer("audit", "--sacct", "-j", job, "--wait", "120", "--expect", expect, env=lab_env)
    assert (result["findings"], result["summary"]["jobs"]) == ([], 1)


def test_a_job_or_cluster_that_there_is_not_is_no_clean_audit(jobs, lab_env):
    assert "no job 999" in refusal("audit", "--sacct", "-j", "999", env=lab_env)
    assert "no cluster 'lba'; it has lab" in refusal("audit", "--sacct", "-M", "lba", env=lab_env)


def test_a_window_that_slurmdbd_refuses_names_the_setting_and_a_remedy_that_works(jobs, lab, lab_env, write):
    restart_slurmdbd(lab, "MaxQueryTimeRange=13:00:00")
    as_bob, config = lab_env | {"LAB_USER": "bob"}, write("config", "[source]\nslice_hours = 12")
    assert "MaxQueryTimeRange limits this user's queries: set source.slice_hours" in refusal("audit", env=as_bob)
    assert answer("audit", "--config", config, env=as_bob)["summary"]["jobs"]


def test_the_time_before_purge_job_after_is_not_covered(jobs, lab, lab_env, tmp_path):
    restart_slurmdbd(lab, "PurgeJobAfter=2days")
    store = ["--store", tmp_path / "store"]
    assert "purged jobs" in run("audit", "--sacct", *store, "-S", "now-5days", env=lab_env).stdout
    for start, is_covered in ("now-4days", False), ("now-2days", True):
        assert ("does not cover" not in run("query", "usage-by-user", *store, "-S", start).stderr) == is_covered


def test_private_data_is_found_where_sacctmgr_does_not_show_it(jobs, lab, lab_env, write):
    """26.05 prints `none` for slurmdbd's setting. Only that is imitated here."""
    like_26_05 = "s/^SLURM_VERSION.*/SLURM_VERSION = 26.05.3/; s/^PrivateData.*/PrivateData = none/"
    real = lab.dir / "bin/sacctmgr"
    script = f'#!/bin/sh\n[ "$*" = "show config" ] || exec {real} "$@"\n{real} "$@" | sed "{like_26_05}"\n'
    (sacctmgr := write("bin/sacctmgr", script)).chmod(0o755)

    def is_hidden_from(user):
        env = lab_env | {"PATH": f"{sacctmgr.parent}:{lab_env['PATH']}", "LAB_USER": user}
        return bool(answer("audit", "--sacct", env=env)["summary"]["hidden"])

    lab.out("sacctmgr -Qi add coordinator account=root names=dave")
    assert not is_hidden_from("bob")
    lab.out("sacctmgr -Qi remove coordinator account=root names=dave")
    restart_slurmdbd(lab, "PrivateData=jobs")
    assert (is_hidden_from("bob"), is_hidden_from("carol"), is_hidden_from("")) == (True, True, False)
    lab.out("sacctmgr -Qi add coordinator account=physics names=bob")
    assert is_hidden_from("bob")
    lab.out("sacctmgr -Qi remove coordinator account=physics names=bob")


def test_an_outage_of_slurmdbd_is_not_taken_for_private_data(write, tmp_path):
    """On 26.05 `sacctmgr show config` still answers."""
    script = '#!/bin/sh\n[ "$*" = "show config" ] && echo SLURM_VERSION=26.05.3 && exit\necho refused >&2; exit 1\n'
    for program in "sacct", "sacctmgr":
        write(f"bin/{program}", script).chmod(0o755)
    said = refusal("audit", "--sacct", "--store", tmp_path / "store", env={"PATH": str(tmp_path / "bin")})
    assert "failed: refused" in said
    assert "PrivateData" not in said


def test_private_data_is_told_and_never_stored(jobs, lab, lab_env, tmp_path):
    with (lab.dir / "etc/slurmdbd.conf").open("a") as conf:
        conf.write("PrivateData=jobs\n")
    lab.daemon("stop", "slurmdbd")
    lab.daemon("start", "slurmdbd")
    as_bob = lab_env | {"LAB_USER": "bob"}
    summary = answer("audit", "--sacct", env=as_bob)["summary"]
    assert (summary["jobs"], "PrivateData" in summary["hidden"]) == (1, True)
    assert "PrivateData" in run("audit", "--sacct", env=as_bob).stdout
    assert "AdminLevel=Operator" in refusal("audit", "--sacct", "--store", tmp_path / "store", env=as_bob)
    lab.out("sacctmgr -Qi modify user bob set AdminLevel=Operator")
    summary = answer("audit", "--sacct", "--store", tmp_path / "store", env=as_bob)["summary"]
    assert (summary["jobs"] > 1, summary["hidden"]) == (True, None)


def test_a_header_before_a_failure_is_no_result(failing):
    assert "slurmdbd is away" in refusal(
        "audit", "--sacct", env=failing("echo 'JobID|State'; echo 'slurmdbd is away' >&2; exit 1")
    )


def test_a_sacct_that_hangs_is_given_up(failing):
    assert "no answer in 0.5 s" in refusal("audit", "--sacct", "--timeout", "0.5", env=failing("exec sleep 600"))


def test_without_sacct_the_other_sources_are_named():
    assert "not on PATH" in refusal("audit", env={"PATH": "/nonexistent"})


def test_use_and_events_are_read(jobs, lab_env):
    sql = "select count(*) as steps, count(cpu_time_s) as timed, count(energy_j) as metered from steps"
    (counts,) = answer("query", sql, "-j", jobs["steps"], env=lab_env)
    assert counts["steps"] == counts["timed"] == counts["metered"] > 3
    gpus = answer("query", "occupancy", "-S", "now-1hours", env=lab_env)[0]
    seconds = (datetime.fromisoformat(gpus["until_time"]) - datetime.fromisoformat(gpus["from_time"])).total_seconds()
    assert (gpus["tres"], gpus["basis"], gpus["capacity_hours"] * 3600) == (
        "gres/gpu",
        "events",
        pytest.approx(21 * seconds),
    )


def test_the_events_before_purge_event_after_are_unread(jobs, lab, lab_env):
    earlier = "update lab_event_table set time_start = time_start - 9 * 86400"
    lab.out(f"mariadb --no-defaults -S {lab.dir}/mysql.sock slurm_acct_db -e '{earlier}'")
    restart_slurmdbd(lab, "PurgeEventAfter=2days")
    sql = "select date_diff('day', end_time, now()) as days from events where kind = 'unread'"
    assert answer("query", sql, "-S", "now-5days", env=lab_env) == [{"days": 2}]
    assert answer("query", sql, "-S", "now-1days", env=lab_env) == [{"days": 1}]


def test_the_earlier_events_of_a_cluster_that_was_not_asked_for_are_unread(jobs, lab, lab_env):
    lab.out("sacctmgr -i add cluster other")
    copy = "insert into other_event_table select * from lab_event_table"
    copy += "; update other_event_table set time_start = time_start - 9 * 86400"
    lab.out(f"mariadb --no-defaults -S {lab.dir}/mysql.sock slurm_acct_db -e '{copy}'")
    sql = "select date_diff('day', end_time, now()) as days from events where kind = 'unread' and cluster = 'other'"
    assert answer("query", sql, "-S", "now-1days", "-M", "lab", env=lab_env) == [{"days": 1}]
