"""Keeps the names of a job's people and work out of a ticket."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from tresaudit.slurm.hostlist import expand_hosts, fold_hosts
from tresaudit.slurm.request import read_submit_line

_PRIVATE_COLUMNS = ("user", "account", "qos", "reservation", "job_name", "wckey")
_PRIVATE_OPTIONS = ("job-name", "account", "qos", "reservation", "wckey")
# A QOS or a job with one of these names tells nothing that any ticket does not.
_SLURMS_WORDS = {"gpu", "cpu", "mem", "node", "job", "step", "batch"}
_LICENSE = re.compile(r"(?<=\blicense/)[^\s,=:]+", re.IGNORECASE)


class Names:
    """A node or partition is often named for the group that bought it. If that is the job's, it gets an alias."""

    def __init__(self, jobs: Sequence[Mapping[str, Any]]) -> None:
        words = set()
        for job in jobs:
            words |= {job.get(column) for column in _PRIVATE_COLUMNS}
            line = read_submit_line(job["submit_line"] or "", job["job_name"])
            words |= {each.options.get(name) for each in (line.components if line else ()) for name in _PRIVATE_OPTIONS}
        self._private = {word.lower() for word in words if word} - _SLURMS_WORDS
        # The words of an erased user are gone, so any text could hold them.
        self._is_all_private = any(job["erased"] for job in jobs)
        self._aliases: dict[str, dict[str, str]] = {"node": {}, "partition": {}, "license": {}}

    def is_private(self, text: str) -> bool:
        return self._is_all_private or any(word in text.lower() for word in self._private)

    def hosts(self, host_list: str) -> str:
        return fold_hosts([self._shown("node", host) for host in expand_hosts(host_list)])

    def partitions(self, names: str) -> str:
        return ",".join(self._shown("partition", name) for name in names.split(","))

    def without_licenses(self, text: str) -> str:
        """A licence's name can tell whose it is, and holds its server's."""
        return _LICENSE.sub(lambda found: self._alias("license", found[0].lower()), text)

    def _shown(self, kind: str, name: str) -> str:
        return self._alias(kind, name) if self.is_private(name) else name

    def _alias(self, kind: str, name: str) -> str:
        return self._aliases[kind].setdefault(name, f"{kind}-{len(self._aliases[kind]) + 1}")
