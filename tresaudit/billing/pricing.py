"""Prices a period on an opened database."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import partial
from typing import Any, Literal

import pyarrow as pa

from tresaudit.billing import credits
from tresaudit.billing.books import Books, ClosedPeriod
from tresaudit.billing.formula import HOURS
from tresaudit.billing.rates import SLURMS_OWN, DatedRate, dated_rates, hidden_rates
from tresaudit.billing.tariff import Tariff, Window
from tresaudit.billing.unknown_selectors import unknown_selectors
from tresaudit.billing.unknown_tres import unknown_tres
from tresaudit.billing.untyped_gres import doubts_of_untyped_gres
from tresaudit.common import resources
from tresaudit.common.periods import EVER, Period, outside, spelt_time
from tresaudit.common.text import counted, literal, shortened
from tresaudit.errors import TresauditError
from tresaudit.loading.conditions import billed_sql, filters_sql
from tresaudit.loading.request import Request
from tresaudit.schema import TIME
from tresaudit.site.account_tree import lineages
from tresaudit.site.config import Config
from tresaudit.sources.selection import Selection
from tresaudit.workspace import Database, Supply
from tresaudit.workspace.models import model_files

Grouping = Literal["account", "user", "job"]

PATHS = Supply(
    {"account_paths": "An account's path from the root, with commas, from `since` to `until`."}, reads=("accounts",)
)
FROZEN = Supply({"frozen_lines": "A row of `closed_charges` that a bill shows, or holds today's records against."})
LINES = Supply({"bill_lines": "A selected line of the bill, in the columns of `closed_charges`, with `lacks_factor`."})
_PATH = pa.schema({"cluster": "string", "account": "string", "account_path": "string", "since": TIME, "until": TIME})
_NO_BOOKS = Books()
_HAS_CHARGES_WITHOUT_ACCOUNT = "select count(account_path) not in (0, count(*)) from bill_sums"
_ERASED_RUNS = """select count(distinct run_id) from bill_lines
    where period_start is null and run_id in (select run_id from jobs where erased)"""
_ESTIMATES = "select run_id from changed_jobs where basis = 'estimated'"
_WITHOUT_ELAPSED = """select run_id from jobs
    where lacks_elapsed and start_time < coalesce(end_time, observed_at)
        and run_id not in (select run_id from run_corrections where corrected_times is not null)"""
_RUNS_NAMED = 5


@dataclass(frozen=True)
class Bill:
    """Its lines are the view `bill_lines`, for as long as the database is open."""

    db: Database
    selection: Selection
    zone: tzinfo
    rates: list[DatedRate]
    closed: list[ClosedPeriod]
    """Those within the period."""
    open_periods: list[tuple[datetime, datetime]]
    may_lack_jobs: bool = False

    def rows(self, by: Grouping) -> pa.RecordBatchReader:
        sql = self.db.build_for(resources.sql(f"billing/by_{by}"))
        return self.db.reader(sql, {"tops": self._tops} if by == "account" else {})

    @property
    def _tops(self) -> list[str]:
        return [account.lower() for account in self.selection.accounts]

    def totals(self) -> list[dict[str, Any]]:
        """One for each unit."""
        return self.db.rows(self.db.build_for(resources.sql("billing/totals")))

    def figures_in_use(self) -> dict[str, bool]:
        """Of those that most bills lack. Their lines can add up to 0."""
        sql = """select bool_or(has_carried) as carried, bool_or(has_credit) as credit, sum(unpriced) > 0 as unpriced
            from bill_sums"""
        return self.db.rows(self.db.build_for(sql))[0]

    def unpriced(self) -> int:
        """The lines whose amount is unknown, or that no rate matches."""
        return int(self.db.value(self.db.build_for("select coalesce(sum(unpriced), 0) from bill_sums")))

    def estimated(self) -> int:
        """The runs whose counts or times today's ledger only estimates."""
        return self._runs_among(_ESTIMATES)

    def doubts_of_open_periods(self) -> Iterator[str]:
        """Closing is the last time at which these are told."""
        largest = self.db.value(self.db.build_for("select max(greatest(abs(amount), abs(recorded))) from bill_sums"))
        if largest == 0 and self.rates[0].formula.text == SLURMS_OWN.charge:
            yield "Slurm's billing comes to 0 for every job; write a [[rate]] in the config"
        if negative := self.db.value("select sum(negative_charges)::bigint from bill_sums"):
            yield f"the bill has {counted(negative, 'charge')} below 0; greatest(0, ...) would prevent that"
        yield from doubts_of_untyped_gres(self.db, self.rates)
        if erased := any("user" in rate.selectors for rate in self.rates) and self.db.value(_ERASED_RUNS):
            yield f"no rate for a named user was applied to {counted(erased, 'run')} of an erased user"
        if self.db.value(_HAS_CHARGES_WITHOUT_ACCOUNT):
            yield "some charges are on no account; audit their jobs again from an export with whole names in Account"
        prices_hours = any(HOURS in rate.formula.terms for rate in self.rates)
        if runs := prices_hours and self._runs_among(_WITHOUT_ELAPSED, lines="period_start is null"):
            yield (
                f"the bill may be too high: the export of {counted(runs, 'run')} lacks both Elapsed and Suspended, "
                "so any suspension is charged; export them with Elapsed"
            )

    def slips_in_config(self, config: Config, every_job: Callable[[], str]) -> Iterator[str]:
        """`every_job` gives SQL to put after FROM, for the jobs of all time."""
        if self.open_periods:
            yield from unknown_tres(self.db, self.rates, every_job)
            yield from unknown_selectors(self.db, self.rates, self.open_periods, every_job)
        if self.open_periods and config.credit:
            yield from credits.credits_without_cluster(self.db, self.selection)

    def _runs_among(self, runs: str, lines: str = "true") -> int:
        """How many of a SELECT's runs have a line that meets the condition."""
        if not self.db.value(self.db.build_for(f"select exists ({runs})")):
            return 0  # Reading the lines prices every run again.
        return int(self.db.value(f"select count(distinct run_id) from bill_lines where {lines} and run_id in ({runs})"))

    def accounts_left_out(self) -> list[str]:
        """Those below the selected ones that stood under no parent when their lines were closed."""
        if not (self.closed and self.selection.with_sub_accounts):
            return []
        self.db.build("account_paths")
        others = filters_sql(replace(self.selection, accounts=()))
        lines = f"with closed_lines as (from booked_lines where period_start is not null and {others})"
        return self.db.column(f"{lines}\n{resources.sql('billing/accounts_closed_outside_tree')}", tops=self._tops)

    def doubts(self) -> list[str]:
        """What the reader must be told beside the figures."""
        doubts = []
        if count := self.unpriced():
            runs = self.db.rows(
                f"from bill_lines where amount is null order by from_time, run_id, unit limit {_RUNS_NAMED}"
            )
            named = "; ".join(f"job {run['job_id']}: {shortened(run['reason'].rstrip('.'), 160)}" for run in runs)
            more = "; `--by job` lists all" if count > len(runs) else ""
            doubts.append(f"the totals leave out {counted(count, 'charge')} that could not be priced ({named}{more})")
        if lacking := self.db.column("select distinct unnest(qos_without_factor) from bill_sums order by 1"):
            doubts.append(
                f"usage_factor is taken as 1 for QOS {', '.join(lacking)}; "
                "give --sacctmgr a file of `sacctmgr -P show qos format=Name,UsageFactor`"
            )
        doubts += hidden_rates(self.rates, self.open_periods)
        if self.open_periods:
            doubts += self.doubts_of_open_periods()
        if outside := self.db.column(self.db.build_for(resources.sql("billing/accounts_outside_tree"))):
            doubts.append(
                f"the account tree has no parent for {shortened(', '.join(outside), 200)}, "
                "so no other account's total includes that charge"
            )
        if left_out := self.accounts_left_out():
            doubts.append(
                f"the totals leave out {shortened(', '.join(left_out), 200)}, which had no parent when the period "
                "was closed; add that to -A"
            )
        return doubts


