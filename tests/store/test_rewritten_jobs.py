"""The controller can write a finished job again, without one of its times or with another account."""

import pytest

from tests.support import audited, queried, run

HEADER = "JobID|Cluster|State|Submit|Start|End|Elapsed|AllocTRES\n"
START, END = "2025-01-01T01:00:00", "2025-01-01T03:00:00"
OTHER_JOB = f"2|lab|COMPLETED|{START}|{START}|{END}|02:00:00|cpu=1,node=1\n"
RUNNING, WHOLE = f"RUNNING|{START}|Unknown|00:10:00", f"REQUEUED|{START}|{END}|02:00:00"
WITHOUT_START, WITHOUT_END = f"REQUEUED|None|{END}|00:00:00", f"REQUEUED|{START}|Unknown|1-00:00:00"


@pytest.mark.parametrize(
    ("readings", "lost"),
    [
        ([RUNNING, WITHOUT_START], ["Start"]),
        ([RUNNING, WITHOUT_START, WITHOUT_START], ["Start"]),
        ([WHOLE, WITHOUT_START], ["Start"]),
        ([WHOLE, WITHOUT_END], ["End"]),
        ([WHOLE, WITHOUT_END.replace("1-00:00:00", "01:30:00")], ["End"]),
        ([WITHOUT_START, WHOLE], []),
        ([RUNNING, WHOLE], []),
    ],
)
def test_the_store_keeps_the_hours_and_tells_of_the_loss(write, tmp_path, readings, lost):
    for day, reading in enumerate(readings, 2):
        state, times = reading.split("|", 1)
        row = f"1|lab|{state}|2025-01-01T00:00:00|{times}|cpu=1,gres/gpu=2,node=1\n"
        audited(write("jobs", HEADER + row + OTHER_JOB), store=tmp_path / "store", as_of=f"2025-01-0{day}")
    assert queried("select sum(gpus * seconds) / 3600 from bookings", store=tmp_path / "store") == [(4,)]
    changed = queried("select rule from findings where check_id = 'record-changed'", store=tmp_path / "store")
    assert changed == [(field,) for field in lost]


@pytest.mark.parametrize("order", [1, -1])
def test_an_export_of_one_job_shows_a_lost_end_by_its_elapsed(write, tmp_path, order):
    for day, reading in [(2, WHOLE), (3, WITHOUT_END)][::order]:
        row = "1|lab|" + reading.replace("|", "|2025-01-01T00:00:00|", 1) + "|cpu=1,node=1\n"
        audited(write("jobs", HEADER + row), store=tmp_path / "store", as_of=f"2025-01-0{day}")
    assert queried("select elapsed_s from jobs", store=tmp_path / "store") == [(7200,)]


def test_a_column_that_an_export_lacks_is_no_lost_time(write, tmp_path):
    """The stored reading is the first two hours, as sacct -T cuts them."""
    job, held, store = "1|lab|COMPLETED|2025-01-01T00:00:00", "cpu=1,gres/gpu=2,node=1", tmp_path / "store"
    audited(write("piece", f"{HEADER}{job}|{START}|{END}|02:00:00|{held}\n"), store=store, as_of="2025-01-03")
    narrow = f"JobID|Cluster|State|Submit|Elapsed|AllocTRES\n{job}|1-01:00:00|{held}\n"
    assert audited(write("narrow", narrow), store=store, as_of="2025-01-04")["findings"] == []
    assert queried("select elapsed_s / 3600 from jobs", store=store) == [(25,)]


def test_a_forecast_start_is_not_one_that_is_lost(write, tmp_path):
    for day, times in (2, f"PENDING|{START}|{START}|Unknown"), (3, f"CANCELLED|{START}|None|{END}"):
        file = write("jobs", f"{HEADER}1|lab|{times}|00:00:00|\n")
        assert audited(file, store=tmp_path / "store", as_of=f"2025-01-0{day}")["findings"] == []
    assert queried("select elapsed_s from jobs", store=tmp_path / "store") == [(0,)]


def test_a_finished_run_that_moves_to_another_account_is_a_change(write, tmp_path):
    found = []
    for day, account in enumerate(["physics", "PHYSICS", "ml"], 2):
        file = write("jobs", f"Account|{HEADER}{account}|{OTHER_JOB}")
        findings = audited(file, store=tmp_path / "store", as_of=f"2025-01-0{day}")["findings"]
        found.append([(each["check_id"], each["expected"].lower(), each["actual"]) for each in findings])
    assert found == [[], [], [("record-changed", '"physics"', '"ml"')]]


def test_an_account_of_digits_is_hidden_in_the_finding_too(write, tmp_path):
    store = tmp_path / "store"
    for day, account in (2, "815001"), (3, "815002"):
        audited(write("jobs", f"Account|{HEADER}{account}|{OTHER_JOB}"), store=store, as_of=f"2025-01-0{day}")
    texts = ["query", "select expected, actual, message from findings", "--store", store]
    assert "815001" in run(*texts).stdout
    assert "81500" not in run(*texts, "--anonymize").stdout + run("ticket", 2, "--store", store).stdout
