"""What must be known before sacct is asked for jobs: its fields, the clusters, and whether it will lack any."""

import re
from functools import partial

import msgspec

from tresaudit.common.programs import answer_or_nothing
from tresaudit.sources.private_data import why_jobs_are_hidden
from tresaudit.sources.retention import Retention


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
    # sacct's own failure is the one worth reporting.
    said = partial(answer_or_nothing, timeout_s)
    fields = frozenset(said("sacct", "--helpformat").lower().split())
    version = re.search(r"\d+\.\d+\.\d+", said("sacct", "--version"))
    clusters = tuple(said("sacctmgr", "-nP", "show", "cluster", "format=Cluster").split())
    config = said("sacctmgr", "show", "config")
    hidden = why_jobs_are_hidden(config, timeout_s)
    kept = (_retention(setting, config) for setting in ("PurgeJobAfter", "PurgeEventAfter"))
    return SacctSite(version and version[0], fields if "jobid" in fields else frozenset(), clusters, hidden, *kept)


def _retention(setting: str, config: str) -> Retention | None:
    found = re.search(rf"^{setting} *= *(\d{{1,5}}) (hours|days|months)", config, re.M)
    return Retention(int(found[1]), found[2]) if found else None
