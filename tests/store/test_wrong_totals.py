"""Records that could make a total wrong in silence: of a wrong clock, cut by sacct -T, or without some column."""

import re
from datetime import UTC, datetime
from itertools import permutations

import pytest

from tests.store.kit import HEADER, job
from tests.support import alarms, audited, queried
from tresaudit.store import Store

HOURS = "select sum(gpus * seconds) / 3600 from usage where job_id = '1'"
RUNNING = job(1, state="RUNNING") + job(3)


@pytest.mark.parametrize("wrong", ["2025-03-02", "2025-03-02T09"], ids=["every time", "the end"])
def test_a_record_of_the_future_moves_nothing_and_gives_way_to_corrections(write, tmp_path, wrong):
    store, future = tmp_path / "store", job(2, 2, hours=(0, 0, 9)).replace(wrong, wrong.replace("2025", "2099"))
    audited(write("first", HEADER + RUNNING + future + job(4, 2)), store=store)
    assert queried(HOURS, store=store) == [(25,)]
    assert Store(store).manifest.latest == {"c": datetime(2025, 3, 2, 9, tzinfo=UTC)}
    audited(write("second", HEADER + job(3, user="bob") + job(5, 3)), store=store)
    assert queried("select \"user\" from jobs where job_id = '3'", store=store) == [("bob",)]


def test_an_end_in_the_future_is_corrected_by_an_export_of_that_job_alone(write, tmp_path):
    store = tmp_path / "store"
    audited(write("first", HEADER + job(1).replace("2025-03-01T09", "2099-03-01T09") + job(2, 5)), store=store)
    audited(write("second", HEADER + job(1)), store=store)
    assert queried(HOURS, store=store) == [(1,)]


def test_a_store_that_took_a_file_to_be_of_the_future_recovers(write, tmp_path):
    store = tmp_path / "store"
    audited(write("first", HEADER + job(1) + job(2).replace("2025", "2099")), store=store, as_of="2099-04-01")
    audited(write("second", HEADER + job(1, user="bob")), store=store)
    assert queried("select \"user\" from jobs where job_id = '1'", store=store) == [("bob",)]
    assert Store(store).manifest.latest["c"].year == 2025


@pytest.mark.parametrize(
    ("first", "runs", "hours"),
    [
        ("RUNNING|2025-06-02T10:00:00|Unknown", 1, 1),
        ("COMPLETED|2025-06-02T10:00:00|2025-06-02T11:00:00", 1, 1),
        ("REQUEUED|2025-06-02T08:00:00|2025-06-02T09:00:00", 2, 2),
        ("RESIZING|2025-06-02T10:00:00|2025-06-02T10:00:00", 2, 1),
    ],
)
def test_without_submit_a_run_is_known_by_its_start(write, first, runs, hours):
    rows = first, "COMPLETED|2025-06-02T10:00:00|2025-06-02T11:00:00"
    files = [
        write(str(n), f"JobID|State|Start|End|AllocTRES\n1|{row}|cpu=1,gres/gpu=1\n") for n, row in enumerate(rows)
    ]
    assert queried(f"select count(*), ({HOURS}) from jobs", *files) == [(runs, hours)]


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("state", ["RUNNING", "COMPLETED"])
@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_exports_that_sacct_cut_at_their_edges_add_up_to_the_whole_run(write, tmp_path, jobs, state, order):
    parts = [(state, "01-31", "02-01"), (state, "02-01", "03-01"), ("COMPLETED", "03-01", "03-03")]
    files = []
    for state, start, end in (parts[n] for n in order):
        rows = (f"{n}|{state}|2025-01-30T00:00:00|2025-{start}T00:00:00|2025-{end}T00:00:00|gres/gpu=1" for n in (1, 2))
        files.append(write(start, "\n".join(["JobID|State|Submit|Start|End|AllocTRES", *list(rows)[:jobs], ""])))
    assert queried(HOURS, *files) == [(31 * 24,)]
    if order in ((0, 1, 2), (2, 1, 0)):
        for file in files:
            assert alarms(audited(file, store=tmp_path / "store")["findings"]) == []
        assert queried(HOURS, store=tmp_path / "store") == [(31 * 24,)]


