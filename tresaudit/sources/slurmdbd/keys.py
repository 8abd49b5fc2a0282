"""Finds the primary keys of the wanted jobs, through indexes."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from tresaudit.errors import TresauditError
from tresaudit.sources.slurmdbd.clusters import Cluster
from tresaudit.sources.slurmdbd.notation import NO_VAL
from tresaudit.sources.slurmdbd.server import Server, quoted

Keys = NDArray[np.uint64]

KEYS_IN_A_PAGE = 40_000
_IDS_IN_A_QUERY = 900
_LONGEST_KEY = len(f"{2**64},")
_NEVER = 2**64 - 1


def keys_in_period(server: Server, cluster: Cluster, first: int, last: int) -> Keys:
    """Jobs that were submitted before `last` and had not ended before `first`, and steps that have lost their job."""
    jobs, steps = (_TimeIndex(server, f"{cluster.name}_{table}") for table in ("job_table", "step_table"))
    # A resize can move the eligible time of the record that it closes to its end.
    overwritten = f"time_eligible >= time_end and time_start between 1 and {last - 1}"
    found = [
        # The open ones come first, so that one which ends meanwhile is not missed by both.
        jobs.keys("time_end", 0, 1, f"time_submit < {last}"),
        jobs.keys("time_end", first, last),
        # The index has the eligible time but not the submit time. Filtering by it, as sacct does, reads fewer rows.
        jobs.keys("time_end", last, _NEVER, f"(time_eligible < {last} or time_eligible >= {NO_VAL} or {overwritten})"),
    ]
    if "time_start" in steps.indexes:
        found.append(steps.keys("time_start", first, last))
    elif "time_end" in steps.indexes:
        found.append(steps.keys("time_end", 0, 1, f"time_start >= {first} and time_start < {last}"))
        found.append(steps.keys("time_end", first, last))
    return _joined(found)


def keys_of_ids(server: Server, cluster: Cluster, ids: Iterable[int], columns: Sequence[str] = ("id_job",)) -> Keys:
    numbers = [str(number) for number in sorted(set(ids)) if number]
    pages = [",".join(numbers[first : first + _IDS_IN_A_QUERY]) for first in range(0, len(numbers), _IDS_IN_A_QUERY)]
    return _joined(
        np.array(server.column("keys_by_id", column=column, ids=page, **cluster.tables), np.uint64)
        for page in pages
        for column in columns
    )


def _joined(parts: Iterable[Keys]) -> Keys:
    keys = np.sort(np.concatenate([np.empty(0, np.uint64), *parts]))
    return np.delete(keys, np.flatnonzero(keys[1:] == keys[:-1]))  # Several times faster than np.unique.


class _TimeIndex:
    def __init__(self, server: Server, table: str) -> None:
        self._server, self._table = server, table
        self.indexes = server.indexes(table)

    def keys(self, time: str, first: int, last: int, condition: str = "true") -> Keys:
        index = f"force index ({quoted(self.indexes[time])})" if time in self.indexes else ""
        parts = {"table": quoted(self._table), "index": index, "time": time, "last": last, "condition": condition}
        usual = min(KEYS_IN_A_PAGE, self._server.longest_value // _LONGEST_KEY)
        pages, limit = [], usual
        while True:
            ((count, reached, text),) = self._server.rows("keys", first=first, limit=limit, **parts)
            pages.append(np.fromstring(text or "", np.uint64, sep=","))
            if len(text or "") >= self._server.longest_value:
                raise TresauditError(f"{self._server.name} cut a list of keys short; raise its max_allowed_packet")
            if count < limit:
                return _joined(pages)
            # Pages overlap by one second, which can itself hold more than a page.
            first, limit = reached, limit * 2 if reached == first else usual
