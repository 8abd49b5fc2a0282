"""The jobs that a cluster can run, and the combinations that it must refuse."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from tresaudit.bugs.exposure import typed_and_untyped
from tresaudit.slurm.gres import GPU, SHARED
from tresaudit.slurm.hostlist import fold_hosts
from tresaudit.slurm.request import Expected, JobRequest, expect, parse_command
from tresaudit.tasks.probe.target import Target

MPS, SHARD = SHARED
TASKS_PER_GPU = 2
_MEM_PER_GPU = "--mem-per-gpu=256"


@dataclass(frozen=True)
class Trial:
    name: str
    command: list[str] = field(default_factory=list)
    """Without the job's name, its output and its script."""
    env: Mapping[str, str] = field(default_factory=dict)
    has_step: bool = True
    shrinks: bool = False
    """Whether its script gives up all nodes but one."""
    must_be_refused: bool = False
    skipped: str | None = None
    """Why the cluster cannot run it."""

    @property
    def is_job(self) -> bool:
        return not (self.skipped or self.must_be_refused)

    @property
    def components(self) -> int:
        """Those of a heterogeneous job are alike."""
        return self.command.count(":") + 1

    def request(self, target: Target) -> JobRequest:
        request = parse_command([*self.command, "task.sh"], self.env, version=target.version).components[0]
        return replace(request, exclusive=target.inventory.partitions[target.partition].whole_nodes)

    def expected(self, target: Target) -> Expected:
        return expect(self.request(target))


def plan(target: Target) -> list[Trial]:
    types = {tres for host in target.slots for tres in target.inventory.nodes[host].typed()}
    commonest, *others = sorted(types, key=lambda tres: (-len(target.holding(tres)), tres)) or [""]
    trials = [*_shared(target), *_gpus(target, GPU)]
    trials += _gpus(target, commonest) if commonest else [Trial("typed", skipped="no GPU has a type")]
    trials += [next(_gpus(target, tres)) for tres in others]
    known_to_go_wrong = [_resize(target), _heterogeneous(target), _typed_and_untyped(target)]
    return [*trials, *_tasks_per_gpu(target), *known_to_go_wrong, *_refusals(target)]


def cost(target: Target, trials: list[Trial]) -> dict[str, int]:
    """At most, with every job running for its whole minute."""
    jobs = [trial for trial in trials if trial.is_job]
    components = [(job.request(target), job.expected(target)) for job in jobs for _ in range(job.components)]
    largest = max(node.gpus for node in target.holding(GPU).values())
    return {
        "jobs": len(jobs),
        "node_minutes": sum(request.min_nodes or 1 for request, _ in components),
        "gpu_minutes": sum(_most_gpus(request, expected, largest) for request, expected in components),
    }


def _most_gpus(request: JobRequest, expected: Expected, largest: int) -> int:
    """MPS and shards keep one GPU of each node from other jobs."""
    each_node = largest if request.wants_gpus or request.exclusive else 1
    return expected.job.get(GPU) or each_node * (request.min_nodes or 1)


def _trial(target: Target, name: str, line: str, tres: str = GPU, lacking: str | None = None) -> Trial:
    """Only --gres=gpu works without cons_tres."""
    is_plain = re.fullmatch(r"sbatch( -N\d+| --nodelist=\S+| --gres=gpu:\S+)*", line)
    if not is_plain and not target.inventory.schedules_by_tres:
        lacking = "SelectType is not select/cons_tres"
    if lacking:
        return Trial(name, skipped=lacking)
    limits = target.limits
    place = {"partition": target.partition, "account": limits.account, "qos": limits.qos}
    members, usable = target.inventory.partitions[target.partition].nodes, target.holding(tres)
    nodes = target.inventory.nodes
    others = [host for host in members if host not in usable and host in nodes and nodes[host].gres.get(tres)]
    place |= {"reservation": limits.reservation, "exclude": fold_hosts(others)}
    return Trial(name, [*line.split(), "--time=1", *(f"--{key}={value}" for key, value in place.items() if value)])


def _nodes(target: Target, tres: str) -> int:
    return min(2 if target.allows_two_nodes else 1, len(target.holding(tres)))


