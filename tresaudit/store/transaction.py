"""Writing a store: all of a change or none of it, whenever the process dies.

Every new file is written under `.staging` and flushed. Renaming that folder to `.committed` is the commit. The files
are then moved into place, the manifest last, and the next writer finishes the moving if this one does not.
"""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import pyarrow as pa

from tresaudit import schema
from tresaudit.common import files
from tresaudit.errors import TresauditError
from tresaudit.store.folder import COMMITTED, LOCK, MANIFEST, UNKNOWN_DAY, Store
from tresaudit.store.manifest import FORMAT, Day

LOCK_WAIT_S = 900
_STAGING, _DROPPED = ".staging", "dropped"
_PANDAS_TYPES = {pa.uint64(): "UInt64", pa.int64(): "Int64", pa.bool_(): "boolean"}


class Transaction:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._staging = store.path / _STAGING
        self._dropped: list[Path] = []
        self._days: dict[str, Day | None] = {}

    def put(self, table: str, day: str, rows: pa.Table) -> None:
        """Replaces one day of a table. Several threads may do so at once."""
        from pyarrow import parquet

        name = Store.file_of(table, day)
        if table == "jobs":
            self._days[day] = Day.of(rows)
        # Every table keeps one file, if only of no rows, from which readers take its columns.
        if not len(rows) and day != UNKNOWN_DAY:
            self._dropped.append(name)
            return
        path = self._staged(name)
        unique = [column.name for column in schema.STORED[table].columns if column.nearly_unique]
        parquet.write_table(
            rows.replace_schema_metadata(_metadata(table)),
            path,
            compression="zstd",
            write_batch_size=1 << 16,
            use_dictionary=[leaf for leaf in _leaves(rows.schema) if leaf not in unique],
            write_statistics=[name for name in rows.schema.names if name.endswith(("_time", "_id", "_raw"))],
        )
        self._seal(path)

    def put_file(self, name: Path, content: bytes) -> None:
        path = self._staged(name)
        path.write_bytes(content)
        self._seal(path)

    def commit(self) -> None:
        manifest = self.store.manifest
        manifest.days = {name: day for name, day in (manifest.days | self._days).items() if day}
        for table, columns in schema.TABLES.items():
            # pandas and DuckDB take a table's columns from its first file, so a new column goes into every file.
            for day in self.store.days(table) if manifest.columns_of(table) != columns.names else ():
                name = Store.file_of(table, day)
                if name not in self._dropped and not (self._staging / name).exists():
                    self.put(table, day, self.store.read(table, day))
            name = Store.file_of(table, UNKNOWN_DAY)
            if not (self.store.path / name).exists() and not (self._staging / name).exists():
                self.put(table, UNKNOWN_DAY, columns.empty_table())
        manifest.format, manifest.columns = FORMAT, {name: each.names for name, each in schema.TABLES.items()}
        self.put_file(Path(_DROPPED), "\n".join(map(str, self._dropped)).encode())
        self.put_file(Path(MANIFEST), manifest.to_json())
        for folder in [self._staging, *(path for path in self._staging.rglob("*") if path.is_dir())]:
            files.flush(folder)
        self._staging.rename(self.store.path / COMMITTED)
        files.flush(self.store.path)
        self._dropped = []
        _apply_committed(self.store.path)

    def _staged(self, name: Path) -> Path:
        files.make_folder((self._staging / name).parent)
        return self._staging / name

    def _seal(self, path: Path) -> None:
        path.chmod(files.FILE_MODE)
        files.flush(path)


@contextmanager
def writing(path: Path) -> Iterator[Transaction]:
    """Holds the store's lock, waiting for another writer if need be. What is not committed is discarded."""
    from filelock import FileLock, Timeout

    if path.exists() and not path.is_dir():
        raise TresauditError(f"{path} is a file, and a store is a folder; give another name")
    is_ours = any((path / name).exists() for name in (MANIFEST, COMMITTED))
    if not is_ours and any((path / table).exists() for table in schema.TABLES):
        raise TresauditError(f"{path} has tables but no {MANIFEST}; restore that file, or use an empty folder")
    files.make_folder(path)
    try:
        lock = FileLock(path / LOCK, mode=files.FILE_MODE).acquire(LOCK_WAIT_S)
    except Timeout as error:
        raise TresauditError(f"another tresaudit has been writing {path} for too long; try when it is done") from error
    with lock:
        Store(path)  # A newer format is refused before anything is touched.
        shutil.rmtree(path / _STAGING, ignore_errors=True)
        _apply_committed(path)
        for stale in path.glob(".*.tmp"):
            stale.unlink()
        try:
            yield Transaction(Store(path))
        except OSError as error:
            if error.filename or not error.errno:
                raise
            raise TresauditError(f"cannot write {path}: {error.strerror}; what it held is intact") from error
        finally:
            shutil.rmtree(path / _STAGING, ignore_errors=True)


def _apply_committed(store: Path) -> None:
    committed = store / COMMITTED
    if not committed.exists():
        return
    if (committed / MANIFEST).exists():
        # Jobs go in before their steps, so that a reader meets no step without its job.
        _move_into(store, sorted(path.relative_to(committed) for path in committed.glob("*/**/*") if path.is_file()))
        for name in (committed / _DROPPED).read_text().splitlines():
            (store / name).unlink(missing_ok=True)
            with suppress(OSError):
                (store / name).parent.rmdir()
        _move_into(store, [Path(MANIFEST)])
    shutil.rmtree(committed)


def _move_into(store: Path, names: list[Path]) -> None:
    """Flushing after each stage, and not after each file, lets the disk take the changes together."""
    folders = {store / name.parent for name in names}
    missing = [folder for folder in folders if not folder.exists()]
    for folder in missing:
        files.make_folder(folder)
    for above in {above for folder in missing for above in (store, folder.parent)}:
        files.flush(above)
    for name in names:
        (store / COMMITTED / name).replace(store / name)
    for folder in folders:
        files.flush(folder)


def _leaves(columns: pa.Schema) -> Iterator[str]:
    for column in columns:
        is_map = pa.types.is_map(column.type)
        yield from (f"{column.name}.key_value.{leaf}" for leaf in ("key", "value")) if is_map else [column.name]


@cache
def _metadata(table: str) -> dict[str, str]:
    """Without pandas' own notes it reads integers with nulls as floats, which loses the digits of a db_index."""
    columns = [
        {"name": c.name, "field_name": c.name, "pandas_type": kind.lower(), "numpy_type": kind, "metadata": None}
        for c in schema.TABLES[table]
        if (kind := _PANDAS_TYPES.get(c.type))
    ]
    pandas = {"index_columns": [], "column_indexes": [], "columns": columns}
    return {"pandas": json.dumps(pandas), "tresaudit_format": str(FORMAT)}
