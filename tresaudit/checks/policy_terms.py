"""What the policy allows a job, given its partition, its constraints and its command line."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec
from msgspec import structs

from tresaudit.errors import TresauditError
from tresaudit.site.inventory import Inventory
from tresaudit.site.policy import Allowance, Policy, allowance_for, apply_rules, judged_as, policy_for
from tresaudit.slurm.gres import GPU, gres_name
from tresaudit.slurm.request import JobRequest

# The values that the rules read. Options that the policy names are read too.
OPTIONS = (
    *("cpus-per-task", "cpus-per-gpu", "cores-per-socket", "tres-per-task", "extra-node-info", "threads-per-core"),
    *("hint", "mem", "mem-per-cpu", "mem-per-gpu", "exclusive", "constraint", "ntasks", "ntasks-per-node"),
    *("ntasks-per-gpu", "gres", "gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket"),
)
# A directive can add a GPU or --exclusive, so the other refusals prove nothing without the job's TRES.
_PROVEN_BY_THE_LINE = ("cpus", "memory", "refused-options")
_MEMORY_OPTIONS = {"mem", "mem-per-cpu", "mem-per-gpu"}
_CPU_OPTIONS = {"cpus-per-task", "cpus-per-gpu", "cores-per-socket", "tres-per-task"}


class Rules(msgspec.Struct, frozen=True):
    """An allowance, and the smallest of its partition's nodes, by which a job on whole nodes is recognised."""

    allowance: Allowance
    least_cpus: int
    least_gpus: int
    least_mem_mib: int
    whole_nodes: bool
    sees_gpus: bool
    """Whether a record without GPUs means that the job had none."""


class Terms(NamedTuple):
    """A limit is None where the rules have none, or where the job may have lifted it in a way that no record shows."""

    judged_as: str
    least_cpus: int
    least_gpus: int
    least_mem_mib: int
    is_exclusive: bool
    needs_gpu: bool
    cpus_per_gpu: float | None
    req_cpus_per_gpu: int | None
    tasks: int | None
    tasks_per_node: int | None
    tasks_per_gpu: int | None
    mem_per_gpu: int | None
    may_ask_all_memory: bool
    mem_per_thread: int | None
    mem_per_node: int | None
    has_cpu_rule: bool
    has_memory_rule: bool


def rules_for(policies: Sequence[Policy], sides: Sequence[Inventory], partition: str, constraints: str) -> Rules | None:
    """None without rules, or if two descriptions give different ones. Raises TresauditError if none gives any."""
    cluster = sides[0].cluster
    partition = judged_as(policies, partition, constraints, cluster)
    policy = policy_for(policies, partition, cluster)
    if not policy or policy == Policy(policy.partitions, policy.cluster, judge_as=policy.judge_as):
        return None
    found, faults = [], []
    for inventory in sides:
        try:
            found.append(_rules(policies, inventory, partition))
        except TresauditError as error:
            faults.append(error)
    if not found:
        raise faults[-1]
    return found[0] if found[0] == found[-1] else None


def _rules(policies: Sequence[Policy], inventory: Inventory, partition: str) -> Rules | None:
    allowance = allowance_for(policies, inventory, partition)
    if not allowance:
        return None
    nodes = [node for node in inventory.nodes_of(partition) if node.cpus]
    return Rules(
        allowance,
        min(node.cpus or 0 for node in nodes),
        min(node.gpus for node in nodes),
        min(node.mem_mib or 0 for node in nodes),
        inventory.partitions[partition].whole_nodes,
        GPU in map(gres_name, inventory.tracked_tres or [GPU]),
    )


def terms_for(rules: Rules, line: JobRequest | None, doubtful: frozenset[str]) -> Terms:
    allowance, policy = rules.allowance, rules.allowance.policy
    # Only a script has directives, so any other line shows all that was asked for.
    is_complete = line is not None and (line.command != "sbatch" or "wrap" in line.options)
    line = line or JobRequest("sbatch")
    cpus_unasked = is_complete and not (_CPU_OPTIONS & doubtful or line.cpus_per_task or line.cpus_per_gpu)
    memory_is_known = (is_complete or bool(_MEMORY_OPTIONS & line.options.keys())) and not _MEMORY_OPTIONS & doubtful
    memory_unasked = memory_is_known and not (line.mem_per_node or line.mem_per_cpu or line.mem_per_gpu)
    per_thread = allowance.mem_per_thread if memory_unasked and not allowance.mem_per_gpu else None
    wants_all = line.mem_per_node == 0 or line.exclusive or rules.whole_nodes
    return Terms(
        judged_as=allowance.partition,
        least_cpus=rules.least_cpus,
        least_gpus=rules.least_gpus,
        least_mem_mib=rules.least_mem_mib,
        is_exclusive=line.exclusive or rules.whole_nodes,
        needs_gpu=policy.require_gpu and rules.sees_gpus and not line.wants_gpus,
        cpus_per_gpu=allowance.alloc_cpus_per_gpu if policy.refuse_cpu_requests or cpus_unasked else None,
        req_cpus_per_gpu=allowance.req_cpus_per_gpu(line.threads_per_core),
        tasks=line.ntasks,
        tasks_per_node=line.ntasks_per_node,
        tasks_per_gpu=line.ntasks_per_gpu,
        mem_per_gpu=allowance.mem_per_gpu if policy.refuse_memory_requests or memory_unasked else None,
        may_ask_all_memory=line.mem_per_node == 0 or not memory_is_known,
        mem_per_thread=None if wants_all else per_thread,
        mem_per_node=per_thread * allowance.node_cpus if per_thread and wants_all else None,
        has_cpu_rule=allowance.alloc_cpus_per_gpu is not None,
        has_memory_rule=bool(allowance.mem_per_gpu or allowance.mem_per_thread),
    )


def refusals(rules: Rules, line: JobRequest, is_step: bool) -> Iterator[tuple[str, str]]:
    """Each rule that the line breaks, with the reason; `exclusive-options` only if the job turns out to be shared."""
    counted = _PROVEN_BY_THE_LINE if is_step else (*_PROVEN_BY_THE_LINE, "exclusive-options")
    for ruling in apply_rules(rules.allowance, line, is_step).rulings:
        if ruling.outcome == "refused" and ruling.rule in counted:
            yield ruling.rule, ruling.message


def on_cluster(sides: Sequence[Inventory], cluster: str | None) -> list[Inventory]:
    """The records' cluster decides which tables apply, since a description need not name one."""
    return [structs.replace(each, cluster=cluster or each.cluster) for each in sides]
