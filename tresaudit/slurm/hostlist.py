"""Host lists such as `gpu[01-04,07],old1`."""

import re
from functools import lru_cache
from math import prod

from ClusterShell.NodeSet import RESOLVER_NOGROUP, NodeSet, NodeSetException

from tresaudit.text import shortened

MAX_HOSTS = 1_000_000

_NAME = r"(?:[\w.:-]|\[\d{1,18}(?:-\d{1,18})?(?:,\d{1,18}(?:-\d{1,18})?)*+\])++"
HOST_LIST = re.compile(rf"{_NAME}(?:,{_NAME})*+", re.ASCII)
_PART = re.compile(_NAME, re.ASCII)


def count_hosts(host_list: str) -> int:
    """How many names the list spells, without expanding it. Raises ValueError."""
    if not HOST_LIST.fullmatch(host_list):
        raise ValueError(f"{shortened(host_list)!r} is not a host list")
    count = sum(prod(map(_range_size, re.findall(r"\[(.*?)\]", part))) for part in _PART.findall(host_list))
    if count > MAX_HOSTS:
        raise ValueError(f"{shortened(host_list)!r} names more than {MAX_HOSTS:,} hosts")
    return count


@lru_cache(maxsize=256)
def expand_hosts(host_list: str) -> tuple[str, ...]:
    """The distinct names, sorted. Raises ValueError."""
    if count_hosts(host_list) == 1 and "[" not in host_list:
        return (host_list,)
    try:
        return tuple(NodeSet(host_list, resolver=RESOLVER_NOGROUP))
    except NodeSetException as error:
        raise ValueError(f"{shortened(host_list)!r} is not a host list") from error


def fold_hosts(hosts: list[str]) -> str:
    return str(NodeSet.fromlist(hosts, resolver=RESOLVER_NOGROUP))


def _range_size(ranges: str) -> int:
    size = 0
    for span in ranges.split(","):
        low, _, high = span.partition("-")
        if high and int(high) < int(low):
            raise ValueError(f"the host range {span} runs backwards")
        size += int(high or low) - int(low) + 1
    return size
