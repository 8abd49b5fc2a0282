"""Tells a slip of the hand in the config from another name that merely looks alike."""

import re
from collections.abc import Collection
from difflib import get_close_matches

# difflib rates a letter added to two, or dropped from three, above this.
_LEAST_LIKENESS = 0.75


def name_meant(typed: str, names: Collection[str]) -> str | None:
    """The one that differs only by case, or by a letter added, dropped or swapped."""
    others = {name.lower(): name for name in names if not _are_siblings(name, typed)}
    word = typed.lower()
    swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(len(word) - 1))
    alike = [*get_close_matches(word, others, 1, _LEAST_LIKENESS), *swapped]
    return next((others[each] for each in alike if each in others), None)


def _are_siblings(one: str, other: str) -> bool:
    """Such as gpu and gpu2, or cpu-long and gpu-long."""
    has_other_letters = len(one) == len(other) and sorted(one.lower()) != sorted(other.lower())
    return one != other and (has_other_letters or re.sub(r"\d", "", one) == re.sub(r"\d", "", other))
