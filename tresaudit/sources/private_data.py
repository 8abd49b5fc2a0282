"""Whether slurmdbd's PrivateData keeps jobs from sacct, which then lists the others and still succeeds."""

import os
import re
from collections.abc import Iterable
from functools import partial

from tresaudit.common.programs import Unavailable, answer_or_nothing, ask
from tresaudit.sources.slurmdbd.notation import user_name

_REMEDY = "needs the Operator right: sacctmgr modify user NAME set AdminLevel=Operator"
_HIDDEN = f"slurmdbd's PrivateData hides other users' jobs from this user, who {_REMEDY}"
_SEEMS_HIDDEN = f"slurmdbd's PrivateData seems to hide other users' jobs from this user, who {_REMEDY}"
# From this release on, sacctmgr prints the PrivateData of slurm.conf in place of slurmdbd's.
_FIRST_NOT_TO_TELL = "26.05"
_LIST_OWNERS = ("sacct", "--allclusters", "--allocations", "-nP", "--format=User,Account")
# On a busy cluster the shortest is enough.
_STARTS = ("now-10minutes", "now-1days", "now-30days")


def why_jobs_are_hidden(config: str, timeout_s: float) -> str | None:
    """`config` is what `sacctmgr show config` printed."""
    release = re.search(r"^SLURM_VERSION *= *(\d\d\.\d\d)", config, re.M)
    if release and release[1] >= _FIRST_NOT_TO_TELL:
        return None if is_operator(timeout_s) else _why_others_jobs_are_not_seen(timeout_s)
    # The controller's setting is printed first. It is slurmdbd's own that governs sacct.
    private = re.findall(r"^PrivateData *= *(.*)", config, re.M)
    return _HIDDEN if private and "jobs" in private[-1] and not is_operator(timeout_s) else None


def is_operator(timeout_s: float) -> bool:
    """Asks for something that slurmdbd gives only to operators, which is right whoever a wrapper runs it as."""
    return isinstance(ask(("sacctmgr", "-nP", "show", "problem", "account=root", "user=root"), timeout_s), str)


def _why_others_jobs_are_not_seen(timeout_s: float) -> str | None:
    """None if sacct lists a job that is neither the caller's nor of an account that the caller coordinates."""
    said = partial(answer_or_nothing, timeout_s)
    users = _pairs(said("sacctmgr", "-nP", "show", "user", "withcoord", "format=User,Coordinator"))
    coordinated = {user: set(accounts.split(",")) for user, accounts in users if accounts}
    existing = set(said("sacctmgr", "-nP", "show", "account", "format=Account").lower().split("\n"))

    def would_be_hidden(caller: str, user: str, account: str) -> bool:
        # A coordinator still sees the jobs of a deleted sub-account, which is no longer listed as theirs.
        own = coordinated.get(caller)
        return user not in ("", caller) and (not own or (account in existing and account not in own))

    for start in _STARTS:
        listing = (*_LIST_OWNERS, f"--starttime={start}")
        if isinstance(listed := ask((*listing, "--allusers"), timeout_s), Unavailable):
            return f"it could not be checked whose jobs sacct shows: {listed.reason}"
        jobs = _pairs(listed)
        callers = {user for user, _ in _pairs(said(*listing))} or _possible_callers(coordinated)
        if all(any(would_be_hidden(caller, *job) for job in jobs) for caller in callers):
            return None
    return _SEEMS_HIDDEN


def _possible_callers(coordinators: Iterable[str]) -> set[str]:
    """Who sacct may run as, where no job shows it. Root is an operator, so here a wrapper runs sacct as another."""
    return {user_name(os.getuid()).lower(), *(() if os.getuid() else coordinators)}


def _pairs(listed: str) -> set[tuple[str, str]]:
    return {line.lower().partition("|")[::2] for line in listed.splitlines()}
