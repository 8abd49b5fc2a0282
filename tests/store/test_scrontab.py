"""A scrontab job has one id for all its runs, and each is submitted as the one before ends. Seen on 22.05.8."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.support import alarms, audited, queried, refusal, run

BERLIN = ZoneInfo("Europe/Berlin")
BEFORE_THE_CHANGE = datetime(2025, 10, 25, 21, tzinfo=UTC)
RUNS_AND_SECONDS = "select count(*), sum(elapsed_s) from jobs"


def export(numbers, minutes=60, zone=UTC, has_index=True):
    """Runs of five minutes, one every `minutes`."""
    lines = ["JobID|JobIDRaw|Cluster|State|Submit|Start|End|ElapsedRaw|AllocTRES" + "|DBIndex" * has_index]
    for number in numbers:
        start = BEFORE_THE_CHANGE + timedelta(minutes=number * minutes)
        times = (start + timedelta(minutes=shift) for shift in (5 - minutes, 0, 5))
        spelt = "|".join(f"{time.astimezone(zone):%FT%T}" + "Z" * (zone is UTC) for time in times)
        lines.append(f"8|8|c|REQUEUED|{spelt}|300|cpu=1" + f"|{number + 1}" * has_index)
    return "\n".join([*lines, ""])


def test_regular_runs_are_not_taken_for_a_wrong_time_zone(write, tmp_path):
    for numbers in range(3), range(3, 6):
        audited(write("runs", export(numbers, has_index=False)), store=tmp_path / "store")
    assert queried(RUNS_AND_SECONDS, store=tmp_path / "store") == [(6, 1800)]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("minutes", "has_index"), [(60, True), (60, False), (15, True)])
def test_no_run_is_lost_in_the_repeated_hour(write, tmp_path, minutes, has_index, order):
    runs, store = range(8 * 60 // minutes), tmp_path / "store"
    local, exact = (write(str(n), export(runs, minutes, zone, has_index)) for n, zone in enumerate((BERLIN, UTC)))
    for file in [local, exact][::order] * 2:
        assert alarms(audited(file, store=store, timezone=BERLIN.key)["findings"]) == []
        assert queried(RUNS_AND_SECONDS, store=store) == [(len(runs), len(runs) * 300)]


@pytest.mark.parametrize(("cut", "order"), [(14, 1), (17, 1), (17, -1), (19, -1)])
def test_exports_that_are_cut_in_the_repeated_hour_lose_no_run(write, tmp_path, cut, order):
    files = [write(str(runs), export(runs, 15, BERLIN)) for runs in (range(cut), range(cut, 32))]
    assert queried(RUNS_AND_SECONDS, *files, timezone=BERLIN.key) == [(32, 9600)]
    exact = write("exact", export(range(32), 15))
    for file in [*files[::order], exact, exact, *files]:
        assert alarms(audited(file, store=tmp_path / "store", timezone=BERLIN.key)["findings"]) == []
    assert queried(RUNS_AND_SECONDS, store=tmp_path / "store") == [(32, 9600)]


@pytest.mark.parametrize("has_index", [True, False])
def test_a_run_of_the_second_hour_can_be_read_again_once_its_time_is_settled(write, tmp_path, has_index):
    local, exact = (write(str(n), export([18], 15, zone, has_index)) for n, zone in enumerate((BERLIN, UTC)))
    for file in local, exact, exact, local, exact:
        audited(file, store=tmp_path / "store", timezone=BERLIN.key)
    assert queried("select submit_time from jobs", store=tmp_path / "store") == [
        (datetime(2025, 10, 26, 1, 20, tzinfo=UTC),)
    ]


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("zone", [UTC, BERLIN])
def test_runs_that_were_submitted_an_hour_apart_before_the_repeated_hour_stay_apart(write, tmp_path, zone, order):
    files = write("first", export(range(3), 60, zone, False)), write("rest", export(range(3, 9), 60, BERLIN, False))
    for file in files[::order]:
        audited(file, store=tmp_path / "store", timezone=BERLIN.key)
    assert queried(RUNS_AND_SECONDS, store=tmp_path / "store") == [(9, 2700)]


@pytest.mark.parametrize("is_settled_first", [True, False])
@pytest.mark.parametrize(("minutes", "first", "runs"), [(60, 5, 9), (15, 19, 32)])
def test_a_run_of_the_first_hour_joins_the_stored_one_of_the_second(
    write, tmp_path, minutes, first, runs, is_settled_first
):
    store, later = tmp_path / "store", range(first, runs)
    exports = [(later, BERLIN), *[(later, UTC)] * is_settled_first, (range(first), UTC)]
    for numbers, zone in [*exports, (range(runs), UTC), (range(runs), BERLIN)]:
        result = audited(write("runs", export(numbers, minutes, zone)), store=store, timezone=BERLIN.key)
        assert alarms(result["findings"]) == []
        if not numbers.start:
            assert queried(RUNS_AND_SECONDS, store=store) == [(runs, runs * 300)]


def test_a_wrong_time_zone_is_refused_where_the_runs_would_overlap(write, tmp_path):
    daily, store = write("daily", export(range(2, 8), 1440, BERLIN, has_index=False)), tmp_path / "store"
    audited(daily, store=store, timezone=BERLIN.key)
    assert "check --timezone" in refusal("audit", daily, "--store", store, "--timezone", "UTC")


@pytest.mark.parametrize("order", [1, -1])
def test_an_exact_start_in_the_second_hour_settles_a_local_end(write, tmp_path, order):
    def rows(*cells):
        records = (f"{name}|c|{'|'.join(cells)}|cpu=1\n" for name in ("1", "1.batch"))
        return "JobID|Cluster|State|Submit|Start|End|ElapsedRaw|AllocTRES\n" + "".join(records)

    running = rows("RUNNING", "2025-10-25T22:00:00Z", "2025-10-26T01:16:00Z", "Unknown", "200")
    ended = rows("COMPLETED", "2025-10-26T00:00:00", "2025-10-26T02:16:00", "2025-10-26T02:36:00", "1200")
    for text in [running, ended][::order] * 2:
        result = audited(write("job", text), store=tmp_path / "store", timezone=BERLIN.key)
        assert alarms(result["findings"]) == []
    for table in "jobs", "steps":
        assert queried(f"select end_time, elapsed_s from {table}", store=tmp_path / "store") == [
            (datetime(2025, 10, 26, 1, 36, tzinfo=UTC), 1200)
        ]


@pytest.mark.parametrize(
    ("minutes", "has_index", "is_in_doubt"), [(15, False, True), (15, True, False), (60, False, False)]
)
def test_runs_that_cannot_be_told_apart_draw_a_warning(write, minutes, has_index, is_in_doubt):
    file = write("runs", export(range(8 * 60 // minutes), minutes, BERLIN, has_index))
    done = run("query", RUNS_AND_SECONDS, "--from", file, "--timezone", BERLIN.key)
    assert ("twice in the hour that autumn repeats" in done.stderr) == is_in_doubt
