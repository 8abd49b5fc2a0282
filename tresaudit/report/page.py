"""The report as one HTML file."""

import base64
import hashlib
import re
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
from tresaudit.report.content import RESOURCES, Row, Scope, read_findings, read_overview, read_series
from tresaudit.report.timeline import Timeline
from tresaudit.version import __version__
from tresaudit.workspace import Database

MOST_BYTES = 1_900_000
_MOST_CAUSES, _MOST_FINDINGS, _MOST_GROUPS = 60, 1500, 200
_LONGEST_TEXT = 600


def render_report(db: Database, scope: Scope) -> bytes:
    """Needs the public views, and `content.cover_findings` to have run."""
    for name, bound in ("period_start", scope.start), ("period_end", scope.end):
        db.execute(f"set variable {name} = $bound::timestamptz", bound=bound and bound.isoformat())
    environment = environment_for(scope.zone)
    with ThreadPoolExecutor(1) as pool:  # The templates compile while DuckDB works.
        pool.map(environment.get_template, (n for n in environment.list_templates(["html"]) if n != "statement.html"))
        overview = read_overview(db)
    start, end = scope.start or overview["first"], scope.end or overview["last"]
    if scope.is_recent and start:
        start = max(start, overview["first"] or start)
    script = (resources.REPORTS / "report.js").read_text(encoding="utf-8")
    context = overview | {
        **occupancy.read_section(db, scope),
        "scope": scope,
        "start": start,
        "end": end,
        "charts": _charts(db, Timeline.of(start, end, scope.zone)) if start and end and start < end else [],
        "styles": Markup((resources.REPORTS / "report.css").read_text(encoding="utf-8")),
        "script": Markup(script),
        "script_hash": Markup(base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()),
    }
    template = environment.get_template("report.html")
    share = 1.0
    while True:
        listed = read_findings(db, round(_MOST_CAUSES * share), round(_MOST_FINDINGS * share))
        page = template.render(context | listed, most_groups=round(_MOST_GROUPS * share)).encode()
        if len(page) <= MOST_BYTES or not listed["findings"]:
            return page
        share *= 0.9 * MOST_BYTES / len(page)


def _charts(db: Database, timeline: Timeline) -> list[Row]:
    series = read_series(db, timeline)
    kinds = {"Open findings": {name: series[name] for name in schema.SEVERITIES}}
    kinds |= {unit: {unit: series[name]} for name, unit in RESOURCES.items()}
    charts = []
    for name, values in kinds.items():
        if any(map(any, values.values())):
            title, of_findings = f"{name[0].upper()}{name[1:]} by {timeline.unit}", len(values) > 1
            svg = bar_chart(title, timeline.labels, values, whole=of_findings)
            charts.append({"title": title, "of_findings": of_findings, "svg": svg})
    return charts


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
    environment.filters["prose"] = _prose
    environment.globals |= {"version": __version__, "resources": RESOURCES}
    return environment


def _shown(value: Any) -> Any:
    if type(value) is str:
        return printable(shortened(value, _LONGEST_TEXT))
    return "" if value is None else value


def _prose(text: str) -> Markup:
    """A manual's text, with its `commands` as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))