@pytest.mark.parametrize("state", ["SUSPENDED", "RUNNING"])
def test_without_the_column_elapsed_tells_an_open_runs_suspension(write, state):
    jobs = f"""JobID|State|Submit|Start|End|ElapsedRaw|AllocTRES
1|{state}|2025-03-01T00:00:00|2025-03-01T00:00:00|Unknown|3600|gres/gpu=1
2|COMPLETED|2025-03-31T23:00:00|2025-03-31T23:00:00|2025-04-01T00:00:00|3600|gres/gpu=1
"""
    assert queried(HOURS, write("jobs", jobs)) == [(1,)]


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        ("Atlantic/Azores", "2025-10-26", 25),
        ("America/Santiago", "2025-04-05", 25),
        ("America/Havana", "2025-03-09", 23),
        ("America/Nuuk", "2025-03-29", 23),
    ],
)
def test_a_clock_change_at_midnight_loses_no_hour(write, zone, day, hours):
    jobs = write("jobs", "JobID|Start|End|AllocTRES\n1|2025-03-01T00:00:00Z|2025-11-01T00:00:00Z|gres/gpu=1\n")
    by_day = f"select sum(seconds) / 3600, sum(seconds) filter (day = '{day}') / 3600 from daily_usage"
    assert queried(by_day, jobs, timezone=zone) == [(245 * 24, hours)]
    late = write("late", "JobID|Start|End|AllocTRES\n1|2025-10-26T00:00:00Z|2025-10-26T03:00:00Z|gres/gpu=1\n")
    assert queried("select sum(seconds) / 3600 from daily_usage", late, timezone=zone) == [(3,)]
    assert queried("select sum(allocated_hours) from daily_occupancy", late, timezone=zone) == [(3,)]


def test_an_open_run_goes_on_past_an_elapsed_that_is_out_of_date(write):
    first = "JobID|State|Submit|Start|ElapsedRaw|AllocTRES\n1|RUNNING|1740787200|1740787200|3600|gres/gpu=1\n"
    later = "JobID|State|Submit|Start|AllocTRES\n1|RUNNING|1740787200|1740787200|gres/gpu=1\n2|PENDING|1740823200||\n"
    assert queried(HOURS, write("first", first), write("later", later)) == [(10,)]


def readings(rows, jobs=(1,)):
    """A bare day and hour is in March."""
    lines = "".join(f"{job}|2025-03-01T00:00:00|gres/gpu=1|{row}\n" for row in rows for job in jobs)
    text = re.sub(r"\b0\dT\d\d(?=\|)", r"2025-03-\g<0>:00:00", lines)
    return f"JobID|Submit|AllocTRES|State|Start|End|Elapsed|Suspended\n{text}"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("rows", "hours"),
    [
        (["RUNNING|01T10|Unknown|02:00:00|", "RUNNING|01T10|Unknown|1-02:00:00|"], 26),
        (["RUNNING|01T10|Unknown|14:00:00|", "COMPLETED|02T00|2025-03-02T05:00:00|05:00:00|"], 19),
        (["RUNNING|01T10|2025-03-02T00:00:00|10:00:00|04:00:00", "RUNNING|02T00|Unknown|05:00:00|00:00:00"], 15),
        (["RUNNING|01T10|Unknown|10:00:00|04:00:00", "COMPLETED|02T00|2025-03-02T05:00:00|04:00:00|01:00:00"], 14),
    ],
)
def test_readings_of_one_run_in_one_file_add_up_in_any_order(write, rows, hours, order):
    assert queried(HOURS, write("jobs", readings(rows[::order]))) == [(hours,)]


@pytest.mark.parametrize("last", ["RUNNING|02T00|Unknown", "COMPLETED|02T00|02T06"])
def test_a_cut_piece_that_is_read_again_adds_its_suspension_once(write, tmp_path, last):
    first, second = "RUNNING|01T10|2025-03-02T00:00:00|10:00:00|04:00:00", "RUNNING|02T00|Unknown|02:00:00|01:00:00"
    hours = []
    for row in first, second, second, f"{last}|05:00:00|01:00:00":
        audited(write("jobs", readings([row], jobs=(1, 2))), store=tmp_path / "store")
        hours += queried(HOURS, store=tmp_path / "store")
    assert hours == [(10,), (12,), (12,), (15,)]