def _shared(target: Target) -> Iterator[Trial]:
    for name, tres, wanted in ("mps-job", MPS, 49), ("mps-step", MPS, 51), ("shard", SHARD, 2):
        short = tres.removeprefix("gres/")
        if not (nodes := target.holding(tres).values()):
            yield Trial(name, skipped=f"no node that may be used has {short}")
            continue
        # A job's share of a node comes from one GPU.
        count = max(1, min(wanted, *(node.gres[tres] // node.gpus for node in nodes)))
        trial = _trial(target, name, f"sbatch -N{_nodes(target, tres)} --gres={short}:{count}", tres)
        yield replace(trial, has_step=name != "mps-job")
    if len(target.holding(MPS)) == 1:
        yield Trial("mps-two-nodes", skipped="only one node that may be used has mps")


def _gpus(target: Target, tres: str) -> Iterator[Trial]:
    kind = tres.partition(":")[2]
    of = f"{kind}:" if kind else ""
    nodes, gpus, pool = _nodes(target, tres), target.fewest(tres), target.holding(tres).values()
    cpus = min(node.usable_cpus or 1 for node in pool)
    few_cpus = f"a node has fewer CPUs than its {gpus} GPUs" if cpus < gpus else None
    is_uneven = len({node.sockets for node in pool}) > 1 or any(node.gres[tres] % (node.sockets or 1) for node in pool)
    each_socket = max(1, gpus // max(node.sockets or 1 for node in pool))
    everything = (
        f"-N{nodes} -n{nodes} --gpus={of}{nodes * gpus} --gpus-per-node={of}{gpus} --gpus-per-task={of}{gpus}"
        f" --cpus-per-gpu=1 {_MEM_PER_GPU} --gpu-bind=closest --gpu-freq=medium"
    )
    for option, line, lacking in (
        ("gres", f"-N{nodes} --gres=gpu:{of}{gpus}", None),
        # One GPU fewer than the nodes could give, so that the nodes' shares differ.
        ("gpus", f"-N{nodes} --gpus={of}{max(nodes, nodes * gpus - 1)}", None),
        ("gpus-per-node", f"-N{nodes} --gpus-per-node={of}{gpus}", None),
        (
            "gpus-per-socket",
            f"-N{nodes} --sockets-per-node=1 --gpus-per-socket={of}{each_socket}",
            "the nodes' sockets are unequal in number or in GPUs" if is_uneven else None,
        ),
        ("gpus-per-task", f"-N{nodes} -n{nodes} --gpus-per-task={of}{gpus}", None),
        (
            "tres-per-task",
            f"-N{nodes} -n{nodes} --tres-per-task="
            + (f"{tres}=1" if target.version >= (23, 11) else f"{tres.replace('/', ':')}:1"),
            "Slurm has --tres-per-task from 23.02" if target.version < (23, 2) else None,
        ),
        ("cpus-per-gpu", f"-N1 --gpus={of}1 --cpus-per-gpu={min(2, cpus)}", None),
        ("mem-per-gpu", f"-N1 --gpus={of}{min(2, gpus)} {_MEM_PER_GPU}", None),
        ("gpu-bind", f"-N1 --gpus={of}1 --gpu-bind=closest", None),
        ("gpu-freq", f"-N1 --gpus={of}1 --gpu-freq=medium", None),
        ("all-options", everything, few_cpus),
    ):
        yield _trial(target, f"{kind or 'untyped'}-{option}", f"sbatch {line}", tres, lacking)


def _tasks_per_gpu(target: Target) -> Iterator[Trial]:
    cpus = min((node.usable_cpus or 1) // (node.threads_per_core or 1) for node in target.holding(GPU).values())
    gpus, each = min(2, target.fewest(GPU), cpus // TASKS_PER_GPU), str(TASKS_PER_GPU)
    lacking = None if gpus else f"a node has fewer than {each} cores"
    for name, line, variable in (
        ("srun", f"srun -N1 --gpus={gpus} --ntasks-per-gpu={each}", None),
        ("srun-tasks", f"srun -N1 -n{gpus * TASKS_PER_GPU} --ntasks-per-gpu={each}", None),
        ("sbatch", f"sbatch -N{_nodes(target, GPU)} --gres=gpu:{gpus} --ntasks-per-gpu={each}", None),
        ("sbatch-tres", f"sbatch -N1 --gres=gpu:{gpus} --ntasks-per-tres={each}", None),
        ("environment", f"srun -N1 --gpus={gpus}", "SLURM_NTASKS_PER_GPU"),
        ("environment-tres", f"srun -N1 --gpus={gpus}", "SLURM_NTASKS_PER_TRES"),
    ):
        trial = _trial(target, f"tasks-per-gpu-{name}", line, lacking=lacking)
        yield replace(trial, env={variable: each} if variable else {})
    if gpus == 1:
        yield Trial("tasks-on-two-gpus", skipped="too few GPUs or cores may be used on the smallest node")


def _resize(target: Target) -> Trial:
    lacking = _lacks_two_nodes(target)
    if "disable_job_shrink" in target.config.get("SchedulerParameters", "").lower():
        lacking = "SchedulerParameters has disable_job_shrink"
    trial = _trial(target, "resize", "sbatch -N2 --gres=gpu:1", lacking=lacking)
    # A job that met two bugs at once would show neither clearly.
    typed, untyped = typed_and_untyped(target.holding(GPU)).get(GPU, ([], []))
    if typed and len(alike := max(typed, untyped, key=len)) > 1 and not lacking:
        trial = _trial(target, "resize", f"sbatch -N2 --nodelist={fold_hosts(alike[:2])} --gres=gpu:1")
    return replace(trial, shrinks=True)


def _heterogeneous(target: Target) -> Trial:
    lacking = _lacks_two_nodes(target)
    if target.config.get("SchedulerType", "sched/backfill") != "sched/backfill":
        lacking = "only sched/backfill starts heterogeneous jobs"
    trial = _trial(target, "heterogeneous", "sbatch -N1 --gres=gpu:1", lacking=lacking)
    return trial if trial.skipped else replace(trial, command=[*trial.command, ":", *trial.command[1:]], has_step=False)


def _typed_and_untyped(target: Target) -> Trial:
    name = "typed-and-untyped"
    if hosts := typed_and_untyped(target.holding(GPU)).get(GPU):
        typed, untyped = hosts
        line = f"sbatch -N2 --nodelist={typed[0]},{untyped[0]} --gres=gpu:1"
        return _trial(target, name, line, lacking=_lacks_two_nodes(target))
    lacking, nodes = "the nodes that may be used do not mix typed and untyped GPUs", target.inventory.nodes
    for other, partition in target.inventory.partitions.items():
        if GPU in typed_and_untyped({host: nodes[host] for host in partition.nodes if host in nodes}):
            return Trial(name, skipped=f"{lacking}; probe all of partition {other}, which does")
    return Trial(name, skipped=lacking)


def _lacks_two_nodes(target: Target) -> str | None:
    if not target.allows_two_nodes:
        return "the partition has MaxNodes=1"
    return "only one GPU node may be used" if _nodes(target, GPU) < 2 else None


def _refusals(target: Target) -> Iterator[Trial]:
    """Each has a GPU, so that only the combination can be the reason."""
    lines = {
        "gpus-per-task": "--ntasks-per-gpu=2 --gpus=1 --gpus-per-task=1",
        "gpus-per-socket": "--ntasks-per-gpu=2 --gpus=1 --gpus-per-socket=1 --sockets-per-node=1",
        "ntasks-per-node": "--ntasks-per-gpu=2 --gpus=1 --ntasks-per-node=2",
        "ntasks-per-tres": "--ntasks-per-gpu=2 --gpus=1 --ntasks-per-tres=3",
    }
    lines |= {
        f"gpu-and-{name}": f"--gres=gpu:1,{name}:1" for name in ("mps", "shard") if target.holding(f"gres/{name}")
    }
    for name, options in lines.items():
        for command in "sbatch", "srun":
            trial = _trial(target, f"refuse-{command}-{name}", f"{command} --test-only {options}")
            yield replace(trial, must_be_refused=True)
