"""Writes the selected runs into the store, day by day."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit import progress, schema
from tresaudit.loading.load import Loaded
from tresaudit.store import UNKNOWN_DAY, Transaction
from tresaudit.text import identifier

_RUNS_FETCHED_AT_ONCE = 60_000
_MAPS = {"req_tres": "req_set", "alloc_tres": "alloc_set"}


def save_records(loaded: Loaded, transaction: Transaction) -> None:
    db = loaded.db
    db.execute("create table saved_runs as select run, run_id, day_of(submit_time) as day from job_rows where selected")
    adopted = db.table("from adopted_orphans")["run_id"].combine_chunks()
    sizes = {row["day"]: row["runs"] for row in db.rows("select day, count(*) as runs from saved_runs group by day")}
    if len(adopted):
        sizes.setdefault(UNKNOWN_DAY, 0)

    def save(table: str, day: str, rows: pa.Table, replaced: pa.Array) -> None:
        for name, numbers in _MAPS.items():
            if numbers in rows.column_names:
                rows = rows.append_column(name, loaded.tres_maps.take(rows[numbers].combine_chunks()))
        rows = rows.select(schema.TABLES[table].names).cast(schema.TABLES[table])
        kept = transaction.store.read(table, day)
        if len(kept):
            rows = pa.concat_tables([kept.filter(pc.invert(pc.is_in(kept["run_id"], replaced))), rows])
        transaction.put(table, day, rows)

    with ThreadPoolExecutor(pa.cpu_count()) as pool, progress.task("Storing", len(sizes)) as report:
        done = 0
        writes: list[Future[None]] = []
        for days in _groups(sizes):
            runs = db.table("select run_id from saved_runs where day in (select unnest($days))", days=days)
            replaced = pa.concat_arrays([runs["run_id"].combine_chunks(), adopted])
            fetched = {table: _fetch(loaded, table, days) for table in ("jobs", "steps")}
            for write in writes:  # One group is written while the next is fetched, and no more are held.
                write.result()
            writes = [
                pool.submit(save, table, day, rows, replaced)
                for table, all_rows in fetched.items()
                for day, rows in _by_day(all_rows, days)
            ]
            report(done := done + len(days))
        for write in writes:
            write.result()


def _groups(sizes: dict[str, int]) -> Iterator[list[str]]:
    days: list[str] = []
    for day in sorted(sizes):
        days.append(day)
        if sum(map(sizes.__getitem__, days)) >= _RUNS_FETCHED_AT_ONCE:
            yield days
            days = []
    if days:
        yield days


def _fetch(loaded: Loaded, table: str, days: list[str]) -> pa.Table:
    columns = {name: _MAPS.get(name, identifier(name)) for name in schema.TABLES[table].names}
    if not loaded.request.config.store.submit_lines:
        columns["submit_line"] = "null::varchar as submit_line"
    return loaded.db.table(
        f"""select {", ".join(columns.values())}, seq, day_number from {"runs" if table == "jobs" else "run_steps"}
        join (
            select run, list_position($days, day) - 1 as day_number from saved_runs where day in (select unnest($days))
        ) using (run)""",
        days=days,
    )


def _by_day(rows: pa.Table, days: list[str]) -> Iterator[tuple[str, pa.Table]]:
    numbers = rows["day_number"].to_numpy()
    order = np.lexsort((rows["seq"].to_numpy(), numbers))
    rows, bounds = rows.take(order), np.searchsorted(numbers[order], np.arange(len(days) + 1))
    for number, day in enumerate(days):
        yield day, rows.slice(bounds[number], bounds[number + 1] - bounds[number])
