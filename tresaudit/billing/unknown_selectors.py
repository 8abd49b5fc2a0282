"""A rate with a misspelt selector matches nothing, and a later rate prices its jobs."""

import re
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from tresaudit.billing.rates import CASELESS, DatedRate
from tresaudit.common.periods import Period
from tresaudit.common.text import identifier, shortened
from tresaudit.sources.text.fields import STATES
from tresaudit.workspace import Database

# difflib rates one wrong letter in four at this. cpu and gpu are less alike.
_LEAST_LIKENESS = 0.75


def warn_of_unknown_selectors(
    db: Database, rates: Sequence[DatedRate], periods: Sequence[Period], every_job: Callable[[], str]
) -> None:
    in_force = [rate for rate in rates if any(rate.applies_during(*period) for period in periods)]
    for key in sorted({key for rate in in_force for key in rate.selectors}):
        globs = sorted({glob for rate in in_force for glob in rate.selectors.get(key, ())} - {"*"})
        for message in _unknown_states(globs) if key == "state" else _unknown_names(db, key, globs, every_job):
            warnings.warn(message, stacklevel=1)


def _unknown_states(globs: Sequence[str]) -> Iterator[str]:
    for glob in globs:
        if not _matched("state", glob, STATES.split("|")):
            yield f"a rate selects the state {shortened(glob)!r}, which no job can have; spell it in full, as COMPLETED"


def _unknown_names(db: Database, key: str, globs: Sequence[str], every_job: Callable[[], str]) -> Iterator[str]:
    """Only if a job of the bill has one much like it: a site may price a partition before that has any job."""
    held = _names_held(db, key, "jobs")
    matched = {glob: _matched(key, glob, held) for glob in globs}
    unnamed = held.difference(*matched.values())
    for glob in (glob for glob in globs if not matched[glob]):
        if (meant := _may_be_meant(glob, unnamed)) and not _matched(key, glob, _names_held(db, key, every_job())):
            yield (
                f"a rate selects the {key} {shortened(glob)!r}, which no job has; "
                f"jobs have {shortened(meant)!r}, which no rate names"
            )


def _names_held(db: Database, key: str, jobs: str) -> set[str]:
    return set(db.column(f"select distinct {identifier(key)} from {jobs}")) - {None}


def _matched(key: str, glob: str, names: Collection[str]) -> set[str]:
    if key in CASELESS:
        return {name for name in names if fnmatchcase(name.lower(), glob.lower())}
    return {name for name in names if fnmatchcase(name, glob)}


def _may_be_meant(glob: str, names: Collection[str]) -> str | None:
    """Names that differ only by their numbers, such as gpu1 and gpu2, are siblings."""
    others = {name.lower(): name for name in names if re.sub(r"\d", "", name) != re.sub(r"\d", "", glob)}
    return next((others[name] for name in get_close_matches(glob.lower(), others, 1, _LEAST_LIKENESS)), None)
