import re
import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import DATA, read_table, read_text
from tresaudit.site.scontrol import describe
from tresaudit.slurm.request import NEWEST, expect, parse_command, parse_version, read_submit_line, scontrol_fields
from tresaudit.slurm.tres import parse_tres

CAPTURES = sorted(path.parent for path in DATA.glob("*/submissions.tsv"))
FIELD = re.compile(r"Tres[A-Z]\w+|\w+PerTres|NtasksPerTRES")
# What workload.py wrote into the scripts, which the captures do not keep.
DIRECTIVES = {
    "directives-only": "#SBATCH -p a100\n#SBATCH -N2 --gres=gpu:a100:2\n#SBATCH --mem=8G",
    "directives-overridden": "#SBATCH -p a100 --gres=gpu:4",
    "directives-exclusive": "#SBATCH -p a100 --exclusive",
}
CHANGED_AFTER_SUBMISSION = {"resize", "node-fail-no-kill", "updated-while-pending"}
REFUSED_BY_THE_CLUSTER = re.compile("Requested node|cli_filter")


def parse(line, env=None, script=None, version=NEWEST):
    return parse_command(shlex.split(line), env, lambda path: script, version)


def submissions(capture):
    version = parse_version(capture.name[:5])
    for job in read_table(capture / "submissions.tsv"):
        env = dict(pair.split("=", 1) for pair in job["env"].split())
        yield job, parse(job["command"], env, "#!/bin/sh\n" + DIRECTIVES.get(job["name"], ""), version), version


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda path: path.name)
def test_refuses_what_slurm_refused(capture):
    for job, submission, _ in submissions(capture):
        refused = not job["job_id"] and job["rc"] != "0" and not REFUSED_BY_THE_CLUSTER.search(job["message"])
        assert bool(submission.problems) == refused, job


@pytest.mark.parametrize("capture", CAPTURES, ids=lambda path: path.name)
def test_counts_and_fields_are_those_that_slurm_recorded(capture):
    rows = {row["JobID"]: row for row in read_table(capture / "sacct-wide.psv", "|")}
    shown = {job.job_id: job for job in describe(read_text(capture / "scontrol-jobs.txt.zst")).jobs}
    steps = {row["JobID"]: row["SubmitLine"] for row in step_lines(capture)}
    truth = read_table(capture / "truth.tsv") if (capture / "truth.tsv").exists() else []
    left_out = CHANGED_AFTER_SUBMISSION | {
        row["name"] for row in truth if "faulty" in capture.name and row["fault"] != "none"
    }
    left_out |= {row["name"] for row in read_table(DATA / "slurm-errors.tsv") if row["capture"] == capture.name}
    ids = [job["job_id"] for job in read_table(capture / "submissions.tsv")]
    compared = 0
    for job, submission, version in submissions(capture):
        rewritten = job["name"].endswith("-filtered") or job["name"].startswith("cpus-in-directive")
        if job["name"] in left_out or rewritten or not job["job_id"] or ids.count(job["job_id"]) > 1:
            continue
        for index, request in enumerate(submission.components):
            job_id = job["job_id"] + (f"+{index}" if len(submission.components) > 1 else "")
            expected = expect(request)
            claims = [("", "ReqTRES", expected.requested), ("", "AllocTRES", expected.job)]
            claims += [(".batch", "AllocTRES", expected.batch)]
            claims += [("", "AllocTRES", {"node": expected.nodes, "mem": expected.mem_mib})]
            if request.command == "srun" or re.match("srun (sleep|true)", steps.get(f"{job_id}.0", "")):
                claims += [(".0", "AllocTRES", expected.step)]
                if expected.tasks and f"{job_id}.0" in rows:
                    assert rows[f"{job_id}.0"]["NTasks"] == str(expected.tasks), job
            for suffix, column, counts in claims:
                if recorded := parse_tres(rows.get(job_id + suffix, {}).get(column, "")):
                    counts = {tres: count for tres, count in counts.items() if count}
                    assert {tres: recorded.get(tres) for tres in counts} == counts, (job, suffix, column)
                    compared += len(counts)
            if job_id in shown and " -p defaults " not in job["command"] and "pawsey" not in capture.name:
                printed = {key: value for key, value in shown[job_id].fields.items() if FIELD.fullmatch(key)}
                assert scontrol_fields(request, version) == printed, job
    assert compared >= (400 if "healthy" in capture.name else 10)


def step_lines(capture):
    """Rows of the raw capture, whose delimiter no text holds."""
    header, *lines = re.split(r"\n(?=\d[^\n^]*\^~\^)", read_text(capture / "sacct-raw.txt.zst").rstrip("\n"))
    return [dict(zip(header.split("^~^"), line.split("^~^"), strict=True)) for line in lines]


