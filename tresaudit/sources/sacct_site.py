"""What must be known before sacct is asked for jobs: its fields, the clusters, and whether it will hide any."""

import os
import re
import subprocess
from dataclasses import dataclass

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


def slurm_environment() -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("SACCT_", "SLURM_DEBUG"))}
    return kept | {"TZ": "UTC", "SLURM_TIME_FORMAT": "%s", "SLURM_BITSTR_LEN": "0"}


def ask_site(timeout_s: float) -> SacctSite:
    def ask(*command: str) -> str:
        """Empty if the command is absent or fails: sacct's own failure is the one worth reporting."""
        done = _run(command, timeout_s)
        return done.stdout if done and not done.returncode else ""

    fields = frozenset(ask("sacct", "--helpformat").lower().split())
    version = re.search(r"\d+\.\d+\.\d+", ask("sacct", "--version"))
    clusters = tuple(ask("sacctmgr", "-nP", "show", "cluster", "format=Cluster").split())
    # The controller's setting is printed first. It is slurmdbd's own that governs sacct.
    private = re.findall(r"^PrivateData *= *(.*)", ask("sacctmgr", "show", "config"), re.M)
    hidden = HIDDEN if private and "jobs" in private[-1] and not is_operator(timeout_s) else None
    return SacctSite(version and version[0], fields if "jobid" in fields else frozenset(), clusters, hidden)


def is_operator(timeout_s: float) -> bool:
    """Asks for something that slurmdbd gives only to operators, which is right whoever a wrapper runs it as."""
    done = _run(("sacctmgr", "-nP", "show", "problem", "account=root", "user=root"), timeout_s)
    return bool(done and not done.returncode and "denied" not in done.stderr)


def _run(command: tuple[str, ...], timeout_s: float) -> subprocess.CompletedProcess[str] | None:
    try:
        return subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            env=slurm_environment(),
            timeout=timeout_s,
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
