"""Stages the selected runs in the store, day by day, while the checks run."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit import progress, schema
from tresaudit.loading.load import Loaded
from tresaudit.store import UNKNOWN_DAY, Transaction
from tresaudit.text import identifier, literal

_RUNS_FETCHED_AT_ONCE = 30_000
_WRITERS = 2
_MAPS = {"req_tres": "req_set", "alloc_tres": "alloc_set"}
_DAYS = """select day_of(submit_time) as day, count(*) as runs, min(run) as first, max(run) as last
    from job_rows where selected group by all order by day"""


@contextmanager
def saving_records(loaded: Loaded, transaction: Transaction) -> Iterator[None]:
    """The records are staged when the block ends. It must not change them."""
    days = loaded.db.rows(_DAYS)
    adopted = loaded.db.table("from adopted_orphans")["run_id"].combine_chunks()
    if len(adopted) and not any(day["day"] == UNKNOWN_DAY for day in days):
        days.append({"day": UNKNOWN_DAY, "runs": 0, "first": 0, "last": 0})
    pool = ThreadPoolExecutor(min(_WRITERS, pa.cpu_count()))
    try:
        writes = [pool.submit(_save, loaded, transaction, group, adopted) for group in _groups(days)]
        yield
        with progress.task("Storing", len(writes)) as report:
            for done, write in enumerate(as_completed(writes), 1):
                write.result()
                report(done)
    finally:
        pool.shutdown(cancel_futures=True)


def _groups(days: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    group, runs = [], 0
    for day in days:
        group.append(day)
        runs += day["runs"]
        if runs >= _RUNS_FETCHED_AT_ONCE or day is days[-1]:
            yield group
            group, runs = [], 0


def _save(loaded: Loaded, transaction: Transaction, days: list[dict[str, Any]], adopted: pa.Array) -> None:
    names = [day["day"] for day in days]
    # The range lets DuckDB skip the other days' rows.
    chosen = f"""select run, run_id, list_position([{", ".join(map(literal, names))}], day_of(submit_time)) - 1 as place
        from job_rows where selected and place is not null and run between $first and $last"""
    bounds = {"first": min(day["first"] for day in days), "last": max(day["last"] for day in days)}
    with loaded.db.connection.cursor() as cursor:
        cursor.execute(f"create temp table chosen as {chosen}", bounds)
        replaced = pa.concat_arrays([cursor.table("chosen").to_arrow_table()["run_id"].combine_chunks(), adopted])
        for table in "jobs", "steps":
            fetched = cursor.sql(_rows_sql(loaded, table), params=bounds).to_arrow_table()
            for day, rows in zip(names, _by_place(fetched, len(names)), strict=True):
                rows = _with_maps(rows, loaded).select(schema.TABLES[table].names).cast(schema.TABLES[table])
                if len(kept := transaction.store.read(table, day)):
                    rows = pa.concat_tables([kept.filter(pc.invert(pc.is_in(kept["run_id"], replaced))), rows])
                transaction.put(table, day, rows)


def _rows_sql(loaded: Loaded, table: str) -> str:
    columns = {name: _MAPS.get(name, identifier(name)) for name in schema.TABLES[table].names}
    if not loaded.request.config.store.submit_lines:
        columns["submit_line"] = "null::varchar as submit_line"
    return f"""select {", ".join(columns.values())}, seq, place
        from {"runs" if table == "jobs" else "run_steps"} join (select run, place from chosen) using (run)
        where run between $first and $last"""


def _by_place(rows: pa.Table, days: int) -> Iterator[pa.Table]:
    places = rows["place"].to_numpy()
    order = np.lexsort((rows["seq"].to_numpy(), places))
    return map(rows.combine_chunks().take, np.split(order, np.searchsorted(places[order], np.arange(1, days))))


def _with_maps(rows: pa.Table, loaded: Loaded) -> pa.Table:
    """Arrow copies maps much faster than DuckDB builds them."""
    for name, numbers in _MAPS.items():
        if numbers in rows.column_names:
            rows = rows.append_column(name, loaded.tres_maps.take(rows[numbers].combine_chunks()))
    return rows
