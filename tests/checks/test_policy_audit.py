"""The example policy against the jobs that went through, and around, the real filter."""

import pytest

from tests.support import PAWSEY, ROOT, alarms, audited, described, read_table

RULES = {
    "explicit-cpu": {"cpus"},
    "explicit-memory": {"memory"},
    "filter-gap": {"memory"},
    "no-gpu": {"gpu-required"},
    "tmp-limit": {"gres-limit"},
}
BY_NAME = {
    "power-shared-bypassed": {"exclusive-options"},
    "power-on-work-bypassed": {"refused-options"},
    # Without the filter, --mem=0 gives more than DefMemPerCPU for each of the node's CPUs.
    "work-mem-zero-bypassed": {"memory"},
}


@pytest.mark.parametrize("capture", PAWSEY, ids=lambda capture: capture.name)
def test_each_job_breaks_just_the_rule_that_it_was_made_to_break(capture):
    config = ROOT / "docs/examples/pawsey.toml"
    findings = alarms(audited(capture / "sacct-text.psv", config=config, scontrol=described(capture)[1::2])["findings"])
    truth = read_table(capture / "truth.tsv")
    broken = {job["name"]: {f["rule"] for f in findings if f["job_id"] == job["job_id"]} for job in truth}
    assert broken == {job["name"]: BY_NAME.get(job["name"]) or RULES.get(job["fault"], set()) for job in truth}
    assert {finding["check_id"] for finding in findings} == {"policy-violated"}
