"""What a killed controller leaves, which comes back with old state, and what a resize does to a suspension."""

import re

import pytest

from tests.support import alarms, audited, queried

HEADER = "JobID|State|Submit|Start|End|Elapsed|Suspended|AllocTRES\n"
GPUS = "select basis from ledger where tres = 'gres/gpu'"


def row(id, start, end="05:00", elapsed="00:00:00", suspended="00:00:00"):
    state, end = ("COMPLETED", f"2025-01-01T{end}:00") if end else ("RUNNING", "Unknown")
    return (
        f"{id}|{state}|2025-01-01T00:00:00|2025-01-01T{start}:00|{end}|{elapsed}|{suspended}|cpu=1,gres/gpu=2,node=1\n"
    )


@pytest.mark.parametrize("ids", [["1"], ["1", "1.batch"]])
@pytest.mark.parametrize("end", ["05:00", None])
def test_a_job_with_a_timestamp_for_suspended_is_not_free(write, ids, end):
    file = write("jobs", HEADER + "".join(row(id, "01:00", end, suspended="20089-02:00:00") for id in ids))
    assert [finding["bug_id"] for finding in alarms(audited(file)["findings"])] == ["crash-spoils-suspended"]
    assert queried(GPUS, file) == [("unknown",)]


@pytest.mark.parametrize(
    ("later", "basis"),
    [
        ("COMPLETED|T03|T03|T05|00:00:00|20089-04:00:00", "unknown"),
        ("SUSPENDED|T03|T03|Unknown|00:00:00|20089-04:00:00", "unknown"),
        ("CANCELLED|T03|T02|T02|00:00:00|20089-02:00:00", "unknown"),
        ("COMPLETED|T03|T03|T05|01:00:00|01:00:00", "recorded"),
    ],
    ids=["resumed", "still suspended", "killed", "suspended only later"],
)
def test_the_time_before_a_suspended_job_lost_a_node_is_not_billed_as_recorded(write, later, basis):
    rows = f"1|RESIZING|T01|T01|T03|02:00:00|00:00:00|gres/gpu=2,node=2\n1|{later}|gres/gpu=1,node=1\n"
    file = write("jobs", HEADER + re.sub(r"T(\d\d)", r"2025-01-01T\1:00:00", rows))
    assert queried(f"{GPUS} and state = 'RESIZING'", file) == [(basis,)]
    causes = {finding["cause_id"] for finding in alarms(audited(file)["findings"])}
    assert causes == ({"crash-spoils-suspended"} if basis == "unknown" else set())


def test_a_resize_before_the_one_during_a_suspension_is_sound(write):
    rows = """1|RESIZING|T01|T01|T02|01:00:00|00:00:00|gres/gpu=3,node=3
1|RESIZING|T02|T02|T04|00:00:00|20089-03:00:00|gres/gpu=2,node=2
1|COMPLETED|T04|T04|T06|00:00:00|20089-05:00:00|gres/gpu=1,node=1
"""
    file = write("jobs", HEADER + re.sub(r"T(\d\d)", r"2025-01-01T\1:00:00", rows))
    assert queried(f"{GPUS} order by recorded_count desc", file) == [("recorded",), ("unknown",), ("unknown",)]


@pytest.mark.parametrize(
    ("step", "start", "basis"),
    [("extern", "01:00", "unknown"), ("extern", "02:58", "recorded"), ("batch", "01:00", "recorded")],
)
def test_a_job_that_starts_long_after_its_extern_step_has_lost_time(write, step, start, basis):
    file = write("jobs", HEADER + row(1, "03:00", elapsed="02:00:00") + row(f"1.{step}", start, elapsed=""))
    assert bool(alarms(audited(file, only="impossible-times")["findings"])) == (basis == "unknown")
    assert queried(GPUS, file) == [(basis,)]


def test_the_request_that_the_controller_shows_after_a_resize_is_not_compared(write):
    first = "1|RESIZING|T00|T00|T01|cpu=2,node=2|cpu=2,node=2\n1|RUNNING|T01|T01|Unknown|cpu=1,node=1|cpu=1,node=1\n"
    rows = first.replace("T00", "2025-01-01T00:00:00").replace("T01", "2025-01-01T01:00:00")
    shown = """JobId=1 JobName=a
   JobState=RUNNING SubmitTime=2025-01-01T00:00:00 ResizeTime=2025-01-01T01:00:00
   ReqTRES=cpu=2,node=2
   AllocTRES=cpu=3,node=1
"""
    file = write("jobs", "JobID|State|Submit|Start|End|ReqTRES|AllocTRES\n" + rows)
    findings = audited(file, scontrol=[write("shown", shown)], only="controller-differs")["findings"]
    assert [(finding["rule"], finding["tres"]) for finding in findings] == [("AllocTRES", "cpu")]


