"""What `bill --close` freezes. No audit can make these rows again, and `prune --before` leaves them."""

import pyarrow as pa

from tresaudit.schema.declaring import COUNT, NUMBER, TEXT, TIME, Column, Privacy, Table

AMOUNT = pa.decimal128(18, 6)
_PERIOD_START = Column("period_start", TIME, "The start of the closed period.")

CLOSED_PERIODS = Table(
    "closed_periods",
    "A row is a period that `bill --close` has frozen.",
    key=("period_start",),
    added_in=2,
    columns=(
        _PERIOD_START,
        Column("period_end", TIME, "The period ends just before this."),
        Column("closed_at", TIME, "When it was closed."),
        Column("rate_rows", COUNT, "Its rows in `closed_rates`."),
        Column("charge_rows", COUNT, "Its rows in `closed_charges`."),
    ),
)

CLOSED_RATES = Table(
    "closed_rates",
    "A row is a rate that priced a closed period. One that selects users has a row for each.",
    key=("period_start", "position", "user_glob"),
    added_in=2,
    columns=(
        _PERIOD_START,
        Column("position", COUNT, "Its place among the rates, from 1."),
        Column("unit", TEXT, "What it charges in."),
        Column("formula", TEXT, "Its `charge`.", privacy=Privacy.GROUP),
        Column("selectors", TEXT, "Those other than `user`, as JSON.", privacy=Privacy.GROUP),
        Column("user_glob", TEXT, "One of its `user` selectors.", privacy=Privacy.USER_SELECTOR),
        Column("since", TIME, "When its `from` began."),
        Column("until", TIME, "When its `until` began."),
    ),
)

CLOSED_CHARGES = Table(
    "closed_charges",
    "A row is a line of a closed bill: a run's charge at one rate, a credit, or a change to an earlier closed period.",
    key=("period_start", "carried_from", "run_id", "account", "unit", "from_time"),
    by_day=True,
    is_final=True,
    added_in=2,
    columns=(
        _PERIOD_START,
        Column("carried_from", TIME, "The start of the earlier period that this line puts right."),
        Column("run_id", TEXT, "Null for a credit.", nearly_unique=True),
        Column("cluster", TEXT, "As in `jobs`."),
        Column("job_id", TEXT, "As in `jobs`.", nearly_unique=True),
        Column("job_id_raw", COUNT, "As in `jobs`.", nearly_unique=True),
        Column("job_name", TEXT, "As in `jobs`.", privacy=Privacy.PERSONAL, nearly_unique=True),
        Column("user", TEXT, "As in `jobs`.", privacy=Privacy.PERSONAL),
        Column("account", TEXT, "In lower case.", privacy=Privacy.GROUP),
        Column("account_path", TEXT, "From the root down to the account, with commas.", privacy=Privacy.GROUP),
        Column("partition", TEXT, "As in `jobs`."),
        Column("qos", TEXT, "As in `jobs`.", privacy=Privacy.GROUP),
        Column("from_time", TIME, "The start of the time that is charged, or a credit's date.", nearly_unique=True),
        Column("hours", NUMBER, "Those of the run's hours that are charged here."),
        Column("unit", TEXT, "What the amounts are in."),
        Column("formula", TEXT, "The rate's `charge`.", privacy=Privacy.GROUP),
        Column("applies_to", TEXT, "The rate's selectors and dates, without names of others.", privacy=Privacy.GROUP),
        Column("recorded", AMOUNT, "The charge at the recorded counts. 0 for a credit or a carried line."),
        Column("amount", AMOUNT, "What is billed. Null if that is unknown."),
        Column("reason", TEXT, "Why the amount is not the recorded one.", privacy=Privacy.FREE_TEXT),
    ),
)

CLOSED = (CLOSED_PERIODS, CLOSED_RATES, CLOSED_CHARGES)
