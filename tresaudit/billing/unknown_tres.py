"""A count that a run lacks is 0, so a rate that misspells a TRES would give it away."""

import warnings
from collections.abc import Callable, Iterable

from tresaudit.billing.rates import DatedRate
from tresaudit.common.text import shortened
from tresaudit.slurm.tres import parse_tres
from tresaudit.workspace import Database


def warn_of_unknown_tres(db: Database, rates: Iterable[DatedRate], every_job: Callable[[], str]) -> None:
    """Only if a job of the bill has something in its place: a site may price hardware before it has any."""
    terms = [term for rate in rates for term in rate.formula.terms if term.tres]
    typed_by_hand = sorted({term.tres.lower() for term in terms if term.tres and term.name.startswith("tres(")})
    if not typed_by_hand:
        return
    held = _tres_held(db, "jobs")
    priced = {term.tres.lower() for term in terms if term.tres}
    unpriced = sorted(held - _with_totals(priced))
    in_place_of = {
        name: alike
        for name in typed_by_hand
        if name not in held and (alike := _may_be_meant(name, unpriced, priced, held))
    }
    ever_held = _tres_held(db, every_job()) if in_place_of else held
    for name in (name for name in in_place_of if name not in ever_held):
        others = shortened(", ".join(in_place_of[name]), 200)
        warnings.warn(f"a rate prices {name}, which no job has; jobs have {others}, which no rate names", stacklevel=1)


def _tres_held(db: Database, jobs: str) -> set[str]:
    texts = db.column(f"select distinct lower(alloc_tres_text) from {jobs} where contains(alloc_tres_text, '/')")
    return _with_totals(name for text in texts for name in parse_tres(text) if "/" in name)


def _with_totals(names: Iterable[str]) -> set[str]:
    return {each for name in names for each in (name, name.partition(":")[0])}


def _may_be_meant(name: str, unpriced: list[str], priced: set[str], held: set[str]) -> list[str]:
    total = name.partition(":")[0]
    if total not in held:
        kind = name.partition("/")[0]
        return [other for other in unpriced if other.startswith(f"{kind}/") and ":" not in other]
    # A rate that also counts all of a GRES has a price for its other types.
    return [] if total in priced else [other for other in unpriced if other.startswith(f"{total}:")]
