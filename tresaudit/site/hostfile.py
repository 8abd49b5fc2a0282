"""Hostfiles as DeepSpeed and MPI write them: `HOST slots=N`, where slots are GPUs."""

import re
from pathlib import Path

from tresaudit.common.files import read_text
from tresaudit.common.text import shortened
from tresaudit.errors import TresauditError
from tresaudit.slurm.gres import MAX_DEVICES
from tresaudit.slurm.hostlist import MAX_HOSTS, expand_hosts

_LINE = re.compile(r"(\S+)\s+slots\s*=\s*([0-9]{1,9})(?:\s+max[-_]slots\s*=\s*[0-9]+)?", re.IGNORECASE)


def read_hostfile(path: Path) -> dict[str, int]:
    try:
        return parse_hostfile(read_text(path))
    except ValueError as error:
        raise TresauditError(f"{path}: {error}") from error


def parse_hostfile(text: str) -> dict[str, int]:
    """The slots of each host, in the file's order. Raises ValueError."""
    slots: dict[str, int] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.partition("#")[0].strip():
            try:
                _add(line, slots)
            except ValueError as error:
                raise ValueError(f"line {number}: {error}") from error
    if not slots:
        raise ValueError("no host is listed; write a line of HOST slots=N for each")
    return slots


def _add(line: str, slots: dict[str, int]) -> None:
    found = _LINE.fullmatch(line)
    if not found:
        raise ValueError(f"{shortened(line)!r} is not HOST slots=N; correct it, or start it with #")
    if int(found[2]) > MAX_DEVICES:
        raise ValueError(f"a host has at most {MAX_DEVICES} slots")
    for host in expand_hosts(found[1]):
        if host in slots:
            raise ValueError(f"{shortened(host)} is listed twice; keep one line for it")
        slots[host] = int(found[2])
    if len(slots) > MAX_HOSTS:
        raise ValueError(f"more than {MAX_HOSTS:,} hosts are listed")
