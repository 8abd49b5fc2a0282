"""Exports of one history, cut by sacct -T in many ways, must all add up to what its jobs ran."""

import random

import pytest

from tests.support import alarms, audited, queried

DAY, FIRST = 86400, 1740787200
NIGHTS = [FIRST + day * DAY for day in range(1, 6)]
LATER = FIRST + 20 * DAY
# Each export's -S and -E, and when it was made.
EXPORTS = {
    "each night, twice": [(night - DAY, night, night) for night in NIGHTS for _ in range(2)],
    "two days each night": [(night - 2 * DAY, night, night) for night in NIGHTS],
    "ever later ends": [(FIRST, night, LATER) for night in NIGHTS],
    "ever earlier starts": [(night - DAY, LATER, LATER) for night in reversed(NIGHTS)],
    "days, long after": [(night - DAY, night, LATER) for night in NIGHTS],
    "days in reverse": [(night - DAY, night, LATER) for night in reversed(NIGHTS)],
}


def history():
    """Each job's start and end, and those of its suspension."""
    rng = random.Random(1)
    for job in range(1, 101):
        start = FIRST + rng.randrange(2 * DAY)
        end = start + rng.randrange(60, 3 * DAY)
        suspended = rng.randrange(start, end) if job % 2 else end
        yield job, start, end, suspended, rng.randint(suspended, end)


def export(since, until, now, with_suspended):
    """sacct leaves the state as it is now. A job that started after `until` ends before it starts."""
    lines = ["JobID|State|Submit|Start|End|ElapsedRaw|AllocTRES" + "|Suspended" * with_suspended]
    for job, start, end, suspended, resumed in history():
        submit, last = start - DAY // 2, min(end, until)
        first = last if start > now else max(start, since)
        if submit < until and end > since:
            paused = max(0, min(resumed, last) - max(suspended, first))
            spelt = f"|{paused // DAY}-{paused // 3600 % 24:02}:{paused // 60 % 60:02}:{paused % 60:02}"
            state = "COMPLETED" if end <= now else "RUNNING" if start <= now else "PENDING"
            ran = max(0, last - first - paused)
            lines.append(f"{job}|{state}|{submit}|{first}|{last}|{ran}|cpu=1" + spelt * with_suspended)
    return "\n".join([*lines, ""])


@pytest.mark.parametrize("with_suspended", [True, False])
@pytest.mark.parametrize("name", EXPORTS)
def test_cut_exports_add_up_and_change_no_record(write, tmp_path, name, with_suspended):
    files = [write(str(number), export(*each, with_suspended)) for number, each in enumerate(EXPORTS[name])]
    for file in files:
        assert alarms(audited(file, store=tmp_path / "store")["findings"]) == []
    ran = [(job, end - start - (resumed - suspended)) for job, start, end, suspended, resumed in history()]
    sql = "select job_id::integer, round(seconds) from usage order by 1"
    assert queried(sql, store=tmp_path / "store") == ran
    assert queried(sql, *files) == ran
    joined = write("joined", "".join(file.read_text() for file in files))
    assert queried(sql, joined) == ran
    assert alarms(audited(joined)["findings"]) == []


def test_a_stored_end_that_no_other_job_shares_is_not_taken_for_an_edge(write, tmp_path):
    for end in 100, 200:
        rows = [
            f"{job}|COMPLETED|{FIRST}|{FIRST}|{FIRST + ran}|cpu=1" for job, ran in enumerate([50, 50, end], start=1)
        ]
        jobs = write("jobs", "\n".join(["JobID|State|Submit|Start|End|AllocTRES", *rows, ""]))
        findings = audited(jobs, store=tmp_path / "store")["findings"]
    assert [(each["check_id"], each["job_id"]) for each in findings] == [("record-changed", "3")]


def test_a_step_that_ended_just_at_the_windows_start_shows_no_earlier_one_missing(write):
    rows = [("1", 60), ("1.batch", 60), ("1.1", 0), ("1.2", 60), ("2", 90), ("2.batch", 90), ("2.4", 90)]
    lines = (f"{name}|COMPLETED|{FIRST - DAY}|{FIRST}|{FIRST + ran}|cpu=1" for name, ran in rows)
    jobs = write("jobs", "\n".join(["JobID|State|Submit|Start|End|AllocTRES", *lines, ""]))
    assert audited(jobs)["findings"] == []


def test_a_piece_that_starts_an_hour_after_another_is_not_of_a_repeated_hour(write):
    midnight, runs = 1796860800, {1: (0, 3600, 14400), 2: (0, 4000, 15000), 3: (4000, 8000, 9000)}

    def cut(since, until):
        lines = ["JobID|Cluster|State|Submit|Start|End|ElapsedRaw|Suspended|AllocTRES"]
        for job, (submit, start, end) in runs.items():
            first, last = max(start, since), min(end, until)
            times = "|".join(str(midnight + time) for time in (submit, first, last))
            lines.append(f"{job}|c|COMPLETED|{times}|{max(0, last - first)}|00:00:00|cpu=1")
        return write(str(since), "\n".join([*lines, ""]))

    files = cut(0, 5400), cut(5400, 7200), cut(7200, 20000)
    assert queried("select elapsed_s from jobs where job_id = '1'", *files) == [(10800,)]


def test_an_end_that_was_changed_to_that_of_another_job_is_no_edge_in_a_joined_file(write):
    def export(end):
        runs = (1, FIRST + 9000), (2, FIRST + end), (3, FIRST + 3600)
        rows = (f"{job}|COMPLETED|{FIRST + job}|{FIRST + job}|{last}\n" for job, last in runs)
        return "JobID|State|Submit|Start|End\n" + "".join(rows)

    joined = write("joined", export(7200) + export(3600))
    assert [finding["check_id"] for finding in alarms(audited(joined)["findings"])] == ["record-changed"]
    assert queried("select epoch(end_time) from jobs where job_id = '2'", joined) == [(FIRST + 3600,)]
