"""The cluster as far as the probe may use it."""

import re
from dataclasses import dataclass

from tresaudit.common.programs import Unavailable, ask
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs
from tresaudit.site.hostfile import read_hostfile
from tresaudit.site.inventory import Inventory, Node, inventory_from_scontrol
from tresaudit.site.node_filter import select_nodes
from tresaudit.site.scontrol import live_text
from tresaudit.slurm.gres import GPU
from tresaudit.slurm.hostlist import expand_hosts
from tresaudit.slurm.request import Version, parse_version
from tresaudit.slurm.scontrol import Times, parse_scontrol

_OUT_OF_SERVICE = re.compile(r"(?<![A-Z_])(DOWN|DRAIN|FAIL|FUTURE|INVAL|NOT_RESPONDING)|\*")


@dataclass(frozen=True)
class ProbeLimits:
    """Where the jobs go and how large they get. Each field is the option of its name."""

    partition: str | None = None
    account: str | None = None
    qos: str | None = None
    reservation: str | None = None
    num_nodes: int | None = None
    num_gpus: int | None = None


@dataclass(frozen=True)
class Target:
    description: str
    """What scontrol printed."""
    inventory: Inventory
    version: Version
    partition: str
    slots: dict[str, int]
    """The GPU nodes that may be used, and how many GPUs of each."""
    limits: ProbeLimits
    config: dict[str, str]
    """All of `scontrol show config`."""
    allows_two_nodes: bool
    """By the partition's MaxNodes."""

    def holding(self, tres: str) -> dict[str, Node]:
        return {host: node for host in self.slots if (node := self.inventory.nodes[host]).gres.get(tres)}

    def fewest(self, tres: str) -> int:
        """The GPUs of this kind that may be used on every node that has any."""
        return min(min(node.gres[tres], self.slots[host]) for host, node in self.holding(tres).items())


def ask_description(timeout_s: float) -> str:
    if isinstance(text := live_text(False, None, timeout_s), Unavailable):
        raise TresauditError(f"{text.reason}; run probe on a host from which jobs can be submitted")
    return text


def ask_reserved_nodes(reservation: str, timeout_s: float) -> set[str] | None:
    """None if its jobs may use any node."""
    if isinstance(text := ask(["scontrol", "show", "reservation", reservation], timeout_s), Unavailable):
        raise TresauditError(f"{text.reason}; check --reservation")
    nodes = re.search(r"\sNodes=([^\s(]+)", text)
    return set(expand_hosts(nodes[1])) if nodes and not re.search(r"\sFlags=\S*(FLEX|ANY_NODES)", text) else None


def find_target(description: str, inputs: Inputs, limits: ProbeLimits, reserved: set[str] | None = None) -> Target:
    if (limits.num_nodes or limits.num_gpus) and inputs.selects_by_node:
        raise TresauditError("--num-nodes and --num-gpus cannot be combined with --include or --exclude")
    try:
        shown = parse_scontrol(description)
        inventory = inventory_from_scontrol(shown, Times())
        version = parse_version(inventory.config.get("SLURM_VERSION", ""))
    except ValueError as error:
        raise TresauditError(f"scontrol's output could not be read: {error}") from error
    down = {node.name for node in shown.of_kind("node") if _OUT_OF_SERVICE.search(node.fields.get("State", ""))}
    usable = {host: count for host, count in _selected(inventory, inputs).items() if count and host not in down}
    usable = {host: count for host, count in usable.items() if reserved is None or host in reserved}
    partition = _partition(inventory, limits.partition, usable)
    members = set(inventory.partitions[partition].nodes)
    hosts = [host for host in usable if host in members][: limits.num_nodes]
    slots = {host: min(usable[host], limits.num_gpus or usable[host]) for host in hosts}
    most_nodes = {each.name: each.fields.get("MaxNodes") for each in shown.of_kind("partition")}[partition]
    return Target(description, inventory, version, partition, slots, limits, shown.config, most_nodes != "1")


def _selected(inventory: Inventory, inputs: Inputs) -> dict[str, int]:
    """Slurm chooses the GPUs, so a list of slots only limits how many are used."""
    slots = read_hostfile(inputs.hostfile) if inputs.hostfile else inventory.slots
    remaining = select_nodes(slots, *inputs.node_filters).remaining or {}
    names = {node.address: name for name, node in inventory.nodes.items()} | {name: name for name in inventory.nodes}
    if unknown := [host for host in remaining if host not in names]:
        raise TresauditError(f"{inputs.hostfile}: scontrol shows no node {unknown[0]}; correct the hostfile")
    return {
        names[host]: min(len(kept), inventory.nodes[names[host]].gres.get(GPU, 0)) for host, kept in remaining.items()
    }


def _partition(inventory: Inventory, given: str | None, usable: dict[str, int]) -> str:
    if given and given not in inventory.partitions:
        raise TresauditError(f"there is no partition {given!r}; the cluster has {', '.join(inventory.partitions)}")
    names = [given] if given else sorted(inventory.partitions, key=lambda name: name != inventory.default_partition)
    for name in names:
        if usable.keys() & inventory.partitions[name].nodes:
            return name
    if hidden := [host for name in names for host in inventory.partitions[name].nodes if host not in inventory.nodes]:
        raise TresauditError(
            f"no GPU node was selected, and scontrol hides nodes such as {hidden[0]}; if they are cloud nodes, "
            "power one up or add `cloud` to PrivateData, and else check --partition and the node filters"
        )
    raise TresauditError(
        f"nothing was selected: {f'partition {given}' if given else 'the cluster'} has no GPU node that is in service"
        " and passes the node filters; check --partition, --reservation, --hostfile, --include and --exclude"
    )
