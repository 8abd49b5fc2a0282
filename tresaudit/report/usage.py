"""The report's hours, as recorded and as corrected."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import pyarrow as pa

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.report.content import Row
from tresaudit.report.timeline import Timeline
from tresaudit.slurm.tres import parse_tres, split_tres_name
from tresaudit.workspace import Database

RESOURCES = {"gpus": "gres/gpu", "mps": "gres/mps", "shards": "gres/shard", "cpus": "cpu", "billing": "billing"}
CHARTED = ("gpus", "mps", "shards", "cpus")
_GRES = ("gres/gpu", "gres/mps", "gres/shard")
_LARGEST_CORRECTIONS = 12
_BARS = pa.schema({"bar": "int64", "since": "float64", "until": "float64"})
_GRES_PARTS = pa.schema({"gres": "string", "type": "string", "gpus": "int64", "mps": "int64", "shards": "int64"})
_NOTHING = {"recorded": None, "corrected": None, "undercharged": 0, "overcharged": 0}
_CHANGED_RUNS = "select count(*) as changed_runs, count(*) filter (is_corrected) as corrected_runs from report_changes"
_TOTALS = """create or replace table report_totals as
    select {gpus: sum(gpus), cpus: sum(cpus), billing: sum(billing)} as totals from report_allocations"""
_FAULTS_OVER_TIME = """from (
    select bar_of(epoch(occurred_at)) as bar, rank, count(*) as faults from report_faults where is_open group by all
) semi join bars using (bar)"""


def gather_runs(db: Database, timeline: Timeline | None) -> None:
    """Leaves `report_changes`, by which findings are weighed."""
    edges = [edge.timestamp() for edge in timeline.edges] if timeline else []
    db.create_from_rows("bars", _BARS, [(bar, *bounds) for bar, bounds in enumerate(pairwise(edges))])
    db.execute(f"create or replace macro bar_of(moment) as {_search(edges, -1, len(edges))}")
    db.build("bookings", "changed_jobs")
    for name in "macros", "runs", "allocations":
        db.run(f"report/{name}")
    db.execute(_TOTALS)
    db.run("report/changes")


def read_usage(db: Database) -> Row:
    """Needs `gather_runs`."""
    held = db.column("select distinct gres from report_allocations where gres <> ''")
    db.create_from_rows("gres_parts", _GRES_PARTS, [part for gres in held for part in _parts_by_type(gres)])
    usage = defaultdict(list)
    for row in db.rows(resources.sql("report/usage_by")):
        usage[row["kind"]].append(row)
    (total,) = usage["all"] or [{"unknown_runs": 0, **dict.fromkeys(RESOURCES, _NOTHING)}]
    return {
        "usage": usage,
        "total": total,
        "used": [name for name in RESOURCES if total[name]["recorded"] or total[name]["corrected"]],
        "gpus_of": {(row["name"], row["type"]): row["gpus"] for row in usage["account and type"]},
        "corrections": db.rows(resources.sql("report/largest_changes"), most=_LARGEST_CORRECTIONS),
        **db.rows(_CHANGED_RUNS)[0],
    }


def _parts_by_type(gres: str) -> Iterator[tuple[object, ...]]:
    """The type None has what no typed entry accounts for."""
    counts = {split_tres_name(tres): count for tres, count in parse_tres(gres).items()}
    for (name, kind), count in counts.items():
        typed = 0 if kind else sum(n for (other, its_kind), n in counts.items() if other == name and its_kind)
        if count > typed:
            yield gres, kind, *(count - typed if name == each else 0 for each in _GRES)


def read_series(db: Database, timeline: Timeline) -> dict[str, list[float]]:
    """For each resource its corrected hours in each bar, and for each severity its open faults."""
    series = {name: [0.0] * len(timeline.labels) for name in (*CHARTED, *schema.SEVERITIES)}
    for row in db.rows(resources.sql("report/usage_over_time")):
        for name in CHARTED:
            series[name][row["bar"]] = max(0, round(row[name] or 0, 9))
    for row in db.rows(_FAULTS_OVER_TIME):
        series[schema.SEVERITIES[row["rank"] - 1]][row["bar"]] = row["faults"]
    return series


def _search(edges: Sequence[float], low: int, high: int) -> str:
    """A binary search as SQL, which is several times faster than a join on ranges.

    A moment outside the edges, or none, gets a number that no bar has.
    """
    if high - low == 1:
        return str(low)
    middle = (low + high) // 2
    return (
        f"case when moment < {edges[middle]} then {_search(edges, low, middle)} else {_search(edges, middle, high)} end"
    )
