"""Writing a store: all of a change or none of it, whenever the process or the machine dies.

Every new file is written to a staging folder and flushed. Renaming that folder to `.committed` is the commit. The files
are then moved into place, the manifest last, and the next writer finishes the moving if this one does not.
"""

import shutil
import zlib
from contextlib import suppress
from pathlib import Path

import msgspec
import pyarrow as pa

from tresaudit import schema
from tresaudit.common import files
from tresaudit.errors import TresauditError
from tresaudit.store.coverage import covered_periods
from tresaudit.store.folder import Damaged, Store
from tresaudit.store.layout import (
    COMMITTED,
    DROPPED,
    INVENTORY,
    MANIFEST,
    MANIFEST_COPY,
    SET_ASIDE,
    STAGING,
    UNKNOWN_DAY,
    day_of,
    file_of,
    table_of,
)
from tresaudit.store.manifest import FORMAT, READ_AGAIN, Day, File, Loss
from tresaudit.store.rows import as_parquet


class Transaction:
    """The manifest's files, days and losses change only at the commit, so that the store can be read until then."""

    def __init__(self, store: Store, owner: files.Owner | None) -> None:
        self.store, self._owner = store, owner
        self._staging = store.path / STAGING
        self._begin()

    def _begin(self) -> None:
        self._files: dict[str, File | None] = {}
        self._days: dict[str, Day | None] = {}
        self._lost: dict[str, Loss] = {}

    @property
    def has_losses(self) -> bool:
        return bool(self._lost or self.store.manifest.lost)

    def runs_on(self, day: str) -> int:
        """As the store will have them."""
        name = file_of("jobs", day)
        file = self._files.get(name, self.store.manifest.files.get(name))
        return (file and file.rows) or 0

    def rows_so_far(self, table: str, day: str) -> pa.Table:
        """Of a day that is about to be replaced. Damage to it must not stop the other days' records from being kept."""
        try:
            return self.store.read(table, day)
        except Damaged as error:
            self._set_aside_and_warn(error)
            return pa.Table.from_batches([], schema.TABLES[table])

    def put(self, table: str, day: str, rows: pa.Table) -> None:
        """Replaces one day of a table. Several threads may do so at once."""
        name = file_of(table, day)
        self._set_aside_if_damaged(name)
        if table == "jobs":
            self._days[day] = Day.of(rows)
        # Every table keeps one file, if only of no rows, from which readers take its columns.
        if not len(rows) and day != UNKNOWN_DAY:
            self._files[name] = None
            return
        self._stage(name, as_parquet(table, rows), File.of(table, rows))

    def put_file(self, name: Path, content: bytes) -> None:
        self._stage(str(name), content, File())

    def set_aside(self, name: str) -> None:
        """Takes a damaged file out of its table, and remembers what must be read again."""
        manifest, table = self.store.manifest, table_of(name)
        if content := self.store.content(name):
            self._write(f"{SET_ASIDE}/{manifest.commits + 1}/{name}", content)
        self._files[name] = None
        if table == INVENTORY or schema.STORED[table].is_final or not (recorded := manifest.files.get(name)):
            return
        day = day_of(name)
        if table == "jobs":
            self._days[day] = None
        if recorded.rows != 0 and (day != UNKNOWN_DAY or (table in READ_AGAIN and recorded.rows)):
            self._lost[name] = Loss(recorded, manifest.days.get(day))

    def commit(self, days_checked_whole: frozenset[str] = frozenset()) -> None:
        """`days_checked_whole` are those whose findings have all been looked for again."""
        manifest = self.store.manifest
        manifest.covered = covered_periods(self.store)
        self._migrate()
        manifest.lost = {
            name: loss
            for name, loss in (self._lost | manifest.lost).items()
            if not self._is_restored(name, loss, days_checked_whole)
        }
        manifest.days = {name: day for name, day in (manifest.days | self._days).items() if day}
        manifest.files = {name: file for name, file in (manifest.files | self._files).items() if file}
        manifest.format, manifest.columns = FORMAT, {name: each.names for name, each in schema.TABLES.items()}
        manifest.commits += 1

        self._write(Path(DROPPED).name, "\n".join(name for name, file in self._files.items() if not file).encode())
        text = manifest.to_json()
        for name in MANIFEST_COPY, MANIFEST:
            self._write(name, text)
        for folder in [self._staging, *(path for path in self._staging.rglob("*") if path.is_dir())]:
            files.flush(folder)
        self._staging.rename(self.store.path / COMMITTED)
        files.flush(self.store.path)
        self._begin()
        apply_committed(self.store.path, self._owner)

    def _migrate(self) -> None:
        """pandas and DuckDB take a table's columns from its first file, so a new column goes into every file."""
        manifest = self.store.manifest
        outdated = {table for table, now in schema.TABLES.items() if manifest.columns.get(table) != now.names}
        for name, file in manifest.files.items():
            if name in self._files:
                continue
            if (table := table_of(name)) in outdated:
                self.put(table, day_of(name), self.rows_so_far(table, day_of(name)))
            elif file.crc32 is None:
                self.put_file(Path(name), self.store.content(name) or b"")
        for table, columns in schema.TABLES.items():
            name = file_of(table, UNKNOWN_DAY)
            if not self._files.get(name, manifest.files.get(name)):
                self.put(table, UNKNOWN_DAY, pa.Table.from_batches([], columns))

    def _is_restored(self, name: str, loss: Loss, days_checked_whole: frozenset[str]) -> bool:
        if table_of(name) in READ_AGAIN:
            new, day = self._files.get(name) or File(), self._days.get(day_of(name))
            return loss.is_restored_by(new, day) or loss.is_restored_after_pruning(new, day)
        return day_of(name) in days_checked_whole

    def _set_aside_if_damaged(self, name: str) -> None:
        if name in self._files:
            return
        try:
            if name in self.store.manifest.files:
                self.store.open_whole(name).close()
            elif (self.store.path / name).exists():
                raise Damaged(self.store.path, name, f"is not in {MANIFEST}")
        except Damaged as error:
            self._set_aside_and_warn(error)

    def _set_aside_and_warn(self, error: Damaged) -> None:
        self.set_aside(error.name)
        path = self.store.path
        message = (
            f"{path / error.name} {error.fault}, and is written anew; what was left of it is in {path / SET_ASIDE}"
        )
        self.store.warn_of({error.name: message})

    def _stage(self, name: str, content: bytes, described: File) -> None:
        self._write(name, content)
        self._files[name] = msgspec.structs.replace(described, size=len(content), crc32=zlib.crc32(content))

    def _write(self, name: str, content: bytes) -> None:
        path = self._staging / name
        try:
            files.make_folder(path.parent, self._owner)
            path.write_bytes(content)
            files.seal(path, files.FILE_MODE, self._owner)
        except OSError as error:
            reason = error.strerror or error
            raise TresauditError(f"cannot write {self.store.path}: {reason}; what it held is intact") from error


