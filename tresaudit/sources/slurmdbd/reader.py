"""Lists jobs with all their steps, a page at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit.common import progress
from tresaudit.slurm.job_id import job_number
from tresaudit.sources.listing import Listing
from tresaudit.sources.sacctmgr.kind import Kind, Row
from tresaudit.sources.selection import Selection
from tresaudit.sources.slurmdbd.clusters import Cluster, denied_clusters, find_clusters
from tresaudit.sources.slurmdbd.convert import Page
from tresaudit.sources.slurmdbd.keys import Keys, keys_in_period, keys_of_ids
from tresaudit.sources.slurmdbd.login import Login
from tresaudit.sources.slurmdbd.notation import TresNames
from tresaudit.sources.slurmdbd.packed import JOB_FIELDS, STEP_FIELDS, USAGE_FIELDS, Packed, Rows, fetch_packed
from tresaudit.sources.slurmdbd.purges import find_purges
from tresaudit.sources.slurmdbd.server import Server, connected
from tresaudit.sources.slurmdbd.transactions import read_transactions

JOBS_IN_A_PAGE = 20_000


def read_tables(login: Login, timeout_s: float, selection: Selection, now: datetime) -> Listing:
    """Connects when the batches are asked for."""
    listing = Listing("db", login.name, observed_at=now)

    def batches() -> Iterator[pa.RecordBatch]:
        with connected(login, timeout_s) as server:
            reader = _Reader(server, listing, now)
            clusters = find_clusters(server, selection.clusters)
            if not selection.clusters:
                listing.denied_clusters = denied_clusters(server)
            for cluster in clusters:
                yield from reader.read(cluster, selection)
            read_transactions(server, clusters, listing)

    def ask_for(kind: Kind) -> list[Row]:
        with connected(login, timeout_s) as server:
            return list(kind.from_database(server, find_clusters(server, selection.clusters), listing.windows))

    listing.batches, listing.ask_for = batches(), ask_for
    return listing


def tres_names(server: Server) -> dict[int, str]:
    return {number: name.decode(errors="replace") for number, name in server.rows("tres")}


class _Reader:
    def __init__(self, server: Server, listing: Listing, now: datetime) -> None:
        self._server, self._listing, self._now = server, listing, now
        self._tres = TresNames({})
        self._lines = 0

    def read(self, cluster: Cluster, selection: Selection) -> Iterator[pa.RecordBatch]:
        name, server = cluster.name.lower(), self._server
        start, end = selection.window(name, self._now)
        if selection.jobs:
            numbers = [int(job_number(job)) for job in selection.jobs]
            keys = keys_of_ids(server, cluster, numbers, ("id_job", "id_array_job", "het_job_id"))
        else:
            keys = keys_in_period(server, cluster, max(int(start.timestamp()), 1), max(int(end.timestamp()), 1))
        again = selection.ids_to_read_again(name)
        if cluster.is_dropped:
            self._listing.deleted_clusters.add(name)
        if cluster.is_dropped and not len(keys) and not again and not selection.clusters:
            ((_, next_end),) = server.rows("ends_around", moment=int(end.timestamp()), **cluster.tables)
            if not next_end:  # Otherwise it was only idle.
                return
        self._listing.windows[name] = start, end
        if not selection.jobs:
            for purge in find_purges(server, cluster, start, end, self._now):
                self._listing.note_purge(purge)
        if cluster.release and not cluster.is_dropped:
            self._listing.slurm_version = max(cluster.release, self._listing.slurm_version or "")
        for batch in self._pages(cluster, keys):
            again.update(_perhaps_with_other_records(batch, start))
            yield batch
        yield from self._pages(cluster, np.setdiff1d(keys_of_ids(server, cluster, again), keys, assume_unique=True))

    def _pages(self, cluster: Cluster, keys: Keys) -> Iterator[pa.RecordBatch]:
        """The server prepares each page while the one before is worked on."""
        fetched = _fetch_pages(self._server, cluster, keys)
        with progress.task(f"Reading {cluster.name}", len(keys)) as report, ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(next, fetched, None)
            while arrived := coming.result():
                coming = ahead.submit(next, fetched, None)
                done, jobs, steps, names = arrived
                if names != self._tres.names:
                    self._tres = TresNames(names)
                rows = Packed(jobs, JOB_FIELDS), Packed(steps, STEP_FIELDS)
                page = Page(cluster, *rows, self._tres, int(self._now.timestamp()), self._lines)
                self._listing.problems += page.problems
                self._lines += len(page.batch)
                yield page.batch
                report(done)


def _fetch_pages(server: Server, cluster: Cluster, keys: Keys) -> Iterator[tuple[int, Rows, Rows, dict[int, str]]]:
    """For each page: the number of keys done, its jobs, their steps and the TRES names, all read at one moment."""
    of_jobs = {
        name: f"j.`{name}`" if name in cluster.job_columns else "null" for name in ("submit_line", "constraints")
    }
    of_steps = {"submit_line": "submit_line" if "submit_line" in cluster.step_columns else "null"}
    of_steps["usage"] = ", ".join(name if name in cluster.step_columns else "''" for name in USAGE_FIELDS)
    done, size = 0, JOBS_IN_A_PAGE
    # MariaDB scans the whole table for a list that has both signed and unsigned numbers.
    signed = int(np.searchsorted(keys, np.uint64(2**63)))
    while done < len(keys):
        wanted = keys[done : min(done + size, signed if done < signed else len(keys))].tolist()
        with server.snapshot():
            steps = fetch_packed(server, "steps", wanted, **of_steps, **cluster.tables)
            jobs = steps and fetch_packed(server, "jobs", wanted, **of_jobs, **cluster.tables)
            names = tres_names(server)
        if jobs and steps:
            done, size = done + len(wanted), min(size + size // 2 + 1, JOBS_IN_A_PAGE)
            yield done, jobs, steps, names
        else:
            size = max(len(wanted) // 4, 1)


def _perhaps_with_other_records(batch: pa.RecordBatch, start: datetime) -> list[int]:
    """Outside the period. One that a resize opened starts as it is submitted, and an open one may have lost its end."""
    submitted = batch["submit_time"]
    opened_before = pc.and_(pc.less_equal(submitted, start), pc.less_equal(batch["start_time"], submitted))
    is_closed = pc.and_(pc.equal(batch["state"], "RESIZING"), submitted.is_valid())
    is_open = pc.and_(pc.and_(batch["start_time"].is_valid(), batch["end_time"].is_null()), submitted.is_valid())
    return list(batch["job_id_raw"].filter(reduce(pc.or_kleene, [opened_before, is_closed, is_open])).to_pylist())
