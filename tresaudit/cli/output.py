"""Rows as a terminal table, JSON or CSV. Users' text stays text in each."""

import csv
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len

from tresaudit.cli.options import Format, RowsFormat
from tresaudit.cli.spelling import as_text, csv_cell, is_number, to_json
from tresaudit.common.text import printable

if TYPE_CHECKING:
    import pyarrow as pa

Row = Mapping[str, Any]

_ROWS_THAT_SET_WIDTHS = 1000


def print_rows(columns: Sequence[str], rows: Iterable[Row], form: Format) -> None:
    """Streams, so that any number of rows fits in memory."""
    if form is Format.json:
        write_json_list(rows)
        print()
    elif form is Format.csv:
        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(map(csv_cell, columns))
        writer.writerows([csv_cell(row[column]) for column in columns] for row in rows)
    else:
        print_table(columns, rows)


def print_batches(batches: "pa.RecordBatchReader", form: RowsFormat) -> None:
    if form is RowsFormat.parquet:
        from pyarrow import parquet

        with parquet.ParquetWriter(sys.stdout.buffer, batches.schema, compression="zstd") as writer:
            for batch in batches:
                writer.write_batch(batch)
    elif form is RowsFormat.csv:
        from tresaudit.cli.columns import csv_lines

        print_rows(batches.schema.names, (), Format.csv)
        sys.stdout.writelines(map(csv_lines, filter(len, batches)))
    elif form is RowsFormat.json:
        from tresaudit.cli.columns import json_objects

        _write_list(map(json_objects, filter(len, batches)))
        print()
    else:
        rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
        print_table(batches.schema.names, rows)


@contextmanager
def reader_may_leave() -> Iterator[None]:
    """`| head` ends the output quietly, and leaves the exit status as it would have been."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def write_json_list(rows: Iterable[Row]) -> None:
    _write_list(map(to_json, rows))


def _write_list(items: Iterable[str]) -> None:
    sys.stdout.write("[")
    for index, item in enumerate(items):
        sys.stdout.writelines([",\n" if index else "\n", item])
    sys.stdout.write("\n]")


def warn(message: str) -> None:
    print(printable(message), file=sys.stderr)


def _table_cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2f}" if abs(value) >= 1 else f"{value:.3g}"
    return printable(as_text(value))


def print_table(columns: Sequence[str], rows: Iterable[Row], spell: Callable[[Any], str] = _table_cell) -> None:
    rows = iter(rows)
    first = list(islice(rows, _ROWS_THAT_SET_WIDTHS))
    header = dict(zip(columns, columns, strict=True))
    widths = {column: max(cell_len(spell(row[column])) for row in [header, *first]) for column in columns}
    numeric = {column for column in columns if any(is_number(row[column]) for row in first)}

    def padded(row: Row, column: str) -> str:
        text = spell(row[column])
        padding = " " * (widths[column] - cell_len(text))
        return padding + text if column in numeric else text + padding

    rule = {column: "-" * width for column, width in widths.items()}
    for row in chain([header, rule], first, rows):
        print("  ".join(padded(row, column) for column in columns).rstrip())
