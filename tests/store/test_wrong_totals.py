"""Records that could make a total wrong in silence: those of a wrong clock, and those without Submit."""

from datetime import UTC, datetime

import pytest

from tests.store.kit import HEADER, job
from tests.support import audited, queried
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
