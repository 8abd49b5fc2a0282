"""A misspelt name in a rate matches nothing, and its jobs get another price."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby

from tresaudit.billing.rates import CASELESS, DatedRate
from tresaudit.common.periods import Period
from tresaudit.common.text import identifier, shortened
from tresaudit.site.globs import fits
from tresaudit.site.misspelling import name_meant
from tresaudit.slurm.states import STATES
from tresaudit.workspace import Database

_HINT_AT_CAPITALS = "spell a state in full and in capitals, such as COMPLETED"


def unknown_selectors(
    db: Database, rates: Sequence[DatedRate], periods: Sequence[Period], every_job: Callable[[], str]
) -> Iterator[str]:
    """Only if a job of the bill has a name much like it: a site may price a partition before that has any job."""
    globs: dict[tuple[str, str], set[str]] = defaultdict(set)
    rates = [rate for rate in rates if any(rate.applies_during(*period) for period in periods)]
    yield from _unknown_texts(db, rates, every_job)
    for rate in rates:
        for key, own in rate.selectors.items():
            globs[rate.unit, key] |= set(own) - {"*"}
    for (unit, key), of_unit in globs.items():
        held = _names_held(db, key, "jobs")
        matched = {glob: _matched(key, glob, held) for glob in sorted(of_unit)}
        unnamed = held.difference(*matched.values())
        for glob in (glob for glob, names in matched.items() if not names):
            hint = _hint_at_state(glob) if key == "state" else _hint_at_name(glob.strip("*"), unnamed, unit)
            if hint and not _matched(key, glob, _names_held(db, key, every_job())):
                yield f"a rate selects the {key} {shortened(glob)!r}, which no job has; {hint}"


def _unknown_texts(db: Database, rates: Sequence[DatedRate], every_job: Callable[[], str]) -> Iterator[str]:
    """In a formula, unlike a selector, the case always matters."""
    compared = sorted({(rate.unit, each) for rate in rates for each in rate.formula.texts})
    for (unit, key), group in groupby(compared, lambda pair: (pair[0], pair[1].key)):
        held = set(STATES) if key == "state" else _names_held(db, key, "jobs")
        matched = {each: {name for name in held if fits(name, each.glob)} for _, each in group}
        unnamed = held.difference(*matched.values())
        for _, text, glob in (each for each, names in matched.items() if not names):
            hint = _HINT_AT_CAPITALS if key == "state" else _hint_at_name(text.strip("%*"), unnamed, unit)
            if hint and not any(fits(name, glob) for name in _names_held(db, key, every_job())):
                yield f"a charge names the {key} {shortened(text)!r}, which no job has; {hint}"


def _hint_at_state(glob: str) -> str | None:
    return None if _matched("state", glob, STATES) else "spell a state in full, such as COMPLETED"


def _hint_at_name(typed: str, names: Collection[str], unit: str) -> str | None:
    meant = name_meant(typed, names)
    return meant and f"jobs have {shortened(meant)!r}, which no rate in {unit} names"


def _names_held(db: Database, key: str, jobs: str) -> set[str]:
    return set(db.column(f"select distinct {identifier(key)} from {jobs}")) - {None}


def _matched(key: str, glob: str, names: Collection[str]) -> set[str]:
    if key in CASELESS:
        return {name for name in names if fits(name.lower(), glob.lower())}
    return {name for name in names if fits(name, glob)}
