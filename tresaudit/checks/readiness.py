"""Which checks can run, and on how many of the selected jobs."""

from collections.abc import Collection, Sequence

from tresaudit.checks.catalogue import Check
from tresaudit.checks.needs import NEEDS, Given, Need
from tresaudit.common.text import identifier
from tresaudit.errors import TresauditError
from tresaudit.workspace import Database


class Readiness:
    def __init__(self, db: Database, checks: Sequence[Check], given: Collection[Given]) -> None:
        for check in checks:
            if unknown := set(check.manual.needs) - set(NEEDS):
                raise TresauditError(f"{check.path}: needs {min(unknown)!r}, which is not one of {', '.join(NEEDS)}")
        self._db, self._given = db, given
        # Nothing is built to find out about a check that is disabled, or that lacks something to be given.
        possible = [check for check in checks if not check.is_disabled and not self._not_given(check)]
        conditions = {name: need.of_run for check in possible for name, need in _of_runs(check).items()}
        flags = [f"coalesce({condition}, false) as {identifier(name)}" for name, condition in conditions.items()]
        sql = f"""select {", ".join([*flags, "count(*) as _jobs"])} from job_rows
            where selected and not is_placeholder group by all having _jobs > 0"""
        db.build_for(sql)
        self._groups = db.rows(sql)
        self.reasons = {check.id: self._reason_to_skip(check) for check in checks}
        """Why each check is skipped; None for one that runs."""
        self.resolving = [
            check
            for check in possible
            if not self.reasons[check.id] or any(need.superseded for need in _of_runs(check).values())
        ]
        """Those that run, and those whose evidence may have been superseded for every job."""

    def jobs_checked(self, check: Check) -> int | None:
        return self._jobs(names) if (names := list(_of_runs(check))) else None

    def _jobs(self, needs: Sequence[str]) -> int:
        return sum(group["_jobs"] for group in self._groups if all(group[name] for name in needs))

    def _not_given(self, check: Check) -> Need | None:
        needs = (NEEDS[name] for name in check.manual.needs)
        return next((need for need in needs if need.given and need.given not in self._given), None)

    def _reason_to_skip(self, check: Check) -> str | None:
        if check.is_disabled:
            return "disabled in the config"
        if _of_runs(check) and not self._groups:
            return "there are no jobs to check"
        if need := self._not_given(check):
            return need.lacking
        for name in check.manual.needs:
            need = NEEDS[name]
            if (need.of_run and not self._jobs([name])) or (need.fact and not self._holds(need.fact)):
                return need.lacking
        if self.jobs_checked(check) == 0:
            return f"no job has all of {', '.join(_of_runs(check))}"
        return None

    def _holds(self, fact: str) -> bool:
        return bool(self._db.value(self._db.build_for(f"select {fact}")))


def resolvable_runs_sql(check: Check) -> str:
    """A condition on a row of `runs`: whether the check's silence about it resolves a finding."""
    needs = _of_runs(check).values()
    return " and ".join(f"({need.of_run} or {need.superseded or 'false'})" for need in needs) or "true"


def _of_runs(check: Check) -> dict[str, Need]:
    return {name: NEEDS[name] for name in check.manual.needs if NEEDS[name].of_run}
