"""What PurgeJobAfter and the jobs that sacct still lists say of a purge."""

from datetime import datetime, timedelta

import pyarrow as pa
import pytest

from tresaudit.schema import TIME
from tresaudit.sources.retention import JobsLeft, Retention


def at(time):
    return datetime.fromisoformat(f"2025-{time}").astimezone()


def daily(first, days=1):
    """A short job on each day."""
    return {hour: hour for hour in (at(first) + timedelta(days=day) for day in range(days))}


MONTH, DAYS = Retention(1, "months"), Retention(30, "days")
MARCH = daily("03-01T03", 31)
APRIL = [("03-09", "03-10"), ("04-09", "04-10"), ("04-30", "05-01T03")]


@pytest.mark.parametrize(
    ("retention", "start", "last_submits", "purged"),
    [
        pytest.param(Retention(26, "hours"), "06-01", {}, [("06-01", "06-14T10")], id="hours"),
        pytest.param(DAYS, "05-01", daily("05-17"), [("05-01", "05-16")], id="days"),
        pytest.param(MONTH, "03-01", daily("05-09"), [("03-01", "05-01")], id="months"),
        pytest.param(MONTH, "05-01", {}, [], id="nothing that old is read"),
        pytest.param(DAYS, "05-20", {}, [], id="nothing that old is read, in days"),
        pytest.param(MONTH, "03-01", daily("04-02", 29), [("03-01", "04-01")], id="the last purge is yet to run"),
        pytest.param(MONTH, "04-01", daily("04-30T21"), [("04-01", "05-01")], id="a month in another zone"),
        pytest.param(DAYS, "05-13", daily("05-15T21"), [("05-13", "05-15T21")], id="a day in another zone"),
        pytest.param(MONTH, "03-01", daily("03-03", 59), [], id="the setting is new"),
        pytest.param(MONTH, "04-30", daily("04-30T08"), [], id="a slice that has only a month's last day"),
        pytest.param(DAYS, "03-01", daily("03-03", 74), [], id="the setting is new, in days"),
        pytest.param(MONTH, "02-26", MARCH, [("02-26", "03-01"), ("03-31", "05-01")], id="one archive"),
        pytest.param(MONTH, "03-01", MARCH | {at("04-12"): at("03-30")}, [("03-31", "05-01")], id="one long job"),
        pytest.param(MONTH, "03-01", daily("03-03") | daily("04-20"), [], id="a quiet cluster"),
        pytest.param(DAYS, "03-01", daily("03-02") | daily("05-14"), [("03-01T01", "05-14")], id="between archives"),
    ],
)
def test_the_periods_that_are_purged(retention, start, last_submits, purged):
    now = at("06-15T12:34")
    assert retention.purged(now, (at(start), now), JobsLeft(last_submits)) == [(at(a), at(b)) for a, b in purged]


@pytest.mark.parametrize(
    ("retention", "start", "runs", "purged"),
    [
        pytest.param(MONTH, "04-01", [("05-01T01", "05-01T03")], [("04-01", "05-02")], id="with the purged month"),
        pytest.param(MONTH, "05-01", [("05-01T01", "05-01T03")], [("05-01", "05-02")], id="only the month after"),
        pytest.param(MONTH, "03-01", [("03-01T01", "03-01T03"), *APRIL], [("03-01", "03-02")], id="archives from then"),
        pytest.param(
            DAYS, "05-01", [(f"05-{d:02}T01", f"05-{d:02}T03") for d in (1, 7, 13)], [("05-01", "05-02")], id="in days"
        ),
        pytest.param(MONTH, "03-01", [("03-09", "03-10"), ("05-01", "05-02")], [("04-01", "05-02")], id="an older one"),
        pytest.param(MONTH, "05-03", [("05-02T01", "05-03T03")], [], id="later days"),
        pytest.param(MONTH, "05-01", [("05-01T01", "05-01T03"), ("04-29", "05-01T03")], [], id="an archive is loaded"),
        pytest.param(MONTH, "05-01", [("05-09T01", "05-09T03")], [], id="a cluster that began later"),
        pytest.param(Retention(2, "days"), "06-13", [("06-13T01", "06-13T03")], [], id="a night's own time"),
    ],
)
def test_a_purge_by_submit_leaves_the_next_day_short(retention, start, runs, purged):
    now, left = at("06-15T12:34"), JobsLeft()
    submits, ends = (pa.array(map(at, times), TIME) for times in zip(*runs, strict=True))
    times = {"submit_time": submits, "start_time": submits, "end_time": ends}
    left.add(pa.record_batch(times | {"step": pa.nulls(len(runs), pa.string())}))
    assert retention.purged(now, (at(start), now), left, by_submit=True) == [(at(a), at(b)) for a, b in purged]


@pytest.mark.parametrize(
    ("end", "crossing", "purged"),
    [
        pytest.param("04-01", {}, [("03-31", "04-01")], id="only its own archive"),
        pytest.param("04-01", {at("04-01T11"): at("03-30")}, [], id="with the next"),
        pytest.param("03-20", {}, [], id="earlier days"),
    ],
)
@pytest.mark.parametrize("retention", [MONTH, DAYS])
def test_a_loaded_month_lacks_the_jobs_that_ended_in_the_next(retention, end, crossing, purged):
    found = retention.purged(at("06-15T12:34"), (at("03-01"), at(end)), JobsLeft(MARCH | crossing))
    assert found == [(at(a), at(b)) for a, b in purged]
