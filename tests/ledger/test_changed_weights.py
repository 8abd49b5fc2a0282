"""Slurm keeps no old weights, so a description can be of other prices than those that a job was billed by."""

import pytest

from tests.support import queried

HEADER = "JobID|Cluster|Partition|State|Submit|Start|End|ReqTRES|AllocTRES\n"
TIMES = "2025-01-10T00:00:00|2025-01-10T00:00:00|2025-01-10T10:00:00"
BEFORE_THE_JOB, AFTER_THE_JOB = "2025-01-01", "2025-02-01"


def corrected_billing(write, requested, allocated, described_on):
    """Of a job of 10 CPUs, for which the described weights give 20."""
    cluster = f"""Configuration data as of {described_on}T00:00:00
ClusterName = lab
PriorityFlags = (null)
PartitionName=cheap Nodes=n1 TotalNodes=1 TRESBillingWeights=CPU=2
"""
    jobs = write("jobs", f"{HEADER}1|lab|cheap|COMPLETED|{TIMES}|{requested}|{allocated}\n")
    return queried("select billing from corrected_jobs", jobs, scontrol=[write("cluster", cluster)])[0][0]


@pytest.mark.parametrize("described_on", [BEFORE_THE_JOB, AFTER_THE_JOB])
def test_a_request_that_was_priced_for_another_partition_sets_no_charge(write, described_on):
    assert corrected_billing(write, "billing=100,cpu=10", "billing=10,cpu=10", described_on) == 10


@pytest.mark.parametrize(
    ("requested", "described_on", "billing"),
    [
        ("cpu=10", AFTER_THE_JOB, None),
        ("cpu=10", BEFORE_THE_JOB, 20),
        ("billing=20,cpu=10", AFTER_THE_JOB, 20),
    ],
)
def test_a_partition_that_was_free_is_not_charged_afterwards(write, requested, described_on, billing):
    assert corrected_billing(write, requested, "cpu=10", described_on) == billing
