"""The stores that a backfill's tasks write, and how they are read again as one listing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from tresaudit import schema
from tresaudit.audit import Audit, auditing
from tresaudit.common import files, resources
from tresaudit.common.periods import Period
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.sources.listing import JobEdit, Listing, Problem, Purge, ReleaseSeen
from tresaudit.sources.sacctmgr.events import EVENT
from tresaudit.sources.sacctmgr.kind import Kind
from tresaudit.sources.sacctmgr.unread import events_of_slices
from tresaudit.store import UNKNOWN_DAY, Store
from tresaudit.store.coverage import Coverage, combined, covered_periods
from tresaudit.workspace import Database, Limits

_REMARKS = "remarks.json"
_IS_GONE = "check_id = 'open-record-gone' and status <> 'resolved'"


class _Remarks(msgspec.Struct):
    """What a slice's source told, and no table of a store keeps."""

    edits: list[JobEdit] = []
    purges: list[Purge] = []
    deleted_clusters: set[str] = set()
    denied_clusters: set[str] = set()


@contextmanager
def auditing_slice(request: Request, store: Path) -> Iterator[Audit]:
    """The merge checks submit lines even where its own store will not keep them, so a slice always has them."""
    settings = msgspec.structs.replace(request.config.store, submit_lines=True)
    request = replace(request, config=msgspec.structs.replace(request.config, store=settings))
    with auditing(request, store) as audit:
        listing = audit.loaded.listings[0]
        remarks = _Remarks(listing.edits, listing.purges, listing.deleted_clusters, listing.denied_clusters)
        files.write_whole(store / _REMARKS, msgspec.json.encode(remarks))
        yield audit


def read_slices(paths: Sequence[Path], limits: Limits) -> Listing:
    """The slices as the one listing that a single read of their whole period gives."""
    stores = [Store(path) for path in paths]
    audits = [_last_audit(store) for store in stores]
    _refuse_gone_runs(stores, limits)
    problems = [problem for store in stores for problem in _unreadable_rows(store)]
    remarks = [_remarks(store) for store in stores]
    purged = combined(*({cluster: [(since, until)]} for each in remarks for cluster, since, until in each.purges))
    after_deletion = (_after_last_job(store, each) for store, each in zip(stores, remarks, strict=True))
    listing = Listing(
        audits[0]["source"],
        "the slices",
        observed_at=min(audit["started_at"] for audit in audits),
        windows=_windows(stores, combined(purged, *after_deletion)),
        deleted_clusters={cluster for each in remarks for cluster in each.deleted_clusters},
        denied_clusters={cluster for each in remarks for cluster in each.denied_clusters},
        is_all_wanted=True,
        slurm_version=audits[0]["slurm_version"],
        releases=[ReleaseSeen(**row) for row in _rows(stores, "releases")],
        edits=sorted({edit for each in remarks for edit in each.edits}, key=lambda edit: edit.time),
        problems=problems,
        ask_for=partial(_listed_by_sacctmgr, stores),
    )
    listing.batches = _records(stores, limits, listing)
    for cluster, periods in purged.items():
        for period in periods:
            listing.note_purge(Purge(cluster, *period))
    return listing


def _rows(stores: Sequence[Store], table: str) -> list[dict[str, Any]]:
    return [row for store in stores for row in store.read(table, UNKNOWN_DAY).to_pylist()]


def _listed_by_sacctmgr(stores: Sequence[Store], kind: Kind) -> list[dict[str, Any]]:
    if kind is EVENT:
        return events_of_slices([_rows([store], "events") for store in stores])
    return _rows(stores, kind.table.name)


def _last_audit(store: Store) -> dict[str, Any]:
    """Refuses a store that is not a slice."""
    if _rows([store], "closed_periods"):
        raise TresauditError(f"{store.path} has closed bills, which a merge would lose; make it the --store")
    if store.manifest.erased_users:
        raise TresauditError(f"{store.path} has erased users, whom a merge would forget; make it the --store")
    audits = _rows([store], "audits")
    if audits and audits[-1]["source"] == "file":
        raise TresauditError(f"{store.path} was last audited from a file, so it is no slice; audit that file instead")
    if not audits or not store.manifest.positions or store.manifest.lost:
        raise TresauditError(f"{store.path} is not a finished slice; run its task again")
    return audits[-1]


def _refuse_gone_runs(stores: Sequence[Store], limits: Limits) -> None:
    with Database(limits) as db:
        for store in stores:
            if store.count_findings(db, store.days_with_unfinished, _IS_GONE):
                raise TresauditError(
                    f"{store.path} has gone records, which a merge would take as open; make it the --store"
                )


def _after_last_job(store: Store, remarks: _Remarks) -> Coverage:
    """A slice leaves out a deleted cluster that has no more jobs, though it has looked."""
    audit, unlisted = _last_audit(store), remarks.deleted_clusters - set(covered_periods(store))
    return {cluster: [(audit["window_start"], audit["window_end"])] for cluster in unlisted}


def _windows(stores: Sequence[Store], without_jobs: Coverage) -> dict[str, Period]:
    listed = combined(*map(covered_periods, stores))
    read = {cluster: periods for cluster, periods in combined(without_jobs, listed).items() if cluster in listed}
    for cluster, periods in read.items():
        if len(periods) > 1:
            raise TresauditError(f"no slice has {cluster} from {periods[0][1]} to {periods[1][0]}; run that task again")
    return {cluster: periods[0] for cluster, periods in read.items() if periods}


def _unreadable_rows(store: Store) -> Iterator[Problem]:
    for finding in _rows([store], "findings"):
        if finding["check_id"] == "unreadable-row" and finding["status"] != "resolved":
            record = ".".join(filter(None, (finding["job_id"], finding["step"]))) or None
            line = re.search(r", line (\d+): ", finding["message"])
            yield Problem(int(line[1]) if line else 0, True, finding["actual"], record, finding["finding_id"])


def _remarks(store: Store) -> _Remarks:
    path = store.path / _REMARKS
    try:
        return msgspec.json.decode(path.read_bytes(), type=_Remarks) if path.exists() else _Remarks()
    except msgspec.MsgspecError as error:
        raise TresauditError(f"{path} is damaged; run its task again") from error


def _records(stores: Sequence[Store], limits: Limits, listing: Listing) -> Iterator[pa.RecordBatch]:
    # Records are numbered after the unreadable rows, so that none of those falls between a job and its steps.
    lines = max((problem.line for problem in listing.problems), default=0)
    with Database(limits) as db:
        for store in stores:
            listing.read_later[lines + 1] = _last_audit(store)["started_at"]
            for day in sorted({*store.days("jobs"), *store.days("steps")}):
                for table in "jobs", "steps":
                    db.connection.register(table, store.read(table, day))
                for batch in db.table(resources.sql("load/slice"), lines=lines).to_batches():
                    lines += len(batch)
                    yield schema.records({name: batch[name] for name in batch.schema.names})
