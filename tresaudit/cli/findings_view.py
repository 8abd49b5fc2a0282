"""Findings as a table within the terminal's width."""

import shutil
from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size

from tresaudit.common.text import counted, printable
from tresaudit.tasks.findings import Wanted, listed_findings
from tresaudit.workspace import Database

_GAP = "  "
_WIDEST_JOB, _NARROWEST_TEXT = 20, 24
_COLUMNS = {
    "job": "concat(if($has_clusters, cluster || ':', ''), job_id, '.' || step)",
    "severity": "severity",
    "status": "status",
    "check": "check_id",
    # The id is what --cause takes, and says nothing new where it is the check's.
    "cause": "if(cause_id <> check_id, cause_id, cause)",
    "message": "message",
}


def print_findings(db: Database, wanted: Wanted) -> None:
    has_clusters = db.value(f"select count(distinct cluster) > 1 {wanted.sql}")
    columns = {name: sql.replace("$has_clusters", str(has_clusters)) for name, sql in _COLUMNS.items()}
    lengths = ", ".join(f"max(length({sql}))" for sql in columns.values())
    longest = db.value(f"select [{lengths}] {wanted.sql}")
    widths = _fitted([max(len(name), length or 0) for name, length in zip(columns, longest, strict=True)])
    printed = 0
    for row in listed_findings(db, wanted, ", ".join(f'{sql} as "{name}"' for name, sql in columns.items())):
        if not printed:
            _print_line(list(columns), widths)
            _print_line(["-" * width for width in widths], widths)
        printed += 1
        _print_line([text or "" for text in row.values()], widths)
    print(f"{counted(printed, 'finding')}." if printed else "No findings.")


def _fitted(longest: Sequence[int]) -> list[int]:
    """The message gets what room is left, or none. Then the cause gives way, and last the check."""
    job, severity, status, check, cause, message = longest
    job = min(job, _WIDEST_JOB)
    room = shutil.get_terminal_size().columns - job - severity - status - 4 * len(_GAP)
    if (spare := room - check - cause - len(_GAP)) >= _NARROWEST_TEXT:
        return [job, severity, status, check, cause, min(message, spare)]
    check = min(check, max(room - len("cause"), 1))
    return [job, severity, status, check, max(min(cause, room - check), 1)]


def _print_line(texts: Sequence[str], widths: Sequence[int]) -> None:
    cells = (_cut(printable(text), width) for text, width in zip(texts, widths, strict=False))
    print(_GAP.join(cells).rstrip())


def _cut(text: str, width: int) -> str:
    return set_cell_size(text, width) if cell_len(text) <= width else set_cell_size(text, width - 1) + "+"
