"""Reading a store as of one commit, without a lock and without write access.

Files are only ever replaced whole. A reader keeps open those that it has checked, so a later commit cannot change its
answer. While a commit is being moved into place, or was cut short, its files are read where they wait.
"""

import os
import re
import resource
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC
from pathlib import Path
from typing import BinaryIO, TypeVar

import pyarrow as pa

from tresaudit import schema
from tresaudit.common.periods import Period
from tresaudit.common.text import counted, literal
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.store.layout import (
    COMMITTED,
    DATA_FILES,
    DROPPED,
    INVENTORY,
    LOCK,
    MANIFEST,
    MANIFEST_COPY,
    UNKNOWN_DAY,
    day_of,
    file_of,
    table_of,
)
from tresaudit.store.manifest import File, Manifest, parse_manifest, size_and_crc32
from tresaudit.store.rows import with_dictionaries
from tresaudit.workspace import Database, first_line

T = TypeVar("T")
# An audit commits twice at most, and takes longer than a reader needs to open its files.
_MOST_ATTEMPTS = 20
_DESCRIPTORS_FOR_OTHER_USES = 256


class Damaged(TresauditError):
    def __init__(self, store: Path, name: str, fault: str) -> None:
        super().__init__(f"{store / name} {fault}; restore it, or run `tresaudit verify --store {store} --rebuild`")
        self.name, self.fault = name, fault


class _CommittedMeanwhile(TresauditError):
    """A writer has committed since the manifest was read."""


def as_pattern(path: Path) -> str:
    """DuckDB would take the brackets and stars in a folder's name for a pattern."""
    return re.sub(r"[\[*?]", r"[\g<0>]", str(path.absolute()))


def require_store(path: Path) -> None:
    """Fails unless there is one. A writer would make it."""
    Store(path)


