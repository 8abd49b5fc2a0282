"""An export read by its source alone, which is much faster than an audit."""

import tempfile
from pathlib import Path
from zoneinfo import ZoneInfo

from tresaudit.sources.files import read_file
from tresaudit.sources.text import TextOptions


def records_of(path, zone="UTC", **options):
    """The records as dicts, and the listing."""
    listing = read_file(path, TextOptions(ZoneInfo(zone), **options))
    return [row for batch in listing.batches for row in batch.to_pylist()], listing


def records_in(content, **options):
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return records_of(Path(file.name), **options)
