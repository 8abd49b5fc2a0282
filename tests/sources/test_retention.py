"""What PurgeJobAfter and the jobs that sacct still lists say of a purge."""

from datetime import datetime, timedelta

import pytest

from tresaudit.sources.retention import Retention


def at(time):
    return datetime.fromisoformat(f"2025-{time}").astimezone()


def daily(first, days):
    return [at(first) + timedelta(days=day) for day in range(days)]


MONTH, DAYS = Retention(1, "months"), Retention(30, "days")
MARCH = daily("03-01T03", 31)


@pytest.mark.parametrize(
    ("retention", "start", "ends", "purged"),
    [
        pytest.param(Retention(26, "hours"), "06-01", [], [("06-01", "06-14T10")], id="hours"),
        pytest.param(DAYS, "05-01", [at("05-17")], [("05-01", "05-16")], id="days"),
        pytest.param(MONTH, "03-01", [at("05-09")], [("03-01", "05-01")], id="months"),
        pytest.param(MONTH, "05-01", [], [], id="nothing that old is read"),
        pytest.param(MONTH, "03-01", daily("04-02", 29), [("03-01", "04-01")], id="the last purge is yet to run"),
        pytest.param(MONTH, "04-28", [at("04-30T21")], [("04-28", "04-30T21")], id="a month in another zone"),
        pytest.param(DAYS, "05-13", [at("05-15T21")], [("05-13", "05-15T21")], id="a day in another zone"),
        pytest.param(MONTH, "03-01", daily("03-03", 59), [], id="the setting is new"),
        pytest.param(DAYS, "03-01", daily("03-03", 74), [], id="the setting is new, in days"),
        pytest.param(MONTH, "02-26", MARCH, [("02-26", "03-01"), ("04-01", "05-01")], id="one archive"),
        pytest.param(MONTH, "03-01", [*MARCH, at("04-02")], [("04-02T01", "05-01")], id="an archive by Submit"),
        pytest.param(MONTH, "03-01", [at("03-10"), at("03-20"), at("04-20")], [], id="a quiet cluster"),
        pytest.param(DAYS, "03-01", [at("03-02"), at("05-14")], [("03-02T01", "05-14")], id="days between archives"),
    ],
)
def test_the_periods_that_are_purged(retention, start, ends, purged):
    now = at("06-15T12:34")
    found = [(since, until) for since, until in retention.purged(now, at(start), now, ends) if since < until]
    assert found == [(at(since), at(until)) for since, until in purged]
