"""Which rates are tried at each time, as relations."""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import chain, pairwise
from typing import NamedTuple

import pyarrow as pa

from tresaudit.billing.formula import USAGE_FACTOR
from tresaudit.billing.rates import DatedRate
from tresaudit.common.text import literal
from tresaudit.schema import TIME
from tresaudit.workspace import Database, Supply

TARIFF = Supply(
    {
        "rate_periods": "A unit in a time without a change of rates, and the `card` of rates that are tried for it. "
        "The null unit catches the runs that no rate matches.",
        "rated": "A row of the table that this macro is given, with its card's first `rate` that matches: its "
        "`formula`, `applies_to`, `uses_factor`, and either the whole run's `charge` or a `doubt`.",
    }
)
_RATE_PERIOD = pa.schema(
    {"since_s": "float64", "until_s": "float64", "closed_period": TIME, "unit": "string", "card": "int32"}
)
_NO_RATE = 0


class Window(NamedTuple):
    start: datetime
    end: datetime
    frozen: Sequence[DatedRate] | None = None
    """A closed period's own rates."""
    frozen_later: Sequence[Sequence[DatedRate]] = ()
    """Those of the closed periods that it may have been carried into, in the order of their closing."""

    @property
    def frozen_lists(self) -> list[Sequence[DatedRate]]:
        return [] if self.frozen is None else [self.frozen, *self.frozen_later]


Card = tuple[tuple[str, int], ...]
"""Conditions in the order in which they are tried, each with its rate's number."""


class Tariff:
    def __init__(self, windows: Sequence[Window], current: Sequence[DatedRate], zone: tzinfo) -> None:
        self._windows, self._current, self._zone = windows, current, zone
        self.rates: list[DatedRate] = []
        """A rate's number is its place here, from 1."""
        for rate in chain(current, *(rates for window in windows for rates in window.frozen_lists)):
            if rate not in self.rates:
                self.rates.append(rate)

    def create(self, db: Database) -> None:
        cards: dict[Card, int] = {}
        rows = []
        for window in self._windows:
            changes = {when for rate in chain(self._current, *window.frozen_lists) for when in (rate.since, rate.until)}
            cuts = sorted(when for when in changes if when and window.start < when < window.end)
            closed = None if window.frozen is None else window.start
            for start, end in pairwise([window.start, *cuts, window.end]):
                for unit, card in self._cards(window, start, end):
                    rows.append((start.timestamp(), end.timestamp(), closed, unit, cards.setdefault(card, len(cards))))
        db.create_from_rows("rate_periods", _RATE_PERIOD, rows)
        db.execute(self._macro(cards))

    def _cards(self, window: Window, start: datetime, end: datetime) -> Iterator[tuple[str | None, Card]]:
        tried: list[tuple[DatedRate, str]] = []
        # A late record that none of a closed period's rates matches takes those of the bill that first carries it.
        for rates in (*window.frozen_lists, self._current):
            earlier = [rate for rate, _ in tried]
            if all(rate.selectors for rate in earlier):
                new = (rate for rate in rates if rate.applies_during(start, end) and rate not in earlier)
                tried += [(rate, f"{_matches_none(earlier)} and ({rate.matches_sql}) is not false") for rate in new]
        for unit in dict.fromkeys(rate.unit for rate, _ in tried):
            yield unit, tuple((test, self.rates.index(rate) + 1) for rate, test in tried if rate.unit == unit)
        if all(rate.selectors for rate, _ in tried):
            yield None, ((_matches_none([rate for rate, _ in tried]), _NO_RATE),)

    def _macro(self, cards: dict[Card, int]) -> str:
        def by_rate(values: Sequence[object], otherwise: str = "null") -> str:
            return f"case rate {' '.join(f'when {n} then {x}' for n, x in enumerate(values, 1))} else {otherwise} end"

        tests = [
            f"when card = {number} and {test} then {rate}" for card, number in cards.items() for test, rate in card
        ]
        rates = self.rates
        charges = [rate.formula.sql(lambda term: term.sql) for rate in rates]
        return f"""create or replace macro rated(parts) as table
            select *,
                {by_rate([literal(rate.formula.text) for rate in rates])} as formula,
                {by_rate([literal(rate.label(self._zone)) for rate in rates])} as applies_to,
                {by_rate([USAGE_FACTOR in rate.formula.terms for rate in rates], "false")} as uses_factor,
                {by_rate([rate.doubt_sql for rate in rates], "'no rate matches'")} as doubt,
                if(doubt is null, {by_rate(charges)}, null) as charge
            from (select *, case when false then null {" ".join(tests)} end::int as rate from query_table(parts))
            where rate is not null"""


def _matches_none(rates: Sequence[DatedRate]) -> str:
    return " and ".join(f"({rate.matches_sql}) is false" for rate in rates) or "true"
