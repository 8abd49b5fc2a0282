"""Stages the selected runs in the store, day by day, while the checks run."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit import schema
from tresaudit.common.background import in_background
from tresaudit.loading.load import Loaded
from tresaudit.schema.declaring import CODED_TEXT, COUNT, TRES, Origin
from tresaudit.schema.tables import STEPS
from tresaudit.store import UNKNOWN_DAY, Transaction

Columns = dict[str, pa.ChunkedArray]

_RUNS_FETCHED_AT_ONCE = 30_000
_MOST_WRITERS = 2
_ALLOCATED = {"alloc_tres": "counts", "alloc_tres_text": "text"}
_ALLOCATED |= {name: name for name in ("cpus", "mem_mib", "nodes", "gpus", "gpu_type", "mps", "shards", "billing")}
_UNKNOWN_DAY_WITHOUT_RUNS = """select day_of(no_time) as day, day_number(no_time) as number, 0 as runs, 0 as first_run,
    0 as last_run from (select null::timestamptz as no_time)"""


def saving_records(loaded: Loaded, transaction: Transaction) -> AbstractContextManager[None]:
    """The records are staged when the block ends. It must not change them."""
    days = loaded.db.rows(loaded.db.build_for("from submit_days where runs > 0 order by day"))
    writer = _Writer(loaded, transaction)
    if len(writer.adopted) and not any(day["day"] == UNKNOWN_DAY for day in days):
        days += loaded.db.rows(_UNKNOWN_DAY_WITHOUT_RUNS)
    writers = min(_MOST_WRITERS, max(1, loaded.db.threads // 2))
    loaded.db.lend_threads(writers)
    return in_background("Storing", writer.save, list(_groups(days)), writers, lambda: loaded.db.lend_threads(0))


def _groups(days: list[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    group, runs = [], 0
    for day in days:
        group.append(day)
        runs += day["runs"]
        if runs >= _RUNS_FETCHED_AT_ONCE or day is days[-1]:
            yield group
            group, runs = [], 0


class _Writer:
    """Gives the rows of the views `jobs` and `steps`, but looks values up in Arrow, which is twice as fast as joins."""

    def __init__(self, loaded: Loaded, transaction: Transaction) -> None:
        self._loaded, self._transaction = loaded, transaction
        self.adopted = loaded.db.table("from adopted_orphans")["run_id"].combine_chunks()
        sets = loaded.db.table("from tres_sets").sort_by("set_id")
        self._sets = _columns(sets.append_column("counts", _with_coded_keys(loaded.tres_maps)).combine_chunks())

    def save(self, days: list[dict[str, Any]]) -> None:
        names = [day["day"] for day in days]
        # The range lets DuckDB skip the other days' rows.
        in_range = f"run between {min(day['first_run'] for day in days)} and {max(day['last_run'] for day in days)}"
        place = f"list_position([{', '.join(str(day['number']) for day in days)}], day_number(submit_time)) - 1"
        db, chosen = self._loaded.db, f"from job_rows where {in_range} and selected and {place} is not null"
        jobs = db.table(f"select *, {place} as place {chosen}").combine_chunks()
        steps = db.table(f"from step_rows where {in_range} and run in (select run {chosen})")
        owners = pc.index_in(steps["run"], jobs["run"].combine_chunks())
        steps = steps.append_column("job", owners).append_column("place", jobs["place"].take(owners)).combine_chunks()
        of_jobs = {name: jobs[name] for name in STEPS.names(Origin.JOB)}

        for day, own in zip(names, _split_by_day(jobs, len(names)), strict=True):
            rows = _columns(
                own.filter(pc.invert(own["is_placeholder"])) if pc.any(own["is_placeholder"]).as_py() else own
            )
            rows["cpus"] = pc.if_else(pc.equal(rows["state"], "PENDING").fill_null(False), None, rows["cpus"])
            requested = {"req_tres": "counts", "req_tres_text": "text"}
            self._put("jobs", day, rows | self._looked_up(rows["req_set"], requested))
        for day, own in zip(names, _split_by_day(steps, len(names)), strict=True):
            rows = _columns(own)
            self._put("steps", day, rows | {n: v.take(rows["job"]) for n, v in of_jobs.items()})

    def _looked_up(self, numbers: pa.Array, columns: Mapping[str, str]) -> Columns:
        return {name: self._sets[of_sets].take(numbers) for name, of_sets in columns.items()}

    def _put(self, table: str, day: str, rows: Columns) -> None:
        allocated = self._looked_up(rows["alloc_set"], _ALLOCATED)
        listed_cpus = pc.if_else(pc.equal(rows["cpus"], 0), None, rows["cpus"])
        allocated["cpus"] = pc.if_else(rows["alloc_set"].is_null(), listed_cpus, allocated["cpus"])
        allocated["nodes"] = pc.coalesce(rows["nodes"], allocated["nodes"])
        if not self._loaded.request.config.store.submit_lines:
            secret = (column for column in schema.STORED[table].columns if column.may_hold_secrets)
            rows |= {column.name: pa.nulls(len(rows["run"]), column.type) for column in secret}
        new = pa.table(rows | allocated).select(schema.TABLES[table].names).cast(_as_written(table))
        if len(kept := self._transaction.rows_so_far(table, day)):
            # By the whole key, since the steps of a job whose file was lost have not been loaded.
            is_replaced = pc.or_(
                pc.is_in(_keys(table, kept), _keys(table, new)), pc.is_in(kept["run_id"], self.adopted)
            )
            new = pa.concat_tables([kept.filter(pc.invert(is_replaced)), new.cast(kept.schema)])
        self._transaction.put(table, day, new)


def _with_coded_keys(maps: pa.Array) -> pa.Array:
    """Numbers are copied and written faster than names."""
    return pa.MapArray.from_arrays(maps.offsets, maps.keys.dictionary_encode(), maps.items, mask=maps.is_null())


def _as_written(table: str) -> pa.Schema:
    return pa.schema(c.with_type(pa.map_(CODED_TEXT, COUNT)) if c.type == TRES else c for c in schema.TABLES[table])


def _keys(table: str, rows: pa.Table) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(*rows.select(schema.STORED[table].key).columns, ".")


def _split_by_day(rows: pa.Table, days: int) -> Iterator[pa.Table]:
    places = rows["place"].to_numpy()
    order = np.lexsort((rows["seq"].to_numpy(), places))
    for own in np.split(order, np.searchsorted(places[order], np.arange(1, days))):
        # Most days are in order already, and need no copy.
        yield rows.slice(own[0], len(own)) if len(own) and np.all(np.diff(own) == 1) else rows.take(own)


def _columns(table: pa.Table) -> Columns:
    return dict(zip(table.column_names, table.columns, strict=True))
