"""Open records that the live controller does not have as live jobs.

The records are read, then the controller is asked, then its queue to slurmdbd must be empty, and then the suspects
are read again. So a job that has just ended is never among them, however soon the controller forgets it.
"""

import re
import shutil
import time
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from tresaudit.checks.evidence.runaways import ControllerAnswer, Runaway
from tresaudit.common.programs import Unavailable, ask
from tresaudit.loading.listings import read_database, read_sacct
from tresaudit.loading.load import Loaded
from tresaudit.site.scontrol import Description
from tresaudit.slurm.scontrol_jobs import ShownJob
from tresaudit.sources.private_data import is_operator
from tresaudit.sources.selection import Selection

_ENDED = ("COMPLETED", "CANCELLED", "FAILED", "TIMEOUT", "NODE_FAIL", "BOOT_FAIL", "DEADLINE", "OUT_OF_MEMORY")
_TIME_FOR_AN_END_TO_ARRIVE = timedelta(seconds=60)
_LONGEST_COMMIT_DELAY_S = 6
_QUEUE_POLLS = 5
_OPEN_RUNS = """select run, job_id_raw, submit_time, state from job_rows
    where selected and was_read and cluster = $cluster and not has_finished(state, end_time) and end_time is null
    and not is_placeholder and job_id_raw is not null"""


def ask_for_runaways(loaded: Loaded) -> ControllerAnswer:
    answer = ControllerAnswer()
    # The slices of a backfill were read some time ago, from a source that the merge is not given.
    request, read_at = loaded.request, loaded.listings[0].observed_at
    is_fresh = not request.as_of and read_at and read_at >= request.clock
    for description in loaded.described.descriptions if is_fresh else ():
        cluster = description.inventory.cluster or ""
        if cluster in loaded.described.asked_at and (found := _runaways(loaded, cluster, description)) is not None:
            answer.clusters.append(cluster)
            answer.runaways += found
    return answer


def _runaways(loaded: Loaded, cluster: str, description: Description) -> list[Runaway] | None:
    """None if the controller's answer proves nothing."""
    request, inventory = loaded.request, description.inventory
    if "jobs" in inventory.config.get("PrivateData", "").lower() and not is_operator(request.timeout_s):
        return None
    shown = {job.job_id_raw: job for job in description.jobs}
    suspects: dict[tuple[int, datetime], Runaway] = {}
    for run in loaded.db.rows(_OPEN_RUNS, cluster=cluster):
        job = shown.get(str(run["job_id_raw"]))
        if not job or not _is_same_run(run, job):
            suspects[run["job_id_raw"], run["submit_time"]] = Runaway(run["run"])
        elif (end := _end(job)) and end < loaded.described.asked_at[cluster] - _TIME_FOR_AN_END_TO_ARRIVE:
            suspects[run["job_id_raw"], run["submit_time"]] = Runaway(run["run"], job.fields["JobState"], end)
    if not suspects:
        return []
    if _may_have_backlog(cluster, request.timeout_s):
        return None
    time.sleep(_LONGEST_COMMIT_DELAY_S)
    still_open = _still_open(loaded, cluster, {number for number, _ in suspects})
    return [row for key, row in suspects.items() if key in still_open]


def _is_same_run(run: dict[str, Any], job: ShownJob) -> bool:
    """A requeue, a resize and a reused id each give the controller's job another submit time."""
    times = job.submit_time, job.resize_time
    return run["state"] == "PENDING" or run["submit_time"] in times or not any(times)


def _end(job: ShownJob) -> datetime | None:
    return job.end_time if job.fields.get("JobState") in _ENDED else None


def _may_have_backlog(cluster: str, timeout_s: float) -> bool:
    """Asks the sdiag beside scontrol, since another one on PATH may reach another cluster."""
    sdiag = Path(shutil.which("scontrol") or "scontrol").with_name("sdiag")
    for _ in range(_QUEUE_POLLS):
        # It also fails when slurmdbd is down, as it looks the cluster up there.
        if isinstance(said := ask([str(sdiag), f"--cluster={cluster}"], timeout_s), Unavailable):
            return True
        if re.search(r"DBD Agent queue size: *0\b", said):
            return False
        time.sleep(1)
    return True


def _still_open(loaded: Loaded, cluster: str, numbers: set[int]) -> set[tuple[int, datetime]]:
    read = read_database if loaded.listings[0].kind == "db" else read_sacct
    listing = read(loaded.request, Selection(jobs=tuple(map(str, sorted(numbers))), clusters=(cluster,)))
    jobs = (job for batch in listing.batches for job in batch.filter(batch["step"].is_null()).to_pylist())
    return {(job["job_id_raw"], job["submit_time"]) for job in jobs if job["end_time"] is None}
