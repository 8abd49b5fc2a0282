"""Reading a store. Readers take no lock: files are only ever replaced whole."""

import re
import warnings
from collections.abc import Collection, Iterable
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa

from tresaudit import schema
from tresaudit.common.text import literal
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.store.manifest import Manifest, read_manifest
from tresaudit.workspace import Database

UNKNOWN_DAY = "unknown"
MANIFEST = "store.json"
LOCK = ".lock"
COMMITTED = ".committed"


def as_pattern(path: Path) -> str:
    """DuckDB would take the brackets and stars in a folder's name for a pattern."""
    return re.sub(r"[\[*?]", r"[\g<0>]", str(path.absolute()))


class Store:
    def __init__(self, path: Path) -> None:
        self.path = path
        if (path / MANIFEST).exists():
            self.manifest = read_manifest(path / MANIFEST)
        elif (path / LOCK).exists():  # Its first audit has not finished.
            self.manifest = Manifest()
        else:
            raise TresauditError(f"{path} is not a store; `tresaudit audit --store {path}` makes one")

    @staticmethod
    def file_of(table: str, day: str) -> Path:
        return Path(table, f"day={day}", "data.parquet")

    def days(self, table: str) -> list[str]:
        folder = self.path / table
        return sorted(path.name.removeprefix("day=") for path in folder.glob("day=*"))

    def files(self, table: str, days: Collection[str] | None = None) -> list[Path]:
        paths = {day: self.path / self.file_of(table, day) for day in (self.days(table) if days is None else days)}
        lost = [day for day, path in paths.items() if not path.exists()]
        if table == "jobs" and (known := self.manifest.days.keys() & lost) and not (self.path / COMMITTED).exists():
            remedy = "restore it from a backup, or audit that day again"
            warnings.warn(f"{paths[min(known)]} is missing; {remedy}", RowsMissing, stacklevel=1)
        return [paths[day] for day in sorted(paths.keys() - lost)]

    def days_during(self, periods: Iterable[tuple[datetime, datetime]]) -> set[str]:
        """The days on which runs were submitted that were still there at some time in one of the periods."""
        bounds = [(start, end.astimezone(UTC).date().isoformat()) for start, end in periods]
        return {
            name
            for name, day in self.manifest.days.items()
            for start, last_day in bounds
            if name == UNKNOWN_DAY
            or (name <= last_day and (day.unfinished or not day.last_end or day.last_end >= start))
        }

    def scan(self, db: Database, table: str, days: Collection[str] | None = None) -> str:
        """SQL to put after FROM for a table's rows, of all days or of some."""
        if files := self.files(table, days):
            names = (as_pattern(file) for file in files)
            rows = f"read_parquet([{', '.join(map(literal, names))}], hive_partitioning = false)"
            if self.manifest.columns_of(table) == schema.TABLES[table].names:
                return rows
            db.create_empty(f"no_{table}", schema.TABLES[table])
            return f"(from no_{table} union all by name from {rows})"
        db.create_empty(f"no_{table}", schema.TABLES[table])
        return f"no_{table}"

    def read(self, table: str, day: str) -> pa.Table:
        from pyarrow import parquet

        path, columns = self.path / self.file_of(table, day), schema.TABLES[table]
        if not path.exists():
            return pa.Table.from_batches([], columns)  # empty_table() would look for pandas.
        try:
            rows = parquet.ParquetFile(path).read()
            added = {c.name: pa.nulls(len(rows), c.type) for c in columns if c.name not in rows.column_names}
            return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | added, columns)
        except ValueError as error:
            raise TresauditError(f"{path} is damaged ({error}); restore it from a backup") from error

    def days_with_jobs(self, numbers: Collection[int]) -> set[str]:
        """The days that may hold a job with one of these ids, its own or its array's."""
        days = self.manifest.days.items()
        return {name for name, day in days if any(day.lowest_id <= number <= day.highest_id for number in numbers)}

    def snapshots(self) -> list[bytes]:
        """The descriptions of clusters that audits have kept, as JSON."""
        return [path.read_bytes() for path in sorted((self.path / "inventory").glob("*.json"))]
