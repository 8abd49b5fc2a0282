"""The answer at the top of the page."""

from typing import Literal, NamedTuple

from tresaudit.report.content import Row, Scope


class Verdict(NamedTuple):
    state: Literal["clean", "warning", "error", "empty"]
    headline: str


def verdict_of(scope: Scope, jobs: int, tally: Row, outside: Row) -> Verdict:
    """It is clean only if the period has jobs, none is hidden, and no error or warning of any time is open."""
    skipped = sum(check.status == "skipped" for check in scope.checks)
    if tally["errors"]:
        return Verdict("error", "Some of this accounting is wrong")
    if scope.is_recent and outside["errors"]:
        return Verdict("error", "Older errors are still open")
    if not jobs and not tally["flagged_jobs"]:  # Steps can be there without their job.
        return Verdict("empty", "There are no jobs to judge")
    if tally["warnings"]:
        return Verdict("warning", "Some of this accounting needs a look")
    if scope.is_partial:
        return Verdict("warning", "Only part of the accounting could be read")
    if skipped == len(scope.checks):
        return Verdict("warning", "No check has run")
    if outside["errors"] or outside["warnings"]:
        return Verdict("warning", "No fault was found in this period, but others are open")
    if tally["waived"]:
        return Verdict("clean", "No fault was found that is not waived")
    return Verdict("clean", "No fault was found" + (" by the checks that could run" if skipped else ""))
