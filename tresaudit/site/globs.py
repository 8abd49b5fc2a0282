"""The config's globs. Their brackets may also hold Slurm's ranges, as in `gpu[01-16]` and `20_[1,10-90:5%4]`."""

import json
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from itertools import product
from math import prod

from tresaudit.common.text import literal, shortened
from tresaudit.errors import TresauditError

Globs = str | tuple[str, ...] | None

_MOST_NAMES, _MOST_PATTERNS = 100_000, 100
_SPAN = r"\d{1,10}(?:-\d{1,10}(?::[1-9]\d{0,9})?)?"
# `[1-4]` means the same as a glob, and `[14]` stays one: it is 1 or 4.
_RANGES = re.compile(rf"\[(?!\d+\]|\d-\d\])({_SPAN}(?:,{_SPAN})*)(?:%\d+)?\]", re.ASCII)


def as_globs(value: object) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, tuple) else (str(value),)


def fits(name: str, glob: str) -> bool:
    names, patterns = _spelt_out(glob)
    return name in names or any(fnmatchcase(name, pattern) for pattern in patterns)


def fits_sql(column: str, globs: Iterable[str]) -> str:
    """Null if the column is."""
    return f"({' or '.join(test for glob in globs for test in _tests(column, glob)) or 'false'})"


def _tests(column: str, glob: str) -> Iterator[str]:
    names, patterns = _spelt_out(glob)
    yield from (f"{column} glob {literal(pattern)}" for pattern in patterns)
    if len(names) <= _MOST_PATTERNS:
        yield f"{column} in ({', '.join(map(literal, sorted(names)))})"
    else:  # DuckDB is slow to parse thousands of literals, and to search a list for every row.
        is_listed = f"list_contains({literal(json.dumps(sorted(names)))}::json::varchar[], {column})"
        yield f"if(not starts_with({column}, {literal(glob.partition('[')[0])}), false, {is_listed})"


@cache
def _spelt_out(glob: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """The plain names that it stands for, its own text among them, and the patterns."""
    pieces = _RANGES.split(glob)
    ranges = [list(map(_span, text.split(","))) for text in pieces[1::2]]
    has_wildcard = bool(re.search(r"[*?[\\]", "".join(pieces[::2])))
    most = _MOST_PATTERNS if has_wildcard else _MOST_NAMES
    if prod(sum(len(numbers) for numbers, _ in spans) for spans in ranges) > most:
        raise TresauditError(f"the ranges of {shortened(glob)!r} in the config have more than {most:,} numbers")
    choices = [[text] for text in pieces]
    choices[1::2] = [[f"{number:0{digits}}" for numbers, digits in spans for number in numbers] for spans in ranges]
    texts = tuple(map("".join, product(*choices)))
    return (frozenset([glob]), texts) if has_wildcard else (frozenset([glob, *texts]), ())


def _span(text: str) -> tuple[range, int]:
    """Its numbers, and the digits to which they are padded."""
    bounds, _, stride = text.partition(":")
    low, _, high = bounds.partition("-")
    return range(int(low), int(high or low) + 1, int(stride or 1)), len(low)
