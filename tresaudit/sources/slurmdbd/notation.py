"""From the notation of slurmdbd's tables to sacct's, for one distinct value at a time."""

import pwd
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from tresaudit.slurm.tres import is_in_mib, parse_entry

NO_VAL = 2**32 - 2
SUSPENDED, RESIZING = 2, 8192
_NO_VAL64, _INFINITE64 = 2**64 - 2, 2**64 - 1
_STATES = (
    *("PENDING", "RUNNING", "SUSPENDED", "COMPLETED", "CANCELLED", "FAILED", "TIMEOUT", "NODE_FAIL", "PREEMPTED"),
    *("BOOT_FAIL", "DEADLINE", "OUT_OF_MEMORY"),
)
_STATE_FLAGS = {RESIZING: "RESIZING", 1024: "REQUEUED", 524288: "REVOKED"}
_STEPS = {-3: "tbd", -4: "extern", -5: "batch", -6: "interactive"}
_ENTRY = re.compile(r"(\d{1,10})=(\d{1,20})", re.ASCII)
_NO_ENTRY = ("", "(null)")
"""The second is what a step of `srun --async` has until it starts."""
_MOST_CACHED = 2**17


def state_name(state: int) -> str:
    flagged = (name for flag, name in _STATE_FLAGS.items() if state & flag)
    return next(flagged, _STATES[state & 0xFF] if state & 0xFF < len(_STATES) else "?")


def step_name(step: int) -> str:
    return _STEPS.get(step) or str(step % 2**32)


@lru_cache(maxsize=_MOST_CACHED)
def user_name(uid: int) -> str:
    """Without an association, sacct too asks its own host."""
    try:
        return pwd.getpwuid(uid).pw_name
    except KeyError:
        return str(uid)


class Spelt(NamedTuple):
    text: str
    notes: str = ""
    """What sacct would leave out, each token followed by a space."""
    nodes: int = 0


class TresNames:
    """Spells `1=8,2=16000,1001=2` as `sacct --noconvert` does."""

    def __init__(self, names: Mapping[int, str]) -> None:
        self.names = names
        self.spell = lru_cache(maxsize=_MOST_CACHED)(self._spell)
        self._entry = lru_cache(maxsize=_MOST_CACHED)(self._spell_entry)

    def _spell(self, stored: str) -> Spelt:
        texts, notes, nodes = zip(*map(self._entry, stored.split(",")), strict=True)
        return Spelt(",".join(sorted(filter(None, texts))), "".join(notes), max(nodes))

    def _spell_entry(self, entry: str) -> Spelt:
        # Slurm reads a count's leading digits and ignores what follows.
        if not (found := _ENTRY.match(entry)):
            return Spelt("", "" if entry in _NO_ENTRY else "unreadable-tres ")
        name, count = self.names.get(int(found[1])), int(found[2])
        if count == _NO_VAL64:
            return Spelt("")
        if name is None:
            return Spelt("", f"unknown-tres:{int(found[1])}={count} ")
        text = f"{name}=NONE" if count == _INFINITE64 else f"{name}={count}{'M' if count and is_in_mib(name) else ''}"
        try:
            parse_entry(text)
        except ValueError:
            return Spelt("", "unreadable-tres ")
        return Spelt(text, nodes=count if name == "node" and count < NO_VAL else 0)
