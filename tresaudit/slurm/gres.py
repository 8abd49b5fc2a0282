"""GRES lists, as options take them and as scontrol prints them: `gpu:a100:2(IDX:0-1),tmp:500G`."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from tresaudit.common.text import shortened
from tresaudit.slurm.tres import MAX_COUNT, split_tres_name

GPU = "gres/gpu"
SHARED = ("gres/mps", "gres/shard")
MAX_DEVICES = 4096

_COUNT = re.compile(r"\s*\+?(\d+)(?:([kmgtp])(ib|b)?)?", re.ASCII | re.IGNORECASE)
_WORD = re.compile(r"\w[\w.+-]*", re.ASCII)
_ITEM = re.compile(r"([^,()]++)(?:\(([^()]*+)\))?(?:,|\Z)")


class Gres(NamedTuple):
    tres: str
    """`gres/gpu` or `gres/gpu:a100`."""
    amount: int
    indices: tuple[int, ...] | None = None
    """The devices in use; for mps and shard, the GPUs that they are part of."""
    no_consume: bool = False


def parse_count(text: str) -> int:
    """`4`, `2k` and `2KiB` (powers of 1024) or `2KB` (of 1000); as in C, also ` 4` and `+4`. Raises ValueError."""
    found = _COUNT.fullmatch(text)
    if not found:
        raise ValueError(f"{shortened(text)!r} is not a count")
    digits, prefix, unit = found.groups("")
    base = 1000 if unit.lower() == "b" else 1024
    if (
        len(digits) > 20
        or (count := int(digits) * base ** ("kmgtp".index(prefix.lower()) + 1 if prefix else 0)) > MAX_COUNT
    ):
        raise ValueError(f"{shortened(text)!r} is too large a count")
    return int(count)


def parse_gres(text: str) -> list[Gres]:
    """Every entry, in any release's spelling; a missing count is 1. Raises ValueError."""
    if text in ("", "(null)", "N/A"):
        return []
    text = text.replace(":(null)", "")
    entries, position = [], 0
    while position < len(text):
        found = _ITEM.match(text, position)
        if not found:
            raise ValueError(f"{shortened(text)!r} is not a list of NAME[:TYPE][:COUNT]")
        entries.append(_entry(found[1], found[2] or ""))
        position = found.end()
    return entries


def parse_per_tres(text: str) -> dict[str, int]:
    """The GRES in a TresPer* field or a GRES option. Of an entry given twice the last counts. Raises ValueError."""
    items = [item for item in text.split(",") if item and not re.match("cpu[:=]|license[/:]", item)]
    return {gres.tres: gres.amount for gres in parse_gres(",".join(items))}


def with_totals(counts: Mapping[str, int]) -> dict[str, int]:
    """Disjoint counts as accounting shows them: the untyped entry is the total, and typed ones are parts of it."""
    totals: dict[str, int] = {}
    for tres, count in counts.items():
        for key in dict.fromkeys((gres_name(tres), tres)):
            totals[key] = totals.get(key, 0) + count
    return totals


def gres_totals(entries: Iterable[Gres]) -> dict[str, int]:
    counts: dict[str, int] = {}
    for gres in entries:
        if gres.amount:
            counts[gres.tres] = counts.get(gres.tres, 0) + gres.amount
    return with_totals(counts)


def gres_name(tres: str) -> str:
    return split_tres_name(tres)[0]


def parse_indices(text: str) -> tuple[int, ...]:
    """`0-2,5`. Raises ValueError."""
    indices: set[int] = set()
    for span in text.split(","):
        found = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", span, re.ASCII)
        if not found or not int(found[1]) <= int(found[2] or found[1]) < MAX_DEVICES:
            raise ValueError(f"{shortened(span)!r} is not an index or a rising range below {MAX_DEVICES}")
        indices.update(range(int(found[1]), int(found[2] or found[1]) + 1))
    return tuple(sorted(indices))


def _entry(text: str, detail: str) -> Gres:
    name, *fields = re.split("[:=]", re.sub("^gres[:/]", "", text))
    no_consume = "no_consume" in fields
    fields = [field for field in fields if field != "no_consume"]
    indices = _devices(detail)
    if detail.startswith("CNT:"):
        amount = parse_count(detail.removeprefix("CNT:"))
    elif fields and (len(fields) > 1 or _COUNT.fullmatch(fields[-1])):
        amount = parse_count(fields.pop())
    else:
        amount = 1 if indices is None else len(indices)
    if len(fields) > 1 or not all(map(_WORD.fullmatch, [name, *fields])):
        raise ValueError(f"{shortened(text)!r} is not NAME[:TYPE][:COUNT]")
    return Gres(":".join([f"gres/{name}", *fields]).lower(), amount, indices, no_consume)


def _devices(detail: str) -> tuple[int, ...] | None:
    if detail.startswith("IDX:") and detail != "IDX:N/A":
        return parse_indices(detail[4:]) if detail[4:] else ()
    if re.fullmatch(r"\d+/\d+(,\d+/\d+)*", detail):
        return tuple(index for index, use in enumerate(detail.split(",")) if not use.startswith("0/"))
    return None
