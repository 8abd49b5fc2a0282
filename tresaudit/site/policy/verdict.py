"""The policy's verdict on a request, rule by rule."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from tresaudit.errors import TresauditError
from tresaudit.site.inventory import Inventory
from tresaudit.site.policy.allowance import Allowance, allowance_for, judged_as
from tresaudit.site.policy.rules import Policy, Rule
from tresaudit.slurm.gres import GPU, gres_name, with_totals
from tresaudit.slurm.request import JobRequest, expect
from tresaudit.slurm.request.model import Counts, build_request

Outcome = Literal["passed", "refused", "applied", "exempt"]
Findings = Iterator[tuple[Outcome, str]]


@dataclass(frozen=True)
class Ruling:
    rule: str
    outcome: Outcome
    partition: str
    message: str


@dataclass(frozen=True)
class Verdict:
    rulings: tuple[Ruling, ...]
    request: JobRequest
    """With what the rules give it, on the first of its partitions."""

    @property
    def accepted(self) -> bool:
        return all(ruling.outcome != "refused" for ruling in self.rulings)


def judge(policies: Sequence[Policy], inventory: Inventory, request: JobRequest, env: Mapping[str, str]) -> Verdict:
    """A job that lists several partitions must satisfy each. Raises TresauditError if one is not described."""
    surrounding = env.get("SLURM_JOB_PARTITION")
    partitions = request.partitions or (surrounding or inventory.default_partition or "").split(",")
    if not all(partitions):
        raise TresauditError("no partition is given and no default one is described; add --partition to the line")
    is_step = request.command == "srun" and (bool(surrounding) or request.is_step)
    rulings: list[Ruling] = []
    results = []
    for asked in dict.fromkeys(partitions):
        allowance = allowance_for(policies, inventory, asked)
        partition = judged_as(policies, asked, request.options.get("constraint", ""), inventory.cluster)
        if partition != asked:
            rulings.append(Ruling("judge-as", "applied", asked, f"its constraints make it a job on {partition}"))
            allowance = allowance_for(policies, inventory, partition)
        verdict = apply_rules(allowance, request, is_step) if allowance else Verdict((), request)
        rulings += verdict.rulings or [Ruling("none", "exempt", partition, "no rule applies")]
        results.append(verdict.request)
    return Verdict(tuple(rulings), results[0])


def apply_rules(allowance: Allowance, request: JobRequest, is_step: bool = False) -> Verdict:
    """On a request from a SubmitLine, only the refusals by cpus, memory and refused-options are proof by themselves:
    a directive may have added a GPU or --exclusive.
    """
    exempt = allowance.policy.steps_exempt_from if is_step else ()
    rulings = []
    for rule, check in _RULES.items():
        for outcome, message in check(allowance, request):
            if rule in exempt:
                outcome, message = "exempt", "an srun inside an allocation is exempt"
            rulings.append(Ruling(rule, outcome, allowance.partition, message))
    if "exclusive-gets" not in exempt:
        request = _with_whole_nodes(allowance, request)
    if "cpus" not in exempt and request.wants_gpus and not (request.cpus_per_task or request.cpus_per_gpu):
        request = replace(request, cpus_per_gpu=allowance.req_cpus_per_gpu(request.threads_per_core))
    return Verdict(tuple(dict.fromkeys(rulings)), request if is_step else _with_memory(allowance, request))


def _cpus(allowance: Allowance, request: JobRequest) -> Findings:
    each = allowance.req_cpus_per_gpu(request.threads_per_core)
    brings = f"each GPU brings {each} {'CPUs' if (request.threads_per_core or 1) > 1 else 'cores'}" if each else ""
    asked = _asked(request, "cpus_per_task", "cpus_per_gpu", "cores_per_socket")
    if allowance.policy.refuse_cpu_requests:
        yield _refusal(asked, brings) if asked else ("passed", "CPUs are not asked for")
    if brings and not asked:
        yield "applied", brings


def _memory(allowance: Allowance, request: JobRequest) -> Findings:
    brings = f"each GPU brings {allowance.mem_per_gpu} MiB" if allowance.mem_per_gpu else ""
    asked = _asked(request, "mem_per_node", "mem_per_cpu", "mem_per_gpu")
    if allowance.policy.refuse_memory_requests:
        allowed = ", and ".join(filter(None, [brings, "--mem=0 gives all of a node's memory"]))
        yield _refusal(asked, allowed) if asked else ("passed", "no amount of memory is asked for")
    if brings and not asked and request.mem_per_node is None:
        yield "applied", brings
    if allowance.mem_per_thread and not asked:
        held = f"each of the node's {allowance.node_cpus} CPUs" if _wants_all_memory(request) else "each thread held"
        yield "applied", f"{allowance.mem_per_thread} MiB for {held}"


def _gpu_required(allowance: Allowance, request: JobRequest) -> Findings:
    if not allowance.policy.require_gpu:
        return
    if request.wants_gpus or request.exclusive:
        yield "passed", "the job is exclusive" if request.exclusive else "a GPU is asked for"
    else:
        yield "refused", "a job needs at least one GPU (--gres=gpu:1) unless it has whole nodes (--exclusive)"


def _exclusive_gets(allowance: Allowance, request: JobRequest) -> Findings:
    if request.exclusive:
        for tres, count in allowance.exclusive_gres.items():
            yield "applied", f"an exclusive job gets all of each node's {tres}" + (f", {_size(count)}" if count else "")


def _gres_limit(allowance: Allowance, request: JobRequest) -> Findings:
    if not request.exclusive:
        for tres, limit in allowance.gres_limits.items():
            asked = _least_on_fullest_node(request, tres)
            message = f"a shared job may ask for at most {_size(limit)} of {tres} on a node"
            yield ("refused", f"{message}, not {_size(asked)}") if asked > limit else ("passed", message)


def _least_on_fullest_node(request: JobRequest, tres: str) -> int:
    # A node holds at least one task and one socket.
    each = [with_totals(counts).get(tres, 0) for counts in (request.per_node, request.per_socket, request.per_task)]
    expected = expect(request)
    most_nodes = expected.nodes or min(filter(None, (request.max_nodes, request.ntasks)), default=None)
    return max(*each, -(-expected.step.get(tres, 0) // most_nodes) if most_nodes else 0)


def _exclusive_options(allowance: Allowance, request: JobRequest) -> Findings:
    for option in _given(request, allowance.policy.exclusive_options):
        yield "passed" if request.exclusive else "refused", f"{option} needs an exclusive job (--exclusive)"


def _refused_options(allowance: Allowance, request: JobRequest) -> Findings:
    for option in _given(request, allowance.policy.refused_options):
        yield "refused", f"{option} cannot be used on this partition"


_RULES: dict[Rule, Callable[[Allowance, JobRequest], Findings]] = {
    "cpus": _cpus,
    "memory": _memory,
    "gpu-required": _gpu_required,
    "exclusive-gets": _exclusive_gets,
    "gres-limit": _gres_limit,
    "exclusive-options": _exclusive_options,
    "refused-options": _refused_options,
}


def _with_whole_nodes(allowance: Allowance, request: JobRequest) -> JobRequest:
    whole = {tres: count for tres, count in allowance.exclusive_gres.items() if count}
    if not (request.exclusive and whole) or request.problems:
        return request
    per_node: Counts = {tres: n for tres, n in request.per_node.items() if gres_name(tres) not in whole} | whole
    options = {name: value for name, value in request.options.items() if GPU not in whole or name != "gpus-per-node"}
    options["gres"] = ",".join(f"{tres.removeprefix('gres/')}:{_size(count)}" for tres, count in per_node.items())
    return build_request(request.command, options)


def _with_memory(allowance: Allowance, request: JobRequest) -> JobRequest:
    if request.mem_per_node or request.mem_per_cpu or request.mem_per_gpu:
        return request
    if allowance.mem_per_gpu and request.wants_gpus and request.mem_per_node is None:
        return replace(request, mem_per_gpu=allowance.mem_per_gpu)
    if not allowance.mem_per_thread:
        return request
    if _wants_all_memory(request):
        return replace(request, mem_per_node=allowance.mem_per_thread * allowance.node_cpus)
    per_core = allowance.mem_per_thread * allowance.threads_per_core
    return replace(request, mem_per_cpu=per_core // (request.threads_per_core or 1))


def _wants_all_memory(request: JobRequest) -> bool:
    return request.exclusive or request.mem_per_node == 0


def _asked(request: JobRequest, *fields: str) -> list[str]:
    return ["--" + name.removesuffix("_per_node").replace("_", "-") for name in fields if getattr(request, name)]


def _given(request: JobRequest, options: Sequence[str]) -> list[str]:
    """A value of 0 counts as not asked."""
    return [option for option in options if request.options.get(option[2:], "0") != "0"]


def _refusal(asked: list[str], allowed: str) -> tuple[Outcome, str]:
    return "refused", f"{' and '.join(asked)} cannot be used" + (f": {allowed}" if allowed else "")


def _size(count: int) -> str:
    for power, suffix in (4, "T"), (3, "G"), (2, "M"):
        if count and count % 1024**power == 0:
            return f"{count // 1024**power}{suffix}"
    return str(count)
