"""TRES strings such as `cpu=2,gres/gpu:a100=1,gres/gpu=1,mem=1.50G`."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from math import ceil
from typing import NamedTuple, TypeVar

from tresaudit.common.text import shortened

T = TypeVar("T")
MAX_COUNT = 2**63 - 1
_UNSET = ("NONE", str(2**64 - 2), str(2**64 - 1))
_ENTRY = re.compile(r"([A-Za-z][^\s,=|]*)=(?:(\d{1,20}(?:\.\d{1,6})?)([KMGTPkmgtp]?)|NONE)", re.ASCII)


class Entry(NamedTuple):
    tres: str
    name: str
    type: str | None
    amount: int
    rounding: int
    """How far the true amount can be from `amount`, when Slurm printed it with decimals."""


def split_tres_name(tres: str) -> tuple[str, str | None]:
    """`gres/gpu:a100` is the name `gres/gpu` and the type `a100`. Only a GRES has types."""
    name, _, gres_type = tres.partition(":")
    if name.lower().startswith("gres/"):
        return name.lower(), gres_type or None
    kind, slash, rest = tres.partition("/")
    return kind.lower() + slash + rest, None


def canonical_tres_name(tres: str) -> str:
    """Slurm compares TRES names without regard to case, and prints them as each setting spells them."""
    return tres.lower().removesuffix(":")


def canonical_counts(counts: Mapping[str, T]) -> dict[str, T]:
    return {canonical_tres_name(tres): count for tres, count in counts.items()}


def is_in_mib(name: str) -> bool:
    return name in ("mem", "gres/gpumem") or name.startswith("bb/")


@lru_cache(maxsize=2**16)
def parse_entry(text: str) -> Entry | None:
    """One `name=count`, or None where the count means "not set". Raises ValueError."""
    found = _ENTRY.fullmatch(text.strip())
    if not found:
        raise ValueError(f"{shortened(text)!r} is not NAME=COUNT")
    tres, number, suffix = found.groups()
    if number is None or number in _UNSET:
        return None
    name, gres_type = split_tres_name(tres)
    power = "KMGTP".index(suffix.upper()) + (-1 if is_in_mib(name) else 1) if suffix else 0
    unit = 1024**power if power >= 0 else Fraction(1, 1024)
    if "." in number and not suffix:
        raise ValueError(f"{text!r} is not a whole count")
    amount = round((Fraction(number) if "." in number else int(number)) * unit)
    if amount > MAX_COUNT:
        raise ValueError(f"{text!r} is too large a count")
    rounding = ceil(Fraction(unit, 200)) if "." in number else 0
    return Entry(":".join(filter(None, (name, gres_type))), name, gres_type, amount, rounding)


def parse_tres(text: str) -> dict[str, int]:
    """The counts in a TRES string, memory in MiB. Of an entry given twice the first counts. Raises ValueError."""
    counts: dict[str, int] = {}
    for part in text.split(","):
        if part and (entry := parse_entry(part)):
            counts.setdefault(entry.tres, entry.amount)
    return counts
