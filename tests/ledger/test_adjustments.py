"""What an [[adjust]] does to a GRES's types and total, and which jobs it reaches."""

import re

import pytest

from tests.billing.kit import HEADER, amounts, job, rate
from tests.support import audited, queried, run

TWO_TYPES = "gres/gpu:a100=1,gres/gpu:h100=1,gres/gpu=2"


def adjust(tres, count, selectors="job = 1"):
    return f'[[adjust]]\n{selectors}\ntres = "{tres}"\ncount = {count}\nreason = "From the log"\n'


@pytest.mark.parametrize(
    ("recorded", "given", "held"),
    [
        ("gres/gpu=2", {"gpu:a100": 2}, "gres/gpu=2,gres/gpu:a100=2"),
        ("gres/gpu=2", {"gpu:a100": 1}, "gres/gpu=2,gres/gpu:a100=1"),
        ("gres/gpu=2", {"gpu:a100": 3}, "gres/gpu=3,gres/gpu:a100=3"),
        ("gres/gpu=2", {"gpu:a100": 1, "gpu:h100": 1}, "gres/gpu=2,gres/gpu:a100=1,gres/gpu:h100=1"),
        ("gres/gpu:a100=2,gres/gpu=2", {"gpu:h100": 1}, "gres/gpu=3,gres/gpu:a100=2,gres/gpu:h100=1"),
        ("gres/gpu:a100=2,gres/gpu=2", {"gpu:a100": 0, "gpu:h100": 2}, "gres/gpu=2,gres/gpu:h100=2"),
        ("gres/gpu:a100=2,gres/gpu=2", {"gpu": 4, "gpu:h100": 1}, "gres/gpu=4,gres/gpu:a100=3,gres/gpu:h100=1"),
        ("gres/gpu:a100=1,gres/gpu=4", {"gpu:a100": 4}, "gres/gpu=4,gres/gpu:a100=4"),
        (TWO_TYPES, {"gpu:a100": 2}, "gres/gpu=3,gres/gpu:a100=2,gres/gpu:h100=1"),
    ],
)
@pytest.mark.filterwarnings("ignore:.* is not among the records")
def test_each_gpu_is_counted_once_whatever_its_type(write, recorded, given, held):
    config = write("config", "".join(adjust(*each) for each in given.items()))
    sql = "select alloc_tres_text, unknown_tres from corrected_jobs"
    assert queried(sql, write("jobs", HEADER + job(1, recorded)), config=config) == [(held, [])]


@pytest.mark.parametrize("spelt", [str.lower, lambda tres: tres.replace("a100", "A100").replace("h100", "H100")])
def test_a_total_that_is_raised_above_several_types_is_not_priced_by_them(write, spelt):
    jobs = write("jobs", HEADER + job(1, spelt(TWO_TYPES)))
    by_type = rate("(tres('gres/gpu:a100') + 10 * tres('gres/gpu:H100')) * hours")
    configs = [by_type, by_type + adjust("gpu", 4), by_type + adjust("gpu", 4) + adjust("gpu:h100", 3)]
    billed = [amounts("--from", jobs, "--config", write("config", config))["1"] for config in configs]
    assert billed == [11, None, 31]


@pytest.mark.parametrize(("weights", "amount"), [("GRES/gpu:a100=10,GRES/gpu:h100=20", None), ("GRES/gpu=15", 60)])
def test_billing_is_unknown_if_it_weighs_types_that_are(write, weights, amount):
    cluster = f"""NodeName=g1 CPUTot=16 RealMemory=64000 ThreadsPerCore=1 Gres=gpu:a100:4,gpu:h100:4
PartitionName=p TotalNodes=1 Nodes=g1 TRESBillingWeights={weights}
PartitionName=other TotalNodes=1 Nodes=g1 TRESBillingWeights=GRES/gpu:a100=1
Configuration data as of 2024-12-01T00:00:00
ClusterName = lab
PriorityFlags =
"""
    source = "--from", write("jobs", HEADER + job(1, f"billing=30,{TWO_TYPES}")), "--scontrol", write("nodes", cluster)
    assert amounts(*source, "--config", write("config", adjust("gpu", 4))) == {"1": amount}


