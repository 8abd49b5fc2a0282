"""Where each account stood in the tree, and when."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from operator import itemgetter
from typing import Any, NamedTuple

from tresaudit.common.periods import EVER


class Lineage(NamedTuple):
    cluster: str | None
    path: tuple[str, ...]
    """From the root down to the account."""
    since: datetime
    until: datetime


def lineages(accounts: Iterable[Mapping[str, Any]]) -> Iterator[Lineage]:
    """From the rows of `accounts`. Those of one account cover all time, and do not overlap."""
    rows, histories = sorted(accounts, key=itemgetter("since")), defaultdict(list)
    # A listing that names no cluster speaks for each that another has named.
    every = sorted({row["cluster"] for row in rows} - {None}) or [None]
    for row in rows:
        for cluster in [row["cluster"]] if row["cluster"] else every:
            histories[cluster, row["account"]].append(row)

    def upwards(below: Lineage) -> Iterator[Lineage]:
        history = histories.get((below.cluster, below.path[0])) or [{"parent_account": None}]
        changes = [row["since"] for row in history[1:]]
        for row, since, until in zip(history, [EVER[0], *changes], [*changes, EVER[1]], strict=True):
            part = below._replace(since=max(since, below.since), until=min(until, below.until))
            parent = row["parent_account"]
            if part.since >= part.until:
                continue
            # Listings of different days can each hold a half of a circle.
            if parent is None or parent in part.path:
                yield part
            else:
                yield from upwards(part._replace(path=(parent, *part.path)))

    for cluster, account in list(histories):
        yield from upwards(Lineage(cluster, (account,), *EVER))
