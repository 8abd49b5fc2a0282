"""A job's charge, as `show` and `explain` print it."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import tzinfo
from functools import partial
from typing import Any

from tresaudit.billing.workings import Charges, figure
from tresaudit.cli import prose
from tresaudit.common.periods import spelt_time

say = partial(prose.say, width=80)


def print_charges(charges: Charges | None, zone: tzinfo) -> None:
    if not charges:
        return
    say()
    for working in charges.workings:
        _print_working(asdict(working), "Charge: ", 2)
    for line in charges.billed:
        amount = "an unknown amount" if line.amount is None else f"{figure(line.amount)} {line.unit}"
        verb = "Carried" if line.is_carried else "Billed"
        say(f"{amount} in the closed period from {spelt_time(line.period_start, zone)}", 2, f"{verb}: ", "bold")


def print_estimates(estimates: Sequence[Mapping[str, Any]]) -> None:
    if estimates:
        say()
    for each in estimates:
        span = "an hour" if each["span"] == "hour" else f"the time limit of {figure(each['hours'])} h"
        _print_working(each, f"Charge for {span}: ", 0)


def _print_working(working: Mapping[str, Any], label: str, indent: int) -> None:
    if working["amount"] is None:
        unit = f" in {working['unit']}" if working["unit"] else ""
        say(f"unknown{unit}, because {working['note']}", indent, label, "bold")
        return
    amount, whole = figure(working["amount"]), figure(working["whole"])
    say(f"{amount} {working['unit']}, at the rate for {working['applies_to']}", indent, label, "bold")
    say(working["formula"], indent + 2)
    is_part = abs(working["whole"] - float(working["amount"])) > 1e-6
    part = f", of which {amount} falls under this rate" if is_part else ""
    say(f"= {working['with_values']} = {whole}{part}", indent + 2)
    if working["note"]:
        say(f"Here {working['note']}.", indent + 2)
