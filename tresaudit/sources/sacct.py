"""Runs sacct so that nothing is hidden, cut or rounded."""

import os
import secrets
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pyarrow as pa
import pyarrow.compute as pc

from tresaudit.common import progress
from tresaudit.common.programs import Unavailable, slurm_environment
from tresaudit.common.text import shortened
from tresaudit.errors import TresauditError
from tresaudit.slurm.job_id import job_number
from tresaudit.slurm.releases import purges_by_submit
from tresaudit.slurm.times import EPOCH_FORMAT
from tresaudit.sources.listing import Listing, Purge
from tresaudit.sources.retention import JobsLeft
from tresaudit.sources.sacct_site import ask_site
from tresaudit.sources.sacctmgr.events import EVENT
from tresaudit.sources.sacctmgr.kind import Kind, Row, Windows
from tresaudit.sources.sacctmgr.text import ask_live
from tresaudit.sources.sacctmgr.unread import unread_of_live_listing
from tresaudit.sources.selection import Selection
from tresaudit.sources.text import TextOptions, read_stream

FIELDS = (
    *("JobID", "JobIDRaw", "DBIndex", "Cluster", "State", "Submit", "Eligible", "Start", "End", "ElapsedRaw"),
    *("Suspended", "TimelimitRaw", "NNodes", "NodeList", "NTasks", "ReqTRES", "AllocTRES", "User", "Account"),
    *("TotalCPU", "TRESUsageInTot", "TRESUsageInMax", "ConsumedEnergyRaw"),
    *("Partition", "QOS", "Reservation", "ExitCode", "WCKey", "JobName", "Constraints", "Comment", "SubmitLine"),
)
_IDS_IN_A_CALL = 1000
_POLL_S = 1.0
_UNFINISHED = ("PENDING", "RUNNING", "SUSPENDED")


