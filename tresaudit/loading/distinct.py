"""Numbers the distinct TRES strings and node lists, so that each is parsed once."""

from collections import defaultdict
from itertools import count

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tresaudit.slurm.hostlist import SEVERAL_BRACKETS, with_single_brackets
from tresaudit.slurm.tres import Entry, parse_entry
from tresaudit.workspace import Database

_ENTRY = pa.schema(zip(Entry._fields, [pa.string()] * 3 + [pa.int64()] * 2, strict=True))
_LISTS_INSERTED_AT_ONCE = 10_000


class Numbering:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(count().__next__)

    def number(self, *columns: pa.ChunkedArray) -> list[pa.Array]:
        """Each column with the numbers in place of its strings. All must have the same length."""
        texts = pa.chunked_array([chunk for column in columns for chunk in column.chunks], columns[0].type)
        coded = pc.dictionary_encode(texts).combine_chunks()
        # A dictionary keeps the texts of rows that have been rejected.
        used = np.flatnonzero(np.bincount(coded.indices.drop_null().to_numpy()))
        of_codes = np.zeros(len(coded.dictionary), np.int32)
        of_codes[used] = list(map(self._numbers.__getitem__, coded.dictionary.take(used).to_pylist()))
        numbers, rows = pa.array(of_codes).take(coded.indices), len(columns[0])
        return [numbers.slice(place * rows, rows) for place in range(len(columns))]

    @property
    def texts(self) -> list[str]:
        return list(self._numbers)


def create_sets(db: Database, tres: list[str], node_lists: list[str]) -> pa.Array:
    """Creates the relations of the distinct strings, and returns each TRES string's map."""
    maps = _create_tres_tables(db, tres)
    create_node_lists(db, node_lists)
    db.build("tres_sets", "set_differences", "node_sets")
    return maps


def create_node_lists(db: Database, texts: list[str]) -> None:
    """Wide jobs' lists are long and nearly all distinct. So they stay text, and SQL spells out those that it needs."""
    db.execute("create or replace table node_lists (node_set integer, text varchar)")
    for first in range(0, len(texts), _LISTS_INSERTED_AT_ONCE):
        lists = pa.array(texts[first : first + _LISTS_INSERTED_AT_ONCE], pa.large_string())
        is_nested = pc.match_substring_regex(lists, SEVERAL_BRACKETS)
        flat = pa.array([with_single_brackets(text) for text in lists.filter(is_nested).to_pylist()], lists.type)
        numbers = np.arange(first, first + len(lists), dtype=np.int32)
        db.insert("node_lists", pa.table({"node_set": numbers, "text": pc.replace_with_mask(lists, is_nested, flat)}))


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
    keys = pc.dictionary_encode(distinct["tres"].combine_chunks()).indices.fill_null(-1).to_numpy()[codes]
    sets, codes, keys = sets[keys >= 0], codes[keys >= 0], keys[keys >= 0]
    _, first, times = np.unique(sets * (len(parsed) + 1) + keys, return_index=True, return_counts=True)
    # In the order of the names, so that equal counts make equal maps.
    ranks = pc.rank(distinct["tres"], tiebreaker="dense").to_numpy()
    order = np.lexsort((ranks[codes[first]], sets[first]))
    first, times = first[order], times[order]

    entries = distinct.take(codes[first]).combine_chunks().rename_columns({"amount": "count"})
    entries = entries.append_column("set_id", pa.array(sets[first], pa.int32())).append_column("times", pa.array(times))
    db.create("tres_entries", entries)
    db.create("tres_texts", pa.table({"set_id": pa.array(np.arange(len(texts)), pa.int32()), "text": strings}))
    offsets = pa.array(np.searchsorted(sets[first], np.arange(len(texts) + 1)), pa.int32())
    names, counts = (entries[column].combine_chunks() for column in ("spelling", "count"))
    return pa.MapArray.from_arrays(offsets, names, counts, mask=pc.equal(strings, ""))
