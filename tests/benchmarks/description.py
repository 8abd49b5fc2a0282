"""What `scontrol show config`, `node` and `partition` print for a made-up cluster."""

from typing import NamedTuple

TRACKED = "cpu,mem,energy,node,billing,fs/disk,vmem,pages,gres/gpumem,gres/gpuutil"


class Partition(NamedTuple):
    prefix: str
    nodes: int
    gres: str = "(null)"
    """Of each node, such as `gpu:a100:4`."""


def describe(partitions, site_tres):
    """Nodes have 64 CPUs and 256 GiB, and billing is the count of CPUs."""
    lines = [
        "Configuration data as of 2025-01-01T00:00:00",
        f"AccountingStorageTRES   = {TRACKED},{','.join(site_tres)}",
        "ClusterName             = lab",
        "GresTypes               = gpu,mps",
        "PriorityFlags           = ",
        "SelectType              = select/cons_tres",
        "SelectTypeParameters    = CR_CORE_MEMORY",
        "SLURM_VERSION           = 25.05.4",
        "",
    ]
    for name, (prefix, nodes, gres) in partitions.items():
        lines += [
            f"NodeName={prefix}{number:04} CoresPerSocket=32 CPUTot=64 Gres={gres} RealMemory=262144 Sockets=2 "
            f"State=IDLE ThreadsPerCore=1 Partitions={name}"
            for number in range(1, nodes + 1)
        ]
    lines += [
        f"PartitionName={name} Nodes={prefix}[0001-{nodes:04}] OverSubscribe=NO State=UP "
        f"TotalCPUs={64 * nodes} TotalNodes={nodes} TRESBillingWeights=CPU=1.0"
        for name, (prefix, nodes, _) in partitions.items()
    ]
    return "\n".join(lines) + "\n"
