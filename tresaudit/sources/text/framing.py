"""Turns a block of lines into records. Arrow reads the lines that are one sound record; the rest are mended."""

from collections.abc import Sequence

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from tresaudit.schema.declaring import CODED_TEXT, TEXT
from tresaudit.sources.listing import Problem
from tresaudit.sources.text import fields
from tresaudit.sources.text.blocks import Block
from tresaudit.sources.text.convert import CODED_FIELDS, UNCHECKED_FIELDS, USED_FIELDS, Conversion
from tresaudit.sources.text.layout import Layout, TextOptions
from tresaudit.sources.text.mending import Mender, Record

_BYTES_PARSED_AT_ONCE = 1 << 20


class Framed(msgspec.Struct):
    batch: pa.RecordBatch
    problems: list[Problem] = []
    continued_lines: int = 0


def frame(block: Block, options: TextOptions) -> Framed:
    layout = block.layout
    texts, indexes, faults = _split_regular_lines(block.text, layout)
    regular = _convert(texts, indexes + block.first_line, layout, options)
    faults |= {int(indexes[row]): reason for row, reason in regular.faults.items()}
    if not faults:
        return Framed(regular.batch)

    lines = block.text.split("\n")[:-1]
    mender = Mender(lines, faults, layout)
    mended, problems = _convert_mended(mender.records, block, options)
    for index in mender.rejected:
        cells = lines[index].split(layout.delimiter)
        record_id = cells[layout.id_column].strip() if layout.has_id(cells) else None
        problems.append(Problem(block.first_line + index, True, faults[index], record_id, lines[index]))

    is_used = np.ones(len(lines), bool)
    is_used[list(faults)] = False
    for record in mender.records:
        is_used[record.start : record.end] = False
    batch = pa.concat_batches([regular.batch, mended])
    keep = np.flatnonzero(np.concatenate([is_used[indexes], np.ones(len(mended), bool)]))
    in_order = keep[np.argsort(batch["line"].to_numpy()[keep], kind="stable")]
    return Framed(batch.take(in_order), sorted(problems), mender.continued_lines)


def _used_columns(layout: Layout) -> dict[str, int]:
    return {name: layout.names.index(name) for name in layout.names if name in USED_FIELDS}


def _split_regular_lines(text: str, layout: Layout) -> tuple[dict[str, pa.Array], np.ndarray, dict[int, str]]:
    """The used columns of the lines with the right number of fields, those lines' indexes, and the others' faults."""
    separator = layout.delimiter
    if len(separator.encode()) > 1:
        separator = next((char for char in map(chr, range(31, 13, -1)) if char not in text), "\x1f")
        text = text.replace(layout.delimiter, separator)
    if "\r" in text:  # Arrow would end the line there. This leaves the line to be mended instead.
        text = text.replace("\r", separator * len(layout.names))
    faults = {}

    def skip(row: csv.InvalidRow) -> str:
        faults[row.number - 1] = f"{row.actual_columns} fields where {row.expected_columns} are expected"
        return "skip"

    data, used = text.encode(), _used_columns(layout)
    last = str(len(layout.names) - 1)
    wanted = {str(column): CODED_TEXT if name in CODED_FIELDS else TEXT for name, column in used.items()}
    if not layout.names[-1]:
        wanted[last] = TEXT
    table = csv.read_csv(
        pa.BufferReader(data),
        csv.ReadOptions(
            column_names=list(map(str, range(len(layout.names)))), use_threads=False, block_size=_parsed_at_once(data)
        ),
        csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False, invalid_row_handler=skip),
        csv.ConvertOptions(column_types=wanted, include_columns=list(wanted), check_utf8=False),
    )
    indexes = np.delete(np.arange(len(table) + len(faults)), list(faults))
    if not layout.names[-1]:
        for row in pc.indices_nonzero(pc.not_equal(table[last].combine_chunks(), "")).to_pylist():
            faults[int(indexes[row])] = "the line does not end with the delimiter, as the others do"
    return {name: _one_array(table[str(column)]) for name, column in used.items()}, indexes, faults


def _parsed_at_once(data: bytes) -> int:
    """Few enough bytes for the processor's cache, unless a line is longer, which Arrow could not then read."""
    half = _BYTES_PARSED_AT_ONCE // 2
    has_long_line = any(data.find(b"\n", start, start + half) < 0 for start in range(0, len(data), half))
    return len(data) + 1 if has_long_line else _BYTES_PARSED_AT_ONCE


def _one_array(column: pa.ChunkedArray) -> pa.Array:
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def _convert(texts: dict[str, pa.Array], lines: np.ndarray, layout: Layout, options: TextOptions) -> Conversion:
    """Spaces around free text are its own, unless the header is padded too."""
    may_be_padded = [name for name in texts if layout.is_padded or not fields.SHAPES[name].is_free]
    trimmed = {name: _trimmed(texts[name]) for name in may_be_padded}
    return Conversion(texts | trimmed, pa.array(lines, pa.int64()), options)


def _trimmed(texts: pa.Array) -> pa.Array:
    if texts.type == CODED_TEXT:
        return pa.DictionaryArray.from_arrays(texts.indices, _trimmed(texts.dictionary))
    # Looking is far faster than trimming, which most columns do not need.
    characters = bytes(texts.buffers()[2] or b"")
    has_spaces = any(space.encode()[-1:] in characters for space in fields.PADDING)
    return pc.utf8_trim(texts, fields.PADDING) if has_spaces else texts


def _convert_mended(
    records: Sequence[Record], block: Block, options: TextOptions
) -> tuple[pa.RecordBatch, list[Problem]]:
    used = _used_columns(block.layout)
    texts = {
        name: pa.array([record.values[column] for record in records], pa.string()) for name, column in used.items()
    }
    lines = np.array([block.first_line + record.start for record in records], np.int64)
    conversion = _convert(texts, lines, block.layout, options)
    problems, keep = [], []
    for row, record in enumerate(records):
        record_id = record.values[block.layout.id_column]
        fault = conversion.faults.get(row) if record_id else "the text around the job id can be split in several ways"
        if fault:
            problems.append(Problem(int(lines[row]), True, fault, record_id, str(record.values)))
            continue
        keep.append(row)
        unsure = [name for name, column in used.items() if record.values[column] is None]
        if unsure := [name for name in unsure if name not in UNCHECKED_FIELDS]:
            problems.append(Problem(int(lines[row]), False, ", ".join(unsure), record_id))
    return conversion.batch.take(pa.array(keep, pa.int64())), problems
