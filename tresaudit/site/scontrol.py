"""Gets the cluster's description, and the controller's view of jobs, from saved output or the live scontrol."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from functools import partial
from pathlib import Path

from msgspec import structs

from tresaudit.common.programs import Unavailable, ask
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.site.inventory import Inventory, inventory_from_scontrol, merge_inventories
from tresaudit.slurm.scontrol import Times, Unread, parse_scontrol
from tresaudit.slurm.scontrol_jobs import ShownJob, ShownStep, job_without_counts, read_job, read_step

TIMEOUT_S = 30.0

_ONLY_ARRAYS = "Invalid job id specified"
"""How 22.05 refuses to show the steps when every job that it has is an array's task."""


@dataclass(frozen=True)
class Description:
    inventory: Inventory
    jobs: tuple[ShownJob, ...] = ()
    steps: tuple[ShownStep, ...] = ()
    unread: tuple[Unread, ...] = ()
    time_problem: str | None = None
    """Why some of its times are missing."""

    def warn_of_unread(self) -> None:
        """For a command that has no findings."""
        for part, reason in self.unread:
            warnings.warn(f"scontrol's {part} is left out: {reason}", RowsMissing, stacklevel=1)


def describe(text: str, zone: tzinfo | None = None, time_format: str | None = None) -> Description:
    """Raises ValueError if the text is not scontrol's at all."""
    shown, times = parse_scontrol(text), Times(zone, time_format)
    inventory = inventory_from_scontrol(shown, times)
    jobs = {record.line: job for record, job in shown.read_each("job", partial(read_job, times=times))}
    steps = tuple(step for _, step in shown.read_each("step", partial(read_step, times=times)))
    # A job that was left out would be taken for a runaway.
    every_job = tuple(jobs.get(record.line) or job_without_counts(record, times) for record in shown.of_kind("job"))
    return Description(inventory, every_job, steps, tuple(shown.unread), times.first_problem)


def read_saved(paths: Iterable[Path], zone: tzinfo | None = None, time_format: str | None = None) -> Description:
    """The files of --scontrol, which must all be of one cluster."""
    whole = Description(Inventory())
    for path in paths:
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            if "\0" in text:
                raise ValueError("not UTF-8 text; decompress it, or save it as UTF-8")
            part = describe(text, zone, time_format)
            if part.unread and part.inventory == Inventory() and not part.jobs and not part.steps:
                raise ValueError(": ".join(part.unread[0]))
            inventory = merge_inventories([whole.inventory, part.inventory])
        except ValueError as error:
            raise TresauditError(f"{path}: {error}") from error
        if whole.inventory.taken_at not in (None, inventory.taken_at):
            message = (
                f"{path} is of another date than an earlier --scontrol file, and overrides it; give one to each audit"
            )
            warnings.warn(message, stacklevel=1)
        jobs, steps, unread = whole.jobs + part.jobs, whole.steps + part.steps, whole.unread + part.unread
        whole = Description(inventory, jobs, steps, unread, whole.time_problem or part.time_problem)
    return whole


def ask_live(jobs: bool = False, cluster: str | None = None, timeout_s: float = TIMEOUT_S) -> Description | Unavailable:
    if isinstance(text := live_text(jobs, cluster, timeout_s), Unavailable):
        return text
    try:
        live = describe(text)
    except ValueError as error:
        return Unavailable(f"scontrol's output could not be read: {error}")
    return replace(
        live, inventory=structs.replace(live.inventory, taken_at=live.inventory.taken_at or datetime.now(UTC))
    )


def live_text(jobs: bool, cluster: str | None, timeout_s: float) -> str | Unavailable:
    """With `jobs`, also the jobs and steps that the controller still has. Their times are epoch seconds."""
    questions = [["show", "config"], ["--all", "show", "node"], ["--all", "show", "partition"]]
    if jobs:
        questions += [["--all", "-dd", "show", "job"], ["--all", "show", "step"]]
    answers = []
    for question in questions:
        answer = ask(["scontrol", *([f"--clusters={cluster}"] if cluster else []), *question], timeout_s)
        if not isinstance(answer, Unavailable):
            answers.append(answer)
        elif question[-1] != "step" or _ONLY_ARRAYS not in answer.reason:
            return answer
    return "\n".join(answers)
