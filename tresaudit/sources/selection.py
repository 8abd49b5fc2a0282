"""Which jobs are wanted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

DEFAULT_WINDOW = timedelta(hours=24)


class SubAccount(NamedTuple):
    """An account, for a time in which it was below one that is wanted."""

    cluster: str | None
    account: str
    since: datetime
    until: datetime


@dataclass(frozen=True)
class Selection:
    """A run is in the half-open period if it was submitted before `end` and had not ended before `start`.

    A live source may use any of this to read less. Whatever it yields is filtered again.
    """

    start: datetime | None = None
    end: datetime | None = None
    jobs: tuple[str, ...] = ()
    clusters: tuple[str, ...] = ()
    users: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    partitions: tuple[str, ...] = ()
    qos: tuple[str, ...] = ()
    with_sub_accounts: bool = False
    sub_accounts: tuple[SubAccount, ...] = ()
    """Known only once the account tree has been read."""
    resume_at: Mapping[str, datetime] = field(default_factory=dict)
    """Where each cluster's reading starts when there is no `start`."""
    unfinished: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    """For each cluster, the raw ids of stored jobs that had not ended: a live source reads them again."""
    revisited: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """For each cluster, the `run_id` and raw id of the old runs whose turn it is to be read again."""

    @property
    def is_filtered(self) -> bool:
        """Whether jobs of a selected cluster and period are left out."""
        return bool(self.jobs or self.users or self.accounts or self.partitions or self.qos)

    @property
    def is_narrowed(self) -> bool:
        """Whether any job is left out."""
        return bool(self.is_filtered or self.clusters or self.start or self.end)

    @property
    def revisited_runs(self) -> list[str]:
        return [run_id for runs in self.revisited.values() for run_id in runs]

    def ids_to_read_again(self, cluster: str) -> set[int]:
        return {*self.unfinished.get(cluster, ()), *self.revisited.get(cluster, {}).values()}

    def window(self, cluster: str, now: datetime) -> tuple[datetime, datetime]:
        """The period that a live source reads. As in sacct, jobs that are asked for by id are found at any time."""
        end = self.end or now + timedelta(seconds=1)
        default = datetime.fromtimestamp(1, now.tzinfo) if self.jobs else min(end, now) - DEFAULT_WINDOW
        return self.start or self.resume_at.get(cluster) or default, end
