"""Job and step ids as sacct prints them and as -j takes them."""

import re
from itertools import groupby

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


def job_number(job_id: str) -> str:
    """12 for each of 12, 12_4 and 12+1, as the macro of this name gives."""
    return job_id.replace("+", "_").partition("_")[0]


def task_ranges(mask: str) -> str:
    """`0x3A` is `1,3-5`."""
    if not re.fullmatch(r"0x[0-9A-Fa-f]+", mask):
        return mask
    tasks = [bit.start() for bit in re.finditer("1", f"{int(mask, 16):b}"[::-1])]
    if len(tasks) > 5 and tasks[-1] - tasks[0] > 10:
        stride = tasks[1] - tasks[0]
        if stride > 1 and tasks == list(range(tasks[0], tasks[-1] + 1, stride)):
            return f"{tasks[0]}-{tasks[-1]}:{stride}"
    runs = ([task for _, task in run] for _, run in groupby(enumerate(tasks), lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