class Sacct:
    def __init__(self, timeout_s: float, slice_hours: float) -> None:
        if not shutil.which("sacct"):
            raise TresauditError("sacct is not on PATH; give a file of its output or --db, or try `tresaudit demo`")
        self._timeout_s, self._slice = timeout_s, timedelta(hours=slice_hours)
        self._site = ask_site(timeout_s)
        self._fields = [field for field in FIELDS if not self._site.fields or field.lower() in self._site.fields]
        # No job can hold a delimiter that did not exist when it was submitted.
        self._text = TextOptions(ZoneInfo("UTC"), delimiter=f"<{secrets.token_hex(6)}>", time_format=EPOCH_FORMAT)
        self._lines = 0

    def read(self, selection: Selection, now: datetime, wait_s: float | None = None) -> Listing:
        known = self._site.clusters
        if unknown := [cluster for cluster in selection.clusters if known and cluster not in known]:
            raise TresauditError(f"slurmdbd has no cluster {unknown[0]!r}; it has {', '.join(known)}")
        listing = Listing("sacct", "sacct", slurm_version=self._site.version, hidden=self._site.hidden)
        if wait_s is not None:
            self._wait(selection, wait_s)
            now = datetime.now(UTC).replace(microsecond=0)
        listing.observed_at = now
        # Without the clusters' names, all are read in one window that suits the one that is furthest behind.
        behind = min(selection.resume_at, key=selection.resume_at.__getitem__, default="")
        listing.windows = {name: selection.window(name or behind, now) for name in selection.clusters or known or [""]}
        listing.batches = self._batches(listing, selection)
        listing.ask_for = lambda kind: self._ask_sacctmgr(kind, listing.windows)
        return listing

    def _ask_sacctmgr(self, kind: Kind, windows: Windows) -> list[Row] | Unavailable:
        rows = ask_live(kind, windows, self._timeout_s)
        if kind is not EVENT or isinstance(rows, Unavailable):
            return rows
        kept = self._site.event_retention
        limit = kept.limit(datetime.now(UTC)).astimezone(UTC) if kept else None
        return [*rows, *unread_of_live_listing(rows, windows, limit)]

    def _batches(self, listing: Listing, selection: Selection) -> Iterator[pa.RecordBatch]:
        seen: set[str] = set()
        retention = None if selection.jobs else self._site.retention
        left: dict[str, JobsLeft] = defaultdict(JobsLeft)
        for cluster, (start, end) in list(listing.windows.items()):
            scope = [f"--clusters={cluster}" if cluster else "--allclusters", *_filters(selection)]
            names = [cluster] if cluster else {*selection.unfinished, *selection.revisited}
            again = {str(job) for name in names for job in selection.ids_to_read_again(name)}
            if selection.jobs:
                # With -j there is no need of a window, which would only cut steps.
                batches = self._by_id(listing, scope, selection.jobs)
            else:
                batches = self._window(listing, scope, start, end, again)
            for batch in batches:
                seen.update(pc.unique(batch["cluster"]).drop_null().to_pylist())
                if retention:
                    left[cluster].add(batch)
                yield batch
        if window := listing.windows.pop("", None):
            listing.windows = dict.fromkeys(seen | set(selection.resume_at), window)
        if retention:
            by_submit = purges_by_submit(self._site.version)
            for cluster, window in listing.windows.items():
                for period in retention.purged(datetime.now(UTC), window, left.get(cluster, left[""]), by_submit):
                    listing.note_purge(Purge(cluster, *period))

    def _window(
        self, listing: Listing, scope: list[str], start: datetime, end: datetime, again: set[str]
    ) -> Iterator[pa.RecordBatch]:
        slices = [start + self._slice * index for index in range(-((start - end) // self._slice))]
        with progress.task("Asking sacct", len(slices)) as report:
            for done, first in enumerate(slices):
                window = [f"--starttime={_moment(first)}", f"--endtime={_moment(min(first + self._slice, end))}"]
                for batch in self._call(listing, [*scope, *window]):
                    jobs = batch.filter(batch["step"].is_null())
                    again.update(
                        map(
                            str,
                            jobs.filter(_reaches_past_window(jobs, start, end))["job_id_raw"].drop_null().to_pylist(),
                        )
                    )
                    yield batch
                report(done + 1)
        if listing.observed_at and end < listing.observed_at:
            again |= self._ids_running_at(scope, end)
        yield from self._by_id(listing, scope, sorted(again))

    def _ids_running_at(self, scope: list[str], moment: datetime) -> set[str]:
        """A window selects by Eligible, which a later resize can have moved past it. A state selects by Start."""
        window = [f"--starttime={_moment(moment - timedelta(seconds=1))}", f"--endtime={_moment(moment)}"]
        batches = self._call(Listing("sacct", "sacct"), [*scope, "--allocations", "--state=RUNNING", *window])
        return {str(job) for batch in batches for job in batch["job_id_raw"].drop_null().to_pylist()}

    def _by_id(self, listing: Listing, scope: list[str], jobs: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for first in range(0, len(jobs), _IDS_IN_A_CALL):
            yield from self._call(listing, [*scope, f"--jobs={','.join(jobs[first : first + _IDS_IN_A_CALL])}"])

    def _wait(self, selection: Selection, wait_s: float) -> None:
        deadline = time.monotonic() + wait_s
        scope = [f"--clusters={','.join(selection.clusters)}" if selection.clusters else "--allclusters"]
        while True:
            batches = self._by_id(Listing("sacct", "sacct"), scope, selection.jobs)
            rows = [row for batch in batches for row in batch.to_pylist()]
            if not (lacking := next(filter(None, (_reason_to_wait(job, rows) for job in selection.jobs)), None)):
                return
            if time.monotonic() > deadline:
                raise TresauditError(f"{lacking} after {wait_s:g} s; give --wait more time, or audit it later with -j")
            time.sleep(_POLL_S)

    def _call(self, listing: Listing, arguments: list[str]) -> Iterator[pa.RecordBatch]:
        """Nothing is read until sacct has succeeded, because it prints its header before it fails."""
        command = ["sacct", "--allusers", "--duplicates", "--parsable", "--noconvert"]
        command += [f"--delimiter={self._text.delimiter}", f"--format={','.join(self._fields)}", *arguments]
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n") as output:
            try:
                done = subprocess.run(
                    command,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    env=slurm_environment(),
                    timeout=self._timeout_s,
                )
            except subprocess.TimeoutExpired as error:
                remedy = "raise --timeout, or lower source.slice_hours"
                raise TresauditError(f"sacct gave no answer in {self._timeout_s:g} s; {remedy}") from error
            said = done.stderr.decode(errors="replace").strip().splitlines()
            if done.returncode or not os.fstat(output.fileno()).st_size:
                cause = shortened("; ".join(said[-2:]) or f"status {done.returncode}", 300)
                raise TresauditError(f"sacct failed ({cause}); {self._remedy(' '.join(said))}")
            listing.notes += [note for line in said[:3] if (note := f"sacct said: {line}") not in listing.notes]
            output.seek(0)
            for batch in read_stream(output, listing, self._text, self._lines):
                self._lines = batch["line"][-1].as_py() if len(batch) else self._lines
                yield batch

    def _remedy(self, said: str) -> str:
        shorter = f"set source.slice_hours, now {self._slice / timedelta(hours=1):g}, lower"
        if "Too wide of a date range" in said:
            return (
                f"slurmdbd's MaxQueryTimeRange limits this user's queries: {shorter} than it, "
                "or run: sacctmgr modify user NAME set AdminLevel=Operator"
            )
        if "result exceeds size limit" in said:
            return f"slurmdbd cannot send so many records at once: {shorter}"
        return "check that slurmdbd is up and that `sacct -a` works"


def _filters(selection: Selection) -> list[str]:
    accounts = () if selection.with_sub_accounts else selection.accounts
    lists = {"user": selection.users, "accounts": accounts, "partition": selection.partitions}
    return [f"--{option}={','.join(values)}" for option, values in lists.items() if values]


def _moment(moment: datetime) -> str:
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%S")


def _reaches_past_window(jobs: pa.RecordBatch, start: datetime, end: datetime) -> pa.Array:
    """The window may have cut the steps of these jobs, or their records from before a resize."""
    began_before = pc.or_kleene(pc.less_equal(jobs["start_time"], start), pc.equal(jobs["state"], "RESIZING"))
    ends_after = pc.and_(jobs["start_time"].is_valid(), pc.greater_equal(jobs["end_time"].fill_null(end), end))
    return pc.or_kleene(began_before, ends_after)


def _reason_to_wait(job: str, rows: list[dict[str, object]]) -> str | None:
    own = [row for row in rows if job in (row["job_id"], str(row["job_id_raw"]), job_number(str(row["job_id"])))]
    if not own:
        return f"job {job} is not in the accounting"
    if any(row["state"] in _UNFINISHED for row in own):
        return f"job {job} has not ended"
    if any(row["step"] is None and not row["req_tres_text"] for row in own):
        return f"the ReqTRES of job {job} has not arrived"
    return None
