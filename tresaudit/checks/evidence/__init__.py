"""What checks hold the records against. Each module declares the relations that it supplies, and creates them."""

from functools import partial

from tresaudit.checks.evidence import (
    activity,
    edits,
    expectations,
    inventory,
    policy,
    probe,
    runaways,
    shown_jobs,
    submit_lines,
    waivers,
)
from tresaudit.checks.needs import Given
from tresaudit.checks.snapshots import given_snapshots, snapshot_periods
from tresaudit.checks.stored_findings import has_the_waivers_config
from tresaudit.loading.load import Loaded


def register_evidence(loaded: Loaded, answer: runaways.ControllerAnswer) -> set[Given]:
    """Creates nothing yet. Returns what the audit has been given."""
    db, request, described = loaded.db, loaded.request, loaded.described
    config, descriptions = request.config, described.descriptions
    periods = snapshot_periods(db, described, loaded.store, "(from job_rows where not is_placeholder)")
    expected = request.read_expectations()
    probes = [listing for listing in loaded.listings if isinstance(listing, probe.ProbeListing)]
    whole_periods = activity.whole_periods(loaded)
    suppliers = (
        (activity.PERIODS, activity.create, whole_periods),
        (edits.EDITS, edits.create, loaded),
        (expectations.EXPECTATIONS, expectations.create, expected, loaded.selection, bool(loaded.windows)),
        (inventory.SNAPSHOTS, inventory.create_snapshots, periods),
        (inventory.NODES, inventory.create_nodes, periods),
        (inventory.WEIGHTS, inventory.create_weights, periods),
        (inventory.SETTINGS, inventory.create_settings, periods),
        (inventory.UNTRACKED, inventory.create_untracked, given_snapshots(described)),
        (inventory.PROBLEMS, inventory.create_problems, described),
        (policy.LINES, policy.create_lines, config.policy),
        (policy.TERMS, policy.create_terms, config.policy, periods),
        (probe.PROBE, probe.create, probes),
        (runaways.RUNAWAYS, runaways.create, answer),
        (shown_jobs.JOBS, shown_jobs.create_jobs, loaded.shown_jobs),
        (shown_jobs.STEPS, shown_jobs.create_steps, descriptions),
        (submit_lines.LINES, submit_lines.create_lines),
        (submit_lines.FILTERS, submit_lines.create_filters, descriptions),
        (waivers.WAIVERS, waivers.create, config.waiver, request.now, request.config_zone),
    )
    for supply, create, *arguments in suppliers:
        db.models.register(supply, partial(create, db, *arguments))
    snapshots = [*given_snapshots(described), *(snapshot for period in periods for snapshot in period.snapshots)]
    given = {
        Given.NODES: any(snapshot.nodes for snapshot in snapshots),
        Given.PARTITIONS: any(snapshot.partitions for snapshot in snapshots),
        Given.CONFIG: any(snapshot.config for snapshot in snapshots),
        Given.DESCRIPTION_ASKED_FOR: descriptions or described.silent_controllers,
        Given.SHOWN_JOBS: loaded.shown_jobs or any(each.steps for each in descriptions),
        Given.LIVE_CONTROLLER: answer.clusters,
        Given.WHOLE_PERIOD: whole_periods,
        Given.EXPECTATIONS: expected,
        Given.POLICY: config.policy,
        # With a store, the findings about a waiver must be resolved even when the last one is removed.
        Given.WAIVERS: config.waiver or (loaded.store and has_the_waivers_config(loaded)),
        Given.PROBE: any(listing.counts for listing in probes),
    }
    return {name for name, is_given in given.items() if is_given}
