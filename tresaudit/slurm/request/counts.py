"""The counts that a request determines. What depends on the scheduler's choice is left out."""

import msgspec

from tresaudit.slurm.gres import GPU, SHARED, gres_name, with_totals
from tresaudit.slurm.request.model import Counts, JobRequest


class Expected(msgspec.Struct, frozen=True):
    """GRES as accounting shows them: `gres/gpu` is the total, and a typed entry is part of it."""

    nodes: int | None
    tasks: int | None
    requested: Counts
    """In the job's ReqTRES."""
    job: Counts
    """In the job's AllocTRES."""
    batch: Counts
    step: Counts
    """Of the srun itself, or of one without options inside the job."""
    min_cpus: int | None
    mem_mib: int | None


def expect(request: JobRequest, node_gres: Counts | None = None) -> Expected:
    """`node_gres` is what each node has, if that is known: an exclusive job is given all of it."""
    nodes = node_count(request)
    tasks = task_count(request, nodes)
    job = step = gres_asked(request, nodes, tasks)
    first_node = job if nodes == 1 else _on_every_node(request, nodes, tasks)
    if request.exclusive and not request.is_step:
        shares = any(gres_name(tres) in SHARED for tres in request.gres)
        first_node = {} if shares else {k: n for k, n in (node_gres or {}).items() if gres_name(k) not in SHARED}
        job = {tres: count * nodes for tres, count in first_node.items()} if nodes else {}
    gpus = (step if request.is_step else job).get(GPU)
    least = nodes or least_nodes(request)
    return Expected(
        nodes,
        tasks,
        requested={} if request.is_step else _requested(request, least, tasks or task_count(request, least)),
        job={} if request.is_step else job,
        batch=first_node if request.command == "sbatch" else {},
        step=step,
        min_cpus=_min_cpus(request, tasks, step.get(GPU)),
        mem_mib=product(request.mem_per_node, nodes) or product(request.mem_per_gpu, gpus),
    )


def gres_asked(request: JobRequest, nodes: int | None, tasks: int | None) -> dict[str, int]:
    """The GRES that the request comes to on so many nodes with so many tasks, either of which may be unknown."""
    counts: dict[str, int | None] = {}
    for tres in request.gres:
        # Options that disagree, and sockets, leave the count to the scheduler.
        totals = set(_totals(request, tres, nodes, tasks))
        by_socket = tres in request.per_socket and tres not in request.per_node
        by_open_nodes = tres in request.per_node and not nodes
        counts[tres] = totals.pop() if len(totals) == 1 and not by_socket and not by_open_nodes else None
    if request.ntasks_per_gpu and tasks and not request.names_gpus:
        counts[GPU] = tasks // request.ntasks_per_gpu
    return _known(counts)


def least_nodes(request: JobRequest) -> int:
    if request.min_nodes:
        # Slurm gives up nodes that would have no task.
        return min(request.min_nodes, request.ntasks or request.min_nodes)
    by_tasks = -(-request.ntasks // request.ntasks_per_node) if request.ntasks and request.ntasks_per_node else 1
    return max(by_tasks, request.listed_nodes or 1)


def node_count(request: JobRequest) -> int | None:
    for tres, count in request.per_job.items():
        if tres in request.per_node:
            return count // request.per_node[tres] or None
    least = least_nodes(request)
    if least in (request.max_nodes, request.ntasks, sum(request.per_job.values())):
        return least
    can_spread = request.max_nodes or request.ntasks or request.per_job or request.ntasks_per_gpu
    return None if can_spread or request.is_step or "nodefile" in request.options else least


def task_count(request: JobRequest, nodes: int | None) -> int | None:
    if request.ntasks_per_gpu and request.names_gpus:
        # This overrides --ntasks.
        return product(request.ntasks_per_gpu, gres_asked(request, nodes, None).get(GPU))
    if request.ntasks or request.ntasks_per_gpu:
        return request.ntasks or product(request.ntasks_per_gpu, nodes)
    if request.per_task and (implied := implied_tasks(request)):
        return implied
    for tres, count in request.per_task.items():
        if tres in request.per_job:
            return request.per_job[tres] // count
        if tres in request.per_node:
            return product(request.per_node[tres] // count, nodes)
    if request.ntasks_per_node:
        return product(request.ntasks_per_node, nodes)
    return None if {"ntasks-per-socket", "ntasks-per-core"} & set(request.options) else nodes


def implied_tasks(request: JobRequest) -> int | None:
    """The tasks that Slurm multiplies a count per task by, before it looks at any other GRES option."""
    if request.ntasks or request.min_nodes != request.max_nodes or (request.is_step and not request.min_nodes):
        return request.ntasks
    if request.ntasks_per_node:
        return request.ntasks_per_node * (request.min_nodes or 1)
    return None if request.cpus_per_task else request.min_nodes


def _totals(request: JobRequest, tres: str, nodes: int | None, tasks: int | None) -> list[int]:
    per_node, per_task = request.per_node.get(tres), request.per_task.get(tres)
    return list(filter(None, [request.per_job.get(tres), product(per_node, nodes), product(per_task, tasks)]))


def _requested(request: JobRequest, nodes: int, tasks: int | None) -> Counts:
    """The largest total that any option comes to on the fewest nodes."""
    if not request.names_gpus and request.ntasks_per_gpu:
        return gres_asked(request, nodes, tasks)
    if "gpus-per-node" in request.options and "gpu" in request.options.get("gres", ""):
        return {}
    if not request.min_nodes and (request.ntasks or 0) % (request.ntasks_per_node or 1):
        return {}  # Slurm does not always count the last, partly filled node.
    sockets = (request.sockets_per_node or 1) * nodes
    return _known(
        {
            tres: max([*_totals(request, tres, nodes, tasks), request.per_socket.get(tres, 0) * sockets])
            for tres in request.gres
        }
    )


def _on_every_node(request: JobRequest, nodes: int | None, tasks: int | None) -> Counts:
    even = tasks and nodes and tasks in (nodes, product(request.ntasks_per_node, nodes))
    tasks_on_each = tasks // nodes if even and tasks and nodes else None
    return _known({t: request.per_node.get(t) or product(request.per_task.get(t), tasks_on_each) for t in request.gres})


def _min_cpus(request: JobRequest, tasks: int | None, gpus: int | None) -> int | None:
    if "overcommit" in request.options:
        return None
    by_nodes = None if request.is_step else product(request.least_cpus_per_node, least_nodes(request))
    by_gpus, by_tasks = product(request.cpus_per_gpu, gpus), product(request.cpus_per_task or 1, tasks)
    return max(filter(None, (by_nodes, by_gpus, by_tasks)), default=None)


def _known(counts: dict[str, int | None]) -> dict[str, int]:
    """With totals, but none for a GRES of which one type's count is open."""
    open_names = {gres_name(tres) for tres, count in counts.items() if not count}
    totals = with_totals({tres: count for tres, count in counts.items() if count})
    return {tres: count for tres, count in totals.items() if tres not in open_names}


def product(each: int | None, count: int | None) -> int | None:
    """None unless both are known."""
    return each * count if each and count else None
