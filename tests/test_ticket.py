import re

import pytest

from tests.support import DATA, ID_USED_TWICE, NEWEST, answer, audited, described, read_text, refusal, run

HEADER = "JobID|JobName|User|Account|QOS|Reservation|Partition|State|NNodes|NodeList|ReqTRES|AllocTRES|SubmitLine\n"


def ticket(*args):
    done = run("ticket", *args)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def command_for(job, capture=NEWEST, export="sacct-text.psv"):
    return ticket(job, "--from", capture / export).splitlines()[-1]


def test_it_has_what_schedmd_needs_and_is_the_same_from_a_store(tmp_path):
    text = ticket("48", "--from", NEWEST / "sacct-text.psv", *described(NEWEST))
    for fact in (
        "Slurm 26.05.3",
        "Expected 2 (from ReqTRES); recorded 1.",
        "|billing=2,cpu=2,gres/gpu=2,mem=2000M,node=2|billing=2,cpu=2,gres/gpu:a100=1,gres/gpu=1,mem=2000M,node=2\n",
        "AccountingStorageTRES=cpu,mem,",
        "NodeName=old1 CPUs=8 Sockets=1 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=32000 Gres=gpu:2,mps:200\n",
        "sbatch --partition=all --nodelist=gpu01,old1 --nodes=2 --gres=gpu:1 --wrap 'srun true'\n",
    ):
        assert fact in text
    assert not re.search(r"\bbob\b|biology|/srv/lab|mixed-typed-and-untyped-nodes|matlab", text)
    audited(NEWEST / "sacct-text.psv", store=tmp_path, scontrol=described(NEWEST)[1::2])
    assert ticket("48", "--store", tmp_path) == text


def test_the_command_meets_the_same_bug():
    for job, bug_id in ("48", "untyped-gres-undercount"), ("122", "het-job-not-billed"):
        assert [bug["bug_id"] for bug in answer("explain", *described(NEWEST), command_for(job))["bugs"]] == [bug_id]


def test_the_command_repeats_a_resize_and_needs_no_submit_line():
    resized = command_for("135", DATA / "22.05-healthy")
    assert "--nodes=2 --gres=gpu:2 " in resized
    assert "scontrol update JobId=$SLURM_JOB_ID NumNodes=1" in resized
    assert "--nodes=2 --ntasks=2 --mem=1000M --gres=gpu:1 " in command_for("48", export="sacct-wide.psv")


def test_no_private_word_gets_through(write):
    line = (
        "/home/zorro/bin/sbatch -J quasar -A acme -q vip --reservation=gala -p acme-gpu -w acme[1-2] -N2 -C tuned"
        " -L sekrit@host:1 --gres=gpu:2 -o /home/zorro/out --mail-user=z@example.org /home/zorro/run.sh --mem=hush"
    )
    counts = "cpu=2,gres/gpu={},license/sekrit@host=1,node=2"
    job = f"7|quasar|zorro|acme|vip|gala|acme-gpu|COMPLETED|2|acme[1-2]|{counts.format(4)}|{counts.format(3)}|{line}"
    step = "7.0|nebula||||||COMPLETED|1|acme3||cpu=1,gres/gpu=4,node=1|srun -J nebula -G4 /home/zorro/a.out hush"
    records = write("jobs.psv", f"{HEADER}{job}\n{step}\n")
    description = "".join(read_text(path) for path in described(NEWEST)[1::2])
    renamed = {"old1": "acme1", "old2": "acme2", "old[": "acme[", "Name=all": "Name=acme-gpu", "matlab": "sekrit@host"}
    for ours, theirs in (renamed | {"Features=(null)": "Features=tuned"}).items():
        description = description.replace(ours, theirs)
    expect = write("expect.toml", '[[expect]]\njob = "7"\ntres = "gres/gpu"\nallocated = 9\n')
    text = ticket("7", "--from", records, "--scontrol", write("cluster.txt", description), "--expect", expect)
    assert not re.findall("zorro|quasar|nebula|acme|vip|gala|tuned|sekrit|hush|example|/home|/srv|/tmp/", text)
    assert "NodeName=node-[1-2] CPUs=8 " in text
    assert "Expected 9; recorded 3." in text
    assert text.endswith("--nodes=2 --gres=gpu:2 --wrap 'srun --gpus=4 true'\n")


@pytest.mark.parametrize(("job", "cause"), [("99999", "no job 99999"), ("48,13", "more than one job")])
def test_refusals(job, cause):
    assert cause in refusal("ticket", job, "--from", NEWEST / "sacct-text.psv")


def test_a_node_named_for_an_erased_user_gets_an_alias(write, tmp_path):
    job = "7|x|zorro|acme|vip||gpu|COMPLETED|1|zorro1|cpu=1,gres/gpu=2,node=1|cpu=1,gres/gpu=1,node=1|sbatch -G2 a.sh"
    audited(write("jobs.psv", f"{HEADER}{job}\n"), store=tmp_path / "store")
    assert run("prune", "--store", tmp_path / "store", "--user", "zorro").returncode == 0
    text = ticket("7", "--store", tmp_path / "store")
    assert "|node-1|" in text
    assert "zorro" not in text


@pytest.mark.parametrize("end", ["2025-01-03T10:00:00", "Unknown"], ids=["ended", "a runaway"])
def test_it_is_of_the_latest_job_that_had_the_id(write, end):
    jobs = write("jobs", ID_USED_TWICE.replace("2025-01-03T10:00:00", end))
    latest = run("ticket", "7", "--from", jobs)
    assert (re.findall("cpu=.", latest.stdout), "an earlier one with -E" in latest.stderr) == (["cpu=3"], True)
    assert re.findall("cpu=.", ticket("7", "--from", jobs, "-E", "2025-06-01")) == ["cpu=1", "cpu=2"]


def test_a_job_that_was_requeued_after_a_long_suspension_is_one_job(write):
    jobs = write("jobs", ID_USED_TWICE.replace("COMPLETED|2025-01-01T09", "COMPLETED|2025-01-03T09"))
    assert re.findall("cpu=.", ticket("7", "--from", jobs, "-E", "2025-06-01")) == ["cpu=1", "cpu=2"]


def test_steps_that_another_cluster_has_under_the_id_are_not_the_jobs(write):
    jobs = write("jobs", "JobID|Cluster|State|AllocTRES\n7|a|COMPLETED|cpu=1\n7.0|b|COMPLETED|cpu=2\n")
    assert "choose one with -M" in refusal("ticket", "7", "--from", jobs)
    assert re.findall("cpu=.", ticket("7", "--from", jobs, "-M", "a")) == ["cpu=1"]
