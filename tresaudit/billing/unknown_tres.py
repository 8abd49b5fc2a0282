"""A count that a run lacks is 0, so a rate that misspells a TRES would give it away."""

from collections.abc import Callable, Iterable, Iterator

from tresaudit.billing.rates import DatedRate
from tresaudit.common.text import shortened
from tresaudit.slurm.gres import gres_name
from tresaudit.workspace import Database

_NAMES_HELD = """select distinct split_part(entry, '=', 1) from (
    select unnest(split(lower(alloc_tres_text), ',')) as entry from (select distinct alloc_tres_text from {jobs})
) where contains(entry, '/')"""


def unknown_tres(db: Database, rates: Iterable[DatedRate], every_job: Callable[[], str]) -> Iterator[str]:
    """Only if a job of the bill has something in its place: a site may price hardware before it has any."""
    counted = {term.name: term.tres for rate in rates for term in rate.formula.terms if term.tres}
    typed_by_hand = {tres for name, tres in counted.items() if name.startswith("tres(")}
    held = _tres_held(db, "jobs") if typed_by_hand else set()
    for name in sorted(typed_by_hand - held):
        if (alike := _may_be_meant(name, set(counted.values()), held)) and name not in _tres_held(db, every_job()):
            others = shortened(", ".join(alike), 200)
            yield f"a rate prices {name}, which no job has; jobs have {others}, which no rate names"


def _tres_held(db: Database, jobs: str) -> set[str]:
    return _with_totals(db.column(_NAMES_HELD.format(jobs=jobs)))


def _with_totals(names: Iterable[str]) -> set[str]:
    return {each for name in names for each in (name, gres_name(name))}


def _may_be_meant(name: str, priced: set[str], held: set[str]) -> list[str]:
    total, unpriced = gres_name(name), sorted(held - _with_totals(priced))
    if total not in held:
        kind = name.partition("/")[0]
        return [other for other in unpriced if other.startswith(f"{kind}/") and other == gres_name(other)]
    # A rate that also counts all of a GRES has a price for its other types.
    return [] if total in priced else [other for other in unpriced if gres_name(other) == total]
