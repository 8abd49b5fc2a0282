"""An audit as Prometheus textfile metrics. No label holds a user, an account, a job or a node."""

import re
import time
from collections.abc import Mapping, Sequence
from datetime import datetime

import pyarrow as pa
from prometheus_client import CollectorRegistry, Gauge, generate_latest

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.report.content import Row
from tresaudit.report.occupancy import read_window
from tresaudit.schema.results import CheckResult, Summary
from tresaudit.version import __version__
from tresaudit.workspace import Database

Windows = Mapping[str, tuple[datetime, datetime]]

_TRES = ("cpu", "mem", "node", "billing", "gres/gpu", "gres/mps", "gres/shard")
_WINDOWS = pa.schema({"cluster": pa.string(), "since": schema.TIME, "until": schema.TIME})
_GAUGES = {
    "last_success_timestamp_seconds": ("When an audit last ran to its end, whatever it found.", ()),
    "build_info": ("The release that ran the audit.", ("version",)),
    "audit_number": ("The audit's number in its store.", ()),
    "records": ("Jobs and steps audited, and rows that could not be read.", ("kind",)),
    "checks": ("Checks by their result.", ("status",)),
    "findings": ("Open findings: neither resolved nor waived.", ("cluster", "check", "severity")),
    "new_findings": ("Open findings raised since this file was last written.", ("severity",)),
    "waived_findings": ("Findings that a waiver covers.", ()),
    "at_stake_tres_seconds": ("TRES-seconds that open errors and warnings put in doubt.", ("cluster", "tres")),
    "allocated_tres_seconds": ("TRES-seconds allocated within the audited window.", ("cluster", "tres")),
    "corrected_tres_seconds": (
        "TRES-seconds by which the ledger corrects the audited period: `up` for undercharges, `down` for overcharges.",
        ("cluster", "tres", "direction"),
    ),
    "unknown_runs": ("Audited runs of which the ledger does not know a count or the time.", ("cluster",)),
    "window_seconds": ("The length of the audited window.", ("cluster",)),
    "capacity_tres_seconds": ("TRES-seconds that the cluster had within the window, up or down.", ("cluster", "tres")),
    "down_tres_seconds": ("Those of them on nodes that were out of service, planned or not.", ("cluster", "tres")),
    "occupancy_ratio": ("The corrected allocation over that capacity.", ("cluster", "tres")),
    "wait_median_seconds": ("The median wait of the runs that started within the window.", ("cluster", "partition")),
    "wait_p95_seconds": ("The 95th percentile of those waits.", ("cluster", "partition")),
}


def render_metrics(
    db: Database, summary: Summary, checks: Sequence[CheckResult], windows: Windows, is_live: bool, earlier: str
) -> bytes:
    """`db` is an audit's, and `earlier` the text that these metrics replace."""
    registry = CollectorRegistry()
    gauges = {
        name: Gauge(f"tresaudit_{name}", meaning, labels, registry=registry)
        for name, (meaning, labels) in _GAUGES.items()
    }
    db.build("usage", "stakes_of")
    number = db.value("select max(audit) from audits")
    gauges["last_success_timestamp_seconds"].set(int(time.time()))
    gauges["build_info"].labels(__version__).set(1)
    gauges["audit_number"].set(number)
    for kind, count in {"jobs": summary.jobs, "steps": summary.steps, "rejected": summary.rows_rejected}.items():
        gauges["records"].labels(kind).set(count)
    for status in "passed", "failed", "skipped":
        gauges["checks"].labels(status).set(sum(check.status == status for check in checks))
    _set_findings(gauges, db, _last_exported(earlier, number))
    _set_hours(gauges, db, windows)
    _set_corrections(gauges, db, windows)
    for cluster, window in windows.items():
        _set_occupancy(gauges, cluster, *read_window(db, cluster, window if is_live else None))
    return generate_latest(registry)


def _last_exported(earlier: str, number: int) -> int:
    """Counting from here, someone's daytime audit without --metrics swallows no alert."""
    found = re.search(r"^tresaudit_audit_number (\d+)\.0$", earlier, re.MULTILINE)
    return min(int(found[1]) if found else number, number - 1)


def _set_findings(gauges: Mapping[str, Gauge], db: Database, last_exported: int) -> None:
    for severity in schema.SEVERITIES:
        gauges["new_findings"].labels(severity).set(0)
    for row in db.rows(
        """select coalesce(cluster, '') as cluster, check_id, severity, count(*) as findings,
            count(*) filter (raised_in > $since) as new
        from findings_now where status in ('new', 'known') group by all order by all""",
        since=last_exported,
    ):
        gauges["findings"].labels(row["cluster"], row["check_id"], row["severity"]).set(row["findings"])
        gauges["new_findings"].labels(row["severity"]).inc(row["new"])
    gauges["waived_findings"].set(db.value("select count(*) from findings_now where status = 'waived'"))


def _set_hours(gauges: Mapping[str, Gauge], db: Database, windows: Windows) -> None:
    for cluster, (start, end) in windows.items():
        gauges["window_seconds"].labels(cluster).set((end - start).total_seconds())
        gauges["at_stake_tres_seconds"].labels(cluster, "gres/gpu").set(0)
    for row in db.rows(
        "select coalesce(cluster, '') as cluster, tres, sum(hours) as hours from stakes_of('findings_now') group by all"
    ):
        if row["tres"] in _TRES:
            gauges["at_stake_tres_seconds"].labels(row["cluster"], row["tres"]).set(round(row["hours"] * 3600, 3))
    db.create_from_rows("metric_windows", _WINDOWS, [(cluster, *window) for cluster, window in windows.items()])
    for row in db.rows(resources.sql("report/tres_hours")):
        for tres in (tres for tres in _TRES if row[tres] is not None):
            gauges["allocated_tres_seconds"].labels(row["cluster"], tres).set(round(row[tres] * 3600, 3))


def _set_corrections(gauges: Mapping[str, Gauge], db: Database, windows: Windows) -> None:
    for cluster in windows:
        gauges["unknown_runs"].labels(cluster).set(0)
        for direction in "up", "down":
            gauges["corrected_tres_seconds"].labels(cluster, "gres/gpu", direction).set(0)
    if not db.value(db.build_for("select exists (from corrections)")):
        return
    for row in db.rows(db.build_for(resources.sql("report/corrected_seconds"))):
        if row["tres"] in _TRES:
            gauges["corrected_tres_seconds"].labels(row["cluster"], row["tres"], row["direction"]).set(row["seconds"])
    unknown = "select coalesce(cluster, '') as cluster, count(*) as runs from changed_jobs where basis = 'unknown'"
    for row in db.rows(f"{unknown} group by all"):
        gauges["unknown_runs"].labels(row["cluster"]).set(row["runs"])


def _set_occupancy(gauges: Mapping[str, Gauge], cluster: str, occupancy: list[Row], waits: list[Row]) -> None:
    """What is not known has no series."""
    for row in occupancy:
        labels = cluster, row["tres"]
        gauges["capacity_tres_seconds"].labels(*labels).set(round(row["capacity_hours"] * 3600))
        if row["down_hours"] is not None:
            down_hours = row["down_hours"] + row["planned_down_hours"]
            gauges["down_tres_seconds"].labels(*labels).set(round(down_hours * 3600))
        if row["share"] is not None:
            gauges["occupancy_ratio"].labels(*labels).set(row["share"])
    for row in waits:
        for name in "median", "p95":
            gauges[f"wait_{name}_seconds"].labels(cluster, row["partition"]).set(row[name])
