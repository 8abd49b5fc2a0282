"""The known bugs of a release, whether a cluster is exposed to each, and how many of its jobs each has hit."""

import warnings
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

from tresaudit.bugs.catalogue import Answer, Bug, Spoils, known_bugs
from tresaudit.bugs.exposure import exposure
from tresaudit.bugs.given_release import described_release
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.outputs.opening import opened
from tresaudit.site.inventory import Inventory
from tresaudit.slurm.releases import Release
from tresaudit.tasks.descriptions import described_at, read_descriptions
from tresaudit.workspace import Database

COLUMNS = (
    *("bug_id", "cluster", "release", "affected", "upgrade", "exposed", "exposed_reason", "jobs_hit", "spoils"),
    *("symptom", "charge", "workaround", "who_is_exposed", "first_affected", "maybe_earlier", "unsure_from", "fixed"),
    *("introduced_by", "fixed_by", "reproduced", "caveat"),
)
_EVIDENCE_LACKING = """select count(state) = 0 as "State", count(start_time) = 0 as "Start",
    count(req_tres_text) = 0 as "ReqTRES", count(alloc_tres_text) = 0 as "AllocTRES",
    count(submit_line) = 0 as "SubmitLine", not exists (from steps) as steps from jobs"""


@dataclass(frozen=True)
class Records:
    jobs: int
    jobs_hit: dict[str, int]


@dataclass(frozen=True)
class Survey:
    """Of one cluster, or of a release alone. What is not known is None."""

    cluster: str | None
    release: Release | None
    upgrade_to: Release | None
    inventory: Inventory | None
    records: Records | None

    def rows(self, only: str | None = None) -> Iterator[dict[str, Any]]:
        """Those that spoil a charge come first. A bug that has hit jobs is listed even if the release is past it."""
        rank = get_args(Spoils).index
        for bug in sorted(known_bugs().values(), key=lambda bug: (rank(bug.facts.spoils), not bug.facts.reproduced)):
            row = self._row(bug)
            is_of_interest = row["affected"] != "no" or row["upgrade"] or row["jobs_hit"]
            if bug.id == only if only else is_of_interest:
                yield row

    def _row(self, bug: Bug) -> dict[str, Any]:
        affected = bug.affects(self.release) if self.release else None
        exposed, reason = exposure(bug, self.inventory) if self.inventory else (None, None)
        found = {
            "bug_id": bug.id,
            "cluster": self.cluster,
            "release": self.release and str(self.release),
            "affected": affected,
            "upgrade": _change(affected, bug.affects(self.upgrade_to)) if affected and self.upgrade_to else None,
            "exposed": exposed,
            "exposed_reason": reason,
            "jobs_hit": self.records.jobs_hit.get(bug.id, 0) if self.records and bug.signature else None,
            "who_is_exposed": bug.facts.exposed,
        }
        values = {name: found[name] if name in found else getattr(bug.facts, name) for name in COLUMNS}
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def survey(request: Request, store: Path | None, release: Release | None, upgrade_to: Release | None) -> list[Survey]:
    """One for each cluster. Records are read only from a store or a source that is named."""
    inputs = request.inputs
    with opened(request, store) if store or inputs.names_source else nullcontext() as db:
        records = count_records(db, [bug.id for bug in known_bugs().values() if bug.signature]) if db else {}
        if db and records:
            _warn_of_lacking_evidence(db)
    snapshots = read_descriptions(request, store, is_live=inputs.sacct or inputs.names_database)
    wanted = request.selection(request.now).clusters
    described = {each.cluster for each in snapshots if each.cluster and each.cluster in (wanted or [each.cluster])}
    if list(records) == [None] and len(described) == 1:  # Records that name no cluster are the described one's.
        records = dict.fromkeys(described, records[None])
    surveys = []
    for cluster in sorted({*records, *described}, key=str) or [wanted[0] if wanted else None]:
        latest = described_at(snapshots, cluster)
        inventory = latest.inventory if latest else None
        own_release = release or (described_release(inventory) if inventory else None)
        if upgrade_to and not own_release:
            raise TresauditError("--upgrade-to needs the present release; give --slurm-version or --scontrol")
        own_records = records.get(cluster, Records(0, {})) if db else None
        surveys.append(Survey(cluster, own_release, upgrade_to, inventory, own_records))
    return surveys


def _warn_of_lacking_evidence(db: Database) -> None:
    """A count of 0 would look like an acquittal."""
    (lacks,) = db.rows(_EVIDENCE_LACKING)
    if lacking := ", ".join(name for name, is_lacking in lacks.items() if is_lacking):
        warnings.warn(f"bugs may have hit more jobs than are counted: no job has {lacking}", stacklevel=1)


def _change(before: Answer, after: Answer) -> str | None:
    if before == after:
        return None if after == "no" else "keeps"
    if after == "no":
        return "fixes"
    return {"yes": "may fix", "no": "brings" if after == "yes" else "may bring", "maybe": "may bring"}[before]


def count_records(db: Database, bug_ids: list[str]) -> dict[str | None, Records]:
    """By cluster. A job counts once, however many runs and components it has."""
    counted = "lower(cluster) as cluster, count(distinct split_part(job_id, '+', 1)) as jobs"
    records = {row["cluster"]: Records(row["jobs"], {}) for row in db.rows(f"select {counted} from jobs group by all")}
    hits = f"""select bug_id, {counted} from findings
        where list_contains($bug_ids, bug_id) and status <> 'resolved' group by all"""
    for row in db.rows(hits, bug_ids=bug_ids) if bug_ids else ():
        records.setdefault(row["cluster"], Records(0, {})).jobs_hit[row["bug_id"]] = row["jobs"]
    return records
