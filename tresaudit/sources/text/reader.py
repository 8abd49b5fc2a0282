"""A stream of sacct's text as records."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import TextIO

import pyarrow as pa

from tresaudit.common.text import counted
from tresaudit.sources.listing import Listing
from tresaudit.sources.text.blocks import Block, cut_blocks
from tresaudit.sources.text.date_order import DateOrderSearch
from tresaudit.sources.text.framing import Framed, frame
from tresaudit.sources.text.layout import TextOptions

_MOST_FRAMERS = 4


def read_stream(
    stream: TextIO, listing: Listing, options: TextOptions, lines_before: int = 0, peeked: str = ""
) -> Iterator[pa.RecordBatch]:
    """Yields the stream's records, and adds its problems and notes to the listing."""
    continued_lines = 0
    for framed in _framed_blocks(_blocks(stream, listing, options, lines_before, peeked), options):
        listing.problems += framed.problems
        continued_lines += framed.continued_lines
        yield framed.batch
    if continued_lines:
        lines = counted(continued_lines, "line")
        listing.notes.append(f"{listing.name}: {lines} read as more of the text that ends the record above.")


def _framed_blocks(blocks: Iterator[Block], options: TextOptions) -> Iterator[Framed]:
    # With usage columns, framing is well over half of the work of reading.
    framers, dates = min(pa.cpu_count() // 2 + 1, _MOST_FRAMERS), DateOrderSearch(options)
    with ThreadPoolExecutor(framers) as pool:
        pending: deque[tuple[Block, Future[Framed]]] = deque()
        for block in blocks:
            pending.append((block, pool.submit(frame, block, dates.options)))
            if len(pending) > framers:
                yield from dates.pass_on(*pending.popleft())
        while pending:
            yield from dates.pass_on(*pending.popleft())
    yield from dates.release()


def _blocks(stream: TextIO, listing: Listing, options: TextOptions, lines_before: int, peeked: str) -> Iterator[Block]:
    undecoded = 0
    for block in cut_blocks(stream, listing, options, peeked):
        listing.has_only_raw_ids |= "JobID" not in block.layout.names
        listing.may_be_of_a_spreadsheet |= block.layout.may_be_of_a_spreadsheet
        undecoded += block.text.count("\ufffd")
        yield replace(block, first_line=block.first_line + lines_before)
    if undecoded:
        hint = "" if listing.traits.is_live else " If the file has another encoding, give --encoding."
        listing.notes.append(f"{listing.name}: {counted(undecoded, 'undecodable character')} replaced.{hint}")
