import pytest

from tests.support import HEALTHY, NEWEST, PAWSEY, described
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs
from tresaudit.site.inventory import Inventory
from tresaudit.tasks.probe.judge import misplaced_tasks
from tresaudit.tasks.probe.plan import cost, plan
from tresaudit.tasks.probe.target import ProbeLimits, find_target


def target(capture=NEWEST, edit=("", ""), inputs=None, **limits):
    text = "\n".join(path.read_text() for path in described(capture)[1::2])
    return find_target(text.replace(*edit), inputs or Inputs(), ProbeLimits(**limits))


def lines(target):
    return {trial.name: trial.skipped or " ".join(trial.command) for trial in plan(target)}


@pytest.mark.parametrize("capture", HEALTHY + PAWSEY, ids=lambda capture: capture.name)
def test_the_model_accepts_the_jobs_and_refuses_the_rest(capture):
    cluster = target(capture)
    trials = [trial for trial in plan(cluster) if not trial.skipped]
    assert [bool(trial.request(cluster).problems) for trial in trials] == [trial.must_be_refused for trial in trials]
    assert all(trial.expected(cluster).requested for trial in trials if trial.is_job)
    assert cost(cluster, trials)["jobs"] > 10


def test_jobs_are_sized_to_the_smallest_node():
    assert "-N2 --gres=gpu:2 " in lines(target())["untyped-gres"]
    assert "-N2 --gres=gpu:4 " in lines(target(partition="a100"))["untyped-gres"]
    assert "-N1 --gres=gpu:3 " in lines(target(num_nodes=1, num_gpus=3))["untyped-gres"]


def test_no_job_is_wider_than_the_partition_allows():
    planned = lines(target(edit=("MaxNodes=UNLIMITED", "MaxNodes=1"), partition="all"))
    assert not [line for line in planned.values() if "-N2" in line]
    assert planned["resize"] == planned["typed-and-untyped"] == "the partition has MaxNodes=1"


def test_node_filters_keep_jobs_off_the_other_nodes(write):
    chosen = lines(target(inputs=Inputs(include=["gpu02:0,1,2"])))["untyped-gres"]
    assert "-N1 --gres=gpu:3 " in chosen
    assert chosen.endswith("--exclude=gpu[01,03],mig01")
    listed = Inputs(hostfile=write("hosts", "gpu01 slots=1\ngpu03 slots=2\n"), exclude=["gpu03"])
    assert target(inputs=listed).slots == {"gpu01": 1}


def test_what_the_cluster_cannot_do_is_skipped_with_the_reason():
    assert "sockets" in lines(target())["untyped-gpus-per-socket"]
    assert "has shard" in lines(target(partition="a100"))["shard"]
    assert "too few GPUs" in lines(target(num_gpus=1))["tasks-on-two-gpus"]
    linear = lines(target(edit=("select/cons_tres", "select/linear")))
    assert "cons_tres" in linear["untyped-gpus"]
    assert linear["untyped-gres"].startswith("sbatch")


def test_the_trials_for_known_bugs():
    mixed = lines(target(partition="all"))
    assert mixed["typed-and-untyped"].startswith("sbatch -N2 --nodelist=gpu01,old1 --gres=gpu:1 ")
    assert mixed["resize"].startswith("sbatch -N2 --nodelist=gpu[01-02] --gres=gpu:1 ")
    assert mixed["heterogeneous"].count("--partition=all") == 2
    assert "probe all of partition all" in lines(target())["typed-and-untyped"]
    one_node = lines(target(num_nodes=1))
    assert one_node["resize"] == one_node["heterogeneous"] == "only one GPU node may be used"
    assert "sched/backfill" in lines(target(edit=("sched/backfill", "sched/builtin")))["heterogeneous"]
    assert "disable_job_shrink" in lines(target(edit=("bf_interval", "disable_job_shrink,bf_interval")))["resize"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"partition": "cpu"}, "no GPU node"),
        ({"partition": "nonesuch"}, "no partition"),
        ({"edit": (" State=", " State=DRAIN+")}, "in service"),
        ({"inputs": Inputs(exclude=["gpu[01-03]@mig01@old[1-2]"])}, "nothing was selected"),
        ({"inputs": Inputs(include=["gpu01"]), "num_gpus": 1}, "cannot be combined"),
    ],
)
def test_refusals(options, cause):
    with pytest.raises(TresauditError, match=cause):
        target(**options)


CONSTRAINED = Inventory(config={"TaskPlugin": "task/affinity,task/cgroup", "ConstrainDevices": "yes"})


@pytest.mark.parametrize(
    ("seen", "inventory", "found"),
    [
        ("a 0;a 0;a 1;a 1", Inventory(), None),
        ("a 0;a 0;b 0;b 0", Inventory(), None),
        ("a 0;a 0;a 0;a 0", CONSTRAINED, None),
        ("a 0;a 0;a 0;a 0", Inventory(), "4 on a with GPU 0"),
        ("a 0;a 0;a 0;a 1", CONSTRAINED, "3 on a with GPU 0; 1 on a with GPU 1"),
        ("a 0,1;a 0,1;b 0,1;b 0,1", CONSTRAINED, "2 on a with GPU 0,1; 2 on b with GPU 0,1"),
        ("a ;a ;b ;b ", Inventory(), "2 on a with GPU unset; 2 on b with GPU unset"),
        ("a 0;a 0", Inventory(), "2 on a with GPU 0"),
    ],
)
def test_two_tasks_on_each_of_two_gpus(seen, inventory, found):
    assert misplaced_tasks(seen.split(";"), 4, 2, inventory) == found


@pytest.mark.parametrize(("release", "spelt"), [("23.02.8", "gres:gpu:1"), ("23.11.0", "gres/gpu=1")])
def test_tres_per_task_is_spelt_as_the_release_takes_it(release, spelt):
    assert f"--tres-per-task={spelt} " in lines(target(edit=("26.05.3", release)))["untyped-tres-per-task"]


def test_nodes_that_scontrol_hides_are_named_when_none_is_left():
    text = "\n".join(path.read_text() for path in described(NEWEST)[1::2])
    with pytest.raises(TresauditError, match="hides nodes such as cloud1"):
        find_target(f"{text}\nPartitionName=burst TotalNodes=2 Nodes=cloud[1-2]\n", Inputs(), ProbeLimits("burst"))
