"""Turns sacct's default, fixed-width output into delimited text. The row of dashes gives the columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from tresaudit.common.text import counted
from tresaudit.errors import TresauditError
from tresaudit.slurm.states import STATES
from tresaudit.sources.listing import Listing, Problem
from tresaudit.sources.text import fields
from tresaudit.sources.text.prompts import is_prompt

DELIMITER = "\x1e"

_RULE = re.compile(r" *+-++(?: ++-++)*+ *+")
_ID_WHOLE_OR_CUT = re.compile(r" *\d\S* *")
_NEVER_LEFT_EMPTY = ("JobID", "JobIDRaw", "ReqTRES", "AllocTRES")
_WORDS_FOR_NOTHING = {"NodeList": "None assigned", "Timelimit": "Partition_Limit", "TimelimitRaw": "Partition_Limit"}


class Columns:
    """sacct counts a column's width in bytes."""

    def __init__(self, header: str, rule: str) -> None:
        spans = [found.span() for found in re.finditer("-+", rule)]
        self.names = tuple(_field(header[start:end]) for start, end in spans)
        self._spans, self._length, self._keeps_padding = spans, len(rule), rule.endswith(" ")
        gaps = [start - end for (_, end), (start, _) in pairwise([(0, 0), *spans])]
        cells = (
            # sacct cuts text to its column, but lets a number or a duration push the rest of the line along.
            f"{' ' * gap}(.{{{end - start}}}{'[0-9:-]*+' if _is_numeric(name) else ''})"
            for name, gap, (start, end) in zip(self.names, gaps, spans, strict=True)
        )
        self._row = re.compile("".join(cells) + " *", re.DOTALL)

    def split(self, text: str) -> list[str] | None:
        """The padded cells, or None if the text does not line up with the dashes."""
        padding = " " * self._length
        if not text.isascii():
            # A character that sacct cut in half has become U+FFFD, and was one byte or two.
            for stand_in in b"\xff", b"\xe2\x82":
                as_bytes = text.encode().replace("\ufffd".encode(), stand_in).decode("latin-1")
                if found := self._row.fullmatch(as_bytes + padding):
                    return [cell.encode("latin-1").decode(errors="replace") for cell in found.groups()]
        found = self._row.fullmatch(text + padding)
        return list(found.groups()) if found else None

    def is_row(self, line: str) -> bool:
        cells = zip(self.names, self.split(line) or (), strict=False)
        return any(name.startswith("JobID") and _ID_WHOLE_OR_CUT.fullmatch(cell) for name, cell in cells)

    def goes_on(self, text: str, below: str) -> bool:
        """Whether a newline in a name has broken the row. A whole one is as long as the dashes."""
        length = len(text.encode())
        return (
            self._keeps_padding
            and bool(text.strip())
            and any(
                start <= length < end and fields.SHAPES.get(name, fields.TEXT).is_free
                for name, (start, end) in zip(self.names, self._spans, strict=True)
            )
            and not (is_prompt(text) or is_prompt(below))
            and not self.is_row(below)
        )


def columns_of(header: str, rule: str) -> Columns | None:
    if not _RULE.fullmatch(rule) or "jobid" not in header.lower() or len(header.rstrip()) > len(rule):
        return None
    columns = Columns(header.lstrip("\ufeff"), rule)
    return columns if {"JobID", "JobIDRaw"} & set(columns.names) else None


def delimited(
    chunks: Iterable[str], columns: Columns, listing: Listing, first_line: int, cluster_name: str | None
) -> Iterator[str]:
    """A piece of text for each row. Every line keeps its number; one that is no row becomes blank."""
    lines = chain.from_iterable(chunk.split("\n")[:-1] for chunk in chunks)
    cut: Counter[str] = Counter()
    above = ""
    for number, (line, below) in enumerate(pairwise(chain(lines, [None])), first_line):
        text, above = f"{above}{line}", ""
        if header := columns_of(text, below or ""):
            columns = header
            yield DELIMITER.join(columns.names) + "\n"
        elif below is not None and columns.goes_on(text, below):
            above = text + "\n"
        elif not text.strip(" \t-`") or is_prompt(text):
            yield "\n" * (text.count("\n") + 1)
        elif cells := columns.split(text.replace(DELIMITER, " ")):
            yield DELIMITER.join(_values(cells, columns, cut, f"{listing.name}, line {number}", cluster_name)) + "\n"
        else:
            reason = "the line does not fit the columns of the row of dashes"
            listing.problems.append(Problem(number, True, reason, text=text))
            yield "\n" * (text.count("\n") + 1)
    if cut:
        which = ", ".join(f"{name} in {counted(rows, 'row')}" for name, rows in cut.items())
        listing.doubt(f"{listing.name}: values that sacct cut short are left empty ({which}); export with --parsable2.")


def _values(
    cells: list[str], columns: Columns, cut: Counter[str], place: str, cluster_name: str | None
) -> Iterator[str]:
    for name, cell in zip(columns.names, cells, strict=True):
        if not cell.endswith("+") or cell.startswith(" "):
            yield cell.strip(" ")
        elif meaning := _certain_meaning(name, cell[:-1]):
            yield meaning
        elif name == "Cluster" and cluster_name and cluster_name.startswith(cell[:-1].lower()):
            yield cluster_name
        elif name in _NEVER_LEFT_EMPTY:
            command = fields.SACCT_COMMAND
            raise TresauditError(f"{place}: fixed-width output has cut {name} to {cell!r}; run instead: {command}")
        else:
            cut[name] += 1
            yield ""


def _certain_meaning(name: str, beginning: str) -> str | None:
    if name == "State":
        states = [state for state in STATES if state.startswith(beginning.partition(" ")[0])]
        return states[0] if len(states) == 1 else None
    word = _WORDS_FOR_NOTHING.get(name, "")
    # A host can be called None01, but has no space in its name.
    return word if word.startswith(beginning) and len(beginning) > len("None") else None


def _field(cell: str) -> str:
    """A name that is longer than its column is cut without a mark."""
    longer = fields.fields_starting_with(cell) if cell == cell.strip() else []
    return fields.field_named(cell) or (longer[0] if len(longer) == 1 else cell.strip() or "?")


def _is_numeric(name: str) -> bool:
    return fields.SHAPES.get(name) in (fields.NUMBER, fields.DURATION)
