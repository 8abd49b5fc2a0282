"""Whether a cluster has the nodes and settings with which a bug shows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from tresaudit.bugs.catalogue import Answer, Bug, Hardware
from tresaudit.common.text import shortened
from tresaudit.site.inventory import Inventory, Node
from tresaudit.slurm.gres import gres_name
from tresaudit.slurm.hostlist import fold_hosts

Nodes = Mapping[str, Node]


class Exposure(NamedTuple):
    answer: Answer
    reason: str


def exposure(bug: Bug, inventory: Inventory) -> Exposure:
    """Whatever the cluster's release."""
    conditions = list(_settings(bug, inventory))
    if bug.facts.hardware:
        conditions.append(_hardware(bug.facts.hardware, inventory))
    for answer in "no", "maybe", "yes":
        if reasons := [condition.reason for condition in conditions if condition.answer == answer]:
            return Exposure(answer, "; ".join(reasons))
    return Exposure("yes", "it needs no particular nodes or settings")


def settings_rule_out(bug: Bug, inventory: Inventory) -> bool:
    return any(condition.answer == "no" for condition in _settings(bug, inventory))


def typed_and_untyped(nodes: Nodes) -> dict[str, tuple[list[str], list[str]]]:
    """For each GRES that some of the nodes give a type and others do not, those two lists of nodes."""
    hosts: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for host, node in nodes.items():
        for name in dict.fromkeys(map(gres_name, node.gres)):
            typed, untyped = hosts[name]
            (typed if node.typed(name) else untyped).append(host)
    return {name: lists for name, lists in hosts.items() if all(lists)}


def _settings(bug: Bug, inventory: Inventory) -> Iterator[Exposure]:
    for key, pattern in bug.facts.settings.items():
        if (value := inventory.config.get(key)) is None:
            yield Exposure("maybe", f"the description does not show {key}")
        else:
            fitting = [item for item in value.split(",") if re.search(pattern, item, re.IGNORECASE)]
            if fitting:
                yield Exposure("yes", f"{key} has {fitting[0]}")
            else:
                yield Exposure("no", f"{key} is {shortened(value) or 'not set'}")


_ON_ONE_NODE: dict[Hardware, tuple[str, Callable[[Node], object]]] = {
    "gres": ("a GRES", lambda node: node.gres),
    "gpus": ("GPUs", lambda node: node.gpus),
    "shards": ("shards", lambda node: node.gres.get("gres/shard")),
    "no-consume": ("a no_consume GRES", lambda node: node.no_consume),
    "typed": ("a GRES with a type", lambda node: any(":" in tres for tres in node.gres)),
    "threads": ("several threads for each core", lambda node: (node.threads_per_core or 1) > 1),
}


def _hardware(kind: Hardware, inventory: Inventory) -> Exposure:
    nodes = {host: node for host, node in inventory.nodes.items() if node.cpus}  # A hostfile tells no types.
    if kind in _ON_ONE_NODE:
        what, has = _ON_ONE_NODE[kind]
        hosts = [host for host, node in nodes.items() if has(node)]
        found = f"{_folded(hosts)} {'has' if len(hosts) == 1 else 'have'} {what}" if hosts else ""
        absent = f"no node has {what}"
    else:
        what, describe = _IN_ONE_PARTITION[kind]
        if not inventory.partitions and describe(nodes):
            return Exposure("maybe", f"the nodes have {what}, but the partitions are not described")
        mixes = (
            f"partition {name} has {mix}"
            for name, partition in inventory.partitions.items()
            if (mix := describe({host: nodes[host] for host in partition.nodes if host in nodes}))
        )
        found, absent = next(mixes, ""), f"no partition has {what}"
    if found:
        return Exposure("yes", found)
    if not nodes or any(host not in nodes for each in inventory.partitions.values() for host in each.nodes):
        return Exposure("maybe", "not every node is described")
    return Exposure("no", absent)


def _mix_of_typed_and_untyped(nodes: Nodes) -> str:
    for name, (typed, untyped) in typed_and_untyped(nodes).items():
        return f"{name} with a type on {_folded(typed)} and without one on {_folded(untyped)}"
    return ""


def _mix_of_gpu_types(nodes: Nodes) -> str:
    types = sorted({tres.partition(":")[2] for node in nodes.values() for tres in node.typed()})
    return f"the GPU types {shortened(', '.join(types))}" if len(types) > 1 else ""


_IN_ONE_PARTITION: dict[Hardware, tuple[str, Callable[[Nodes], str]]] = {
    "typed-and-untyped": ("a GRES both with and without a type", _mix_of_typed_and_untyped),
    "several-gpu-types": ("several types of GPU", _mix_of_gpu_types),
}


def _folded(hosts: list[str]) -> str:
    return shortened(fold_hosts(hosts))
