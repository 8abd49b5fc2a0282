"""What a policy comes to in numbers on one partition."""

import re
from collections.abc import Sequence

import msgspec

from tresaudit.common.text import shortened
from tresaudit.errors import TresauditError
from tresaudit.site.inventory import Inventory, Node
from tresaudit.site.policy.rules import GresLimit, Policy, policy_for
from tresaudit.slurm.gres import GPU, parse_count
from tresaudit.slurm.request.model import parse_mib


class Allowance(msgspec.Struct, frozen=True):
    """Where a partition's nodes differ, a figure for a node is the largest. None is "no such rule"."""

    partition: str
    policy: Policy
    node_cpus: int
    threads_per_core: int
    alloc_cpus_per_gpu: float | None
    """Hardware threads, as AllocTRES counts CPUs."""
    mem_per_gpu: int | None
    mem_per_thread: int | None
    """For each CPU in AllocTRES, when memory is not asked for."""
    exclusive_gres: dict[str, int | None]
    """What an exclusive job gets on each node; None where the nodes differ."""
    gres_limits: dict[str, int]
    """The most that a shared job may ask for on each node."""

    def req_cpus_per_gpu(self, threads_asked: int | None = None) -> int | None:
        """As ReqTRES counts CPUs: one for each core, unless more threads are asked for."""
        if self.alloc_cpus_per_gpu is None:
            return None
        return max(1, int(self.alloc_cpus_per_gpu * (threads_asked or 1) / self.threads_per_core + 0.5))


def judged_as(policies: Sequence[Policy], partition: str, constraints: str, cluster: str | None) -> str:
    """The partition whose rules apply, given the job's constraints as typed or as sacct prints them."""
    policy = policy_for(policies, partition, cluster)
    features = _required_features(constraints)
    routes = policy.judge_as if policy else ()
    return next((route.partition for route in routes if features.issuperset(route.constraints)), partition)


def allowance_for(policies: Sequence[Policy], inventory: Inventory, partition: str) -> Allowance | None:
    """None if no policy covers the partition. Raises TresauditError if it is not described well enough."""
    if partition not in inventory.partitions:
        raise _undescribed(partition, "is not described", "partition")
    policy = policy_for(policies, partition, inventory.cluster)
    if not policy:
        return None
    nodes = [node for node in inventory.nodes_of(partition) if node.cpus]
    if not nodes:
        raise _undescribed(partition, "has no described nodes", "node")
    threads = max(node.threads_per_core or 1 for node in nodes)
    return Allowance(
        partition,
        policy,
        max(node.cpus or 0 for node in nodes),
        threads,
        _cpus_per_gpu(policy, partition, inventory.partitions[partition].tres, nodes, threads),
        _mem_per_gpu(policy, inventory, partition),
        _default(inventory, partition, "DefMemPerCPU") if policy.default_memory else None,
        {f"gres/{name}": _on_every_node(nodes, f"gres/{name}") for name in policy.exclusive_gets},
        {f"gres/{limit.gres}": max(_limit(limit, node) for node in nodes) for limit in policy.gres_limits},
    )


def _required_features(constraints: str) -> set[str]:
    """Those that a node must have, which the sides of an `|` are not."""
    text = re.sub(r"[(\[][^()\[\]|]*+\|[^()\[\]]*+[)\]]", "", constraints)
    return set() if "|" in text else {item.partition("*")[0] for item in re.split(r"[\s,&()\[\]]", text)}


def _cpus_per_gpu(
    policy: Policy, partition: str, tres: dict[str, int], nodes: list[Node], threads: int
) -> float | None:
    if policy.cores_per_gpu != "share":
        return policy.cores_per_gpu and policy.cores_per_gpu * threads
    if tres.get(GPU) and tres.get("cpu"):
        return tres["cpu"] / tres[GPU]
    if gpus := sum(node.gpus for node in nodes):
        return sum(node.cpus or 0 for node in nodes) / gpus
    raise TresauditError(f"partition {partition} has no GPUs to share its cores among; correct its [[policy]]")


def _mem_per_gpu(policy: Policy, inventory: Inventory, partition: str) -> int | None:
    if policy.mem_per_gpu == "default":
        return _default(inventory, partition, "DefMemPerGPU")
    return parse_mib(str(policy.mem_per_gpu)) if policy.mem_per_gpu else None


def _default(inventory: Inventory, partition: str, name: str) -> int:
    if value := inventory.default(partition, name):
        return value
    raise _undescribed(partition, f"has no {name}, which its [[policy]] uses", "config")


def _on_every_node(nodes: list[Node], tres: str) -> int | None:
    counts = {node.gres.get(tres, 0) for node in nodes}
    return counts.pop() if len(counts) == 1 else None


def _limit(limit: GresLimit, node: Node) -> int:
    most = node.gres.get(f"gres/{limit.gres}", 0) if limit.max is None else parse_count(str(limit.max))
    return max(0, most - parse_count(str(limit.reserve_per_other_gpu)) * max(0, node.gpus - 1))


def _undescribed(partition: str, fault: str, kind: str) -> TresauditError:
    return TresauditError(
        f"partition {shortened(partition)} {fault}, so the policy cannot be applied; "
        f"check it, or give --scontrol the output of `scontrol show {kind}`"
    )
