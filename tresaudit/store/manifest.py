"""store.json: what each file must be, and enough about each day that a night's audit need not open the others."""

import hashlib
import secrets
import zlib
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import pyarrow as pa

from tresaudit import schema
from tresaudit.common.periods import Period, outside
from tresaudit.errors import TresauditError
from tresaudit.schema.results import CheckResult, Summary
from tresaudit.store.layout import UNKNOWN_DAY, day_of

FORMAT = 2
READ_AGAIN = ("jobs", "steps")
"""The tables whose rows all come back when their period is audited again."""
_BYTES_READ_AT_ONCE = 1 << 20


class Day(msgspec.Struct, frozen=True):
    jobs: dict[str, int]
    """By cluster; an empty name stands for none."""
    last_end: datetime | None
    unfinished: int
    lowest_id: int
    highest_id: int

    @classmethod
    def of(cls, jobs: pa.Table) -> "Day | None":
        import pyarrow.compute as pc

        if not len(jobs):
            return None
        clusters = pc.value_counts(jobs["cluster"].fill_null("")).to_pylist()
        counts = {cluster["values"]: cluster["counts"] for cluster in clusters}
        numbers = jobs["job_id"]
        if not pc.all(pc.ascii_is_decimal(numbers)).as_py():
            numbers = pc.replace_substring_regex(numbers, "[_+].*", "")
        ids = pc.min_max(pa.chunked_array([*numbers.cast(pa.int64()).chunks, *jobs["job_id_raw"].chunks])).as_py()
        ends = jobs["end_time"]
        return cls(counts, pc.max(ends).as_py(), ends.null_count, ids["min"], ids["max"])

    def holds_as_much_as(self, other: "Day") -> bool:
        """Whether it has at least the other's jobs of each cluster, and as many finished ones."""
        has_each_cluster = all(self.jobs.get(name, 0) >= runs for name, runs in other.jobs.items() if name)
        finished, others_finished = (sum(day.jobs.values()) - day.unfinished for day in (self, other))
        return has_each_cluster and finished >= others_finished


_ANY_JOBS = Day({}, last_end=None, unfinished=0, lowest_id=0, highest_id=1 << 63)


class File(msgspec.Struct, frozen=True, omit_defaults=True):
    """Format 1 recorded none of this."""

    size: int | None = None
    crc32: int | None = None
    rows: int | None = None
    first_submit: datetime | None = None
    last_occurred: datetime | None = None
    new_findings: int | None = None
    undiagnosed_findings: int | None = None
    """Those that a release of format 1 found, and that no audit has seen since."""

    @classmethod
    def of(cls, table: str, rows: pa.Table) -> "File":
        """Without its size and checksum."""
        import pyarrow.compute as pc

        if table == "findings":
            new = pc.equal(rows["status"], "new").combine_chunks().true_count
            last = pc.max(pc.coalesce(rows["occurred_at"], rows["first_seen"])).as_py()
            undiagnosed = rows["cause_id"].null_count
            return cls(rows=len(rows), last_occurred=last, new_findings=new, undiagnosed_findings=undiagnosed)
        return cls(rows=len(rows), first_submit=pc.min(rows["submit_time"]).as_py() if table in READ_AGAIN else None)


class Loss(msgspec.Struct, frozen=True):
    """A damaged file whose rows have not been read again."""

    file: File
    day: Day | None
    read_again: list[str] = []
    """Of a day that has been partly pruned, the clusters whose rest has been read since."""

    def is_restored_after_pruning(self, new: File, day: Day | None) -> bool:
        """Not all of its rows can come back, but the run that ended last must."""
        if not (new.rows and self.day and day and set(self.day.jobs) <= set(self.read_again)):
            return False
        return not self.day.last_end or bool(day.last_end and day.last_end >= self.day.last_end)

    def is_restored_by(self, new: File, day: Day | None) -> bool:
        """The number of rows is not enough: they could be other, later jobs of that day."""
        if self.day and day and not day.holds_as_much_as(self.day):
            return False
        old = self.file
        begins_later = old.first_submit and new.first_submit and new.first_submit > old.first_submit
        return (new.rows or 0) >= (old.rows or 1) and not begins_later


