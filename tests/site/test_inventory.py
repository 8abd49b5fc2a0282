import os
import re
import time
from datetime import UTC, datetime

import msgspec
import pytest

from tests.support import HEALTHY, NEWEST, PAWSEY, run
from tresaudit.common.programs import Unavailable, ask
from tresaudit.errors import TresauditError
from tresaudit.site.inventory import Inventory, Node, with_hostfile
from tresaudit.site.scontrol import ask_live, describe, read_saved


def files(capture):
    return [capture / f"scontrol-{kind}.txt" for kind in ("node", "partition", "config")]


@pytest.mark.parametrize("capture", HEALTHY, ids=lambda path: path.name)
def test_every_release_describes_the_same_cluster(capture):
    inventory = read_saved(files(capture)).inventory
    gres = {"gres/gpu": 2, "gres/gpu:v100": 2, "gres/shard": 8, "gres/shard:v100": 8}
    assert inventory.nodes["gpu03"] == Node(gres, 16, 2, 2, 64000, address="head")
    assert inventory.slots["mig01"] == 7
    assert inventory.default_partition == "gpu"
    assert inventory.partitions["gpu"].billing_weights == {"cpu": 1, "mem": 0.25 / 1024, "gres/gpu": 8}
    assert [inventory.default("defaults", key) for key in ("DefMemPerGPU", "DefMemPerCPU")] == [500, 1000]
    assert "gres/mps:a100" in inventory.tracked_tres
    assert inventory.taken_at.tzinfo is UTC
    assert msgspec.json.decode(msgspec.json.encode(inventory), type=Inventory) == inventory


def test_one_file_as_pasted_from_a_terminal(write):
    text = "".join(f"[root@head ~]# scontrol show x\n{path.read_text()}" for path in files(NEWEST))
    pasted = write("all.txt", "\ufeff" + text.replace("\n", "\r\n\r\n"))
    assert read_saved([pasted]) == read_saved(files(NEWEST))


def test_what_is_not_one_clusters_description_is_refused(write):
    other = write("other.txt", "ClusterName = other\n")
    for paths, cause in (
        ([NEWEST / "slurm.conf"], "node .*save the whole output"),
        ([NEWEST / "scontrol-jobs.txt.zst"], "decompress"),
        ([PAWSEY[0] / "scontrol-config.txt", other], "one cluster at a time"),
    ):
        with pytest.raises(TresauditError, match=cause):
            read_saved(paths)


def test_a_hostfile_adds_only_what_scontrol_lacks():
    inventory = with_hostfile(read_saved(files(NEWEST)).inventory, {"gpu01": 1, "new": 2})
    assert (inventory.slots["gpu01"], inventory.nodes["new"]) == (4, Node({"gres/gpu": 2}))


def test_init_describes_the_live_cluster(lab_env):
    done = run("init", "-", env=lab_env)
    assert re.search(r"# Cluster lab, Slurm [\d.]+: 9 nodes and 6 partitions", done.stdout), done.stderr
    assert '#partitions = ["a100"]' in done.stdout


def test_live_scontrol_and_oneliner(lab, lab_env, monkeypatch):
    for name, value in lab_env.items():
        monkeypatch.setenv(name, value)
    job_id = lab.submit("a b", "sbatch -p a100 -N2 --gres=gpu:2 --wrap 'sleep 60'")
    lab.until("the job to start", lambda: lab.states(job_id) == {"RUNNING"})
    live = ask_live(jobs=True)
    assert live.inventory.nodes == read_saved(files(NEWEST)).inventory.nodes
    assert abs(datetime.now(UTC) - live.inventory.taken_at).total_seconds() < 300
    (job,) = live.jobs
    assert (job.job_id, job.share_on("gpu02").gpu_indices) == (job_id, {0, 1})
    assert abs(int(job.fields["SubmitTime"]) - time.time()) < 300
    flat = describe("".join(ask(["scontrol", "-odd", "show", kind], 30) for kind in ("node", "partition", "job")))
    assert (flat.inventory.nodes, flat.inventory.partitions) == (live.inventory.nodes, live.inventory.partitions)
    assert [(j.fields["JobName"], j.shares, j.per_tres) for j in flat.jobs] == [("a b", job.shares, job.per_tres)]


def test_scontrol_failing_hanging_or_absent(write, tmp_path, monkeypatch):
    assert "tests reach only the lab" in ask_live().reason
    write("scontrol", "#!/bin/sh\nexec sleep 30\n").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    assert "no answer" in ask_live(timeout_s=0.1).reason
    monkeypatch.setenv("PATH", str(tmp_path / "empty"))
    assert ask_live() == Unavailable("scontrol is not on PATH")


@pytest.mark.parametrize(("complaint", "is_described"), [("Invalid job id specified", True), ("Timed out", False)])
def test_a_controller_that_has_only_arrays_is_described(write, tmp_path, monkeypatch, complaint, is_described):
    script = f"""#!/bin/sh
case "$*" in
*step) echo "slurm_get_job_steps error: {complaint}" >&2; exit 1;;
*node) echo "NodeName=n1 CPUTot=8 RealMemory=1 ThreadsPerCore=1";;
esac
"""
    write("scontrol", script).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    live = ask_live(jobs=True)
    assert list(live.inventory.nodes) == ["n1"] if is_described else complaint in live.reason
