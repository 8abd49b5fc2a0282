"""An [[adjust]] beats every witness, so a slip in one would change a bill unnoticed."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tresaudit.common import resources
from tresaudit.common.text import shortened
from tresaudit.ledger.adjusting import runs_with_adjustments
from tresaudit.loading.request import Request
from tresaudit.site.adjustments import Adjustment
from tresaudit.site.globs import as_globs
from tresaudit.site.selectors import Selectors, matches
from tresaudit.slurm.job_id import job_number
from tresaudit.store import Store
from tresaudit.workspace import Database


def warn_of_doubtful_adjustments(db: Database, every_job: str, request: Request) -> None:
    for doubt in doubtful_adjustments(db, every_job, request):
        warnings.warn(doubt, stacklevel=1)


def doubtful_adjustments(db: Database, every_job: str, request: Request) -> Iterator[str]:
    """A sentence for each way in which one probably does not do what it was written for."""
    db.build("with_earlier_jobs")
    selecting = f"""with every_job as not materialized ({every_job}),
        selected as materialized ({runs_with_adjustments(db, "from every_job", request, anonymize=True)})"""
    uses = {use["adjustment"]: use for use in db.rows(f"{selecting} from ({resources.sql('ledger/adjustment_uses')})")}
    unmatched = _unmatched_ids(db, selecting, request.config.adjust)
    for number, adjustment in enumerate(request.config.adjust):
        doubts = ["matches no job"]
        if use := uses.get(number):
            doubts = [*_of_its_jobs(adjustment, use, unmatched[number]), *_of_its_values(adjustment, use)]
        for doubt in doubts:
            yield f"[[adjust]] number {number + 1}, for {shortened(adjustment.title, 200)}, {doubt}."


def _unmatched_ids(db: Database, selecting: str, adjustments: Sequence[Adjustment]) -> dict[int, list[str]]:
    """By adjustment, of those that list several."""
    tests: dict[tuple[int, str], str] = {}
    for number, adjustment in enumerate(adjustments):
        if len(adjustment.jobs) > 1:
            tests |= {(number, job): Selectors(job=job).sql() for job in adjustment.jobs}
        if len(runs := as_globs(adjustment.run or ())) > 1:
            tests |= {(number, run): matches(("run_id",), (run,)) for run in runs}
    has_each = ", ".join(f"bool_or(adjustment = {number} and {test})" for (number, _), test in tests.items())
    found = db.value(f"{selecting} select [{has_each}] from selected") if tests else []
    unmatched: dict[int, list[str]] = defaultdict(list)
    for (number, listed), is_found in zip(tests, found, strict=True):
        unmatched[number] += [] if is_found else [listed]
    return unmatched


def _of_its_jobs(adjustment: Adjustment, use: Mapping[str, Any], unmatched: Sequence[str]) -> Iterator[str]:
    if unmatched:
        yield f"matches no job with {shortened(', '.join(unmatched), 200)}"
    if use["has_namesakes"] and adjustment.is_by_id:
        yield "changes several jobs that have the same id; add `cluster`, `before` or `run`"
    elif use["has_several_runs"] and adjustment.hours is not None:
        yield "gives its hours to each run of a job; name one with `run`"
    if adjustment.count and not adjustment.run and (whole := {*adjustment.jobs} & {*use["heterogeneous_jobs"]}):
        yield f"gives its count to each component of job {min(whole)}; name those that are meant, as in {min(whole)}+0"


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
