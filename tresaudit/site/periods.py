"""Which description holds for which period of a cluster's history."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from itertools import groupby, pairwise
from typing import TypeVar

from msgspec import structs

from tresaudit.site.inventory import BILLING_FLAGS, Inventory, Node, Partition
from tresaudit.site.snapshots import Snapshot

T = TypeVar("T")

EARLIEST_TIME = datetime(1, 1, 1, tzinfo=UTC)
NO_TIME = datetime(9999, 1, 1, tzinfo=UTC)
"""Stands for the date of an undated description, and for the start of a job without times."""


@dataclass(frozen=True)
class SnapshotPeriod:
    """It judges the jobs of `cluster` that started from `since` up to the next period."""

    cluster: str | None
    since: datetime
    snapshots: tuple[Snapshot, ...]
    """Usually one. While the description changed at an unknown time: the one before and the one after."""
    source: str
    doubt: str | None
    """Why its findings are at most warnings."""
    weights_change_after: Mapping[str, datetime]
    """For each partition whose billing changes later on, when it was last seen unchanged."""

    @property
    def has_partitions(self) -> bool:
        return any(snapshot.partitions for snapshot in self.snapshots)

    @cached_property
    def sides(self) -> list[Inventory]:
        return [snapshot.inventory() for snapshot in self.snapshots]

    @cached_property
    def inventory(self) -> Inventory:
        return self.sides[0] if len(self.sides) == 1 else _uncontested(*self.sides)

    @property
    def inventory_without_nodes(self) -> Inventory:
        sides = [Inventory(each.cluster, partitions=each.partitions, config=each.config) for each in self.snapshots]
        return sides[0] if len(sides) == 1 else _uncontested(*sides)


@dataclass(frozen=True)
class _UnchangedSpan:
    """A time in which every audit saw the same description."""

    snapshot: Snapshot
    first: datetime
    last: datetime

    @property
    def source(self) -> str:
        return "the undated description" if self.first == NO_TIME else f"the description of {self.first:%Y-%m-%d}"


def periods_of(cluster: str | None, snapshots: Sequence[Snapshot]) -> list[SnapshotPeriod]:
    """`snapshots` are all of that cluster. Of two for one time the later in the list counts."""
    spans = _completed(_unchanged_spans(snapshots))
    changes, periods = _weight_changes(spans), []
    for number, this in enumerate(spans):
        alone, is_dated = (this.snapshot,), this.first != NO_TIME
        if number:
            before = spans[number - 1]
            since, source = before.last + timedelta(seconds=1), f"{before.source} and {this.source}"
            doubt = "the description may have changed before or after the job"
            periods.append(SnapshotPeriod(cluster, since, (before.snapshot, *alone), source, doubt, changes[number]))
        else:
            doubt = "the description is newer than the job" if is_dated else "the description may be newer than the job"
            periods.append(SnapshotPeriod(cluster, EARLIEST_TIME, alone, this.source, doubt, changes[number]))
        if is_dated:
            periods.append(SnapshotPeriod(cluster, this.first, alone, this.source, None, changes[number]))
    for last in spans[-1:]:
        doubt = "the description may be newer than the job"
        periods.append(SnapshotPeriod(cluster, NO_TIME, (last.snapshot,), last.source, doubt, {}))
    return list({period.since: period for period in periods}.values())


def _completed(spans: list[_UnchangedSpan]) -> list[_UnchangedSpan]:
    """A part that a description leaves out is taken not to have changed, unless a later one shows that it did."""
    given = [structs.replace(span.snapshot, seen=(span.first, span.last)) for span in spans]
    snapshots = list(given)
    if with_nodes := [snapshot for snapshot in given[:-1] if snapshot.nodes]:
        snapshots[-1] = given[-1].with_details_of(with_nodes[-1])
    for part in "cluster", "nodes", "partitions", "config":
        values = _gaps_filled([getattr(snapshot, part) for snapshot in snapshots])
        snapshots = [structs.replace(each, **{part: value}) for each, value in zip(snapshots, values, strict=True)]
    return spans if snapshots == given else _unchanged_spans(snapshots)


def _gaps_filled(values: list[T]) -> list[T]:
    """Empty values take the one before them, if the next is the same or there is none."""
    filled = list(values)
    for first, following in pairwise([*(place for place, value in enumerate(values) if value), len(values)]):
        if following == len(values) or values[following] == values[first]:
            filled[first:following] = [values[first]] * (following - first)
    return filled


def _weight_changes(spans: Sequence[_UnchangedSpan]) -> list[dict[str, datetime]]:
    """`weights_change_after` of each span. A change of the formula is one of every partition."""
    of_weights = _last_seen_unchanged(spans, lambda each: {n: p.billing_weights for n, p in each.partitions.items()})
    of_formula = _last_seen_unchanged(spans, _formula)
    return [
        {name: min(times) for name, time in weights.items() if (times := [*filter(None, [time, *formula.values()])])}
        for weights, formula in zip(of_weights, of_formula, strict=True)
    ]


def _formula(snapshot: Snapshot) -> dict[str, object]:
    flags = Inventory(config=snapshot.config).flags("PriorityFlags").intersection(BILLING_FLAGS)
    return {"PriorityFlags": flags} if "PriorityFlags" in snapshot.config else {}


def _last_seen_unchanged(
    spans: Sequence[_UnchangedSpan], settings_of: Callable[[Snapshot], Mapping[str, object]]
) -> list[dict[str, datetime | None]]:
    """For each span and setting, the last sighting before the setting's next change. None if it has none."""
    later: dict[str, object] = {}
    last_seen: dict[str, datetime | None] = {}
    backwards = []
    for span in reversed(spans):
        for name, value in settings_of(span.snapshot).items():
            last_seen[name] = last_seen.get(name) if later.get(name, value) == value else span.last
            later[name] = value
        backwards.append(dict(last_seen))
    return backwards[::-1]


