"""A job that shrinks while slurmdbd is down has its first record overwritten. The rows follow those of 22.05.8."""

import time

import pytest

from tests.support import alarms, answer, audited, queried

HEADER = "JobID|Cluster|Partition|State|Submit|Eligible|Start|End|NodeList|ReqTRES|AllocTRES\n"
KEPT = "billing=1,cpu=1,gres/gpu:a100=2,gres/gpu=2,mem=1000M,node=1"
ASKED = "billing=2,cpu=2,gres/gpu=4,mem=2000M,node=1"
HELD = {"billing": 2, "cpu": 2, "gres/gpu": 4, "gres/gpu:a100": 4, "mem": 2000, "node": 2}
STEPS = {
    "batch": "g1||cpu=1,gres/gpu:a100=2,gres/gpu=2,mem=1000M,node=1",
    "extern": "g[1-2]||billing=2,cpu=2,gres/gpu:a100=4,gres/gpu=4,mem=2000M,node=2",
    "0": "g[1-2]||cpu=2,gres/gpu:a100=4,gres/gpu=4,mem=2000M,node=2",
}
CLUSTER = """Configuration data as of 2025-01-01T00:00:00
ClusterName = lab
PriorityFlags =
NodeName=g1 CPUTot=16 RealMemory=64000 ThreadsPerCore=1 Gres=gpu:a100:2
NodeName=g2 CPUTot=16 RealMemory=64000 ThreadsPerCore=1 Gres=gpu:a100:2
PartitionName=p TotalNodes=2 Nodes=g[1-2]
"""
COUNTS = "select tres, corrected_count from ledger where state = 'RESIZING'"


def export(steps, asked=ASKED):
    start, resize, end = (f"2025-03-01T{hour:02}:00:00" for hour in (7, 9, 12))
    rows = [f"1|lab|p|RESIZING|{start}|{resize}|{start}|{resize}|g1|{asked}|{KEPT}"]
    rows += [f"1.{step}|lab||RESIZING|{start}|{start}|{start}|{resize}|{STEPS[step]}" for step in steps]
    rows += [f"1|lab|p|COMPLETED|{resize}|{resize}|{resize}|{end}|g1|{asked}|{KEPT}"]
    return HEADER + "\n".join(rows) + "\n"


@pytest.mark.parametrize("is_described", [False, True])
@pytest.mark.parametrize("steps", [["batch"], ["batch", "0"], ["batch", "extern", "0"]], ids=" ".join)
def test_the_time_before_the_resize_is_charged_at_the_first_size(write, steps, is_described):
    file, options = write("jobs", export(steps)), {"scontrol": [write("cluster", CLUSTER)] * is_described}
    assert {each["bug_id"] for each in alarms(audited(file, **options)["findings"])} == {
        "outage-overwrites-resized-record"
    }
    assert dict(queried(COUNTS, file, **options)) == HELD


def test_counts_that_no_record_shows_to_have_been_higher_are_unknown(write):
    file = write("jobs", export(["batch"], asked="billing=1,cpu=1,gres/gpu=1,mem=1000M,node=1"))
    assert dict(queried(COUNTS, file)) == dict.fromkeys(HELD)


def test_a_type_that_only_a_step_shows_is_not_taken_for_the_one_that_was_kept(write):
    file = write("jobs", export(["batch", "0"]).replace("gres/gpu:a100=4", "gres/gpu:a100=2,gres/gpu:v100=2"))
    assert dict(queried(COUNTS, file)) == HELD | {"gres/gpu:a100": 2, "gres/gpu:v100": 2}


def test_without_the_weights_the_first_size_has_the_price_of_the_request(write):
    file = write("jobs", export(["batch"]).replace("billing=2", "billing=34").replace("billing=1", "billing=17"))
    assert dict(queried(COUNTS, file))["billing"] == 34


def test_a_repaired_record_is_not_held_against_its_overwritten_nodes(write):
    repaired = export(["batch", "extern", "0"]).replace(KEPT, STEPS["extern"].rpartition("|")[2], 1)
    assert alarms(audited(write("jobs", repaired), scontrol=[write("cluster", CLUSTER)])["findings"]) == []


def test_a_live_period_that_ends_before_the_resize_has_the_run(lab, lab_env):
    job = lab.submit("shrunk", "sbatch -p old -N2 --gres=gpu:2", "sleep 300")
    lab.wait_step(job)
    lab.settle()
    began = int(time.time()) + 1
    time.sleep(6)  # The controller learns the record's number within 5 s.
    lab.daemon("stop", "slurmdbd")
    lab.out(f"scontrol update job={job} NumNodes=1")
    lab.daemon("start", "slurmdbd")
    lab.until("the resize", lambda: "RESIZING" in lab.run(f"sacct -DXn -j {job} -o State").stdout)
    lab.out(f"scancel {job}")
    lab.wait_done(job)
    lab.settle()
    database = f"mysql+pymysql://audit:audit@localhost/slurm_acct_db?unix_socket={lab.dir}/mysql.sock"
    held = "select state, gpus from corrected_jobs where state = 'RESIZING'"
    for source in ["--sacct"], ["--db", database]:
        rows = answer("query", held, *source, "-S", f"uts{began + 1}", "-E", f"uts{began + 3}", env=lab_env)
        assert rows == [{"state": "RESIZING", "gpus": 4}]
