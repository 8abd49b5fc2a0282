import shlex

import pytest

from tests.support import PAWSEY, ROOT, read_table
from tresaudit.errors import TresauditError
from tresaudit.site.config import load_config
from tresaudit.site.policy import Policy, allowance_for, judge, judged_as, notes_on_policy, plugin_options
from tresaudit.site.policy.rules import GresLimit
from tresaudit.site.scontrol import read_saved
from tresaudit.site.snapshots import snapshot_of
from tresaudit.slurm.request import expect, parse_command
from tresaudit.slurm.tres import parse_tres
from tresaudit.tasks.explain import explain

POLICIES = load_config(ROOT / "docs/examples/pawsey.toml").policy
INSIDE = {"SLURM_JOB_ID": "1", "SLURM_JOB_PARTITION": "gpu"}


def inventory_of(capture):
    return read_saved(capture / f"scontrol-{kind}.txt" for kind in ("node", "partition", "config")).inventory


INVENTORY = inventory_of(PAWSEY[-1])


def verdict(line, env=None, script="", policies=POLICIES, inventory=INVENTORY):
    argv = [*shlex.split(line), "x"]
    submission = parse_command(argv, env, lambda path: f"#!/bin/sh\n{script}", plugin_options=plugin_options(policies))
    return judge(policies, inventory, submission.components[0], env or {})


def broken(*args, **options):
    return [ruling.rule for ruling in verdict(*args, **options).rulings if ruling.outcome == "refused"]


@pytest.mark.parametrize("capture", PAWSEY, ids=lambda path: path.name)
def test_verdicts_and_resources_are_the_real_filters(capture):
    rules = {"explicit-cpu": "cpus", "explicit-memory": "memory", "filter-gap": "memory", "no-gpu": "gpu-required"}
    rules |= {"tmp-limit": "gres-limit", "power-not-exclusive": "options"}
    faults = {row["name"]: row["fault"] for row in read_table(capture / "truth.tsv")}
    asked = {row["JobID"]: parse_tres(row["ReqTRES"]) for row in read_table(capture / "sacct-wide.psv", "|")}
    inventory, compared = inventory_of(capture), 0
    for case in read_table(capture / "verdicts.tsv"):
        options = {"script": case["script"].replace("\\n", "\n"), "inventory": inventory}
        refused = broken(case["command"], **options)
        rule = rules.get(faults[case["name"] + "-bypassed"])
        assert bool(refused) == bool(rule), case
        assert all(name.endswith(rule) for name in refused), case
        # Only 26.05 shows DefMemPerGPU in ReqTRES. The lab's acceptance partition has a default memory of its own.
        if not rule and case["filtered_job"] and "26.05" in capture.name and "acceptance" not in case["name"]:
            request = verdict(case["command"], **options).request
            expected, recorded = expect(request), asked[case["filtered_job"]]
            memory = expected.mem_mib or (request.mem_per_cpu or 0) * (expected.min_cpus or 0)
            memory = memory or (request.mem_per_node or 0) * recorded["node"]
            claims = {**expected.requested, "cpu": expected.min_cpus, "mem": memory}
            claims = {tres: count for tres, count in claims.items() if count}
            assert claims.items() <= recorded.items(), case
            compared += len(claims)
    assert compared > 50 or "26.05" not in capture.name


def test_allowances():
    gpu, work = (allowance_for(POLICIES, INVENTORY, name) for name in ("gpu", "work"))
    assert (gpu.req_cpus_per_gpu(), gpu.req_cpus_per_gpu(2), gpu.alloc_cpus_per_gpu) == (8, 16, 16)
    assert (gpu.mem_per_gpu, gpu.gres_limits) == (29440, {"gres/tmp": 2604 << 30})
    assert gpu.exclusive_gres == {"gres/gpu": 8, "gres/tmp": 3500 << 30}
    assert (work.mem_per_thread, work.node_cpus, work.req_cpus_per_gpu()) == (920, 256, None)


@pytest.mark.parametrize(
    ("line", "env", "rules"),
    [
        ("srun -c4 --gpu-power-cap 400", INSIDE, []),
        ("srun --mem=1G --gres=tmp:3000G", INSIDE, ["memory", "gres-limit"]),
        ("srun --gpu-srange=1-2", {**INSIDE, "SLURM_JOB_PARTITION": "work"}, ["refused-options"]),
        ("sbatch -c4", INSIDE, ["cpus", "gpu-required"]),
        ("sbatch -p gpu -G1 --mem-per-cpu=0 --cpus-per-gpu=0 --gpu-power-cap=0", None, []),
        ("sbatch -p gpu --exclusive=mcs", None, ["gpu-required"]),
        ("sbatch -p work,gpu -G1 --tres-per-task=cpu=2", None, ["cpus"]),
    ],
)
def test_rules(line, env, rules):
    assert broken(line, env) == rules


