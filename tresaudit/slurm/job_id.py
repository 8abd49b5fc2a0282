"""Job and step ids as sacct prints them and as -j takes them."""

import re

from tresaudit.common.text import shortened

# sacct cuts a long range with three dots, with or without its closing bracket. Valid in both re and RE2.
JOB = r"\d{1,10}(?:_\d{1,10}|_\[(?:[0-9,:%.x-]+\]|[0-9,:-]+\.\.\.(?:%\d+)?)|\+\d{1,10})?"
STEP = r"(?:\d{1,10}|(?i:batch|extern|interactive|TBD))(?:\+\d{1,10})?"
JOB_OR_STEP = rf"{JOB}(?:\.{STEP})?"

_SELECTED = re.compile(r"(\d{1,10}(?:[_+]\d{1,10})?)(?:\.\w+)?", re.ASCII)


def parse_selected_job(text: str) -> str:
    """`12`, `12_4` or `12+1`. A step selects its job, since checks need the whole run. Raises ValueError."""
    found = _SELECTED.fullmatch(text.strip())
    if not found:
        raise ValueError(f"{shortened(text)!r} is not a job id such as 12, 12_4 or 12+1")
    return re.sub(r"\d+", lambda number: str(int(number[0])), found[1])
