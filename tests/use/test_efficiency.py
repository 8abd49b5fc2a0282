"""The view `efficiency`, and the queries `waste` and `waits`."""

import shlex
from collections import defaultdict

import pytest

from tests.report.pages import published, text_of
from tests.support import CAMPUS, DATA, ROOT, answer, audited, queried, read_table, refusal, run
from tresaudit.slurm.tres import parse_tres

HEADER = (
    "JobID|User|Account|Partition|State|Submit|Eligible|Start|End|Elapsed|Suspended|Timelimit|NodeList|AllocTRES|"
    "TotalCPU|TRESUsageInTot|TRESUsageInMax|ConsumedEnergyRaw\n"
)
TIMES = "2025-03-01T07:00:00|2025-03-01T07:30:00|2025-03-01T08:00:00|2025-03-01T09:00:00|01:00:00|00:00:00"
TRES = "cpu=4,gres/gpu=2,mem=8G,node=1"
BUSY = "02:00:00|cpu=02:00:00,gres/gpuutil=50,mem=2G||3600"
SHARES = "select cpu_efficiency, mem_efficiency, gpu_peak_util, energy_j from efficiency order by job_id, start_time"


def job(number, *steps, user="ann", state="COMPLETED", node="n1", times=TIMES, tres=TRES):
    """An hour, after a wait of half an hour. Each step is its usage fields, and lasts as long."""
    rows = [f"{number}|{user}|physics|gpu|{state}|{times}|04:00:00|{node}|{tres}|00:00:00|||\n"]
    rows += [f"{number}.{step}||physics||{state}|{times}||{node}|{tres}|{used}\n" for step, used in enumerate(steps)]
    return "".join(rows)


@pytest.fixture
def jobs(write):
    return lambda *rows: write("jobs.psv", HEADER + "".join(rows))


@pytest.mark.parametrize("capture", CAMPUS, ids=lambda capture: capture.name)
def test_cpu_and_memory_are_what_seff_makes_of_sacct(capture):
    records = defaultdict(list)
    for record in read_table(capture / "sacct-text.psv", "|"):
        records[record["JobID"].partition(".")[0]].append(record)
    sql = "select job_id, cpu_efficiency, mem_efficiency from efficiency"
    got = {job_id: shares for job_id, *shares in queried(sql, capture / "sacct-text.psv")}
    completed = [rows for rows in records.values() if rows[0]["State"] == "COMPLETED" and int(rows[0]["CPUTimeRAW"])]
    assert len(completed) > 30
    for own, *steps in completed:
        cpu_s = sum(float(part) * 60**place for place, part in enumerate(reversed(own["TotalCPU"].split(":"))))
        entries = [entry for step in steps for entry in step["TRESUsageInTot"].split(",") if entry.startswith("mem=")]
        peak_mib = max(parse_tres(entry.replace("mem", "bytes"))["bytes"] for entry in entries) / 2**20
        wanted = [cpu_s / int(own["CPUTimeRAW"]), peak_mib / parse_tres(own["AllocTRES"])["mem"]]
        assert got[own["JobID"]] == pytest.approx(wanted, abs=0.002), own["JobID"]


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        ([BUSY], (0.5, 0.25, 0.25, 3600)),
        ([BUSY, "01:00:00|cpu=01:00:00,gres/gpuutil=100,mem=4G||0"], (0.75, 0.5, 0.75, 3600)),
        ([], (None, None, None, None)),
        ([BUSY, "00:00:00|||0"], (None, None, None, 3600)),
        (["02:00:00|energy=0||0"], (0.5, None, None, None)),
        (["00:00:00|cpu=03:00:00,mem=2G||"], (0.75, 0.25, None, None)),
        (["49710-06:28:14|cpu=02:00:00,gres/gpuutil=50,mem=2G||18446744073709500000"], (None, 0.25, 0.25, None)),
        (["02:00:00|gres/gpuutil=4294967295,mem=16384P||"], (0.5, None, None, None)),
        (["02:00:00|gres/gpuutil=50,mem=2G|gres/gpuutil=99,mem=4G|"], (0.5, None, None, None)),
    ],
    ids=["one step", "two", "none", "an end lost", "no samples", "CPU lost", "overflows", "more", "below the maximum"],
)
def test_what_is_missing_or_impossible_is_null(jobs, steps, wanted):
    assert queried(SHARES, jobs(job(1, *steps))) == [wanted]


