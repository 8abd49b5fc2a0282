"""The history of each QOS's UsageFactor, as far as slurmdbd's log of changes still has it."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from tresaudit.common.programs import answer_or_nothing

if TYPE_CHECKING:
    from tresaudit.sources.slurmdbd.server import Server

_DEFAULT_FACTOR = 1.0
_MADE_BY_SLURMDBD = "normal"
_FACTOR = re.compile(r"(?:^|, )usage_factor=(\d+(?:\.\d+)?)(?=, |$)")
_NAME = re.compile(r"name='([^']*)'")
_SHOW = ("sacctmgr", "-nP", "show", "transactions")
# A description can hold a newline, and a list of names holds pipes.
_LISTED = re.compile(r"^(\d+)\|(Add|Modify) QOS\|(\(name='.*?'\)|[^|\n]*)\|", re.MULTILINE)


class Entry(NamedTuple):
    time: int
    is_added: bool
    names: str
    """One name, or for a change a condition such as `(name='a' || name='b')`."""
    settings: str


class Factor(NamedTuple):
    qos: str
    factor: float
    since: datetime


def factors_in_database(server: "Server") -> Iterator[Factor]:
    entries = [
        Entry(time, bool(is_added), names.decode(errors="replace"), settings.decode(errors="replace"))
        for time, is_added, names, settings in server.rows_if_allowed("qos_changes") or ()
    ]
    began_at = [time for (time,) in server.rows_if_allowed("first_change") or ()]
    return factors_of(entries, min(began_at, default=None))


def factors_of_sacctmgr(timeout_s: float) -> Iterator[Factor]:
    listed = answer_or_nothing(timeout_s, *_SHOW, "Action=Add QOS,Modify QOS", "format=Time,Action,Where,Info")
    parts = _LISTED.split(listed)[1:]
    entries = [
        Entry(int(time), action == "Add", names, settings.strip())
        for time, action, names, settings in zip(*(parts[place::4] for place in range(4)), strict=True)
    ]
    began_at = (
        answer_or_nothing(timeout_s, *_SHOW, "ID=1", "Action=Add Clusters", "format=Time").strip() if entries else ""
    )
    return factors_of(entries, int(began_at) if began_at.isdecimal() else None)


def factors_of(entries: Iterable[Entry], began_at: int | None) -> Iterator[Factor]:
    """`began_at` is when the first cluster was added, or None if the log no longer begins with that."""
    histories: dict[str, dict[int, float]] = {}
    for entry in sorted(entries, key=lambda entry: entry.time):
        # The description comes before the factor, and may quote one.
        factors = _FACTOR.findall(entry.settings) or [_DEFAULT_FACTOR] * entry.is_added
        names = [entry.names] if entry.is_added else _NAME.findall(entry.names)
        for qos in map(str.lower, names if factors else ()):
            is_unlogged = qos == _MADE_BY_SLURMDBD and not entry.is_added
            history = histories.setdefault(qos, {began_at: _DEFAULT_FACTOR} if is_unlogged and began_at else {})
            history[entry.time] = float(factors[-1])
    for qos, history in histories.items():
        yield from (Factor(qos, factor, datetime.fromtimestamp(time, UTC)) for time, factor in history.items())
