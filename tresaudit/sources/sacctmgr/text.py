"""What sacctmgr prints, saved or live. The header says which listing it is."""

import csv
import re
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from zoneinfo import ZoneInfo

from tresaudit.common.files import read_text
from tresaudit.common.programs import Unavailable, ask
from tresaudit.errors import TresauditError
from tresaudit.slurm.times import EPOCH_FORMAT, DateOrder, listed_time_in_utc, proven_order
from tresaudit.sources.sacctmgr import KINDS
from tresaudit.sources.sacctmgr.kind import Kind, Row, Windows

Splitter = Callable[[str], list[str]]

_DELIMITERS = "|\t;,"
_OLDER_HEADINGS = {"parname": "parentname"}
_RULE = re.compile(r"[- ]*--[- ]*")
_PROMPT = re.compile(r"(?:[^|]*[$#%>] )?(?:\w+=\S+ |sudo )*\S*sacctmgr .*|(?:\[\S+@.*\]|\S+@\S+)[$#] ?|\$ ?")


def read_saved(paths: Sequence[Path], zone: ZoneInfo, time_format: str | None = None) -> dict[str, list[Row]]:
    """By table. A file may hold several listings."""
    tables: dict[str, list[Row]] = defaultdict(list)
    for path in dict.fromkeys(paths):
        try:
            text = read_text(path).replace("\ufeff", "")  # `cat` leaves each file's mark before its header.
            for kind, rows in _listings(text, zone, time_format):
                tables[kind.table.name] += rows
        except (ValueError, csv.Error) as error:
            raise TresauditError(f"{path}: {error}") from error
        if _is_row(text.rpartition("\n")[2]):
            warnings.warn(f"{path} ends without a newline, so it may have been cut short", stacklevel=1)
    return dict(tables)


def ask_live(kind: Kind, windows: Windows, timeout_s: float) -> list[Row] | Unavailable:
    answer = ask([*kind.command, *kind.live_options(windows)], timeout_s)
    if isinstance(answer, Unavailable):
        return answer
    try:
        listed = [row for _, rows in _listings(answer, ZoneInfo("UTC"), EPOCH_FORMAT) for row in rows]
    except (ValueError, csv.Error) as error:
        return Unavailable(f"the answer to `sacctmgr show {kind.entity}` cannot be read: {error}")
    return listed + kind.ask_history(timeout_s)


def _listings(text: str, zone: ZoneInfo, time_format: str | None) -> Iterator[tuple[Kind, list[Row]]]:
    lines = text.split("\n")
    below = [*lines[1:], ""]
    headers = [(n, *found) for n, pair in enumerate(zip(lines, below, strict=True)) if (found := _header(*pair))]
    if not headers:
        commands = " or ".join(f"`{' '.join(kind.command)}`" for kind in KINDS.values())
        raise ValueError(f"it has no header of a listing that can be used; save {commands}")
    ends = [*(header[0] for header in headers[1:]), len(lines)]
    for (first, kind, headings, split), end in zip(headers, ends, strict=True):
        cells, rows = {}, []
        for number, line in enumerate(lines[first + 1 : end], first + 2):
            if _is_row(line):
                with _naming_line(number):
                    cells[number] = _by_heading(headings, split(line))
        read_time = partial(listed_time_in_utc, zone=zone, pattern=time_format, order=_date_order(cells.values()))
        for number, of_line in cells.items():
            with _naming_line(number):
                rows.append(kind.parse(of_line, read_time))
        yield kind, [row for row in rows if row]


def _is_row(line: str) -> bool:
    return bool(line.strip(f'{_DELIMITERS}-"` ')) and not _PROMPT.fullmatch(line)


@contextmanager
def _naming_line(number: int) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"line {number}: {error}") from error


def _date_order(lines: Iterable[dict[str, str]]) -> DateOrder | None:
    """Day or month first, if the listing's own times settle it."""
    times = (cell for cells in lines for heading, cell in cells.items() if heading.startswith("time"))
    orders = set(map(proven_order, times)) - {None}
    return orders.pop() if len(orders) == 1 else None


def _header(line: str, below: str) -> tuple[Kind, list[str], Splitter] | None:
    for split in [_cut_like(below)] if _RULE.fullmatch(below) else _splitters(line):
        names = (re.sub(r"[\s_]", "", cell).lower() for cell in split(line))
        headings = [_OLDER_HEADINGS.get(name, name) for name in names]
        while headings and not headings[-1]:
            headings.pop()
        if kind := next((kind for kind in KINDS.values() if kind.headings.issubset(headings)), None):
            return kind, headings, split
    return None


def _splitters(line: str) -> list[Splitter]:
    def at(delimiter: str) -> Splitter:
        # sacctmgr never quotes. A spreadsheet does, and may keep the bars.
        if delimiter == "|" and not line.startswith('"'):
            return lambda text: text.split("|")
        return lambda text: next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))

    return [at(delimiter) for delimiter in _DELIMITERS if delimiter in line]


def _cut_like(rule: str) -> Splitter:
    """Without -P, a rule of dashes shows the columns, and a plus ends a value that is too long for its own."""
    spans = [dashes.span() for dashes in re.finditer("-+", rule)]

    def split(line: str) -> list[str]:
        cells = [line[first:end] for first, end in spans]
        if cut := next((cell for cell in cells if cell.endswith("+")), None):
            raise ValueError(f"sacctmgr has cut {cut.strip()!r} short; save the listing with -P")
        return cells

    return split


def _by_heading(headings: list[str], cells: list[str]) -> dict[str, str]:
    if len(cells) < len(headings) or any(cell.strip() for cell in cells[len(headings) :]):
        raise ValueError(f"it has {len(cells)} fields, and the header {len(headings)}")
    return {heading: cell.strip() for heading, cell in zip(headings, cells, strict=False)}
