"""The lines of slurm.conf that bear on a job's accounting, written again from the cluster's description."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tresaudit.site.inventory import Inventory, Node
from tresaudit.slurm.gres import gres_name
from tresaudit.slurm.hostlist import expand_hosts
from tresaudit.tasks.show import Row
from tresaudit.tasks.ticket.privacy import Names

# None of these can hold a path, or the name of a person or of the cluster.
_SETTINGS = """AccountingStorageTRES AccountingStorageEnforce AccountingStoreFlags GresTypes SelectType
    SelectTypeParameters PriorityFlags PrologFlags PreemptMode LaunchParameters TaskPlugin JobAcctGatherType
    JobSubmitPlugins CliFilterPlugins JobDefaults DefMemPerCPU DefMemPerNode MaxMemPerCPU""".split()  # noqa: SIM905


def setting_lines(inventory: Inventory) -> Iterator[str]:
    return (f"{key}={value}" for key in _SETTINGS if (value := inventory.config.get(key)))


def node_lines(inventory: Inventory, jobs: Sequence[Row], names: Names) -> Iterator[str]:
    alike = defaultdict(list)
    for host in dict.fromkeys(host for job in jobs if job["node_list"] for host in expand_hosts(job["node_list"])):
        if host in inventory.nodes:
            alike[_hardware(inventory.nodes[host])].append(host)
    return (f"NodeName={names.hosts(','.join(hosts))} {hardware}" for hardware, hosts in alike.items())


def partition_lines(inventory: Inventory, jobs: Sequence[Row], names: Names) -> Iterator[str]:
    for name in dict.fromkeys(job["partition"] for job in jobs):
        if partition := inventory.partitions.get(name):
            fields: dict[str, object] = {
                "PartitionName": names.partitions(name),
                "OverSubscribe": "EXCLUSIVE" if partition.whole_nodes else None,
                **partition.defaults,
                "TRESBillingWeights": ",".join(f"{tres}={each!r}" for tres, each in partition.billing_weights.items()),
            }
            yield _joined(fields)


def _hardware(node: Node) -> str:
    """A description has each GRES's total beside its types, and slurm.conf only what the types leave over."""
    disjoint = dict(node.gres)
    for tres, count in node.gres.items():
        if ":" in tres:
            disjoint[gres_name(tres)] -= count
    gres = [
        f"{tres.removeprefix('gres/')}{':no_consume' if tres in node.no_consume else ''}:{count}"
        for tres, count in disjoint.items()
        if count
    ]
    # Without CoresPerSocket, Slurm takes one core for each socket and lowers CPUs to match.
    cores = node.cpus and node.sockets and node.cpus // (node.sockets * (node.threads_per_core or 1))
    sizes = {
        "CPUs": node.cpus,
        "Sockets": node.sockets,
        "CoresPerSocket": cores,
        "ThreadsPerCore": node.threads_per_core,
    }
    kept = {"CpuSpecList": node.specialized_cpus and f"0-{node.specialized_cpus - 1}"}
    return _joined({**sizes, **kept, "RealMemory": node.mem_mib, "Gres": ",".join(gres)})


def _joined(fields: dict[str, object]) -> str:
    return " ".join(f"{key}={value}" for key, value in fields.items() if value)
