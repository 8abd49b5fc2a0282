"""One component of a job, or one step: its options read as numbers."""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from tresaudit.common.text import shortened
from tresaudit.slurm.gres import GPU, gres_name, parse_count, parse_per_tres
from tresaudit.slurm.hostlist import count_hosts

T = TypeVar("T")
Counts = Mapping[str, int]

_MAX_INT = 2**31 - 1
_SHARING = ("", "exclusive", "allocation", "oversubscribe", "user", "mcs", "topo")


@dataclass(frozen=True)
class JobRequest:
    """None, or no entry, is "not asked". GRES are keyed like TRES (`gres/gpu`, `gres/gpu:a100`) and are disjoint."""

    command: str
    options: Mapping[str, str] = field(default_factory=dict)
    """The last value of each option by its long name, plugins' options included; empty for a flag."""
    min_nodes: int | None = None
    max_nodes: int | None = None
    listed_nodes: int | None = None
    """How many hosts --nodelist names."""
    ntasks: int | None = None
    ntasks_per_node: int | None = None
    ntasks_per_socket: int | None = None
    ntasks_per_gpu: int | None = None
    sockets_per_node: int | None = None
    cores_per_socket: int | None = None
    threads_per_core: int | None = None
    cpus_per_task: int | None = None
    cpus_per_gpu: int | None = None
    least_cpus_per_node: int | None = None
    mem_per_node: int | None = None
    """In MiB, like the next two. 0 is all of a node's memory."""
    mem_per_cpu: int | None = None
    mem_per_gpu: int | None = None
    per_job: Counts = field(default_factory=dict)
    per_node: Counts = field(default_factory=dict)
    per_socket: Counts = field(default_factory=dict)
    per_task: Counts = field(default_factory=dict)
    exclusive: bool = False
    """Whole nodes, which --exclusive=user and =mcs are not."""
    problems: tuple[str, ...] = ()
    """Why Slurm would refuse it."""

    @property
    def partitions(self) -> list[str]:
        return [name for name in self.options.get("partition", "").split(",") if name]

    @property
    def is_step(self) -> bool:
        """An srun inside an allocation."""
        return "jobid" in self.options

    @property
    def gres(self) -> list[str]:
        """Every GRES that an option names with a count above 0."""
        return list({**self.per_job, **self.per_node, **self.per_socket, **self.per_task})

    @property
    def names_gpus(self) -> bool:
        return GPU in map(gres_name, self.gres)

    @property
    def wants_gpus(self) -> bool:
        """With fewer tasks than --ntasks-per-gpu, Slurm complains but runs the job without a GPU."""
        return self.names_gpus or 0 < (self.ntasks_per_gpu or 0) <= (self.ntasks or _MAX_INT)


def build_request(command: str, options: Mapping[str, str], problems: Collection[str] = ()) -> JobRequest:
    """A value that cannot be read is a problem, and counts as not given."""
    found = list(problems)

    def read(name: str, parse: Callable[[str], T]) -> T | None:
        try:
            return parse(options[name]) if name in options else None
        except ValueError as error:
            found.append(f"invalid --{name}: {error}")
            return None

    def gres(*names: str) -> Counts:
        counts: dict[str, int] = {}
        for name in names:
            counts |= read(name, _gpus if name.startswith("gpus") else _gres) or {}
        return {tres: count for tres, count in counts.items() if count}

    min_nodes, max_nodes = read("nodes", _node_range) or (None, None)
    sockets, cores, threads = read("extra-node-info", _node_shape) or (None, None, None)
    one_thread = 1 if "nomultithread" in options.get("hint", "").split(",") else None
    task_cpus = re.search(r"(?:^|,)cpu[:=](\d{1,9})(?:,|$)", options.get("tres-per-task", ""), re.ASCII)
    tasks_per_gpu, tasks_per_tres = read("ntasks-per-gpu", _positive), read("ntasks-per-tres", _positive)
    return JobRequest(
        command,
        options,
        min_nodes=min_nodes,
        max_nodes=max_nodes,
        listed_nodes=read("nodelist", _listed),
        ntasks=read("ntasks", _positive),
        ntasks_per_node=read("ntasks-per-node", _positive),
        ntasks_per_socket=read("ntasks-per-socket", _positive),
        ntasks_per_gpu=tasks_per_gpu or tasks_per_tres,
        sockets_per_node=read("sockets-per-node", _least) or sockets,
        cores_per_socket=read("cores-per-socket", _least) or cores,
        threads_per_core=read("threads-per-core", _least) or threads or one_thread,
        cpus_per_task=read("cpus-per-task", _positive) or (int(task_cpus[1]) if task_cpus else None),
        cpus_per_gpu=read("cpus-per-gpu", _positive),
        least_cpus_per_node=read("mincpus", _number),
        mem_per_node=read("mem", parse_mib),
        mem_per_cpu=read("mem-per-cpu", parse_mib),
        mem_per_gpu=read("mem-per-gpu", parse_mib),
        per_job=gres("gpus"),
        per_node=gres("gpus-per-node", "gres"),
        per_socket=gres("gpus-per-socket"),
        per_task=gres("tres-per-task", "gpus-per-task"),
        exclusive=bool(read("exclusive", _is_whole_node)),
        problems=tuple(found),
    )


def parse_mib(text: str) -> int:
    """A size as --mem takes it: MiB, or with K, M, G or T. Raises ValueError."""
    found = re.fullmatch(r"(\d{1,15})(?:([KMGT])B?)?", text.upper(), re.ASCII)
    if not found:
        raise ValueError(f"{shortened(text)!r} is not a whole number with K, M, G or T")
    kib = int(found[1]) << 10 * "KMGT".index(found[2] or "M")
    return -(-kib // 1024)


def _number(text: str) -> int:
    count = parse_count(text.strip().removeprefix("+"))
    if count > _MAX_INT:
        raise ValueError(f"{text} is too large")
    return count


def _positive(text: str) -> int:
    if count := _number(text):
        return count
    raise ValueError("it must be at least 1")


def _least(text: str) -> int | None:
    """`4`, the lower end of `4-8`, or `*` for any."""
    return None if text in ("", "*") else _number(text.partition("-")[0])


def _node_shape(text: str) -> tuple[int | None, int | None, int | None]:
    sockets, cores, threads = [*map(_least, text.split(":")), None, None][:3]
    return sockets, cores, threads


def _node_range(text: str) -> tuple[int, int]:
    """`2`, `2-4`, or sizes to choose from: `2,4,8` and `2-8:2`."""
    sizes = [_number(size) for size in re.split("[-,]", text.partition(":")[0])]
    if "," not in text and sizes[0] > sizes[-1]:
        raise ValueError(f"the range {shortened(text)} runs backwards")
    return min(sizes), max(sizes)


def _listed(text: str) -> int | None:
    return count_hosts(",".join(text.replace(",", " ").split())) if text.strip() and "/" not in text else None


def _is_whole_node(text: str) -> bool:
    if text.lower() not in _SHARING:
        raise ValueError(f"{shortened(text)!r} is not user, mcs or topo")
    return text.lower() in ("", "exclusive", "allocation")


def _gres(text: str) -> Counts:
    return {} if text.lower() == "none" else parse_per_tres(text)


def _gpus(text: str) -> Counts:
    return parse_per_tres(",".join(f"gpu:{item}" for item in text.split(",") if item))
