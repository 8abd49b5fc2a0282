"""Reads sacct's text: find the layout, cut blocks, frame records, convert values."""

from tresaudit.sources.text.layout import TextOptions
from tresaudit.sources.text.reader import read_stream

__all__ = ["TextOptions", "read_stream"]
