"""Takes old records, or one user's identity, out of a store for good."""

import re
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
from tresaudit.loading.request import Request
from tresaudit.outputs.publish import STORE_REPORT, write_store_report
from tresaudit.sources.selection import Selection
from tresaudit.store import UNKNOWN_DAY, Store, Transaction, writing


@dataclass
class Pruned:
    dropped_runs: int = 0
    erased_runs: int = 0


def prune_store(path: Path, request: Request, before: datetime | None, user: str | None, dry_run: bool) -> Pruned:
    """Drops the runs that had ended before `before`, and blanks those of `user`."""
    Store(path)
    with writing(path) as transaction:
        pruned = _prune(transaction, before, user, request.now, commit=not dry_run)
        if not dry_run:
            (path / STORE_REPORT).unlink(missing_ok=True)
            transaction.commit()
            write_store_report(transaction.store, request, path / STORE_REPORT, Selection())
    return pruned


def _prune(transaction: Transaction, before: datetime | None, user: str | None, now: datetime, commit: bool) -> Pruned:
    store, pruned = transaction.store, Pruned()
    manifest = store.manifest
    days = sorted({day for table in ("jobs", "steps", "findings") for day in store.days(table)})
    if not user and before:
        days = [day for day in days if day == UNKNOWN_DAY or day <= before.date().isoformat()]
    with progress.task("Pruning", len(days)) as report:
        for done, day in enumerate(days):
            tables = {table: store.read(table, day) for table in ("jobs", "steps", "findings")}
            kept = _without_old(tables, before) if before else tables
            pruned.dropped_runs += len(tables["jobs"]) - len(kept["jobs"])
            if user:
                pruned.erased_runs += pc.sum(pc.equal(kept["jobs"]["user"], user)).as_py() or 0
                kept = _without_user(kept, user)
            for table, rows in kept.items():
                if commit and not rows.equals(tables[table]):
                    transaction.put(table, day, rows)
            report(done + 1)
    if user and not (pruned.erased_runs or pruned.dropped_runs or manifest.user_key(user) in manifest.erased_users):
        raise TresauditError(f"the store has no job of {user!r}; check the name with `tresaudit query usage-by-user`")
    if before:
        # A date that is yet to come must not go on dropping each night's records.
        before = min(before, max([now, *manifest.latest.values()]) + timedelta(seconds=1))
        manifest.pruned_before = max(before, manifest.pruned_before or before)
    if user:
        manifest.erased_users[manifest.user_key(user)] = max([now, *manifest.latest.values()])
        manifest.last_summary = manifest.last_summary and structs.replace(manifest.last_summary, sources=[], notes=[])
    return pruned


def _without_old(tables: dict[str, pa.Table], before: datetime) -> dict[str, pa.Table]:
    def is_old(times: pa.ChunkedArray) -> pa.ChunkedArray:
        return pc.less(times, before).fill_null(False)

    jobs, steps, findings = tables["jobs"], tables["steps"], tables["findings"]
    jobs = jobs.filter(pc.invert(is_old(jobs["end_time"])))
    is_orphan = pc.ends_with(steps["run_id"], ":orphan")
    steps = steps.filter(pc.if_else(is_orphan, pc.invert(is_old(steps["end_time"])), _among(steps, jobs)))
    happened = pc.coalesce(findings["occurred_at"], findings["first_seen"])
    has_record = pc.or_(_among(findings, jobs), _among(findings, steps))
    findings = findings.filter(pc.if_else(findings["run_id"].is_null(), pc.invert(is_old(happened)), has_record))
    return {"jobs": jobs, "steps": steps, "findings": findings}


def _without_user(tables: dict[str, pa.Table], user: str) -> dict[str, pa.Table]:
    own = tables["jobs"].filter(pc.equal(tables["jobs"]["user"], user))
    erased = {}
    for name, rows in tables.items():
        is_own = _among(rows, own)
        values: dict[str, object] = {column: None for column in schema.PERSONAL if column in rows.column_names}
        erased[name] = _replaced(rows, is_own, values | ({"erased": True} if name == "jobs" else {}))
    # A finding's text can quote the user's words, and one about an expectation or a waiver can name the user.
    findings, is_own = erased["findings"], _among(erased["findings"], own)
    may_quote = pc.and_not(is_own, pc.is_in(findings["check_id"], pa.array(impersonal_checks())))
    # The config's waiver may select by the name, so this one stands in for it.
    findings = _replaced(findings, pc.and_(is_own, findings["waiver"].is_valid()), {"waiver": schema.ERASED})
    for column in (*schema.FINDING_TEXTS, "waiver"):
        names_user = pc.match_substring_regex(findings[column], rf"(^|\W){re.escape(user)}(\W|$)").fill_null(False)
        is_number = pc.match_substring_regex(findings[column], r"^[\d:+ -]*$").fill_null(True)
        findings = _replaced(findings, pc.or_(names_user, pc.and_not(may_quote, is_number)), {column: schema.ERASED})
    return erased | {"findings": findings}


def _among(rows: pa.Table, others: pa.Table) -> pa.ChunkedArray:
    return pc.is_in(rows["run_id"], others["run_id"].combine_chunks())


def _replaced(rows: pa.Table, where: pa.ChunkedArray, values: dict[str, object]) -> pa.Table:
    for column, value in values.items():
        changed = pc.if_else(where, pa.scalar(value, rows[column].type), rows[column])
        rows = rows.set_column(rows.column_names.index(column), column, changed)
    return rows