def test_an_idle_gpu_counts_only_where_another_job_was_seen_to_use_one(jobs):
    idle = "02:00:00|gres/gpuutil=0,mem=2G||"
    file = jobs(job(1, BUSY), job(2, idle), job(3, idle, node="mig1"))
    assert [row[2] for row in queried(SHARES, file)] == [0.25, 0, None]


def test_unfinished_and_resized_runs_have_no_efficiency_and_a_resize_is_no_wait(jobs):
    after = "2025-03-01T09:00:00|2025-03-01T09:00:00|2025-03-01T09:00:00|2025-03-01T10:00:00|01:00:00|00:00:00"
    running = TIMES.replace("2025-03-01T09:00:00", "Unknown")
    file = jobs(job(1, BUSY, state="RESIZING"), job(1, BUSY, times=after), job(2, BUSY, state="RUNNING", times=running))
    assert queried(SHARES, file) == [(None,) * 4] * 3
    sql = "select wait_s, time_efficiency from efficiency order by job_id, start_time"
    assert queried(sql, file) == [(1800, 0.25), (None, 0.25), (1800, None)]


def test_max_rss_stands_for_the_total_of_one_task_only(write):
    file = write(
        "jobs.psv",
        "JobID|Elapsed|AllocTRES|NTasks|MaxRSS\n"
        + "".join(f"{n}|01:00:00|cpu=2,mem=4G||\n{n}.0|01:00:00|cpu=2,mem=4G|{n}|1G\n" for n in (1, 2)),
    )
    assert [row[1] for row in queried(SHARES, file)] == [0.25, None]


def test_waste_is_a_ratio_of_sums_over_the_measured_hours_of_the_period(jobs):
    overrun = "24:00:00|gres/gpuutil=200,mem=8G||"
    # Its step shows that the export was not cut at the period's start.
    earlier = job(5, BUSY, times=TIMES.replace("09:00:00|01:00", "08:10:00|00:10"))
    file = jobs(job(1, BUSY), job(2, overrun, tres=TRES.replace("4", "12")), job(3), job(4, user="bob"), earlier)
    ann, bob = answer("query", "waste", "--from", file, "-S", "2025-03-01T08:30:00")
    assert ann == pytest.approx(
        {"name": "ann", "runs": 3}
        | {"idle_gpu_hours": 0.75, "gpu_peak_util": 2.5 / 4, "gpu_measured": 2 / 3}
        | {"idle_cpu_hours": 1, "cpu_efficiency": 26 / 16, "cpu_measured": 16 / 20}
        | {"idle_mem_gib_hours": 3, "mem_efficiency": 10 / 16, "mem_measured": 2 / 3}
    )
    assert (bob["idle_gpu_hours"], bob["idle_cpu_hours"], bob["cpu_measured"]) == (None, None, 0)
    assert [row[:2] for row in queried("waste", file, parameters={"by": "account"})] == [("physics", 5)]
    assert "user or account" in refusal("query", "waste", "--from", file, "--param", "by=group")


def test_waits_are_of_the_runs_that_started_in_the_period(jobs, tmp_path):
    waited = [job(n, times=TIMES.replace("07:30", f"07:{60 - n:02}")) for n in range(1, 22)]
    refused = job(30, state="FAILED", node="None assigned", tres="", times=TIMES.replace("09:00", "08:00"))
    file = jobs(*waited, refused.replace("|01:00:00|", "|00:00:00|"))
    assert queried("waits", file) == [(None, "gpu", None, 2, 21, 11 * 60, 20 * 60, 21 * 60)]
    assert queried("waits", file, starttime="2025-03-01T08:00:01") == []
    assert text_of(published(file, page=tmp_path / "page.html"), "waits").endswith("gpu 2 21 11 20")


