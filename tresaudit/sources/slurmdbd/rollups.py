"""Slurm's own sums of usage, which sreport prints, and what goes into them besides jobs. Times are epoch seconds."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from tresaudit.slurm.tres import canonical_tres_name, parse_tres
from tresaudit.sources.slurmdbd.clusters import Cluster
from tresaudit.sources.slurmdbd.notation import TresNames
from tresaudit.sources.slurmdbd.reader import tres_names
from tresaudit.sources.slurmdbd.server import Server

Row = tuple[object, ...]

_TEXT, _NUMBER = pa.string(), pa.int64()
_BOUNDS = ("hours_until", "days_until", "months_until", "first_hour", "first_day", "first_job_end", "first_suspension")
SCHEMAS = {
    name: pa.schema({"cluster": _TEXT, **columns})
    for name, columns in {
        "rollup_bounds": dict.fromkeys(("first", "last", *_BOUNDS), _NUMBER),
        "rolled_hours": {"hour": _NUMBER, "rolled_at": _NUMBER},
        "rollups": {"grain": _TEXT, "since": _NUMBER, "account": _TEXT, "tres": _TEXT, "seconds": pa.uint64()},
        "suspensions": {"db_index": pa.uint64(), "since": _NUMBER, "until": _NUMBER},
        "reservations": {
            **{"reservation": _TEXT, "since": _NUMBER, "until": _NUMBER},
            **{"account": _TEXT, "tres": _TEXT, "share": pa.float64()},
        },
    }.items()
}
_GRAINS = ("hour", "day", "month")
_HOUR = 3600
_WEEK = 7 * 24 * _HOUR


def read_rollups(server: Server, cluster: Cluster, first: int, last: int) -> Iterator[tuple[str, list[Row]]]:
    """Rows for the tables of SCHEMAS, without their cluster, for the hours that touch the period."""
    tables, names = cluster.tables, tres_names(server)
    tres = {number: canonical_tres_name(name) for number, name in names.items()}
    ((*bounds,),) = server.rows("rollup_bounds", **tables)
    yield "rollup_bounds", [(first, last, *bounds)]
    around = {"first": max(first - _HOUR + 1, 0), "last": last + _HOUR}
    yield "suspensions", list(map(tuple, server.rows("suspensions", **around, **tables)))
    yield "reservations", list(_reservations(server, cluster, TresNames(names), around))
    oldest_month = (bounds[_BOUNDS.index("first_hour")] or first) - 5 * _WEEK
    for since in range(max(around["first"], oldest_month), last, _WEEK):
        week: dict[str, Any] = {"first": since, "last": min(since + _WEEK, last), **tables}
        with server.snapshot():
            hours = server.rows("rolled_hours", **week)
            usage = {x: server.rows("usage", table=tables[f"assoc_usage_{x}_table"], **week) for x in _GRAINS}
        yield "rolled_hours", list(map(tuple, hours))
        for grain, rows in usage.items():
            yield "rollups", [(grain, at, _text(who), tres.get(what), seconds) for at, who, what, seconds in rows]


def _reservations(server: Server, cluster: Cluster, tres: TresNames, period: dict[str, int]) -> Iterator[Row]:
    """A reservation's idle time is shared equally among its associations."""
    reservations = server.rows("reservations", **period, **cluster.tables)
    accounts = {str(n): _text(name) for n, name in server.rows("accounts", **cluster.tables)} if reservations else {}
    for name, since, until, stored, associations in reservations:
        members = Counter(accounts.get(number) for number in set(associations.split(",")) if number)
        for each, count in parse_tres(tres.spell(stored).text).items():
            for account, shares in members.items():
                yield _text(name), since, until, account, each, count * shares / members.total()


def _text(value: bytes | None) -> str | None:
    return None if value is None else value.decode(errors="replace")
