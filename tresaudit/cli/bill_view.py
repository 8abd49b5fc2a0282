"""A bill as a terminal table."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import chain
from typing import Any

from tresaudit.billing.pricing import Bill, Grouping, spelt_period
from tresaudit.cli.output import print_table
from tresaudit.common.periods import spelt_time
from tresaudit.common.text import counted, printable, shortened
from tresaudit.report.numbers import billed

Row = dict[str, Any]

_NAMES = {"account": ["account"], "user": ["user"], "job": ["job_id", "user", "account", "hours"]}


def print_bill(bill: Bill, by: Grouping) -> None:
    totals = bill.totals()
    unused = {name for name, is_used in bill.figures_in_use().items() if not is_used}
    figures = ["unit", "recorded", "correction", "carried", "credit", "amount", "reason" if by == "job" else "unpriced"]
    columns = [name for name in (*_NAMES[by], *figures) if name not in unused]
    last = [dict.fromkeys(columns) | total | {columns[0]: "Total"} for total in totals if total["unit"]]
    rows = chain(_labelled(bill, by), [dict.fromkeys(columns)] if last else [], last)
    print_table(columns, rows, _shown)
    if estimated := bill.estimated():
        print(f"Estimated: the counts or times of {counted(estimated, 'run')}. `--by job` has the reasons.")
    for period in bill.closed:
        print(f"Closed: {spelt_period(period, bill.zone)}")


def _labelled(bill: Bill, by: Grouping) -> Iterator[Row]:
    for row in (row for batch in bill.rows(by) for row in batch.to_pylist()):
        row["unit"] = row["unit"] or "(no rate)"
        if by == "job":
            carried = f"From {spelt_time(row['carried_from'], bill.zone)}: " if row["carried_from"] else ""
            yield row | {
                "job_id": row["job_id"] or "(credit)",
                "reason": shortened(carried + (row["reason"] or ""), 99),
            }
        else:
            yield row | {by: "  " * row.get("depth", 0) + (row[by] or "(none)")}


def _shown(value: object) -> str:
    return billed(value) if isinstance(value, Decimal | float) else printable("" if value is None else str(value))
