"""Slurm's events: each registration of a cluster's TRES, and each time that a node was out of service."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import TYPE_CHECKING

from tresaudit.common.text import shortened
from tresaudit.schema.events import EVENTS
from tresaudit.slurm.tres import canonical_counts, parse_tres
from tresaudit.sources.sacctmgr.kind import Kind, ListedAt, Row, TimeReader, Windows, earliest_start
from tresaudit.sources.sacctmgr.unread import UNREAD, still_unread, unread_events

if TYPE_CHECKING:
    from tresaudit.sources.slurmdbd.clusters import Cluster
    from tresaudit.sources.slurmdbd.server import Server

_BASE_STATE, _FUTURE, _POWERED_DOWN, _MAINTENANCE = 0xF, 6, 0x1000, 0x8000
_PLANNED_STATE = re.compile(r"MAINT|FUTR|FUTURE|POWERED_D|[$~]$", re.IGNORECASE)
"""The same states as sacctmgr spells them."""


def _listed_event(cells: Mapping[str, str], read_time: TimeReader) -> Row | None:
    if "tres" not in cells:
        raise ValueError(f"it has no TRES; save `{' '.join(EVENT.command)}`")
    if cells["state"] and not cells["nodename"]:  # An outage of the controller, through which jobs go on running.
        return None
    start, end = read_time(cells["timestart"]), read_time(cells["timeend"])
    if not start:
        raise ValueError(f"TimeStart {shortened(cells['timestart'])!r} is not a time")
    if not cells["timeend"]:
        raise ValueError("TimeEnd is empty; for an event that has not ended, sacctmgr writes Unknown")
    is_planned = bool(_PLANNED_STATE.search(cells["state"]))
    return _event(cells.get("cluster", ""), cells["nodename"], is_planned, start, end, cells["tres"])


def _events_in_database(server: "Server", clusters: Sequence["Cluster"], windows: Windows) -> Iterator[Row]:
    from tresaudit.sources.slurmdbd.notation import TresNames
    from tresaudit.sources.slurmdbd.reader import tres_names

    names = TresNames(tres_names(server))
    for cluster in (cluster for cluster in clusters if cluster.name.lower() in windows):
        first = int(windows[cluster.name.lower()][0].timestamp())
        if not (rows := server.rows_if_allowed("events", first=first, **cluster.tables)):
            continue
        for node, state, start, end, tres in rows:
            yield _event(
                cluster.name,
                node.decode(errors="replace"),
                state & _BASE_STATE == _FUTURE or bool(state & (_POWERED_DOWN | _MAINTENANCE)),
                datetime.fromtimestamp(start, UTC),
                datetime.fromtimestamp(end, UTC) if end else None,
                names.spell(tres.decode(errors="replace")).text,
            )
        purges = server.rows_if_allowed("events_purged_until", first=first, **cluster.tables)
        yield unread_events(cluster.name.lower(), datetime.fromtimestamp(purges[0][0] if purges else first, UTC))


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
    first = earliest_start(windows)
    return ["all_clusters", f"start={max(first, datetime.fromtimestamp(1, UTC)).astimezone(UTC):%Y-%m-%dT%H:%M:%S}"]


def _merged(stored: Sequence[Row], read: Sequence[Row], read_at: datetime, listed_at: ListedAt) -> list[Row]:
    events = {_key(row): row for row in stored if row["kind"] != UNREAD}
    for row in (row for row in read if row["kind"] != UNREAD):
        if _key(row) not in events or _is_news(row, read_at, events[_key(row)]):
            events[_key(row)] = row | {"observed_at": read_at}
    return sorted([*events.values(), *still_unread(stored, read, read_at, listed_at)], key=_key)


def _is_news(row: Row, read_at: datetime, known: Row) -> bool:
    """An older listing neither opens an event again that has ended, nor dates an open one back."""
    if row["end_time"]:
        return bool(row["end_time"] != known["end_time"])
    # A date that has not come yet is of a mistyped --as-of.
    return not known["end_time"] and not read_at < known["observed_at"] <= datetime.now(UTC)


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
