"""Old jobs that are in doubt, or were repaired, take turns at being read again, so that a change to them is seen."""

from dataclasses import replace

from tresaudit.common import resources
from tresaudit.sources.selection import Selection
from tresaudit.store import Store
from tresaudit.workspace import Database

RUNS_IN_A_TURN = 500
DAYS_IN_A_TURN = 8
"""Each day of submission is a file to rewrite, and brings the runs of its hours along."""


def with_next_turn(db: Database, store: Store, selection: Selection) -> Selection:
    """The manifest keeps the place at which each cluster's turn ended, if the audit commits."""
    manifest = store.manifest
    starts = {name: at for name, at in selection.resume_at.items() if name in (selection.clusters or [name])}
    if not starts or selection.end or selection.is_filtered:
        return selection
    findings, repairs = (store.scan(db, table) for table in ("findings", "repairs"))
    turns = db.rows(
        f"with stored_findings as (from {findings}), stored_repairs as (from {repairs}),\n"
        + resources.sql("load/next_turn"),
        clusters=list(starts),
        starts=list(starts.values()),
        last_places=[manifest.last_turns.get(cluster, "") for cluster in starts],
        most_runs=RUNS_IN_A_TURN,
        most_days=DAYS_IN_A_TURN,
    )
    manifest.last_turns |= {turn["cluster"]: turn["last_place"] for turn in turns}
    return replace(selection, revisited={turn["cluster"]: dict(turn["runs"]) for turn in turns})
