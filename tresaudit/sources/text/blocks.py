"""Cuts a text stream into blocks of whole records, each with the layout of the header above it."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, pairwise
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from tresaudit.errors import TresauditError
from tresaudit.sources.listing import Listing
from tresaudit.sources.text import fields, fixed_width
from tresaudit.sources.text.layout import UNQUOTED_DELIMITER, Layout, TextOptions, find_layout, parse_header
from tresaudit.sources.text.prompts import is_prompt

BLOCK_CHARACTERS = 8 << 20
MAX_RECORD_CHARACTERS = 16 << 20
_ROWS_IN_A_CHUNK = 20_000
_CHARACTERS_IN_A_PIECE = 1 << 19


@dataclass(frozen=True)
class Block:
    text: str
    """Whole lines, each with its newline."""
    first_line: int
    layout: Layout
    source: str


def cut_blocks(stream: TextIO, listing: Listing, options: TextOptions, peeked: str = "") -> Iterator[Block]:
    """`peeked` is what has already been taken from the stream."""
    name, chunks = listing.name, _whole_lines(stream, listing, peeked)
    head = next(chunks, "")
    opening = find_layout(head, name, options)
    layout, line = opening.layout, opening.lines_to_skip + 1
    chunks = chain([head.split("\n", opening.lines_to_skip)[-1]], chunks)
    del head
    if opening.is_quoted:
        chunks = _unquoted(chunks, layout.delimiter, name, line)
        layout = replace(layout, delimiter=UNQUOTED_DELIMITER)
    elif opening.fixed_columns:
        chunks = _in_chunks(fixed_width.delimited(chunks, opening.fixed_columns, listing, line, options.cluster_name))

    carried = ""
    for chunk, following in pairwise(chain(chunks, [""])):
        *closed, (text, layout) = _split_at_headers(carried + chunk, layout, listing, line)
        cut = _last_record_boundary(text, layout) if following else len(text)
        carried = text[cut:]
        for part, part_layout in [*closed, (text[:cut], layout)]:
            if part:
                yield Block(part, line, part_layout, name)
                line += _count_lines(part)
        if len(carried) > MAX_RECORD_CHARACTERS + BLOCK_CHARACTERS:
            raise TresauditError(f"{name}: no record begins in the 16 MiB after line {line}; check --columns")


def _whole_lines(stream: TextIO, listing: Listing, peeked: str) -> Iterator[str]:
    while chunk := peeked + stream.read(BLOCK_CHARACTERS):
        peeked, rest = "", stream.readline(MAX_RECORD_CHARACTERS)
        if len(rest) == MAX_RECORD_CHARACTERS:
            raise TresauditError(f"{listing.name} has a line of more than 16 MiB, so it is not sacct's parsable output")
        chunk += rest
        if not chunk.endswith("\n"):
            last_line = chunk.rpartition("\n")[2]
            if last_line.strip(" \t`\x1a") and not is_prompt(last_line):
                _doubt_last_line(listing, listing.name)
            chunk += "\n"
        yield chunk


def _doubt_last_line(listing: Listing, export: str) -> None:
    if not listing.lacks_last_newline:
        listing.lacks_last_newline = True
        listing.doubt(
            f"{export} ends without a newline, so it may have been cut short: "
            "check its last value, and that no rows are missing."
        )


def _in_chunks(rows: Iterator[str]) -> Iterator[str]:
    while text := "".join(islice(rows, _ROWS_IN_A_CHUNK)):
        yield text


def _unquoted(chunks: Iterable[str], delimiter: str, name: str, first_line: int) -> Iterator[str]:
    """CSV as sacct would print it with a delimiter that no cell holds. Every line keeps its number."""
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    lines = (line for chunk in chunks for line in re.findall(".*\n", chunk))
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        yield from _in_chunks(UNQUOTED_DELIMITER.join(row) + "\n" for row in rows)
    except csv.Error as error:
        line = first_line + rows.line_num - 1
        raise TresauditError(f"{name}, line {line}: broken CSV quoting ({error}); export it again") from error


def _split_at_headers(text: str, layout: Layout, listing: Listing, line: int) -> list[tuple[str, Layout]]:
    """`cat` leaves headers inside a file. Each becomes a blank line, and one with other columns starts a new part."""
    parts, pieces, position = [], [], 0
    for start in _lines_with_jobid(text):
        end = text.index("\n", start)
        length = _length_before_header(text[start:end], layout)
        if header := layout if length else _later_header(text[start:end], layout):
            pieces.append(text[position : start + length])
            line += pieces[-1].count("\n")
            listing.later_exports.append(line + 1)
            position = end
            if length:
                _doubt_last_line(listing, f"An export in {listing.name}")
            if header != layout:
                parts.append(("".join(pieces), layout))
                pieces, layout = [], header
    return [*parts, ("".join([*pieces, text[position:]]), layout)]


def _later_header(line: str, layout: Layout) -> Layout | None:
    if layout.has_id(line.split(layout.delimiter)):  # A row can have the names of fields in its text.
        return None
    header = parse_header(line, layout.delimiter)
    is_one = header and (header.names == layout.names or sum(name in fields.SHAPES for name in header.names) > 1)
    return header if is_one else None


def _length_before_header(line: str, layout: Layout) -> int:
    """Of the row to which `cat` has glued the same header again, because no newline ended it. Else 0."""
    row, *names = line.rsplit(layout.delimiter, len(layout.names) - 1)
    length = len(row) - len(layout.names[0])
    is_glued = row.count(layout.delimiter) >= len(names) > 0 and parse_header(line[length:], layout.delimiter) == layout
    return len(line[:length].removesuffix("\ufeff")) if is_glued else 0


def _lines_with_jobid(text: str) -> list[int]:
    """Where those lines start, whatever the word's case."""
    starts: list[int] = []
    for offset, characters in _pieces(text):
        found = np.flatnonzero(characters[:-4] | ord(" ") == ord("j"))
        for place, letter in enumerate(b"obid", 1):
            found = found[characters[found + place] | ord(" ") == letter]
        if len(found):
            lines = np.append(0, np.flatnonzero(characters == ord("\n")) + 1)
            starts += (offset + np.unique(lines[np.searchsorted(lines, found, "right") - 1])).tolist()
    return starts


def _count_lines(text: str) -> int:
    """Faster than str.count."""
    return sum(int(np.count_nonzero(characters == ord("\n"))) for _, characters in _pieces(text))


def _pieces(text: str) -> Iterator[tuple[int, NDArray[np.uint8]]]:
    """Whole lines, few enough for the processor's cache, and where they start. Each character is one byte."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _CHARACTERS_IN_A_PIECE) + 1 or len(text)
        yield start, np.frombuffer(text[start:end].encode("ascii", "replace"), np.uint8)
        start = end


def _last_record_boundary(text: str, layout: Layout) -> int:
    """The start of the last line that surely begins a record, or 0."""
    end, below = len(text) - 1, None
    while end > 0:
        start = text.rfind("\n", 0, end) + 1
        cells = text[start:end].split(layout.delimiter)
        is_whole = len(cells) >= len(layout.names) and layout.has_id(cells)
        if is_whole and not layout.shapes[0].is_free and _all_cells_fit(cells, layout):
            return start
        if is_whole and below:  # Text that opens a record could have begun on the line above.
            return below
        end, below = start - 1, start if is_whole else None
    return 0


def _all_cells_fit(cells: list[str], layout: Layout) -> bool:
    return len(cells) == len(layout.names) and all(
        shape.is_free or shape.pattern.fullmatch(cell) for cell, shape in zip(cells, layout.shapes, strict=True)
    )
