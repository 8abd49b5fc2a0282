"""Times that a file spells ambiguously."""

from datetime import UTC, datetime, timedelta
from unittest.mock import patch
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sources.reading import records_in
from tests.support import refusal, run_process
from tresaudit.errors import TresauditError
from tresaudit.sources import files
from tresaudit.sources.text import blocks, convert

BERLIN = ZoneInfo("Europe/Berlin")
CLOCKS_GO_BACK = datetime(2025, 10, 26, 1, tzinfo=UTC)


@given(st.integers(-7200, 7200), st.integers(0, 9000), st.sampled_from([0, 0, 600, 3000]))
def test_around_the_repeated_hour_a_run_lasts_as_long_as_it_did(offset, elapsed, suspended):
    start = CLOCKS_GO_BACK + timedelta(seconds=offset)
    end = start + timedelta(seconds=elapsed + suspended)
    times = "|".join(f"{moment.astimezone(BERLIN):%Y-%m-%dT%H:%M:%S}" for moment in (start, end))
    row = f"{times}|{elapsed}|00:{suspended // 60:02}:00"
    records, _ = records_in(f"JobID|Start|End|ElapsedRaw|Suspended\n1|{row}\n1.0|{row}\n", zone=BERLIN.key)
    is_all_in_the_second_hour = start >= CLOCKS_GO_BACK and end < CLOCKS_GO_BACK + timedelta(hours=1)
    for record in records:
        assert record["end_time"] - record["start_time"] == end - start
        assert record["start_time"] == start or is_all_in_the_second_hour
    assert len(records) == 2


def test_without_suspended_the_end_leaves_room_for_elapsed():
    text = "JobID|Start|End|Elapsed\n1|2025-10-26T02:30:00|2025-10-26T02:30:00|00:50:00\n"
    (record,), _ = records_in(text, zone=BERLIN.key)
    assert (record["end_time"] - record["start_time"], record["times_exact"]) == (timedelta(hours=1), False)


SPELLINGS = ["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %H:%M:%S", "%d-%m-%Y %H:%M:%S", "%-m/%-d/%Y %-I:%M:%S %p", "%m/%d/%y %X"]
MOMENTS = st.datetimes(datetime(2020, 1, 1), datetime(2030, 1, 1)).map(lambda x: x.replace(microsecond=0, tzinfo=UTC))


@given(st.lists(MOMENTS, min_size=1, max_size=6), st.sampled_from(SPELLINGS), st.sampled_from([30, 10_000]))
def test_one_value_anywhere_settles_the_order_and_without_one_no_date_is_guessed(moments, spelling, block_size):
    rows = "".join(f"{job}|Unknown|{moment:{spelling}}\n" for job, moment in enumerate(moments, 1))
    with patch.object(blocks, "BLOCK_CHARACTERS", block_size), patch.object(files, "_CHARACTERS_PEEKED", 1):
        records, listing = records_in("JobID|Start|End\n0|Unknown|Unknown\n" + rows)
    is_settled = any(moment.day > 12 for moment in moments)
    readable = [moment for moment in moments if is_settled or moment.day == moment.month]
    assert [record["end_time"] for record in records] == [None, *readable]
    assert len(listing.problems) == len(moments) - len(readable)


@pytest.mark.parametrize("block_size", [200, 10_000])
def test_dates_in_both_orders_are_refused(monkeypatch, block_size):
    monkeypatch.setattr(blocks, "BLOCK_CHARACTERS", block_size)
    rows = "1|25/12/2025 08:00:00\n" + "2|01/02/2025 08:00:00\n" * 300 + "3|12/25/2025 08:00:00\n"
    with pytest.raises(TresauditError, match=r"both day first .* and month first"):
        records_in("JobID|Start\n" + rows)


def test_a_short_year_that_could_come_first_is_not_guessed():
    with pytest.raises(TresauditError, match="--time-format"):
        records_in("JobID|Start\n1|25/12/24 08:00:00\n")


@pytest.mark.parametrize("day", ["45717", "45717.5", "45717,5"])
def test_a_spreadsheets_day_number_is_not_a_time_in_1970(day):
    records, listing = records_in(f"JobID|Start\n1|1740787200\n2|{day}\n")
    assert [record["start_time"] for record in records] == [datetime(2025, 3, 1, tzinfo=UTC)]
    (problem,) = listing.problems
    assert "a spreadsheet's day number" in problem.reason


