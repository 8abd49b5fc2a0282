"""Numbers the distinct TRES strings and node lists, so that each is parsed once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from hashlib import sha256
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit.slurm.hostlist import SEVERAL_BRACKETS, with_single_brackets
from tresaudit.slurm.tres import Entry, parse_entry
from tresaudit.workspace import Database

_ENTRY = pa.schema(zip(Entry._fields, [pa.string()] * 3 + [pa.int64()] * 2, strict=True))
_LONGEST_LIST_KEPT = 100


class TresNumbering:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)

    def number(self, *columns: pa.ChunkedArray) -> list[pa.Array]:
        """Each column with the numbers in place of its strings. All must have the same length."""
        texts = pa.chunked_array([chunk for column in columns for chunk in column.chunks], columns[0].type)
        numbers = _numbered(texts, lambda distinct: list(map(self._numbers.__getitem__, distinct.to_pylist())))
        rows = len(columns[0])
        return [numbers.slice(place * rows, rows) for place in range(len(columns))]

    @property
    def texts(self) -> list[str]:
        return list(self._numbers)


class NodeListNumbering:
    """Wide jobs' lists are long and nearly all distinct. So they go to `node_lists` at once, where DuckDB can spill
    them, and Python remembers a digest. They stay text, and SQL spells out those that it needs.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._numbers: dict[str | bytes, int] = defaultdict(count().__next__)
        db.execute("create or replace table node_lists (node_set integer, text varchar)")

    def number(self, lists: pa.ChunkedArray) -> pa.Array:
        return _numbered(lists, self._add)

    def _add(self, lists: pa.Array) -> pa.Array:
        known = len(self._numbers)
        keys = (t if len(t) <= _LONGEST_LIST_KEPT else sha256(t.encode()).digest() for t in lists.to_pylist())
        numbers = pa.array(map(self._numbers.__getitem__, keys), pa.int32())
        is_new = pc.greater_equal(numbers, known)
        if len(new := lists.filter(is_new)):
            is_nested = pc.match_substring_regex(new, SEVERAL_BRACKETS)
            flat = pa.array([with_single_brackets(text) for text in new.filter(is_nested).to_pylist()], new.type)
            texts = pc.replace_with_mask(new, is_nested, flat)
            self._db.insert("node_lists", pa.table({"node_set": numbers.filter(is_new), "text": texts}))
        return numbers


def _numbered(texts: pa.ChunkedArray, numbers_of: Callable[[pa.Array], Sequence[int]]) -> pa.Array:
    coded = pc.dictionary_encode(texts).combine_chunks()
    # A dictionary keeps the texts of rows that have been rejected.
    used = np.flatnonzero(np.bincount(coded.indices.drop_null().to_numpy()))
    of_codes = np.zeros(len(coded.dictionary), np.int32)
    of_codes[used] = numbers_of(coded.dictionary.take(used))
    return pa.array(of_codes).take(coded.indices)


def create_sets(db: Database, tres: list[str]) -> pa.Array:
    """Creates the relations of the distinct TRES strings, and returns each one's map."""
    maps = _create_tres_tables(db, tres)
    db.build("tres_sets", "set_differences")
    return maps


def _create_tres_tables(db: Database, texts: list[str]) -> pa.Array:
    strings = pa.array(texts, pa.string())
    split = pc.split_pattern(strings, ",")
    coded = pc.dictionary_encode(split.flatten())
    parsed = [parse_entry(text) if text else None for text in coded.dictionary.to_pylist()]
    distinct = pa.Table.from_pylist([entry._asdict() if entry else {} for entry in parsed], _ENTRY)

    # Slurm compares names without regard to case. Only the public maps and types keep the site's spelling.
    lowered = {name: pc.utf8_lower(distinct[name]) for name in ("tres", "name", "type")}
    distinct = pa.table(lowered | {"spelling": distinct["tres"]} | {n: distinct[n] for n in ("amount", "rounding")})
    sets, codes = pc.list_parent_indices(split).to_numpy(), coded.indices.to_numpy()
    is_entry = distinct["tres"].is_valid().to_numpy()[codes]
    sets, codes = sets[is_entry], codes[is_entry]
    # In the order of the names, so that equal counts make equal maps.
    ranks = pc.rank(distinct["tres"], tiebreaker="dense").to_numpy().astype(np.int64)
    _, first, times = np.unique(sets * (len(parsed) + 1) + ranks[codes], return_index=True, return_counts=True)

    entries = distinct.combine_chunks().take(codes[first]).rename_columns({"amount": "count"})
    entries = entries.append_column("set_id", pa.array(sets[first], pa.int32())).append_column("times", pa.array(times))
    db.create("tres_entries", entries)
    db.create("tres_texts", pa.table({"set_id": pa.array(np.arange(len(texts)), pa.int32()), "text": strings}))
    offsets = pa.array(np.searchsorted(sets[first], np.arange(len(texts) + 1)), pa.int32())
    names, counts = (entries[column].combine_chunks() for column in ("spelling", "count"))
    return pa.MapArray.from_arrays(offsets, names, counts, mask=pc.equal(strings, ""))
