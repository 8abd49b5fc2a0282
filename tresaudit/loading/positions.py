"""How far the store has read each cluster."""

from tresaudit.loading.future import latest_credible
from tresaudit.loading.load import Loaded
from tresaudit.store import Manifest


def move_positions(loaded: Loaded, manifest: Manifest) -> None:
    """Only an unfiltered live read that goes on from a cluster's position moves it.

    It moves to the latest record, not to the clock: while the controller holds its records back, the database answers
    and looks idle, and the next audit must still begin where they stopped.
    """
    credible = latest_credible(loaded.request.as_of)
    rows = loaded.db.rows(
        """select coalesce(cluster, '') as cluster, greatest(
            max(submit_time) filter (submit_time <= $credible), max(start_time) filter (start_time <= $credible),
            max(end_time) filter (end_time <= $credible)) as latest
        from job_rows where selected group by all having latest is not null""",
        credible=credible,
    )
    latest = {row["cluster"]: row["latest"] for row in rows}
    for cluster, time in latest.items():
        before = manifest.latest.get(cluster, time)
        manifest.latest[cluster] = max(time, before) if before <= credible else time
    for cluster, (start, end) in ({} if loaded.is_filtered else loaded.windows).items():
        position, end = manifest.positions.get(cluster, start), min(end, loaded.now)
        if start <= position and start <= end:
            manifest.positions[cluster] = max(position, min(end, latest.get(cluster, start)))
            manifest.read_until[cluster] = max(end, manifest.read_until.get(cluster, end))
