"""Finds the options at the start of a list of words, as getopt_long does."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tresaudit.common.text import shortened
from tresaudit.slurm.request.options import Option, is_later_option


class Given(NamedTuple):
    name: str
    value: str
    end: int
    """The index of the first word after this option and its value."""
    known: bool = True
    problem: str | None = None


def scan(words: Sequence[str], table: Mapping[str, Option], start: int = 0) -> Iterator[Given]:
    """Stops at the first word that is neither an option nor a value. An unknown option takes only an attached value."""
    index = start
    while index < len(words) and words[index].startswith("-") and words[index] not in ("-", "--"):
        reader = _long if words[index].startswith("--") else _short
        for given in reader(words, index, table):
            yield given
        index = given.end


def candidates(spelling: str, table: Mapping[str, Option]) -> set[Option]:
    """The options that a long spelling can stand for: itself, or all that it abbreviates."""
    if spelling in table:
        return {table[spelling]}
    return {option for known, option in table.items() if known.startswith(spelling)}


def _long(words: Sequence[str], index: int, table: Mapping[str, Option]) -> Iterator[Given]:
    spelling, equals, value = words[index].partition("=")
    options = candidates(spelling, table)
    if len(options) == 1:
        yield _valued(options.pop(), value if equals else None, words, index)
        return
    problem = None
    if options:
        problem = f"{spelling} is ambiguous: " + ", ".join(sorted(f"--{option.name}" for option in options))
    elif is_later_option(spelling[2:]):
        problem = f"this release of Slurm has no {spelling}"
    yield Given(spelling[2:], value, index + 1, False, problem)


def _short(words: Sequence[str], index: int, table: Mapping[str, Option]) -> Iterator[Given]:
    word = words[index]
    for position in range(1, len(word)):
        option = table.get(f"-{word[position]}")
        if not option:
            yield Given(word, "", index + 1, False, f"-{word[position]} in {shortened(word)} is not an option")
            return
        if option.arity:
            yield _valued(option, word[position + 1 :] or None, words, index)
            return
        yield Given(option.name, "", index + 1)


def _valued(option: Option, attached: str | None, words: Sequence[str], index: int) -> Given:
    if attached is not None:
        problem = None if option.arity else f"--{option.name} takes no value"
        return Given(option.name, attached, index + 1, problem=problem)
    if option.arity != "=":
        return Given(option.name, "", index + 1)
    if index + 1 == len(words):
        return Given(option.name, "", index + 1, problem=f"--{option.name} needs a value")
    return Given(option.name, words[index + 1], index + 2)