def test_each_question_of_the_manual_is_one_command(tmp_path):
    capture, store = CAMPUS[-1], tmp_path / "store"
    audited(capture / "sacct-text.psv", sacctmgr=[capture / "sacctmgr-event.psv"], store=store, as_of="2027-01-02")
    lines = (ROOT / "docs/usage.md").read_text().replace("DIR", str(store)).splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("tresaudit ")]
    occupancy, waste, waits = (answer(*command, "--as-of", "2027-01-02") for command in commands)
    assert (occupancy[0]["tres"], round(occupancy[0]["down_hours"] * 3600)) == ("gres/gpu", 40)
    assert (waste[0]["name"], waste[0]["cpu_measured"]) == ("dave", 1)
    assert {(row["partition"], row["gpus"]): row["median_wait_s"] for row in waits}["gpu", 8] == 7


def test_efficiency_is_of_the_corrected_counts(jobs, write):
    config = write("config.toml", '[[adjust]]\njob = "1"\ntres = "cpu"\ncount = 8\nreason = "From the log"')
    assert queried(SHARES, jobs(job(1, BUSY)), config=config) == [(0.25, 0.25, 0.25, 3600)]


def test_each_impossible_figure_names_its_bug_and_leaves_the_charge_alone(jobs):
    steps = [
        "00:00:00|cpu=03:00:00,mem=2G||",
        "49710-06:28:14|||",
        "02:00:00|||18446744073709500000",
        "02:00:00|gres/gpuutil=50|gres/gpuutil=99|",
        "02:00:00|mem=16384P||",
    ]
    file = jobs(job(1, *steps))
    assert queried("select bug_id from findings where severity = 'warning' order by step", file) == [
        ("step-cpu-time-lost",),
        ("cpu-seconds-overflow",),
        ("energy-adjustment-underflows",),
        ("gpu-usage-of-last-sample",),
        (None,),
    ]
    assert queried("select distinct basis from ledger", file) == [("recorded",)]


def test_show_gives_what_was_measured(jobs):
    file = jobs(job(1, BUSY), job(2))
    measured, bare = (run("show", number, "--from", file).stdout for number in (1, 2))
    assert "CPU time: 50.0%, 02:00:00 of 04:00:00" in measured
    assert "Peak memory: 25.0%, 2,048 of 8,192 MiB" in measured
    assert "GPUs: 25.0%, a sum of peaks and not an average" in measured
    assert "Job 2" in bare
    assert "%" not in bare


def test_a_period_that_begins_after_a_resize_gives_no_efficiency_and_no_wait_either():
    sql = "select cpu_efficiency, wait_s from efficiency where job_id = '139' and state = 'COMPLETED'"
    assert queried(sql, DATA / "24.11-healthy/sacct-wide.psv", starttime="2026-12-25T15:30:33") == [(None, None)]


def test_a_job_that_started_at_once_before_the_period_waited_0_if_it_has_its_batch_step(jobs):
    at_once = TIMES.replace("07:00", "08:00").replace("07:30", "08:00")
    file = jobs(job(1, BUSY, times=at_once).replace("1.0|", "1.batch|"), job(2, BUSY, times=at_once))
    waits = queried("select wait_s from efficiency order by job_id", file, starttime="2025-03-01T08:30")
    assert waits == [(0,), (None,)]


def four_days(*steps):
    """A job from 1 to 5 March. A step is its name, its first and last day, and its CPU time."""

    def row(name, first, last, used):
        start, end = (f"2025-03-0{day}T00:00:00" for day in (first, last))
        times = f"{start}|{start}|{start}|{end}|{last - first}-00:00:00"
        return f"{name}|ann|physics|gpu|COMPLETED|{times}|||n1|cpu=1|{used}|||\n"

    return "".join(row(*each) for each in [(1, 1, 5, ""), ("1.batch", 1, 5, "00:00:01"), *steps])


