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


CLUSTER = """Configuration data as of 2025-01-01T00:00:00
ClusterName = lab
NodeName=g1 CPUTot=8 RealMemory=1000 ThreadsPerCore=1 Gres=gpu:4
PartitionName=gpu Nodes=g1 TotalNodes=1
"""
JOB = """JobID|Cluster|Partition|State|Submit|Start|End|AllocTRES|SubmitLine
1|lab|gpu|COMPLETED|2025-03-01T07:00:00|2025-03-01T08:00:00|2025-03-01T09:00:00|gres/gpu=1,mem=500M|srun --qos=high a
"""


@pytest.mark.parametrize(
    ("table", "unknown"),
    [
        ('partitions = ["gpu,cpu", "g*"]', ["partition cpu."]),
        ('partitions = ["gpu"]\ngres_limits = [{ gres = "gpus" }, { gres = "gpu" }]', ["GRES gpus."]),
        ('partitions = ["work"]\ncluster = "other"', []),
    ],
)
def test_a_name_that_the_cluster_lacks_is_noted(write, table, unknown):
    config, cluster = write("config", f"[[policy]]\n{table}"), write("cluster", CLUSTER)
    notes = audited(write("jobs", JOB), config=config, scontrol=[cluster])["summary"]["notes"]
    assert [note.rpartition(": ")[2] for note in notes if "policy" in note] == unknown


@pytest.mark.parametrize(("option", "is_noted"), [("--exlusive", True), ("--exclusive", False), ("--gpu-mode", False)])
def test_an_option_that_is_nearly_one_of_slurms_is_noted(write, option, is_noted):
    config = write("config", f'[[policy]]\npartitions = ["gpu"]\nrefused_options = ["{option}"]')
    notes = audited(write("jobs", JOB), config=config, scontrol=[write("cluster", CLUSTER)])["summary"]["notes"]
    assert any("Slurm's own is --exclusive" in note for note in notes) == is_noted


@pytest.mark.parametrize(
    ("strict", "lenient"),
    [('refused_options = ["--qos"]', 'refused_options = ["--nice"]'), ("mem_per_gpu = 100", "mem_per_gpu = 900")],
)
def test_what_rests_on_a_command_line_is_resolved_only_with_it(write, tmp_path, strict, lenient):
    config = f'[store]\nsubmit_lines = false\n[[policy]]\npartitions = ["gpu"]\n{strict}'

    def audit(records, config=config):
        options = {"config": write("config", config), "scontrol": [write("cluster", CLUSTER)]}
        summary = audited(write("jobs", records), store=tmp_path / "store", only="policy-violated", **options)[
            "summary"
        ]
        return summary["new"], summary["resolved"]

    assert audit(JOB) == (1, 0)
    assert audit(JOB.replace("|SubmitLine", "").replace("|srun --qos=high a", "")) == (0, 0)
    assert audit(JOB, config.replace(strict, lenient)) == (0, 1)


@pytest.mark.parametrize(
    "rule", ["cores_per_gpu = 2\nrefuse_cpu_requests = true", "mem_per_gpu = 100\nrefuse_memory_requests = true"]
)
def test_a_rule_that_is_removed_resolves_its_findings_without_a_command_line(write, tmp_path, rule):
    records = JOB.replace("|SubmitLine", "").replace("mem=500M|srun --qos=high a", "cpu=4,mem=500M")
    for rules, counts in (rule, (1, 0)), ("", (0, 1)):
        config = write("config", f'[[policy]]\npartitions = ["gpu"]\nrequire_gpu = true\n{rules}')
        options = {"config": config, "scontrol": [write("cluster", CLUSTER)], "only": "policy-violated"}
        summary = audited(write("jobs", records), store=tmp_path / "store", **options)["summary"]
        assert (summary["new"], summary["resolved"]) == counts
