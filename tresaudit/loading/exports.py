"""What a file lacks because of the options that sacct was given, as far as its records show it."""

from collections.abc import Sequence

from tresaudit.common import resources
from tresaudit.common.text import counted
from tresaudit.loading.flaws import CUT_SUSPENSIONS, RUNS_LEFT_OUT
from tresaudit.sources.listing import Listing
from tresaudit.workspace import Database


def doubt_cut_suspensions(db: Database, listing: Listing) -> None:
    """For the listing that was read last, before its rows are merged with others."""
    if jobs := db.value("select count(*) from job_rows join truncated using (listing) where state = 'SUSPENDED'"):
        listing.flaws.add(CUT_SUSPENSIONS)
        listing.doubt(
            f"{listing.name} was exported with -T while it had {counted(jobs, 'suspended job')}. sacct then counts "
            "the suspension as time run, so totals may be too high; export it again without -T."
        )


def doubt_runs_left_out(db: Database, listings: Sequence[Listing]) -> None:
    if db.value("select count(*) from job_rows") < 3:  # It takes a job between two others to show it.
        return
    telling = [number for number, listing in enumerate(listings) if not listing.has_only_raw_ids]
    for found in db.rows(resources.sql("load/runs_left_out"), listings=telling):
        if db.value(resources.sql("load/has_shuffled_ids"), listing=found["listing"]):
            continue
        listing = listings[found["listing"]]
        listing.flaws.add(RUNS_LEFT_OUT)
        listing.doubt(
            f"{listing.name} seems to lack the earlier runs of {counted(found['jobs'], 'requeued job')}, such as "
            f"{found['example']}, so totals may be too low; export it with -D, and without -s."
        )
