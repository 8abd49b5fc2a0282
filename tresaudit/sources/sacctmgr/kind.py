"""All that differs between one listing of sacctmgr and another."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import msgspec

from tresaudit.schema.declaring import Table

if TYPE_CHECKING:
    from tresaudit.sources.slurmdbd.clusters import Cluster
    from tresaudit.sources.slurmdbd.server import Server

Row = dict[str, Any]
Windows = Mapping[str, tuple[datetime, datetime]]
"""The period that was read of each cluster."""
ListedAt = Mapping[str, Sequence[datetime]]
"""When each cluster's rows have been listed before. An empty name stands for none."""
TimeReader = Callable[[str], datetime | None]
"""Gives a cell's time in UTC. Raises ValueError."""


def earliest_start(windows: Windows) -> datetime:
    return min((start for start, _ in windows.values()), default=datetime.now(UTC))


class Kind(msgspec.Struct, frozen=True):
    table: Table
    entity: str
    """What follows `sacctmgr show`."""
    fields: tuple[str, ...]
    """What follows `format=`."""
    headings: frozenset[str]
    """A saved listing that has all of these is of this kind. In lower case, without spaces."""
    parse: Callable[[Mapping[str, str], TimeReader], Row | None]
    """From a line's cells, by heading. None for a line that says nothing of the table. Raises ValueError."""
    live_options: Callable[[Windows], Sequence[str]]
    from_database: Callable[["Server", Sequence["Cluster"], Windows], Iterable[Row]]
    merge: Callable[[Sequence[Row], Sequence[Row], datetime, ListedAt], list[Row]]
    """The whole table, from its stored rows and those that were read at a time. Raises ValueError."""
    ask_history: Callable[[float], list[Row]] = lambda _: []
    """The rows with a `since` that a live sacctmgr has besides the listing. It is given the timeout."""

    @property
    def command(self) -> list[str]:
        return ["sacctmgr", "-P", "show", self.entity, f"format={','.join(self.fields)}"]
