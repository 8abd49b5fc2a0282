"""Places the pieces of one record into its columns when it has more pieces than columns."""

import re
from collections.abc import Iterator

from tresaudit.sources import usage
from tresaudit.sources.text import fields
from tresaudit.sources.text.convert import USED_FIELDS
from tresaudit.sources.text.layout import Layout

# A column's value as (first, last): how many extra pieces the columns have taken before it, and with it.
Span = tuple[int, int]
Placed = list[str | None]

_MOST_PIECES_IN_A_TYPED_VALUE = 300


class Placer:
    """Finds every way to give each typed column a value of its shape, the rest being free text.

    A column is certain if it has the same value in all of them. The others are None.
    """

    def __init__(self, layout: Layout, is_strict: bool) -> None:
        """When not strict, only the fields that are used must have their shape, so that an odd one does no harm."""
        self._delimiter, self._is_strict = layout.delimiter, is_strict
        self._shapes = [
            shape if is_strict or not name else _relaxed(name, shape)
            for name, shape in zip(layout.names, layout.shapes, strict=True)
        ]
        self._can_span = [shape.is_free or layout.delimiter in shape.punctuation for shape in self._shapes]
        # Before the first column that can take extra pieces, and after the last, every piece's place is known.
        spanning = [column for column, can_span in enumerate(self._can_span) if can_span] or [0]
        self._open = range(spanning[0], spanning[-1] + 1)
        self._fixed = [shape for column, shape in enumerate(self._shapes) if column not in self._open]

    def can_begin(self, line: str) -> bool:
        """The columns before the first that can take extra pieces hold no newline, so they are on the first line."""
        *head, _ = line.split(self._delimiter, self._open.start)
        fits = (shape.pattern.fullmatch(piece) for shape, piece in zip(self._fixed, head, strict=False))
        return len(head) == self._open.start and all(fits)

    def place(self, text: str) -> Placed | None:
        pieces = text.split(self._delimiter)
        extra = len(pieces) - len(self._shapes)
        if extra < 0:
            return None
        head, tail = pieces[: self._open.start], pieces[self._open.stop + extra :]
        for shape, piece in zip(self._fixed, head + tail, strict=True):
            if not shape.pattern.fullmatch(piece) or (self._is_strict and shape.is_never_blank and not piece.strip()):
                return None
        reached, options = {0}, {}
        for column in self._open:
            options[column] = self._spans(column, pieces, reached, extra)
            if not options[column]:
                return None
            reached = _union(options[column])
        if extra not in reached:
            return None
        placed: Placed = []
        wanted = {extra}
        for column in reversed(self._open):
            highest = max(wanted)
            viable = [(first, lasts) for first, lasts in options[column] if _meets(lasts, wanted, highest)]
            spans = ((first, last) for first, lasts in viable for last in _common(lasts, wanted))
            placed.append(_only(self._join(pieces, column, span) for span in spans))
            wanted = {first for first, _ in viable}
        return [*head, *reversed(placed), *tail]

    def _spans(self, column: int, pieces: list[str], firsts: set[int], extra: int) -> list[tuple[int, range]]:
        """Where the column can end, for each place where it can begin."""
        shape, spans = self._shapes[column], []
        for first in firsts:
            piece = pieces[column + first]
            if self._is_strict and shape.is_never_blank and not piece.strip():
                continue
            if shape.is_free:
                if shape.pattern.match(piece):
                    spans.append((first, range(first, extra + 1)))
                elif not piece:
                    spans.append((first, range(first, first + 1)))
            elif self._can_span[column]:
                for last in range(first, min(extra, first + _MOST_PIECES_IN_A_TYPED_VALUE) + 1):
                    if _has_shape(self._join(pieces, column, (first, last)), shape, last > first):
                        spans.append((first, range(last, last + 1)))
            elif shape.pattern.fullmatch(piece):
                spans.append((first, range(first, first + 1)))
        return spans

    def _join(self, pieces: list[str], column: int, span: Span) -> str:
        return self._delimiter.join(pieces[column + span[0] : column + span[1] + 1])


def _relaxed(name: str, shape: fields.Shape) -> fields.Shape:
    if shape.is_free:
        return fields.TEXT
    must_fit = name in USED_FIELDS and name not in usage.FIELDS
    return shape if must_fit or shape.punctuation else fields.WORD


def _has_shape(value: str, shape: fields.Shape, is_joined: bool) -> bool:
    if not shape.pattern.fullmatch(value):
        return False
    if shape is fields.TRES and is_joined:
        # sacct sorts the entries, which is all that parts ReqTRES from AllocTRES when the delimiter is a comma.
        keys = re.findall(r"[^,=]+=", value)
        return keys == sorted(set(keys)) and not value.endswith(",")
    return True


def _union(spans: list[tuple[int, range]]) -> set[int]:
    widest = max((lasts for _, lasts in spans), key=len)
    return {*widest, *(lasts[0] for _, lasts in spans)}


def _meets(lasts: range, wanted: set[int], highest: int) -> bool:
    """Whether one of `lasts` is wanted. They are either one place, or all places up to the end of the record."""
    return lasts[0] in wanted if len(lasts) == 1 else highest >= lasts[0]


def _common(lasts: range, wanted: set[int]) -> Iterator[int]:
    shorter, longer = (lasts, wanted) if len(lasts) < len(wanted) else (wanted, lasts)
    return (last for last in shorter if last in longer)


def _only(values: Iterator[str]) -> str | None:
    first = next(values)
    return first if all(value == first for value in values) else None
