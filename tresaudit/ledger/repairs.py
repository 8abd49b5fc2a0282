"""Recognizes the records that have changed to what the ledger said, and keeps those repairs in the store."""

import pyarrow as pa

from tresaudit import schema
from tresaudit.common.text import identifier
from tresaudit.ledger.adjusting import register_weights, with_adjustments
from tresaudit.loading.load import Loaded
from tresaudit.store import Store, Transaction
from tresaudit.store.changed_days import save_changed_days
from tresaudit.workspace import Supply

REPAIRS = Supply({"standing_repairs": "A repair of a loaded run whose record has the repaired value."})
_COLUMNS = ", ".join(map(identifier, schema.REPAIRS.names))
SELECTED_REPAIRS = f"select {_COLUMNS} from known_repairs where run in (select run from job_rows where selected)"
_KNOWN = pa.schema([*schema.REPAIRS, *((name, pa.int64()) for name in ("run", "present_value", "extern_count"))])
_READ_ANEW = "from main.job_rows where selected and run in (from main.repeated_runs)"


def recognize_repairs(loaded: Loaded) -> None:
    """Creates `standing_repairs`. It reads the records as they were stored, so it goes before they are replaced."""
    db, store = loaded.db, loaded.store
    db.create_empty("known_repairs", _KNOWN)
    db.create_view("standing_repairs", "from known_repairs where present_value = new_value")
    if not store:
        return
    days = db.column(db.build_for("select day from submit_days"))
    db.execute(f"create table repairs_before as from {store.scan(db, 'repairs', days)}")
    db.create_empty("awaited_repairs", schema.REPAIRS)
    _await_repairs(loaded, store)
    if db.value("select exists (from repairs_before) or exists (from awaited_repairs)"):
        db.run("ledger/recognize_repairs")


def _await_repairs(loaded: Loaded, store: Store) -> None:
    """What the ledger said, before this reading, of the stored runs that now read otherwise."""
    request = loaded.request
    days = set(loaded.db.column(f"select distinct day_of(submit_time) {_READ_ANEW}"))
    if not (days := days.intersection(store.days("jobs" if request.config.adjust else "corrections"))):
        return
    with loaded.db.in_schema("as_stored") as db:
        jobs, steps, corrections = (
            f"from {store.scan(db, table, days)} where run_id in (select run_id {_READ_ANEW})"
            for table in ("jobs", "steps", "corrections")
        )
        db.execute(f"create table jobs as {jobs} and has_finished(state, end_time)")
        db.create_view("steps", steps)
        if request.config.adjust:
            register_weights(db, request, store)
            corrections = with_adjustments(db, "from jobs", corrections, request, anonymize=False)
        db.create_view("corrections", corrections)
        db.build("corrected_values")
        db.execute(
            """insert into main.awaited_repairs by name select * exclude (reason), $now as repaired_at
            from corrected_values where coalesce(old_value, 0) <> new_value""",
            now=request.now,
        )


def save_repairs(loaded: Loaded, transaction: Transaction) -> None:
    if loaded.db.value("select exists (from repairs_before) or exists (from known_repairs)"):
        after = f"(select {_COLUMNS} from known_repairs)"
        save_changed_days(loaded.db, transaction, "repairs", "repairs_before", after)
