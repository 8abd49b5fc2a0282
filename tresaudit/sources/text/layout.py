"""Works out a listing's columns and delimiter from its first lines."""

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from zoneinfo import ZoneInfo

from tresaudit.errors import TresauditError
from tresaudit.slurm.job_id import JOB_OR_STEP
from tresaudit.slurm.times import DateOrder
from tresaudit.sources.text import fields, fixed_width
from tresaudit.sources.text.fields import SACCT_COMMAND
from tresaudit.sources.text.prompts import is_prompt

UNQUOTED_DELIMITER = "\x1f"

_DEFAULT_COLUMNS = ("JobID", "ReqTRES", "AllocTRES")
_SPREADSHEET_DELIMITERS = ("\t", ",", ";")
_LINES_SAMPLED = 200
# The patterns for headers and quotes backtrack, so longer lines are not held against them.
_LONGEST_HEADER = 10_000


@dataclass(frozen=True)
class TextOptions:
    zone: ZoneInfo
    columns: tuple[str, ...] = ()
    delimiter: str | None = None
    cluster_name: str | None = None
    time_format: str | None = None
    encoding: str | None = None
    date_order: DateOrder | None = None
    """Of dates such as 01/03/2025, once a value has settled it."""
    waits_for_date_order: bool = True
    """False once the whole file has been seen."""


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    """Canonical where sacct has such a field. The empty cell after --parsable's last delimiter has an empty name."""
    delimiter: str
    is_padded: bool = False

    @cached_property
    def shapes(self) -> tuple[fields.Shape, ...]:
        shapes = [fields.SHAPES.get(name, fields.TEXT if name else fields.WORD) for name in self.names]
        return (*shapes[:-1], shapes[-1] if self.names[-1] else fields.NOTHING)

    @cached_property
    def id_column(self) -> int:
        return self.names.index("JobID" if "JobID" in self.names else "JobIDRaw")

    @property
    def may_be_of_a_spreadsheet(self) -> bool:
        return self.delimiter in (*_SPREADSHEET_DELIMITERS, UNQUOTED_DELIMITER)

    def has_id(self, cells: list[str]) -> bool:
        return len(cells) > self.id_column and bool(fields.ID.pattern.fullmatch(cells[self.id_column]))

    def is_blank(self, line: str) -> bool:
        """Also a spreadsheet's empty row, a rule drawn under the header, and a Markdown fence."""
        return not line.replace(self.delimiter, "").strip(' \t"-`\x1a\ufeff')


@dataclass(frozen=True)
class Opening:
    layout: Layout
    lines_to_skip: int
    is_quoted: bool = False
    fixed_columns: fixed_width.Columns | None = None


def find_layout(head: str, name: str, options: TextOptions) -> Opening:
    if "\0" in head[:4096]:
        raise TresauditError(f"{name} is compressed, binary or UTF-16; unpack it, or give its --encoding")
    if not head.strip():
        raise TresauditError(f"{name} is empty, so nothing was audited; check the command that wrote it")
    lines = head.split("\n", _LINES_SAMPLED)[:_LINES_SAMPLED]
    for index, line in enumerate(lines):
        if columns := fixed_width.columns_of(line, "".join(lines[index + 1 : index + 2])):
            skip = next((number for number in range(index) if columns.is_row(lines[number])), index)
            return Opening(Layout(columns.names, fixed_width.DELIMITER), skip, fixed_columns=columns)
        if layout := _header(line, options.delimiter):
            if layout.delimiter == " " and re.search(r"  |^-+ ", "\n".join(lines[index : index + 2]), re.M):
                break
            # Rows above the header are not a title, and must not vanish with one.
            skip = next((number for number in range(index) if _is_row(lines[number], layout)), index + 1)
            return Opening(layout, skip, _is_quoted(lines[index:], layout))
        if re.fullmatch(rf"{JOB_OR_STEP}\|.*\|.*", line):
            break
    if any(re.fullmatch(r"-{3,}( -{3,})+ ?|\d[\w.+]* {2,}+[^|\t]+", line) for line in lines[:10]):
        lack = "without a header that has JobID above a row of dashes"
        raise TresauditError(f"{name} is fixed-width text {lack}; run instead: {SACCT_COMMAND}")
    layout = _without_header([line for line in lines if line.strip() and not is_prompt(line)], name, options)
    return Opening(layout, 0, _is_quoted(lines, layout))


def parse_header(line: str, delimiter: str) -> Layout | None:
    cells = [cell.strip('"\ufeff') for cell in line.split(delimiter)]
    known = [fields.field_named(cell) for cell in cells]
    if not {"JobID", "JobIDRaw"} & set(known) or sum(map(bool, known)) * 2 < sum(map(bool, cells)):
        return None
    names = tuple(field or cell.strip() for field, cell in zip(known, cells, strict=True))
    return Layout(names, delimiter, any(cell != cell.strip() for cell in cells))


