"""Runs one SELECT over the public tables, with no way to change or leave them."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

import duckdb
import pyarrow as pa

from tresaudit import schema
from tresaudit.common.text import literal
from tresaudit.errors import TresauditError
from tresaudit.loading.coverage import warn_of_unreadable_jobs
from tresaudit.loading.flaws import warn_of_flaws
from tresaudit.loading.gone import warn_of_gone_runs, warn_of_runs_left_running
from tresaudit.loading.request import Request
from tresaudit.outputs import capacity, omissions
from tresaudit.outputs.named_queries import Parameter, Query, find_query
from tresaudit.outputs.opening import keep_findings_of_period, opened
from tresaudit.outputs.tables import set_period
from tresaudit.slurm.hostlist import expand_hosts
from tresaudit.store.folder import Store, as_pattern
from tresaudit.workspace import Database, first_line
from tresaudit.workspace.models import model_files, with_all_they_read
from tresaudit.workspace.names import Reads, names_read

PUBLIC_MODELS = tuple(name for name, path in model_files().items() if path.parent.name == "public")
VIEWS = (*schema.TABLES, *PUBLIC_MODELS)
_NEED_THE_CHECKS = {"findings", "corrections", "audits"}
_ROW_MAKERS = ("unnest", "range", "generate_series")
_INTERVAL, _DURATION = pa.month_day_nano_interval(), pa.duration("us")


@contextmanager
def querying(
    text: str,
    request: Request,
    store: Path | None,
    parameters: Mapping[str, object],
    anonymize: bool = False,
    own_tables: Mapping[str, pa.Table] | None = None,
) -> Iterator[pa.RecordBatchReader]:
    query = find_query(text, request.config)
    own_tables = {name.lower(): rows for name, rows in (own_tables or {}).items()}
    reads = _public_reads(query.names, own_tables)
    with ExitStack() as stack:
        db = stack.enter_context(
            opened(request, store, anonymize, with_findings=bool(reads & _NEED_THE_CHECKS), with_steps="steps" in reads)
        )
        now = request.now
        if not store:
            from tresaudit.loading.load import time_of_reading

            now = time_of_reading(db, request)
            keep_findings_of_period(db, request)
        if "usage" in reads:
            omissions.tell_of_incomplete_jobs(db)
        if query.is_built_in:
            omissions.tell_of_named_query(db, text, parameters)
        if store and reads & {"jobs", "stakes"}:
            stored, selection = Store(store), request.selection(request.now)
            warn_of_unreadable_jobs(db, stored)
            warn_of_gone_runs(db, stored, selection)
            warn_of_runs_left_running(db, stored, selection, request)
            warn_of_flaws(stored.manifest, selection, request.zone)
        if store and "daily_occupancy" in query.names.relations:
            omissions.tell_of_gaps(db, Store(store), request)
        if anonymize:
            db = stack.enter_context(_copy_of_public_tables(db, reads, request))
        db.build(*sorted(reads & set(VIEWS)))
        for name, rows in own_tables.items():
            db.connection.register(name, rows)
        if "hosts" in query.names.functions or reads >= set(VIEWS):
            db.connection.create_function("hosts", _hosts, ["varchar"], "varchar[]", type="arrow")  # type: ignore[call-overload]
        folders = [literal(name) for name in (store.absolute(), as_pattern(store))] if store and not anonymize else []
        db.execute(
            f"""set allowed_directories = [{", ".join(folders)}]; set enable_external_access = false;
            set preserve_insertion_order = true; set lock_configuration = true"""
        )
        yield run_query(db, query, replace(request, as_of=now), parameters)


def _public_reads(named: Reads, own_tables: Collection[str]) -> set[str]:
    """The relations behind a query. One that reaches them in a way that the parser cannot follow gets them all."""
    if own_tables and (taken := with_all_they_read(VIEWS).intersection(own_tables)):
        raise TresauditError(f"{min(taken)} is the name of one of tresaudit's tables; give the DataFrame another")
    is_plain = named.relations - named.ctes <= {*VIEWS, *_ROW_MAKERS, *own_tables}
    return with_all_they_read(named.relations if is_plain else VIEWS)


@contextmanager
def _copy_of_public_tables(db: Database, reads: set[str], request: Request) -> Iterator[Database]:
    """A database with nothing else in it: no working table, no file and no key from which a name could be had."""
    with Database(request.limits) as copy:
        for table in sorted(reads & {*schema.TABLES, *capacity.DESCRIBED_CAPACITY.rows, *capacity.CLUSTER_RUNS.rows}):
            db.build(table)
            copy.create(table, db.reader(f"from {table}", {}))
        set_period(copy, request, *db.period())
        yield copy


def run_query(db: Database, query: Query, request: Request, parameters: Mapping[str, object]) -> pa.RecordBatchReader:
    try:
        sql = db.one_select(query.sql)
        values = _values(query, db.connection.extract_statements(sql)[0].named_parameters, parameters, request)
        reader = db.reader(sql, values)
    except (duckdb.BinderException, duckdb.CatalogException) as error:
        raise TresauditError(first_line(error) + _names_to_choose_from(db, query.sql, error)) from error
    except (
        duckdb.ProgrammingError,
        duckdb.DataError,
        duckdb.NotSupportedError,
        duckdb.PermissionException,
        ValueError,
    ) as error:
        raise TresauditError(first_line(error)) from error
    names: list[str] = []
    for name in reader.schema.names:  # Two columns of one name would be one key of a JSON object.
        names.append(next(new for n in count() if (new := f"{name}_{n}" if n else name) not in names))
    kinds = (_DURATION if kind == _INTERVAL else kind for kind in reader.schema.types)
    columns = pa.schema(zip(names, kinds, strict=True))
    batches = (pa.record_batch(list(map(_with_durations, batch.columns)), columns) for batch in _batches(reader))
    return pa.RecordBatchReader.from_batches(columns, batches)


def _with_durations(values: pa.Array) -> pa.Array:
    """Parquet and pandas lack DuckDB's intervals. As there, a month is 30 days."""
    if values.type != _INTERVAL or values.null_count == len(values):
        return pa.nulls(len(values), _DURATION) if values.type == _INTERVAL else values
    import numpy as np

    parts = np.frombuffer(values.buffers()[1], "i4,i4,i8", len(values), 16 * values.offset)
    micros = (parts["f0"].astype(np.int64) * 30 + parts["f1"]) * 86_400_000_000 + parts["f2"] // 1000
    # By its buffer, since the command line may have imported Arrow without numpy.
    return pa.Array.from_buffers(_DURATION, len(values), [values.is_valid().buffers()[1], pa.py_buffer(micros)])