def price(
    db: Database, request: Request, selection: Selection, books: Books = _NO_BOOKS, credited: Period = EVER
) -> Bill:
    """The database has the public tables. If the books carry into the period, `jobs` must not begin with it.

    A credit counts only if it is dated within `credited` too.
    """
    start, end = selection.start or EVER[0], selection.end or EVER[1]
    rates = dated_rates(request.config.rate, request.config_zone)
    closed = _closed_within(books, start, end, request.zone)
    still_open = open_periods(closed, start, end)
    compared = books.comparable if books.carry_into(start, end) else []
    if books.carry_into(start, end) and len(compared) < len(books.periods):
        lost = spelt_period(books.periods[-len(compared) - 1], request.zone)
        warnings.warn(f"the bill for {lost} is lost, so no change up to its end is carried", stacklevel=1)
    windows = [Window(*period) for period in still_open] + [Window(p.start, p.end, p.rates) for p in compared]
    tariff = Tariff(windows, rates, request.config_zone)

    use_tariff(db, tariff)
    db.models.register(PATHS, partial(_create_paths, db))
    db.models.register(credits.CREDITS, partial(credits.create_credits, db, request, windows, tariff, credited))
    frozen = books.lines(db, [*closed, *compared])
    db.models.register(FROZEN, partial(db.create_view, "frozen_lines", _of(compared, frozen)))
    booked = [f"select *, false as lacks_factor {_of(closed, frozen)}"] + ["from carried_lines"] * bool(compared)
    db.create_view("booked_lines", db.build_for(" union all by name ".join(booked)))
    parts = [f"from ({resources.sql('billing/standing_lines')})" if closed else "from booked_lines"]
    parts += ["from due_lines where carried_from is null"] * bool(still_open)
    lines = f"from ({' union all by name '.join(parts)}) where {billed_sql(selection)}"
    db.create_view("bill_lines", db.build_for(lines))
    return Bill(db, selection, request.zone, rates, closed, still_open)