EARLY, LATE = ("1.0", 1, 2, "1-00:00:00"), ("1.1", 4, 5, "1-00:00:00")
CPU_EFFICIENCY = "select round(cpu_efficiency, 2) from efficiency"


@pytest.mark.filterwarnings("ignore:totals may be too low")
@pytest.mark.parametrize(("listed", "cut", "edge"), [(EARLY, LATE, "endtime"), (LATE, EARLY, "starttime")])
def test_a_window_that_has_cut_steps_gives_no_efficiency_until_they_are_read(jobs, tmp_path, listed, cut, edge):
    period, store = {edge: "2025-03-03"}, tmp_path / "store"
    assert queried(CPU_EFFICIENCY, jobs(four_days(EARLY, LATE)), **period) == [(0.5,)]
    for step, wanted in (listed, None), (cut, 0.5), (listed, 0.5):
        audited(jobs(four_days(step)), store=store)
        assert queried(CPU_EFFICIENCY, store=store, **period) == [(wanted,)]


def test_a_step_that_starts_at_the_very_edge_shows_nothing_beyond_it(jobs):
    listed = jobs(four_days(EARLY, ("1.1", 3, 4, "1-00:00:00")))
    assert queried(CPU_EFFICIENCY, listed, endtime="2025-03-03") == [(None,)]


@pytest.mark.parametrize("column", ["Submit", "Start"])
def test_waits_says_what_an_export_lacks(write, column):
    row = f"JobID|{column}|End|Elapsed|AllocTRES\n1|2025-03-01T00:00:00|2025-03-01T01:00:00|01:00:00|cpu=1\n"
    assert "waits leaves out 1 run without Start" in run("query", "waits", "--from", write("jobs", row)).stderr


def test_a_window_that_has_cut_every_numbered_step_gives_no_efficiency(jobs):
    assert queried(CPU_EFFICIENCY, jobs(four_days()), starttime="2025-03-03") == [(None,)]


def test_a_gap_in_the_steps_of_a_run_from_before_the_window_gives_no_efficiency(jobs):
    assert queried(CPU_EFFICIENCY, jobs(four_days(("1.0", 1, 5, "00:00:01"), ("1.2", *LATE[1:])))) == [(None,)]


def test_a_start_that_sacct_truncate_has_moved_gives_no_wait_and_no_efficiency(jobs):
    at_the_edge = job(1, BUSY), job(2, BUSY, state="RUNNING", node="n2")
    within = TIMES.replace("08:00:00|2025-03-01T09:00:00|01:00", "08:10:00|2025-03-01T08:40:00|00:30")
    sql = "select wait_s, cpu_efficiency from efficiency order by job_id"
    assert queried(sql, jobs(*at_the_edge, job(3, BUSY, times=within))) == [(None, None), (None, None), (2400, 1)]


def test_steps_that_were_lost_are_not_idle_time(jobs):
    whole = job(1, BUSY, BUSY, BUSY)
    with_a_gap = "".join(line for line in whole.splitlines(keepends=True) if not line.startswith("1.1|"))
    assert queried("select cpu_efficiency from efficiency", jobs(whole)) == [(1.5,)]
    assert queried(SHARES, jobs(with_a_gap)) == [(None, None, None, None)]


def test_the_gpu_use_of_a_step_without_a_start_is_unknown_and_not_idle(jobs):
    """26.05 loses the Start of an `srun --async` step that has to wait."""
    queued = "Unknown|Unknown|Unknown|2025-03-01T09:00:00|00:00:00|00:00:00"
    own, timed, waited = job(1, BUSY, BUSY).splitlines(keepends=True)
    assert queried(SHARES, jobs(own, timed, waited.replace(TIMES, queued))) == [(1, 0.25, None, 7200)]


def test_a_run_does_not_wait_before_it_is_submitted(jobs):
    """After a resize and then a requeue, 26.05 has the time of the resize for Eligible."""
    assert queried("select wait_s from efficiency", jobs(job(1, times=TIMES.replace("07:30", "02:00")))) == [(3600,)]
