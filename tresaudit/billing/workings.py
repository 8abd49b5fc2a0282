"""Why a run is charged what it is: each rate's formula with the run's values in it."""

import warnings
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from pathlib import Path
from typing import Any

from tresaudit.billing.books import Books
from tresaudit.billing.formula import Term, on_one_line, parse_formula
from tresaudit.billing.pricing import open_periods, use_tariff
from tresaudit.billing.rates import dated_rates
from tresaudit.billing.tariff import Tariff, Window
from tresaudit.common.periods import EVER
from tresaudit.common.text import identifier, literal
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.store import Store
from tresaudit.workspace import Database

Row = dict[str, Any]


@dataclass(frozen=True)
class Working:
    unit: str | None
    """None if no rate matches."""
    applies_to: str | None
    formula: str | None
    with_values: str | None
    whole: float | None
    """What the formula gives for the whole run."""
    amount: Decimal | None
    """The part of that which falls under this rate."""
    note: str | None
    """Why there is no amount, or what was assumed."""


@dataclass(frozen=True)
class Billed:
    period_start: datetime
    unit: str
    amount: Decimal | None
    is_carried: bool


@dataclass(frozen=True)
class Charges:
    workings: list[Working]
    """By today's records, with a closed period's own rates."""
    billed: list[Billed]
    """In closed periods."""


def charges_of_runs(db: Database, request: Request, store: Path | None, wanted: str) -> dict[str, Charges]:
    """Whatever the period. `wanted` is a condition on `run_id`. A fault in the rates is only a warning here."""
    try:
        return _charges(db, request, store, wanted)
    except TresauditError as error:
        warnings.warn(f"the charge is not shown: {error}", stacklevel=1)
        return {}


def _charges(db: Database, request: Request, store: Path | None, wanted: str) -> dict[str, Charges]:
    books = Books.of(Store(store)) if store else Books()
    windows = [Window(*period) for period in open_periods(books.periods, *EVER)]
    windows += [Window(period.start, period.end, period.rates) for period in books.periods]
    tariff = Tariff(windows, dated_rates(request.config.rate, request.config_zone), request.config_zone)
    use_tariff(db, tariff)
    charges: dict[str, Charges] = defaultdict(lambda: Charges([], []))
    for row in rated_rows(db, tariff, f"part_charges where side = 'corrected' and {wanted}"):
        charges[row["run_id"]].workings.append(working(row))
    first = db.value(f"select min(submit_time) from jobs where {wanted}") or EVER[0]
    lines = books.lines(db, [period for period in books.periods if period.end > first])
    for row in db.rows(
        f"""select run_id, period_start, unit, sum(amount) as amount, carried_from is not null as is_carried
        from {lines} where {wanted} group by all order by all"""
    ):
        charges[row.pop("run_id")].billed.append(Billed(**row))
    return dict(charges)


def rated_rows(db: Database, tariff: Tariff, parts: str) -> list[Row]:
    """A row for each run and rate, from rows of `part_charges`, with the value of every term under its name."""
    terms = {term for rate in tariff.rates for term in rate.formula.terms}
    values = "".join(f", any_value({term.sql}) as {identifier(_key(term))}" for term in terms)
    return db.rows(
        db.build_for(
            f"""select run_id, unit, applies_to, formula, any_value(charge) as whole, sum(share) as amount,
                any_value(why_unpriced) as note, bool_or(uses_factor and usage_factor is null) as lacks_factor {values}
            from {parts} group by run_id, unit, applies_to, formula order by run_id, unit, min(since_s)"""
        )
    )


def working(row: Row) -> Working:
    has_amount = row["amount"] is not None
    with_values = parse_formula(row["formula"]).spelt(lambda term: _spelt(row[_key(term)])) if has_amount else None
    return Working(
        row["unit"],
        row["applies_to"],
        row["formula"] and on_one_line(row["formula"]),
        with_values and on_one_line(with_values),
        row["whole"] if has_amount else None,
        row["amount"],
        row["note"] or ("the QOS factor is not known, and is taken as 1" if row["lacks_factor"] else None),
    )


def _key(term: Term) -> str:
    return f"value of {term.name}"


def _spelt(value: str | float) -> str:
    return literal(value) if isinstance(value, str) else figure(value)


def figure(value: float | Decimal) -> str:
    return f"{value:.6f}".rstrip("0").removesuffix(".")
