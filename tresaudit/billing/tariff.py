"""Which rates are tried at each time, as relations."""

from collections.abc import Iterator, Sequence
from datetime import datetime, tzinfo
from itertools import pairwise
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


Card = tuple[tuple[str, int], ...]
"""Conditions in the order in which they are tried, each with its rate's number."""


class Tariff:
    def __init__(self, windows: Sequence[Window], current: Sequence[DatedRate], zone: tzinfo) -> None:
        self._windows, self._current, self._zone = windows, current, zone
        every = [*current, *(rate for window in windows for rate in window.frozen or ())]
        self.rates = [rate for place, rate in enumerate(every) if rate not in every[:place]]
        """A rate's number is its place here, from 1."""

    def create(self, db: Database) -> None:
        cards: dict[Card, int] = {}
        rows = []
        for window in self._windows:
            changes = {when for rate in (*self._current, *(window.frozen or ())) for when in (rate.since, rate.until)}
            cuts = sorted(when for when in changes if when and window.start < when < window.end)
            closed = None if window.frozen is None else window.start
            for start, end in pairwise([window.start, *cuts, window.end]):
                for unit, card in self._cards(window, start, end):
                    rows.append((start.timestamp(), end.timestamp(), closed, unit, cards.setdefault(card, len(cards))))
        db.create_from_rows("rate_periods", _RATE_PERIOD, rows)
        db.run("macros/rates")
        db.execute(self._macro(cards))

    def _cards(self, window: Window, start: datetime, end: datetime) -> Iterator[tuple[str | None, Card]]:
        frozen = [rate for rate in window.frozen or () if rate.applies_during(start, end)]
        tried = [(rate, f"({rate.matches_sql}) is not false") for rate in frozen]
        if all(rate.selectors for rate in frozen):
            # A late record that none of a closed period's rates matches takes today's.
            is_left = f"not ({' or '.join(test for _, test in tried) or 'false'})"
            current = (rate for rate in self._current if rate.applies_during(start, end))
            tried += [(rate, f"{is_left} and ({rate.matches_sql}) is not false") for rate in current]
        for unit in dict.fromkeys(rate.unit for rate, _ in tried):
            yield unit, tuple((test, self.rates.index(rate) + 1) for rate, test in tried if rate.unit == unit)
        if all(rate.selectors for rate, _ in tried):
            yield None, ((f"not ({' or '.join(test for _, test in tried) or 'false'})", _NO_RATE),)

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
