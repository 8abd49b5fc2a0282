"""The bugs that a job would meet, as far as its options and the nodes that it can use show."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tresaudit.bugs.catalogue import Bug, known_bugs
from tresaudit.bugs.exposure import Nodes, settings_rule_out, typed_and_untyped
from tresaudit.site.inventory import Inventory
from tresaudit.slurm.gres import GPU
from tresaudit.slurm.releases import Release
from tresaudit.slurm.request import JobRequest, expect


class Encounter(NamedTuple):
    bug: Bug
    is_certain: bool
    """Not if it depends on the nodes that Slurm chooses, on what befalls the job, or on the patch release."""


def bugs_met(components: Sequence[tuple[JobRequest, Nodes]], release: Release, inventory: Inventory) -> list[Encounter]:
    """Each component comes with the nodes that it can use, or with none if they are not described."""
    triggered = [each for request, nodes in components for each in _triggered(request, nodes)]
    if len(components) > 1 and not components[0][0].is_step:
        triggered.append(("het-job-not-billed", True))
        has_weights = any(_may_be_weighed(request, inventory) for request, _ in components)
        if has_weights and known_bugs()["het-job-not-billed"].affects(release) == "no":
            triggered.append(("het-job-weighed-early", False))
    return [
        Encounter(bug, (bug.id, True) in triggered and bug.affects(release) == "yes")
        for bug in map(known_bugs().__getitem__, dict(triggered))
        if bug.affects(release) != "no" and not settings_rule_out(bug, inventory)
    ]


def _may_be_weighed(request: JobRequest, inventory: Inventory) -> bool:
    named = request.options.get("partition", "").split(",")
    return any(each.billing_weights for name, each in inventory.partitions.items() if name in named or not any(named))


def _triggered(request: JobRequest, nodes: Nodes) -> Iterator[tuple[str, bool]]:
    """A bug's id, and whether the request is sure to meet it in a release that has it."""
    yield from _of_step(request) if request.is_step else _of_job(request, nodes)
    if request.ntasks_per_gpu and request.command == "srun":
        yield "ntasks-per-gpu-step-cpus", False
    gpu_types = [tres for tres in request.gres if tres.startswith(f"{GPU}:")]
    types_on_nodes = {tres for node in nodes.values() for tres in node.typed()}
    takes_any_gpu = request.wants_gpus and not gpu_types
    if takes_any_gpu and types_on_nodes:
        yield "step-gets-last-gpu-type", False
    if len(gpu_types) > 1 or (takes_any_gpu and len(types_on_nodes) > 1 and expect(request).step.get(GPU) != 1):
        yield "step-total-of-one-type", len(gpu_types) > 1
    has_threads = [(node.threads_per_core or 1) > 1 for node in nodes.values()]
    if request.threads_per_core == 1 and request.mem_per_node is None and (any(has_threads) or not nodes):
        yield "step-memory-doubled", bool(nodes and all(has_threads) and request.mem_per_cpu)


def _of_job(request: JobRequest, nodes: Nodes) -> Iterator[tuple[str, bool]]:
    size = expect(request).nodes
    if size != 1:
        untyped_asked = {*request.gres, *([GPU] if request.wants_gpus and not request.names_gpus else [])}
        for name, (typed, untyped) in typed_and_untyped(nodes).items():
            if name in untyped_asked or (request.exclusive and name == GPU):
                yield "untyped-gres-undercount", _spans_both(request, size, typed, untyped)
        if "no-kill" in request.options and request.options["no-kill"].lower() not in ("off", "no"):
            yield "resize-overwrites-allocation", False
            yield "resize-mixes-allocations", False
        if "batch" in request.options:
            yield "batch-step-of-first-node", False
    if request.mem_per_gpu:
        yield "request-ignores-mem-per-gpu", True
    if request.cpus_per_gpu:
        yield "cpus-per-gpu-miscounted", False
    if "tres-per-task" in request.options and request.mem_per_cpu:
        yield "tres-per-task-ignored", False


def _spans_both(request: JobRequest, size: int | None, typed: list[str], untyped: list[str]) -> bool:
    """Whether neither kind of node is enough for the job."""
    return bool(request.gres and size and size > max(len(typed), len(untyped)))


def _of_step(request: JobRequest) -> Iterator[tuple[str, bool]]:
    follows_gpus = request.cpus_per_gpu or request.mem_per_gpu
    names_a_count = request.per_job or request.per_node or request.per_task or request.ntasks_per_gpu
    if request.options.get("gres", "").lower() == "none":
        if follows_gpus:
            yield "step-ignores-gres-none", False
    elif "overlap" in request.options and (follows_gpus or request.per_socket) and not names_a_count:
        yield "overlap-step-doubled", True
