"""What scontrol shows of the jobs and steps that have started."""

from collections.abc import Iterator, Mapping, Sequence

import pyarrow as pa

from tresaudit import schema
from tresaudit.site.scontrol import Description
from tresaudit.slurm.gres import gres_totals, with_totals
from tresaudit.slurm.request import JobRequest, gres_asked
from tresaudit.slurm.scontrol_jobs import ShownJob
from tresaudit.workspace import Database, Supply

JOBS = Supply(
    {
        "shown_runs": "A run that has started and that scontrol shows.",
        "shown_counts": "A count that scontrol shows for a run. `field` is ReqTRES, AllocTRES or a TresPer* field; "
        "`GRES` for the sum of its nodes' shares; `batch` for the batch host's; or `TresPer` for what those fields "
        "come to.",
    }
)
STEPS = Supply({"shown_step_counts": "A count of a step that scontrol shows."})
# In these states the TRES can be those of another run of the job.
_BETWEEN_RUNS = (
    *("PENDING", "CONFIGURING", "COMPLETING", "RESIZING"),
    *("REQUEUED", "REQUEUE_HOLD", "REQUEUE_FED", "RESV_DEL_HOLD", "SPECIAL_EXIT", "EXPEDITING"),
)
_RUN = pa.schema(
    {"run": "int64"} | dict.fromkeys(("has_earlier_runs", "may_be_whole", "has_shares", "has_node_memory"), "bool")
)
_COUNT = pa.schema({"run": "int64", "field": "string", "tres": "string", "count": "int64"})
_STEP = pa.schema(
    dict.fromkeys(("cluster", "job_id", "step"), "string")
    | {"start_time": schema.TIME, "tres": "string", "count": "int64"}
)


def create_jobs(db: Database, shown: Sequence[tuple[int, ShownJob]]) -> None:
    started = [(run, job) for run, job in shown if _shows_its_allocation(job)]
    # Of several views of one run the last counts, but a finished job has forgotten its GRES.
    jobs = dict(sorted(started, key=lambda pair: (_generation(pair[1]), any(share.gres for share in pair[1].shares))))
    db.create_from_rows("shown_runs", _RUN, [(run, *_facts(job)) for run, job in jobs.items()])
    counts = [
        (run, field, *entry) for run, job in jobs.items() for field, each in _counts(job) for entry in each.items()
    ]
    db.create_from_rows("shown_counts", _COUNT, [row for row in counts if row[-1] < 2**63])


def create_steps(db: Database, descriptions: Sequence[Description]) -> None:
    db.create_from_rows("shown_step_counts", _STEP, list(_steps(descriptions)))


def _shows_its_allocation(job: ShownJob) -> bool:
    """A controller that starts while slurmdbd is down drops the nodes and the GRES from a finished job's TRES."""
    state, counts = job.fields.get("JobState"), job.alloc_tres or {}
    return bool(counts) and state not in _BETWEEN_RUNS and ("node" in counts or state in ("RUNNING", "SUSPENDED", None))


def _generation(job: ShownJob) -> tuple[str, float]:
    return job.fields.get("Restarts", "0").zfill(6), job.resize_time.timestamp() if job.resize_time else 0


def _facts(job: ShownJob) -> tuple[bool, bool, bool, bool]:
    # A partition with OverSubscribe=FORCE shows YES, and no Exclusive, even for a job that has whole nodes.
    oversubscribe = job.fields.get("OverSubscribe")
    sharing = job.fields.get("Exclusive") or ("NO" if oversubscribe == "OK" else "NODE")
    may_be_whole = oversubscribe == "YES" or sharing not in ("NO", "USER", "MCS")
    has_shares = any(share.gres for share in job.shares)
    has_node_memory = job.fields.get("MinMemoryNode", "0") != "0"
    return job.has_earlier_runs, may_be_whole, has_shares, has_node_memory


def _counts(job: ShownJob) -> Iterator[tuple[str, Mapping[str, int]]]:
    yield "ReqTRES", job.req_tres or {}
    yield "AllocTRES", job.alloc_tres or {}
    yield (
        "GRES",
        gres_totals(
            gres._replace(amount=gres.amount * len(share.hosts)) for share in job.shares for gres in share.gres
        ),
    )
    share = job.share_on(job.fields.get("BatchHost", ""))
    yield "batch", share.counts if share else {}
    for field, counts in job.per_tres.items():
        yield field, with_totals(counts)
    yield "TresPer", _total_asked(job)


def _total_asked(job: ShownJob) -> Mapping[str, int]:
    per_job, per_node, per_socket, per_task = (
        {tres: count for tres, count in job.per_tres.get(f"TresPer{unit}", {}).items() if count}
        for unit in ("Job", "Node", "Socket", "Task")
    )
    request = JobRequest("sbatch", per_job=per_job, per_node=per_node, per_socket=per_socket, per_task=per_task)
    tasks = job.fields.get("NumTasks", "")
    if "ResizeTime" in job.fields:
        return {}
    return gres_asked(request, (job.alloc_tres or {}).get("node"), int(tasks) if tasks.isdecimal() else None)


def _steps(descriptions: Sequence[Description]) -> Iterator[tuple[object, ...]]:
    for each in descriptions:
        for step in each.steps:
            for entry in (step.tres or {}).items():
                yield each.inventory.cluster, step.job_id, step.step, step.start_time, *entry
