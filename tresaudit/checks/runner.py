"""Runs the catalogue over loaded records."""

from collections.abc import Mapping
from functools import partial

import duckdb

from tresaudit import schema
from tresaudit.checks import status
from tresaudit.checks.catalogue import Check
from tresaudit.checks.evidence import register_evidence
from tresaudit.checks.evidence.runaways import ControllerAnswer
from tresaudit.checks.readiness import Readiness
from tresaudit.common import progress
from tresaudit.common.text import identifier, literal
from tresaudit.errors import TresauditError
from tresaudit.loading.load import Loaded, create_record_views
from tresaudit.schema.results import CheckResult
from tresaudit.schema.tables import DOUBTS
from tresaudit.slurm.times import YEARS
from tresaudit.workspace import Database, first_line

_FOR_THE_LEDGER = {"doubts", "witness", "witness_count", "witness_time"}
_HAS_TIME_OUT_OF_RANGE = f"""select exists (from found where check_id = $id and (
    least(occurred_at, witness_time) < '{YEARS.start}-01-01'
    or greatest(occurred_at, witness_time) >= '{YEARS.stop}-01-01'))"""
_DROP_THOSE_OF_CONTEXT = f"""delete from found where check_id = $id and run_id is null
    and {status.names_a_job_sql("found", "from runs")}
    and not {status.names_a_job_sql("found", "from runs where selected")}"""


def run_checks(loaded: Loaded, catalogue: Mapping[str, Check], answer: ControllerAnswer) -> list[CheckResult]:
    """Leaves `all_findings`: this audit's and those of `stored_findings`, each with its status."""
    db = loaded.db
    create_record_views(db)
    db.run("macros/checks")
    db.run("findings/tables")
    readiness = Readiness(db, list(catalogue.values()), register_evidence(loaded, answer))
    ready = [check for check in catalogue.values() if not readiness.reasons[check.id]]
    # The checks of the waivers themselves must see what the others found.
    of_waivers = [check for check in ready if "waivers" in check.manual.needs]
    with progress.task("Checking", len(ready)) as report:
        others = [check for check in ready if check not in of_waivers]
        for done, _ in enumerate(db.side_by_side(partial(_run, db), others), 1):
            report(done)
    db.run("findings/repaired")
    status.decide_statuses(loaded, readiness.resolving)
    if sum(_run(db, check) for check in of_waivers):
        status.decide_statuses(loaded, readiness.resolving)
    counts = db.rows(
        """select check_id, count(*) as findings, bool_or(severity <> 'info' and status <> 'waived') as has_failed
        from all_findings where in_this_audit group by check_id"""
    )
    found = {row["check_id"]: row for row in counts}
    return [_result(check, readiness, found.get(check.id, {})) for check in catalogue.values()]


def _run(db: Database, check: Check) -> int:
    """Adds the check's rows to `found`, and returns their number."""
    try:
        if check.is_built_in and (relation := check.manual.starts_from) and _is_empty(db, relation):
            return 0
        select = db.build_for(check.sql) if check.is_built_in else db.build_for_site(db.one_select(check.sql))
        if not (rows := db.rows_written(f"create or replace temp table returned as\n{select}\n")):
            return 0
        values = _found_columns(db, check)
        db.execute(
            f"insert into found select {', '.join(values.values())} from returned",
            id=check.id,
            severity=check.severity,
            summary=check.manual.summary.removesuffix("."),
        )
    except (duckdb.OutOfMemoryException, duckdb.IOException):
        raise
    except (duckdb.Error, ValueError) as error:
        raise TresauditError(f"{check.path}: {first_line(error)}") from error
    unknown = "select {0} from found where check_id = $id and {0} not in (select unnest($known))"
    if odd := db.value(unknown.format("severity"), id=check.id, known=schema.SEVERITIES):
        raise TresauditError(f"{check.path}: returns the severity {odd!r}, which is not error, warning or info")
    if odd := db.value(unknown.format("doubts"), id=check.id, known=DOUBTS):
        raise TresauditError(f"{check.path}: doubts {odd!r}, which is not one of {', '.join(DOUBTS)}")
    if not check.is_built_in and db.value(_HAS_TIME_OUT_OF_RANGE, id=check.id):
        raise TresauditError(f"{check.path}: returns a time outside the years {YEARS[0]} to {YEARS[-1]}")
    if not (check.is_built_in or check.manual.blames_neighbours):
        db.execute(_DROP_THOSE_OF_CONTEXT, id=check.id)
    return rows


def _is_empty(db: Database, relation: str) -> bool:
    db.build(relation)
    return not db.value(f"select count(*) from {relation}")


def _found_columns(db: Database, check: Check) -> dict[str, str]:
    """The SQL for each column of `found`, over the rows that the check returned."""
    given = {name.lower() for name in db.connection.table("returned").columns}
    if not (check.is_built_in or check.manual.doubts):
        given -= _FOR_THE_LEDGER  # A site's check may have these names for something else.
    defaults = {"severity": "$severity", "cause": "$summary", "message": "$summary"}
    values = {name: identifier(name) if name in given else "null" for name in db.connection.table("found").columns}
    values |= {name: f"coalesce({values[name]}::varchar, {default})" for name, default in defaults.items()}
    if not check.is_built_in and not given & {"run_id", "job_id", "rule"}:
        values["rule"] = values["message"]  # Nothing else tells its rows apart.
    # A site's choice of severity changes who is told, and not what the job held.
    own_severity = f"coalesce({'severity' if 'severity' in given else 'null'}, {literal(check.manual.severity)})"
    doubts = "doubts" if "doubts" in given else literal(check.manual.doubts) if check.manual.doubts else "null"
    values["doubts"] = f"if({own_severity} = 'info', null, {doubts})"
    values |= {"check_id": "$id", **({"severity": "$severity"} if check.fixed_severity else {})}
    return values


def _result(check: Check, readiness: Readiness, found: Mapping[str, int]) -> CheckResult:
    reason = readiness.reasons[check.id]
    return CheckResult(
        check.id,
        "skipped" if reason else "failed" if found.get("has_failed") else "passed",
        reason,
        found.get("findings", 0),
        0 if reason else readiness.jobs_checked(check),
        check.manual.summary,
        check.manual.remedy,
    )
