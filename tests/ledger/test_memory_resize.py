"""Since 26.05 a running job can give up memory. These rows are from 26.05.3, for jobs that began with 32G."""

import pytest

from tests.support import alarms, audited, queried, run

ROWS = """\
JobID|State|Submit|Start|End|NodeList|AllocTRES
171|RESIZING|T08:56|T08:56|T09:01|gpu03|billing=12,cpu=2,mem=8G,node=1
171.batch|COMPLETED|T08:57|T08:57|T09:06|gpu03|cpu=2,mem=32G,node=1
171.extern|COMPLETED|T08:57|T08:57|T09:06|gpu03|billing=18,cpu=2,mem=32G,node=1
171.0|COMPLETED|T08:57|T08:57|T09:01|gpu03|cpu=2,mem=32G,node=1
171.1|COMPLETED|T09:02|T09:02|T09:06|gpu03|cpu=2,mem=8G,node=1
172|RESIZING|T08:56|T08:56|T09:09|gpu[01-02]|billing=6,cpu=4,mem=8G,node=2
172.batch|COMPLETED|T09:04|T09:04|T09:14|gpu01|cpu=3,mem=24G,node=1
172.extern|COMPLETED|T09:04|T09:04|T09:14|gpu[01-02]|billing=12,cpu=4,mem=32G,node=2
172.0|COMPLETED|T09:05|T09:05|T09:09|gpu[01-02]|cpu=4,mem=32G,node=2
172.1|COMPLETED|T09:10|T09:10|T09:14|gpu[01-02]|cpu=4,mem=8G,node=2
171|COMPLETED|T09:01|T09:01|T09:06|gpu03|billing=12,cpu=2,mem=8G,node=1
172|COMPLETED|T09:09|T09:09|T09:14|gpu[01-02]|billing=6,cpu=4,mem=8G,node=2
""".replace("|T0", "|2026-09-02T06:0")
MEMORY = "select job_id, corrected_count, basis from ledger where tres = 'mem' and basis <> 'recorded' order by 1"


def without(*steps):
    return "".join(
        row for row in ROWS.splitlines(keepends=True) if row.partition("|")[0].partition(".")[2] not in steps
    )


@pytest.mark.parametrize(
    ("left_out", "basis"),
    [((), "proven"), (("extern",), "estimated"), (("extern", "0", "1"), "estimated")],
    ids=["every step", "no extern step", "only the batch step"],
)
def test_the_time_before_the_resize_gets_its_memory_back(write, left_out, basis):
    file = write("jobs", without(*left_out))
    bugs = {finding["bug_id"] for finding in alarms(audited(file)["findings"])}
    assert bugs == {"resize-overwrites-allocation", "memory-resize-charges-wait"}
    assert queried(MEMORY, file) == [("171", 32768, basis), ("172", 32768, "estimated")]


def test_the_wait_that_slurm_has_added_is_taken_off(write):
    seconds = "select recorded_s, corrected_s from ledger where tres = 'cpu' and job_id = '172' and state = 'RESIZING'"
    assert queried(seconds, write("jobs", ROWS)) == [(13, 5)]


@pytest.mark.parametrize(("stored", "bug"), [("32G", "resize-overwrites-allocation"), ("4G", None)])
def test_only_a_stored_count_that_fell_is_put_down_to_the_bug(write, tmp_path, stored, bug):
    audited(write("early", ROWS.replace("mem=8G", f"mem={stored}", 1)), store=tmp_path / "store")
    findings = audited(write("late", ROWS), store=tmp_path / "store", as_of="2026-09-03")["findings"]
    assert [finding["bug_id"] for finding in findings if finding["check_id"] == "record-changed"] == [bug]


def test_the_ticket_gives_up_memory_and_not_nodes(write):
    assert "update JobId=$SLURM_JOB_ID MinMemoryNode=4096;" in run("ticket", 172, "--from", write("jobs", ROWS)).stdout
