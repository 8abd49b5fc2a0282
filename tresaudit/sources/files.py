"""A saved export of sacct, in any of its forms, as a listing."""

import io
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import pyarrow as pa
import pyarrow.compute as pc

from tresaudit.common import progress
from tresaudit.common.text import printable
from tresaudit.errors import TresauditError
from tresaudit.sources.listing import Listing
from tresaudit.sources.text import TextOptions, read_stream

_COMPRESSIONS = {".gz": "gzip", ".zst": "zstd", ".bz2": "bz2"}
_CHARACTERS_PEEKED = 4096
# Above the JSON there may be a title, sacct's messages or the pasted command, but no header or row of text.
_ABOVE_JSON = re.compile(r'(?:(?:.*\bsacct\b|(?! *[\d{[]|.*jobid))[^|\n]*+\n)*+\s*+(?=(?:\[\s*+)?\{\s*+["}])', re.I)


def read_file(path: Path, options: TextOptions) -> Listing:
    """`-` is standard input."""
    listing = Listing("file", "standard input" if str(path) == "-" else str(path))
    listing.batches = _file_batches(path, listing, options)
    return listing


def _file_batches(path: Path, listing: Listing, options: TextOptions) -> Iterator[pa.RecordBatch]:
    rows, has_only_numbered_steps = 0, True
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size if file.seekable() else None
            compression = _COMPRESSIONS.get(path.suffix.lower())
            data = pa.CompressedInputStream(file, compression) if compression else file
            text = io.TextIOWrapper(data, options.encoding or "utf-8-sig", "replace")
            with progress.task(f"Reading {printable(listing.name)}", size) as report:
                for batch in _read_export(text, listing, options):
                    rows += len(batch)
                    has_only_numbered_steps = has_only_numbered_steps and _are_numbered(batch["step"])
                    report(file.tell() if size else 0)
                    yield batch
    except (OSError, UnicodeError) as error:
        raise TresauditError(f"cannot read {listing.name}: {getattr(error, 'strerror', None) or error}") from error
    if not rows and listing.problems:
        first = listing.problems[0]
        raise TresauditError(f"no row of {listing.name} can be read; line {first.line}: {first.reason}")
    if rows and has_only_numbered_steps:
        listing.doubt(f"{listing.name} has steps but no job. If job 12 was saved as 12.0, save JobID as text.")


def _are_numbered(steps: pa.Array) -> bool:
    return not steps.null_count and not pc.ascii_is_decimal(steps).false_count


def _read_export(text: TextIO, listing: Listing, options: TextOptions) -> Iterator[pa.RecordBatch]:
    peeked = text.read(_CHARACTERS_PEEKED)
    if above := _ABOVE_JSON.match(peeked):
        from tresaudit.sources.sacct_json.reader import read_json  # Most runs can do without its imports.

        return read_json(text, listing, options, peeked[above.end() :])
    return read_stream(text, listing, options, peeked=peeked)
