"""Rows as a terminal table, JSON or CSV. Users' text stays text in each."""

import csv
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import is_dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from tresaudit.cli.options import Format, RowsFormat
from tresaudit.common.text import printable

if TYPE_CHECKING:
    import pyarrow as pa

Row = Mapping[str, Any]

_FORMULA_STARTS = ("=", "+", "-", "@")
_ROWS_THAT_SET_WIDTHS = 1000


def print_rows(columns: Sequence[str], rows: Iterable[Row], form: Format) -> None:
    """Streams, so that any number of rows fits in memory."""
    if form is Format.json:
        write_json_list(rows)
        print()
    elif form is Format.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(_csv_cell, columns))
        writer.writerows([_csv_cell(row[column]) for column in columns] for row in rows)
    else:
        print_table(columns, rows)


def print_batches(batches: "pa.RecordBatchReader", form: RowsFormat) -> None:
    if form is RowsFormat.parquet:
        from pyarrow import parquet

        with parquet.ParquetWriter(sys.stdout.buffer, batches.schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch)
    else:
        rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
        print_rows(batches.schema.names, rows, Format(form))


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """`| head` ends the output quietly, and leaves the exit status as it would have been."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def to_json(value: object) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except ValueError:  # JSON has no NaN or infinity.
        return json.dumps(json.loads(json.dumps(value, default=_plain), parse_constant=lambda _: None))


def write_json_list(rows: Iterable[Row]) -> None:
    sys.stdout.write("[")
    for index, row in enumerate(rows):
        sys.stdout.write(("," if index else "") + "\n" + to_json(row))
    sys.stdout.write("\n]")


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _plain(value: object) -> object:
    if is_dataclass(value):
        return vars(value)
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return _plain(Decimal(str(value.total_seconds())))
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return str(value)


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Mapping):
        return ",".join(f"{key}={_text(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ",".join(map(_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value if isinstance(value, str | int | float) else _plain(value))


def _csv_cell(value: object) -> str:
    text = "\n".join(map(printable, _text(value).split("\n")))
    is_formula = not _is_number(value) and text.lstrip().startswith(_FORMULA_STARTS)
    return "'" + text if is_formula else text


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal | timedelta) and not isinstance(value, bool)


def _table_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}"
    return printable(_text(value))


def print_table(columns: Sequence[str], rows: Iterable[Row], spell: Callable[[Any], str] = _table_cell) -> None:
    rows = iter(rows)
    first = list(islice(rows, _ROWS_THAT_SET_WIDTHS))
    header = dict(zip(columns, columns, strict=True))
    widths = {column: max(cell_len(spell(row[column])) for row in [header, *first]) for column in columns}
    numeric = {column for column in columns if any(_is_number(row[column]) for row in first)}

    def padded(row: Row, column: str) -> str:
        text = spell(row[column])
        padding = " " * (widths[column] - cell_len(text))
        return padding + text if column in numeric else text + padding

    rule = {column: "-" * width for column, width in widths.items()}
    for row in chain([header, rule], first, rows):
        print("  ".join(padded(row, column) for column in columns).rstrip())
