"""The corrections of an audit's runs, and their place in the store."""

from functools import partial

from tresaudit import schema
from tresaudit.loading.load import Loaded
from tresaudit.store import Store, Transaction
from tresaudit.store.changed_days import save_changed_days
from tresaudit.workspace import Database, Supply

_WEIGHED_RUNS = """select run_id, submit_time from job_rows
    where selected or not was_read
        and run_id in (
            select run_id from all_findings
            where in_this_audit or rests_on_next_record(check_id, rule) and status = 'resolved' and was <> 'resolved'
            union all from rediagnosed_runs)"""
"""A stored run that this audit has not read can still be blamed, cleared or explained by one that it has."""

WEIGHED = Supply({"new_corrections": "A row of `corrections` for a run that this audit has weighed."})


def offer_corrections(loaded: Loaded) -> None:
    """They are worked out only for a store, a total or a report."""
    loaded.db.models.register(WEIGHED, partial(_create_corrections, loaded.db, loaded.store))


def _create_corrections(db: Database, store: Store | None) -> None:
    db.create_empty("new_corrections", schema.CORRECTIONS)
    db.build("rediagnosed_runs")
    if db.value("select exists (from open_findings where doubts is not null)") or _may_lack_gpus(db):
        db.build("audit_corrections")
        db.execute(
            f"""insert into new_corrections by name from audit_corrections c semi join ({_WEIGHED_RUNS}) using (run_id)
            where not exists (from standing_repairs r where r.run_id = c.run_id and r.tres = c.tres)"""
        )
        if store:
            _keep_stored_billing(db, store)
            _keep_stored_counts(db, store)


def _may_lack_gpus(db: Database) -> bool:
    if not db.value(db.build_for("select exists (from snapshot_rows)")):
        return False
    return bool(db.value(db.build_for("select exists (from untracked_gpu_runs)")))


def _keep_stored_billing(db: Database, store: Store) -> None:
    runs = db.build_for(f"from runs_without_weights semi join ({_WEIGHED_RUNS}) using (run_id)")
    if days := db.column(f"select distinct day_of(submit_time) {runs}"):
        db.execute(
            f"""create table stored_counts as from {store.scan(db, "corrections", days)}
            where tres is not null and run_id in (select run_id {runs})"""
        )
        db.run("ledger/keep_billing")


def _keep_stored_counts(db: Database, store: Store) -> None:
    runs = db.build_for(f"from runs_with_lost_evidence semi join ({_WEIGHED_RUNS}) using (run_id)")
    if days := db.column(f"select distinct day_of(submit_time) {runs}"):
        of_their_counts = f"tres is not null and run_id in (select run_id {runs})"
        db.execute(
            f"""delete from new_corrections where {of_their_counts};
            insert into new_corrections by name from {store.scan(db, "corrections", days)} where {of_their_counts}"""
        )


def save_corrections(loaded: Loaded, transaction: Transaction) -> None:
    db = loaded.db
    db.build("new_corrections")
    days = db.column(f"select day_of(min(submit_time)) from ({_WEIGHED_RUNS}) group by day_number(submit_time)")
    db.execute(
        f"""create table corrections_before as from {transaction.store.scan(db, "corrections", days)};
        create table corrections_after as
        from corrections_before anti join ({_WEIGHED_RUNS}) using (run_id) union all from new_corrections"""
    )
    save_changed_days(db, transaction, "corrections", "corrections_before", "corrections_after")