@pytest.mark.parametrize("capture", [path for path in CAPTURES if "faulty" not in path.name], ids=lambda p: p.name)
def test_a_submit_line_claims_only_what_was_typed(capture):
    typed = {job["job_id"]: job for job in read_table(capture / "submissions.tsv")}
    rows = [row for row in step_lines(capture) if row["JobID"] in typed and row["SubmitLine"]]
    with_gres = 0
    for row in rows:
        real = parse(typed[row["JobID"]]["command"]).components[0]
        claimed = read_submit_line(row["SubmitLine"], row["JobName"]).components[0]
        assert set(claimed.options) <= set(real.options), row["SubmitLine"]
        assert (claimed.per_job, claimed.per_node, claimed.per_task) == (real.per_job, real.per_node, real.per_task)
        with_gres += bool(claimed.gres)
    assert with_gres > 40


@pytest.mark.parametrize(
    ("line", "name", "gres"),
    [
        ("/usr/bin/sbatch --gres gpu:2 job.sh --gres=gpu:8", None, {"gres/gpu": 2}),
        ("sbatch --gres=gpu:2 --wrap srun --gres=gpu:1 a", None, {}),
        ("sbatch --gres=gpu:2 --wrap echo hello", None, {"gres/gpu": 2}),
        ("sbatch --wrap echo --gres=gpu:8", None, {}),
        ("sbatch --comment=try --gres=gpu:8 job.sh", None, {}),
        ("sbatch --gres=gpu:1 -J a b --gres=gpu:2 job.sh", None, {}),
        ("sbatch --gres=gpu:1 -J a b --gres=gpu:2 job.sh", "a b", {"gres/gpu": 2}),
        ("sbatch --gres=gpu:1 -J a b --gres=gpu:2 job.sh", "a", {"gres/gpu": 1}),
        ("sbatch --job-name=a --gres=gpu:2 job.sh", "a --gres=gpu:2", {}),
        ("sbatch --gpus-per-node=1 --plugin x --gres=gpu:2 job.sh", None, {}),
        ("sbatch --plugin=x --gres=gpu:2 job.sh", None, {"gres/gpu": 2}),
        ("sbatch --gres=gpu:1 -A  --gres=gpu:2 job.sh", None, {"gres/gpu": 2}),
        ("srun -lK1 --gpus-per-n=a100:2 a.out", None, {"gres/gpu:a100": 2}),
    ],
)
def test_submit_lines_in_doubt(line, name, gres):
    assert read_submit_line(line, name).components[0].per_node == gres


def test_submit_line_components():
    components = read_submit_line("srun -G1 a -G4 : -G2 b").components
    assert [request.per_job for request in components] == [{"gres/gpu": 1}, {"gres/gpu": 2}]
    assert len(read_submit_line("sbatch -G1 job.sh : -G2").components) == 1
    assert read_submit_line("python portal.py") is None


@pytest.mark.parametrize(
    ("line", "job", "batch", "tasks"),
    [
        ("sbatch -N2 --gres=mps:51", {"gres/mps": 102}, {"gres/mps": 51}, 2),
        ("sbatch --gres=tmp:2KB", {"gres/tmp": 2000}, {"gres/tmp": 2000}, 1),
        ("sbatch -N1-2 --gres=gpu:1", {}, {"gres/gpu": 1}, None),
        ("sbatch -N2 -n1 --gres=gpu:1", {"gres/gpu": 1}, {"gres/gpu": 1}, 1),
        ("sbatch -N2 -G3", {"gres/gpu": 3}, {}, 2),
        ("sbatch -N2 --ntasks-per-node=2 --gpus-per-task=2", {"gres/gpu": 8}, {"gres/gpu": 4}, 4),
        ("sbatch -N1 --gres=gpu:1 --exclusive", {}, {}, 1),
        ("sbatch -N1 --gres=gpu:1 --exclusive=user", {"gres/gpu": 1}, {"gres/gpu": 1}, 1),
        ("sbatch -N1 --gres=gpu:1 --exclusive=topo", {"gres/gpu": 1}, {"gres/gpu": 1}, 1),
        ("srun -N1 -n2 -G2 --ntasks-per-gpu=2 x", {"gres/gpu": 2}, {}, 4),
        ("sbatch -n1 --ntasks-per-gpu=2", {}, {}, 1),
        ("salloc -n6 --ntasks-per-gpu=2", {"gres/gpu": 3}, {}, 6),
    ],
)
def test_counts(line, job, batch, tasks):
    expected = expect(parse(line).components[0])
    assert (expected.job, expected.batch, expected.tasks) == (job, batch, tasks)


def test_line_beats_environment_beats_directives():
    script = "#!/bin/sh\n# note\n\n#SBATCH -J 'a b' --gres=gpu:1 # --gres=gpu:9\n#SBATCH -N2\ndate\n#SBATCH -N4\n"
    for options, env, gpus in (
        ("", {}, 2),
        ("", {"SBATCH_GRES": "gpu:2", "SLURM_GRES": "gpu:7"}, 4),
        ("--gres=gpu:3", {"SBATCH_GRES": "gpu:2"}, 6),
    ):
        assert expect(parse(f"sbatch {options} job.sh -N8", env, script).components[0]).job == {"gres/gpu": gpus}


def test_only_srun_reads_tasks_per_gpu_from_the_environment():
    env = {"SLURM_NTASKS_PER_GPU": "2"}
    assert [parse(f"{name} -G2 x", env).components[0].ntasks_per_gpu for name in ("srun", "sbatch")] == [2, None]


