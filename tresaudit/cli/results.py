"""An audit's results on standard output."""

import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any

import msgspec

from tresaudit import schema
from tresaudit.cli.options import Format
from tresaudit.cli.output import print_rows, warn, write_json_list
from tresaudit.cli.prose import COLOURS, say
from tresaudit.cli.spelling import to_json
from tresaudit.common import resources
from tresaudit.common.text import counted, printable, shortened
from tresaudit.ledger.diagnoses import remedy_of
from tresaudit.schema.results import CheckResult, Summary
from tresaudit.store.layout import REPORT

if TYPE_CHECKING:
    from tresaudit.audit import Audit

_CAUSES_SHOWN, _JOBS_SHOWN_FOR_A_CAUSE = 20, 4
_NOUNS = {"error": "error", "warning": "warning", "info": "info finding"}


def print_audit(audit: "Audit", form: Format, table: str = "findings", show_skipped: bool = False) -> None:
    """`table` has the findings to print."""
    if form is Format.json:
        summary, checks = (to_json(msgspec.to_builtins(part)) for part in (audit.summary, audit.checks))
        sys.stdout.write(f'{{"summary": {summary},\n"checks": {checks},\n"findings": ')
        write_json_list(audit.findings(table))
        print("}")
    elif form is Format.csv:
        print_rows(schema.FINDINGS.names, audit.findings(table), form)
        for note in _notes(audit.summary):
            warn(note)
    else:
        _print_reading(audit.summary)
        if audit.has_findings("info"):
            print_causes(audit, table)
        _print_checks(audit.checks, show_skipped)
        say(_verdict(audit.summary, audit.loaded.store is not None))


def print_digest(audit: "Audit", table: str) -> None:
    """What cron mails."""
    counts = audit.db.rows(f"select severity, count(*) as n from {table} group by 1 order by severity_rank(severity)")
    news = " and ".join(counted(row["n"], f"new {_NOUNS[row['severity']]}") for row in counts)
    clusters = ", ".join(audit.summary.clusters)
    say(f"tresaudit: {news}" + (clusters and f" on {clusters}"))
    print_causes(audit, table, most_causes=8, most_jobs=3)
    if audit.loaded.store:
        say()
        print(printable(f"Report: {audit.loaded.store.path.absolute() / REPORT}"))


def print_causes(
    audit: "Audit", table: str, most_causes: int = _CAUSES_SHOWN, most_jobs: int = _JOBS_SHOWN_FOR_A_CAUSE
) -> None:
    remedies = {check.check_id: check.remedy for check in audit.checks}
    rows = audit.db.rows(resources.sql("findings/causes"), table=table, most_causes=most_causes, most_jobs=most_jobs)
    for _, group in groupby(rows, lambda row: row["place"]):
        examples = list(group)
        first = examples[0]
        say()
        noun = "job" if first["job_id"] else "finding"
        say(
            f"{first['cause']} ({counted(first['holders'], noun)})",
            label=f"{first['severity'].upper()} ",
            style=COLOURS[first["severity"]],
        )
        for row in examples:
            say(f"{_subject(row, len(audit.summary.clusters) > 1)}{shortened(row['message'], 300)}", 2)
        if first["holders"] > len(examples):
            say(f"and {first['holders'] - len(examples):,} more", 2)
        if len(first["check_ids"]) > 1:
            say(", ".join(first["check_ids"]), 2, "Seen by: ", "bold")
        if first["severity"] != "info" and (remedy := remedy_of(first["cause_id"], remedies.get(first["check_id"]))):
            say(remedy, 2, "Next: ", "bold")
        manual = f"bugs {first['bug_id']}" if first["bug_id"] else f"checks {first['check_id']}"
        say(f"tresaudit {manual}", 2, "Manual: ", "bold")
    if rows and rows[0]["causes"] > most_causes:
        say()
        say(f"There are {rows[0]['causes'] - most_causes:,} more causes. `tresaudit findings` lists them.")


def _subject(finding: dict[str, Any], with_cluster: bool) -> str:
    if not finding["job_id"]:
        return ""
    about = ", ".join(
        shortened(text, 40)
        for text in (finding["job_name"], finding["user"], with_cluster and finding["cluster"])
        if text
    )
    return f"job {shortened(finding['job_id'], 40)}{f' ({about})' if about else ''}: "


def _print_reading(summary: Summary) -> None:
    sources = ", ".join(summary.sources) if len(summary.sources) < 4 else counted(len(summary.sources), "file")
    clusters = f" of {', '.join(summary.clusters)}" if summary.clusters else ""
    period = (
        f", {_time(summary.period_start)} to {_time(summary.period_end)} UTC"
        if summary.period_start and summary.period_end
        else ""
    )
    say(f"Read {counted(summary.jobs, 'job')} and {counted(summary.steps, 'step')}{clusters} from {sources}{period}.")
    others = {
        "could not be read": summary.rows_rejected,
        "repeated a record and were merged": summary.rows_merged,
        "were not selected": summary.rows_not_selected,
    }
    if parts := [f"{count:,} {what}" for what, count in others.items() if count]:
        say(f"Of {counted(summary.rows_read, 'row')}, {', '.join(parts)}.")
    for note in _notes(summary):
        say(note, label="Note: ", style="bold")


def _notes(summary: Summary) -> Iterable[str]:
    return [*([f"Only part of the accounting was read: {summary.hidden}"] if summary.hidden else []), *summary.notes]


def _time(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%d %H:%M")


def _print_checks(checks: Sequence[CheckResult], show_skipped: bool) -> None:
    say()
    tally = [
        f"{sum(check.status == status for check in checks)} {status}" for status in ("passed", "failed", "skipped")
    ]
    skipped = sorted((check.reason or "", check.check_id) for check in checks if check.status == "skipped")
    hint = " (`audit --show-skipped` says why)" if skipped and not show_skipped else ""
    say(f"Checks: {', '.join(tally)}{hint}.")
    for reason, group in groupby(skipped if show_skipped else (), lambda pair: pair[0]):
        say(f"Skipped {', '.join(check_id for _, check_id in group)}: {reason}", 2)


def _verdict(summary: Summary, has_store: bool) -> str:
    parts = [counted(summary.errors, "error"), counted(summary.warnings, "warning"), f"{summary.infos:,} info"]
    statuses = {"new": summary.new if has_store else 0, "waived": summary.waived, "resolved": summary.resolved}
    by_status = ", ".join(f"{count:,} {status}" for status, count in statuses.items() if count)
    hours = summary.gpu_hours_at_stake
    stake = f" {f'{hours:,.1f}' if hours >= 1 else f'{hours:.2g}'} GPU-hours are at stake." if hours else ""
    nothing = "" if summary.jobs else " No job was audited."
    return f"Findings: {', '.join(parts)}{f' ({by_status})' if by_status else ''}.{stake}{nothing}"