def test_tasks_that_were_requeued_late_are_of_one_array(write):
    jobs = write("jobs", HEADER + job("1_0") + job("1_1", start="2025-01-12"))
    assert run("bill", "--from", jobs, "--config", write("config", rate("cpus") + adjust("cpu", 4))).stderr == ""


@pytest.mark.parametrize(
    ("others", "selectors", "is_doubted"),
    [
        (job(1, cluster="other"), "job = 1", True),
        (job(1, start="2025-06-01"), "job = 1", True),
        (job("1_4", start="2025-06-01"), "job = 1", True),
        (job(1, start="2025-01-10T01:05", user="bob"), "job = 1", True),
        (job(1, cluster="other"), 'job = 1\ncluster = "lab"', False),
        (job(1, start="2025-06-01"), "job = 1\nbefore = 2025-02-01", False),
        (job(1, start="2025-06-01"), 'job = "*"', False),
        (job(1, start="2025-06-01"), 'user = "alice"', False),
        (job(1, start="2025-01-10T01:00"), "job = 1", False),
        (job(2, cluster="other", user="bob"), "job = [1, 2]", False),
    ],
)
def test_jobs_that_only_share_an_id_are_not_adjusted_silently(write, others, selectors, is_doubted):
    jobs = write("jobs", HEADER + job(1, state="REQUEUED") + others)
    done = run("bill", "--from", jobs, "--config", write("config", rate("cpus") + adjust("cpu", 4, selectors)))
    assert done.returncode == 0
    assert ("changes several jobs that have the same id" in done.stderr) == is_doubted


def test_a_blank_reason_is_called_so(write):
    config = write("config", adjust("cpu", 1).replace("From the log", ""))
    done = run("bill", "--from", write("jobs", HEADER + job(1)), "--config", config)
    assert "must not be left blank - at `$.adjust[0].reason`" in done.stderr


@pytest.mark.parametrize(
    ("selectors", "adjusted"), [("job = 7", ["7_1"]), ('user = "alice"', ["7_1"]), ('job = "7_2"', ["7_2"])]
)
def test_tasks_that_never_started_are_not_adjusted_with_their_array(write, selectors, adjusted):
    cancelled = (job(task, "", hours=0, state="CANCELLED") for task in ("7_2", "7_[3-9]"))
    jobs = write("jobs", HEADER + job("7_1", "gres/gpu=1") + "".join(cancelled))
    config = write("config", adjust("gpu", 2, f"{selectors}\nhours = 1.5"))
    held = queried("select job_id, gpus * elapsed_s from corrected_jobs where basis = 'manual'", jobs, config=config)
    assert held == [(task, 10800) for task in adjusted]


@pytest.mark.parametrize("selector", ['cluster = "Lab"', 'cluster = "L*"', 'account = "Physics"'])
def test_the_case_of_a_cluster_or_an_account_does_not_matter(write, selector):
    jobs = write("jobs", "JobID|Cluster|Account|State|Elapsed|AllocTRES\n1|Lab|physics|COMPLETED|01:00:00|gres/gpu=1\n")
    config = write("config", adjust("gpu", 2, selector))
    assert queried("select gpus from corrected_jobs", jobs, config=config) == [(2,)]


@pytest.mark.parametrize(("raw", "name", "is_doubted"), [(9, "a", True), (4, "b", True), (4, "a", False)])
def test_a_runaway_and_a_later_job_of_its_id_are_not_adjusted_silently(write, raw, name, is_doubted):
    jobs = write(
        "jobs",
        "JobID|JobIDRaw|JobName|State|Submit|Start|End|AllocTRES\n"
        "3_0|4|a|RUNNING|2025-01-10T00:00:00|2025-01-10T00:00:00|Unknown|cpu=1\n"
        f"3_0|{raw}|{name}|COMPLETED|2025-01-12T00:00:00|2025-01-12T00:00:00|2025-01-12T01:00:00|cpu=1\n",
    )
    done = run("bill", "--from", jobs, "--config", write("config", rate("cpus") + adjust("cpu", 4, 'job = "3_0"')))
    assert ("changes several jobs that have the same id" in done.stderr) == is_doubted


