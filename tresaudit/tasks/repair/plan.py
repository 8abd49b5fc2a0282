"""Which values of which records are to change, and which runs are left out."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from tresaudit.common.text import printable
from tresaudit.slurm.releases import Release
from tresaudit.workspace import Database

Row = dict[str, Any]

OBSTACLES = {
    "estimated": "a correction is only estimated; an [[adjust]] settles it",
    "unknown": "a count or the time is unknown; `tresaudit show` says why",
    "open": "the record has no End; close a runaway with `sacctmgr show runawayjobs`, audit it, and repair then",
    "unstarted": "the record has no Start to count the hours from",
    "no times": "the hours to roll up again are not known; export the record with Start and End",
    "inexact": "sacct -T has cut the record's times, or the clock changed then; read it with --sacct or --db",
    "suspended": "the run was suspended, and with an earlier End the rollup would miss that suspension",
    "timestamp": "the record has a timestamp for Suspended, which no End makes up for; the bills have the right hours",
    "future": "the run would end in the future; repair it once that time has passed",
    "overlap": "the run would end after the job's next run began, or past -E, where one may begin",
    "no cluster": "the cluster is not known; give --cluster-name",
    "no key": "nothing finds the record in slurmdbd; export it with JobIDRaw and Submit",
    "odd name": "the cluster or a TRES has a name that Slurm would not give it",
}
_FIRST_TO_SET_TRES = (25, 11)
# Only names like these enter a script outside its comments, so none of them needs escaping.
_PLAIN_CLUSTER, _PLAIN_TRES = re.compile(r"\w[\w.-]*", re.ASCII), re.compile(r"\w[\w./:@+-]*", re.ASCII)
_JOB_ID = re.compile(r"(\d+)(?:([_+])(\d+))?", re.ASCII)
_ID_COLUMNS = {None: ("id_job",), "_": ("id_array_job", "id_array_task"), "+": ("het_job_id", "het_job_offset")}


class Change(NamedTuple):
    field: str
    """AllocTRES, Start or End."""
    tres: str | None
    old: int | None
    new: int | None
    """None where AllocTRES lacks the entry."""
    in_extern_too: bool


@dataclass(frozen=True)
class Edit:
    """The changes to one run that are made together."""

    run_id: str
    cluster: str
    job_id: str
    key: dict[str, int]
    """Columns of job_table that find its row."""
    counted_from: int | None
    """The Start from which a new End was worked out, if that stays."""
    changes: list[Change]
    reasons: list[str]
    span: tuple[int, int] | None
    """From its earliest Start to its latest End, old or new."""
    suits_sacctmgr: bool

    @property
    def comments(self) -> list[str]:
        changes = (f"{c.tres or c.field} {_or_none(c.old)} -> {_or_none(c.new)}" for c in self.changes)
        return [printable(line) for line in (f"Job {self.job_id}: {', '.join(changes)}", *self.reasons)]


@dataclass
class Plan:
    edits: list[Edit] = field(default_factory=list)
    left_out: dict[str, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """For each of OBSTACLES, the job id of each run."""


def read_plan(db: Database, undo: bool) -> Plan:
    """An undo takes back the latest first: what may have been run since the last audit, then what audits have seen."""
    db.build("repair_changes")
    rows = db.rows(
        """from repair_changes where if($undo, obstacle is null, repaired_at is null)
        order by cluster, submit_time, job_id_raw, run_id, repaired_at desc nulls first, field, tres""",
        undo=undo,
    )
    # It is today's slurmdbd that makes the change, and that is never older than a controller has been.
    with_sacctmgr = {
        seen["cluster"]
        for seen in db.rows("select distinct cluster, release from releases")
        if Release.parse(seen["release"]).major >= _FIRST_TO_SET_TRES
    }
    plan = Plan()
    for _, together in groupby(rows, lambda row: (row["run_id"], row["repaired_at"])):
        of_run = list(together)
        run, of_its_own = of_run[0], _obstacle(of_run)
        for obstacle in filter(None, (of_its_own or row["obstacle"] for row in of_run)):
            plan.left_out[obstacle][run["run_id"]] = run["job_id"]
        if not of_its_own and (sound := [row for row in of_run if not row["obstacle"]]):
            plan.edits.append(_edit(sound, undo, bool({None, run["cluster"].lower()} & with_sacctmgr)))
    return plan


def _obstacle(rows: list[Row]) -> str | None:
    if not (cluster := rows[0]["cluster"]):
        return "no cluster"
    if not _PLAIN_CLUSTER.fullmatch(cluster) or not all(_PLAIN_TRES.fullmatch(row["tres"] or "time") for row in rows):
        return "odd name"
    return None if _key(rows[0]) else "no key"


def _key(run: Row) -> dict[str, int]:
    """Job ids come round again, so an id alone finds no run."""
    if found := _JOB_ID.fullmatch(run["job_id"] if run["job_id_raw"] is None else str(run["job_id_raw"])):
        ids = dict(zip(_ID_COLUMNS[found[2]], map(int, filter(None, found.group(1, 3))), strict=True))
        if run["submit_time"]:
            return ids | {"time_submit": _seconds(run["submit_time"])}
        if run["db_index"]:
            return ids | {"job_db_inx": run["db_index"]}
    return {}


def _edit(rows: list[Row], undo: bool, has_sacctmgr: bool) -> Edit:
    run, sides = rows[0], ("new_value", "old_value") if undo else ("old_value", "new_value")
    changes = [
        Change(row["field"], row["tres"], row[sides[0]], row[sides[1]], row["is_copied_by_extern"]) for row in rows
    ]
    times = [_seconds(time) for time in (run["start_time"], run["end_time"]) if time]
    times += [time for change in changes if not change.tres for time in (change.old, change.new) if time]
    key = _key(run)
    # sacctmgr takes a job id for its latest run and all that a resize closed. It changes no time and no step, removes
    # no entry, and its rollup leaves the usage of a count that falls to 0.
    suits_sacctmgr = (
        has_sacctmgr
        and run["is_only_run"]
        and "time_submit" in key
        and bool(_JOB_ID.fullmatch(run["job_id"]))
        and all(change.tres and change.new for change in changes)
        and not (undo and any(row["is_extern_repaired"] for row in rows))
    )
    reasons = [] if undo else list(dict.fromkeys(row["reason"] for row in rows if row["reason"]))
    span = (min(times), max(times)) if times else None
    moves_only_end = not undo and [change.field for change in changes if not change.tres] == ["End"]
    start = _seconds(run["start_time"]) if moves_only_end else None
    return Edit(
        run["run_id"], run["cluster"].lower(), run["job_id"], key, start, changes, reasons, span, suits_sacctmgr
    )


def _seconds(time: datetime) -> int:
    return int(time.timestamp())


def _or_none(value: int | None) -> str:
    return "none" if value is None else str(value)
