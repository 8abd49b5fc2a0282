"""Wording helpers, and the escapes that keep users' text inert."""

import difflib
import re
from collections.abc import Iterable

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line with control characters spelt out, so that a terminal shows them and does not obey them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shortened(text: str, width: int = 60) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Empty if none is close."""
    return "".join(f"did you mean {close}?" for close in difflib.get_close_matches(word, list(known), n=1))


def literal(text: object) -> str:
    """An SQL string, for the places where a parameter cannot stand."""
    return "'" + str(text).replace("'", "''") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
