import shlex

import pytest

from tests.support import NEWEST, PAWSEY, ROOT, answer, described, refusal, run
from tresaudit.site.scontrol import read_saved
from tresaudit.tasks.explain import explain

POLICY = ["--config", ROOT / "docs/examples/pawsey.toml"]


def test_json_and_a_script_that_is_not_there():
    got = answer("explain", "--slurm-version", "22.05", "--", "sbatch", "-N2", "--gres=mps:51", "absent.sh")
    assert (got["valid"], got["tasks"], got["policy"]) == (True, 2, None)
    assert [got["expected"][level] for level in ("job", "batch")] == [{"gres/mps": 102}, {"gres/mps": 51}]
    assert got["scontrol"] == {"TresPerNode": "gres:mps:51"}
    assert "absent.sh" in got["notes"][0]


@pytest.mark.parametrize(("partition", "notes"), [("gpu", []), ("gpu,gpuu", ["the description has no partition gpuu"])])
def test_a_partition_that_is_not_described_is_noted(partition, notes):
    assert answer("explain", *described(PAWSEY[-1]), "--", "sbatch", "-p", partition, "--wrap=true")["notes"] == notes


@pytest.mark.parametrize(
    ("options", "allocated_by_22_05"),
    [("-N2 --mincpus=4", 8), ("--mincpus=6", 6), ("-n2 -c4 -N1 --mincpus=2", 8), ("-n3 --mincpus=4", 4)],
)
def test_the_least_cpus_of_each_node_count(options, allocated_by_22_05):
    assert answer("explain", "--", "sbatch", *options.split(), "--wrap=true")["min_cpus"] == allocated_by_22_05


def test_table_of_a_heterogeneous_script(write):
    script = write("job.sh", "#!/bin/sh\n#SBATCH -N2 --gres=gpu:2\n#SBATCH hetjob\n#SBATCH -G1\n")
    done = run("explain", "--", "sbatch", script)
    rows = [line.split() for line in done.stdout.splitlines() if line.startswith("gres/gpu")]
    assert (done.returncode, rows) == (0, [["gres/gpu", "4", "4", "2", "4"], ["gres/gpu", "1", "1", "1"]])


def test_a_refusal_states_the_allowance_and_verbose_traces():
    done = run("explain", *POLICY, *described(PAWSEY[-1]), "-v", "--", "srun", "-p", "gpu", "-G1", "-c4", "true")
    assert done.returncode == 1
    assert "--cpus-per-task cannot be used: each GPU brings 8 cores" in done.stdout
    assert "gpu-required passed" in done.stdout


def test_csv_of_a_line_that_slurm_refuses():
    done = run("explain", "--format", "csv", "srun --gres=gpu:1,mps:50 true")
    assert (done.returncode, done.stdout.splitlines()[1]) == (1, ",slurm,valid,false")


def test_what_cannot_be_explained():
    assert "not sbatch, srun or salloc" in refusal("explain", "--", "qsub", "job.sh")
    assert "--scontrol" in refusal("explain", *POLICY, "--", "srun", "true")


def test_the_nodes_description_settles_whole_nodes_and_what_cannot_fit():
    inventory = read_saved(described(NEWEST)[1::2]).inventory

    def explained(options):
        return explain(["sbatch", *shlex.split(options)], {}, inventory=inventory)

    whole = explained("-w gpu02 --exclusive --gres=gpu:1")["expected"]
    assert whole["job"] == {"gres/gpu": 4, "gres/gpu:a100": 4, "gres/tmp": 500 << 30}
    assert whole["step"] == {"gres/gpu": 1}
    assert explained("--exclusive --gres=gpu:1")["expected"]["job"] == {}
    assert [explained(f"-p a100 {o}")["valid"] for o in ("-G8", "-G9", "--gres=gpu:5")] == [True, False, False]


@pytest.mark.parametrize(
    ("release", "line", "expected"),
    [
        (None, "sbatch -p all -w gpu01,old1 -N2 --gres=gpu:1", {"untyped-gres-undercount": True}),
        (None, "sbatch -p all -N2 --gres=mps:30", {"untyped-gres-undercount": False}),
        ("23.02", "sbatch -p all -w gpu01,old1 --gres=gpu:1", {"untyped-gres-undercount": False}),
        ("22.05.8", "sbatch -p all -w gpu01,old1 -N2 --gres=gpu:1", {}),
        (None, "sbatch -p all -N2 -x old[1-2] --gres=gpu:1", {}),
        (None, "sbatch -p all -N2 --gres=gpu:a100:1", {}),
        (None, "sbatch -p all -N1 --gres=gpu:2", {}),
        (None, "sbatch -p all -N2", {}),
        (None, "sbatch -p a100 -N2 --gres=gpu:1", {}),
        (None, "sbatch -p a100 -G1 : -p cpu -n2", {"het-job-not-billed": True}),
        ("25.11", "sbatch -p gpu -G1 : -p cpu -n2", {"het-job-weighed-early": False}),
        ("25.11", "sbatch -p a100 -G1 : -p cpu -n2", {}),
        (None, "sbatch -p cpu -N2 --no-kill", {"resize-overwrites-allocation": False}),
        ("20.11.9", "sbatch -p cpu -n4 --threads-per-core=1 --mem-per-cpu=2G", {"step-memory-doubled": True}),
        ("22.05.8", "srun --jobid=1 --overlap --cpus-per-gpu=1 true", {"overlap-step-doubled": True}),
        ("22.05.8", "srun --jobid=1 --overlap --gres=gpu:1 --cpus-per-gpu=1 true", {}),
    ],
)
def test_the_bugs_that_a_line_would_meet(release, line, expected):
    version = ["--slurm-version", release] if release else []
    got = answer("explain", *described(NEWEST), *version, line)
    assert got["valid"]
    assert {bug["bug_id"]: bug["certain"] for bug in got["bugs"]} == expected


def test_a_bug_is_a_warning_and_needs_a_release():
    done = run("explain", "--slurm-version", "26.05", "sbatch -G1 : -n2")
    assert done.returncode == 0
    assert "Warning: the job will meet het-job-not-billed" in done.stdout
    assert answer("explain", "sbatch -G1 : -n2")["bugs"] == []
