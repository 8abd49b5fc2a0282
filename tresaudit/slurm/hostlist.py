"""Host lists such as `gpu[01-04,07],old1`."""

import re
from functools import lru_cache
from math import prod
from typing import NamedTuple

from tresaudit.common.text import shortened

MAX_HOSTS = 250_000
_MAX_BRACKETS_IN_A_NAME = 8

_NAME = r"(?:[\w.:-]|\[\d{1,18}+(?:-\d{1,18}+)?+(?:,\d{1,18}+(?:-\d{1,18}+)?+)*+\])++"
HOST_LIST = re.compile(rf"{_NAME}(?:,{_NAME})*+", re.ASCII)
SEVERAL_BRACKETS = r"\][^,]*\["
"""Found in a list that has a name such as `rack[1-2]n[1-4]`."""
_PART = re.compile(r"(?:[^,\[]++|\[[^\]]*+\])++")
"""A name of a list that is known to be valid."""


@lru_cache(maxsize=2**14)
def count_hosts(host_list: str) -> int:
    """How many names the list spells, without expanding it. Raises ValueError."""
    if not HOST_LIST.fullmatch(host_list):
        raise ValueError(f"{shortened(host_list)!r} is not a host list")
    brackets = [re.findall(r"\[([^\]]*)\]", part) for part in _PART.findall(host_list)]
    if max(map(len, brackets)) > _MAX_BRACKETS_IN_A_NAME:
        raise ValueError(f"{shortened(host_list)!r} has more than {_MAX_BRACKETS_IN_A_NAME} ranges in one name")
    count = sum(prod(map(_range_size, ranges)) for ranges in brackets)
    if count > MAX_HOSTS:
        raise ValueError(f"{shortened(host_list)!r} names more than {MAX_HOSTS:,} hosts")
    return count


class HostRange(NamedTuple):
    """The hosts prefix + number + suffix, for each number from low to high. With no digits, just the prefix."""

    prefix: str
    low: int = 0
    high: int = 0
    digits: int = 0
    suffix: str = ""


def _host_ranges(host_list: str) -> list[HostRange]:
    count_hosts(host_list)
    return [span for part in _PART.findall(host_list) for span in _ranges(part)]


def expand_hosts(host_list: str) -> tuple[str, ...]:
    """The distinct names, in the list's order. Raises ValueError."""
    return tuple(dict.fromkeys(host for span in _host_ranges(host_list) for host in _hosts(span)))


def with_single_brackets(host_list: str) -> str:
    """The same hosts in the same order, with at most one bracket in a name. Raises ValueError."""
    return ",".join(
        f"{prefix}[{low:0{digits}}-{high}]{suffix}" if digits else prefix
        for prefix, low, high, digits, suffix in _host_ranges(host_list)
    )


def _ranges(part: str) -> list[HostRange]:
    head, bracket, rest = part.rpartition("[")
    if not bracket:
        return [HostRange(part)]
    numbers, _, suffix = rest.partition("]")
    bounds = [span.partition("-")[::2] for span in numbers.split(",")]
    return [
        HostRange(prefix, int(low), int(high or low), len(low), suffix)
        for outer in _ranges(head)
        for prefix in _hosts(outer)
        for low, high in bounds
    ]


def _hosts(span: HostRange) -> list[str]:
    if not span.digits:
        return [span.prefix]
    return [f"{span.prefix}{number:0{span.digits}}{span.suffix}" for number in range(span.low, span.high + 1)]


def fold_hosts(hosts: list[str]) -> str:
    from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet  # Slow to import, and a plain audit needs none.

    return str(NodeSet.fromlist(hosts, resolver=RESOLVER_NOGROUP))


def _range_size(ranges: str) -> int:
    size = ranges.count(",") + 1
    for span in (span for span in ranges.split(",") if "-" in span):
        low, high = map(int, span.split("-"))
        if high < low:
            raise ValueError(f"the host range {span} runs backwards")
        size += high - low
    return size
