"""A DuckDB connection that is bounded, offline and spills to a private folder."""

import copy
import os
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Self

import duckdb
import pyarrow as pa

from tresaudit.common import resources
from tresaudit.errors import TresauditError
from tresaudit.workspace.models import Models, names_read

_MOST_THREADS_BY_DEFAULT = 4
_SESSION = "set TimeZone = 'UTC'; set enable_progress_bar = false"


@dataclass(frozen=True)
class Limits:
    """Login nodes have hundreds of cores and strict limits, so nothing here follows the machine's size."""

    threads: int | None = None
    memory_mib: int = 896


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]


class Database:
    def __init__(self, limits: Limits | None = None) -> None:
        limits = limits or Limits()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        threads = limits.threads or min(cores, _MOST_THREADS_BY_DEFAULT)
        pa.set_cpu_count(threads)
        self.cleanup = ExitStack()
        """For what must outlive the queries, such as a store's open files."""
        self._spill = tempfile.TemporaryDirectory(prefix="tresaudit-")
        self.connection = duckdb.connect(
            config={
                "threads": threads,
                "memory_limit": f"{limits.memory_mib}MiB",
                "temp_directory": self._spill.name,
                "preserve_insertion_order": False,
                # A checkpoint compresses the tables, which takes longer than all that is done with them.
                "checkpoint_threshold": "1000TB",
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                # In DuckDB 2.0.1 it takes two joins with one table for the same, and so gives `tres` wrong rows.
                "disabled_optimizers": "common_subplan",
            }
        )
        self.execute(_SESSION)
        self.run("macros/records")
        self.models = Models()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.connection.close()
        self._spill.cleanup()
        self.cleanup.close()
        if isinstance(error, duckdb.OutOfMemoryException):
            raise TresauditError("out of memory or temporary space; raise limits.memory_mib, or set TMPDIR") from error
        if isinstance(error, duckdb.Error) and re.search("data.parquet|/dev/fd/", first_line(error)):
            raise TresauditError(f"{first_line(error)}; `tresaudit verify` finds damaged files") from error
        if isinstance(error, duckdb.IOException):
            raise TresauditError(first_line(error)) from error

    @contextmanager
    def beside(self) -> Iterator[Self]:
        """The same database, for another thread."""
        other = copy.copy(self)
        with self.connection.cursor() as other.connection:
            other.execute(_SESSION)
            yield other

    @contextmanager
    def in_schema(self, name: str) -> Iterator[Self]:
        """A second set of tables and models in the same database, so that one limit bounds the memory of both."""
        with self.beside() as other:
            other.execute(f"create schema {name}; set search_path = '{name},main'")
            other.models = Models()
            yield other

    def build(self, *names: str) -> None:
        """Creates these models and what they read, unless that has been done."""
        for name in names:
            self.models.build(name, self.execute)

    def build_for(self, select: str) -> str:
        """Builds what the SELECT reads, and returns it."""
        self.build(*sorted(names_read(select).relations))
        return select

    def execute(self, sql: str, /, **parameters: object) -> None:
        self.connection.execute(sql, parameters or None)

    def run(self, name: str, /, **parameters: object) -> None:
        """Runs `queries/<name>.sql`. Each statement gets the `$parameters` that it names."""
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
        return self.connection.sql(sql, params=parameters or None).to_arrow_table()

    def rows(self, sql: str, /, **parameters: object) -> list[dict[str, Any]]:
        return list(self.stream(sql, **parameters))

    def stream(self, sql: str, /, **parameters: object) -> Iterator[dict[str, Any]]:
        """Rows without holding them all. No other statement may run until they are consumed."""
        for batch in self.reader(sql, parameters):
            yield from batch.to_pylist(maps_as_pydicts="lossy")

    def reader(self, sql: str, parameters: Mapping[str, object]) -> pa.RecordBatchReader:
        return self.connection.sql(sql, params=parameters or None).to_arrow_reader(10_000)

    def value(self, sql: str, /, **parameters: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.column(sql, **parameters)), None)

    def column(self, sql: str, /, **parameters: object) -> list[Any]:
        return list(self.table(sql, **parameters).column(0).to_pylist())

    def create(self, name: str, data: pa.Table | pa.RecordBatch) -> None:
        self.using(data, f"create or replace table {name} as from incoming")

    def insert(self, name: str, data: pa.Table | pa.RecordBatch) -> None:
        self.using(data, f"insert into {name} by name from incoming")

    def using(self, data: pa.Table | pa.RecordBatch, sql: str, /, **parameters: object) -> None:
        """Runs a statement that reads the Arrow data as `incoming`."""
        self.connection.register("incoming", pa.table(data))
        try:
            self.execute(sql, **parameters)
        finally:
            self.connection.unregister("incoming")

    def create_empty(self, name: str, schema: pa.Schema) -> None:
        self.create(name, pa.Table.from_batches([], schema))

    def create_from_rows(self, name: str, schema: pa.Schema, rows: Sequence[Sequence[object]]) -> None:
        columns = zip(*rows, strict=True) if rows else [()] * len(schema)
        self.create(name, pa.table(list(map(list, columns)), schema=schema))
