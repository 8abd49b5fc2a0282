"""The periods of which a store has every job."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from tresaudit.common.periods import Period, joined
from tresaudit.store.folder import Damaged, Store
from tresaudit.store.layout import UNKNOWN_DAY

Coverage = dict[str, list[Period]]
"""By cluster, in order and apart; an empty name stands for none."""


def combined(*coverages: Mapping[str, list[Period]]) -> Coverage:
    clusters = sorted({cluster for coverage in coverages for cluster in coverage})
    return {
        cluster: joined((start, end) for each in coverages for start, end in each.get(cluster, ()) if start < end)
        for cluster in clusters
    }


def covered_periods(store: Store) -> Coverage:
    """Every cluster that has jobs in the store is there, if only with no period."""
    manifest = store.manifest
    if manifest.covered is None:
        manifest.covered = _from_audits(store)
    pruned = manifest.pruned_before or datetime.min.replace(tzinfo=UTC)
    kept = {cluster: [(max(a, pruned), b) for a, b in periods] for cluster, periods in manifest.covered.items()}
    return combined(kept, {cluster: [] for cluster in manifest.latest})


def _from_audits(store: Store) -> Coverage:
    """For a store that recorded no coverage. The table does not say which audits were filtered."""
    coverages = []
    with suppress(Damaged):
        for audit in store.read("audits", UNKNOWN_DAY).to_pylist():
            if audit["window_start"] and audit["window_end"]:
                start = _start_of_file(store, audit) if audit["source"] == "file" else audit["window_start"]
                period = start, min(audit["window_end"], audit["finished_at"])
                coverages.append({cluster: [period] for cluster in audit["clusters"] or [""]})
    return combined(*coverages)


def _start_of_file(store: Store, audit: dict[str, Any]) -> datetime:
    """Without -S a file's window begins at its earliest Submit, and it covers only the time from its earliest End."""
    import pyarrow.compute as pc

    start: datetime = audit["window_start"]
    earliest_end: datetime = audit["window_end"]
    first_day = start.date().isoformat()
    with suppress(Damaged):
        if not pc.any(pc.equal(store.read("jobs", first_day)["submit_time"], start)).as_py():
            return start
        for day in store.days("jobs"):
            if first_day <= day <= earliest_end.date().isoformat():
                jobs = store.read("jobs", day)
                ends = jobs["end_time"].filter(pc.greater_equal(jobs["submit_time"], start))
                earliest_end = min(earliest_end, pc.min(ends).as_py() or earliest_end)
    return earliest_end