def changed_by(stored: Sequence[Snapshot], sighted: Snapshot) -> list[Snapshot]:
    """The snapshots to write, so that the store knows of one more dated sighting."""
    own = [snapshot for snapshot in stored if snapshot.cluster == sighted.cluster]
    seen: dict[str, set[datetime]] = defaultdict(set)
    for span in _unchanged_spans([*own, sighted]):
        seen[span.snapshot.name] |= {span.first, span.last}
    by_name = {snapshot.name: snapshot for snapshot in [sighted, *own]}
    updated = [structs.replace(snapshot, seen=tuple(sorted(seen[name]))) for name, snapshot in by_name.items()]
    return [snapshot for snapshot in updated if snapshot not in own]


def _unchanged_spans(snapshots: Sequence[Snapshot]) -> list[_UnchangedSpan]:
    named = [(snapshot.name, snapshot) for snapshot in snapshots]
    sightings, by_name = {time: name for name, snapshot in named for time in snapshot.seen}, dict(named)
    runs = [(name, list(times)) for name, times in groupby(sorted(sightings), sightings.__getitem__)]
    return [_UnchangedSpan(by_name[name], times[0], times[-1]) for name, times in runs]


def _uncontested(old: Inventory, new: Inventory) -> Inventory:
    """What holds whichever of the two was true. What they disagree on is left undescribed, and so judges nothing."""
    config = _agreed(old.config, new.config, lambda a, b: a if a == b else None)
    if old.tracked_tres and new.tracked_tres:
        config["AccountingStorageTRES"] = ",".join(old.tracked_tres & new.tracked_tres)
    nodes, partitions = _agreed(old.nodes, new.nodes, _node), _agreed(old.partitions, new.partitions, _partition)
    return Inventory(new.cluster or old.cluster, None, nodes, partitions, config)


def _agreed(old: Mapping[str, T], new: Mapping[str, T], common: Callable[[T, T], T | None]) -> dict[str, T]:
    merged = {**old, **new, **{key: common(old[key], new[key]) for key in old.keys() & new.keys()}}
    return {key: value for key, value in merged.items() if value is not None}


def _node(old: Node, new: Node) -> Node | None:
    if old == new:
        return new
    if old.gres == new.gres and old.cpus and new.cpus:
        larger = max(new, old, key=lambda node: node.cpus or 0)
        memory = max(old.mem_mib or 0, new.mem_mib or 0)
        return structs.replace(new, cpus=larger.cpus, specialized_cpus=larger.specialized_cpus, mem_mib=memory)
    gpus = max(old.gpus, new.gpus)
    return Node({"gres/gpu": gpus} if gpus else {})


def _partition(old: Partition, new: Partition) -> Partition | None:
    agreed = structs.replace(new, whole_nodes=old.whole_nodes and new.whole_nodes)
    return agreed if old.billing_weights == new.billing_weights else None
