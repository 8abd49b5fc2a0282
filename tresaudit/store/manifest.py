"""store.json: the format version, and enough about each day that a night's audit need not open the others."""

import hashlib
import secrets
from datetime import datetime
from pathlib import Path

import msgspec
import pyarrow as pa

from tresaudit import schema
from tresaudit.errors import TresauditError
from tresaudit.schema.results import CheckResult, Summary

FORMAT = 2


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
        numbers = pc.replace_substring_regex(jobs["job_id"], "[_+].*", "").cast(pa.int64())
        ids = pc.min_max(pa.chunked_array([*numbers.chunks, *jobs["job_id_raw"].chunks])).as_py()
        ends = jobs["end_time"]
        return cls(counts, pc.max(ends).as_py(), ends.null_count, ids["min"], ids["max"])


class Manifest(msgspec.Struct):
    format: int = FORMAT
    audits: int = 0
    days: dict[str, Day] = {}
    positions: dict[str, datetime] = {}
    """For each cluster, the time up to which every job has been read."""
    read_until: dict[str, datetime] = {}
    """For each cluster, the end of the last window that moved its position, records or no records."""
    latest: dict[str, datetime] = {}
    """For each cluster, the latest time in any record."""
    notified_through: dict[str, int] = msgspec.field(default_factory=dict, name="told_through")
    """For each severity, the last audit whose new findings have been in a digest."""
    pruned_before: datetime | None = None
    salt: str = msgspec.field(default_factory=lambda: secrets.token_hex(16))
    erased_users: dict[str, datetime] = {}
    """When each was erased, by `user_key`."""
    last_summary: Summary | None = None
    last_checks: list[CheckResult] = []
    columns: dict[str, list[str]] = {}
    """Those that each table's files have. Format 1 does not list them."""

    def columns_of(self, table: str) -> list[str]:
        return self.columns.get(table) or [c.name for c in schema.STORED[table].columns if c.added_in <= self.format]

    def user_key(self, user: str) -> str:
        return hashlib.sha256((self.salt + user).encode(errors="replace")).hexdigest()

    def to_json(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, order="deterministic"), indent=1) + b"\n"


class _Version(msgspec.Struct):
    format: int


def read_manifest(path: Path) -> Manifest:
    content = path.read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Version).format
        if version > FORMAT:
            raise TresauditError(f"{path.parent} is in format {version}, and this release knows {FORMAT}; upgrade it")
        return msgspec.json.decode(content, type=Manifest)
    except msgspec.MsgspecError as error:
        raise TresauditError(f"{path} is damaged ({error}); restore it from a backup") from error
