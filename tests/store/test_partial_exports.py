"""An export that lacks a column, or is read long after it was made, gives the right total or says that it cannot."""

import pytest

from tests.report.pages import published
from tests.support import answer, audited, queried, refusal, run

TRES = "billing=8,cpu=8,gres/gpu=1,node=1"
NOVEMBER, DECEMBER = ("-S", "2025-11-01", "-E", "2025-12-01"), ("-S", "2025-12-01", "-E", "2026-01-01")
OVER_THE_MONTHS_END = {
    "JobID": "1",
    "Account": "physics",
    "State": "COMPLETED",
    "Submit": "2025-11-28T00:00:00",
    "Start": "2025-11-28T00:00:00",
    "End": "2025-12-02T00:00:00",
    "Elapsed": "4-00:00:00",
    "Suspended": "00:00:00",
    "AllocTRES": TRES,
}


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def export(*without, **changed):
    fields = {name: value for name, value in (OVER_THE_MONTHS_END | changed).items() if name not in without}
    return "|".join(fields) + "\n" + "|".join(fields.values()) + "\n"


def billing_hours(*options):
    """By the usage query and by the bill."""
    used = sum(row["billing_hours"] for row in answer("query", "usage-by-account", *options))
    return used, sum(row["amount"] for row in answer("bill", *options))


@pytest.mark.parametrize("without", ["Suspended", "nothing"])
def test_a_running_job_is_charged_until_the_export_however_late_that_is_read(write, store, without):
    running = write("jobs", export(without, State="RUNNING", End="Unknown", Timelimit="7-00:00:00"))
    assert [found["severity"] for found in audited(running, store=store, as_of="2025-12-31")["findings"]] == ["info"]
    assert billing_hours("--store", store, *NOVEMBER) == (576, 576)
    assert billing_hours("--store", store, *DECEMBER) == (192, 192)


@pytest.mark.parametrize("without", ["Suspended", "nothing"])
def test_so_is_one_that_is_put_together_from_the_pieces_of_sacct_truncate(write, store, without):
    for first, last in ("11-28", "11-29"), ("11-29", "11-30"), ("11-30", "12-01"):
        piece = {"State": "RUNNING", "Start": f"2025-{first}T00:00:00", "End": f"2025-{last}T00:00:00"}
        one, other = (export(without, **piece, Elapsed="1-00:00:00", JobID=number) for number in "12")
        audited(write("piece", one + other.split("\n", 1)[1]), store=store, as_of="2025-12-31")
    assert queried("select seconds / 3600 from usage", store=store) == [(72,), (72,)]


def test_as_of_still_says_which_reading_of_an_open_job_is_the_later(write, store):
    running = {"State": "RUNNING", "End": "Unknown"}
    first = export("Suspended", **running, Elapsed="1-00:00:00") + export("Suspended", JobID="2").split("\n", 1)[1]
    audited(write("first", first), store=store, as_of="2025-12-30")
    audited(write("second", export("Suspended", **running, Elapsed="2-00:00:00")), store=store, as_of="2025-12-31")
    assert queried("select seconds / 3600 from usage where job_id = '1'", store=store) == [(48,)]


def test_the_finished_record_keeps_no_suspension_that_was_only_implied_while_it_ran(write, store):
    audited(write("running", export("Suspended", State="RUNNING", End="Unknown")), store=store, as_of="2025-12-31")
    audited(write("finished", export("Suspended")), store=store)
    assert queried("select suspended_s from jobs", store=store) == [(None,)]


@pytest.mark.parametrize("without", [("Start",), ("Start", "Submit"), ("Start", "End")], ids=str)
def test_without_start_the_months_still_add_up(write, without):
    source = "--from", write("jobs", export(*without, State="RUNNING" if "End" in without else "COMPLETED"))
    assert billing_hours(*source, *NOVEMBER) == (576, 576)
    assert billing_hours(*source, *DECEMBER) == (192, 192)
    assert [row["gpu_hours"] for row in answer("query", "gpu-hours-per-day", *source)] == [24] * 4


def test_a_total_says_that_it_leaves_out_the_jobs_without_alloctres(write, store):
    told = "leave out 1 job without AllocTRES"
    audited(write("cpus", export("AllocTRES", JobID="2", AllocCPUS="8")), store=store)
    assert run("query", "usage-by-account", "--store", store).stderr == ""
    assert answer("query", "usage-by-account", "--store", store)[0]["gpu_hours"] is None
    assert told in published(write("whole", export()), store=store)
    assert told in run("query", "usage-by-account", "--store", store).stderr
    audited(write("again", export(JobID="2")), store=store)
    assert run("query", "usage-by-account", "--store", store).stderr == ""


def test_a_bill_says_that_some_charges_are_on_no_account(write):
    whole, nameless = write("whole", export()), write("nameless", export("Account", JobID="2"))
    assert "on no account" in run("bill", "--from", whole, "--from", nameless).stderr
    assert "on no account" not in run("bill", "--from", whole).stderr


