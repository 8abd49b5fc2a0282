"""A store's closed periods."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from operator import itemgetter
from typing import Any

import pyarrow as pa

from tresaudit import schema
from tresaudit.billing.formula import parse_formula
from tresaudit.billing.rates import DatedRate
from tresaudit.errors import TresauditError
from tresaudit.store import UNKNOWN_DAY, Store, Transaction
from tresaudit.store.layout import file_of
from tresaudit.workspace import Database

Row = dict[str, Any]


@dataclass(frozen=True)
class ClosedPeriod:
    start: datetime
    end: datetime
    closed_at: datetime
    rates: list[DatedRate]
    is_whole: bool
    """False if `verify --rebuild` has had to set its rates or its lines aside."""


@dataclass(frozen=True)
class Books:
    store: Store | None = None
    periods: Sequence[ClosedPeriod] = ()
    """In order."""

    @classmethod
    def of(cls, store: Store) -> "Books":
        # Arrow's own sorting would add a twentieth to `show`, for its import.
        rows = sorted(store.read("closed_periods", UNKNOWN_DAY).to_pylist(), key=itemgetter("period_start"))
        rates = defaultdict(list)
        for row in sorted(store.read("closed_rates", UNKNOWN_DAY).to_pylist(), key=itemgetter("position")):
            rates[row["period_start"]].append(row)
        days = {_day(row["period_start"]) for row in rows}
        if strays := set(store.days("closed_charges")) - {UNKNOWN_DAY, *days}:
            raise TresauditError(
                f"{store.path} has the bill of a period from {min(strays)}, but has lost the list of closed periods; "
                "restore the store from a backup"
            )

        def is_whole(row: Row) -> bool:
            day = _day(row["period_start"])
            file = store.manifest.files.get(file_of("closed_charges", day))
            lines = sum(other["charge_rows"] for other in rows if _day(other["period_start"]) == day)
            return (file.rows if file else 0) == lines and len(rates[row["period_start"]]) == row["rate_rows"]

        periods = [
            ClosedPeriod(
                row["period_start"],
                row["period_end"],
                row["closed_at"],
                _thawed(rates[row["period_start"]]),
                is_whole(row),
            )
            for row in rows
        ]
        return cls(store, periods)

    def carry_into(self, start: datetime, end: datetime) -> bool:
        """Changes to closed periods are due at the end of the last."""
        return bool(self.periods) and start <= self.periods[-1].end < end

    @property
    def comparable(self) -> list[ClosedPeriod]:
        """The closed periods after the last damaged one, which may have held changes to any earlier one."""
        lost = [period.start for period in self.periods if not period.is_whole]
        return [period for period in self.periods if not lost or period.start > max(lost)]

    def lines(self, db: Database, periods: Sequence[ClosedPeriod]) -> str:
        """SQL to put after FROM for at least these periods' lines. A damaged file is an error."""
        if not self.store or not periods:
            db.create_empty("no_closed_charges", schema.TABLES["closed_charges"])
            return "no_closed_charges"
        days = {_day(period.start) for period in periods}
        for day in days.intersection(self.store.days("closed_charges")):
            self.store.open_whole(file_of("closed_charges", day)).close()
        return self.store.scan(db, "closed_charges", days)


def freeze(
    transaction: Transaction, start: datetime, end: datetime, now: datetime, rates: Sequence[DatedRate], lines: pa.Table
) -> None:
    """In one commit."""

    def append(table: str, day: str, rows: pa.Table) -> None:
        transaction.put(table, day, pa.concat_tables([transaction.store.read(table, day), rows]))

    frozen = [
        {
            "period_start": start,
            "position": position,
            "unit": rate.unit,
            "formula": rate.formula.text,
            "selectors": json.dumps({key: globs for key, globs in rate.selectors.items() if key != "user"}),
            "user_glob": user,
            "since": rate.since,
            "until": rate.until,
        }
        for position, rate in enumerate(rates, 1)
        if rate.applies_during(start, end)
        for user in rate.selectors.get("user", [None])
    ]
    period: Row = {"period_start": start, "period_end": end, "closed_at": now}
    period |= {"rate_rows": len(frozen), "charge_rows": len(lines)}
    append("closed_charges", _day(start), lines.cast(schema.TABLES["closed_charges"]))
    for table, rows in ("closed_rates", frozen), ("closed_periods", [period]):
        append(table, UNKNOWN_DAY, pa.Table.from_pylist(rows, schema.TABLES[table]))
    transaction.commit()


def _thawed(rows: list[Row]) -> list[DatedRate]:
    rates = []
    for _, group in groupby(rows, itemgetter("position")):
        first, *others = group
        selectors = {key: tuple(globs) for key, globs in json.loads(first["selectors"]).items()}
        if first["user_glob"] is not None:
            selectors["user"] = tuple(row["user_glob"] for row in (first, *others))
        rates.append(
            DatedRate(first["unit"], parse_formula(first["formula"]), selectors, first["since"], first["until"])
        )
    return rates


def _day(start: datetime) -> str:
    return start.astimezone(UTC).date().isoformat()
