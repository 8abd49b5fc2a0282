"""Takes old records, or one user's identity, out of a store for good."""

import fnmatch
import re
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
from tresaudit.schema.declaring import Privacy, Table
from tresaudit.store import UNKNOWN_DAY, Store, Transaction, writing
from tresaudit.store.layout import REPORT, SET_ASIDE
from tresaudit.workspace import Database


@dataclass
class Pruned:
    dropped_runs: int = 0
    erased_runs: int = 0


def prune_store(path: Path, request: Request, before: datetime | None, user: str | None, dry_run: bool) -> Pruned:
    """Drops the runs that had ended before `before`, and blanks those of `user`."""
    Store(path)
    with writing(path) as transaction:
        if before:
            warn_of_forfeits(transaction.store, request, before)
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
    store, pruned, now = transaction.store, Pruned(), request.now
    impersonal = pa.array(impersonal_checks(request.config.checks, store.manifest.replaced_checks))
    manifest = store.manifest
    days = sorted({day for table in schema.STORED for day in store.days(table)})
    own_runs: list[pa.Array] = []  # The user's runs of all days, for day=unknown, which is pruned last.
    erased_rows = 0
    if not user and before:
        days = [day for day in days if day == UNKNOWN_DAY or day <= before.date().isoformat()]
    with progress.task("Pruning", len(days)) as report:
        for done, day in enumerate(days):
            tables = {table: store.read(table, day) for table in schema.STORED}
            kept = _without_old(tables, before) if before else tables
            pruned.dropped_runs += len(tables["jobs"]) - len(kept["jobs"])
            if user:
                own = kept["jobs"].filter(pc.equal(kept["jobs"]["user"], user))["run_id"].combine_chunks()
                own_runs.append(own)
                pruned.erased_runs += len(own)
                erased_rows += sum(pc.sum(_is_of(user, rows)).as_py() or 0 for rows in kept.values())
                runs = pa.concat_arrays(own_runs) if day == UNKNOWN_DAY else own
                kept = {
                    name: _without_user(schema.STORED[name], rows, user, runs, impersonal)
                    for name, rows in kept.items()
                }
            for table, rows in kept.items():
                if commit and not rows.equals(tables[table]):
                    transaction.put(table, day, rows)
            report(done + 1)
    if user and not (erased_rows or pruned.dropped_runs or manifest.user_key(user) in manifest.erased_users):
        raise TresauditError(f"the store has no job of {user!r}; check the name with `tresaudit query usage-by-user`")
    latest = max([now, *(time for time in manifest.latest.values() if time <= latest_credible(now))])
    if before:
        # A date in the future is capped, or every later audit would drop its records.
        before = min(before, latest + timedelta(seconds=1))
        manifest.pruned_before = max(before, manifest.pruned_before or before)
        manifest.forget_losses(before)
    if user:
        manifest.erased_users[manifest.user_key(user)] = latest
        manifest.last_summary = manifest.last_summary and structs.replace(manifest.last_summary, sources=[], notes=[])
    return pruned


def _without_old(tables: dict[str, pa.Table], before: datetime) -> dict[str, pa.Table]:
    kept = dict(tables)
    for name, rows in tables.items():
        table = schema.STORED[name]
        times = pc.coalesce(*(rows[column] for column in table.pruned_by), pa.nulls(len(rows), schema.TIME))
        stays = pc.greater_equal(times, before).fill_null(True)
        if table.parent:
            has_parent = _among(rows, tables[table.parent]["run_id"].combine_chunks())
            stays = pc.if_else(has_parent, _among(rows, kept[table.parent]["run_id"].combine_chunks()), stays)
        kept[name] = rows.filter(stays)
    return kept


def _without_user(table: Table, rows: pa.Table, user: str, own_runs: pa.Array, impersonal: pa.Array) -> pa.Table:
    is_own = _is_of(user, rows)
    if "run_id" in rows.column_names:
        is_own = pc.or_(is_own, _among(rows, own_runs))
    flag = {"erased": True} if "erased" in rows.column_names else {}
    rows = _replaced(rows, is_own, {**dict.fromkeys(table.names(Privacy.PERSONAL)), **flag})
    for column in table.names(Privacy.USER_SELECTOR):
        rows = _replaced(rows, pc.equal(rows[column], user).fill_null(False), {column: schema.ERASED})
    for column in table.names(Privacy.FREE_TEXT, Privacy.CHECK_TEXT):
        text = rows[column]
        may_quote = pc.and_(is_own, text.is_valid())
        if column in table.names(Privacy.CHECK_TEXT):
            is_number = pc.match_substring_regex(text, r"^[\d:+ -]*$").fill_null(True)
            is_impersonal = pc.is_in(rows["check_id"], impersonal)
            may_quote = pc.and_not(may_quote, pc.or_(is_number, is_impersonal))
        # A row that is not the user's, such as a finding on an expectation or a waiver, can still have the name.
        names_user = pc.match_substring_regex(text, rf"(^|\W){re.escape(user)}(\W|$)").fill_null(False)
        rows = _replaced(rows, pc.or_(may_quote, names_user), {column: schema.ERASED})
    return rows


def _is_of(user: str, rows: pa.Table) -> pa.ChunkedArray:
    users = rows["user"] if "user" in rows.column_names else pa.nulls(len(rows), pa.string())
    return pc.equal(users, user).fill_null(False)


def _among(rows: pa.Table, runs: pa.Array) -> pa.ChunkedArray:
    return pc.is_in(rows["run_id"], runs)


def _replaced(rows: pa.Table, where: pa.ChunkedArray, values: dict[str, object]) -> pa.Table:
    for column, value in values.items():
        changed = pc.if_else(where, pa.scalar(value, rows[column].type), rows[column])
        rows = rows.set_column(rows.column_names.index(column), column, changed)
    return rows
