"""A job's runs in 80 columns."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from functools import partial
from itertools import groupby

from tresaudit.cli import prose
from tresaudit.cli.charge_view import print_charges
from tresaudit.cli.efficiency_view import efficiency_lines
from tresaudit.cli.spelling import as_duration
from tresaudit.common.text import counted, printable, shortened
from tresaudit.tasks.show import JOB, REQUESTED, Cell, JobRuns, Row, Run, like_steps

WIDTH = 80
_RUNS_SHOWN, _STEP_COLUMNS_SHOWN, _FINDINGS_SHOWN, _WIDEST_NAME = 20, 24, 20, 26

say = partial(prose.say, width=WIDTH)


def print_runs(runs: JobRuns, zone: tzinfo) -> None:
    kept = runs.foremost(_RUNS_SHOWN)
    for index, (run, place) in enumerate(kept):
        if index:
            say()
        _print_heading(run, f", run {place.number} of {place.runs}" if place.runs > 1 else "", zone)
        _print_counts(run)
        _print_ledger(run, zone)
        print_charges(run.charges, zone)
        if run.efficiency and (lines := efficiency_lines(run.efficiency)):
            say()
            for line in lines:
                say(line, 2)
        _print_findings(run.findings)
    if runs.count > len(kept):
        say()
        say(f"{counted(runs.count - len(kept), 'more run')}: name one task, or use --format json.")


def _print_heading(run: Run, place: str, zone: tzinfo) -> None:
    if not (job := run.job):
        say(f"Steps of job {run.steps[0]['job_id']}, whose own record is missing")
        return
    say(f"{shortened(job['job_name'] or '')}{place}".removeprefix(", "), label=f"Job {job['job_id']} ", style="bold")
    facts = {key: job[key] for key in ("cluster", "user", "account", "partition", "qos", "state")}
    facts |= {"nodes": job["node_list"], "slurm": _release(run.releases)}
    times = {key: job[f"{key}_time"] for key in ("submit", "start", "end")}
    spelt = {key: _time(time, zone) for key, time in times.items() if time}
    spelt["elapsed"] = "" if job["elapsed_s"] is None else as_duration(job["elapsed_s"])
    for values in facts, spelt, {"command": job["submit_line"]}:
        if shown := [f"{key}={shortened(value, 220)}" for key, value in values.items() if value]:
            say(" ".join(shown), 2)


def _release(releases: Sequence[Row]) -> str:
    return "/".join(each["release"] + ("" if each["is_known"] else "?") for each in releases)


def _time(moment: datetime, zone: tzinfo) -> str:
    return moment.astimezone(zone).strftime("%Y-%m-%dT%H:%M:%S")


def _print_counts(run: Run) -> None:
    cells = {(cell.record, cell.tres): cell for cell in run.cells}
    names = sorted({cell.tres for cell in run.cells}, key=lambda tres: (not tres.startswith("gres/"), tres))
    if not names:
        return

    def column(heading: str, record: str) -> list[str]:
        return [heading + " ", *(_text(cells.get((record, tres)), record != JOB) for tres in names)]

    columns = []
    if run.job:
        expected = [cell.expected if (cell := cells.get((JOB, tres))) else None for tres in names]
        columns += [column("requested", REQUESTED), column("allocated", JOB)]
        columns += [["expected ", *("" if count is None else f"{count} " for count in expected)]]
        if any(correction["tres"] for correction in run.corrections):
            unknown = {(row["tres"] or "").lower() for row in run.corrections if row["basis"] == "unknown"}
            held = [cell.corrected if (cell := cells.get((JOB, tres))) else None for tres in names]
            texts = ("?" if tres in unknown else "-" if n is None else n for tres, n in zip(names, held, strict=True))
            if all(count in (None, true) for count, true in zip(expected, held, strict=True)):
                columns.pop()  # It says nothing that the corrected counts do not, and the steps need the room.
            columns += [["corrected ", *(f"{text} " for text in texts)]]
    groups = like_steps(run)
    flagged = {cell.record for cell in run.cells if cell.differs}
    shown = set(sorted(range(len(groups)), key=lambda index: groups[index][0] not in flagged)[:_STEP_COLUMNS_SHOWN])
    for first, *rest in (groups[index] for index in sorted(shown)):
        columns.append(
            column(f"{first}-{rest[-1]}" if rest else f"step {first}" if first[0].isdigit() else first, first)
        )

    labels = ["", *(shortened(printable(name), _WIDEST_NAME) for name in names)]
    margin = [f"  {label:{max(map(len, labels))}}" for label in labels]
    lines = margin
    for values in columns:
        width = max(map(len, values)) + 1
        if len(lines[0]) + width > WIDTH and lines is not margin:
            print("", *map(str.rstrip, lines), sep="\n")
            lines = margin
        lines = [line + value.rjust(width) for line, value in zip(lines, values, strict=True)]
    print("", *map(str.rstrip, lines), sep="\n")
    notes = ["* differs; a step's expected count is in brackets."] if flagged else []
    notes += ["mem is in MiB."] if "mem" in names else []
    notes += [f"{len(groups) - len(shown):,} more steps: use --format csv."] if len(groups) > len(shown) else []
    if notes:
        say(" ".join(notes), 2)


def _text(cell: Cell | None, with_expected: bool) -> str:
    count = "-" if cell is None or cell.count is None else str(cell.count)
    if not cell or not cell.differs:
        return count + " "
    return f"({cell.expected}) {count}*" if with_expected and cell.expected is not None else count + "*"


def _print_ledger(run: Run, zone: tzinfo) -> None:
    if run.billing:
        say(run.billing, 2, "Billing: ", "bold")
    for row in run.corrections:
        times = ""
        if row["elapsed_s"] is not None:
            until = f" until {_time(row['end_time'], zone)}" if row["end_time"] else ""
            times = f"ran {as_duration(row['elapsed_s'])}{until}. "
        subject = f"{row['tres']}={row['corrected_count']}. " if row["tres"] and row["basis"] == "manual" else ""
        say(shortened(times + subject + row["reason"], 400), 2, f"{row['basis'].capitalize()}: ", "bold")


def _print_findings(findings: Sequence[Row]) -> None:
    say()
    if not findings:
        say("No findings.", 2)
    for _, group in groupby(findings[:_FINDINGS_SHOWN], lambda row: (row["cause"], row["status"])):
        rows = list(group)
        first = rows[0]
        status = f" ({first['status']})" if first["status"] in ("waived", "resolved") else ""
        say(
            shortened(first["cause"], 200) + status,
            2,
            f"{first['severity'].upper()} ",
            prose.COLOURS[first["severity"]],
        )
        for row in rows:
            say(f"{row['check_id']}: {shortened(row['message'], 400)}", 4)
        if first["remedy"] and not status:
            say(first["remedy"], 4, "Next: ", "bold")
    if len(findings) > _FINDINGS_SHOWN:
        say(f"{len(findings) - _FINDINGS_SHOWN:,} more findings: use --format json.", 2)