def test_a_step_may_take_less_than_it_inherits():
    submission = parse("srun -N1 -n1 --gpus-per-task=3 x", {"SLURM_JOB_ID": "7", "SLURM_GPUS_PER_NODE": "4"})
    assert (submission.problems, expect(submission.components[0]).job) == ([], {})


def test_heterogeneous_script():
    submission = parse("sbatch job.sh", script="#!/bin/sh\n#SBATCH -G1\n#SBATCH hetjob\n#SBATCH -G2 -N3\n")
    assert [request.per_job["gres/gpu"] for request in submission.components] == [1, 2]
    assert submission.problems == ["component 1: 2 gpu per job is fewer than one for each of 3 nodes"]


@pytest.mark.parametrize(
    ("line", "script", "cause"),
    [
        ("sbatch --gpu=2", None, "ambiguous"),
        ("sbatch --gpus", None, "needs a value"),
        ("sbatch --gpus=99999999999999999999999", None, "too large"),
        ("sbatch -w n[1-999999999]", None, "more than"),
        ("sbatch --mem=1G --mem-per-cpu=1G", None, "mutually exclusive"),
        ("sbatch --gres=gpu:1 --gpus-per-node=1", None, "mutually exclusive"),
        ("sbatch --gres=gpu:1,gpu:a100:1", None, "with and without a type"),
        ("sbatch --gres=GPU:1", None, "lower case"),
        ("sbatch -n2 --tres-per-task=cpu=0", None, "at least 1 cpu"),
        ("sbatch --gres=gpu:1 --gres-flags=allow-task-sharing", None, "only for srun"),
        ("sbatch --gres=shard:2 --gres-flags=one-task-per-sharing", None, "in --tres-per-task"),
        ("sbatch -G3 --gpus-per-node=2", None, "not a multiple"),
        ("sbatch --gpus-per-task=1", None, "number of tasks"),
        ("sbatch -N1 -G2 --gpus-per-task=1", None, "--ntasks=2"),
        ("sbatch -N1 -n4 --gres=gpu:1 --gpus-per-task=1", None, "comes to 4"),
        ("sbatch -N1 -n8 -G2 --ntasks-per-gpu=2", None, "4 tasks"),
        ("sbatch -N2 -n1 -G4 --gpus-per-node=2", None, "--nodes=2"),
        ("sbatch -N1 -n4 --ntasks-per-node=2", None, "more than the 2"),
        ("sbatch --wrap true job.sh", None, "--wrap"),
        ("srun -G1", None, "program"),
        ("sbatch job.sh", "#!/bin/sh\r\n#SBATCH -G1\r\n", "DOS line breaks"),
        ("sbatch job.sh", "\ufeff#!/bin/sh\n", "byte order mark"),
        ("sbatch job.sh", "#!/bin/sh\n#SBATCH -J 'a\n", "line 2"),
        ("sbatch job.sh", "#!/bin/sh\n#SBATCH -J a b\n", "'b'"),
    ],
)
def test_refusals_name_the_cause(line, script, cause):
    assert cause in parse(line, script=script).problems[0]


def test_22_05_refuses_too_few_tasks_for_a_node_s_gpus():
    def problems(line):
        return parse_command(line.split(), version=(22, 5)).problems

    assert "--ntasks=2" in problems("sbatch -N1 --gres=gpu:2 --gpus-per-task=1")[0]
    assert not problems("sbatch -N2 -n3 --gres=gpu:2 --gpus-per-task=1")


OPTIONS = "-N -n -G -c -B -w -J --gres= --gpus-per-task= --gpus-per-node= --gpus-per-socket= --ntasks-per-gpu= --mem="
OPTIONS += " --ntasks-per-node= --tres-per-task= --sockets-per-node= --exclusive= --wrap= --gpu-freq= -- - : --g"
VALUES = st.sampled_from(["0", "1", "2", "3", "1-2", "gpu:2", "a100:1", "cpu=2", ""]) | st.text(
    "0129:,-=()kgpu *²", max_size=8
)
WORDS = st.lists(st.builds(str.__add__, st.sampled_from(OPTIONS.split()), VALUES) | st.text(max_size=5), max_size=7)


@given(st.sampled_from(["sbatch", "srun", "salloc"]), WORDS, WORDS)
def test_any_words_give_an_answer(command, words, directives):
    submission = parse_command([command, *words], {}, lambda path: "#!/bin/sh\n#SBATCH " + " ".join(directives))
    for request in (*submission.components, *read_submit_line(" ".join([command, *words]), "a b").components):
        expected = expect(request)
        assert all(count > 0 for count in expected.job.values())
        assert all(scontrol_fields(request).values())


def test_23_02_takes_only_colons_in_tres_per_task():
    """As a running 23.02.8 answers."""
    refused = {"gres:gpu:1": False, "gres:gpu:a100:1": False, "gres:gpu=1": True, "gres/gpu:1": True}
    lines = {value: f"sbatch -n2 --tres-per-task={value} --wrap true" for value in refused}
    assert {value: bool(parse(line, version=(23, 2)).problems) for value, line in lines.items()} == refused
