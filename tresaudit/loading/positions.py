"""How far the store has read each cluster."""

from tresaudit.loading.load import Loaded
from tresaudit.store import Manifest


def move_positions(loaded: Loaded, manifest: Manifest) -> None:
    """Only an unfiltered live read that goes on from a cluster's position moves it.

    It moves to the latest record, not to the clock: while the controller holds its records back, the database answers
    and looks idle, and the next audit must still begin where they stopped.
    """
    rows = loaded.db.rows(
        """select coalesce(cluster, '') as cluster, max(greatest(submit_time, start_time, end_time)) as latest
        from job_rows where selected group by all having latest is not null"""
    )
    latest = {row["cluster"]: row["latest"] for row in rows}
    for cluster, time in latest.items():
        manifest.latest[cluster] = max(time, manifest.latest.get(cluster, time))
    for cluster, (start, end) in ({} if loaded.is_filtered else loaded.windows).items():
        position, end = manifest.positions.get(cluster, start), min(end, loaded.now)
        if start <= position and start <= end:
            manifest.positions[cluster] = max(position, min(end, latest.get(cluster, start)))
            manifest.read_until[cluster] = max(end, manifest.read_until.get(cluster, end))
