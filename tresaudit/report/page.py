"""The report as one HTML file."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

import jinja2
from markupsafe import Markup

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.common.background import offer
from tresaudit.common.periods import joined, outside
from tresaudit.report import numbers, occupancy
from tresaudit.report.charts import bar_chart
from tresaudit.report.content import Row, Scope
from tresaudit.report.faults import (
    gather_faults,
    gather_findings,
    read_causes,
    read_faults,
    read_outside,
    read_stakes,
    read_tally,
)
from tresaudit.report.templates import environment_for
from tresaudit.report.timeline import Timeline
from tresaudit.report.usage import CHARTED, RESOURCES, gather_runs, read_series, read_usage
from tresaudit.report.verdict import verdict_of
from tresaudit.workspace import Database

MOST_BYTES = 1_900_000
_MOST_GROUPS = 200
# An export that is read without -S and -E covers only the time in which it has jobs.
_QUIET_BETWEEN_EXPORTS = timedelta(days=1)

BillReader = Callable[[datetime | None, datetime | None], Row | None]
"""Is given the period whose credits count."""


def render_report(db: Database, scope: Scope, read_bill: BillReader) -> bytes:
    """Needs the public views, and `faults.cover_findings` to have run."""
    db.set_period(scope.start, scope.end)
    environment = environment_for(scope.zone)
    db.lend_threads(db.threads // 2)
    context = _read_sections(db, scope, environment, read_bill)
    db.lend_threads(0)
    context |= _overview(scope, context) | _assets()
    share = 1.0
    while True:
        page = environment.get_template("report.html").render(context, most_groups=round(_MOST_GROUPS * share)).encode()
        if len(page) <= MOST_BYTES or not context["faults"]:
            return page
        share *= 0.9 * MOST_BYTES / len(page)
        context |= _list_faults(db, scope, environment, context, share) | read_causes(db, scope, share)


def _read_sections(db: Database, scope: Scope, environment: jinja2.Environment, read_bill: BillReader) -> Row:
    """Each step towards the list of faults waits for the one before, so the rest is done beside them."""
    with ThreadPoolExecutor(max(1, db.threads // 2)) as pool:
        await_findings = offer(pool, gather_findings, db)
        pool.map(environment.get_template, (n for n in environment.list_templates(["html"]) if n != "statement.html"))
        sections = [offer(pool, occupancy.read_section, db, scope)]
        (extent,) = db.rows(resources.sql("report/extent"))
        start, end = _period(scope, extent)
        timeline = Timeline.of(start, end, scope.zone) if start and end else None
        gather_runs(db, timeline)
        await_findings()
        if db.value("select count(*) from report_changes"):
            db.run("report/reaching")
        sections += [offer(pool, read, db) for read in (read_usage, read_outside, _read_incomplete)]
        gather_faults(db)
        sections.append(offer(pool, read_causes, db, scope, 1.0))
        sections += [offer(pool, read, db) for read in (read_stakes, read_tally)]
        sections.append(offer(pool, _read_timeline, db, scope, extent, timeline))
        context = extent | {"start": start, "end": end} | _list_faults(db, scope, environment, extent, share=1.0)
        is_asked_for = not scope.is_recent and (scope.start or scope.end)
        context["bill"] = read_bill(*((scope.start, scope.end) if is_asked_for else (start, end)))
        for section in reversed(sections):
            context |= section()
    return context


def _read_incomplete(db: Database) -> Row:
    (jobs,) = db.rows(resources.sql("report/incomplete"))
    return {"incomplete": jobs}


def _list_faults(db: Database, scope: Scope, environment: jinja2.Environment, extent: Row, share: float) -> Row:
    listed = read_faults(db, scope, share)
    rows = environment.get_template("fault_rows.html").render(listed, scope=scope, clusters=extent["clusters"])
    return listed | {"fault_rows": Markup(rows)}


def _read_timeline(db: Database, scope: Scope, extent: Row, timeline: Timeline | None) -> Row:
    audits = db.rows("from audits order by audit desc limit 10")
    reached = max(filter(None, (extent["last"], *(audit["window_end"] for audit in audits))), default=None)
    charts = _charts(db, scope, timeline, min(timeline.end, reached or timeline.end)) if timeline else {"charts": []}
    return charts | {"audits": audits}


def _overview(scope: Scope, found: Row) -> Row:
    has_gpus = "gpus" in found["used"] or found["tally"]["concerns_gpus"] or "cpus" not in found["used"]
    return {
        "scope": scope,
        "gaps": _gaps(scope, found["start"], found["end"]),
        "main": "gpus" if has_gpus else "cpus",
        "verdict": verdict_of(scope, found["jobs"], found["tally"], found["outside"]),
        "listing": " ".join(["tresaudit findings", *filter(None, scope.options.values())]),
    }


def _assets() -> Row:
    script = (resources.REPORTS / "report.js").read_text(encoding="utf-8")
    return {
        "styles": Markup((resources.REPORTS / "report.css").read_text(encoding="utf-8")),
        "script": Markup(script),
        "script_hash": Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    }


def _period(scope: Scope, extent: Row) -> tuple[datetime | None, datetime | None]:
    """An edge that nobody gave is the records', unless that would turn the period round."""
    start, end = scope.start or extent["first"], scope.end or extent["last"]
    if scope.is_recent and start:
        start = max(start, extent["first"] or start)
    return (scope.start, scope.end) if start and end and start >= end else (start, end)


def _gaps(scope: Scope, start: datetime | None, end: datetime | None) -> Sequence[tuple[str, datetime, datetime]]:
    if not (scope.is_recent and start and end):
        return scope.gaps
    within = ((cluster, max(first, start), min(last, end)) for cluster, first, last in scope.gaps)
    return [(cluster, first, last) for cluster, first, last in within if last - first > _QUIET_BETWEEN_EXPORTS]


def _charts(db: Database, scope: Scope, timeline: Timeline, reached: datetime) -> Row:
    start, end = timeline.start, timeline.end
    gaps = joined((first, last) for _, first, last in _gaps(scope, start, end))
    series, partial = read_series(db, timeline), timeline.partial(list(outside(gaps, start, reached)))
    kinds = {"Open faults": {name: series[name] for name in schema.SEVERITIES}}
    kinds |= {unit: {unit: series[name]} for name in CHARTED for unit in [numbers.hours_unit(RESOURCES[name])]}
    charts = []
    for name, values in kinds.items():
        if any(sums := list(map(sum, zip(*values.values(), strict=True)))):
            title, of_faults = f"{name[0].upper()}{name[1:]} by {timeline.unit}", len(values) > 1
            svg = bar_chart(title, timeline.labels, partial, values, whole=of_faults)
            charts.append({"name": name, "title": title, "of_faults": of_faults, "sums": sums, "svg": svg})
    bars = {"unit": timeline.unit, "labels": timeline.labels, "partial": partial, "start": start, "end": reached}
    return {"charts": charts, "bars": bars}
