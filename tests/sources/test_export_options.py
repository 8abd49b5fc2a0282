"""What sacct's -T, or the lack of its -D, does to a total. The times under -T are as Slurm 22.05.8 printed them."""

import random

import pytest

from tests.support import HEALTHY, audited, queried, refusal, run

HEADER = "JobID|Cluster|State|Submit|Start|End|ElapsedRaw|Suspended|AllocTRES\n"
FIRST = 1_740_816_000


def row(job, state, submit, start, end):
    return f"{job}|c|{state}|{FIRST + submit}|{FIRST + start}|{FIRST + end}|{end - start}|00:00:00|cpu=1\n"


def warnings_of(export):
    return run("query", "usage-by-account", "--from", export).stderr


@pytest.mark.parametrize("capture", HEALTHY, ids=lambda capture: capture.name)
def test_an_export_without_duplicates_is_told_from_one_with_them(capture):
    assert "export it with -D" in warnings_of(capture / "sacct-no-duplicates.psv")
    assert "-D" not in warnings_of(capture / "sacct-minimal.psv")


@pytest.mark.parametrize(
    ("submits", "is_told"),
    [
        ({1: 0, 2: 500, 3: 20}, True),
        ({1: 0, 2: 22, 3: 20}, False),
        ({1: 0, 2: 50, 3: 20}, False),  # Its earlier run ended before any job of the file.
        ({1: 400, 2: 500, 67_000_000: 0}, False),  # The ids have come round.
        ({1: 0, "2_0": 10, 5: 500}, False),  # SQL would read 2_0 as 20.
    ],
)
def test_only_a_submit_that_is_out_of_turn_tells_of_a_requeue(write, submits, is_told):
    rows = "".join(row(job, "COMPLETED", submit, submit, submit + 100) for job, submit in submits.items())
    assert (
        "lack the earlier runs of 1 requeued job, such as 2," in warnings_of(write("jobs", HEADER + rows))
    ) == is_told


def test_ids_in_no_order_tell_of_no_requeue(write):
    submits = random.Random(1).sample(range(0, 100_000, 100), 50)
    rows = "".join(row(job, "COMPLETED", at, at, at + 100) for job, at in enumerate(submits, 1))
    assert "-D" not in warnings_of(write("jobs", HEADER + rows))


def test_an_export_of_which_every_other_job_was_requeued_is_told(write):
    submits = {job: job * 100 + 5000 * (job % 2) for job in range(50)}
    rows = "".join(row(job + 1, "COMPLETED", at, at, at + 10) for job, at in submits.items())
    assert "export it with -D" in warnings_of(write("jobs", HEADER + rows))


def test_tasks_under_their_raw_ids_make_no_job_between_them_look_requeued(write):
    rows = row(1, "COMPLETED", 0, 0, 100) + row(2, "COMPLETED", 500, 500, 600) + row(3, "COMPLETED", 0, 700, 800)
    assert "-D" not in warnings_of(write("jobs", HEADER.replace("JobID", "JobIDRaw") + rows))


def test_an_earlier_run_that_the_store_has_is_not_missed(write, tmp_path):
    audited(write("first", HEADER + row(2, "REQUEUED", 10, 10, 500)), store=tmp_path / "store")
    rows = row(1, "COMPLETED", 0, 0, 100) + row(2, "COMPLETED", 500, 500, 600) + row(3, "COMPLETED", 20, 20, 120)
    export = write("second", HEADER + rows)
    assert ["-D" in note for note in audited(export)["summary"]["notes"]] == [True]
    assert audited(export, store=tmp_path / "store")["summary"]["notes"] == []


@pytest.mark.parametrize(("state", "is_told"), [("SUSPENDED", True), ("RUNNING", False)])
def test_a_suspension_that_is_open_in_a_cut_export_is_told(write, state, is_told):
    export = write("cut", HEADER + row(1, "RUNNING", 0, 26, 56) + row(2, state, 0, 26, 56))
    assert ("with -T while it had 1 suspended job" in warnings_of(export)) == is_told


@pytest.mark.parametrize(("later_start", "basis"), [(1, "proven"), (14, "recorded")])
def test_a_resize_in_a_cut_export_counts_once(write, later_start, basis):
    rows = row(9, "RUNNING", 0, 0, 26) + row(10, "RESIZING", 0, 1, 14) + row(10, "RUNNING", 14, later_start, 26)
    held = "select corrected_s, basis from ledger where job_id = '10' order by run_id"
    assert queried(held, write("cut", HEADER + rows)) == [(13, "recorded"), (12, basis)]


def test_a_store_warns_of_an_export_without_duplicates_until_it_has_one_with_them(write, tmp_path):
    rows = row(1, "COMPLETED", 0, 0, 100) + row(2, "COMPLETED", 500, 500, 600) + row(3, "COMPLETED", 20, 20, 120)
    store = tmp_path / "store"
    totals = [("query", "usage-by-account", "--store", store), ("bill", "--store", store)]
    audited(write("without", HEADER + rows), store=store)
    audited(write("raw ids", HEADER.replace("JobID", "JobIDRaw") + rows), store=store)
    audited(write("later", HEADER + row(4, "COMPLETED", 900, 900, 1000)), store=store)
    for command in totals:
        assert "audit one made with -D" in run(*command).stderr
        assert "-D" not in run(*command, "-S", f"uts{FIRST + 900}").stderr
    run("report", "--store", store, "--html", tmp_path / "report.html")
    assert "audit one made with -D" in (tmp_path / "report.html").read_text()
    closing = run("bill", "--store", store, "-S", f"uts{FIRST + 100}", "-E", f"uts{FIRST + 200}", "--close")
    assert ("is now closed" in closing.stderr, "made with -D" in closing.stderr) == (True, True)
    audited(write("with", HEADER + row(2, "REQUEUED", 10, 10, 500) + rows), store=store)
    assert ["-D" in run(*command).stderr for command in totals] == [False, False]


