"""What must be known before sacct is asked for jobs: its fields, the clusters, and whether it will lack any."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from tresaudit.common.programs import ask

HIDDEN = (
    "slurmdbd's PrivateData hides other users' jobs from this user, who needs the Operator right: "
    "sacctmgr modify user NAME set AdminLevel=Operator"
)


@dataclass(frozen=True)
class SacctSite:
    version: str | None
    fields: frozenset[str]
    """In lower case."""
    clusters: tuple[str, ...]
    """Empty if sacctmgr does not tell."""
    hidden: str | None
    keeps_jobs_for: tuple[int, str] | None
    """PurgeJobAfter, in hours, days or months."""

    def purged_until(self, now: datetime, first_end: datetime | None) -> datetime | None:
        """None if a job that was read shows that the setting is new, or that an archive was loaded."""
        if not self.keeps_jobs_for:
            return None
        count, unit = self.keeps_jobs_for
        # The latest purge may not have run yet.
        purges = (_counted_back(now, count + late, unit) for late in (0, 1))
        return next((until for until in purges if not first_end or until <= first_end), None)


def _counted_back(now: datetime, count: int, unit: str) -> datetime:
    """slurmdbd counts from the start of the hour, day or month, in a zone that is taken to be this host's."""
    local = now.astimezone().replace(tzinfo=None, minute=0, second=0, microsecond=0)
    if unit == "months":
        year, month = divmod(local.year * 12 + local.month - 1 - count, 12)
        return datetime(max(year, 1970), month + 1, 1).astimezone()
    return ((local if unit == "hours" else local.replace(hour=0)) - timedelta(**{unit: count})).astimezone()


def ask_site(timeout_s: float) -> SacctSite:
    def said(*command: str) -> str:
        """Empty if the command is absent or fails: sacct's own failure is the one worth reporting."""
        return answer if isinstance(answer := ask(command, timeout_s), str) else ""

    fields = frozenset(said("sacct", "--helpformat").lower().split())
    version = re.search(r"\d+\.\d+\.\d+", said("sacct", "--version"))
    clusters = tuple(said("sacctmgr", "-nP", "show", "cluster", "format=Cluster").split())
    config = said("sacctmgr", "show", "config")
    # The controller's setting is printed first. It is slurmdbd's own that governs sacct.
    private = re.findall(r"^PrivateData *= *(.*)", config, re.M)
    hidden = HIDDEN if private and "jobs" in private[-1] and not is_operator(timeout_s) else None
    purge = re.search(r"^PurgeJobAfter *= *(\d{1,5}) (hours|days|months)", config, re.M)
    kept = (int(purge[1]), purge[2]) if purge else None
    return SacctSite(version and version[0], fields if "jobid" in fields else frozenset(), clusters, hidden, kept)


def is_operator(timeout_s: float) -> bool:
    """Asks for something that slurmdbd gives only to operators, which is right whoever a wrapper runs it as."""
    return isinstance(ask(("sacctmgr", "-nP", "show", "problem", "account=root", "user=root"), timeout_s), str)
