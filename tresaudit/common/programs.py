"""Asks Slurm's programs, in an environment in which they neither filter, cut nor localize what they print."""

import os
import subprocess
from collections.abc import Mapping, Sequence

import msgspec

from tresaudit.common.text import shortened


class Unavailable(msgspec.Struct, frozen=True):
    """The program is absent or failed, which is normal away from a cluster."""

    reason: str


def slurm_environment() -> dict[str, str]:
    dropped = ("SACCT_", "SCONTROL_", "SQUEUE_", "SCANCEL_", "SLURM_DEBUG")
    kept = {name: value for name, value in os.environ.items() if not name.startswith(dropped)}
    return kept | {"TZ": "UTC", "SLURM_TIME_FORMAT": "%s", "SLURM_BITSTR_LEN": "0"}


def ask(command: Sequence[str], timeout_s: float, env: Mapping[str, str] | None = None) -> str | Unavailable:
    spelt = f"`{shortened(' '.join(command), 100)}`"
    try:
        done = subprocess.run(
            command,
            env=env or slurm_environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout_s,
            start_new_session=True,  # A second Ctrl-C must not stop the probe's scancel.
        )
    except FileNotFoundError:
        return Unavailable(f"{command[0]} is not on PATH")
    except OSError as error:
        return Unavailable(f"{command[0]} could not be run: {error.strerror}")
    except subprocess.TimeoutExpired:
        return Unavailable(f"{spelt} gave no answer in {timeout_s:g} s")
    is_refused = command[0] == "sacctmgr" and "denied" in done.stderr  # It can exit 0 all the same.
    if done.returncode or is_refused:
        said = (done.stderr.strip() or done.stdout.strip() or f"status {done.returncode}").splitlines()[-2:]
        return Unavailable(f"{spelt} failed: {shortened('; '.join(said), 300)}")
    return done.stdout


def answer_or_nothing(timeout_s: float, *command: str) -> str:
    """Empty if the command is absent or fails."""
    return answer if isinstance(answer := ask(command, timeout_s), str) else ""
