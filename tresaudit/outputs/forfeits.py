"""What pruning takes out of the bills that are still to come."""

import warnings
from dataclasses import replace
from datetime import datetime, timedelta

from tresaudit.billing.books import Books
from tresaudit.billing.pricing import spelt_time
from tresaudit.common import resources
from tresaudit.common.text import counted
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.outputs.bills import CONFIG_FORGOTTEN, bill_of_store, lacks_the_config
from tresaudit.report.numbers import billed
from tresaudit.store import Store
from tresaudit.workspace import Database


def warn_of_forfeits(store: Store, request: Request, before: datetime) -> None:
    """Of a store that closes its periods. Nothing about a bill stops the pruning, which the law may demand."""
    try:
        forfeits = _forfeits(store, request, before)
    except TresauditError as error:
        forfeits = [f"whether the dropped runs have been billed is not known, because {error}"]
    for forfeit in forfeits:
        warnings.warn(forfeit, stacklevel=1)


def _forfeits(store: Store, request: Request, before: datetime) -> list[str]:
    if not (closed := Books.of(store).periods):
        return []
    if lacks_the_config(store, request):
        raise TresauditError(CONFIG_FORGOTTEN)
    start = closed[-1].end
    end = max(before, start + timedelta(seconds=1))
    next_bill = replace(request, inputs=replace(request.inputs, starttime=start.isoformat(), endtime=end.isoformat()))
    with Database(request.limits) as db, warnings.catch_warnings(action="ignore"):
        bill_of_store(db, store, next_bill)
        sums = db.rows(resources.sql("billing/forfeits"), before=before)
    return [
        f"the bill from {spelt_time(start, request.zone)} loses {billed(each['amount']) or 'an unknown amount of'} "
        f"{each['unit']} of {counted(each['runs'], 'dropped run')}, such as job {each['example']}; "
        "that is avoided by closing its period before pruning"
        for each in sums
    ]
