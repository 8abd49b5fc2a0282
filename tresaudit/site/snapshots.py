"""A description as the store keeps it: one file for each distinct one, with the times at which it was seen.

Every later release must read this format. Add fields with defaults, and change none.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime
from hashlib import sha256
from typing import Annotated

from msgspec import Meta, Struct, json, structs

from tresaudit.site.inventory import Inventory, Node, Partition
from tresaudit.slurm.tres import canonical_counts, canonical_tres_name

_NUMBERED = re.compile(r"(.*?)([0-9]{1,9})")
_RANGE = re.compile(r"(.*)\[([0-9]{1,9})-([0-9]{1,9})\]")


class NodeGroup(Struct, frozen=True):
    names: tuple[str, ...]
    """Names and ranges such as `gpu[01-04]`, as in a stored partition's `nodes`."""
    each: Node

    @property
    def size(self) -> int:
        return _count(self.names)


class Snapshot(Struct, frozen=True, omit_defaults=True):
    cluster: str | None = None
    seen: tuple[Annotated[datetime, Meta(tz=True)], ...] = ()
    """Of several sightings in a row, only the first and the last."""
    nodes: tuple[NodeGroup, ...] = ()
    partitions: dict[str, Partition] = {}
    config: dict[str, str] = {}

    @property
    def name(self) -> str:
        """Equal for equal descriptions, whenever they were seen."""
        return sha256(structs.replace(self, seen=()).to_json()).hexdigest()[:16]

    @property
    def hides_nodes(self) -> bool:
        """Whether a partition has nodes that were not shown. Its nodes are then not all that the cluster has."""
        if not any(group.each.cpus for group in self.nodes):
            return False
        shown = [item for group in self.nodes for item in group.names]
        return _count([*shown, *(item for each in self.partitions.values() for item in each.nodes)]) > _count(shown)

    def to_json(self) -> bytes:
        return json.encode(self, order="deterministic")

    def inventory(self) -> Inventory:
        partitions = {name: structs.replace(p, nodes=_unfolded(p.nodes)) for name, p in self.partitions.items()}
        return Inventory(self.cluster, None, self._nodes_by_name(), partitions, self.config)

    def with_details_of(self, earlier: "Snapshot") -> "Snapshot":
        """If its nodes are a hostfile's, they replace only those for which it has another count of GPUs."""
        if not self.nodes or any(group.each.cpus for group in self.nodes):
            return self
        known, listed = earlier._nodes_by_name(), self._nodes_by_name()
        news = {name: node for name, node in listed.items() if name not in known or known[name].gpus != node.gpus}
        nodes = snapshot_of(Inventory(nodes=known | news)).nodes if news else earlier.nodes
        return structs.replace(self, nodes=nodes)

    def _nodes_by_name(self) -> dict[str, Node]:
        return {name: group.each for group in self.nodes for name in _unfolded(group.names)}


def snapshot_of(inventory: Inventory) -> Snapshot:
    """Addresses are left out: no check uses them, and they change while the hardware does not."""
    alike = defaultdict(list)
    for name, node in inventory.nodes.items():
        alike[json.encode(structs.replace(node, address=None), order="deterministic")].append(name)
    return Snapshot(
        inventory.cluster and inventory.cluster.lower(),
        (inventory.taken_at,) if inventory.taken_at else (),
        tuple(NodeGroup(_folded(names), json.decode(node, type=Node)) for node, names in sorted(alike.items())),
        {name: structs.replace(each, nodes=_folded(each.nodes)) for name, each in inventory.partitions.items()},
        inventory.config,
    )


def read_snapshot(text: bytes) -> Snapshot:
    """Raises msgspec.DecodeError."""
    stored = json.decode(text, type=Snapshot)
    # Format 1 kept the site's spelling of GRES types and licences.
    nodes = tuple(NodeGroup(group.names, _in_lower_case(group.each)) for group in stored.nodes)
    partitions = {
        name: structs.replace(
            each, tres=canonical_counts(each.tres), billing_weights=canonical_counts(each.billing_weights)
        )
        for name, each in stored.partitions.items()
    }
    return structs.replace(stored, nodes=nodes, partitions=partitions)


def _in_lower_case(node: Node) -> Node:
    no_consume = tuple(map(canonical_tres_name, node.no_consume))
    return structs.replace(node, gres=canonical_counts(node.gres), no_consume=no_consume)


def _folded(names: Iterable[str]) -> tuple[str, ...]:
    plain, numbered = [], []
    for name in names:
        if found := _NUMBERED.fullmatch(name):
            numbered.append((found[1], len(found[2]), int(found[2])))
        else:
            plain.append(name)
    spans: list[tuple[str, int, int, int]] = []
    for prefix, digits, number in sorted(numbered):
        follows = spans and spans[-1][:2] == (prefix, digits) and spans[-1][3] == number - 1
        spans.append((prefix, digits, spans.pop()[2] if follows else number, number))
    return (*sorted(plain), *(f"{prefix}[{low:0{digits}}-{high:0{digits}}]" for prefix, digits, low, high in spans))


def _unfolded(items: Iterable[str]) -> tuple[str, ...]:
    names = []
    for item in items:
        if found := _RANGE.fullmatch(item):
            names += [f"{found[1]}{number:0{len(found[2])}}" for number in range(int(found[2]), int(found[3]) + 1)]
        else:
            names.append(item)
    return tuple(names)


def _count(items: Iterable[str]) -> int:
    """Of distinct names. Unfolding them would take seconds for the descriptions of a year."""
    matches = {item: _RANGE.fullmatch(item) for item in items}
    spans = sorted((found[1], len(found[2]), int(found[2]), int(found[3])) for found in matches.values() if found)
    count, counted_up_to = list(matches.values()).count(None), defaultdict[tuple[str, int], int](int)
    for prefix, digits, low, high in spans:
        first = max(low, counted_up_to[prefix, digits])
        count += max(0, high + 1 - first)
        counted_up_to[prefix, digits] = max(first, high + 1)
    return count
