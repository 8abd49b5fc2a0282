"""The checks of use, on jobs that really used CPU time and memory."""

import pytest

from tests.support import CAMPUS, alarms, audited, slurm_errors

CHECKS = {"cpu-time-lost", "step-suspended-too-long", "usage-overflowed", "usage-total-below-maximum"}


@pytest.mark.parametrize("capture", CAMPUS, ids=lambda capture: capture.name)
def test_only_the_timestamps_that_slurm_wrote_for_suspended_are_found(capture):
    result = audited(capture / "sacct-all.psv.zst")
    assert "skipped" not in {check["status"] for check in result["checks"] if check["check_id"] in CHECKS}
    found = {(f["bug_id"], f["job_id"]) for f in alarms(result["findings"]) if f["check_id"] in CHECKS}
    assert found == {("step-suspended-timestamp", job) for job in slurm_errors(capture, "step-suspended")} != set()
