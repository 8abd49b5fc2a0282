"""Whole columns are written exactly as their rows would be, one by one."""

import io
from contextlib import redirect_stdout
from datetime import datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import NEWEST, answer, refusal
from tresaudit.cli import columns
from tresaudit.cli.options import Format, RowsFormat
from tresaudit.cli.output import print_batches, print_rows
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.request import Request
from tresaudit.outputs.query import querying

TEXTS = st.text(st.sampled_from("a =+-@,'\"\\\n\r\t\0\x1b\x7f\x85\xa0é\u2028\u202e\u3000😀"), max_size=4) | st.text()
# A zone's own time must be within Python's years too.
TIMES = st.datetimes(datetime(2, 1, 1), datetime(9998, 12, 31)) | st.datetimes(
    datetime(1960, 1, 1), datetime(2040, 1, 1)
)


def decimals(precision, scale):
    digits = st.integers(1 - 10**precision, 10**precision - 1) | st.integers(-99, 99).map(lambda n: n * 10**scale)
    return pa.decimal128(precision, scale), digits.map(lambda n: Decimal(f"{n}E-{scale}"))


SCALARS = [
    (pa.string(), TEXTS),
    (pa.dictionary(pa.int8(), pa.string()), TEXTS),
    (pa.bool_(), st.booleans()),
    (pa.int64(), st.integers(-(2**63), 2**63 - 1)),
    (pa.uint64(), st.integers(0, 2**64 - 1)),
    (pa.float64(), st.floats() | st.floats(-1e11, 1e11) | st.floats(-1e-3, 1e-3) | st.integers(-9, 9).map(float)),
    (pa.float32(), st.floats(width=32)),
    *(decimals(*size) for size in [(38, 0), (18, 6), (38, 20), (4, 1)]),
    (pa.duration("us"), st.timedeltas(timedelta(-200_000), timedelta(200_000)) | st.integers(-(10**7), 10**7)),
    (pa.date32(), st.dates()),
    (pa.time64("us"), st.times()),
    (pa.binary(), st.binary(max_size=3)),
    (pa.timestamp("s"), TIMES),
    (pa.timestamp("ms"), TIMES),
    *((pa.timestamp("us", zone), TIMES | st.just(datetime(2025, 3, 30, 1))) for zone in (None, "UTC", "Europe/Oslo")),
]


def nested(column):
    kind, values = column[0], st.none() | column[1]
    return st.sampled_from(
        [
            (pa.list_(kind), st.lists(values, max_size=3)),
            (pa.map_(pa.string(), kind), st.dictionaries(TEXTS, values, max_size=3)),
            (pa.map_(pa.int64(), kind), st.dictionaries(st.integers(-2, 2), values, max_size=2)),
            (pa.struct({"a": kind}), st.fixed_dictionaries({"a": values})),
        ]
    )


@st.composite
def batches(draw):
    rows = draw(st.integers(0, 6))
    kinds = st.recursive(st.sampled_from(SCALARS), lambda inner: inner.flatmap(nested), max_leaves=2)
    arrays = {
        name: pa.array(draw(st.lists(st.none() | values, min_size=rows, max_size=rows)), kind)
        for name, (kind, values) in draw(st.dictionaries(TEXTS, kinds, min_size=1, max_size=3)).items()
    }
    whole, cut = pa.record_batch(arrays), draw(st.integers(0, rows))
    return [whole.slice(0, cut), whole.slice(cut)]


def printed(write, *arguments):
    with redirect_stdout(io.StringIO()) as text:
        write(*arguments)
    return text.getvalue()


def assert_written_as_rows(parts):
    rows = [row for part in parts for row in part.to_pylist(maps_as_pydicts="lossy")]
    for form in "csv", "json":
        reader = pa.RecordBatchReader.from_batches(parts[0].schema, parts)
        by_rows = printed(print_rows, parts[0].schema.names, rows, Format(form))
        assert printed(print_batches, reader, RowsFormat(form)) == by_rows


def result_of(sql):
    with querying(sql, Request.of(Inputs(files=[NEWEST / "sacct-text.psv"])), None, {}) as result:
        return list(result)


@given(batches())
def test_any_columns(parts):
    assert_written_as_rows(parts)


@pytest.mark.parametrize(("kind", "values"), SCALARS, ids=[str(kind) for kind, _ in SCALARS])
@settings(max_examples=max(10, settings().max_examples // 10))
@given(data=st.data())
def test_many_values_of_each_type(kind, values, data):
    drawn = data.draw(st.lists(values, min_size=20, max_size=20))
    assert_written_as_rows([pa.record_batch({"value": pa.array(drawn, kind)})])


def test_every_type_of_duckdb():
    values = """null, uuid(), 'a'::enum('a'), '101'::bit, [1, -2]::int[2], union_value(n := -1), -3::hugeint,
        '12:00:00+02'::timetz, '2025-01-01'::timestamp_ns,
        interval '-1 month 1.5 s', [interval 1 day], '[1]'::json, {a: [-1.5]},
        'nan'::float, ['inf'::double], map {'a': null}, []::int[], -1::bignum, 0.0000000001, -0.0::double"""
    assert_written_as_rows(result_of(f"select {values} from range(3)"))


def test_real_records_need_python_only_for_odd_text(monkeypatch):
    parts, calls = (
        result_of("select columns(lambda name: name not like 'submit_line%') from jobs join steps using (run_id)"),
        [],
    )
    assert_written_as_rows(parts)
    monkeypatch.setattr(columns, "as_text", lambda value: calls.append(value) or "")
    monkeypatch.setattr(columns, "to_json", lambda value: calls.append(value) or "")
    assert all(columns.csv_lines(part) and columns.json_objects(part) for part in parts)
    assert set(calls) - {None, *parts[0].schema.names} == {"line1\nline2", "größe-実験-🚀"}


@pytest.mark.parametrize("form", ["csv", "json"])
@pytest.mark.parametrize("time", ["'infinity'::timestamptz", "'12000-01-01'::date"])
def test_a_time_beyond_the_calendar_is_refused(form, time):
    assert "outside the years" in refusal(
        "query", f"select {time}", "--from", NEWEST / "sacct-text.psv", "--format", form
    )


def test_the_keys_of_a_map_are_texts_in_json(write):
    sql = "select map {date '2025-01-10': 'nan'::double, date '2025-01-11': 2} as by_day"
    (row,) = answer("query", sql, "--from", write("jobs", "JobID\n1\n"))
    assert row == {"by_day": {"2025-01-10": None, "2025-01-11": 2}}


@pytest.mark.parametrize("value", ["[interval 1 day]", "union_value(n := 1)"])
def test_a_type_that_parquet_lacks_is_refused(write, value):
    file = write("jobs", "JobID\n1\n")
    assert "cast it" in refusal("query", f"select {value}", "--from", file, "--format", "parquet")
