import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import HEALTHY, read_table, read_text
from tresaudit.site.scontrol import describe
from tresaudit.slurm.gres import Gres, parse_gres, parse_per_tres
from tresaudit.slurm.scontrol import parse_billing_weights, parse_scontrol
from tresaudit.slurm.tres import parse_tres


@pytest.mark.parametrize("capture", HEALTHY, ids=lambda path: path.name)
def test_jobs_and_steps_agree_with_sacct(capture):
    text = read_text(capture / "scontrol-jobs.txt.zst") + read_text(capture / "scontrol-steps.txt.zst")
    shown = describe(text)
    assert len(shown.jobs) == len(re.findall("^JobId=", text, re.M))
    assert len(shown.steps) == len(re.findall("^StepId=", text, re.M))
    rows = read_table(capture / "sacct-wide.psv", "|")
    ids = [row["JobID"] for row in rows]
    held = {row["JobID"]: parse_tres(row["AllocTRES"]) for row in rows if ids.count(row["JobID"]) == 1}
    running = [job for job in shown.jobs if job.job_id in held and job.fields["JobState"] == "RUNNING"]
    assert len(running) > 200
    for job in running:
        assert job.alloc_tres == held[job.job_id]
        if batch := held.get(f"{job.job_id}.batch"):
            share = job.share_on(job.fields["BatchHost"]).counts
            for tres in "gres/gpu", "gres/mps", "gres/shard":
                assert share.get(tres) == batch.get(tres), job.job_id
    numbered = [step for step in shown.steps if step.tres and f"{step.job_id}.{step.step}" in held]
    assert len(numbered) > 100
    assert all(step.tres == held[f"{step.job_id}.{step.step}"] for step in numbered)


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("gpu:a100:4(S:0-1),tmp:1k", [Gres("gres/gpu:a100", 4), Gres("gres/tmp", 1024)]),
        (
            "gpu:1g.10gb:2(IDX:1,3),gpu:v100:0(IDX:)",
            [Gres("gres/gpu:1g.10gb", 2, (1, 3)), Gres("gres/gpu:v100", 0, ())],
        ),
        ("shard:3(0/8,3/8)", [Gres("gres/shard", 3, (1,))]),
        ("tmp(CNT:5)", [Gres("gres/tmp", 5)]),
        ("gpu:(null):2(IDX:0-1)", [Gres("gres/gpu", 2, (0, 1))]),
        ("io:lustre:no_consume:4", [Gres("gres/io:lustre", 4, None, True)]),
        ("(null)", []),
    ],
)
def test_gres_notations(text, entries):
    assert parse_gres(text) == entries


@pytest.mark.parametrize("text", ["gpu:a100:2", "gres:gpu:a100:2", "gres/gpu:a100:2", "cpu=2,gres/gpu:a100=2"])
def test_every_spelling_of_tres_per(text):
    assert parse_per_tres(text) == {"gres/gpu:a100": 2}


def test_absurd_indices_are_refused():
    with pytest.raises(ValueError, match="below 4096"):
        parse_gres("gpu:1(IDX:0-999999999)")


def test_billing_weights():
    weights = parse_billing_weights("CPU=1.0,Mem=0.25G,GRES/gpu:A100=8,license/x=.5")
    assert weights == {"cpu": 1, "mem": 0.25 / 1024, "gres/gpu:a100": 8, "license/x": 0.5}


@pytest.mark.parametrize("gap", [" ", "\n   "])
def test_users_text_is_not_taken_for_fields(gap):
    lines = ["JobId=7 JobName=a TRES=cpu=9", "UserId=u(1)", "NodeList=n1", "TRES=cpu=1", "Command=x Nodes=z GRES=gpu:9"]
    (job,) = describe(gap.join([*lines, "WorkDir=/a b", "TresPerJob=gres:gpu:2"])).jobs
    assert (job.fields["JobName"], job.fields["WorkDir"]) == ("a TRES=cpu=9", "/a b")
    assert (job.alloc_tres, job.shares, job.per_tres) == ({"cpu": 1}, (), {"TresPerJob": {"gres/gpu": 2}})


def test_other_text_is_refused_but_an_empty_queue_is_not():
    assert parse_scontrol("No jobs in the system\n").records == []
    with pytest.raises(ValueError, match="no node, partition"):
        parse_scontrol("JobID|State\n1|FAILED\n")


KEYS = "NodeName PartitionName JobId StepId CPUTot RealMemory ThreadsPerCore TotalNodes Nodes Gres GRES TRES JobName"
KEYS += " TRESBillingWeights JobDefaults DefMemPerCPU TresPerNode JOB_GRES"
FIELDS = st.tuples(
    st.sampled_from(KEYS.split()),
    st.sampled_from(["=", " = "]),
    st.just("1") | st.text("019²gpu:=,-[]()/IDX.", max_size=10),
    st.sampled_from([" ", "\n", "\n  "]),
)


@given(st.lists(FIELDS.map("".join) | st.text(max_size=4), max_size=10).map("".join))
def test_any_text_is_read_or_refused(text):
    with suppress(ValueError):
        shown = describe(text)
        assert len(shown.jobs) <= text.count("JobId=")