def test_a_store_keeps_warning_after_another_export_that_only_hides_the_requeue(write, tmp_path):
    rows = [row(1, "COMPLETED", 0, 0, 100), row(2, "COMPLETED", 500, 500, 600), row(3, "COMPLETED", 20, 20, 120)]
    store, period = tmp_path / "store", {"starttime": f"uts{FIRST}", "endtime": f"uts{FIRST + 700}"}
    audited(write("without", HEADER + "".join(rows)), store=store)
    audited(write("fewer", HEADER + "".join(rows[:2])), store=store, **period)
    assert "made with -D" in run("query", "usage-by-account", "--store", store).stderr
    sound = HEADER.replace("JobID", "JobIDRaw") + row(2, "REQUEUED", 10, 10, 500) + "".join(rows)
    audited(write("with", sound), store=store, **period)
    assert "-D" not in run("query", "usage-by-account", "--store", store).stderr


@pytest.mark.parametrize("has_last_run", [True, False])
def test_a_sound_export_of_a_part_of_the_period_ends_the_warning_for_it(write, tmp_path, has_last_run):
    others, last = row(1, "COMPLETED", 0, 0, 100) + row(3, "COMPLETED", 20, 20, 120), row(2, "COMPLETED", 500, 500, 600)
    store, start, end = tmp_path / "store", f"uts{FIRST}", f"uts{FIRST + 400}"
    without = write("without", HEADER + others + last + row(4, "COMPLETED", 900, 900, 1000))
    audited(without, store=store, endtime=None if has_last_run else end)
    sound = HEADER + others + row(2, "REQUEUED", 10, 10, 500) + last * has_last_run
    audited(write("with", sound), store=store, starttime=start, endtime=end)
    assert "-D" not in run("query", "usage-by-account", "--store", store, "-S", start, "-E", end).stderr


@pytest.mark.parametrize(("options", "is_told"), [([], True), (["-j", "3"], False)])
def test_a_lost_run_is_told_where_the_last_one_lies_after_the_period(write, options, is_told):
    rows = row(1, "COMPLETED", 0, 0, 100) + row(2, "COMPLETED", 500, 500, 600) + row(3, "COMPLETED", 20, 20, 120)
    done = run("query", "usage-by-account", "--from", write("jobs", HEADER + rows), "-E", f"uts{FIRST + 400}", *options)
    assert ("export it with -D" in done.stderr) == is_told


def test_a_job_from_before_the_ids_came_round_hides_no_requeue(write):
    submits = {job: job * 100 + 5000 * (job % 10 == 0) for job in range(1, 200)} | {67_043_327: 0}
    rows = "".join(row(job, "COMPLETED", at, at, at + 10) for job, at in submits.items())
    assert "export it with -D" in warnings_of(write("jobs", HEADER + rows))


def test_one_clusters_earlier_runs_do_not_vouch_for_another(write):
    rows = row(1, "COMPLETED", 0, 0, 100) + row(2, "COMPLETED", 500, 500, 600) + row(3, "COMPLETED", 20, 20, 120)
    other = (row(2, "REQUEUED", 10, 10, 500) + rows).replace("|c|", "|d|")
    assert "runs of 1 requeued job" in warnings_of(write("jobs", HEADER + rows + other))


def test_a_cut_suspension_is_not_told_once_its_job_is_known_to_have_ended(write, tmp_path):
    cut = write("cut", HEADER + row(1, "RUNNING", 0, 26, 56) + row(2, "SUSPENDED", 0, 26, 56))
    ended = write("ended", HEADER + row(1, "COMPLETED", 0, 26, 90) + row(2, "COMPLETED", 0, 26, 99))
    audited(ended, store=tmp_path / "store")
    assert audited(cut, ended)["summary"]["notes"] == audited(cut, store=tmp_path / "store")["summary"]["notes"] == []


def test_a_store_warns_of_a_suspension_in_a_cut_export(write, tmp_path):
    rows = row(1, "RUNNING", 0, 26, 56) + row(2, "SUSPENDED", 0, 26, 56)
    audited(write("cut", HEADER + rows), store=tmp_path / "store")
    assert "audit one without -T" in run("query", "usage-by-account", "--store", tmp_path / "store").stderr


def test_a_federations_export_needs_its_clusters(write):
    rows = row(67108866, "REVOKED", 0, 0, 0).replace("|c|", "|d|") + row(67108866, "COMPLETED", 0, 0, 6)
    assert queried("select sum(elapsed_s) from jobs", write("named", HEADER + rows)) == [(6,)]
    unnamed = write("unnamed", HEADER.replace("Cluster|", "") + rows.replace("|c|", "|").replace("|d|", "|"))
    assert "add Cluster" in refusal("audit", unnamed)
