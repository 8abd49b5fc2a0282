"""The config's credits and fees that a bill takes in."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, tzinfo
from itertools import chain

import pyarrow as pa

from tresaudit.billing.tariff import Tariff, Window
from tresaudit.common import resources
from tresaudit.common.periods import EVER, Period, midnight
from tresaudit.common.text import counted, shortened
from tresaudit.errors import TresauditError
from tresaudit.loading.conditions import billed_sql
from tresaudit.loading.request import Request
from tresaudit.schema import TIME
from tresaudit.schema.bills import AMOUNT
from tresaudit.site.rates import Credit
from tresaudit.sources.selection import Selection
from tresaudit.workspace import Database, Supply

CREDITS = Supply({"credits": "A [[credit]] that is dated in a period that is priced, open or closed."})
_CREDIT = pa.schema(
    {"cluster": "string", "account": "string", "dated": TIME, "unit": "string", "amount": AMOUNT, "reason": "string"}
    | {"closed_period": TIME}
)
_CLUSTERS = "select lower(cluster) from accounts union select lower(cluster) from cluster_runs"
_TIME_OF_RECORDS = "select min(first_start) as first, max(latest) as last from cluster_extents"
_CREDITS_OUTSIDE = """select count(*) from bill_lines
    where job_id is null and period_start is null and carried_from is null
        and from_time not between $first::timestamptz and $last::timestamptz"""


def days_touched(start: datetime | None, end: datetime | None, zone: tzinfo) -> Period:
    """From the midnight before `start`, since a credit is dated at that of its day."""
    return midnight(start.astimezone(zone).date(), zone) if start else EVER[0], end or EVER[1]


def create_credits(db: Database, request: Request, windows: Sequence[Window], tariff: Tariff, credited: Period) -> None:
    rows, selection = [], request.selection(request.now)
    for number, credit in enumerate(request.config.credit, 1):
        dated, cluster = midnight(credit.date, request.config_zone), credit.cluster and credit.cluster.lower()
        if cluster and selection.clusters and cluster not in selection.clusters:
            continue
        for window in windows:
            if max(window.start, credited[0]) <= dated < min(window.end, credited[1]):
                _require_known_names(db, tariff, number, credit)
                closed, amount = None if window.frozen is None else window.start, round(credit.amount, 6)
                rows.append((cluster, credit.account.lower(), dated, credit.unit, amount, credit.reason, closed))
    db.create_from_rows("credits", _CREDIT, rows)


def _require_known_names(db: Database, tariff: Tariff, number: int, credit: Credit) -> None:
    if credit.unit not in (units := {rate.unit for rate in tariff.rates}):
        raise TresauditError(f"credit {number} is in {credit.unit!r}, but rates in {', '.join(sorted(units))}")
    if not (accounts := db.column(db.build_for("select distinct account from accounts"))):
        return
    if credit.account.lower() not in accounts:
        raise TresauditError(f"credit {number} is for {credit.account!r}, which is not in the account tree")
    if credit.cluster and not {credit.cluster.lower(), None}.intersection(db.column(db.build_for(_CLUSTERS))):
        raise TresauditError(f"credit {number} is for cluster {credit.cluster!r}, which is not in the account tree")


def warn_of_stray_credits(db: Database, request: Request, selection: Selection, covered: Sequence[Period]) -> None:
    """Without -S and -E, one month's records are given the credits of every month."""
    if not request.config.credit or (selection.start and selection.end):
        return
    (records,) = db.rows(db.build_for(_TIME_OF_RECORDS))
    times = [time for time in chain(records.values(), *covered) if time]
    start, end = selection.start or min(times, default=None), selection.end or max(times, default=None)
    first, last = days_touched(start, end, request.config_zone)
    if strays := db.value(_CREDITS_OUTSIDE, first=first.isoformat(), last=last.isoformat()):
        message = f"the bill has {counted(strays, 'credit')} dated outside the time of the records; give -S and -E"
        warnings.warn(message, stacklevel=1)


def credits_without_cluster(db: Database, selection: Selection) -> Iterator[str]:
    """Such a credit is in no cluster's bill, and stands in the first cluster's tree."""
    lines = db.build_for(resources.sql("billing/credits_without_cluster"))
    for credit in db.rows(
        f"""select account, count(distinct account_path) > 1 as has_several_parents from ({lines})
        group by account, dated having bool_or({billed_sql(replace(selection, clusters=()))}) order by all"""
    ):
        whose = f"a credit for {shortened(credit['account'])}"
        if selection.clusters:
            yield f"-M leaves out {whose}, which has no `cluster`"
        elif credit["has_several_parents"]:
            yield f"{whose} needs a `cluster`, since the clusters give it different parents"
