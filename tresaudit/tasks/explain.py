"""What Slurm should record for an sbatch, srun or salloc line, and the site policy's verdict. Nothing is submitted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from msgspec import structs

from tresaudit.bugs.given_release import described_release
from tresaudit.bugs.requests import bugs_met
from tresaudit.common.programs import Unavailable
from tresaudit.errors import TresauditError
from tresaudit.site.config import Config
from tresaudit.site.inventory import Inventory, Node
from tresaudit.site.policy import Policy, Verdict, judge, notes_on_policy, plugin_options
from tresaudit.site.scontrol import ask_live, read_saved
from tresaudit.site.snapshots import snapshot_of
from tresaudit.slurm.gres import GPU, with_totals
from tresaudit.slurm.hostlist import expand_hosts
from tresaudit.slurm.releases import Release
from tresaudit.slurm.request import NEWEST, Expected, JobRequest, Version, expect, parse_command, scontrol_fields
from tresaudit.slurm.request.counts import least_nodes
from tresaudit.slurm.times import time_zone

MAX_SCRIPT_BYTES = 4 * 1024 * 1024  # Slurm's default max_script_size.

Charger = Callable[[JobRequest, Expected, Inventory, Sequence[Node]], list[dict[str, Any]]]
"""Estimates a component's charges, given the nodes that it can run on."""


def charger(config: Config, inventory: Inventory, sacctmgr: Sequence[Path], env: Mapping[str, str]) -> Charger | None:
    """None where nothing says what the site charges."""
    if not config.rate and not any(partition.billing_weights for partition in inventory.partitions.values()):
        return None
    from tresaudit.billing.estimate import estimate, least_counts  # DuckDB is slow to import.
    from tresaudit.sources.sacctmgr.text import read_saved as read_listings

    zone, now = time_zone(config.timezone), datetime.now(UTC)
    factors = {row["qos"]: row["usage_factor"] for row in read_listings(sacctmgr, zone).get("qos_factors", ())}

    def charge(request: JobRequest, expected: Expected, site: Inventory, nodes: Sequence[Node]) -> list[dict[str, Any]]:
        counts = least_counts(request, expected, site, nodes)
        return estimate(request, counts, site, config.rate, factors, env.get("USER"), now, zone)

    return charge


def inventory_for(saved: Sequence[Path], policies: Sequence[Policy]) -> Inventory:
    """From the files; without any, from the live scontrol if a policy needs it."""
    if saved or not policies:
        return read_saved(saved).inventory
    live = ask_live()
    if isinstance(live, Unavailable):
        raise TresauditError(f"the policy needs the cluster's description, but {live.reason}; give --scontrol FILE")
    return live.inventory


def explain(
    argv: Sequence[str],
    env: Mapping[str, str],
    policies: Sequence[Policy] = (),
    inventory: Inventory | None = None,
    release: Release | None = None,
    charge: Charger | None = None,
) -> dict[str, Any]:
    """The answer as `explain --format json` prints it. Its top level describes the first component."""
    inventory = inventory or Inventory()
    release = release or described_release(inventory)
    version = release.major if release else NEWEST
    if not inventory.cluster and any(policy.cluster for policy in policies):
        raise TresauditError("a policy names a cluster, but this one's name is unknown; add `scontrol show config`")
    try:
        submission = parse_command(argv, env, _read_script, version, plugin_options(policies))
    except ValueError as error:
        raise TresauditError(f"{error}; try: tresaudit explain -- sbatch --gpus=1 job.sh") from error
    verdicts = [judge(policies, inventory, r, env) if policies else Verdict((), r) for r in submission.components]
    problems = submission.problems or [p for r in submission.components for p in _beyond_the_site(r, inventory)]
    components = [
        _component(
            asked, verdict.request, inventory, version, charge, runs=not problems and verdict.accepted, first=index == 0
        )
        for index, (asked, verdict) in enumerate(zip(submission.components, verdicts, strict=True))
    ]
    is_accepted = all(verdict.accepted for verdict in verdicts)
    requests = [verdict.request for verdict in verdicts]
    policy = {
        "verdict": "accepted" if is_accepted else "rejected",
        "rules": [asdict(r) for verdict in verdicts for r in verdict.rulings if r.outcome == "refused"],
        "trace": [asdict(r) for verdict in verdicts for r in verdict.rulings],
    }
    of_policy = notes_on_policy(policies, [snapshot_of(inventory)]) if policies else ()
    return {
        "valid": not problems,
        "problems": problems,
        "notes": [*submission.notes, *_of_unknown_partitions(requests, inventory), *of_policy],
        "bugs": _bugs(requests, release, inventory) if release and is_accepted and not problems else [],
        **components[0],
        **({"components": components} if len(components) > 1 else {}),
        "policy": policy if policies else None,
    }


def _of_unknown_partitions(requests: Sequence[JobRequest], inventory: Inventory) -> list[str]:
    """Slurm refuses such a job, but scontrol may only have hidden the partition."""
    unknown = {name for request in requests for name in request.partitions} - set(inventory.partitions)
    return [f"the description has no partition {name}" for name in sorted(unknown) if inventory.partitions]


