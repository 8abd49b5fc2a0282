"""--include and --exclude in DeepSpeed's notation, `host[:slot,slot]@host...`, with Slurm's host ranges."""

import re
from collections.abc import Collection, Mapping

import msgspec

from tresaudit.common.text import counted, shortened
from tresaudit.errors import TresauditError
from tresaudit.slurm.gres import parse_indices
from tresaudit.slurm.hostlist import MAX_HOSTS, count_hosts, expand_hosts

Slots = frozenset[int] | None
"""GPU indices; None is the whole host."""


class NodeSelection(msgspec.Struct, frozen=True):
    remaining: Mapping[str, tuple[int, ...]] | None
    """The hosts that remain, each with its slots, in the inventory's order. None without an inventory."""
    named: Mapping[str, Slots]
    excluding: bool
    only_listed: bool = True
    """A hostfile lists all hosts that matter. scontrol lists today's, and jobs ran on others too."""

    def touches(self, host: str, gpu_indices: Collection[int] | None = None) -> bool:
        """Whether a job on this host is selected: by its GPUs there if they are known, else by the host."""
        is_gone = self.remaining is not None and host not in self.remaining
        if host not in self.named:
            return self.excluding and not (is_gone and self.only_listed)
        if is_gone:
            return False
        if (slots := self.named[host]) is None:
            return not self.excluding
        return not gpu_indices or any((index in slots) != self.excluding for index in gpu_indices)


def select_nodes(
    hosts: Mapping[str, int] | None, include: str | None = None, exclude: str | None = None, only_listed: bool = True
) -> NodeSelection:
    """`hosts` has each host's number of slots. Without any, names and slots are taken on trust."""
    if include and exclude:
        raise TresauditError("--include and --exclude cannot be used together; give one of them")
    text = include or exclude
    try:
        named = _parse(text, hosts or {}) if text else {}
    except ValueError as error:
        raise TresauditError(f"{'--include' if include else '--exclude'}: {error}") from error
    if not hosts:
        return NodeSelection(None, named, not include)
    remaining = {}
    for host, count in hosts.items():
        slots = named.get(host)
        if slots is None:
            if (host in named) == bool(include):
                remaining[host] = tuple(range(count))
        elif kept := tuple(slot for slot in range(count) if (slot in slots) == bool(include)):
            remaining[host] = kept
    return NodeSelection(remaining, named, not include, only_listed)


def _parse(text: str, hosts: Mapping[str, int]) -> dict[str, Slots]:
    parts = [_split(part.strip(), hosts) for part in text.split("@")]
    if sum(count_hosts(names) for names, _ in parts) > MAX_HOSTS:
        raise ValueError(f"more than {MAX_HOSTS:,} hosts are named")
    named: dict[str, Slots] = {}
    for names, slots in parts:
        highest = max(slots or [-1])
        for host in expand_hosts(names):
            if hosts and host not in hosts:
                raise ValueError(f"{shortened(host)} is not among the hosts of the hostfile or of scontrol")
            if hosts and highest >= hosts[host]:
                raise ValueError(f"{host} has no slot {highest}: it has {counted(hosts[host], 'slot')}, counted from 0")
            before = named.get(host, slots)
            named[host] = None if slots is None or before is None else slots if before is slots else slots | before
    return named


def _split(part: str, hosts: Mapping[str, int]) -> tuple[str, Slots]:
    # An IPv6 address has colons of its own.
    if part in hosts or ":" not in part:
        return part, None
    names, _, slots = part.rpartition(":")
    if re.search(r":[\d -]+,", names):
        raise ValueError(f"{shortened(part)!r} has slots for several hosts; put @ between them")
    return names, frozenset(parse_indices(slots.replace(" ", "")))
