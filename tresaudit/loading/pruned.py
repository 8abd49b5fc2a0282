"""What `prune` took out does not come back with the next reading."""

from datetime import datetime

from tresaudit.common.text import counted, identifier
from tresaudit.loading.working import held
from tresaudit.schema.declaring import Privacy
from tresaudit.schema.tables import JOBS, STEPS
from tresaudit.store import Store
from tresaudit.workspace import Database

# --as-of can be long after a file was made. Its records and its -E then show the time that it is of.
_LAST_SEEN_OPEN = """least(observed_at, if(source = 'file' and $end::timestamptz is not null, greatest(
    $end::timestamptz - to_seconds(1), (select latest from listings where listing = job_rows.listing)), null))"""


def apply_pruning(db: Database, store: Store, period_end: datetime | None, notes: list[str]) -> None:
    manifest = store.manifest
    if before := manifest.pruned_before:
        # An old export can show a pruned run while it was still open. A run that is stored, and so has a number
        # below 0, takes its end however early that is: left open, it would be charged without end.
        is_pruned = f"selected and run >= 0 and coalesce(end_time, {_LAST_SEEN_OPEN}) < $before"
        if runs := db.value(f"select count(*) from job_rows where {is_pruned}", before=before, end=period_end):
            db.execute(f"update job_rows set selected = false where {is_pruned}", before=before, end=period_end)
            notes.append(f"Left out {counted(runs, 'run')} from before {before:%Y-%m-%d %H:%M %Z}, which is pruned.")
    if not manifest.erased_users:
        return
    for user in db.column('select distinct "user" from job_rows where "user" is not null'):
        if erased_at := manifest.erased_users.get(manifest.user_key(user)):
            db.execute(
                """update job_rows set erased = true where "user" = $user and coalesce(submit_time <= $time, true)""",
                user=user,
                time=erased_at,
            )
    db.execute(
        """insert into erased_lines select run, null, submit_line, job_name from job_rows where erased
        union all select run, step, submit_line, step_name from step_rows
        where run in (select run from job_rows where erased)"""
    )
    for rows, table in ("job_rows", JOBS), ("step_rows", STEPS):
        blanks = ", ".join(
            f"{identifier(name)} = null" for name in held(table) if name in table.names(Privacy.PERSONAL)
        )
        db.execute(f"update {rows} set {blanks} where run in (select run from job_rows where erased)")