def _is_row(line: str, layout: Layout) -> bool:
    """A title can have a number in the id's column, but has no other value of sacct's."""
    if re.match(rf"{JOB_OR_STEP}{re.escape(layout.delimiter)}.*\w", line):
        return True
    cells = [cell.strip('"') for cell in line.split(layout.delimiter)]
    if len(cells) > len(layout.names):  # A delimiter in a value can have moved the id.
        return any(map(fields.ID.pattern.fullmatch, cells))
    telling = [(cell, shape) for cell, shape in zip(cells, layout.shapes, strict=False) if shape.is_telling]
    fitting = sum(bool(cell and shape.pattern.fullmatch(cell)) for cell, shape in telling)
    return layout.has_id(cells) and len(cells) == len(layout.names) and fitting >= min(2, len(telling))


def _header(line: str, delimiter: str | None) -> Layout | None:
    if len(line) > _LONGEST_HEADER or is_prompt(line) or re.search(r"\bsacct ", line):
        return None
    runs = Counter(run.strip(" ") or " " for run in re.findall(r'[^A-Za-z0-9"]+', line))
    candidates = [delimiter] if delimiter else ["|", *_SPREADSHEET_DELIMITERS, *(run for run, _ in runs.most_common(3))]
    candidates = [each for each in candidates if each != " " or delimiter or len(runs) == 1]
    layouts = [layout for candidate in candidates if (layout := parse_header(line, candidate))]
    # `|#` also splits at `|`, so of two that find as many fields the longer is the delimiter.
    best = max(
        layouts,
        key=lambda x: (sum(name in fields.SHAPES for name in x.names), line.count(x.delimiter) * len(x.delimiter)),
        default=None,
    )
    return best if best and (len(best.names) > 1 or line.strip().isalpha()) else None


def _without_header(lines: list[str], name: str, options: TextOptions) -> Layout:
    names = tuple(map(_column_named, options.columns)) or _DEFAULT_COLUMNS
    if not {"JobID", "JobIDRaw"} & set(names):
        raise TresauditError("--columns must include JobID or JobIDRaw")
    delimiters = [options.delimiter] if options.delimiter else ["|", *_SPREADSHEET_DELIMITERS]
    layouts = [Layout(each, delimiter) for delimiter in delimiters for each in (names, (*names, ""))]
    fitting = {layout: sum(_fits(line, layout, bool(options.columns)) for line in lines) for layout in layouts}
    best = max(layouts, key=fitting.__getitem__)
    if fitting[best]:
        return best
    if not options.columns:
        hint = f" that splits at {options.delimiter!r}" if options.delimiter else ""
        raise TresauditError(f"{name} has no header with JobID{hint}; give --columns, or run: {SACCT_COMMAND}")
    # Every row may hold a delimiter or a newline in its text. If none can be placed, the reader says so.
    for layout in layouts[::2]:
        if any(layout.delimiter in line for line in lines):
            return layout
    raise TresauditError(f"{name} does not split into the {len(names)} columns of --columns; give --delimiter")


def _column_named(text: str) -> str:
    matches = [field] if (field := fields.field_named(text)) else fields.fields_starting_with(text.partition("%")[0])
    if len(matches) != 1:
        problem = f"could be {' or '.join(matches[:4])}" if matches else "is not a field of sacct"
        raise TresauditError(f"--columns: {text!r} {problem}; `sacct --helpformat` lists them")
    return matches[0]


def _fits(line: str, layout: Layout, is_named: bool) -> bool:
    is_quoted = layout.delimiter in _SPREADSHEET_DELIMITERS and '"' in line and len(line) < csv.field_size_limit()
    cells = next(csv.reader([line], delimiter=layout.delimiter)) if is_quoted else line.split(layout.delimiter)
    if len(cells) != len(layout.names):
        return False
    checked = [layout.id_column, -1] if is_named else range(len(cells))
    return all(layout.shapes[i].is_free or layout.shapes[i].pattern.fullmatch(cells[i]) for i in checked)


def _is_quoted(lines: list[str], layout: Layout) -> bool:
    """sacct never quotes, so a quote is syntax only in what a spreadsheet or a CSV library wrote."""
    if len(layout.delimiter) != 1:
        return False
    if lines[0].startswith('"') or layout.delimiter in ",;":
        return lines[0].startswith('"') or _quotes_are_well_formed(lines, layout)
    needs_its_quotes = re.compile(r'(?:^|\t)"[^"]*(?:=\w+,|""|\t).*"(?:\t|$)')
    has_quotes = (needs_its_quotes.search(line) for line in lines if len(line) <= _LONGEST_HEADER)
    return layout.delimiter == "\t" and any(has_quotes) and _quotes_are_well_formed(lines, layout)


def _quotes_are_well_formed(lines: list[str], layout: Layout) -> bool:
    sizes: Counter[int] = Counter()
    rows = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    try:
        sizes.update(len(row) for row in rows if row)
    except csv.Error:
        if len(lines) < _LINES_SAMPLED:  # A full sample may merely end inside a cell.
            return False
    return sizes[len(layout.names)] * 2 > sizes.total()
