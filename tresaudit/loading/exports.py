"""What a file lacks because of the options that sacct was given, as far as its records show it."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from tresaudit.common import resources
from tresaudit.common.text import counted
from tresaudit.loading.conditions import filters_sql, period_sql
from tresaudit.loading.flaws import CUT_SUSPENSIONS, RUNS_LEFT_OUT
from tresaudit.sources.listing import Listing
from tresaudit.sources.selection import Selection
from tresaudit.workspace import Database

_STILL_SUSPENDED = """select count(*) from job_rows
    where state = 'SUSPENDED' and job_id in (select unnest($jobs::varchar[]))"""


def cut_suspensions(db: Database) -> list[str]:
    """The suspended jobs of the listing that was read last, if -T has cut it."""
    return db.column("select job_id from job_rows join truncated using (listing) where state = 'SUSPENDED'")


def doubt_cut_suspensions(db: Database, listing: Listing, suspended: list[str]) -> None:
    """After the merge, since another reading may have seen these jobs resumed."""
    if suspended and (jobs := db.value(_STILL_SUSPENDED, jobs=suspended)):
        listing.flaws.add(CUT_SUSPENSIONS)
        listing.doubt(
            f"{listing.name} was exported with -T while it had {counted(jobs, 'suspended job')}. sacct then counts "
            "the suspension as time run, so totals may be too high; export it again without -T."
        )


def part_runs_of_repeated_hour(db: Database, listings: Sequence[Listing], zone: ZoneInfo) -> None:
    """Gives them an id each, and tells of those that cannot be told apart."""
    db.run("load/repeated_hour", zone=zone.key)
    for found in db.rows(resources.sql("load/runs_alike_in_repeated_hour"), zone=zone.key):
        listing = listings[found["listing"]]
        listing.doubt(
            f"{listing.name} lists {counted(found['runs'], 'run')} twice in the hour that autumn repeats, such as one "
            f"of job {found['example']}. Each counts once, so totals may be too low; export it with DBIndex."
        )


def doubt_runs_left_out(db: Database, listings: Sequence[Listing], selection: Selection) -> None:
    if db.value("select count(*) from job_rows") < 3:  # It takes a job between two others to show it.
        return
    telling = [number for number, listing in enumerate(listings) if not listing.has_only_raw_ids]
    db.create_view(
        "runs_after_period",
        f"select run from job_rows where not ({period_sql(None, selection.end)}) and {filters_sql(selection)}",
    )
    for found in db.rows(resources.sql("load/runs_left_out"), listings=telling, period_end=selection.end):
        if db.value(resources.sql("load/has_shuffled_ids"), listing=found["listing"]):
            continue
        listing = listings[found["listing"]]
        listing.flaws.add(RUNS_LEFT_OUT)
        listing.doubt(
            f"{listing.name} seems to lack the earlier runs of {counted(found['jobs'], 'requeued job')}, such as "
            f"{found['example']}, so totals may be too low; export it with -D, and without -s."
        )