def _bugs(requests: Sequence[JobRequest], release: Release, inventory: Inventory) -> list[dict[str, Any]]:
    components = [(_as_placed(request, inventory), _candidates(request, inventory)) for request in requests]
    return [
        {
            "bug_id": bug.id,
            "release": str(release),
            "certain": is_certain,
            "symptom": bug.facts.symptom,
            "charge": bug.facts.charge,
            "workaround": bug.facts.workaround,
        }
        for bug, is_certain in bugs_met(components, release, inventory)
    ]


def _as_placed(request: JobRequest, inventory: Inventory) -> JobRequest:
    """Exclusive, if its partitions give only whole nodes."""
    partitions = _partitions(request, inventory)
    if partitions and all(inventory.partitions[name].whole_nodes for name in partitions):
        return replace(request, exclusive=True)
    return request


def _component(
    asked: JobRequest,
    request: JobRequest,
    inventory: Inventory,
    version: Version,
    charge: Charger | None,
    runs: bool,
    first: bool,
) -> dict[str, Any]:
    if not runs:
        return {"expected": {"requested": {}, "job": {}, "batch": {}, "step": {}}, "scontrol": {}}
    request = _as_placed(request, inventory)
    nodes = list(_candidates(request, inventory).values())
    alike = nodes and all(node.gres == nodes[0].gres for node in nodes)
    consumed = {k: n for k, n in nodes[0].gres.items() if k not in nodes[0].no_consume} if alike else None
    expected = expect(request, consumed)
    if not request.exclusive and any(
        inventory.partitions[name].whole_nodes for name in _partitions(request, inventory)
    ):
        unsure = expect(replace(request, exclusive=True))
        expected = structs.replace(expected, job=unsure.job, batch=unsure.batch, step=unsure.step)
    figures = {
        "nodes": expected.nodes,
        "tasks": expected.tasks,
        "tasks_per_gpu": _tasks_per_gpu(request, expected),
        "cpus_per_gpu": request.cpus_per_gpu,
        "min_cpus": expected.min_cpus,
        "mem_per_cpu_mib": request.mem_per_cpu,
        "mem_per_gpu_mib": request.mem_per_gpu,
        "mem_mib": expected.mem_mib,
    }
    batch = expected.batch if first else {}
    return {
        **{name: value for name, value in figures.items() if value},
        "expected": {"requested": expected.requested, "job": expected.job, "batch": batch, "step": expected.step},
        # Memory that a policy gives is the partition's default, which scontrol spells in its own way.
        "scontrol": scontrol_fields(replace(request, mem_per_gpu=asked.mem_per_gpu), version),
        **({"charges": charge(request, expected, inventory, nodes)} if charge and not request.is_step else {}),
    }


def _tasks_per_gpu(request: JobRequest, expected: Expected) -> int | None:
    gpus = expected.step.get(GPU)
    if gpus and expected.tasks and expected.tasks % gpus == 0:
        return expected.tasks // gpus
    return request.ntasks_per_gpu


def _partitions(request: JobRequest, inventory: Inventory) -> list[str]:
    """Those that the job can run on; none unless all are described."""
    names = request.partitions or [inventory.default_partition or ""]
    return names if set(names) <= set(inventory.partitions) and not request.is_step else []


def _candidates(request: JobRequest, inventory: Inventory) -> dict[str, Node]:
    """The nodes that the job can run on; none unless all are described."""
    hosts = {host for name in _partitions(request, inventory) for host in inventory.partitions[name].nodes}
    if request.listed_nodes and request.listed_nodes == expect(request).nodes:
        hosts &= _hosts(request.options["nodelist"])
    with suppress(ValueError):  # --exclude can also name a file, or be a list that Slurm will refuse.
        hosts -= _hosts(request.options.get("exclude", ""))
    return {host: inventory.nodes[host] for host in sorted(hosts)} if hosts <= set(inventory.nodes) else {}


def _hosts(text: str) -> set[str]:
    return set(expand_hosts(",".join(text.replace(",", " ").split()))) if text.strip() else set()


def _beyond_the_site(request: JobRequest, inventory: Inventory) -> Iterator[str]:
    by_tres = "gpus" in request.options, request.per_socket, request.per_task, request.cpus_per_gpu, request.mem_per_gpu
    if any(by_tres) and not request.is_step and not inventory.schedules_by_tres:
        yield f"{inventory.config['SelectType']} takes GPUs only by the node, and no CPUs or memory by the GPU"
        return
    if not (nodes := _candidates(request, inventory).values()):
        return
    if least_nodes(request) > len(nodes):
        return  # Slurm queues such a job unless EnforcePartLimits is set.
    for tres, count in with_totals(request.per_node).items():
        if count > (most := max(node.gres.get(tres, 0) for node in nodes)):
            yield f"{count} {tres} per node is more than any node that the job can use has ({most})"
            return
    for tres, count in expect(request).requested.items():
        if count > (total := sum(node.gres.get(tres, 0) for node in nodes)):
            yield f"{count} {tres} is more than the nodes that the job can use have together ({total})"
            return


def _read_script(name: str) -> str | None:
    try:
        with Path(name).open("rb") as file:
            return file.read(MAX_SCRIPT_BYTES).decode(errors="replace")
    except (OSError, ValueError):
        return None
