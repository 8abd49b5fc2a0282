"""The config's globs. Their brackets may also hold Slurm's ranges, as in `gpu[01-16]` and `20_[1,10-90:5%4]`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import product
from string import digits

from tresaudit.common.text import literal, shortened
from tresaudit.errors import TresauditError

Globs = str | tuple[str, ...] | None

_MOST_NUMBERS = 100_000
_PIECE = re.compile(r"\[!?.[^]]*\]|.", re.DOTALL)
_LISTED = re.compile(r"(?:[^,[]|\[[^]]*\]?)+")
_SPAN = r"\d{1,10}(?:-\d{1,10}(?::[1-9]\d{0,9})?)?"
# `[1-4]` means the same as a glob, and `[14]` stays one: it is 1 or 4.
_RANGES = re.compile(rf"\[(?!\d+\]|\d-\d\])({_SPAN}(?:,{_SPAN})*)(?:%\d+)?\]", re.ASCII)


def as_globs(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, tuple) else (str(value),)


def without_lists(globs: Iterable[str]) -> tuple[str, ...]:
    """For names that hold no comma: `gpu,bigmem` is two, as on Slurm's command lines."""
    return tuple(each.strip() for glob in globs for each in _LISTED.findall(glob) or [glob])


def fits(name: str, glob: str) -> bool:
    pattern = _with_ranges(glob)
    return name == glob or bool(re.fullmatch(pattern, name) if pattern else fnmatchcase(name, glob))


def fits_sql(column: str, globs: Sequence[str]) -> str:
    """Null if the column is."""
    tests = [f"{column} in ({', '.join(map(literal, globs))})" if globs else "false"]
    for glob in globs:
        if pattern := _with_ranges(glob):
            tests.append(f"regexp_full_match({column}, {literal(pattern)})")
        elif not set(glob).isdisjoint("*?[\\"):
            tests.append(f"{column} glob {literal(glob)}")
    return f"({' or '.join(tests)})"


def spelt_out(glob: str) -> Iterator[str]:
    """A glob for each number of its ranges. Together they match the same."""
    choices = (_numbers(piece) or _digits(piece) or [piece] for piece in _PIECE.findall(glob))
    return map("".join, product(*choices))


def _digits(piece: str) -> list[str]:
    is_of_digits = re.fullmatch(r"\[\d[\d-]*(?<!-)\]", piece, re.ASCII)
    return [digit for digit in digits if fnmatchcase(digit, piece)] if is_of_digits else []


@cache
def _with_ranges(glob: str) -> str | None:
    """A regular expression for both re and RE2. None if the glob has no range."""
    pieces = [(piece, _numbers(piece)) for piece in _PIECE.findall(glob)]
    if not any(numbers for _, numbers in pieces):
        return None
    return "(?s)" + "".join(f"(?:{'|'.join(numbers)})" if numbers else _as_pattern(piece) for piece, numbers in pieces)


def _numbers(piece: str) -> list[str]:
    """Empty unless Slurm could have written the piece: `[13-5]` and `[02-9]` are a glob's choices of a digit."""
    if not (found := _RANGES.fullmatch(piece)):
        return []
    numbers: list[str] = []
    for span in found[1].split(","):
        bounds, _, stride = span.partition(":")
        low, high = bounds.split("-")[0], bounds.split("-")[-1]
        if len(high) < len(low) or int(high) < int(low):
            return []
        spanned = range(int(low), int(high) + 1, int(stride or 1))
        if len(numbers) + len(spanned) > _MOST_NUMBERS:
            raise TresauditError(f"the config's range {shortened(piece)} has more than {_MOST_NUMBERS:,} numbers")
        numbers += (f"{number:0{len(low)}}" for number in spanned)
    return sorted(numbers)  # RE2 then shares their beginnings.


def _as_pattern(piece: str) -> str:
    if len(piece) == 1:
        return {"*": ".*", "?": "."}.get(piece, re.escape(piece))
    negation, choices = ("^", piece[2:-1]) if piece.startswith("[!") else ("", piece[1:-1])
    # A range that runs backwards is an error in a regular expression, and nothing in a glob.
    spans = (each for each in re.findall("(?s).-.|.", choices) if each[0] <= each[-1])
    inside = "".join(f"{re.escape(each[0])}-{re.escape(each[-1])}" for each in spans)
    return f"[{negation}{inside}]" if inside else "." if negation else r"[^\s\S]"
