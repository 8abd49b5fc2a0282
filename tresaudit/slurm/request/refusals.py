"""The combinations of options that Slurm refuses on any cluster."""

import re
from collections.abc import Iterator

from tresaudit.common.text import shortened
from tresaudit.slurm.gres import GPU, SHARED, gres_name
from tresaudit.slurm.request.counts import implied_tasks, least_nodes, node_count, task_count
from tresaudit.slurm.request.model import JobRequest
from tresaudit.slurm.request.options import Version

MEMORY_OPTIONS = ("mem", "mem-per-cpu", "mem-per-gpu")
_BINDING = re.compile(r"(verbose,)?(closest|none|(single|per_task):\d+|(map|mask)(_gpu)?:.+)|verbose", re.IGNORECASE)
_FREQUENCY = re.compile(r"((\w+=)?(\d+|low|medium|highm1|high|verbose)(,|$))+", re.IGNORECASE)


def refusals(request: JobRequest, version: Version) -> Iterator[str]:
    yield from _spellings(request, version)
    yield from _conflicts(request, version)
    yield from _tasks_per_gpu(request)
    yield from _kinds(request)
    # A step inherits counts from its job, which need not divide evenly into its own.
    for tres in [] if request.is_step else request.gres:
        yield from _arithmetic(request, tres, version)


def _spellings(request: JobRequest, version: Version) -> Iterator[str]:
    options = request.options
    for name, pattern in ("gpu-bind", _BINDING), ("gpu-freq", _FREQUENCY):
        if name in options and not pattern.fullmatch(options[name]):
            yield f"invalid --{name}: {shortened(options[name])!r}"
    for name, value in ("cores-per-socket", request.cores_per_socket), ("threads-per-core", request.threads_per_core):
        if name in options and not value:
            yield f"invalid --{name}: it must be at least 1"
    for item in options["gres"].split(",") if options.get("gres", "none").lower() != "none" else ():
        if not item or re.match("(?i:gpu|mps|shard)(?<!gpu)(?<!mps)(?<!shard)(:|$)", item):
            yield f"invalid --gres: {item!r} is not NAME[:TYPE][:COUNT], with the name in lower case"
        elif "=" in item and version < (23, 11):
            yield f"invalid --gres: write {item.replace('=', ':')}"
    if version < (23, 11) and re.search("(^|,)gres(/|:[^,]*=)", options.get("tres-per-task", "")):
        yield "invalid --tres-per-task: before 23.11, write gres:NAME[:TYPE]:COUNT"


def _conflicts(request: JobRequest, version: Version) -> Iterator[str]:
    options = request.options
    if len(memory := [f"--{name}" for name in MEMORY_OPTIONS if name in options]) > 1:
        yield f"{' and '.join(memory)} are mutually exclusive"
    if version >= (21, 8) and request.cpus_per_gpu and request.cpus_per_task:
        yield "--cpus-per-gpu and --cpus-per-task are mutually exclusive"
    for name, value, since in ("cpus", request.cpus_per_gpu, (23, 2)), ("mem", request.mem_per_gpu, (21, 8)):
        if value and version >= since and not request.wants_gpus and not request.is_step:
            yield f"--{name}-per-gpu needs a request for GPUs"
    if request.max_nodes and (request.listed_nodes or 0) > request.max_nodes and version < (23, 2):
        yield f"--nodelist names more hosts than --nodes={options['nodes']} allows"
    # srun warns and ignores --ntasks-per-node instead.
    room = (request.max_nodes or 0) * (request.ntasks_per_node or 0)
    if 0 < room < (request.ntasks or 0) and request.command != "srun":
        yield f"--ntasks={request.ntasks} is more than the {room} that --nodes and --ntasks-per-node allow"
    if version >= (26, 5) and "gpus-per-node" in options and "gpu" in options.get("gres", ""):
        yield "--gpus-per-node and --gres=gpu are mutually exclusive"
    per_task = options.get("tres-per-task", "")
    for name, tres in ("gpus-per-task", "gpu"), ("cpus-per-task", "cpu"):
        if name in options and tres in per_task:
            yield f"--{name} and --tres-per-task={tres} are mutually exclusive"
    if per_task and not all(item.startswith(("cpu", "gres", "license")) for item in per_task.split(",")):
        yield "--tres-per-task takes only cpu, gres/NAME and license/NAME"
    if re.search(r"\bcpu[=:]0+(,|$)", per_task):
        yield "--tres-per-task needs at least 1 cpu"
    flags = options.get("gres-flags", "").lower().split(",")
    if "allow-task-sharing" in flags and request.command != "srun":
        yield "--gres-flags=allow-task-sharing is only for srun"
    shares_by_task = any(gres_name(tres) in SHARED for tres in request.per_task)
    if "one-task-per-sharing" in flags and not shares_by_task and not request.is_step:
        yield "--gres-flags=one-task-per-sharing needs mps or shard in --tres-per-task"
    if version < (21, 8) and {"ntasks-per-gpu", "ntasks-per-tres"} <= set(options):
        yield "--ntasks-per-gpu and --ntasks-per-tres are mutually exclusive"


