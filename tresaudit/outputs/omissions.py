"""Warns of what a query's totals leave out."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

from tresaudit.common import resources
from tresaudit.common.text import counted, shortened
from tresaudit.errors import RowsMissing
from tresaudit.loading.coverage import warn_if_uncovered
from tresaudit.loading.request import Request
from tresaudit.report.occupancy import knows_capacity
from tresaudit.store import Store
from tresaudit.workspace import Database

_WITH_UNTYPED_GPUS = "select count(*) from corrected_jobs where gpus > sum_of(alloc_tres, 'gres/gpu:*')"
_LACKS_THE_TYPE = "select not bool_or(gpus_of_type(alloc_tres, gpus, $type) > 0) from corrected_jobs"
_WITHOUT_REQUEST = """select count(*) from jobs
    where alloc_tres is not null and req_tres is null and (elapsed_s > 0 or start_time < end_time)"""
_WITHOUT_WAIT = """select count(*) from jobs
    where elapsed_s > 0 and (start_time is null or coalesce(eligible_time, submit_time) is null)"""
_WITH_UNKNOWN_STAKE = """select count(distinct run_id) from findings anti join stakes using (run_id)
    where status in ('new', 'known') and severity <> 'info' and doubts is not null"""
_IS_NEVER_REQUESTED = """select count(req_tres) > 0
    and not bool_or(total_of(req_tres, full_tres_name($tres)) > 0) from jobs"""
_WITHOUT_CAPACITY = (
    "capacity is not known; read Slurm itself, or give its events to --sacctmgr, "
    "or describe every node that its partitions name or its jobs ran on"
)


def tell_of_incomplete_jobs(db: Database) -> None:
    (jobs,) = db.rows(resources.sql("report/incomplete"))
    _tell(jobs["without_times"], "job", "usage leaves out {} without times; add Start and End to sacct's --format")
    _tell(jobs["without_tres"], "job", "GPU and billing totals leave out {} without AllocTRES; export them with it")


def tell_of_gaps(db: Database, store: Store, request: Request) -> None:
    """Without a period a total is of what there is, but occupancy would take a gap for idle time."""
    selection = request.selection(request.now)
    if not (selection.start or selection.end):
        (told,) = db.rows(db.build_for("select min(from_time) as start, max(until_time) as end from occupancy_days"))
        warn_if_uncovered(store, replace(selection, **told), request)


def tell_of_named_query(db: Database, name: str, parameters: Mapping[str, object]) -> None:
    """Of one that comes with tresaudit."""

    def tell_of_runs(count: str, message: str) -> None:
        _tell(db.value(db.build_for(count)), "run", message)

    if name.startswith("usage-by-") and parameters.get("gpu_type"):
        tell_of_runs(_WITH_UNTYPED_GPUS, "gpu_type leaves out GPUs of no known type in {}; see usage-by-gpu-type")
        if db.value(_LACKS_THE_TYPE, type=(kind := str(parameters["gpu_type"]))):
            warnings.warn(f"no selected job has GPUs of type {shortened(kind)!r}; see usage-by-gpu-type", stacklevel=1)
    if name in ("requested-vs-allocated", "request-mismatches"):
        tell_of_runs(_WITHOUT_REQUEST, name + " leaves out {} without ReqTRES")
    if name == "waits":
        tell_of_runs(_WITHOUT_WAIT, "waits leaves out {} without Start, or without both Eligible and Submit")
    if name == "hours-at-stake":
        tell_of_runs(_WITH_UNKNOWN_STAKE, name + " leaves out {} in doubt by unknown hours; see `tresaudit findings`")
    if name.startswith("occupancy") and not knows_capacity(db):
        warnings.warn(_WITHOUT_CAPACITY, stacklevel=1)
    tres = str(parameters.get("tres", ""))
    if name == "request-mismatches" and ":" not in tres and set(tres) & set("*?["):
        warnings.warn(f"{shortened(tres)!r} adds up all that it matches, a total and its types alike", stacklevel=1)
    if name == "request-mismatches" and tres and db.value(_IS_NEVER_REQUESTED, tres=tres):
        warnings.warn(f"no selected job asked for {shortened(tres)!r}; spell it as ReqTRES does", stacklevel=1)


def _tell(count: int, noun: str, message: str) -> None:
    if count:
        warnings.warn(message.format(counted(count, noun)), RowsMissing, stacklevel=1)