@pytest.mark.parametrize("date", ["20250301", "01032025", "1032025", "250301"])
def test_a_date_of_digits_alone_is_not_a_time_in_1970(date):
    records, listing = records_in(f"JobID|Start\n1|1740787200\n2|{date}\n")
    assert [record["job_id"] for record in records] == ["1"]
    (problem,) = listing.problems
    assert "--time-format" in problem.reason


@pytest.mark.parametrize(
    ("pattern", "text", "meant"),
    [
        ("%y%m%d%H%M", "2503011200", datetime(2025, 3, 1, 12, tzinfo=BERLIN)),
        ("%Y%m%d%H", "2025030112", datetime(2025, 3, 1, 12, tzinfo=BERLIN)),
        ("%Y%m%d", "20250301", datetime(2025, 3, 1, tzinfo=BERLIN)),
        ("%y%j", "25060", datetime(2025, 3, 1, tzinfo=BERLIN)),
        ("%s", "45717", datetime.fromtimestamp(45717, UTC)),
        ("%s", "20250301", datetime.fromtimestamp(20250301, UTC)),
        ("%d/%m/%Y %H:%M:%S", "1740787200", datetime(2025, 3, 1, tzinfo=UTC)),
        ("%y%m%d%H%M%S", "1711111111", datetime.fromtimestamp(1711111111, UTC)),
    ],
)
@pytest.mark.parametrize("neighbour", ["Unknown", "2025-03-01T08:00:00"])
def test_a_stated_format_says_what_digits_mean(pattern, text, meant, neighbour):
    records, _ = records_in(f"JobID|Start\n1|{text}\n2|{neighbour}\n", zone=BERLIN.key, time_format=pattern)
    assert records[0]["start_time"] == meant


@pytest.mark.parametrize(
    ("pattern", "sound", "broken"),
    [
        ("%y%m%d%H%M", "2503011200", "2513011200"),
        ("%d%m%Y", "01032025", "1032025"),
        ("%d%m%y%H%M", "0103251200", "103251200"),
    ],
)
def test_digits_that_break_a_stated_format_are_not_guessed_at(pattern, sound, broken):
    records, listing = records_in(f"JobID|Start\n1|{sound}\n2|{broken}\n", time_format=pattern)
    assert [record["job_id"] for record in records] == ["1"]
    assert [problem.line for problem in listing.problems] == [3]


@pytest.mark.parametrize("pattern", [None, "%s"])
def test_slurms_usual_times_are_read_a_column_at_a_time(pattern):
    with patch.object(convert, "parse_listed_time", side_effect=AssertionError("parsed one by one")):
        (record,), _ = records_in("JobID|Start\n1|2025-03-01T08:00:00\n", time_format=pattern)
    assert record["start_time"] == datetime(2025, 3, 1, 8, tzinfo=UTC)


@pytest.mark.parametrize("zone", ["UTC", "America/Chicago"])
@pytest.mark.parametrize("time", ["9999-12-31T23:59:59", "0001-01-01T00:00:00", "0000-01-01T00:00:00"])
def test_a_time_at_the_calendars_edge_costs_only_its_row(time, zone):
    records, listing = records_in(f"JobID|Start\n1|2025-03-01T08:00:00\n2|{time}\n", zone=zone)
    assert [record["job_id"] for record in records] == ["1"]
    assert [problem.line for problem in listing.problems] == [3]


@pytest.mark.parametrize(
    ("local", "hour"), [("Europe/Oslo", 11), (":Asia/Tokyo", 3), ("XYZ-5:17", None), ("UTC-2:17", None)]
)
def test_a_local_zone_is_followed_or_refused_and_never_taken_for_the_hosts(write, local, hour):
    query = ["query", "select start_time from jobs", "--from", write("jobs", "JobID|Start\n1|2025-01-10T12:00:00\n")]
    done = run_process(*query, env={"TZ": local})
    assert f"2025-01-10T{hour:02}:00:00Z" in done.stdout if hour else "give --timezone" in done.stderr


@pytest.mark.parametrize("name", ["posix/Europe/Berlin", "right/UTC", "localtime", "posixrules"])
def test_a_file_that_is_no_zones_name_is_refused(write, name):
    assert "there is no time zone" in refusal(
        "query", "jobs", "--from", write("jobs", "JobID\n1\n"), "--timezone", name
    )
