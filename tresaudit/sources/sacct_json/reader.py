"""Streams the JSON, so that memory holds one job and one batch of rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TextIO

import ijson
import msgspec
import pyarrow as pa

from tresaudit.common.text import shortened
from tresaudit.errors import TresauditError
from tresaudit.slurm.times import EPOCH_FORMAT
from tresaudit.sources.listing import Listing, Problem
from tresaudit.sources.sacct_json.model import Job
from tresaudit.sources.sacct_json.rows import Row, rows_of
from tresaudit.sources.text import TextOptions
from tresaudit.sources.text.convert import Conversion
from tresaudit.sources.text.fields import SACCT_COMMAND

ROWS_IN_A_BATCH = 10_000
_MOST_WARNINGS_NOTED = 3
_FIRST_WITH_TRUE_STARTS = (22, 5, 8)

Event = tuple[str, str, Any]


class _Utf8:
    """The parser takes only valid UTF-8, and Slurm prints whatever bytes a name holds."""

    def __init__(self, peeked: str, stream: TextIO) -> None:
        self._peeked, self._stream = peeked, stream

    def read(self, size: int) -> bytes:
        if not size:
            return b""
        text, self._peeked = self._peeked or self._stream.read(size), ""
        return text.encode()


def read_json(stream: TextIO, listing: Listing, options: TextOptions, peeked: str = "") -> Iterator[pa.RecordBatch]:
    """A record's `line` is its place among the jobs and steps."""
    options = replace(options, time_format=EPOCH_FORMAT)
    rows: dict[int, Row] = {}
    line = 0
    for item in _jobs(stream, listing, peeked):
        try:
            job = msgspec.convert(item, Job)
        except msgspec.ValidationError as error:
            line += 1
            job_id = item.get("job_id") if isinstance(item, dict) else None
            reason = f"not a job as sacct --json prints it ({error})"
            listing.problems.append(
                Problem(line, True, reason, str(job_id) if isinstance(job_id, int) else None, str(item))
            )
            continue
        job.cluster = job.cluster or options.cluster_name
        own = dict(enumerate(rows_of(job), line + 1))
        rows |= own
        line += len(own)
        if len(rows) >= ROWS_IN_A_BATCH:
            yield _converted(rows, listing, options)
            rows = {}
    if rows:
        yield _converted(rows, listing, options)


def _jobs(stream: TextIO, listing: Listing, peeked: str) -> Iterator[object]:
    events = ijson.parse(_Utf8(peeked, stream), multiple_values=True)
    try:
        yield from ijson.items(_job_events(events, listing), "jobs.item")
    except (ijson.JSONError, UnicodeError) as error:
        cause = shortened(str(error).partition("\n")[0])
        raise TresauditError(
            f"{listing.name} is JSON that is cut short or damaged ({cause}); export it again"
        ) from error


def _job_events(events: Iterable[Event], listing: Listing) -> Iterator[Event]:
    """Yields the parser's events within `jobs`, and reads the release, errors and warnings from the others."""
    has_jobs, warnings = False, 0
    for event in events:
        path, kind, value = event
        if path.startswith("jobs."):
            yield event
        elif path == "jobs":
            has_jobs = True
        elif kind != "string" or not value:
            continue
        elif path.lower() == "meta.slurm.release":
            _refuse_wrong_starts(value, listing.name)
            listing.slurm_version = value
        elif path in ("errors.item.description", "errors.item.error"):
            raise TresauditError(f"sacct failed while it wrote {listing.name} ({shortened(value, 300)}); run it again")
        elif path == "warnings.item.description" and (warnings := warnings + 1) <= _MOST_WARNINGS_NOTED:
            listing.notes.append(f"{listing.name}: sacct said: {shortened(value, 300)}")
    if not has_jobs:
        raise TresauditError(f'{listing.name} is JSON without a list of "jobs"; give the whole output of sacct --json')


def _refuse_wrong_starts(release: str, name: str) -> None:
    numbers = re.match(r"(\d{1,4})\.(\d{1,4})\.(\d{1,4})", release)
    if numbers and tuple(map(int, numbers.groups())) < _FIRST_WITH_TRUE_STARTS:
        raise TresauditError(
            f"{name} is JSON of Slurm {numbers[0]}, which before 22.05.8 gives a job's Eligible as its Start; "
            f"run instead: {SACCT_COMMAND}"
        )


def _converted(rows: dict[int, Row], listing: Listing, options: TextOptions) -> pa.RecordBatch:
    names = {name for row in rows.values() for name in row}
    texts = {name: pa.array([row.get(name) for row in rows.values()], pa.string()) for name in names}
    lines = list(rows)
    conversion = Conversion(texts, pa.array(lines, pa.int64()), options)
    for index, reason in sorted(conversion.faults.items()):
        listing.problems.append(Problem(lines[index], True, reason, rows[lines[index]]["JobID"]))
    return conversion.batch.filter(pa.array([index not in conversion.faults for index in range(len(lines))]))
