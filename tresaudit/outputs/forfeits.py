"""What pruning takes out of the bills that are still to come."""

import warnings
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from tresaudit.billing.books import Books
from tresaudit.common import resources
from tresaudit.common.text import counted
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.outputs.bills import CONFIG_FORGOTTEN, bill_of_store, lacks_the_config
from tresaudit.report.numbers import billed
from tresaudit.store import Store
from tresaudit.workspace import Database


def warn_of_forfeits(store: Store, request: Request, before: datetime | None, user: str | None) -> None:
    """Of a store that closes its periods. Nothing about a bill stops the pruning, which the law may demand."""
    try:
        forfeits = _forfeits(store, request, before, user)
    except TresauditError as error:
        forfeits = [f"whether the pruned runs have been billed is not known, because {error}"]
    for forfeit in forfeits:
        warnings.warn(forfeit, stacklevel=1)


def _forfeits(store: Store, request: Request, before: datetime | None, user: str | None) -> list[str]:
    if not (closed := Books.of(store).periods):
        return []
    if lacks_the_config(store, request):
        raise TresauditError(CONFIG_FORGOTTEN)
    start, end = closed[0].start, max(filter(None, (before, closed[-1].end + timedelta(seconds=1))))
    of_period = replace(request, inputs=replace(request.inputs, starttime=start.isoformat(), endtime=end.isoformat()))
    with Database(request.limits) as db, warnings.catch_warnings(action="ignore"):
        bill_of_store(db, store, of_period)
        sums = db.rows(db.build_for(resources.sql("billing/forfeits")), before=before, user=user)
    forfeits = [
        f"the bills to come lose {_in_words(each)} for {counted(each['runs'], 'pruned run')}, "
        f"such as job {each['example']}; that is avoided by closing those periods before pruning"
        for each in sums
    ]
    if before and before > request.clock - request.look_back:
        forfeits.append("records from before that date may still arrive, and would be left out of every bill")
    return forfeits


def _in_words(forfeit: dict[str, Any]) -> str:
    if forfeit["amount"] is None:
        return "a charge that could not be priced"
    return f"a {'refund' if forfeit['direction'] < 0 else 'charge'} of {billed(forfeit['amount'])} {forfeit['unit']}"
