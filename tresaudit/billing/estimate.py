"""What a job would be charged, from its command line."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import datetime, tzinfo
from typing import Any

import pyarrow as pa

from tresaudit import schema
from tresaudit.billing.pricing import use_tariff
from tresaudit.billing.rates import dated_rates
from tresaudit.billing.tariff import Tariff, Window
from tresaudit.billing.workings import rated_rows, working
from tresaudit.checks.evidence.inventory import create_weights_of
from tresaudit.common.periods import EVER
from tresaudit.schema.declaring import FLAG, NUMBER, TEXT, TEXTS
from tresaudit.site.inventory import Inventory, Node
from tresaudit.site.rates import Rate
from tresaudit.slurm.gres import GPU, gres_name
from tresaudit.slurm.request import Expected, JobRequest
from tresaudit.slurm.request.counts import product
from tresaudit.workspace import Database

_HOUR = 3600
_TIME_LIMIT = re.compile(r"(?:(\d{1,6})-)?(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?", re.ASCII)
_LICENSE = re.compile(r"([^,;|:=]+)(?:[:=](?:(\d{1,9})\b|([^,;|]+)))?", re.ASCII)
_LICENSE_PER_TASK = re.compile(r"(?:^|,)license[/:]([^,]+)")
_RUN = pa.schema(
    [
        *schema.JOBS,
        *pa.schema(dict.fromkeys(("first_s", "last_s", "ran_s", "usage_factor"), NUMBER)),
        *pa.schema({"unknown_tres": TEXTS, "is_time_unknown": FLAG, "is_dated": FLAG}),
    ]
)
_COUNT = pa.schema(
    {"allocation": "int32", "snapshot": "int32", "partition": TEXT, "tres": TEXT, "count": "int64", "rounding": "int32"}
)

Counts = dict[str, int | None]
"""None for a count that the line leaves to the scheduler."""


def least_counts(request: JobRequest, expected: Expected, inventory: Inventory, nodes: Sequence[Node]) -> Counts:
    """`nodes` are those that the job can run on. Slurm may round the CPUs up, to whole cores or to cover the memory."""
    partition = _partition(request, inventory)

    def default(name: str) -> int | None:
        return inventory.default(partition, name) if partition in inventory.partitions else None

    def whole(sizes: set[int | None]) -> int | None:
        return product(expected.nodes, sizes.pop() if len(sizes) == 1 else None)

    counts: Counts = {"node": expected.nodes, **expected.job}
    counts |= {name: None for tres in request.gres for name in (tres, gres_name(tres)) if name not in counts}
    cpus_per_gpu = None if request.cpus_per_task or request.cpus_per_gpu else default("DefCpuPerGPU")
    cpus = max(expected.min_cpus or 0, product(cpus_per_gpu, counts.get(GPU)) or 0) or expected.nodes
    if request.exclusive or inventory.is_linear:
        cpus = whole({node.usable_cpus for node in nodes})
    if request.exclusive:
        counts |= {} if nodes and all(node.gres == nodes[0].gres for node in nodes) else {GPU: None}
    if request.options.keys() & {"core-spec", "thread-spec"}:  # The job gets whole nodes, less these.
        cpus = None
    memory = expected.mem_mib or product(request.mem_per_cpu, cpus)
    if not inventory.allocates_memory:
        memory = 0
    elif request.mem_per_node == 0:
        memory = whole({node.mem_mib for node in nodes})
    elif not (request.mem_per_node or request.mem_per_cpu or request.mem_per_gpu):
        per = {"DefMemPerGPU": counts.get(GPU), "DefMemPerNode": expected.nodes, "DefMemPerCPU": cpus}
        memory = next(filter(None, (product(default(name), count) for name, count in per.items())), None)
    if not any(tres.startswith(f"{GPU}:") for tres in counts) and GPU in counts:
        types = {tres for node in nodes for tres in node.typed()}
        counts |= dict.fromkeys(types, counts[GPU] if len(types) == 1 else None) if nodes else {f"{GPU}:": None}
    return counts | _licenses(request.options, expected.tasks) | {"cpu": cpus, "mem": memory}


def _licenses(options: Mapping[str, str], tasks: int | None) -> Counts:
    """Of those that are joined by `|`, Slurm chooses one. A count can also be a name that only the controller knows."""
    per_task = ",".join(_LICENSE_PER_TASK.findall(options.get("tres-per-task", "").lower()))
    counts: Counts = {}
    for wanted, times in (options.get("licenses", "").lower(), 1), (per_task, tasks):
        for name, count, variable in _LICENSE.findall(wanted):
            so_far = counts.get(f"license/{name}", 0)
            more = None if "|" in wanted or variable or not times else int(count or 1) * times
            counts[f"license/{name}"] = None if so_far is None or more is None else so_far + more
    return counts


def estimate(
    request: JobRequest,
    counts: Counts,
    inventory: Inventory,
    rates: Sequence[Rate],
    factors: Mapping[str, float],
    user: str | None,
    now: datetime,
    zone: tzinfo,
) -> list[dict[str, Any]]:
    """A row for each unit and each `span`, which is `hour` or `time_limit`. The rates are those of `now`."""
    limit, qos = _seconds(request.options.get("time", "")), request.options.get("qos")
    spans = {"hour": _HOUR} | ({"time_limit": limit} if limit else {})
    partition = _partition(request, inventory)
    with Database() as db:
        counts = counts | {"billing": _billing(db, counts, partition, inventory)}
        known = {tres: count for tres, count in counts.items() if count is not None}
        unknown = [tres for tres in counts if tres not in known]
        run = {"cluster": inventory.cluster, "partition": partition, "qos": qos, "state": "COMPLETED", "user": user}
        row = run | {
            "account": request.options.get("account"),
            "alloc_tres": known,
            **{"cpus": known.get("cpu"), "mem_mib": known.get("mem"), "billing": known.get("billing")},
            **{
                f"{name}{'' if name == 'mps' else 's'}": known.get(f"gres/{name}", 0)
                for name in ("gpu", "mps", "shard")
            },
            **{"first_s": now.timestamp(), "last_s": now.timestamp(), "usage_factor": factors.get((qos or "").lower())},
            **{"unknown_tres": unknown, "is_time_unknown": False, "is_dated": True, "erased": False},
        }
        tariff = Tariff([Window(*EVER)], dated_rates(rates, zone), zone)
        use_tariff(db, tariff)
        runs = [row | {"run_id": span, "ran_s": seconds} for span, seconds in spans.items()]
        db.create("charged_runs", pa.Table.from_pylist(runs, _RUN))
        db.models.built.add("charged_runs")
        rows = rated_rows(db, tariff, "part_charges")
    return [{"span": row["run_id"], "hours": spans[row["run_id"]] / _HOUR, **asdict(working(row))} for row in rows]


def _billing(db: Database, counts: Counts, partition: str | None, inventory: Inventory) -> int | None:
    if partition not in inventory.partitions:
        return None
    weights = inventory.partitions[partition].weights_in_force
    if any(counts.get(tres, 0) is None for tres in weights):
        return None
    create_weights_of(db, [inventory])
    db.create_from_rows("asked", _COUNT, [(0, 0, partition, tres, count or 0, 0) for tres, count in counts.items()])
    # Without PriorityFlags there are several formulas, which may disagree.
    billing = db.value(
        db.build_for("select if(min(high) = max(high), max(high), null)::bigint from billing_of('asked')")
    )
    return None if billing is None else int(billing)


def _partition(request: JobRequest, inventory: Inventory) -> str | None:
    names = request.partitions or [inventory.default_partition or ""]
    return names[0] or None if len(names) == 1 else None


def _seconds(limit: str) -> int | None:
    """Slurm rounds a limit up to minutes. A lone number is minutes, but after `DAYS-` it is hours."""
    if not (found := _TIME_LIMIT.fullmatch(limit)):
        return None
    days, *parts = found.groups()
    sizes = (_HOUR, 60, 1) if days or parts[2] else (60, 1, 0)
    seconds = int(days or 0) * 24 * _HOUR + sum(int(part or 0) * size for part, size in zip(parts, sizes, strict=True))
    return -(-seconds // 60) * 60
