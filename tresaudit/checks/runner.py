"""Runs the catalogue over loaded records."""

from collections.abc import Mapping, Sequence

import duckdb

from tresaudit import schema
from tresaudit.checks import status
from tresaudit.checks.catalogue import Check
from tresaudit.checks.evidence import all_needs, load_evidence
from tresaudit.checks.needs import Need
from tresaudit.common import progress
from tresaudit.common.text import identifier
from tresaudit.errors import TresauditError
from tresaudit.loading.load import Loaded, create_views
from tresaudit.schema.results import CheckResult
from tresaudit.workspace import Database, first_line


def run_checks(loaded: Loaded, catalogue: Mapping[str, Check]) -> list[CheckResult]:
    """Leaves `all_findings`: this audit's and the store's, each with its status."""
    db = loaded.db
    create_views(db, only_selected=False)
    db.create_empty("no_findings_yet", schema.FINDINGS)
    db.execute("create view findings as from no_findings_yet")
    db.run("views/derived")
    if catalogue:
        load_evidence(loaded)
    db.run("findings/tables")
    coverage = _Coverage(db, list(catalogue.values()))
    ready = [check for check in catalogue.values() if not coverage.reason_to_skip(check)]
    conditions = {check.id: coverage.condition(check) for check in ready}

    # The checks of the waivers themselves must see what the others found.
    of_waivers = [check for check in ready if "waivers" in check.manual.needs]
    with progress.task("Checking", len(ready)) as report:
        for done, check in enumerate(check for check in ready if check not in of_waivers):
            _run(db, check)
            report(done + 1)
    status.load_stored_findings(loaded)
    status.decide_statuses(loaded, ready, conditions)
    if of_waivers:
        for check in of_waivers:
            _run(db, check)
        status.decide_statuses(loaded, ready, conditions)

    counts = db.rows(
        """select check_id, count(*) as findings, bool_or(severity <> 'info' and status <> 'waived') as has_failed
        from all_findings where in_this_audit group by check_id"""
    )
    found = {row["check_id"]: row for row in counts}
    return [_result(check, coverage, found.get(check.id, {})) for check in catalogue.values()]


class _Coverage:
    """Which of the selected jobs have what each check needs."""

    def __init__(self, db: Database, checks: Sequence[Check]) -> None:
        self._needs = all_needs()
        for check in checks:
            if unknown := set(check.manual.needs) - set(self._needs):
                raise TresauditError(
                    f"{check.path}: needs {min(unknown)!r}, which is not one of {', '.join(self._needs)}"
                )
        used = {name: self._needs[name] for check in checks for name in check.manual.needs}
        flags = [f"coalesce({need.has}, false) as {identifier(name)}" for name, need in used.items() if need.of_jobs]
        self._groups = db.rows(
            f"select {', '.join([*flags, 'count(*) as _jobs'])} from runs where selected group by all having _jobs > 0"
        )
        self._facts = {name: db.value(f"select {need.has}") for name, need in used.items() if not need.of_jobs}

    def _of_jobs(self, check: Check) -> dict[str, Need]:
        return {name: self._needs[name] for name in check.manual.needs if self._needs[name].of_jobs}

    def jobs(self, names: Sequence[str]) -> int:
        return sum(group["_jobs"] for group in self._groups if all(group[name] for name in names))

    def jobs_checked(self, check: Check) -> int | None:
        return self.jobs(names) if (names := list(self._of_jobs(check))) else None

    def condition(self, check: Check) -> str:
        return " and ".join(f"({need.has})" for need in self._of_jobs(check).values()) or "true"

    def reason_to_skip(self, check: Check) -> str | None:
        if check.is_disabled:
            return "disabled in the config"
        if self._of_jobs(check) and not self._groups:
            return "there are no jobs to check"
        for name in check.manual.needs:
            if not self._facts.get(name, name not in self._facts and self.jobs([name])):
                return self._needs[name].lacking
        if self.jobs_checked(check) == 0:
            return f"no job has all of {', '.join(self._of_jobs(check))}"
        return None


def _run(db: Database, check: Check) -> None:
    try:
        db.execute(f"create or replace table returned as\n{db.one_select(check.sql)}\n")
        if not db.value("select count(*) from returned"):
            return
        given = set(db.connection.table("returned").columns)
        defaults = {"severity": "$severity", "cause": "$summary", "message": "$summary"}
        values = {name: identifier(name) if name in given else "null" for name in db.connection.table("found").columns}
        values |= {name: f"coalesce({values[name]}::varchar, {default})" for name, default in defaults.items()}
        if not check.is_built_in and not given & {"run_id", "job_id", "rule"}:
            values["rule"] = values["message"]  # Nothing else tells its rows apart.
        values |= {"check_id": "$id", **({"severity": "$severity"} if check.fixed_severity else {})}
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
    if odd := db.value("select severity from found where severity not in (select unnest($all))", all=schema.SEVERITIES):
        raise TresauditError(f"{check.path}: returns the severity {odd!r}, which is not error, warning or info")


def _result(check: Check, coverage: _Coverage, found: Mapping[str, int]) -> CheckResult:
    reason = coverage.reason_to_skip(check)
    return CheckResult(
        check.id,
        "skipped" if reason else "failed" if found.get("has_failed") else "passed",
        reason,
        found.get("findings", 0),
        0 if reason else coverage.jobs_checked(check),
        check.manual.summary,
        check.manual.remedy,
    )
