"""Loads what the store knows of the selected runs, of their other runs, and of the runs that overlap them."""

from dataclasses import replace
from datetime import datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa

from tresaudit.common import resources
from tresaudit.common.periods import joined
from tresaudit.common.text import identifier
from tresaudit.errors import TresauditError
from tresaudit.loading.ingest import Ingestion
from tresaudit.loading.working import STEP_IDENTITY, held
from tresaudit.schema.declaring import Origin, Table
from tresaudit.schema.tables import JOBS, STEPS
from tresaudit.sources.selection import DEFAULT_WINDOW, Selection
from tresaudit.store import UNKNOWN_DAY, Store
from tresaudit.workspace import Database

_DAYS_LOADED_AT_ONCE = 8
_FIRST_SEQ, _SEQS_IN_A_LOAD = -(1 << 62), 1 << 36
_WIDEST_ZONE_GAP = timedelta(hours=26)
_AMBIGUOUS_MATCHES = {
    "undated": "job {job_id} is stored without its submit time, so its runs cannot be told apart; use a new store",
    "shifted": "job {job_id} is stored as submitted at {stored_time}, and now reads {new_time}; check --timezone",
    "range": "task {job_id} may be part of a stored array range; export again with JobIDRaw",
}


def resumed_selection(
    db: Database, store: Store, selection: Selection, now: datetime, look_back: timedelta
) -> Selection:
    """The selection that goes on from where the store ends. Records can arrive late, so it also looks back."""
    manifest = store.manifest
    if selection.start or selection.jobs:
        return selection
    now = min(now, selection.end or now)
    ends = {
        cluster: min(time, now - DEFAULT_WINDOW + look_back) for cluster, time in manifest.latest.items() if cluster
    }
    starts = {cluster: min(time, now) - look_back for cluster, time in (ends | manifest.positions).items()}
    days = store.days_with_unfinished()
    unfinished = db.rows(
        f"""select cluster, list(distinct job_id_raw) as jobs from {store.scan(db, "jobs", days)}
        where not has_finished(state, end_time) and cluster is not null and job_id_raw is not null group by cluster"""
    )
    return replace(selection, resume_at=starts, unfinished={row["cluster"]: tuple(row["jobs"]) for row in unfinished})


def load_stored(db: Database, store: Store, ingestion: Ingestion, selection: Selection, zone: ZoneInfo) -> bool:
    """Returns whether it has loaded any run."""
    manifest = store.manifest
    if not manifest.audits:
        db.execute("insert into context_periods values ('-infinity', 'infinity')")
        return False
    _refuse_unmatchable(db, store)
    credible = {cluster: time for cluster, time in manifest.latest.items() if time <= ingestion.latest_credible}
    latest = {"clusters": list(credible), "latest": list(credible.values())}
    spans = db.table(resources.sql("load/stored_periods"), revisited=selection.revisited_runs, **latest)
    db.insert("context_periods", spans)
    submitted = db.column(
        "select distinct to_timestamp(floor(epoch(submit_time) / 86400) * 86400) from job_rows where selected"
    )
    periods = [(day - _WIDEST_ZONE_GAP, day + timedelta(days=1) + _WIDEST_ZONE_GAP) for day in submitted if day]
    periods += [(row["period_start"], row["period_end"]) for row in db.rows("from context_periods")]
    db.execute(
        """create table wanted_numbers as
        select job_number(job_id) as number from job_rows where selected
        union select job_number(job_id) from loose_steps
        union select number from gone_runs"""
    )
    days_of_gone_runs = db.column("select distinct day from gone_runs")
    days = sorted({*store.days_during(joined(periods)), *days_of_gone_runs, UNKNOWN_DAY})
    seqs = count(_FIRST_SEQ, _SEQS_IN_A_LOAD)
    for first in range(0, len(days), _DAYS_LOADED_AT_ONCE):
        _load_days(db, store, days[first : first + _DAYS_LOADED_AT_ONCE], ingestion, next(seqs))
    if not db.value("select exists (from job_rows where listing < 0)"):
        return False
    db.run("load/misdated", latest_credible=ingestion.latest_credible)
    db.run("load/repeated_hour", zone=zone.key)
    db.run("load/adopt", zone=zone.key)
    db.run("load/stored_edges")
    for doubt in db.rows(resources.sql("load/doubts")):
        raise TresauditError(_AMBIGUOUS_MATCHES[doubt["doubt"]].format(**doubt))
    return True


def _refuse_unmatchable(db: Database, store: Store) -> None:
    stored = {cluster for day in store.manifest.days.values() for cluster in day.jobs}
    read = set(db.column("select distinct coalesce(cluster, '') from job_rows where selected"))
    if stored and db.value("select count(*) > count(submit_time) from job_rows where selected"):
        raise TresauditError(
            "jobs without Submit cannot be matched with the stored ones; add Submit to sacct's --format"
        )
    if "" in read and (named := stored - {""}):
        raise TresauditError(f"the store has cluster {min(named)}, and the input names none; give --cluster-name")
    if "" in stored and read - {""}:
        raise TresauditError("the store's jobs have no cluster name, so named ones cannot be matched; use a new store")


def _load_days(db: Database, store: Store, days: list[str], ingestion: Ingestion, first_seq: int) -> None:
    def numbered(table: pa.Table, first: int) -> pa.Table:
        return ingestion.numbered(table.append_column("seq", pa.array(np.arange(first, first + len(table)))))

    def columns(table: Table, *more: str) -> str:
        return ", ".join(f"s.{identifier(name)}" for name in (*held(table), *table.names(Origin.TRES_TEXT), *more))

    jobs = db.table(
        f"""select {columns(JOBS)} from {store.scan(db, "jobs", days)} s
        where job_number(job_id) in (from wanted_numbers) or exists (
            from context_periods where start_time < period_end and coalesce(end_time, 'infinity') >= period_start)"""
    )
    db.using(
        numbered(jobs, first_seq),
        """insert into job_rows by name
        select *, seq as run, -1 as listing, false as was_read, run_id in (select run_id from gone_runs) as selected
        from incoming""",
    )
    found = db.column(
        "select distinct day_of(submit_time) from job_rows where seq between $first and $last",
        first=first_seq,
        last=first_seq + len(jobs),
    )
    steps = db.table(
        f"""select {columns(STEPS, "run_id", *STEP_IDENTITY)}, run
        from {store.scan(db, "steps", set(days) & {*found, UNKNOWN_DAY})} s
        left join (select run_id, run from job_rows where listing < 0) using (run_id)
        where run is not null or ends_with(run_id, ':orphan')"""
    )
    batch = numbered(steps, first_seq + len(jobs))
    db.using(
        batch.drop_columns(["run_id", *STEP_IDENTITY]),
        "insert into step_rows by name select *, -1 as listing from incoming where run is not null",
    )
    db.using(
        batch.filter(batch["run"].is_null()),
        """insert into loose_steps by name
        select * exclude (run, run_id), run_id as stored_run_id, -1 as listing from incoming""",
    )
