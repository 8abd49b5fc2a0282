"""A controller that restarts can write a finished job again without one of its times."""

import pytest

from tests.support import audited, queried

HEADER = "JobID|Cluster|State|Submit|Start|End|Elapsed|AllocTRES\n"
START, END = "2025-01-01T01:00:00", "2025-01-01T03:00:00"
RUNNING, WHOLE = f"RUNNING|{START}|Unknown|00:10:00", f"REQUEUED|{START}|{END}|02:00:00"
WITHOUT_START, WITHOUT_END = f"REQUEUED|None|{END}|00:00:00", f"REQUEUED|{START}|Unknown|1-00:00:00"


@pytest.mark.parametrize(
    ("readings", "lost"),
    [
        ([RUNNING, WITHOUT_START], ["Start"]),
        ([RUNNING, WITHOUT_START, WITHOUT_START], ["Start"]),
        ([WHOLE, WITHOUT_START], ["Start"]),
        ([WHOLE, WITHOUT_END], ["End"]),
        ([WITHOUT_START, WHOLE], []),
        ([RUNNING, WHOLE], []),
    ],
)
def test_the_store_keeps_the_hours_and_tells_of_the_loss(write, tmp_path, readings, lost):
    for day, reading in enumerate(readings, 2):
        state, times = reading.split("|", 1)
        row = f"1|lab|{state}|2025-01-01T00:00:00|{times}|cpu=1,gres/gpu=2,node=1\n"
        audited(write("jobs", HEADER + row), store=tmp_path / "store", as_of=f"2025-01-0{day}")
    assert queried("select sum(gpus * seconds) / 3600 from bookings", store=tmp_path / "store") == [(4,)]
    changed = queried("select rule from findings where check_id = 'record-changed'", store=tmp_path / "store")
    assert changed == [(field,) for field in lost]
