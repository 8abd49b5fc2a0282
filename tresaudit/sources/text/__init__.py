"""Reads sacct's parsable text: find the layout, cut blocks, frame records, convert values."""

from tresaudit.sources.text.layout import TextOptions
from tresaudit.sources.text.reader import read_file, read_stream

__all__ = ["TextOptions", "read_file", "read_stream"]
