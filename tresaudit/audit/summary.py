"""An audit in figures."""

from collections.abc import Iterator
from datetime import UTC, datetime

import pyarrow as pa

from tresaudit import schema
from tresaudit.checks.catalogue import replaced_checks
from tresaudit.checks.snapshots import given_snapshots, stored_snapshots
from tresaudit.common import resources
from tresaudit.common.text import counted
from tresaudit.ledger.adjustment_doubts import doubtful_adjustments, stored_jobs_named
from tresaudit.loading.coverage import notes_on_denied_clusters, notes_on_short_exports
from tresaudit.loading.load import Loaded
from tresaudit.schema.results import Summary
from tresaudit.site.policy import notes_on_policy
from tresaudit.version import __version__

_GPU_HOURS_AT_STAKE = "select coalesce(sum(hours), 0) from stakes_of('audit_findings') where tres = 'gres/gpu'"
_ON_UNDESCRIBED_NODES = """select count(*) from described_runs anti join described_lists using (snapshot, node_set)
    where node_set is not null"""


def summarize(loaded: Loaded) -> Summary:
    (figures,) = loaded.db.rows(resources.sql("findings/summary"))
    has_alarms = figures["errors"] or figures["warnings"]
    figures["gpu_hours_at_stake"] = loaded.db.value(loaded.db.build_for(_GPU_HOURS_AT_STAKE)) if has_alarms else 0.0
    notes = [note for listing in loaded.listings for note in listing.notes] + loaded.described.notes
    notes += [*_of_adjustments(loaded), *_of_policy(loaded), *_of_hidden_nodes(loaded), *notes_on_short_exports(loaded)]
    notes += notes_on_denied_clusters(loaded)
    if replaced := replaced_checks(loaded.request.config.checks):
        notes.append(f"Your own {', '.join(replaced)} ran in place of the built-in check; rename the file to run both.")
    if loaded.rows_read and not figures["jobs"] and not figures["steps"]:
        notes.append(f"Nothing was selected of the {counted(loaded.rows_read, 'row')} read.")
    windows, selection = loaded.windows.values(), loaded.selection
    if windows and not selection.jobs:
        figures |= {"period_start": min(start for start, _ in windows), "period_end": max(end for _, end in windows)}
    figures["period_start"] = selection.start or figures["period_start"]
    figures["period_end"] = selection.end or figures["period_end"]
    figures["clusters"] = sorted({*figures["clusters"], *loaded.windows})
    notes += _of_shared_factors(loaded, figures["clusters"])
    return Summary(
        sources=[listing.name for listing in loaded.listings],
        rows_read=loaded.rows_read + figures["rows_rejected"],
        hidden=next((listing.hidden for listing in loaded.listings if listing.hidden), None),
        notes=notes,
        **figures,
    )


def _of_adjustments(loaded: Loaded) -> list[str]:
    """A live read without a store has too few jobs to say that an adjustment matches none."""
    request = loaded.request
    if not request.config.adjust or not (loaded.store or request.inputs.files):
        return []
    every_job = "from runs"
    if loaded.store:
        every_job += " union all by name " + stored_jobs_named(loaded.db, loaded.store, request.config.adjust)
    return list(doubtful_adjustments(loaded.db, every_job, request))


def _of_policy(loaded: Loaded) -> Iterator[str]:
    if policies := loaded.request.config.policy:
        yield from notes_on_policy(policies, [*stored_snapshots(loaded.store), *given_snapshots(loaded.described)])


def _of_hidden_nodes(loaded: Loaded) -> list[str]:
    if not any(snapshot.hides_nodes for snapshot in given_snapshots(loaded.described)):
        return []
    if not (runs := loaded.db.value(loaded.db.build_for(_ON_UNDESCRIBED_NODES))):
        return []
    return [
        f"The description lacks nodes of {counted(runs, 'run')}, which no check of nodes has seen. "
        "Up to 22.05 scontrol hides cloud nodes that are powered down, unless PrivateData has `cloud`."
    ]


def _of_shared_factors(loaded: Loaded, clusters_read: list[str]) -> list[str]:
    """The store has one factor for a QOS, as a slurmdbd has. Another slurmdbd's would pass for a change of it."""
    others = sorted(set(loaded.store.manifest.latest) - {"", *clusters_read}) if loaded.store else []
    if not others or not loaded.site_tables.changes_a_factor():
        return []
    return [
        f"A QOS's factor has changed, and so also for {', '.join(others)}. "
        "If the clusters have different slurmdbds, each needs a store of its own."
    ]


def audit_row(loaded: Loaded, summary: Summary) -> pa.Table:
    outcomes = {"error": summary.errors, "warning": summary.warnings, "clean": summary.jobs, "empty": True}
    described = (each.inventory.config.get("SLURM_VERSION") for each in loaded.described.descriptions)
    row = {
        "audit": loaded.audit_number,
        "started_at": loaded.request.now,
        "finished_at": datetime.now(UTC),
        "source": loaded.listings[0].kind,
        "clusters": summary.clusters,
        "window_start": summary.period_start,
        "window_end": summary.period_end,
        "jobs": summary.jobs,
        "steps": summary.steps,
        "rows_rejected": summary.rows_rejected,
        "findings": summary.errors + summary.warnings + summary.infos + summary.waived,
        "new_findings": summary.new,
        "tresaudit_version": __version__,
        "slurm_version": loaded.listings[0].slurm_version or next(filter(None, described), None),
        "outcome": next(outcome for outcome, applies in outcomes.items() if applies),
    }
    return pa.Table.from_pylist([row], schema.AUDITS)
