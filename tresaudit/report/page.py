"""The report as one HTML file."""

import base64
import hashlib
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, tzinfo
from typing import Any

import jinja2
from markupsafe import Markup, escape

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.common.text import counted, printable, shortened
from tresaudit.report import numbers, occupancy
from tresaudit.report.charts import bar_chart
from tresaudit.report.content import Row, Scope
from tresaudit.report.faults import gather_findings, read_listed, read_stakes, read_tally
from tresaudit.report.timeline import Timeline
from tresaudit.report.usage import CHARTED, RESOURCES, read_series, read_usage
from tresaudit.report.verdict import verdict_of
from tresaudit.version import __version__
from tresaudit.workspace import Database

MOST_BYTES = 1_900_000
_MOST_GROUPS = 200
_LONGEST_TEXT = 600


def render_report(db: Database, scope: Scope, read_bill: Callable[[], Row | None]) -> bytes:
    """Needs the public views, and `faults.cover_findings` to have run."""
    db.set_period(scope.start, scope.end)
    environment = environment_for(scope.zone)
    db.lend_threads(db.threads // 2)
    # Each step towards the list of faults waits for the one before, so the rest is done beside them.
    with ThreadPoolExecutor(1) as pool:
        pool.map(environment.get_template, (n for n in environment.list_templates(["html"]) if n != "statement.html"))
        usage, _, queues, (extent,) = db.together(
            lambda: read_usage(db),
            lambda: gather_findings(db),
            lambda: occupancy.read_section(db, scope),
            lambda: db.rows(resources.sql("report/extent")),
        )
        db.run("report/reaching")
        stakes = pool.submit(read_stakes, db)
        found = extent | usage | read_tally(db) | stakes.result()
        overview = pool.submit(_read_overview, db, scope, found)
        listed = read_listed(db, scope, share := 1.0)
    db.lend_threads(0)
    context = found | overview.result() | queues | {"bill": read_bill()}
    script = (resources.REPORTS / "report.js").read_text(encoding="utf-8")
    context |= {
        "styles": Markup((resources.REPORTS / "report.css").read_text(encoding="utf-8")),
        "script": Markup(script),
        "script_hash": Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    }
    template = environment.get_template("report.html")
    while True:
        page = template.render(context | listed, most_groups=round(_MOST_GROUPS * share)).encode()
        if len(page) <= MOST_BYTES or not listed["faults"]:
            return page
        share *= 0.9 * MOST_BYTES / len(page)
        listed = read_listed(db, scope, share)


def _read_overview(db: Database, scope: Scope, found: Row) -> Row:
    audits = db.rows("from audits order by audit desc limit 10")
    start, end = _period(scope, found)
    has_gpus = "gpus" in found["used"] or found["tally"]["concerns_gpus"] or "cpus" not in found["used"]
    reached = max(filter(None, (found["last"], *(audit["window_end"] for audit in audits))), default=None)
    return {
        **(_charts(db, scope, start, end, min(end, reached or end)) if start and end else {"charts": []}),
        "scope": scope,
        "start": start,
        "end": end,
        "audits": audits,
        "main": "gpus" if has_gpus else "cpus",
        "verdict": verdict_of(scope, found["jobs"], found["tally"], found["outside"]),
        "listing": " ".join(["tresaudit findings", *filter(None, scope.options.values())]),
    }


def _period(scope: Scope, extent: Row) -> tuple[datetime | None, datetime | None]:
    """An edge that nobody gave is the records', unless that would turn the period round."""
    start, end = scope.start or extent["first"], scope.end or extent["last"]
    if scope.is_recent and start:
        start = max(start, extent["first"] or start)
    return (scope.start, scope.end) if start and end and start >= end else (start, end)


def _charts(db: Database, scope: Scope, start: datetime, end: datetime, reached: datetime) -> Row:
    timeline = Timeline.of(start, end, scope.zone)
    series, partial = read_series(db, timeline), timeline.partial(start, reached)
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


def environment_for(zone: tzinfo) -> jinja2.Environment:
    def when(moment: datetime | None) -> str:
        return moment.astimezone(zone).strftime("%Y-%m-%d %H:%M") if moment else ""

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resources.REPORTS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        lstrip_blocks=True,
        optimized=False,
    )
    environment.filters |= {"amount": numbers.amount, "unit": numbers.hours_unit, "when": when, "counted": counted}
    environment.filters |= {"percent_of": numbers.percent, "short": shortened, "number": "{:,}".format}
    environment.filters |= {"prose": _prose, "signed": numbers.signed, "billed": numbers.billed}
    environment.globals |= {"version": __version__, "resources": RESOURCES}
    return environment


def _shown(value: Any) -> Any:
    if type(value) is str:
        return printable(shortened(value, _LONGEST_TEXT))
    return "" if value is None else value


def _prose(text: str) -> Markup:
    """A manual's text, with its `commands` as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))
