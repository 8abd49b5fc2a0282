"""How a job or a step ended, as sacct's ExitCode prints it."""

import os

_NOT_SET = 2**32 - 2
_SHELLS_SIGNAL_BASE = 128


def spell_exit_code(wait_status: int, keeps_high_statuses: bool) -> str | None:
    """`status:signal`. Up to 25.05 sacct takes 128 off a status of 128 or more, so that 137 reads `9:0`."""
    if wait_status % 2**32 == _NOT_SET:
        return None
    wait_status %= 2**16
    if os.WIFSIGNALED(wait_status):
        return f"0:{os.WTERMSIG(wait_status)}"
    status = os.WEXITSTATUS(wait_status) if os.WIFEXITED(wait_status) else 0
    return f"{status if keeps_high_statuses else status % _SHELLS_SIGNAL_BASE}:0"
