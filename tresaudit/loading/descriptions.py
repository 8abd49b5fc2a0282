"""The cluster's description and the controller's view of its jobs, from files or from the live scontrol."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from msgspec import structs

from tresaudit.common.programs import Unavailable
from tresaudit.loading.request import Request
from tresaudit.site.hostfile import read_hostfile
from tresaudit.site.inventory import with_hostfile
from tresaudit.site.scontrol import Description, ask_live, read_saved
from tresaudit.slurm.scontrol_jobs import ShownJob
from tresaudit.workspace import Database


@dataclass
class Described:
    descriptions: list[Description] = field(default_factory=list)
    """One whose inventory names no cluster describes whatever is read."""
    asked_at: dict[str, datetime] = field(default_factory=dict)
    """The clusters whose live controller listed its jobs, and when it was asked: after their records were read."""
    notes: list[str] = field(default_factory=list)
    silent_controllers: dict[str, str] = field(default_factory=dict)
    """The clusters whose controller should have answered and did not, each with the reason."""

    @property
    def all_problems(self) -> list[tuple[str | None, str, str]]:
        """The cluster, the part of its description that is missing, and why."""
        unread = [(each.inventory.cluster, *part) for each in self.descriptions for part in each.unread]
        return [*unread, *((cluster, "description", why) for cluster, why in self.silent_controllers.items())]

    @property
    def slots(self) -> dict[str, int] | None:
        return {host: n for each in self.descriptions for host, n in each.inventory.slots.items()} or None


def read_described(request: Request) -> Described:
    inputs = request.inputs
    if not inputs.scontrol and not inputs.hostfile:
        return Described()
    saved = read_saved(inputs.scontrol, request.zone, inputs.time_format)
    if inputs.hostfile:
        saved = replace(saved, inventory=with_hostfile(saved.inventory, read_hostfile(inputs.hostfile)))
    notes = [f"Some of scontrol's times were not used: {saved.time_problem}."] if saved.time_problem else []
    return Described([saved], notes=notes)


def ask_controllers(saved: Described, clusters: Sequence[str], request: Request, must_answer: bool) -> Described:
    """Saved output takes the place of the live one. A hostfile only adds to it.

    A host that only reads the database need have no scontrol that works, and then `must_answer` is false.
    """
    if request.inputs.scontrol or not clusters:
        return saved
    live, asked_at = Described(), datetime.now(UTC).replace(microsecond=0)
    local = ask_live(jobs=True, timeout_s=request.timeout_s)
    if isinstance(local, Unavailable):
        silent = dict.fromkeys(clusters, local.reason) if must_answer else {}
        return replace(saved, notes=[f"The controller was not asked: {local.reason}."], silent_controllers=silent)
    for cluster in clusters:
        is_local = cluster == (local.inventory.cluster or "").lower()
        if not is_local and (local.inventory.cluster or "").lower() not in clusters:
            live.notes.append(f"The controller of {cluster} was not asked: scontrol describes another cluster.")
        elif isinstance(answer := local if is_local else ask_live(True, cluster, request.timeout_s), Unavailable):
            live.notes.append(f"The controller of {cluster} was not asked: {answer.reason}.")
            live.silent_controllers[cluster] = answer.reason
        else:
            inventory = with_hostfile(structs.replace(answer.inventory, cluster=cluster), saved.slots or {})
            live.descriptions.append(replace(answer, inventory=inventory))
            live.asked_at[cluster] = asked_at
    return live if live.descriptions else replace(saved, notes=live.notes, silent_controllers=live.silent_controllers)


def match_shown_jobs(db: Database, described: Described) -> list[tuple[int, ShownJob]]:
    """Each job that scontrol shows, with its run. Ids come round again, so the submit time must agree too."""
    shown = [(each.inventory.cluster, job) for each in described.descriptions for job in each.jobs]
    if not shown:
        return []
    runs = defaultdict(list)
    for run in db.rows(
        """select run, cluster, job_id, job_id_raw, submit_time from job_rows where not is_placeholder and (
        job_id_raw::varchar in (select unnest($raw::varchar[]))
        or job_id_raw is null and job_id in (select unnest($ids::varchar[])))""",
        raw=[job.job_id_raw for _, job in shown],
        ids=[job.job_id for _, job in shown],
    ):
        runs[str(run["job_id_raw"] or run["job_id"])].append(run)
    matches = []
    for cluster, job in shown:
        # A resize opens a record whose submit time is that of the resize.
        submitted = job.resize_time if "ResizeTime" in job.fields else job.submit_time
        if submitted and job.submit_time:  # A later requeue opens another, and leaves ResizeTime as it was.
            submitted = max(submitted, job.submit_time)
        if not submitted and job.has_earlier_runs:
            continue
        fitting = [
            run["run"]
            for run in runs.get(job.job_id_raw) or runs.get(job.job_id, [])
            if (not cluster or not run["cluster"] or run["cluster"].lower() == cluster.lower())
            and (not submitted or run["submit_time"] in (None, submitted))
        ]
        if len(fitting) == 1:
            matches.append((fitting[0], job))
    return matches