def apply_committed(store: Path, owner: files.Owner | None) -> None:
    committed = store / COMMITTED
    if not committed.exists():
        return
    if (committed / MANIFEST).exists():
        # Parents go in first, so that a program that reads the Parquet files itself meets no step without its job.
        order = {table: place for place, table in enumerate(schema.STORED)}
        waiting = [str(path.relative_to(committed)) for path in committed.glob("*/**/*") if path.is_file()]
        _move_into(store, sorted(waiting, key=lambda name: (order.get(table_of(name), len(order)), name)), owner)
        _drop([store / name for name in (store / DROPPED).read_text().splitlines()])
        _move_into(store, [name for name in (MANIFEST_COPY, MANIFEST) if (committed / name).exists()], owner)
    shutil.rmtree(committed)


def _drop(paths: list[Path]) -> None:
    for path in paths:
        path.unlink(missing_ok=True)
        with suppress(OSError):
            path.parent.rmdir()
    for folder in {folder for path in paths for folder in path.parents[:2] if folder.exists()}:
        files.flush(folder)


def _move_into(store: Path, names: list[str], owner: files.Owner | None) -> None:
    """Flushing after each stage, and not after each file, lets the disk take the changes together."""
    folders = {(store / name).parent for name in names}
    for above in {made.parent for folder in folders for made in files.make_folder(folder, owner)}:
        files.flush(above)
    for name in names:
        (store / COMMITTED / name).replace(store / name)
    for folder in folders:
        files.flush(folder)