@pytest.mark.parametrize("job_id", ["100_1", "100+1"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_task_under_its_name_and_under_its_raw_id_is_refused(write, store, job_id, order):
    first, second = [write("named", export(JobID=job_id)), write("raw", export("JobID", JobIDRaw="102"))][::order]
    assert "both JobID and JobIDRaw" in refusal("audit", first, second)
    audited(first, store=store)
    assert "both JobID and JobIDRaw" in refusal("audit", second, "--store", store)
    assert billing_hours("--store", store) == (768, 768)


def test_it_is_refused_when_it_has_ended_since_and_the_store_has_other_tasks(write, store):
    audited(write("other", export(JobID="50_1", JobIDRaw="51", Account="medicine")), store=store)
    audited(write("raw", export("JobID", JobIDRaw="102", State="RUNNING", End="Unknown")), store=store)
    assert "both JobID and JobIDRaw" in refusal("audit", write("named", export(JobID="100_1")), "--store", store)
    audited(write("both", export(JobID="100_1", JobIDRaw="102")), store=store)
    assert billing_hours("--store", store, "-A", "physics") == (768, 768)


@pytest.mark.parametrize("other", [{"Account": "medicine"}, {"AllocTRES": TRES.replace("cpu=8", "cpu=4")}], ids=str)
def test_a_job_of_another_export_that_differs_from_the_task_is_another_job(write, other):
    files = "--from", write("task", export(JobID="100_1")), "--from", write("job", export(JobID="102", **other))
    assert billing_hours(*files) == (1536, 1536)


def test_a_job_that_only_has_a_tasks_times_is_another_job(write, store):
    twins = export(JobID="100_1") + export(JobID="102").split("\n", 1)[1]
    for content in twins, export(JobID="102"), twins:
        audited(write("jobs", content), store=store)
    assert billing_hours("--store", store) == (1536, 1536)


@pytest.mark.parametrize("order", [1, -1])
def test_local_times_of_the_repeated_hour_replace_no_exact_ones(write, store, order):
    def listing(start, end):
        rows = (f"{name}|COMPLETED|{start}|{start}|{start}|{end}|600|cpu=1\n" for name in ("1", "1.batch"))
        return "JobID|State|Submit|Eligible|Start|End|ElapsedRaw|AllocTRES\n" + "".join(rows) + later

    # With it both files count as read at one time, so the one that is audited last is the later.
    later = "2|PENDING|2025-10-27T00:00:00|Unknown|Unknown|Unknown|0|\n"

    for content in [listing(1761441000, 1761441600), listing("2025-10-26T02:10:00", "2025-10-26T02:20:00")][::order]:
        result = audited(write("jobs", content), store=store, timezone="Europe/Berlin")
    assert result["findings"] == []
    times = "select epoch(eligible_time), epoch(end_time) from jobs where job_id = '1'"
    assert queried(times, store=store) == [(1761441000, 1761441600)]
    assert queried("select epoch(end_time) from steps", store=store) == [(1761441600,)]


@pytest.mark.parametrize("limit", ["4-00:00:00", "UNLIMITED"])
def test_a_running_job_that_later_exports_lack_is_told_of_until_its_end_is_read(write, store, limit):
    def told(*arguments):
        return "later exports lack the end of 1 run, such as job 1" in run(*arguments, "--store", store).stderr

    running = export(State="RUNNING", End="Unknown", Elapsed="1-00:00:00", Timelimit=limit)
    run("audit", write("first", running), "--store", store, "-S", "2025-11-01", "-E", "2025-11-30")
    assert not told("bill", *NOVEMBER)
    run("audit", write("second", export(JobID="2")), "--store", store, "-S", "2025-11-30", "-E", "2026-01-01")
    assert told("bill", *NOVEMBER)
    assert told("query", "usage-by-account", *DECEMBER)
    assert told("bill", "-S", "2025-12-03") == (limit == "UNLIMITED")
    assert not told("bill", "-S", "2026-01-01")
    assert not told("bill", *NOVEMBER, "--config", write("config", '[[adjust]]\njob = "1"\nhours = 30\nreason = "log"'))
    assert not told("bill", "-E", "2025-11-29")
    assert not told("bill", *NOVEMBER, "-j", "2")
    assert told("bill", *NOVEMBER, "--close")
    run("audit", write("third", export()), "--store", store)
    assert not told("bill", *DECEMBER)


WAITING = """JobID|Account|State|Submit|Start|End|NNodes|NCPUS|NodeList|ReqTRES|AllocTRES|SubmitLine
9|physics|COMPLETED|2025-11-27T00:00:00|2025-11-27T00:00:00|2025-11-28T01:00:00|1|1|n1|cpu=1,node=1|cpu=1,node=1|srun a
9.batch|physics|COMPLETED|2025-11-27T00:00:00|2025-11-27T00:00:00|2025-11-28T01:00:00|1|1|n1||cpu=1,node=1|
1|physics|PENDING|2025-11-28T00:00:00|Unknown|Unknown|1|1|None assigned|cpu=1,node=1||sbatch -N1-2 a
"""


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "backwards"])
@pytest.mark.parametrize(
    ("without", "held"), [("nothing", (2, 8, "cpu=8,node=2")), ("AllocTRES", (None, None, None))], ids=["-X", "no TRES"]
)
def test_what_a_job_asked_for_while_it_waited_does_not_fill_the_gaps_of_its_run(write, store, without, held, order):
    ran = export(without, Start="2025-11-29T00:00:00", Elapsed="3-00:00:00", AllocTRES="cpu=8,node=2")
    for records in (WAITING, ran)[::order]:
        audited(write("jobs", records), store=store)
    assert queried("select nodes, cpus, alloc_tres_text from jobs where job_id = '1'", store=store) == [held]
    assert queried("select check_id from findings union all select tres from corrections", store=store) == []


def test_the_partitions_that_a_job_waited_for_are_not_that_of_its_run(write, store):
    waiting = export("AllocTRES", Partition="a,b", State="PENDING", Start="Unknown", End="Unknown", Elapsed="00:00:00")
    for records in waiting, export():
        audited(write("jobs", records), store=store)
    assert queried('select state, "partition" from jobs', store=store) == [("COMPLETED", None)]
