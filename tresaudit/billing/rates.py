"""Rates as they are applied: checked, with their dates as times, and as SQL."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from tresaudit.billing.formula import HOURS, Formula, Term, parse_formula
from tresaudit.common.periods import Period, midnight
from tresaudit.common.text import identifier, literal, shortened
from tresaudit.errors import TresauditError
from tresaudit.site.globs import fits, fits_sql, spelt_out
from tresaudit.site.rates import Rate

SLURMS_OWN = Rate(unit="billing-hours", charge="billing * usage_factor * hours")
# Slurm keeps these in one letter case, whichever was typed.
CASELESS = ("cluster", "qos", "account", "state")


@dataclass(frozen=True)
class DatedRate:
    unit: str
    formula: Formula
    selectors: Mapping[str, Sequence[str]]
    since: datetime | None
    until: datetime | None

    def applies_during(self, start: datetime, end: datetime) -> bool:
        return (not self.since or self.since < end) and (not self.until or self.until > start)

    def hides(self, later: "DatedRate") -> bool:
        """Whether it surely takes every run that the later rate is for."""
        begins_as_early = not self.since or bool(later.since and self.since <= later.since)
        lasts_as_long = not self.until or bool(later.until and self.until >= later.until)
        selects_as_much = all(
            _take_in(key, globs, narrower) or all(_take_in(key, globs, each) for each in spelt_out(narrower))
            for key, globs in self.selectors.items()
            for narrower in later.selectors.get(key, ["*"])
        )
        return self.unit == later.unit and begins_as_early and lasts_as_long and selects_as_much

    def label(self, zone: tzinfo) -> str:
        """It goes on statements, so it names no account and no user."""
        parts = [
            f"certain {key}s" if key in ("account", "user") else f"{key} {' or '.join(globs)}"
            for key, globs in sorted(self.selectors.items())
        ]
        dates = {"from": self.since, "until": self.until}
        parts += [f"{word} {when.astimezone(zone):%Y-%m-%d}" for word, when in dates.items() if when]
        return ", ".join(parts) or "any job"

    @property
    def matches_sql(self) -> str:
        """Null if the run lacks a column that would decide it: the next rate might be the wrong one."""
        return " and ".join(_matches(key, globs) for key, globs in self.selectors.items()) or "true"

    @property
    def doubt_sql(self) -> str:
        """Why the run's charge is unknown, or null. `greatest` would pass over a null, so the terms are asked first."""
        doubts = {f"({self.matches_sql}) is null": f"the run's {' or '.join(self.selectors)} is not known"}
        if self.since or self.until:
            doubts["not is_dated"] = "the run has no times, and the rate has dates"
        doubts |= {_is_unknown(term): f"{term.name} is not known" for term in self.formula.terms}
        return f"case {' '.join(f'when {test} then {literal(why)}' for test, why in doubts.items())} end"


def _matches(key: str, globs: Sequence[str]) -> str:
    column = """if(erased, '', "user")""" if key == "user" else identifier(key)
    if key in CASELESS:
        column, globs = f"lower({column})", [glob.lower() for glob in globs]
    return fits_sql(column, globs)


def _take_in(key: str, globs: Sequence[str], narrower: str) -> bool:
    """Only a star can stand for another wildcard."""
    if key in CASELESS:
        globs, narrower = [glob.lower() for glob in globs], narrower.lower()
    is_plain = not re.search(r"[*?[]", narrower)
    return narrower in globs or any(fits(narrower, glob) for glob in globs if is_plain or not re.search(r"[?[]", glob))


def _is_unknown(term: Term) -> str:
    tests = [f"({term.sql}) is null"]
    if term is HOURS:
        tests.append("is_time_unknown")
    elif term.tres:
        tests += [f"is_among({literal(name)}, unknown_tres)" for name in _kin(term.tres)]
    return " or ".join(tests)


def _kin(tres: str) -> list[str]:
    """A type is in doubt if its total is, or if `name:` says that the types are not known."""
    name, colon, _ = tres.partition(":")
    return [tres, name, name + colon] if colon else [tres]


def dated_rates(rates: Sequence[Rate], zone: tzinfo) -> list[DatedRate]:
    """The config's; without any, Slurm's own."""
    dated = []
    for number, rate in enumerate(rates or [SLURMS_OWN], 1):
        charge = str(rate.charge).strip()
        try:
            if (formula := parse_formula(charge)).slip:
                raise ValueError(formula.slip)
        except ValueError as error:
            named = f"rate {number} ({rate.unit}, {shortened(' '.join(charge.split()))})"
            raise TresauditError(f"{named}: {error}") from error
        since, until = (midnight(day, zone) if day else None for day in (rate.since, rate.until))
        dated.append(DatedRate(rate.unit, formula, rate.globs(), since, until))
    return dated


def hidden_rates(rates: Sequence[DatedRate], periods: Sequence[Period]) -> Iterator[str]:
    """A sentence for each that is meant for one of the periods, and can never apply."""
    for number, rate in enumerate(rates, 1):
        first = next((place for place, earlier in enumerate(rates[: number - 1], 1) if earlier.hides(rate)), None)
        if first and any(rate.applies_during(*period) for period in periods):
            yield f"rate {number} never applies, as rate {first} matches first; move it up, or give that one an `until`"
