"""What a report says, read from the public views and from `covered`, the findings that it is about."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any
from zoneinfo import ZoneInfo

import pyarrow as pa

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.report.timeline import Timeline
from tresaudit.schema.results import CheckResult
from tresaudit.slurm.tres import parse_tres, split_tres_name
from tresaudit.workspace import Database

Row = dict[str, Any]

RESOURCES = {"gpus": "GPU-hours", "mps": "MPS-hours", "shards": "shard-hours", "cpus": "CPU-hours"}
_GRES = {"gres/gpu": "gpus", "gres/mps": "mps", "gres/shard": "shards"}
_EXAMPLES_OF_A_CAUSE = 4
_GPUS_FIRST = "order by tres <> 'gres/gpu', not starts_with(tres, 'gres/'), tres <> 'cpu', tres"
_BARS = pa.schema({"bar": pa.int64(), "since": pa.float64(), "until": pa.float64()})


@dataclass(frozen=True)
class Scope:
    """What the tables cannot tell about themselves."""

    zone: ZoneInfo
    written_at: datetime
    checks: Sequence[CheckResult]
    start: datetime | None = None
    end: datetime | None = None
    filters: Sequence[str] = ()
    sources: Sequence[str] = ()
    notes: Sequence[str] = ()
    is_partial: bool = False
    """Whether Slurm hid other users' jobs."""
    is_anonymized: bool = False
    has_history: bool = False
    is_of_store: bool = False
    is_recent: bool = False
    """Whether nobody asked for `start`, which then is only a limit."""
    open_elsewhere: int = 0
    """Errors and warnings outside the period that the report leaves out."""


def cover_findings(db: Database, condition: str = "true") -> None:
    """Chooses the report's findings from the view `findings`."""
    db.execute(
        f"""create or replace table covered as
        select *, severity_rank(severity) as rank from findings where {condition}"""
    )
    db.run("report/findings")


def read_overview(db: Database) -> Row:
    (extent,) = db.rows(resources.sql("report/extent"))
    (tally,) = db.rows(resources.sql("report/tally"))
    db.build("usage", "stakes_of")
    db.run("report/runs")
    usage = defaultdict(list)
    for row in db.rows(resources.sql("report/usage_by")):
        usage[row["kind"]].append(row)
    usage["type"] = _usage_by_type(db)
    stakes = db.rows(f"select tres, sum(hours) as hours from stakes_of('covered') group by tres {_GPUS_FIRST}")
    by_check = db.rows("select check_id, count(*) as findings from open_findings group by check_id")
    return {
        **extent,
        "tally": tally,
        "stakes": {row["tres"]: row["hours"] for row in stakes if row["hours"]},
        "usage": usage,
        "total": usage["all"][0],
        "open_by_check": {row["check_id"]: row["findings"] for row in by_check},
        "audits": db.rows("from audits order by audit desc limit 10"),
        "cause_count": db.value("select count(*) from report_causes"),
    }


def _usage_by_type(db: Database) -> list[Row]:
    """The type None has what no typed entry accounts for."""
    types: dict[str | None, Row] = defaultdict(lambda: dict.fromkeys(_GRES.values(), 0.0))
    for row in db.rows(resources.sql("report/gres_held")):
        counts = {split_tres_name(tres): count for tres, count in parse_tres(row["gres"]).items()}
        for (name, kind), count in counts.items():
            typed = 0 if kind else sum(n for (other, its_kind), n in counts.items() if other == name and its_kind)
            if count > typed:
                types[kind][_GRES[name]] += (count - typed) * row["hours"]
    return sorted(({"name": kind, **hours} for kind, hours in types.items()), key=lambda row: -row["gpus"])


def read_findings(db: Database, most_causes: int, most_findings: int) -> Row:
    findings = db.rows(resources.sql("report/listed"), most=most_findings, examples=_EXAMPLES_OF_A_CAUSE)
    causes: dict[str, Row] = {
        row["cause"]: row | {"examples": [], "stakes": {}}
        for row in db.rows("from report_causes order by place limit $most", most=most_causes)
    }
    for row in db.rows(
        f"""select account as cause, tres, sum(hours) as hours from stakes_of('findings_by_cause')
        group by account, tres {_GPUS_FIRST}"""
    ):
        if row["cause"] in causes and row["hours"]:
            causes[row["cause"]]["stakes"][row["tres"]] = row["hours"]
    for finding in findings:
        if finding["is_example"] and finding["cause"] in causes:
            causes[finding["cause"]]["examples"].append(finding)
    return {"findings": findings, "causes": list(causes.values())}


def read_series(db: Database, timeline: Timeline) -> dict[str, list[float]]:
    """For each resource its hours in each bar, and for each severity its open findings."""
    edges = [edge.timestamp() for edge in timeline.edges]
    bars = [(bar, *bounds) for bar, bounds in enumerate(pairwise(edges))]
    db.create_from_rows("bars", _BARS, bars)
    db.execute(f"create or replace macro bar_of(moment) as {_search(edges, 0, len(bars))}")
    series = {name: [0.0] * len(bars) for name in (*RESOURCES, *schema.SEVERITIES)}
    for row in db.rows(resources.sql("report/usage_over_time")):
        for name in RESOURCES:
            series[name][row["bar"]] = max(0, row[name] or 0)
    for row in db.rows(
        """select bar, severity, count(*) as findings from open_findings, bars
        where epoch(occurred_at) >= since and epoch(occurred_at) < until group by all"""
    ):
        series[row["severity"]][row["bar"]] = row["findings"]
    return series


def _search(edges: Sequence[float], low: int, high: int) -> str:
    """A binary search as SQL, which is several times faster than a join on ranges."""
    if high - low == 1:
        return str(low)
    middle = (low + high) // 2
    return (
        f"case when moment < {edges[middle]} then {_search(edges, low, middle)} else {_search(edges, middle, high)} end"
    )