class Store:
    def __init__(self, path: Path, is_locked: bool = False, manifest: Manifest | None = None) -> None:
        self.path, self._is_locked = path, is_locked
        self._verified: set[tuple[str, File]] = set()
        self._warnings_given: set[str] = set()
        self._note_losses: Callable[[list[str]], None] = self._warn_of_losses
        self.manifest = manifest or self._read_manifest()

    def at_one_commit(self, read: Callable[[], T]) -> T:
        """Starts `read` again with the new manifest if a writer commits meanwhile."""
        for _ in range(_MOST_ATTEMPTS):
            with suppress(_CommittedMeanwhile):
                return read()
            self.manifest = self._read_manifest()
        return read()

    def days(self, table: str, where: Callable[[File], bool] = lambda _: True) -> list[str]:
        files = self.manifest.files.items()
        return sorted(day_of(name) for name, file in files if table_of(name) == table and where(file))

    def days_during(self, periods: Iterable[Period]) -> set[str]:
        """The days on which runs were submitted that were still there at some time in one of the periods."""
        bounds = [(start, end.astimezone(UTC).date().isoformat()) for start, end in periods]
        return {
            name
            for name, day in self.manifest.days_with_lost()
            for start, last_day in bounds
            if name == UNKNOWN_DAY
            or (name <= last_day and (day.unfinished or not day.last_end or day.last_end >= start))
        }

    def days_with_unfinished(self) -> set[str]:
        return {name for name, day in self.manifest.days.items() if day.unfinished}

    def days_with_jobs(self, numbers: Collection[int]) -> set[str]:
        """The days that may hold a job with one of these ids, its own or its array's."""
        days = self.manifest.days_with_lost()
        return {name for name, day in days if any(day.lowest_id <= number <= day.highest_id for number in numbers)}

    def scan(self, db: Database, table: str, days: Collection[str] | None = None) -> str:
        """SQL to put after FROM for a table's rows, of all days or of some. Damaged days draw a warning instead."""
        wanted = None if days is None else {file_of(table, day) for day in days}

        def among(names: Iterable[str]) -> list[str]:
            return sorted(name for name in names if (table_of(name) == table if wanted is None else name in wanted))

        paths, damage = [], []
        for name in among(self.manifest.files):
            try:
                paths.append(self._path_for(db, name))
            except Damaged as error:
                damage.append(error)
        if self.manifest.format == 1:  # No checksum shows that a file is of another commit.
            self.require_same_commit()
        self.warn_of({error.name: str(error) for error in damage})
        self._note_losses(among(self.manifest.lost))

        rows = f"read_parquet([{', '.join(map(literal, paths))}], hive_partitioning = false)"
        if paths and self.manifest.columns_of(table) == schema.TABLES[table].names:
            return rows
        db.create_empty(f"no_{table}", schema.TABLES[table])
        return f"(from no_{table} union all by name from {rows})" if paths else f"no_{table}"

    def is_damaged(self, table: str, day: str) -> bool:
        try:
            if file_of(table, day) in self.manifest.files:
                self.open_whole(file_of(table, day)).close()
        except Damaged:
            return True
        return False

    def count_findings(self, db: Database, days: Callable[[], set[str]], condition: str, **parameters: object) -> int:
        """`days` is asked again if a writer commits meanwhile."""

        def count() -> int:
            if not (held := days().intersection(self.days("findings", lambda file: file.rows != 0))):
                return 0
            findings = self.scan(db, "findings", held)
            return int(db.value(f"select count(*) from {findings} where {condition}", **parameters))

        return self.at_one_commit(count)

    def read(self, table: str, day: str, as_dictionaries: bool = False) -> pa.Table:
        """Raises Damaged. Columns that the file is too old to have are null."""
        name, columns = file_of(table, day), with_dictionaries(table) if as_dictionaries else schema.TABLES[table]
        if name not in self.manifest.files:
            return pa.Table.from_batches([], columns)  # empty_table() would look for pandas.
        with self.open_whole(name) as file:
            recorded = self.manifest.files[name]
            if recorded.rows == 0 and recorded.crc32 is not None:  # That spares most calls of `show` the import.
                return pa.Table.from_batches([], columns)
            content = pa.BufferReader(file.read())
        from pyarrow import parquet

        try:
            held = parquet.read_schema(content).names
            coded = [c.name for c in columns if pa.types.is_dictionary(c.type) and c.name in held]
            reader = parquet.ParquetFile(content, read_dictionary=coded, page_checksum_verification=True)
            rows = reader.read(use_threads=False)  # A day is too little to share out.
            added = {c.name: pa.nulls(len(rows), c.type) for c in columns if c.name not in held}
            if added.keys() & self.manifest.columns_of(table):
                raise ValueError("columns are missing")
            return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | added, columns)
        except (ValueError, OSError, pa.ArrowNotImplementedError) as error:
            raise Damaged(self.path, name, f"is damaged ({first_line(error)})") from error

    def snapshots(self) -> list[bytes]:
        """The descriptions of clusters that audits have kept, as JSON. Raises Damaged, since without one of them
        jobs would be judged by the wrong description.
        """
        contents = []
        for name in sorted(name for name in self.manifest.files if table_of(name) == INVENTORY):
            with self.open_whole(name) as file:
                contents.append(file.read())
        return contents

    def open_whole(self, name: str) -> BinaryIO:
        """Raises Damaged unless the file is what the manifest says."""
        recorded, file = self.manifest.files[name], self._open(name)
        if file is None:
            fault = "is missing"
        elif (self._is_locked and (name, recorded) in self._verified) or not (fault := _fault(name, file, recorded)):
            self._verified.add((name, recorded))
            file.seek(0)
            return file
        else:
            file.close()
        self.require_same_commit()
        raise Damaged(self.path, name, fault)

    def loss(self, name: str) -> str:
        return f"rows of {self.path / name} were lost; {self.manifest.remedy_for_lost(name)}"

    @contextmanager
    def perhaps_restoring(self) -> Iterator[None]:
        """Of the lost rows that the block's scans miss, it warns only if they are still lost at its end."""
        missed: list[str] = []
        self._note_losses = missed.extend
        yield
        self._note_losses = self._warn_of_losses
        self._warn_of_losses([name for name in sorted(set(missed)) if name in self.manifest.lost])

    def _warn_of_losses(self, names: list[str]) -> None:
        self.warn_of({name: self.loss(name) for name in names})

    def warn_of(self, messages: dict[str, str]) -> None:
        """One line for any number of files, and once for each."""
        if unsaid := [message for message in messages.values() if message not in self._warnings_given]:
            self._warnings_given.update(unsaid)
            more = f" (`tresaudit verify` names {counted(len(unsaid) - 1, 'more file')})" if unsaid[1:] else ""
            warnings.warn(unsaid[0] + more, RowsMissing, stacklevel=1)

    def require_same_commit(self) -> None:
        if not self._is_locked and self.content(MANIFEST) != self._manifest_text:
            raise _CommittedMeanwhile(f"{self.path} was written while it was being read; try again")

    def content(self, name: str) -> bytes | None:
        if file := self._open(name):
            with file:
                return file.read()
        return None

    def files_present(self) -> list[str]:
        patterns = [*(f"{table}/{DATA_FILES}" for table in schema.TABLES), f"{INVENTORY}/*.json"]
        folders = self.path / COMMITTED, self.path
        names = {str(path.relative_to(folder)) for folder in folders for each in patterns for path in folder.glob(each)}
        with suppress(FileNotFoundError):
            names -= set((self.path / DROPPED).read_text().splitlines())
        return sorted(names)

    def _open(self, name: str) -> BinaryIO | None:
        for folder in self.path / COMMITTED, self.path:  # In the order in which a file moves.
            with suppress(FileNotFoundError, NotADirectoryError):
                return (folder / name).open("rb")
        return None

    def _path_for(self, db: Database, name: str) -> str:
        file = self.open_whole(name)
        if not self._is_locked and _may_stay_open(file):
            return f"/dev/fd/{db.cleanup.enter_context(file).fileno()}"
        file.close()
        if not self._is_locked:
            db.cleanup.callback(self._require_unmoved, Path(file.name), _identity(Path(file.name)))
            self.require_same_commit()
        return as_pattern(Path(file.name))

    def _require_unmoved(self, path: Path, identity: tuple[int, int] | None) -> None:
        """For a file that could not be kept open."""
        if _identity(path) != identity:
            self.require_same_commit()

    def _read_manifest(self) -> Manifest:
        while True:
            self._manifest_text = self.content(MANIFEST)
            with suppress(_CommittedMeanwhile):
                return self._checked_manifest()

    def _checked_manifest(self) -> Manifest:
        text, copied = self._manifest_text, self.content(MANIFEST_COPY)
        if text is None and copied is None and not self.files_present():
            if (self.path / LOCK).exists():  # Its first audit has not finished.
                return Manifest()
            raise TresauditError(f"{self.path} is not a store; `tresaudit audit --store {self.path}` makes one")
        manifest = parse_manifest(text, self.path)
        copy = None if copied == text else parse_manifest(copied, self.path)
        if not manifest or (copy and copy.commits > manifest.commits):
            self.require_same_commit()
            fault = "is missing" if text is None else "is older than its copy" if manifest else "is damaged"
            raise Damaged(self.path, MANIFEST, fault)
        if manifest.format == 1:
            manifest.files = dict.fromkeys(self.files_present(), File())
            for day, summary in manifest.days.items():
                manifest.files[file_of("jobs", day)] = File(rows=sum(summary.jobs.values()))
        return manifest


def _fault(name: str, file: BinaryIO, recorded: File) -> str:
    if recorded.crc32 is not None:
        size, crc32 = size_and_crc32(file)
        if size != recorded.size:
            return f"is damaged (it has {counted(size, 'byte')}, not {recorded.size:,})"
        return "" if crc32 == recorded.crc32 else "is damaged (its checksum is wrong)"
    # Format 1 has no checksums, but a Parquet file that was cut lacks its closing mark.
    file.seek(max(0, file.seek(0, os.SEEK_END) - 4))
    return "" if table_of(name) == INVENTORY or file.read() == b"PAR1" else "is damaged (it is cut short)"


def _may_stay_open(file: BinaryIO) -> bool:
    """Years of days are more files than a shell lets a program have open by default."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    needed = file.fileno() + _DESCRIPTORS_FOR_OTHER_USES
    if soft != resource.RLIM_INFINITY and needed > soft:
        if hard != resource.RLIM_INFINITY and needed > hard:
            return False
        resource.setrlimit(resource.RLIMIT_NOFILE, (needed, hard))
    return True


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_ino, status.st_mtime_ns
    return None