def _tasks_per_gpu(request: JobRequest) -> Iterator[str]:
    if not (each := request.ntasks_per_gpu):
        return
    options = request.options
    if len({options[name].lstrip("0") for name in ("ntasks-per-gpu", "ntasks-per-tres") if name in options}) > 1:
        yield "--ntasks-per-gpu and --ntasks-per-tres have different values"
    for name in "gpus-per-task", "gpus-per-socket", "ntasks-per-node", "tres-per-task":
        if name in options:
            yield f"--{name} is mutually exclusive with --ntasks-per-gpu"
    if not (request.names_gpus or request.ntasks or request.is_step or _fixed_nodes(request)):
        yield "--ntasks-per-gpu needs a request for GPUs, --ntasks or a fixed --nodes"
    tasks = task_count(request, node_count(request))
    if tasks and (request.ntasks or 0) > tasks and not request.is_step:
        yield f"--ntasks={request.ntasks} is more than the {tasks} tasks that the GPUs allow"
    if not request.ntasks or request.names_gpus or not request.wants_gpus:
        return
    if request.ntasks % each:
        yield f"--ntasks={request.ntasks} is not a multiple of --ntasks-per-gpu={each}"
    elif request.ntasks // each < least_nodes(request):
        yield f"--ntasks={request.ntasks} with --ntasks-per-gpu={each} leaves a node without a GPU"


def _kinds(request: JobRequest) -> Iterator[str]:
    names = {gres_name(tres) for tres in request.gres} | (
        {GPU} if request.wants_gpus or request.cpus_per_gpu else set()
    )
    if names & set(SHARED):
        if len(mixed := sorted(_short(name) for name in names & {GPU, *SHARED})) > 1:
            yield f"{' and '.join(mixed)} cannot be asked for together"
        if "gpu-freq" in request.options:
            yield "--gpu-freq cannot be used with mps or shard"
    for name in sorted(names.intersection(request.gres)):
        if any(tres.startswith(f"{name}:") for tres in request.gres):
            yield f"{_short(name)} is asked for both with and without a type"


def _arithmetic(request: JobRequest, tres: str, version: Version) -> Iterator[str]:
    name = _short(tres)
    job, node, socket, task = (
        counts.get(tres) for counts in (request.per_job, request.per_node, request.per_socket, request.per_task)
    )
    if socket and not request.sockets_per_node:
        yield "--gpus-per-socket needs --sockets-per-node"
    if job and socket and socket > job:
        yield f"{socket} {name} per socket is more than {job} per job"
    if job and job < least_nodes(request):
        yield f"{job} {name} per job is fewer than one for each of {least_nodes(request)} nodes"
    tasks = implied_tasks(request)
    fewest = request.min_nodes and least_nodes(request)
    most = request.max_nodes if fewest == request.min_nodes else fewest
    if node and task and tasks and most and fewest == most and task * tasks > node * most:
        yield f"{node} {name} per node comes to {node * most}, but {task} per task comes to {task * tasks}"
    if node and task and tasks and task * tasks < node and version < (23, 2):
        yield f"{node} {name} per node at {task} per task needs --ntasks={node // task} or more"
    ratios = (
        (job, "job", node, "node", fewest, most, "nodes"),
        (job, "job", task, "task", tasks, tasks, "ntasks"),
        (node, "node", socket, "socket", request.sockets_per_node, request.sockets_per_node, "sockets-per-node"),
        (node, "node", task, "task", request.ntasks_per_node, request.ntasks_per_node, "ntasks-per-node"),
        (socket, "socket", task, "task", request.ntasks_per_socket, request.ntasks_per_socket, "ntasks-per-socket"),
    )
    for whole, whole_unit, part, part_unit, low, high, option in ratios:
        if whole and part and whole % part:
            yield f"{whole} {name} per {whole_unit} is not a multiple of {part} per {part_unit}"
        elif whole and part and low and high and not low <= whole // part <= high:
            yield f"{whole} {name} per {whole_unit} at {part} per {part_unit} needs --{option}={whole // part}"
    if task and not (job or tasks) and version >= (21, 8):
        yield f"{name} per task needs a number of tasks: give --ntasks or --gpus"


def _fixed_nodes(request: JobRequest) -> bool:
    return bool(request.min_nodes) and request.min_nodes == request.max_nodes


def _short(tres: str) -> str:
    return tres.removeprefix("gres/")