@pytest.mark.parametrize(
    ("first", "later", "right"),
    [
        (
            "1|RESIZING|T01|T01|T04|03:00:00|00:00:00|n[1-2]|gres/gpu=2,node=2\n",
            "1|COMPLETED|T04|T04|T05|00:00:00|20089-04:00:00|n1|gres/gpu=1,node=1\n",
            (None, "unknown"),
        ),
        (
            "1|RESIZING|T01|T01|T04|03:00:00|00:00:00|n1|gres/gpu=2,node=1\n"
            "1.batch|COMPLETED|T03|T03|T04|01:00:00|00:00:00|n1|gres/gpu=2,node=1\n",
            "1|COMPLETED|T04|T04|T05|01:00:00|00:00:00|n1|gres/gpu=2,node=1\n"
            "1.0|COMPLETED|T04|T04|T05|01:00:00|00:00:00|n1|gres/gpu=2,node=1\n",
            (3600, "estimated"),
        ),
    ],
    ids=["shrunk while suspended", "charged for its wait"],
)
def test_the_record_after_a_resize_corrects_the_stored_one_before_it(write, tmp_path, first, later, right):
    header = "JobID|State|Submit|Start|End|Elapsed|Suspended|NodeList|AllocTRES\n"
    before_resize = "select corrected_s, basis from ledger where tres = 'gres/gpu' and state = 'RESIZING'"
    bases = []
    for rows in first, later, later, first:
        audited(write("jobs", header + re.sub(r"T(\d\d)", r"2025-01-01T\1:00:00", rows)), store=tmp_path / "store")
        bases += queried(before_resize, store=tmp_path / "store")
    assert bases == [(3 * 3600, "recorded"), right, right, right]


def test_the_stored_record_before_a_resize_is_cleared_with_the_next(write, tmp_path):
    first = "1|RESIZING|T01|T01|T04|03:00:00|00:00:00|gres/gpu=2,node=2\n"
    later = "1|COMPLETED|T04|T04|T05|{}|gres/gpu=1,node=1\n"
    bases = []
    for rows in first, later.format("00:00:00|20089-04:00:00"), later.format("01:00:00|00:00:00"):
        audited(write("jobs", HEADER + re.sub(r"T(\d\d)", r"2025-01-01T\1:00:00", rows)), store=tmp_path / "store")
        bases += queried(f"{GPUS} and state = 'RESIZING'", store=tmp_path / "store")
    assert bases == [("recorded",), ("unknown",), ("recorded",)]


def test_a_finished_record_that_a_restart_strips_keeps_the_counts_that_the_store_had(write, tmp_path):
    def audit(allocated, as_of):
        rows = f"""JobID|State|Submit|Start|End|NodeList|ReqTRES|AllocTRES
7|CANCELLED|1740816000|1740816000|1740819600|a1|billing=9,cpu=1,gres/gpu=1,node=1|{allocated}
"""
        audited(write("jobs", rows), store=tmp_path / "store", as_of=as_of)

    audit("billing=41,cpu=8,gres/gpu:a100=4,gres/gpu=4,node=1", "2025-03-02")
    for day in "2025-03-03", "2025-03-04":
        audit("billing=8,cpu=8", day)
        held = queried("select tres, corrected_count from ledger", store=tmp_path / "store")
        assert dict(held) == {"billing": 41, "cpu": 8, "gres/gpu:a100": 4, "gres/gpu": 4, "node": 1}


def test_a_runaway_that_was_left_suspended_keeps_the_hours_that_it_ran(write):
    left = "7|SUSPENDED|2025-01-01T00:00:00|2025-01-01T00:00:00|Unknown|10:00:00|58-14:00:00|gres/gpu=4\n"
    later = "7|COMPLETED|2025-02-01T00:00:00|2025-02-01T00:00:00|2025-02-01T01:00:00|01:00:00|00:00:00|cpu=1\n"
    sql = "select basis, corrected_s from ledger where tres = 'gres/gpu'"
    assert queried(sql, write("jobs", HEADER + left + later), as_of="2025-03-01") == [("estimated", 36000)]
