"""What is printed, and what is left out."""

from datetime import UTC, datetime

import pytest

from tests.ledger.kit import HEADER, gpus, job_with, record
from tests.repair.kit import printed
from tests.support import answer, run

RELEASE = "Configuration data as of 2025-02-01T00:00:00\nClusterName = lab\nSLURM_VERSION = {}\n"
PROVEN = job_with(job=1)
ESTIMATED = record(2, gpus(1), gpus(3)) + record("2.extern", gpus(2))
HOURS = '[[adjust]]\njob = "2"\nhours = 1\nreason = "From the log"'


@pytest.mark.parametrize(
    ("records", "config", "told"),
    [
        (ESTIMATED, "", "Left out 1 run (job 2): a correction is only estimated"),
        (record(2, gpus(1), start="01T10", end="01T00"), "", "Left out 1 run (job 2): a count or the time is unknown"),
        (record(2, gpus(1), state="RUNNING", end=""), HOURS, "Left out 1 run (job 2): the record has no End"),
        (ESTIMATED, HOURS, "Of 1 run, only the counts or only the times are changed"),
        (record(2, gpus(1)).replace("|lab|", "|a`;b|"), HOURS, "Left out 1 run (job 2): the cluster or a TRES has"),
    ],
)
def test_what_is_left_out_is_told_in_the_script_and_on_standard_error(write, records, config, told):
    done = run("repair", "--from", write("jobs", HEADER + PROVEN + records), "--config", write("config", config))
    assert told in done.stderr
    assert f"\n# {told}" in done.stdout
    assert "where id_job = 1 and time_submit = 1735689599" in done.stdout
    assert ("id_job = 2" in done.stdout) == told.startswith("Of")


def test_a_run_that_nothing_finds_is_left_out(write):
    steps = "1.extern|COMPLETED||gres/gpu=2\n1.0|COMPLETED||gres/gpu=2\n"
    export = write("jobs", "JobID|State|ReqTRES|AllocTRES\n1|COMPLETED|gres/gpu=2|gres/gpu=1\n" + steps)
    assert "give --cluster-name" in printed("--from", export)
    script = printed("--from", export, "--cluster-name", "lab")
    assert "export it with JobIDRaw and Submit" in script
    assert "update" not in script


def test_an_array_task_is_found_without_its_raw_id(write):
    export = write("jobs", HEADER + "".join(f"7_3{line[1:]}\n" for line in PROVEN.splitlines()))
    assert "id_array_job = 7 and id_array_task = 3 and time_submit" in printed("--from", export)


@pytest.mark.parametrize(
    ("release", "other_run", "by_sacctmgr"),
    [
        ("25.11.0", "", True),
        ("25.05.6", "", False),
        ("26.05.1", record(1, gpus(2), start="03T00", end="03T01").replace("2024-12-31", "2025-01-02"), False),
    ],
)
def test_sacctmgr_is_used_where_it_can_name_the_run(write, release, other_run, by_sacctmgr):
    export, config = write("jobs", HEADER + PROVEN + other_run), write("config", RELEASE.format(release))
    script = printed("--from", export, "--scontrol", config)
    assert ("\nmodify lab 1 1735689599 gres/gpu=2 gres/gpu=1\n" in script) == by_sacctmgr
    assert ("update `lab_job_table`" in script) != by_sacctmgr


def test_the_rollup_reaches_past_the_month_or_else_to_now(write):
    export = write("jobs", HEADER + PROVEN)
    start, end = (int(datetime(2025, *day, tzinfo=UTC).timestamp()) for day in ((1, 1), (2, 2)))
    assert printed("--from", export).endswith(f"\nsacctmgr -i rollup uts{start} uts{end}\nexit $status\n")
    assert printed("--from", export, "--as-of", "2025-01-20").endswith(
        f"\nsacctmgr -i rollup uts{start}\nexit $status\n"
    )


def test_no_end_is_worked_out_from_a_timestamp_for_suspended(write):
    export = write(
        "jobs",
        "JobID|Cluster|State|Submit|Start|End|Suspended|AllocTRES\n"
        "2|lab|COMPLETED|2025-01-01T00:00:00|2025-01-01T00:00:00|2025-01-01T04:00:00|20089-02:00:00|billing=1,cpu=1\n",
    )
    options = ["--from", export, "--config", write("config", HOURS)]
    assert "(job 2): the record has a timestamp for Suspended" in printed(*options)
    assert [row["amount"] for row in answer("bill", *options, "--by", "job")] == [1]


