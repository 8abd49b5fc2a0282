"""The vocabulary of a [[policy]] table."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Annotated, Literal

from msgspec import Meta

from tresaudit.site.globs import fits, without_lists
from tresaudit.site.misspelling import name_meant
from tresaudit.site.snapshots import Snapshot
from tresaudit.site.toml import Settings
from tresaudit.slurm.gres import parse_count
from tresaudit.slurm.request import NEWEST
from tresaudit.slurm.request.model import parse_mib
from tresaudit.slurm.request.options import COMMANDS, option_table

_LIKENESS_OF_A_SLIP = 0.9

Rule = Literal["cpus", "memory", "gpu-required", "exclusive-gets", "gres-limit", "exclusive-options", "refused-options"]
Names = Annotated[tuple[str, ...], Meta(min_length=1)]
Positive = Annotated[int, Meta(gt=0)]
Amount = Annotated[int, Meta(ge=0)] | str
GresName = Annotated[str, Meta(pattern=r"^[a-z0-9_][a-z0-9_.-]*$")]
OptionName = Annotated[str, Meta(pattern=r"^--[A-Za-z0-9][\w-]*$")]


class GresLimit(Settings, frozen=True):
    """The most of a GRES that a shared job may ask for on a node."""

    gres: GresName
    max: Amount | None = None
    """By default all that the node has."""
    reserve_per_other_gpu: Amount = 0
    """Kept back for each of the node's GPUs but one."""

    def __post_init__(self) -> None:
        for amount in self.max or 0, self.reserve_per_other_gpu:
            parse_count(str(amount))


class JudgeAs(Settings, frozen=True):
    constraints: Names
    partition: str


class Policy(Settings, frozen=True):
    partitions: Names
    cluster: str | None = None
    cores_per_gpu: Positive | Literal["share"] | None = None
    mem_per_gpu: Positive | str | None = None
    refuse_cpu_requests: bool = False
    refuse_memory_requests: bool = False
    default_memory: Literal["per-thread"] | None = None
    require_gpu: bool = False
    exclusive_gets: tuple[GresName, ...] = ()
    gres_limits: tuple[GresLimit, ...] = ()
    exclusive_options: tuple[OptionName, ...] = ()
    refused_options: tuple[OptionName, ...] = ()
    steps_exempt_from: tuple[Rule, ...] = ()
    judge_as: tuple[JudgeAs, ...] = ()

    def __post_init__(self) -> None:
        if self.mem_per_gpu not in (None, "default"):
            parse_mib(str(self.mem_per_gpu))


def policy_for(policies: Iterable[Policy], partition: str, cluster: str | None) -> Policy | None:
    """The first table that matches. One that names a cluster applies to that cluster only."""
    for policy in policies:
        is_here = policy.cluster is None or policy.cluster.lower() == (cluster or "").lower()
        if is_here and any(fits(partition, glob) for glob in without_lists(policy.partitions)):
            return policy
    return None


def notes_on_policy(policies: Sequence[Policy], snapshots: Sequence[Snapshot]) -> Iterator[str]:
    """A misspelt name would judge nothing."""
    if unknown := ", ".join(dict.fromkeys(_unknown_names(policies, snapshots))):
        yield f"The policy names what no description has, and so judges nothing by it: {unknown}."
    for typed, meant in _misspelt_options(policies):
        yield f"The policy's {typed} is taken for a plugin's option; Slurm's own is {meant}."


def _unknown_names(policies: Sequence[Policy], snapshots: Sequence[Snapshot]) -> Iterator[str]:
    """A config may serve clusters that are not described here, so one counts only if it looks like a slip."""
    described = {each.cluster for each in snapshots if each.cluster}
    clusters = {policy.cluster.lower() for policy in policies if policy.cluster}
    yield from (f"cluster {name}" for name in sorted(clusters - described) if name_meant(name, described - clusters))
    for policy in policies:
        own = [each for each in snapshots if (policy.cluster or "").lower() in ("", each.cluster)]
        if partitions := {name for each in own for name in each.partitions}:
            globs = without_lists(policy.partitions)
            yield from (f"partition {glob}" for glob in globs if not any(fits(name, glob) for name in partitions))
        if nodes := [group.each for each in own for group in each.nodes if group.each.cpus]:
            named = (*policy.exclusive_gets, *(limit.gres for limit in policy.gres_limits))
            yield from (f"GRES {name}" for name in named if not any(f"gres/{name}" in node.gres for node in nodes))


def plugin_options(policies: Iterable[Policy]) -> tuple[str, ...]:
    """The options that the rules name, for the request parser: those that are not Slurm's come from plugins."""
    return tuple(
        sorted({name[2:] for policy in policies for name in policy.exclusive_options + policy.refused_options})
    )


def _misspelt_options(policies: Iterable[Policy]) -> Iterator[tuple[str, str]]:
    """Each that is nearly one of Slurm's, with that one. It would be taken for a plugin's, which no job gives."""
    of_slurm = {spelling for command in COMMANDS for spelling in option_table(command, NEWEST, ())}
    for name in sorted({f"--{name}" for name in plugin_options(policies)} - of_slurm):
        yield from ((name, meant) for meant in get_close_matches(name, of_slurm, 1, _LIKENESS_OF_A_SLIP))
