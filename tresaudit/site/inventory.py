"""A cluster's description at one time. It is plain data: msgspec can write it and read it back."""

import re
from collections.abc import Iterable, Mapping
from datetime import datetime

from msgspec import Struct, structs

from tresaudit.slurm.gres import GPU, gres_totals, parse_count, parse_gres
from tresaudit.slurm.hostlist import expand_hosts
from tresaudit.slurm.scontrol import Record, Scontrol, Times, parse_billing_weights
from tresaudit.slurm.tres import canonical_counts, canonical_tres_name, parse_tres

CONFIG_KEYS = (
    *("AccountingStorageEnforce", "AccountingStorageParameters", "AccountingStorageTRES", "AccountingStorageType"),
    *("AccountingStoreFlags", "CliFilterPlugins", "ClusterName", "ConstrainDevices", "DefMemPerCPU", "DefMemPerNode"),
    *("GresTypes", "JobDefaults", "JobSubmitPlugins", "LaunchParameters", "MaxMemPerCPU", "MinJobAge"),
    *("PriorityFlags", "PrivateData", "PrologFlags", "SelectType", "SelectTypeParameters", "SLURM_VERSION"),
    *("TaskPlugin", "AcctGatherEnergyType", "EnforcePartLimits", "JobAcctGatherType", "PreemptMode"),
    *("MpiParams", "OverTimeLimit", "SwitchType"),
)
UNLIMITED_S = 2**40

BILLING_FLAGS = ("MAX_TRES", "MAX_TRES_GRES")
"""Those of PriorityFlags that change the formula for billing."""


class Node(Struct, frozen=True, omit_defaults=True):
    """A node from a hostfile has only its GPUs: `cpus` is None, and other GRES and types are unknown."""

    gres: dict[str, int] = {}
    """As accounting shows them: `gres/gpu` is the total, and `gres/gpu:a100` is part of it."""
    cpus: int | None = None
    sockets: int | None = None
    threads_per_core: int | None = None
    mem_mib: int | None = None
    no_consume: tuple[str, ...] = ()
    address: str | None = None
    specialized_cpus: int = 0
    """Those of `cpus` that are kept for the system."""

    @property
    def usable_cpus(self) -> int | None:
        """What a job gets that holds the node whole."""
        return self.cpus and self.cpus - self.specialized_cpus

    @property
    def gpus(self) -> int:
        return self.gres.get(GPU, 0)

    def typed(self, name: str = GPU) -> set[str]:
        """The typed entries of one GRES, such as `gres/gpu:a100`."""
        return {tres for tres in self.gres if tres.startswith(f"{name}:")}


class Partition(Struct, frozen=True, omit_defaults=True):
    nodes: tuple[str, ...] = ()
    is_default: bool = False
    whole_nodes: bool = False
    """Every job is exclusive."""
    tres: dict[str, int] = {}
    defaults: dict[str, int] = {}
    """Those set of DefMemPerCPU, DefMemPerNode, DefMemPerGPU (MiB) and DefCpuPerGPU."""
    billing_weights: dict[str, float] = {}
    overtime_s: int | None = None
    """Its own OverTimeLimit."""

    @property
    def weights_in_force(self) -> dict[str, float]:
        """Without TRESBillingWeights, Slurm bills the CPUs."""
        return self.billing_weights or {"cpu": 1.0}


class Inventory(Struct, frozen=True, omit_defaults=True):
    cluster: str | None = None
    taken_at: datetime | None = None
    nodes: dict[str, Node] = {}
    partitions: dict[str, Partition] = {}
    config: dict[str, str] = {}
    """Those of CONFIG_KEYS that were shown. One that is not set is empty."""
    booted_at: datetime | None = None
    """When the controller was started, and so since when it has run this release."""

    @property
    def slots(self) -> dict[str, int]:
        return {name: node.gpus for name, node in self.nodes.items()}

    @property
    def default_partition(self) -> str | None:
        return next((name for name, partition in self.partitions.items() if partition.is_default), None)

    @property
    def tracked_tres(self) -> frozenset[str] | None:
        text = self.config.get("AccountingStorageTRES")
        return frozenset(map(canonical_tres_name, text.split(","))) if text else None

    @property
    def has_filters(self) -> bool:
        """Whether a plugin can rewrite or refuse a request."""
        return bool(self.flags("JobSubmitPlugins") | self.flags("CliFilterPlugins"))

    @property
    def is_linear(self) -> bool:
        """select/linear gives only whole nodes, and books GRES unreliably."""
        return self.config.get("SelectType") == "select/linear"

    @property
    def schedules_by_tres(self) -> bool:
        """Whether GPUs can be asked for by job, socket or task. True unless the config shows otherwise."""
        plugins = self.config.get("SelectType", "cons_tres") + self.config.get("SelectTypeParameters", "")
        return "cons_tres" in plugins.lower()  # Cray's plugin names the one that it wraps in its parameters.

    @property
    def allocates_memory(self) -> bool:
        """True unless the config shows otherwise. select/linear may be shown without parameters."""
        return "MEMORY" in self.config.get("SelectTypeParameters", "" if self.is_linear else "MEMORY").upper()

    @property
    def overtime_s(self) -> int | None:
        return _overtime_s(self.config.get("OverTimeLimit"))

    @property
    def reserves_for_steps(self) -> bool:
        """Whether a step needs ports or the interconnect. One that cannot get them has used up its number."""
        has_switch = self.config.get("SwitchType", "").removeprefix("switch/") not in ("", "none")
        return has_switch or "ports=" in self.config.get("MpiParams", "").lower()

    def flags(self, key: str) -> frozenset[str]:
        """The items of a setting such as PriorityFlags, in upper case."""
        return frozenset(filter(None, self.config.get(key, "").upper().split(",")))

    @property
    def billing_formulas(self) -> list[str]:
        """Those that may apply: `sum`, or one of BILLING_FLAGS."""
        if "PriorityFlags" not in self.config:
            return ["sum", *BILLING_FLAGS]
        return [flag for flag in BILLING_FLAGS if flag in self.flags("PriorityFlags")] or ["sum"]

    def nodes_of(self, partition: str) -> list[Node]:
        """Those of its nodes that are described."""
        return [self.nodes[name] for name in self.partitions[partition].nodes if name in self.nodes]

    def default(self, partition: str, name: str) -> int | None:
        """DefMemPerCPU or one of its kin: the partition's, else the cluster's."""
        return (_defaults(self.config) | self.partitions[partition].defaults).get(name)


