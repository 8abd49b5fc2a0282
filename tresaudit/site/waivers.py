"""Findings that the site has accepted."""

import fnmatch
import re
from collections.abc import Collection
from datetime import date, datetime, timedelta, tzinfo
from typing import Annotated

from msgspec import Meta

from tresaudit.common.periods import midnight
from tresaudit.common.text import literal
from tresaudit.errors import TresauditError
from tresaudit.site.globs import Globs, as_globs
from tresaudit.site.selectors import Selectors, matches

_IS_OF_UNFINISHED_RUN = "run_id in (select run_id from unfinished_runs)"
# A later edit and a later overrun are dated by their job's start, though the job was sound then.
_CAME_LATER = """check_id = 'record-changed' and first_seen >= {limit}
    or doubts = 'end' and run_id in (select run_id from unfinished_runs where limit_reached_s >= epoch({limit}))"""


class Waiver(Selectors, frozen=True, kw_only=True):
    check: str | tuple[str, ...]
    reason: Annotated[str, Meta(pattern=r"\S")]
    node: Globs = None
    tres: Globs = None
    expires: date | None = None
    """The last day on which it holds."""
    before: date | None = None
    """It covers only what happened before this day."""

    def __post_init__(self) -> None:
        jobs = self.globs().get("job", ())
        is_of_one_job = len(jobs) == 1 and re.fullmatch(r"\d+([_+]\d+)?", jobs[0])
        if not (self.expires or self.before or is_of_one_job):
            raise ValueError("a waiver needs `expires = DATE`, `before = DATE` if it accepts history, or one `job`")

    def globs(self) -> dict[str, tuple[str, ...]]:
        own = {key: as_globs(value) for key in ("node", "tres") if (value := getattr(self, key)) is not None}
        return super().globs() | own

    @property
    def title(self) -> str:
        return f"{','.join(as_globs(self.check))} for {self.label}" + (f" before {self.before}" if self.before else "")

    def require_check_among(self, check_ids: Collection[str]) -> None:
        for glob in as_globs(self.check):
            if not fnmatch.filter(check_ids, glob):
                raise TresauditError(f"a waiver names a check {glob!r} that there is not; see `tresaudit checks`")

    def has_expired(self, now: datetime, zone: tzinfo) -> bool:
        return self.expires is not None and now.astimezone(zone).date() - self.expires >= timedelta(days=1)

    def covers_sql(self, zone: tzinfo) -> str:
        """A condition on a row of findings. It may read the table `unfinished_runs`."""
        conditions = [matches(("check_id",), as_globs(self.check)), self.sql()]
        if self.before:
            limit = f"{literal(midnight(self.before, zone).isoformat())}::timestamptz"
            conditions.append(f"coalesce(occurred_at, first_seen) < {limit}")
            if not self.job:
                named = ", ".join(map(literal, as_globs(self.check)))
                conditions.append(f"(check_id in ({named}) or ({_CAME_LATER.format(limit=limit)}) is not true)")
        elif not self.expires:  # What is wrong with a job that is still open can grow without end.
            conditions.append(f"(({_IS_OF_UNFINISHED_RUN}) is not true or check_id = 'open-record-gone')")
        return " and ".join(conditions)
