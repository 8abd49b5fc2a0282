"""The store's findings during an audit. Only the days that it can change are loaded, and the others rest."""

from contextlib import AbstractContextManager, suppress
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from tresaudit import schema
from tresaudit.common.background import in_background
from tresaudit.common.text import identifier, literal
from tresaudit.loading.load import Loaded
from tresaudit.store import UNKNOWN_DAY, Store, Transaction
from tresaudit.store.changed_days import save_changed_days
from tresaudit.store.folder import Damaged
from tresaudit.workspace import Database

COLUMNS = ", ".join(map(identifier, schema.FINDINGS.names))


def has_the_waivers_config(loaded: Loaded) -> bool:
    """Whether a waiver that the config lacks has been withdrawn. Someone's audit by hand may have another, or none."""
    request = loaded.request
    last = loaded.store and loaded.store.manifest.waivers_from
    return bool(request.config.waiver or request.inputs.config or (last and last == request.config_file))


def making_findings_known(transaction: Transaction) -> AbstractContextManager[None]:
    """The last audit's new findings are staged as known when the block ends."""
    days = transaction.store.days("findings", lambda file: file.new_findings != 0)
    return in_background("Storing findings", partial(_make_known, transaction), days, threads=1)


def _make_known(transaction: Transaction, day: str) -> None:
    with suppress(Damaged):  # Loading warns of it, and it may yet be restored from a backup.
        rows = transaction.store.read("findings", day, as_dictionaries=True)
        status = rows["status"].cast(pa.string())
        status = pc.if_else(pc.equal(status, "new"), "known", status)
        transaction.put("findings", day, rows.set_column(rows.column_names.index("status"), "status", status))


def load_stored_findings(loaded: Loaded) -> None:
    """Creates `stored_findings` and the view `resting_findings`."""
    db, store = loaded.db, loaded.store
    if loaded.request.config.waiver:
        _create_unfinished_runs(db, store)
    if not store:
        db.create_empty("stored_findings", schema.FINDINGS)
        db.create_view("resting_findings", "from stored_findings")
        return
    resting = set(store.days("findings")) - {UNKNOWN_DAY}
    if resting:
        resting -= set(db.column(db.build_for("select day from submit_days")))
    resting -= _days_with(db, store, resting, _is_changed_by_the_config(loaded))
    changeable = set(store.days("findings")) - resting
    db.execute(f"create table stored_findings as from {store.scan(db, 'findings', changeable)}")
    db.create_view(
        "resting_findings",
        f"select * replace (if(status = 'new', 'known', status) as status) from {store.scan(db, 'findings', resting)}",
    )


def _create_unfinished_runs(db: Database, store: Store | None) -> None:
    """A waiver is also held against the findings of runs that this audit has not loaded."""
    columns = "run_id, epoch(start_time) + time_limit_s as limit_reached_s"
    runs = f"select {columns} from job_rows where not has_finished(state, end_time)"
    if store:
        runs += f""" union all select {columns} from {store.scan(db, "jobs", store.days_with_unfinished())}
            anti join job_rows using (run_id) where not has_finished(state, end_time)"""
    db.execute(f"create table unfinished_runs as {runs}")


def _days_with(db: Database, store: Store, days: set[str], condition: str) -> set[str]:
    """Those of the days that have a finding for which the condition holds."""
    if not days or not condition:
        return set()
    findings = f"from {store.scan(db, 'findings', days)} where {condition}"
    return days.intersection(db.column(f"select day_of(min(submit_time)) {findings} group by day_number(submit_time)"))


def _is_changed_by_the_config(loaded: Loaded) -> str:
    """A condition on a stored finding. Empty if the config changes none."""
    request = loaded.request
    severities = request.config.checks.severity.items()
    tests = [f"check_id = {literal(check_id)} and severity <> {literal(severity)}" for check_id, severity in severities]
    if has_the_waivers_config(loaded):
        in_force = (each for each in request.config.waiver if not each.has_expired(request.now, request.config_zone))
        reasons = [f"if({each.covers_sql(request.config_zone)}, {literal(each.reason)}, null)" for each in in_force]
        tests.append(f"resolved_at is null and waiver is distinct from coalesce({', '.join([*reasons, 'null'])})")
    return " or ".join(tests)


def save_findings(db: Database, transaction: Transaction) -> None:
    save_changed_days(db, transaction, "findings", "stored_findings", f"(select {COLUMNS} from all_findings)")