@pytest.mark.parametrize(
    ("constraints", "partition"),
    [
        ("work,x,gpu", "gpu"),
        ("gpu&debug&(a|b)", "gpu-dev"),
        ("copy", "copy"),
        ("gpu", "acceptance"),
        ("gpu|work", "acceptance"),
    ],
)
def test_constraints_name_the_partition(constraints, partition):
    assert judged_as(POLICIES, "acceptance", constraints, None) == partition


@pytest.mark.parametrize("line", ["sbatch -p nowhere", "sbatch -p acceptance -C gpu,highmem"])
def test_an_undescribed_partition_is_an_error(line):
    with pytest.raises(TresauditError, match="is not described"):
        verdict(line)


def test_another_sites_rules(write):
    text = f"""
        [[policy]]
        cluster = "elsewhere"
        partitions = ["*"]
        require_gpu = true
        [[policy]]
        cluster = "{INVENTORY.cluster}"
        partitions = ["gpu*"]
        cores_per_gpu = 4
        mem_per_gpu = "10G"
        gres_limits = [{{ gres = "gpu", max = 2 }}, {{ gres = "tmp", reserve_per_other_gpu = "1T" }}]
    """
    policies = load_config(write("site.toml", text)).policy
    request = verdict("sbatch -p gpu-dev -G2", policies=policies).request
    assert (request.cpus_per_gpu, request.mem_per_gpu) == (4, 10240)
    assert broken("sbatch -p gpu --gres=gpu:3,tmp:1", policies=policies) == ["gres-limit", "gres-limit"]
    assert broken("sbatch -p work", policies=policies) == []


@pytest.mark.parametrize(("setting", "cause"), [("need_gpu = true", "need_gpu"), ('mem_per_gpu = "lots"', "lots")])
def test_bad_settings_are_named(write, setting, cause):
    with pytest.raises(TresauditError, match=cause):
        load_config(write("site.toml", f'[[policy]]\npartitions = ["a"]\n{setting}'))


def test_where_the_config_is_found(write, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    write("tresaudit/tresaudit.toml", '[[policy]]\npartitions = ["mine"]')
    assert load_config().policy == ()
    monkeypatch.delenv("TRESAUDIT_CONFIG")
    assert load_config().policy[0].partitions == ("mine",)


@pytest.mark.parametrize(
    ("options", "is_over"),
    [
        ("-N1 --gpus=6", True),
        ("-N2 --gpus=9", True),
        ("-N1-2 --gpus=9", True),
        ("-N1 -n8 --gpus-per-task=1", True),
        ("-N1 --ntasks-per-node=8 --gpus-per-task=1", True),
        ("-n2 --gpus=9", True),
        ("-n2 --gpus=8", False),
        ("-N2 --gpus=8", False),
        ("-N1-2 --gpus=8", False),
        ("--gpus=8", False),
        ("-n8 --gpus-per-task=1", False),
    ],
)
def test_a_limit_binds_gpus_that_cannot_be_spread_thinly_enough(options, is_over):
    policies = [Policy(("gpu",), gres_limits=(GresLimit("gpu", 4),))]
    assert broken(f"sbatch -p gpu {options}", policies=policies) == ["gres-limit"] * is_over


def test_partitions_can_be_listed_with_commas():
    policies = [Policy(("gpu-dev,gpu",), require_gpu=True)]
    assert broken("sbatch -p gpu", policies=policies) == ["gpu-required"]
    assert list(notes_on_policy(policies, [snapshot_of(INVENTORY)])) == []


@pytest.mark.parametrize(("cluster", "is_noted"), [(INVENTORY.cluster[:-1], True), ("elsewhere", False)])
def test_a_misspelt_cluster_does_not_accept_every_job_unsaid(cluster, is_noted):
    policies = [Policy(("gpu",), cluster, require_gpu=True)]
    notes = explain(["sbatch", "-p", "gpu", "--wrap", "true"], {}, policies, INVENTORY)["notes"]
    assert any(f"judges nothing by it: cluster {cluster}" in note for note in notes) == is_noted
