"""Puts observations into the working tables."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit.common import resources
from tresaudit.errors import TresauditError
from tresaudit.loading.distinct import NodeListNumbering, TresNumbering
from tresaudit.loading.future import latest_credible
from tresaudit.loading.working import STEP_IDENTITY, create_tables
from tresaudit.schema.declaring import NUMBER, TIME, Origin
from tresaudit.schema.tables import JOBS, STEPS
from tresaudit.sources.listing import TRAITS, Listing, Traits
from tresaudit.workspace import Database

_LINES_IN_A_LISTING = 1 << 40
_BYTES_INSERTED_AT_ONCE = 32 << 20
# The batches on their way into DuckDB lie outside its limit, so a lower limit makes them smaller.
_BATCHES_IN_THE_LIMIT = 28
# A commit of few rows copies them again, and until it is made DuckDB holds on to the batches.
_BATCHES_IN_A_TRANSACTION = 4
_SET_OF_TEXT = {"req_tres_text": "req_set", "alloc_tres_text": "alloc_set"}
_NUMBERS = ["seq", "alloc_set", "node_set"]
_OF_JOBS = [*JOBS.names(Origin.SOURCE), *_NUMBERS, "req_set"]
_OF_STEPS = [*STEPS.names(Origin.SOURCE), *_NUMBERS, *STEP_IDENTITY]
_USAGE = [column.name for column in STEPS.columns if column.type == NUMBER]
_READ_ON_INSERT = ("seq", "cluster", "job_id", "job_id_raw", "submit_time")
_PART = pa.schema({"first_seq": "int64", "read_at": TIME})
_PROBLEM = pa.schema({"line": "int64", "rejected": "bool", "reason": "string", "id": "string", "text": "string"})


class Ingestion:
    def __init__(self, db: Database, as_of: datetime | None = None) -> None:
        self._db, self._as_of = db, as_of
        self.tres, self.node_lists = TresNumbering(), NodeListNumbering(db)
        self.rows_read = 0

    @property
    def latest_credible(self) -> datetime:
        """Read from the clock each time, since a long export may still be arriving through a pipe."""
        return latest_credible(self._as_of)

    def add(self, number: int, listing: Listing) -> None:
        # On several threads DuckDB copies each batch twice, and the reader needs the cores.
        self._db.lend_threads(self._db.threads)
        size = min(_BYTES_INSERTED_AT_ONCE, (self._db.memory_mib << 20) // _BATCHES_IN_THE_LIMIT)
        with ThreadPoolExecutor(1) as inserter:  # One batch is inserted while the next is read.
            inserted: Future[pa.Table | None] = inserter.submit(self._begin, number)
            for count, batch in enumerate(_gathered(listing.batches, size), 1):
                self.rows_read += len(batch)
                inserted = inserter.submit(self._add_batch, number, listing, batch, inserted.result(), count)
            inserted.result()
            inserter.submit(self._db.execute, "commit").result()
        self._db.expect_rows(self.rows_read)
        self._db.lend_threads(0)
        if listing.may_be_of_a_spreadsheet:
            self._refuse_ids_made_numbers(number, listing)
        self._db.run(
            "load/listing",
            listing=number,
            name=listing.name,
            source=listing.kind,
            observed_at=listing.observed_at,
            latest_credible=self.latest_credible,
        )
        self._db.run("load/truncation", listing=number)
        self._db.run("load/observed", listing=number)
        if listing.later_exports:
            lines = [0, *listing.later_exports, _LINES_IN_A_LISTING]
            self._db.run("load/export_edges", listing=number, seqs=[number * _LINES_IN_A_LISTING + n for n in lines])
        if listing.purges:
            self._db.insert("purged_periods", pa.Table.from_pylist([purge._asdict() for purge in listing.purges]))
        if listing.read_later:
            parts = [(number * _LINES_IN_A_LISTING + line, time) for line, time in listing.read_later.items()]
            self._db.create_from_rows("listing_parts", _PART, parts)
            self._db.run("load/read_later", listing=number)
        if listing.problems:
            self._add_problems(number, listing)

    def _refuse_ids_made_numbers(self, number: int, listing: Listing) -> None:
        no_tres = self.tres.texts.index("") if "" in self.tres.texts else -1
        for row in self._db.rows(resources.sql("load/step_made_a_job"), listing=number, no_tres=no_tres):
            job, line = row["job_id"], row["seq"] % _LINES_IN_A_LISTING
            raise TresauditError(
                f"{listing.name}, line {line}: a spreadsheet has made the number {job} of step {job}.0; "
                "import JobID as text, or use sacct's own output"
            )

    def _add_problems(self, number: int, listing: Listing) -> None:
        self._db.using(
            pa.Table.from_pylist([problem._asdict() for problem in listing.problems], _PROBLEM),
            """insert into problems select $listing, $first + line, $name, line, rejected, reason,
            split_part(id, '.', 1), nullif(lower(split_part(id, '.', 2)), ''), left(sha256(text), 8) from incoming""",
            listing=number,
            first=number * _LINES_IN_A_LISTING,
            name=listing.name,
        )

    def numbered(self, batch: pa.Table) -> pa.Table:
        """The batch with numbers in place of its TRES strings, and one for its node list."""
        texts = [name for name in _SET_OF_TEXT if name in batch.schema.names]
        for text, numbers in zip(texts, self.tres.number(*batch.select(texts).columns), strict=True):
            batch = batch.append_column(_SET_OF_TEXT[text], numbers)
        return batch.drop_columns(texts).append_column("node_set", self.node_lists.number(batch["node_list"]))

    def _begin(self, number: int) -> None:
        if number == 0:  # Here, the tables are made while the first batch is read.
            create_tables(self._db)
            _create_trait_macros(self._db)
        self._db.execute("begin")

    def _add_batch(
        self, number: int, listing: Listing, batch: pa.Table, above: pa.Table | None, count: int
    ) -> pa.Table | None:
        """Returns the last job row so far, whose steps may go on in the next batch."""
        if not count % _BATCHES_IN_A_TRANSACTION:
            self._db.execute("commit; begin")
        batch = batch.append_column("seq", pc.add(batch["line"], number * _LINES_IN_A_LISTING)).drop_columns("line")
        batch = self.numbered(batch)
        is_job = batch["step"].is_null()
        jobs = batch.select(_OF_JOBS).filter(is_job)
        of_steps = [name for name in _OF_STEPS if name not in _USAGE or batch[name].null_count < len(batch)]
        steps = batch.rename_columns({"job_name": "step_name"}).select(of_steps).filter(pc.invert(is_job))
        constants = {"listing": number, "source": listing.kind}
        self._db.using(
            _without_empty_columns(jobs),
            """insert into job_rows by name
            select *, seq as run, $listing as listing, $source as source, true as was_read,
            run_id_of(cluster, job_id_raw, job_id, submit_time, seq) as run_id from incoming""",
            **constants,
        )
        candidates = jobs.select(["cluster", "job_id", "db_index", "seq"])
        candidates = candidates if above is None else pa.concat_tables([above, candidates])
        if len(steps):
            runs = _runs_of(steps, candidates)
            insert = "insert into {} by name select *, $listing as listing, $source as source from incoming"
            placed = steps.drop_columns(STEP_IDENTITY).append_column("run", runs)
            if runs.null_count:
                self._db.using(steps.filter(runs.is_null()), insert.format("loose_steps"), **constants)
                placed = placed.filter(runs.is_valid())
            self._db.using(_without_empty_columns(placed), insert.format("step_rows"), **constants)
            self._db.using(
                steps.select(["cluster", "start_time", "end_time"]),
                """insert into listed_steps
                select $listing, cluster, min(start_time), max(start_time), min(end_time)
                from incoming group by cluster""",
                listing=number,
            )
        return candidates.take([len(candidates) - 1]) if len(candidates) else None


def _create_trait_macros(db: Database) -> None:
    """A stored record keeps only the kind of its source."""
    for trait in Traits._fields:
        kinds = ", ".join(f"'{kind}'" for kind, traits in TRAITS.items() if getattr(traits, trait))
        db.execute(f"create or replace macro {trait}(source) as source in ({kinds})")


def _gathered(batches: Iterable[pa.RecordBatch], size: int) -> Iterator[pa.Table]:
    """Each statement has a fixed cost, and each batch numbers its distinct strings anew."""
    waiting: list[pa.RecordBatch] = []
    for batch in filter(len, batches):
        waiting.append(batch)
        if sum(each.nbytes for each in waiting) >= size:
            yield pa.Table.from_batches(waiting)
            waiting = []
    if waiting:
        yield pa.Table.from_batches(waiting)


def _without_empty_columns(rows: pa.Table) -> pa.Table:
    """DuckDB fills a column that is left out faster than it copies one of nulls."""
    empty = [name for name in rows.schema.names if rows[name].null_count == len(rows)]
    return rows.drop_columns([name for name in empty if name not in _READ_ON_INSERT])


def _runs_of(steps: pa.Table, jobs: pa.Table) -> pa.ChunkedArray:
    """For each step, the job row right above it, if that is its job."""
    position = np.searchsorted(jobs["seq"].to_numpy(), steps["seq"].to_numpy()) - 1
    above = jobs.take(pa.array(position, mask=position < 0))
    is_same = pc.equal(above["job_id"], steps["job_id"]).fill_null(False)
    for column in "cluster", "db_index":
        is_same = pc.and_(is_same, pc.equal(above[column], steps[column]).fill_null(True))
    return pc.if_else(is_same, above["seq"], None)
