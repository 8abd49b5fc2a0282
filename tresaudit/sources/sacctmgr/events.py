"""Slurm's events: each registration of a cluster's TRES, and each time that a node was out of service."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from tresaudit.common.text import shortened
from tresaudit.schema.events import EVENTS
from tresaudit.slurm.tres import canonical_counts, parse_tres
from tresaudit.sources.sacctmgr.kind import Kind, ListedAt, Row, TimeReader, Windows

if TYPE_CHECKING:
    from tresaudit.sources.slurmdbd.clusters import Cluster
    from tresaudit.sources.slurmdbd.server import Server

_BASE_STATE, _FUTURE, _POWERED_DOWN, _MAINTENANCE = 0xF, 6, 0x1000, 0x8000
_PLANNED_STATE = re.compile(r"MAINT|FUTR|FUTURE|POWERED_D|[$~]$", re.IGNORECASE)
"""The same states as sacctmgr spells them."""
_UNREAD = "unread"


def _listed_event(cells: Mapping[str, str], read_time: TimeReader) -> Row | None:
    if "tres" not in cells:
        raise ValueError(f"it has no TRES; save `{' '.join(EVENT.command)}`")
    if cells["state"] and not cells["nodename"]:  # An outage of the controller, through which jobs go on running.
        return None
    start, end = read_time(cells["timestart"]), read_time(cells["timeend"])
    if not start:
        raise ValueError(f"TimeStart {shortened(cells['timestart'])!r} is not a time")
    is_planned = bool(_PLANNED_STATE.search(cells["state"]))
    return _event(cells.get("cluster", ""), cells["nodename"], is_planned, start, end, cells["tres"])


def _events_in_database(server: "Server", clusters: Sequence["Cluster"], windows: Windows) -> Iterator[Row]:
    from tresaudit.sources.slurmdbd.notation import TresNames
    from tresaudit.sources.slurmdbd.reader import tres_names

    names = TresNames(tres_names(server))
    for cluster in (cluster for cluster in clusters if cluster.name.lower() in windows):
        first = int(windows[cluster.name.lower()][0].timestamp())
        for node, state, start, end, tres in server.rows_if_allowed("events", first=first, **cluster.tables) or ():
            yield _event(
                cluster.name,
                node.decode(errors="replace"),
                state & _BASE_STATE == _FUTURE or bool(state & (_POWERED_DOWN | _MAINTENANCE)),
                datetime.fromtimestamp(start, UTC),
                datetime.fromtimestamp(end, UTC) if end else None,
                names.spell(tres.decode(errors="replace")).text,
            )
        purges = server.rows_if_allowed("events_purged_until", first=first, **cluster.tables)
        yield unread_events(cluster.name, datetime.fromtimestamp(purges[0][0] if purges else first, UTC))


def unread_events(cluster: str, until: datetime) -> Row:
    """The row that stands for the events from before the period that was read, or that PurgeEventAfter has taken."""
    return _event(cluster, "", False, datetime.fromtimestamp(0, UTC), until, "") | {"kind": _UNREAD}


def _event(cluster: str, node: str, is_planned: bool, start: datetime, end: datetime | None, tres: str) -> Row:
    return {
        "cluster": cluster.lower() or None,
        "node": node or None,
        "kind": "registration" if not node else "planned down" if is_planned else "down",
        "start_time": start,
        "end_time": end,
        "tres": _counts(tres),
    }


@lru_cache(maxsize=2**12)
def _counts(tres: str) -> dict[str, int]:
    return dict(sorted(canonical_counts(parse_tres(tres)).items()))


def _live_options(windows: Windows) -> list[str]:
    """Without a start, sacctmgr lists only yesterday's and today's."""
    first = min((start for start, _ in windows.values()), default=datetime.now(UTC))
    return ["all_clusters", f"start={max(first, datetime.fromtimestamp(1, UTC)).astimezone(UTC):%Y-%m-%dT%H:%M:%S}"]


def _merged(stored: Sequence[Row], read: Sequence[Row], read_at: datetime, listed_at: ListedAt) -> list[Row]:
    """An older listing does not open an event again that has ended."""
    events = {_key(row): row for row in stored}
    for row in read:
        known = events.get(_key(row))
        if row["kind"] == _UNREAD:  # What an earlier listing had is in the store, whatever has been purged since.
            is_news = row["end_time"] < known["end_time"] if known else (row["cluster"] or "") not in listed_at
        else:
            is_news = not known or not known["end_time"] or row["end_time"] not in (None, known["end_time"])
        if is_news:
            events[_key(row)] = row | {"observed_at": read_at}
    rows = [events[key] for key in sorted(events)]
    return [row for row in rows if row["kind"] != _UNREAD or _has_events_before(row, rows)]


def _has_events_before(unread: Row, rows: Sequence[Row]) -> bool:
    """Otherwise the cluster did not exist then, or its capacity is unknown in any case."""
    of_cluster = (row for row in rows if row["cluster"] == unread["cluster"] and row is not unread)
    return any(row["start_time"] < unread["end_time"] for row in of_cluster)


def _key(row: Row) -> tuple[str, datetime, str]:
    return row["cluster"] or "", row["start_time"], row["node"] or ""


EVENT = Kind(
    EVENTS,
    entity="event",
    fields=("Cluster", "NodeName", "Start", "End", "State", "TRES"),
    headings=frozenset({"nodename", "timestart", "timeend", "state"}),
    parse=_listed_event,
    live_options=_live_options,
    from_database=_events_in_database,
    merge=_merged,
)