def hours(selectors):
    return f'[[adjust]]\n{selectors}\nhours = 0.5\nreason = "From the log"\n'


@pytest.mark.parametrize(
    ("config", "doubt"),
    [
        (hours("job = [1, 22]"), "matches no job with 22"),
        (hours('run = ["lab:1:*", "lab:22:*"]'), "matches no job with lab:22:*"),
        (hours('job = [1, "2", "3+[0-1]"]'), None),
        (hours("job = 3"), None),
        (adjust("gpu", 2, "job = 3"), "gives its count to each component of job 3"),
        (adjust("gpu", 0, "job = 3"), None),
        (adjust("cpu", 2, 'job = ["3+0", "3+1"]'), None),
        (hours('account = "optics"') + hours("job = 1"), "has no say in the hours, since number 1 comes first"),
        (adjust("gpu", 1, "job = [1, 2]") + adjust("GPU", 3), "has no say in the count, since number 1 comes first"),
        (hours("job = 1") + hours('account = "optics"') + adjust("gpu", 1), None),
        (adjust("gpu", 1) + adjust("gpu:a100", 4), "more of its types than the total"),
        (adjust("gpu", 4) + adjust("gpu:a100", 4), None),
        (adjust("gpu:a10", 1), "names gres/gpu:a10, which is not among the records; its job has gres/gpu:a100=2"),
        (adjust("gpu:a10", 0), "names gres/gpu:a10"),
        (adjust("gres/gup", 1), "names gres/gup"),
        (adjust("gpu:a10", 1) + adjust("gpu", 3), None),
        (adjust("gpu:a10", 2) + adjust("gpu:a100", 0), None),
        (adjust("gpu:h100", 1), None),
        (adjust("gpu:A100", 1), None),
        (adjust("gpu:a10", 1, 'job = "3+0"'), None),
        (adjust("gres/fpga", 1), None),
    ],
)
def test_a_likely_slip_is_told_by_an_audit_and_a_query(write, tmp_path, config, doubt):
    held = {1: "gres/gpu:a100=2,gres/gpu=2", 2: "gres/gpu:h100=1,gres/gpu=1", "3+0": "cpu=1", "3+1": "gres/gpu=1"}
    jobs, config = write("jobs", HEADER + "".join(job(*each) for each in held.items())), write("config", config)
    notes = audited(jobs, store=tmp_path / "store", config=config)["summary"]["notes"]
    assert [doubt in note for note in notes] == [True] * bool(doubt)
    said = run("query", "corrected-runs", "--store", tmp_path / "store", "--config", config).stderr
    assert said.splitlines() == [f"tresaudit: warning: {note}" for note in notes]


def test_the_hours_of_a_record_that_repeats_the_first_start_begin_at_its_resize(write):
    rows = """JobID|State|Submit|Start|End|AllocTRES
1|RESIZING|07|07|08|cpu=2
1.batch|RESIZING|07|07|08|cpu=1
1|COMPLETED|08|07|12|cpu=1
1.batch|COMPLETED|11|11|12|cpu=1
"""
    jobs = write("jobs", re.sub(r"(?<=\|)(\d\d)(?=\|)", r"2025-03-01T\1:00:00", rows))
    config = write("config", '[[adjust]]\nrun = "1:1740816000"\nhours = 2\nreason = "log"')
    sql = "select hour(start_time), hour(end_time) from corrected_jobs where state = 'COMPLETED'"
    assert queried(sql, jobs, config=config) == [(8, 10)]


def test_a_refund_of_everything_is_not_called_a_missing_rate(write):
    config = write("config", '[[adjust]]\njob = 1\nhours = 0\nreason = "log"')
    jobs = write("jobs", "JobID|Start|End|AllocTRES\n1|1740816000|1740819600|billing=2\n")
    assert "comes to 0" not in run("bill", "--from", jobs, "--config", config).stderr
