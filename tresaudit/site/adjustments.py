"""A person's word on what a job held, which beats every witness."""

import re
from datetime import date, tzinfo
from typing import Annotated

from msgspec import Meta

from tresaudit.common.periods import midnight
from tresaudit.common.text import literal
from tresaudit.site.globs import Globs, as_globs, without_lists
from tresaudit.site.selectors import Selectors, matches
from tresaudit.slurm.job_id import job_number
from tresaudit.slurm.tres import parse_tres

_DEVICES = ("gpu", "mps", "shard")
_PLURALS = ("gres/gpus", "gres/shards")
_NEVER_STARTED = """state in ('CANCELLED', 'DEADLINE', 'FAILED', 'REQUEUED', 'REVOKED') and node_list is null
    and coalesce(alloc_tres_text, '') = '' and coalesce(elapsed_s, 0) = 0"""
_PERSONAL = ("name", "account", "user")


class Adjustment(Selectors, frozen=True, kw_only=True):
    reason: Annotated[str, Meta(pattern=r"\S")]
    run: Globs = None
    """A `run_id`, to tell the runs of a requeued or resized job apart."""
    before: date | None = None
    hours: Annotated[float, Meta(ge=0, le=1e6)] | None = None
    tres: Annotated[str, Meta(pattern=r"^[^\s,=]+$")] | None = None
    count: Annotated[int, Meta(ge=0, le=2**62)] | None = None

    def __post_init__(self) -> None:
        if (self.tres is None) != (self.count is None):
            raise ValueError("`tres` and `count` go together")
        if self.hours is None and self.tres is None:
            raise ValueError("an adjustment needs `hours`, or `tres` with `count`")
        if not self.globs() and self.run is None:
            raise ValueError('an adjustment needs a selector, such as `job = "4711"`')
        for job in self.jobs:
            if found := re.fullmatch(r"(\d+[_+])\[(\d\d+)\]", job):
                raise ValueError(f"{job!r} is ambiguous; write {found[1]}{found[2]}, or put commas between the tasks")
        name = (self.entry or "").partition(":")[0]
        if name in _PLURALS or (self.entry and "/" not in name and self.entry not in ("cpu", "mem", "node", "billing")):
            raise ValueError(f"{self.tres!r} is not a TRES, such as cpu, mem, node, billing or gres/gpu")

    @property
    def jobs(self) -> tuple[str, ...]:
        return without_lists(self.globs().get("job", ()))

    @property
    def entry(self) -> str | None:
        """The TRES as AllocTRES spells it."""
        if self.tres is None:
            return None
        name, colon, kind = self.tres.partition(":")
        (entry,) = parse_tres(f"{'gres/' * (name.lower() in _DEVICES)}{name.lower()}{colon}{kind}=1")
        return entry

    @property
    def is_by_id(self) -> bool:
        """Whether it names its jobs or their arrays by id, and has no `run`."""
        return bool(self.jobs) and self.run is None and all(job_number(job).isdecimal() for job in self.jobs)

    @property
    def title(self) -> str:
        """Without the selectors that name people, since notes are printed under --anonymize too."""
        selectors = self.globs() if self.run is None else {"run": as_globs(self.run)}
        return " ".join(f"{key}={'...' if key in _PERSONAL else ','.join(globs)}" for key, globs in selectors.items())

    def covers_sql(self, zone: tzinfo) -> str:
        """A condition on a row of jobs. A run that is waiting, or that left the queue unstarted, has held nothing."""
        conditions = [self.sql(), "state is distinct from 'PENDING'"]
        if self.run is not None:
            conditions.append(matches(("run_id",), as_globs(self.run)))
        else:  # A run whose start was lost looks the same, so one that is named by its own id is taken.
            own_ids = ", ".join(map(literal, ["", *self.jobs]))
            conditions.append(f"(({_NEVER_STARTED}) is not true or job_id in ({own_ids}))")
        if self.before:
            limit = literal(midnight(self.before, zone).isoformat())
            conditions.append(f"coalesce(start_time, submit_time) < {limit}::timestamptz")
        return " and ".join(conditions)