def _hosts(node_lists: pa.ChunkedArray) -> pa.Array:
    coded = node_lists.combine_chunks().dictionary_encode()
    return pa.array(map(expand_hosts, coded.dictionary.to_pylist()), pa.list_(pa.string())).take(coded.indices)


def _batches(reader: pa.RecordBatchReader) -> Iterator[pa.RecordBatch]:
    try:
        yield from reader
    except (OSError, pa.ArrowException, duckdb.Error) as error:
        raise TresauditError(first_line(error)) from error


def _values(query: Query, used: set[str], given: Mapping[str, object], request: Request) -> dict[str, object]:
    if unknown := set(given) - used:
        raise TresauditError(f"the query has no parameter {min(unknown)!r}; it has {', '.join(sorted(used)) or 'none'}")
    values = {}
    for name in used:
        declared = query.heading.parameters.get(name, Parameter())
        value = given.get(name, declared.default)
        if value is None:
            raise TresauditError(f"the query needs --param {name}=VALUE")
        values[name] = (
            request.moment(name, value, request.now) if declared.is_time and isinstance(value, str) else value
        )
    return values


def _names_to_choose_from(db: Database, sql: str, error: duckdb.Error) -> str:
    if isinstance(error, duckdb.CatalogException):
        return f" The tables are {', '.join(VIEWS)}." if "Table" in first_line(error) else ""
    if "column" not in first_line(error).lower():
        return ""
    used = [view for view in VIEWS if view in names_read(sql).relations]
    return "".join(f" {view} has {', '.join(db.connection.view(view).columns)}." for view in used)