def open_periods(closed: Sequence[ClosedPeriod], start: datetime, end: datetime) -> list[Period]:
    return list(outside([(period.start, period.end) for period in closed], start, end))


def use_tariff(db: Database, tariff: Tariff) -> None:
    """What was built for another period is built again."""
    db.models.built -= {name for name, path in model_files().items() if path.parent.name == "billing"}
    db.models.built -= {*credits.CREDITS.rows, *FROZEN.rows}
    tariff.create(db)


def spelt_period(period: ClosedPeriod | Window, zone: tzinfo) -> str:
    return " to ".join(spelt_time(edge, zone) for edge in (period.start, period.end))


def _closed_within(books: Books, start: datetime, end: datetime, zone: tzinfo) -> list[ClosedPeriod]:
    touched = [period for period in books.periods if period.start < end and period.end > start]
    for period in touched:
        if period.start < start or period.end > end:
            raise TresauditError(
                f"the period cuts into {spelt_period(period, zone)}, which is closed; bill all of that or none of it"
            )
        if not period.is_whole:
            raise TresauditError(f"the closed bill for {spelt_period(period, zone)} is lost; restore it from a backup")
    return touched


def _of(periods: Sequence[ClosedPeriod], lines: str) -> str:
    starts = ", ".join(f"{literal(period.start.isoformat())}::timestamptz" for period in periods)
    return f"from {lines} where period_start in ({starts or 'null'})"


def _create_paths(db: Database) -> None:
    """Records that name no cluster, under the empty name, have the tree of the first cluster that has their account."""
    every = sorted(lineages(db.rows("from accounts")), key=lambda each: each.cluster or "")
    first = {each.path[-1]: each.cluster for each in reversed(every)}
    rows = [
        (cluster, each.path[-1], ",".join(each.path), each.since, each.until)
        for each in every
        for cluster in [each.cluster, *([""] if each.cluster and first[each.path[-1]] == each.cluster else [])]
    ]
    db.create_from_rows("account_paths", _PATH, rows)
