"""An [[adjust]] beats every witness, so a slip in one would change a bill unnoticed."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tresaudit.common import resources
from tresaudit.common.text import shortened
from tresaudit.ledger.adjusting import runs_with_adjustments
from tresaudit.loading.request import Request
from tresaudit.site.adjustments import Adjustment
from tresaudit.site.globs import as_globs, fits
from tresaudit.slurm.job_id import job_number
from tresaudit.store import Store
from tresaudit.workspace import Database


def warn_of_doubtful_adjustments(db: Database, every_job: str, request: Request) -> None:
    for doubt in doubtful_adjustments(db, every_job, request):
        warnings.warn(doubt, stacklevel=1)


def doubtful_adjustments(db: Database, every_job: str, request: Request) -> Iterator[str]:
    """A sentence for each way in which one probably does not do what it was written for."""
    db.build("with_earlier_jobs")
    uses = db.rows(
        f"""with every_job as not materialized ({every_job}),
        selected as materialized ({runs_with_adjustments(db, "from every_job", request, anonymize=True)})
        from ({resources.sql("ledger/adjustment_uses")})"""
    )
    by_number = {use["adjustment"]: use for use in uses}
    for number, adjustment in enumerate(request.config.adjust):
        use = by_number.get(number)
        for doubt in [*_of_its_jobs(adjustment, use), *_of_its_values(adjustment, use)] if use else ["matches no job"]:
            yield f"[[adjust]] number {number + 1}, for {shortened(adjustment.title, 200)}, {doubt}."


def _of_its_jobs(adjustment: Adjustment, use: Mapping[str, Any]) -> Iterator[str]:
    jobs, runs = adjustment.jobs, as_globs(adjustment.run or ())
    ids = {*use["job_ids"], *map(job_number, use["job_ids"])}
    if unmatched := [*_unmatched(jobs, ids), *_unmatched(runs, set(use["run_ids"]))]:
        yield f"matches no job with {shortened(', '.join(unmatched), 200)}"
    if use["has_namesakes"] and adjustment.is_by_id:
        yield "changes several jobs that have the same id; add `cluster`, `before` or `run`"
    elif use["has_several_runs"] and adjustment.hours is not None:
        yield "gives its hours to each run of a job; name one with `run`"
    if adjustment.count and not runs and (whole := {*jobs} & {*use["heterogeneous_jobs"]}):
        yield f"gives its count to each component of job {min(whole)}; name those that are meant, as in {min(whole)}+0"


def _unmatched(globs: Sequence[str], names: set[str]) -> list[str]:
    return [glob for glob in globs if glob not in names and not any(fits(name, glob) for name in names)]


def _of_its_values(adjustment: Adjustment, use: Mapping[str, Any]) -> Iterator[str]:
    for key in "hours", "count":
        if (first := use[f"{key}_set_by"]) is not None:
            yield f"has no say in the {key}, since number {first + 1} comes first; move it up"
    if use["exceeds_total"]:
        yield "leaves a job with more of its types than the total that is adjusted"
    if use["held_instead"]:
        yield f"names {adjustment.entry}, which is not among the records; its job has {use['held_instead']}"


def stored_jobs_named(db: Database, store: Store, adjustments: Sequence[Adjustment]) -> str:
    """A SELECT of the stored runs, of no more days than can hold one that is adjusted."""
    jobs = [job for adjustment in adjustments for job in adjustment.jobs or ("*",)]
    numbers = list(map(job_number, jobs))
    days = store.days_with_jobs(list(map(int, numbers))) if all(map(str.isdecimal, numbers)) else None
    return f"from {store.scan(db, 'jobs', days)}"