@pytest.mark.parametrize("column", ["Suspended", "Elapsed"])
@pytest.mark.parametrize(("hours", "is_left_out"), [(1, True), (3, False)])
def test_a_suspended_run_is_made_no_shorter(write, hours, is_left_out, column):
    export = write(
        "jobs",
        f"JobID|Cluster|State|Submit|Start|End|{column}|AllocTRES\n"
        "2|lab|COMPLETED|2025-01-01T00:00:00|2025-01-01T00:00:00|2025-01-01T04:00:00|02:00:00|cpu=1\n",
    )
    script = printed("--from", export, "--config", write("config", HOURS.replace("= 1", f"= {hours}")))
    assert ("(job 2): the run was suspended" in script, "id_job = 2" not in script) == (is_left_out, is_left_out)


def test_an_end_is_moved_only_from_the_start_that_it_was_counted_from(write):
    script = printed("--from", write("jobs", HEADER + record(2, gpus(1))), "--config", write("config", HOURS))
    assert (
        "time_end = 1735693200\nwhere id_job = 2 and time_submit = 1735689599 and time_start = 1735689600\n" in script
    )


def test_a_run_that_a_window_has_cut_is_left_out(write):
    cut = record(2, gpus(1), end="01T05") + record(3, gpus(1), state="RUNNING")
    done = run("repair", "--from", write("jobs", HEADER + cut), "--config", write("config", HOURS))
    assert "Left out 1 run (job 2): sacct -T has cut" in done.stderr
    assert "update" not in done.stdout


@pytest.mark.parametrize("column", ["Start", "End"])
def test_a_run_whose_hours_cannot_be_rolled_up_is_left_out(write, column):
    header = f"JobID|Cluster|State|Submit|{column}|Elapsed|AllocTRES\n"
    export = write("jobs", header + "2|lab|COMPLETED|2025-01-01T00:00:00|2025-01-06T00:00:00|5-00:00:00|billing=4\n")
    config = write("config", '[[adjust]]\njob = 2\ntres = "billing"\ncount = 0\nreason = "Refunded"')
    done = run("repair", "--from", export, "--config", config)
    assert "export the record with Start and End" in done.stderr
    assert "update" not in done.stdout


def test_the_counts_of_a_resized_job_stay_together_if_one_record_is_cut(write):
    first = record(2, gpus(1), state="RESIZING", end="01T05")
    second = record(2, gpus(1), start="01T05", end="01T06").replace("2024-12-31T23:59:59", "2025-01-01T05:00:00")
    export = write("jobs", HEADER + first + second + record(3, gpus(1), state="RUNNING"))
    config = write("config", '[[adjust]]\njob = 2\ntres = "gpu"\ncount = 2\nreason = "From the log"')
    done = run("repair", "--from", export, "--config", config)
    assert "Left out 2 runs" in done.stderr
    assert "update" not in done.stdout


@pytest.mark.parametrize(("hours", "is_left_out"), [(11, False), (12, True)])
def test_a_run_is_not_lengthened_into_the_next(write, hours, is_left_out):
    again = record(2, gpus(1), start="01T11", end="01T20").replace("2024-12-31T23:59:59", "2025-01-01T10:00:00")
    export = write("jobs", HEADER + record(2, gpus(1), state="REQUEUED") + again)
    config = write("config", HOURS.replace("= 1", f'= {hours}\nrun = "lab:2:1735689599"'))
    script = printed("--from", export, "--config", config)
    assert ("after the job's next run began" in script, "id_job = 2" not in script) == (is_left_out, is_left_out)


def test_nor_into_one_that_the_period_leaves_out(write):
    again = record(2, gpus(1), start="01T11", end="01T20").replace("2024-12-31T23:59:59", "2025-01-01T10:00:00")
    export = write("jobs", HEADER + record(2, gpus(1), state="REQUEUED") + again)
    config = write("config", HOURS.replace("= 1", '= 12\nrun = "lab:2:1735689599"'))
    assert "next run began" in printed(
        "--from", export, "--config", config, "-S", "2025-01-01", "-E", "2025-01-01T10:00"
    )


def test_no_end_is_put_in_the_future(write):
    start, end = (int(datetime.now(UTC).timestamp()) - ago for ago in (600, 300))
    header = "JobID|Cluster|State|Submit|Start|End|AllocTRES\n"
    export = write("jobs", f"{header}2|lab|COMPLETED|{start}|{start}|{end}|cpu=1\n")
    script = printed("--from", export, "--config", write("config", HOURS))
    assert "would end in the future" in script
    assert "update" not in script