def inventory_from_scontrol(shown: Scontrol, times: Times) -> Inventory:
    config = {key: shown.config[key] for key in CONFIG_KEYS if key in shown.config}
    return Inventory(
        config.get("ClusterName") or None,
        times.read(shown.config_time),
        {record.name: node for record, node in shown.read_each("node", _node)},
        {record.name: partition for record, partition in shown.read_each("partition", _partition)},
        config,
        times.read(shown.config.get("BOOT_TIME")),
    )


def merge_inventories(parts: Iterable[Inventory]) -> Inventory:
    """Later parts win. Raises ValueError if they name different clusters."""
    whole = Inventory()
    for part in parts:
        if whole.cluster and part.cluster and whole.cluster != part.cluster:
            raise ValueError(f"both {whole.cluster} and {part.cluster} are described; give one cluster at a time")
        whole = Inventory(
            part.cluster or whole.cluster,
            part.taken_at or whole.taken_at,
            whole.nodes | part.nodes,
            whole.partitions | part.partitions,
            whole.config | part.config,
            part.booted_at or whole.booted_at,
        )
    return whole


def with_hostfile(inventory: Inventory, slots: Mapping[str, int]) -> Inventory:
    """Adds the hosts that scontrol does not describe, by name or by address."""
    known = {*inventory.nodes, *(node.address for node in inventory.nodes.values())}
    added = {host: Node({GPU: count} if count else {}) for host, count in slots.items() if host not in known}
    return structs.replace(inventory, nodes=inventory.nodes | added)


def _node(record: Record) -> Node:
    fields = record.fields
    _require(record, "CPUTot", "RealMemory", "ThreadsPerCore")
    gres = parse_gres(fields.get("Gres", ""))
    return Node(
        gres_totals(gres),
        parse_count(fields["CPUTot"]),
        parse_count(fields["Sockets"]) if "Sockets" in fields else None,
        parse_count(fields["ThreadsPerCore"]),
        parse_count(fields["RealMemory"]),
        tuple(entry.tres for entry in gres if entry.no_consume),
        fields.get("NodeAddr"),
        _specialized_cpus(fields),
    )


def _specialized_cpus(fields: Mapping[str, str]) -> int:
    """CPUEfctv is shown from 22.05."""
    cpus = parse_count(fields["CPUTot"])
    usable = parse_count(fields.get("CPUEfctv", "0"))
    return cpus - usable if 0 < usable < cpus else 0


def _partition(record: Record) -> Partition:
    fields = record.fields
    _require(record, "TotalNodes")
    return Partition(
        expand_hosts(fields["Nodes"]) if "Nodes" in fields else (),
        fields.get("Default") == "YES",
        fields.get("OverSubscribe") == "EXCLUSIVE" or fields.get("Exclusive") in ("NODE", "TOPO"),
        canonical_counts(parse_tres(fields.get("TRES", ""))),
        _defaults(fields),
        parse_billing_weights(fields.get("TRESBillingWeights", "")),
        _overtime_s(fields.get("OverTimeLimit")),
    )


def _overtime_s(text: str | None) -> int | None:
    """`30`, `30 min` or `UNLIMITED`. A partition without its own says `NONE`."""
    minutes = (text or "").removesuffix(" min")
    return UNLIMITED_S if minutes == "UNLIMITED" else int(minutes) * 60 if re.fullmatch("[0-9]{1,9}", minutes) else None


def _require(record: Record, *keys: str) -> None:
    if missing := set(keys) - set(record.fields):
        raise ValueError(f"no {min(missing)}; save the whole output of `scontrol show {record.kind}`")


def _defaults(fields: Mapping[str, str]) -> dict[str, int]:
    pairs = [item.partition("=")[::2] for item in fields.get("JobDefaults", "").split(",")]
    pairs += [(key, fields.get(key, "")) for key in ("DefMemPerCPU", "DefMemPerNode")]
    return {key: int(value) for key, value in pairs if value.isdecimal() and len(value) < 19}
