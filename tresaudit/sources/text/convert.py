"""Turns columns of sacct's text into typed ones. Python sees only distinct values."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit import schema
from tresaudit.common.text import shortened
from tresaudit.slurm.hostlist import count_hosts
from tresaudit.slurm.job_id import JOB_OR_STEP
from tresaudit.slurm.times import (
    EPOCH_FORMAT,
    NO_TIME,
    YEARS,
    DateOrder,
    are_seconds,
    has_numeric_date,
    parse_listed_time,
    proven_order,
)
from tresaudit.slurm.tres import parse_entry
from tresaudit.sources import usage
from tresaudit.sources.durations import seconds_of
from tresaudit.sources.text.clock_change import Readings, settle_times
from tresaudit.sources.text.fields import STATE
from tresaudit.sources.text.layout import TextOptions

_TEXTS = {
    "JobName": "job_name",
    "User": "user",
    "Account": "account",
    "Partition": "partition",
    "QOS": "qos",
    "Reservation": "reservation",
    "Constraints": "constraints",
    "SubmitLine": "submit_line",
    "WCKey": "wckey",
    "Comment": "comment",
}
_TIMES = {"Submit": "submit_time", "Eligible": "eligible_time", "Start": "start_time", "End": "end_time"}
_TRES = {"ReqTRES": "req_tres_text", "AllocTRES": "alloc_tres_text"}
# Of two fields for one column, the later is used.
_COUNTS = {"AllocNodes": "nodes", "NNodes": "nodes", "NCPUS": "cpus", "AllocCPUS": "cpus", "NTasks": "tasks"}
_DURATIONS = {"Elapsed": "elapsed_s", "Suspended": "suspended_s", "Timelimit": "time_limit_s"}
_OTHERS = ("Cluster", "JobID", "JobIDRaw", "DBIndex", "State", "NodeList", "ElapsedRaw", "TimelimitRaw", "ExitCode")
USED_FIELDS = frozenset([*_TEXTS, *_TIMES, *_TRES, *_COUNTS, *_DURATIONS, *_OTHERS, *usage.FIELDS])
CODED_FIELDS = frozenset(_TRES)
"""These may be given as dictionaries. They are half of the text, and mostly repeats."""
UNCHECKED_FIELDS = frozenset(["WCKey", "Comment", "ExitCode", *usage.FIELDS])
"""No charge depends on these, so a value that cannot be told is left null without a finding."""

_NO_DURATION = ("", "unlimited", "partition_limit", "invalid")
_DURATION = r"(?:\d{1,9}-)?\d{1,6}:[0-5]\d:[0-5]\d(?:\.\d+)?"
_NULL = pa.scalar(None, pa.string())


class DateOrderNeeded(Exception):
    """The rows have dates such as 01/03/2025, and the order is not known yet or is contradicted."""

    def __init__(self, proofs: dict[DateOrder, str]) -> None:
        self.proofs = proofs
        """For each order, a value that can be read in no other."""


class Conversion:
    """`batch` has a record for every row; `faults` says by row why some of them are not to be used."""

    def __init__(self, texts: Mapping[str, pa.Array], lines: pa.Array, options: TextOptions) -> None:
        self._texts, self._options = texts, options
        self.faults: dict[int, str] = {}
        columns = {"line": lines, **self._ids()}
        times = {column: Readings(*self._time(field)) for field, column in _TIMES.items() if field in texts}
        columns |= {column: _null_if_blank(texts[field]) for field, column in _TEXTS.items() if field in texts}
        if "Cluster" in texts:  # Slurm keeps these names in lower case.
            columns["cluster"] = _null_if_blank(pc.ascii_lower(pc.ascii_trim_whitespace(texts["Cluster"])))
        elif options.cluster_name:
            columns["cluster"] = pa.repeat(options.cluster_name, len(lines))
        converters: list[tuple[Mapping[str, str], Callable[[str], pa.Array]]] = [
            (_TRES, self._tres),
            (_COUNTS, lambda field: self._each_distinct(field, _count, pa.int64())),
            (_DURATIONS, self._duration),
            ({"ElapsedRaw": "elapsed_s"}, lambda field: self._whole_number(field, pa.int64())),
            ({"TimelimitRaw": "time_limit_s"}, lambda field: self._each_distinct(field, _minutes, pa.int64())),
            ({"DBIndex": "db_index"}, lambda field: self._whole_number(field, pa.uint64())),
            ({"State": "state"}, lambda field: self._each_distinct(field, _state, pa.string())),
            ({"ExitCode": "exit_code"}, lambda field: self._each_distinct(field, _exit_code, pa.string())),
            ({"NodeList": "node_list"}, lambda field: self._each_distinct(field, _node_list, pa.string())),
        ]
        for names, convert in converters:
            columns |= {column: convert(field) for field, column in names.items() if field in texts}
        self.batch = schema.records(columns | usage.usage_of_sacct(texts) | settle_times(times, columns))

    def _reject(self, field: str, is_bad: pa.Array, reason: Callable[[str], str]) -> None:
        for row in pc.indices_nonzero(is_bad).to_pylist():
            self.faults.setdefault(row, f"{field}: {reason(self._texts[field][row].as_py())}")

    def _checked(self, field: str, pattern: str, what: str) -> pa.Array:
        fits = pc.match_substring_regex(self._texts[field], f"^(?:{pattern})$")
        if not fits.false_count:
            return self._texts[field]
        self._reject(field, pc.invert(fits), lambda text: f"{shortened(text)!r} is not {what}")
        return pc.if_else(fits, self._texts[field], _NULL)

    def _each_distinct(self, field: str, parse: Callable[[str], object], result: pa.DataType) -> pa.Array:
        coded = pc.dictionary_encode(self._texts[field])
        values, reasons = [], {}
        for text in coded.dictionary.to_pylist():
            try:
                values.append(parse(text))
            except ValueError as error:
                values.append(None)
                reasons[text] = str(error)
        if reasons:
            self._reject(field, pc.is_in(self._texts[field], pa.array(list(reasons))), reasons.__getitem__)
        return pa.array(values, result).take(coded.indices)

    def _ids(self) -> dict[str, pa.Array]:
        field = "JobID" if "JobID" in self._texts else "JobIDRaw"
        job, step = _split_id(self._checked(field, JOB_OR_STEP, "a job or step id"))
        raw = job
        if field == "JobID" and "JobIDRaw" in self._texts and not self._texts["JobIDRaw"].equals(self._texts[field]):
            raw, _ = _split_id(self._checked("JobIDRaw", f"{JOB_OR_STEP}|", "a job or step id"))
        return {"job_id": job, "step": step, "job_id_raw": pc.if_else(pc.ascii_is_decimal(raw), raw, _NULL)}

    def _whole_number(self, field: str, result: pa.DataType) -> pa.Array:
        texts = _null_if_blank(self._texts[field])
        if not pc.ascii_is_decimal(texts).false_count:
            try:
                return texts.cast(result)
            except pa.ArrowInvalid:
                pass
        return self._each_distinct(
            field, lambda text: _whole_number(text, 2**64 if field == "DBIndex" else 2**63), result
        )

    def _duration(self, field: str) -> pa.Array:
        coded = pc.dictionary_encode(self._texts[field])
        seconds = seconds_of(coded.dictionary, _DURATION)
        is_word = pc.is_in(pc.ascii_lower(coded.dictionary), pa.array(_NO_DURATION))
        is_bad = pc.and_not(seconds.is_null(), is_word).take(coded.indices)
        self._reject(field, is_bad, lambda text: f"{shortened(text)!r} is not [DAYS-]HH:MM:SS")
        return pc.floor(seconds).cast(pa.int64()).take(coded.indices)

    def _tres(self, field: str) -> pa.Array:
        coded = pc.dictionary_encode(self._texts[field])
        entries = pc.unique(pc.split_pattern(coded.dictionary, ",").flatten()).to_pylist()
        if any(map(_entry_fault, entries)):
            return self._each_distinct(field, _checked_tres, pa.string())
        return coded

    def _time(self, field: str) -> tuple[pa.Array, pa.Array]:
        """The earliest and the latest instant that each text can mean."""
        texts = self._texts[field]
        shortest, longest = _lengths(texts)
        if (shortest or 0) <= max(map(len, NO_TIME)):
            texts = _null_where(pc.is_in(texts, pa.array(NO_TIME)), texts)
            shortest, longest = _lengths(texts)
        lengths = range(shortest or 1, (longest or 0) + 1)
        may_be_seconds = all(are_seconds(digits, self._options.time_format) for digits in lengths)
        if may_be_seconds and not pc.ascii_is_decimal(texts).false_count:
            instants = texts.cast(pa.int64()).cast(pa.timestamp("s", "UTC"))
            return instants, instants
        if shortest == longest == len("2025-01-01T00:00:00") and self._options.time_format in (None, "", EPOCH_FORMAT):
            with suppress(pa.ArrowInvalid):
                local = texts.cast(pa.timestamp("s"))
                if all(pc.year(edge).as_py() in YEARS for edge in pc.min_max(local).values()):
                    return self._in_zone(local)
        if not self._options.time_format:
            self._check_date_order(pc.unique(texts).drop_null().to_pylist())
        pairs = self._each_distinct(field, self._spelt_time, pa.list_(pa.timestamp("s", "UTC"), 2))
        return pc.list_element(pairs, 0), pc.list_element(pairs, 1)

    def _check_date_order(self, texts: list[str]) -> None:
        order = self._options.date_order
        if order:
            is_needed = any(proven_order(text) not in (None, order) for text in texts)
        else:
            is_needed = self._options.waits_for_date_order and any(map(has_numeric_date, texts))
        if is_needed:
            every_time = pa.concat_arrays([self._texts[field] for field in _TIMES if field in self._texts])
            distinct = pc.unique(every_time).drop_null().to_pylist()
            raise DateOrderNeeded({proven: text for text in distinct if (proven := proven_order(text))})

    def _in_zone(self, local: pa.Array) -> tuple[pa.Array, pa.Array]:
        zone, utc = self._options.zone.key, pa.timestamp("s", "UTC")
        if zone in ("UTC", "Etc/UTC"):
            return local.cast(utc), local.cast(utc)
        earliest, latest = (pc.assume_timezone(local, zone, ambiguous=x, nonexistent=x) for x in ("earliest", "latest"))
        return earliest.cast(utc), latest.cast(utc)

    def _spelt_time(self, text: str) -> object:
        moment = parse_listed_time(text, self._options.time_format, self._options.date_order)
        if moment is None:
            return None
        zone = moment.tzinfo or self._options.zone
        return sorted(moment.replace(tzinfo=zone, microsecond=0, fold=fold).astimezone(UTC) for fold in (0, 1))


def _lengths(texts: pa.Array) -> tuple[int | None, int | None]:
    extremes = pc.min_max(pc.binary_length(texts)).as_py()
    return extremes["min"], extremes["max"]


def _null_if_blank(texts: pa.Array) -> pa.Array:
    return _null_where(pc.equal(texts, ""), texts)


def _null_where(is_null: pa.Array, texts: pa.Array) -> pa.Array:
    return pc.if_else(is_null, _NULL, texts) if is_null.true_count else texts


def _split_id(ids: pa.Array) -> tuple[pa.Array, pa.Array]:
    # A range that sacct cut short holds dots of its own, and never has steps.
    is_range = pc.match_substring(ids, "[")
    parts = pc.split_pattern(ids, ".", max_splits=1)
    offsets = parts.offsets.to_numpy()
    firsts, sizes = offsets[:-1], np.diff(offsets)
    job = parts.values.take(pa.array(firsts, mask=sizes < 1))
    step = pc.ascii_lower(parts.values.take(pa.array(firsts + 1, mask=sizes < 2)))
    return (pc.if_else(is_range, ids, job), pc.if_else(is_range, _NULL, step)) if is_range.true_count else (job, step)


def _whole_number(text: str, limit: int) -> int | None:
    if not text:
        return None
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", text, re.I):
        raise ValueError(f"{text!r} was rounded by a spreadsheet; export again, or delete the column")
    found = re.fullmatch(r"(\d{1,20})(?:\.0)?", text, re.ASCII)
    if not found or int(found[1]) >= limit:
        raise ValueError(f"{shortened(text)!r} is not a whole number")
    return int(found[1])


def _count(text: str) -> int | None:
    if found := re.fullmatch(r"(\d{1,9}(?:\.\d\d)?)K", text, re.ASCII):
        return round(float(found[1]) * 1024)
    return _whole_number(text, 2**63)


def _minutes(text: str) -> int | None:
    minutes = None if text.lower() in _NO_DURATION else _whole_number(text, 2**32)
    return minutes and minutes * 60


def _state(text: str) -> str | None:
    if text and not re.fullmatch(STATE, text):
        raise ValueError(f"{shortened(text)!r} is not a state")
    return text.partition(" ")[0].upper() or None


def _exit_code(text: str) -> str | None:
    """A spreadsheet takes `1:0` for a time of day, and saves it as `01:00` or `01:00:00`."""
    found = re.fullmatch(r" *(\d{1,3}):(\d{1,3})(?::00)? *", text, re.ASCII)
    return f"{int(found[1])}:{int(found[2])}" if found else None


@lru_cache(maxsize=2**14)
def _node_list(text: str) -> str | None:
    if text.lower() in ("", "none assigned", "(unknown)", "(null)"):
        return None
    count_hosts(text)
    return text


@lru_cache(maxsize=2**16)
def _entry_fault(entry: str) -> str | None:
    try:
        if entry:
            parse_entry(entry)
    except ValueError as error:
        return str(error)
    return None


def _checked_tres(text: str) -> str:
    for fault in filter(None, map(_entry_fault, text.split(","))):
        raise ValueError(fault)
    return text
