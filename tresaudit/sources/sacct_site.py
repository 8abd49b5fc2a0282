"""What must be known before sacct is asked for jobs: its fields, the clusters, and whether it will lack any."""

import re

import msgspec

from tresaudit.common.programs import ask
from tresaudit.sources.retention import Retention

HIDDEN = (
    "slurmdbd's PrivateData hides other users' jobs from this user, who needs the Operator right: "
    "sacctmgr modify user NAME set AdminLevel=Operator"
)


class SacctSite(msgspec.Struct, frozen=True):
    version: str | None
    fields: frozenset[str]
    """In lower case."""
    clusters: tuple[str, ...]
    """Empty if sacctmgr does not tell."""
    hidden: str | None
    retention: Retention | None
    """PurgeJobAfter."""
    event_retention: Retention | None
    """PurgeEventAfter."""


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
    kept = (_retention(setting, config) for setting in ("PurgeJobAfter", "PurgeEventAfter"))
    return SacctSite(version and version[0], fields if "jobid" in fields else frozenset(), clusters, hidden, *kept)


def _retention(setting: str, config: str) -> Retention | None:
    found = re.search(rf"^{setting} *= *(\d{{1,5}}) (hours|days|months)", config, re.M)
    return Retention(int(found[1]), found[2]) if found else None


def is_operator(timeout_s: float) -> bool:
    """Asks for something that slurmdbd gives only to operators, which is right whoever a wrapper runs it as."""
    return isinstance(ask(("sacctmgr", "-nP", "show", "problem", "account=root", "user=root"), timeout_s), str)
