"""The findings that a user asks for, and waivers for them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from tresaudit.checks.catalogue import load_catalogue
from tresaudit.common.text import did_you_mean, literal, printable, shortened
from tresaudit.errors import TresauditError
from tresaudit.ledger.diagnoses import diagnoses
from tresaudit.loading.request import Request
from tresaudit.workspace import Database

_ORDER = """status <> 'new', severity_rank(severity), cause, cluster, numeric_job_id(job_id), job_id,
    check_id, step nulls first, tres, finding_id"""
_WAIVER_LASTS = timedelta(days=30)
_CAUSE = "coalesce(cause_id, check_id)"


@dataclass(frozen=True)
class Wanted:
    """An empty list selects all."""

    statuses: Sequence[str]
    severities: Sequence[str]
    causes: Sequence[str]
    checks: Sequence[str]

    @property
    def sql(self) -> str:
        lists = {"status": self.statuses, "severity": self.severities, _CAUSE: self.causes, "check_id": self.checks}
        tests = (f"{column} in ({', '.join(map(literal, values))})" for column, values in lists.items() if values)
        return f"from findings where {' and '.join(tests) or 'true'}"

    def require_known_ids(self, db: Database, request: Request) -> None:
        """A misspelt id must not pass for "no findings"."""
        if not self.causes and not self.checks:
            return
        checks = {*load_catalogue(request.config.checks), *db.column("select distinct check_id from findings")}
        for kind, given, known in ("check", self.checks, checks), ("cause", self.causes, {*checks, *diagnoses()}):
            for name in sorted(set(given) - known):
                hint = did_you_mean(name, known)
                raise TresauditError(f"there is no {kind} {shortened(name)!r}" + (hint and f"; {hint}"))


def listed_findings(db: Database, wanted: Wanted, columns: str = "*") -> Iterator[dict[str, Any]]:
    return db.stream(f"select {columns} {wanted.sql} order by {_ORDER}")


def waivers_for(db: Database, wanted: Wanted, request: Request) -> Iterator[str]:
    """One for each job. It lacks a reason, so that the config is refused until someone has given one."""
    groups = db.rows(
        f"""select cluster, job_id, list_sort(list(distinct check_id)) as checks, min(cause) as cause,
            max(coalesce(occurred_at, first_seen)) as last_occurred,
            bool_or(run_id is null or check_id <> 'open-record-gone'
                and run_id in (select run_id from jobs where not has_finished(state, end_time))) as is_open
        from ({wanted.sql}) group by cluster, job_id, if(job_id is null, check_id, null)
        order by cluster, numeric_job_id(job_id), job_id, checks"""
    )
    expires = (request.now + _WAIVER_LASTS).astimezone(request.config_zone).date()
    for group in groups:
        selectors = {"check": group["checks"], "cluster": group["cluster"], "job": group["job_id"]}
        lines = ["", f"# {printable(shortened(group['cause'], 110))}", "[[waiver]]"]
        # JSON's strings and lists are also TOML's.
        lines += [f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in selectors.items() if value]
        if group["is_open"] or "[" in group["job_id"]:
            lines.append(f"expires = {expires}")
        else:  # Ids come round again.
            before = group["last_occurred"].astimezone(request.config_zone).date() + timedelta(days=1)
            lines.append(f"before = {before}")
        yield "\n".join([*lines, 'reason = ""  # Say why.', ""])
