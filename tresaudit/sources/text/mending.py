"""Finds the records among lines that are not one record each. sacct escapes neither delimiters nor newlines."""

import re
from collections.abc import Mapping
from functools import cache

import msgspec

from tresaudit.sources.text import fields
from tresaudit.sources.text.layout import Layout
from tresaudit.sources.text.placement import Placed, Placer
from tresaudit.sources.text.prompts import is_prompt

MAX_LINES_IN_A_RECORD = 50_000
_MOST_PLACEMENTS_TRIED = 50
# Any line may begin a record of many lines, so on another program's log the search would take quadratic time. It may
# look at each character this often. Real records need a small part of that; past it, only single lines are mended.
_LOOKS_AT_A_CHARACTER = 64
_LEAST_EFFORT = 4 << 20
_EFFORT_OF_A_LINE = 40
_SLURM_MESSAGE = re.compile(r"sacct: ")


class Record(msgspec.Struct):
    start: int
    end: int
    values: Placed


class Mender:
    """`records` and `rejected` account for every line of `faults` that is neither blank nor a prompt.

    A record can also take in a sound line, which must then not be used by itself.
    """

    def __init__(self, lines: list[str], faults: Mapping[int, str], layout: Layout) -> None:
        self._lines, self._faults, self._layout = lines, faults, layout
        self._placers = _placers(layout)
        self._starts_free, self._ends_free = layout.shapes[0].is_free, layout.shapes[-1].is_free
        self._has_free_text = any(shape.is_free for shape in layout.shapes)
        self._effort_left = _LEAST_EFFORT + _LOOKS_AT_A_CHARACTER * sum(len(lines[index]) for index in faults)
        self._opens, self._is_fragment = cache(self._looks_like_an_opening), cache(self._looks_like_a_fragment)
        self.records: list[Record] = []
        self.rejected: list[int] = []
        self.continued_lines = 0
        """How many lines were taken for the rest of the last text of the record above, only because they follow it."""
        done = 0
        for index in sorted(faults):
            if index >= done and not layout.is_blank(lines[index]) and not is_prompt(lines[index]):
                done = self._mend(index)

    def _mend(self, index: int) -> int:
        """Accounts for the line, and returns the first line that is still open."""
        record = self._record_from(index)
        is_text = self._ends_free and (self._starts_free or not record) and not self._opens(index)
        if is_text and (above := self._record_above(index)) and (end := self._continue(above, index)):
            return end
        if record:
            self.records.append(record)
            return record.end
        self.rejected.append(index)
        return index + 1

    def _record_from(self, start: int) -> Record | None:
        """The shortest run of lines that makes a record."""
        for placer in self._placers:
            if not placer.can_begin(self._lines[start]):
                continue
            pieces, tried = 1, 0
            for index in range(start, min(len(self._lines), start + MAX_LINES_IN_A_RECORD)):
                if tried == _MOST_PLACEMENTS_TRIED or (index > start and not self._can_join(start, index)):
                    break
                self._effort_left -= _EFFORT_OF_A_LINE + len(self._lines[index])
                delimiters = self._lines[index].count(self._layout.delimiter)
                pieces += delimiters
                if delimiters and pieces >= len(self._layout.names):
                    tried += 1
                    if values := placer.place(self._joined(start, index + 1)):
                        return Record(start, index + 1, values)
        return None

    def _joined(self, start: int, end: int) -> str:
        text = "\n".join(self._lines[start:end])
        self._effort_left -= len(text)
        return text

    def _can_join(self, start: int, index: int) -> bool:
        if not self._has_free_text or self._effort_left < 0:
            return False
        if self._starts_free and not self._opens(start):
            return index - 1 in self._faults
        return index in self._faults and self._is_fragment(index)

    def _looks_like_a_fragment(self, index: int) -> bool:
        hits, misses = self._evidence(index)
        return (hits < 3 or misses > 0) and not self._placers[0].place(self._lines[index])

    def _record_above(self, index: int) -> Record | None:
        above = index - 1
        while above >= 0 and self._layout.is_blank(self._lines[above]):
            above -= 1
        if self.records and self.records[-1].end > above:
            return self.records[-1]
        if above < 0 or above in self._faults:
            return None
        return Record(above, above + 1, [*self._lines[above].split(self._layout.delimiter)])

    def _continue(self, record: Record, index: int) -> int | None:
        """Adds the lines up to the next record to this one's text, if they fit there."""
        if (record.values[self._layout.id_column] or "").endswith((".batch", ".extern")) or self._effort_left < 0:
            return None
        end = self._next_opening(index)
        is_contested = self._starts_free and end < len(self._lines)
        while self._layout.is_blank(self._lines[end - 1]):
            end -= 1
        text = self._joined(record.start, end)
        values = self._placers[0].place(text) or self._placers[1].place(text)
        if not values or not values[self._layout.id_column] or (values[-1] or "").startswith("\n"):
            return None
        self.continued_lines += end - index
        if record.values[0] is None:  # It stays unknown: its first lines may belong to the record above.
            values[0] = None
        record.end, record.values = end, values
        if not self.records or self.records[-1] is not record:
            self.records.append(record)
        if is_contested and (below := self._record_from(end)):
            # The lines could as well begin the text that opens the next record.
            record.values[-1] = below.values[0] = None
            self.records.append(below)
            return below.end
        return end

    def _next_opening(self, index: int) -> int:
        end, tried = index + 1, 0
        while end in self._faults and not self._opens(end):
            # A record whose very first text holds a newline shows too little on its first line to be told by it.
            if self._layout.delimiter in self._lines[end] and tried < _MOST_PLACEMENTS_TRIED:
                tried += 1
                if self._record_from(end):
                    break
            end += 1
        return end

    def _looks_like_an_opening(self, index: int) -> bool:
        """Whether the line looks more like the start of a record, whole or damaged, than like text."""
        line = self._lines[index]
        if index not in self._faults or is_prompt(line) or _SLURM_MESSAGE.match(line):
            return True
        cells = line.split(self._layout.delimiter)
        has_id = len(cells) > 1 and self._layout.has_id(cells)
        hits, misses = self._evidence(index)
        if self._layout.may_be_of_a_spreadsheet and len(cells) == len(self._layout.names):  # Such as a row of totals.
            return True
        if len(cells) >= len(self._layout.names) and (has_id or hits > misses or self._placers[0].place(line)):
            return True
        return hits > misses and (has_id or hits > 1)

    def _evidence(self, index: int) -> tuple[int, int]:
        """How many cells have the shape of the typed column in their position, and how many have not."""
        cells = self._lines[index].split(self._layout.delimiter, len(self._layout.names))
        hits, misses, may_be_shifted = 0, 0, False
        for position, (cell, shape) in enumerate(zip(cells, self._layout.shapes, strict=False)):
            may_be_shifted |= shape.is_free and len(cells) != len(self._layout.names)
            if not shape.is_telling or (not cell and shape is not fields.ID):
                continue
            if shape.pattern.fullmatch(cell):
                hits += 1
            elif may_be_shifted:
                break
            elif position < len(cells) - 1 or not position:  # The last cell may be cut short.
                misses += 1
        return hits, misses


@cache
def _placers(layout: Layout) -> tuple[Placer, Placer]:
    return Placer(layout, is_strict=True), Placer(layout, is_strict=False)
