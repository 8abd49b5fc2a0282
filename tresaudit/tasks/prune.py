"""Takes old records, or one user's identity, out of a store for good."""

import fnmatch
import warnings
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from tresaudit import schema
from tresaudit.checks.catalogue import impersonal_checks
from tresaudit.common import progress
from tresaudit.errors import TresauditError
from tresaudit.loading.future import latest_credible
from tresaudit.loading.request import Request
from tresaudit.outputs.forfeits import warn_of_forfeits
from tresaudit.outputs.reports import renew_store_report
from tresaudit.store import UNKNOWN_DAY, Transaction, require_store, writing
from tresaudit.store.layout import REPORT, SET_ASIDE
from tresaudit.store.manifest import Manifest
from tresaudit.tasks.erasure import Erasure
from tresaudit.workspace import Database


@dataclass
class Pruned:
    dropped_runs: int
    erased_runs: int


def prune_store(path: Path, request: Request, before: datetime | None, user: str | None, dry_run: bool) -> Pruned:
    """Drops the runs that had ended before `before`, and blanks those of `user`."""
    require_store(path)
    with writing(path) as transaction:
        warn_of_forfeits(transaction.store, request, before, user)
        pruned = _prune(transaction, request, before, user, commit=not dry_run)
        if not dry_run:
            (path / REPORT).unlink(missing_ok=True)
            transaction.commit()
            with Database(request.limits) as db:
                renew_store_report(db, transaction.store, request)
        globs = transaction.store.read("closed_rates", UNKNOWN_DAY)["user_glob"].drop_null().unique().to_pylist()
    for glob in globs:
        if user and user != glob and user in glob and fnmatch.fnmatchcase(user, glob):
            warnings.warn(f"a closed period's rate still selects users by {glob!r}, for others' sake", stacklevel=1)
    if (path / SET_ASIDE).exists():
        warnings.warn(f"the files in {path / SET_ASIDE} are not pruned; remove them", stacklevel=1)
    return pruned


def _prune(
    transaction: Transaction, request: Request, before: datetime | None, user: str | None, commit: bool
) -> Pruned:
    store, dropped_runs = transaction.store, 0
    impersonal = impersonal_checks(request.config.checks, store.manifest.replaced_checks)
    erasure = Erasure(user, impersonal) if user else None
    days = sorted({day for table in schema.STORED for day in store.days(table)})
    if before and not user:
        days = [day for day in days if day == UNKNOWN_DAY or day <= before.date().isoformat()]
    with progress.task("Pruning", len(days)) as report:
        for done, day in enumerate(days, 1):
            tables = {table: store.read(table, day) for table in schema.STORED}
            kept = _without_old(tables, before) if before else tables
            dropped_runs += len(tables["jobs"]) - len(kept["jobs"])
            kept = erasure.applied_to(day, kept) if erasure else kept
            for table, rows in kept.items():
                if commit and not rows.equals(tables[table]):
                    transaction.put(table, day, rows)
            report(done)
    may_have_met_user = dropped_runs or (erasure and erasure.has_met_user)
    if user and not may_have_met_user and store.manifest.user_key(user) not in store.manifest.erased_users:
        raise TresauditError(f"the store has no job of {user!r}; check the name with `tresaudit query usage-by-user`")
    _remember_for_later_audits(store.manifest, before, user, request.now)
    return Pruned(dropped_runs, erasure.runs if erasure else 0)


def _remember_for_later_audits(manifest: Manifest, before: datetime | None, user: str | None, now: datetime) -> None:
    latest = max([now, *(time for time in manifest.latest.values() if time <= latest_credible(now))])
    if before:
        # A date in the future is capped, or every later audit would drop its records.
        before = min(before, latest + timedelta(seconds=1))
        manifest.pruned_before = max(before, manifest.pruned_before or before)
        manifest.forget_losses(before)
    if user:
        manifest.erased_users[manifest.user_key(user)] = latest
        manifest.last_summary = manifest.last_summary and structs.replace(manifest.last_summary, sources=[], notes=[])


def _without_old(tables: dict[str, pa.Table], before: datetime) -> dict[str, pa.Table]:
    kept = dict(tables)
    for name, rows in tables.items():
        table = schema.STORED[name]
        times = pc.coalesce(*(rows[column] for column in table.pruned_by), pa.nulls(len(rows), schema.TIME))
        stays = pc.greater_equal(times, before).fill_null(True)
        if table.parent:
            has_parent = pc.is_in(rows["run_id"], tables[table.parent]["run_id"].combine_chunks())
            parent_stays = pc.is_in(rows["run_id"], kept[table.parent]["run_id"].combine_chunks())
            stays = pc.if_else(has_parent, parent_stays, stays)
        kept[name] = rows.filter(stays)
    return kept
