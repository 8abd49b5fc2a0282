"""Lists jobs with all their steps, a page at a time."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit import progress
from tresaudit.sources.listing import Listing
from tresaudit.sources.selection import Selection
from tresaudit.sources.slurmdbd.clusters import Cluster, find_clusters
from tresaudit.sources.slurmdbd.convert import Page
from tresaudit.sources.slurmdbd.keys import Keys, keys_in_period, keys_of_ids
from tresaudit.sources.slurmdbd.login import Login
from tresaudit.sources.slurmdbd.notation import TresNames
from tresaudit.sources.slurmdbd.packed import JOB_FIELDS, SEPARATOR_SQL, STEP_FIELDS, Packed, key_of
from tresaudit.sources.slurmdbd.server import Server, connected

JOBS_IN_A_PAGE = 15_000
STEPS_IN_A_PAGE = 100_000


def read_tables(login: Login, timeout_s: float, selection: Selection, now: datetime) -> Listing:
    """Connects when the batches are asked for."""
    listing = Listing("db", login.name, observed_at=now)

    def batches() -> Iterator[pa.RecordBatch]:
        with connected(login, timeout_s) as server:
            reader = _Reader(server, listing, now)
            for cluster in find_clusters(server, selection.clusters):
                yield from reader.read(cluster, selection)

    listing.batches = batches()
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
            numbers = [int(re.split("[_+]", job)[0]) for job in selection.jobs]
            keys = keys_of_ids(server, cluster, numbers, ("id_job", "id_array_job", "het_job_id"))
        else:
            keys = keys_in_period(server, cluster, max(int(start.timestamp()), 1), max(int(end.timestamp()), 1))
        again = set(selection.unfinished.get(name, ()))
        if cluster.is_dropped and not len(keys) and not again and not selection.clusters:
            return
        self._listing.windows[name] = start, end
        if cluster.release and not cluster.is_dropped:
            self._listing.slurm_version = max(cluster.release, self._listing.slurm_version or "")
        for batch in self._pages(cluster, keys):
            again.update(_perhaps_resized(batch, start))
            yield batch
        yield from self._pages(cluster, np.setdiff1d(keys_of_ids(server, cluster, again), keys, assume_unique=True))

    def _pages(self, cluster: Cluster, keys: Keys) -> Iterator[pa.RecordBatch]:
        done, size = 0, JOBS_IN_A_PAGE
        with progress.task(f"Reading {cluster.name}", len(keys)) as report:
            while done < len(keys):
                wanted = keys[done : done + size].tolist()
                with self._server.snapshot():
                    steps, count = self._steps(cluster, wanted)
                    jobs = self._jobs(cluster, wanted[:count])
                    if (names := tres_names(self._server)) != self._tres.names:
                        self._tres = TresNames(names)
                rows = Packed(jobs, JOB_FIELDS), Packed(steps, STEP_FIELDS)
                page = Page(cluster, *rows, self._tres, int(self._now.timestamp()), self._lines)
                self._listing.problems += page.problems
                self._lines += len(page.batch)
                yield page.batch
                done, size = done + count, min(count * 2, JOBS_IN_A_PAGE)
                report(done)

    def _steps(self, cluster: Cluster, keys: list[int]) -> tuple[Sequence[bytes], int]:
        """The steps of as many of the first jobs as fit a page, at least one; and how many jobs that is."""
        parts = {"submit_line": "submit_line" if "submit_line" in cluster.step_columns else "null", **cluster.tables}
        rows = self._packed("steps", keys, limit=STEPS_IN_A_PAGE, **parts)
        if len(rows) < STEPS_IN_A_PAGE:
            return rows, len(keys)
        cut = key_of(rows[-1])
        if cut == keys[0]:
            return self._packed("steps", keys[:1], limit=2**32, **parts), 1
        return rows[: bisect_left(rows, cut, key=key_of)], keys.index(cut)

    def _jobs(self, cluster: Cluster, keys: list[int]) -> Sequence[bytes]:
        parts = {
            name: f"j.`{name}`" if name in cluster.job_columns else "null" for name in ("submit_line", "constraints")
        }
        return self._packed("jobs", keys, **parts, **cluster.tables)

    def _packed(self, query: str, keys: list[int], **parts: object) -> Sequence[bytes]:
        return self._server.column(query, keys=",".join(map(str, keys)), separator=SEPARATOR_SQL, **parts)


def _perhaps_resized(batch: pa.RecordBatch, start: datetime) -> list[int]:
    """Jobs that can have other records outside the period. One that a resize opened starts as it is submitted."""
    submitted = batch["submit_time"]
    opened_before = pc.and_(pc.less_equal(submitted, start), pc.less_equal(batch["start_time"], submitted))
    is_closed = pc.and_(pc.equal(batch["state"], "RESIZING"), submitted.is_valid())
    return list(batch["job_id_raw"].filter(pc.or_kleene(opened_before, is_closed)).to_pylist())