class Manifest(msgspec.Struct):
    format: int = FORMAT
    commits: int = 0
    audits: int = 0
    columns: dict[str, list[str]] = {}
    """Those that each table's files have. Format 1 does not list them."""
    files: dict[str, File] = {}
    lost: dict[str, Loss] = {}
    days: dict[str, Day] = {}
    covered: dict[str, list[Period]] | None = None
    """For each cluster, the periods of which every job has been read. In format 1 only the audits table tells."""
    flawed_exports: dict[str, dict[str, list[Period]]] = {}
    """For each way in which an export can spoil totals, the clusters and periods that were last read so."""
    positions: dict[str, datetime] = {}
    """For each cluster, the time up to which every job has been read."""
    read_until: dict[str, datetime] = {}
    """For each cluster, the end of the last window that moved its position, records or no records."""
    last_turns: dict[str, str] = {}
    """For each cluster, the place of the last old run that a night read again."""
    latest: dict[str, datetime] = {}
    """For each cluster, the latest time in any record."""
    listed_at: dict[str, dict[str, list[datetime]]] = {}
    """For each table of sacctmgr's and each cluster in it, the times at which it has been listed."""
    notified_through: dict[str, int] = msgspec.field(default_factory=dict, name="told_through")
    """For each severity, the last audit whose new findings have been in a digest."""
    pruned_before: datetime | None = None
    salt: str = msgspec.field(default_factory=lambda: secrets.token_hex(16))
    erased_users: dict[str, datetime] = {}
    """When each was erased, by `user_key`."""
    waivers_from: str | None = None
    """The config file that last had waivers."""
    was_closed_with_config: bool = False
    """Whether the last `bill --close` had rates, credits or adjustments."""
    replaced_checks: list[str] = []
    """The ids of built-in checks under which a site's own have run, and may have left findings."""
    last_summary: Summary | None = None
    last_checks: list[CheckResult] = []

    def columns_of(self, table: str) -> list[str]:
        return self.columns.get(table) or [c.name for c in schema.STORED[table].columns if c.added_in <= self.format]

    def days_with_lost(self) -> list[tuple[str, Day]]:
        """Lost days count too, so that a query of their period gets a warning."""
        return [*self.days.items(), *((day_of(name), loss.day or _ANY_JOBS) for name, loss in self.lost.items())]

    def forget_losses(self, before: datetime) -> None:
        """Of the days whose runs had all ended by then."""
        for name, loss in list(self.lost.items()):
            if (held := loss.day) is None:
                is_past = day_of(name) < before.date().isoformat()
            else:
                is_past = bool(not held.unfinished and held.last_end and held.last_end < before)
            if is_past:
                del self.lost[name]

    def note_read_since_pruning(self, read: Mapping[str, list[Period]]) -> None:
        """For the lost days that have been partly pruned."""
        for name, loss in self.lost.items():
            held, first, since = loss.day, loss.file.first_submit, self.pruned_before
            if held and first and since and first < since:
                until = max(since, held.last_end or since) + timedelta(seconds=1)
                whole = {cluster for cluster in held.jobs if not any(outside(read.get(cluster, []), since, until))}
                self.lost[name] = msgspec.structs.replace(loss, read_again=sorted(whole.union(loss.read_again)))

    def remedy_for_lost(self, name: str) -> str:
        if (day := day_of(name)) == UNKNOWN_DAY:
            return "audit the records that have no submit time again"
        # Slurm selects a job by when it was eligible or ran, which can be long after the day of its submission.
        start = datetime.fromisoformat(day).replace(tzinfo=UTC)
        held = self.lost[name].day
        until = max(start, (held and held.last_end) or start) + timedelta(days=1)
        end = "now" if held and held.unfinished else f"{until:%Y-%m-%d}T00:00Z"
        return f"audit -S {day}T00:00Z -E {end} again"

    def user_key(self, user: str) -> str:
        return hashlib.sha256((self.salt + user).encode(errors="replace")).hexdigest()

    def to_json(self) -> bytes:
        fields = msgspec.json.decode(msgspec.json.encode(self))
        msgspec.convert(fields, Manifest)  # What cannot be read back must not replace both copies.
        text = msgspec.json.encode(fields | {"crc32": _crc32_of(fields)}, order="deterministic")
        return msgspec.json.format(text, indent=1) + b"\n"


def size_and_crc32(file: BinaryIO) -> tuple[int, int]:
    size = crc32 = 0
    while block := file.read(_BYTES_READ_AT_ONCE):
        size, crc32 = size + len(block), zlib.crc32(block, crc32)
    return size, crc32


def parse_manifest(content: bytes | None, store: Path) -> Manifest | None:
    """None if it is missing or damaged."""
    try:
        fields = msgspec.json.decode(content or b"", type=dict[str, Any])
        version = msgspec.convert(fields.get("format"), int)
        if version > FORMAT:
            raise TresauditError(f"{store} is in format {version}, and this release knows {FORMAT}; upgrade it")
        if (version != 1 or "files" in fields) and fields.pop("crc32", None) != _crc32_of(fields):
            return None
        manifest = msgspec.convert(fields, Manifest)
    except (msgspec.MsgspecError, UnicodeDecodeError):
        return None
    for table, names in manifest.columns.items():
        if table not in schema.TABLES or not set(names) <= set(schema.TABLES[table].names):
            raise TresauditError(f"{store} has columns in {table} that this release does not know; upgrade it")
    return manifest


def _crc32_of(fields: dict[str, Any]) -> int:
    return zlib.crc32(msgspec.json.encode(fields, order="deterministic"))
