"""Associations and QOS. A change that Slurm has not logged is dated by when it is first seen."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING

from tresaudit.schema.accounts import ACCOUNTS, QOS_FACTORS
from tresaudit.sources.sacctmgr.factor_log import Factor, factors_in_database, factors_of_sacctmgr
from tresaudit.sources.sacctmgr.kind import Kind, ListedAt, Row, TimeReader, Windows

if TYPE_CHECKING:
    from tresaudit.sources.slurmdbd.clusters import Cluster
    from tresaudit.sources.slurmdbd.server import Server

_ROOT = "root"


def _account(cells: Mapping[str, str], _: TimeReader) -> Row | None:
    # A user's association has no parent's name, which tells it from an account's where there is no User column.
    if cells.get("user") or not (cells["parentname"] or cells["account"].lower() == _ROOT):
        return None
    if not cells["account"]:
        raise ValueError("it has no Account")
    return _placed(cells.get("cluster", ""), cells["account"], cells["parentname"])


def _placed(cluster: str, account: str, parent: str) -> Row:
    return {"cluster": cluster.lower() or None, "account": account.lower(), "parent_account": parent.lower() or None}


def _accounts_in_database(server: "Server", clusters: Sequence["Cluster"], _: Windows) -> Iterator[Row]:
    for cluster in clusters:
        for names in server.rows_if_allowed("account_tree", **cluster.tables) or ():
            yield _placed(cluster.name, *(name.decode(errors="replace") for name in names))


def _factor(cells: Mapping[str, str], _: TimeReader) -> Row:
    try:
        factor = float(cells["usagefactor"].replace(",", "."))
    except ValueError:
        factor = math.nan
    if not 0 <= factor < math.inf:
        raise ValueError(f"UsageFactor {cells['usagefactor']!r} is not a number from 0 up")
    if not cells["name"]:
        raise ValueError("it has no Name")
    return _priced(cells["name"], factor)


def _priced(qos: str, factor: float) -> Row:
    # sacctmgr prints six decimals. More from the tables would look like a change.
    return {"qos": qos.lower(), "usage_factor": round(factor, 6)}


def _factors_in_database(server: "Server", *_: object) -> Iterator[Row]:
    for name, factor in server.rows_if_allowed("qos_factors") or ():
        yield _priced(name.decode(errors="replace"), float(factor))
    yield from _dated(factors_in_database(server))


def _dated(factors: Iterable[Factor]) -> list[Row]:
    return [_priced(qos, factor) | {"since": since} for qos, factor, since in factors]


def _with_changes(
    key: tuple[str, ...], value: str, stored: Sequence[Row], read: Sequence[Row], read_at: datetime, listed_at: ListedAt
) -> list[Row]:
    """What is no longer listed stays, for its old jobs."""
    histories: dict[object, dict[datetime, Row]] = defaultdict(dict)
    for row in stored:
        histories[itemgetter(*key)(row)][row["since"]] = row
    said: dict[object, object] = {}
    for row in sorted(({"since": read_at} | row for row in read), key=itemgetter("since")):
        if said.setdefault(itemgetter(*key, "since")(row), row[value]) != row[value]:
            raise ValueError(f"{row[key[-1]]} is listed twice, with another {value.replace('_', ' ')}")
        history = histories[itemgetter(*key)(row)]
        earlier = [since for since in history if since <= row["since"]]
        before = history[max(earlier)] if earlier else None
        if before and before[value] == row[value]:
            continue
        # A listing that is given late holds only until the next one, which still had the value from before.
        later = [time for time in (*history, *listed_at.get(row.get("cluster") or "", ())) if time > row["since"]]
        if before and later:
            history.setdefault(min(later), before | {"since": min(later)})
        history[row["since"]] = row
    return [history[since] for history in histories.values() for since in sorted(history)]


ASSOCIATIONS = Kind(
    ACCOUNTS,
    entity="assoc",
    fields=("Cluster", "Account", "ParentName", "User"),
    headings=frozenset({"account", "parentname"}),
    parse=_account,
    live_options=lambda _: ["withdeleted", "woplimits"],
    from_database=_accounts_in_database,
    merge=partial(_with_changes, ("cluster", "account"), "parent_account"),
)

QOS = Kind(
    QOS_FACTORS,
    entity="qos",
    fields=("Name", "UsageFactor"),
    headings=frozenset({"name", "usagefactor"}),
    parse=_factor,
    live_options=lambda _: [],  # Not `withdeleted`: deleting a QOS sets its factor to 1.
    from_database=_factors_in_database,
    merge=partial(_with_changes, ("qos",), "usage_factor"),
    ask_history=lambda timeout_s: _dated(factors_of_sacctmgr(timeout_s)),
)
