"""A file or a stream of sacct's text as a listing."""

import io
import os
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import pyarrow as pa

from tresaudit.common import progress
from tresaudit.common.text import counted, printable
from tresaudit.errors import TresauditError
from tresaudit.sources.listing import Listing
from tresaudit.sources.text.blocks import cut_blocks
from tresaudit.sources.text.framing import Framed, frame
from tresaudit.sources.text.layout import TextOptions

_MOST_FRAMERS = 4
_COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2"}


def read_file(path: Path, options: TextOptions) -> Listing:
    """`-` is standard input."""
    listing = Listing("file", "standard input" if str(path) == "-" else str(path))
    listing.batches = _file_batches(path, listing, options)
    return listing


def _file_batches(path: Path, listing: Listing, options: TextOptions) -> Iterator[pa.RecordBatch]:
    rows = 0
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size if file.seekable() else None
            compression = _COMPRESSIONS.get(path.suffix.lower())
            data = pa.CompressedInputStream(file, compression) if compression else file
            text = io.TextIOWrapper(data, options.encoding or "utf-8-sig", "replace")
            with progress.task(f"Reading {printable(listing.name)}", size) as report:
                for batch in read_stream(text, listing, options):
                    rows += len(batch)
                    report(file.tell() if size else 0)
                    yield batch
    except (OSError, UnicodeError) as error:
        raise TresauditError(f"cannot read {listing.name}: {getattr(error, 'strerror', None) or error}") from error
    if not rows and listing.problems:
        first = listing.problems[0]
        raise TresauditError(f"no row of {listing.name} can be read; line {first.line}: {first.reason}")


def read_stream(
    stream: TextIO, listing: Listing, options: TextOptions, lines_before: int = 0
) -> Iterator[pa.RecordBatch]:
    """Yields the stream's records, and adds its problems and notes to the listing."""
    continued_lines = 0
    for framed in _framed_blocks(stream, listing, options, lines_before):
        listing.problems += framed.problems
        continued_lines += framed.continued_lines
        yield framed.batch
    if continued_lines:
        lines = counted(continued_lines, "line")
        listing.notes.append(f"{listing.name}: {lines} read as more of the text that ends the record above.")


def _framed_blocks(stream: TextIO, listing: Listing, options: TextOptions, lines_before: int) -> Iterator[Framed]:
    undecoded, framers = 0, min(max(1, pa.cpu_count() // 2), _MOST_FRAMERS)
    with ThreadPoolExecutor(framers) as pool:
        pending: deque[Future[Framed]] = deque()
        for block in cut_blocks(stream, listing.name, options):
            undecoded += block.text.count("\ufffd")
            pending.append(pool.submit(frame, replace(block, first_line=block.first_line + lines_before), options))
            if len(pending) > 2 * framers:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    if undecoded:
        hint = " If the file has another encoding, give --encoding." if listing.kind == "file" else ""
        listing.notes.append(f"{listing.name}: {counted(undecoded, 'undecodable character')} replaced.{hint}")
