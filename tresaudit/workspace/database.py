"""A DuckDB connection that is bounded, offline and spills to a private folder."""

import copy
import os
import re
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from datetime import datetime
from typing import Any, Self, TypeAlias, TypeVar

import duckdb
import msgspec
import pyarrow as pa

from tresaudit.common import engine, resources
from tresaudit.common.text import literal
from tresaudit.errors import TresauditError
from tresaudit.workspace.models import Models, view_sql
from tresaudit.workspace.names import names_read, relations_in_own

_MOST_THREADS_BY_DEFAULT = 4
_ROW_GROUP = 122_880
"""What DuckDB gives to one thread."""
_SESSION = "set TimeZone = 'UTC'; set enable_progress_bar = false"

Arrow: TypeAlias = pa.Table | pa.RecordBatch | pa.RecordBatchReader
Item = TypeVar("Item")
Result = TypeVar("Result")


class Limits(msgspec.Struct, frozen=True):
    """Login nodes have hundreds of cores and strict limits, so nothing here follows the machine's size."""

    threads: int | None = None
    memory_mib: int = 896


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


def _is_of_a_damaged_file(error: Exception) -> bool:
    """Format 1 has no checksums, so its damage can show only here. Parquet's decoders raise errors of no kind."""
    if isinstance(error, TresauditError):
        return "Failed to read file" in first_line(error) or type(error.__cause__) is duckdb.Error
    names_a_file = isinstance(error, duckdb.Error) and re.search("data.parquet|/dev/fd/", first_line(error))
    return bool(names_a_file) or type(error) is duckdb.Error


class Database:
    """Any thread may use it, and gets a connection of its own."""

    def __init__(self, limits: Limits | None = None) -> None:
        limits = limits or Limits()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.threads = limits.threads or min(cores, _MOST_THREADS_BY_DEFAULT)
        self.memory_mib = limits.memory_mib
        pa.set_cpu_count(self.threads)
        self.cleanup = ExitStack()
        """For what must outlive the queries, such as a store's open files."""
        self._spill = tempfile.TemporaryDirectory(prefix="tresaudit-")
        self._instance = engine.new_instance()
        self._instance.execute(
            f"""set temp_directory = {literal(self._spill.name)}; set memory_limit = '{limits.memory_mib}MiB';
            set threads = {self.threads}"""
        )
        self._has_few_rows, self._lent_threads = False, 0
        self._of_thread = threading.local()
        self._settings: list[Callable[[duckdb.DuckDBPyConnection], object]] = []
        self.set(_SESSION)
        self.models = Models()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._instance.close()
        self._spill.cleanup()
        self.cleanup.close()
        if isinstance(error, duckdb.OutOfMemoryException):
            raise TresauditError("out of memory or temporary space; raise limits.memory_mib, or set TMPDIR") from error
        if isinstance(error, Exception) and _is_of_a_damaged_file(error):
            raise TresauditError(f"{first_line(error)}; `tresaudit verify` finds damaged files") from error
        if isinstance(error, duckdb.IOException):
            raise TresauditError(first_line(error)) from error

    @property
    def connection(self) -> duckdb.DuckDBPyConnection:
        own = self._of_thread
        if not hasattr(own, "connection"):
            own.connection, own.settings_made = self._instance.cursor(), 0
        for make in self._settings[own.settings_made :]:
            own.settings_made += 1
            make(own.connection)
        return own.connection  # type: ignore[no-any-return]

    def set(self, sql: str) -> None:
        """Runs SET statements for every thread."""
        self._settings.append(lambda connection: connection.execute(sql))

    def set_period(self, start: datetime | None, end: datetime | None) -> None:
        """The period to which the models clip."""
        for name, bound in ("period_start", start), ("period_end", end):
            self.set(f"set variable {name} = {literal(bound.isoformat()) if bound else 'null'}::timestamptz")

    def period(self) -> tuple[datetime | None, datetime | None]:
        return self.value("select getvariable('period_start')"), self.value("select getvariable('period_end')")

    def share(self, name: str, rows: pa.Table) -> None:
        """Lets every thread read the Arrow data, without a copy."""
        self._settings.append(lambda connection: connection.register(name, rows))

    @contextmanager
    def in_schema(self, name: str) -> Iterator[Self]:
        """A second set of tables and models in the same database, so that one limit bounds the memory of both."""
        self.execute(f"create schema {name}")
        other = copy.copy(self)
        other._of_thread, other._settings, other.models = threading.local(), [], Models()
        other.set(f"{_SESSION}; set search_path = '{name},main'")
        with other.connection:
            yield other

    def expect_rows(self, rows: int) -> None:
        """Many rows get one statement at a time on all threads, which also bounds the memory.

        For few, handing them from thread to thread takes longer than the work, and most of that is planning. So each
        statement gets one thread, and `side_by_side` runs several.
        """
        self._has_few_rows = rows < _ROW_GROUP
        self.lend_threads(self._lent_threads)

    def lend_threads(self, threads: int) -> None:
        """Leaves so many cores to other work, until the next call. A statement costs less on fewer threads."""
        self._lent_threads = threads
        self.execute(f"set threads = {1 if self._has_few_rows else max(1, self.threads - threads)}")

    def side_by_side(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results, in order."""
        if not self._has_few_rows:
            yield from map(work, items)
            return
        pool = ThreadPoolExecutor(self.threads)
        try:
            yield from pool.map(work, items)
        finally:
            pool.shutdown(cancel_futures=True)

    def together(self, *tasks: Callable[[], Any]) -> list[Any]:
        """The results of tasks that run at once, however many rows there are."""
        with ThreadPoolExecutor(self.threads) as pool:
            return list(pool.map(lambda task: task(), tasks))

    def build(self, *names: str) -> None:
        """Creates these models and what they read, unless that has been done."""
        for name in names:
            self.models.build(name, self.execute)

    def build_for(self, select: str) -> str:
        """Builds what a SELECT of tresaudit's own reads, and returns it."""
        self.build(*sorted(relations_in_own(select)))
        return select

    def build_for_site(self, select: str) -> str:
        """The same for one that a site has written, in any style."""
        self.build(*sorted(names_read(select).relations))
        return select

    def execute(self, sql: str, /, **parameters: object) -> None:
        self.connection.execute(sql, parameters or None)

    def rows_written(self, sql: str, /, **parameters: object) -> int:
        ((rows,),) = self.connection.execute(sql, parameters or None).fetchall()
        return int(rows)

    def run(self, name: str, /, **parameters: object) -> None:
        """Runs `queries/<name>.sql`. Each statement gets the `$parameters` that it names."""
        if not parameters:  # One call waits less often for the interpreter.
            self.execute(resources.sql(name))
            return
        for statement in self.connection.extract_statements(resources.sql(name)):
            self.connection.execute(statement, {key: parameters[key] for key in statement.named_parameters} or None)

    def one_select(self, sql: str) -> str:
        """Users' SQL, which must be exactly one SELECT: COPY could overwrite the store. Raises ValueError."""
        try:
            statements = self.connection.extract_statements(sql)
        except duckdb.Error as error:
            raise ValueError(first_line(error)) from error
        if len(statements) != 1 or statements[0].type != duckdb.StatementType.SELECT:
            raise ValueError("the SQL must be exactly one SELECT")
        return re.sub(r";\s*(?:--[^\n']*\s*)*\Z", "", statements[0].query.strip())

    def table(self, sql: str, /, **parameters: object) -> pa.Table:
        return self.reader(sql, parameters, 1_000_000).read_all()  # DuckDB's own `to_arrow_table` plans twice.

    def rows(self, sql: str, /, **parameters: object) -> list[dict[str, Any]]:
        return list(self.stream(sql, **parameters))

    def stream(self, sql: str, /, **parameters: object) -> Iterator[dict[str, Any]]:
        """Rows without holding them all. No other statement may run until they are consumed."""
        reader = self.reader(sql, parameters)
        # Asking for dictionaries makes Arrow convert every column several times more slowly.
        has_maps = any("map<" in str(kind) for kind in reader.schema.types)
        for batch in reader:
            yield from batch.to_pylist(maps_as_pydicts="lossy" if has_maps else None)

    def reader(self, sql: str, parameters: Mapping[str, object], rows_at_once: int = 10_000) -> pa.RecordBatchReader:
        return self.connection.sql(sql, params=parameters or None).to_arrow_reader(rows_at_once)

    def value(self, sql: str, /, **parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, **parameters)), None)

    def column(self, sql: str, /, **parameters: object) -> list[Any]:
        return list(self.table(sql, **parameters).column(0).to_pylist())

    def create(self, name: str, data: Arrow) -> None:
        self.using(data, f"create or replace table {name} as from incoming")

    def insert(self, name: str, data: Arrow) -> None:
        self.using(data, f"insert into {name} by name from incoming")

    def using(self, data: Arrow, sql: str, /, **parameters: object) -> None:
        """Runs a statement that reads the Arrow data as `incoming`."""
        self.connection.register("incoming", pa.table(data) if isinstance(data, pa.RecordBatch) else data)
        try:
            self.execute(sql, **parameters)
        finally:
            self.connection.unregister("incoming")

    def create_view(self, name: str, select: str) -> None:
        """A fault in the SELECT shows only when the view is read."""
        self.execute(view_sql(name, select))

    def create_empty(self, name: str, schema: pa.Schema) -> None:
        self.create(name, pa.Table.from_batches([], schema))

    def create_from_rows(self, name: str, schema: pa.Schema, rows: Sequence[Sequence[object]]) -> None:
        columns = zip(*rows, strict=True) if rows else [()] * len(schema)
        self.create(name, pa.table(list(map(list, columns)), schema=schema))
