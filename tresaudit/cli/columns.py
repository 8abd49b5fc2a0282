"""Whole columns as CSV or JSON, without Python for each row.

`spelling` says how a value is written. Arrow here writes the values whose spelling is plain, and leaves the others
to those functions: control characters, formulas, exponents, far years and rare types.
"""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from tresaudit.cli.spelling import FORMULA_STARTS, as_text, csv_cell, to_json

TEXT = pa.large_string()
_PRINTABLE = bytes(range(ord(" "), ord("~") + 1))
# Python writes no exponent from here up, and Arrow none below there.
_LEAST_PLAIN_FLOAT, _FLOAT_WITH_EXPONENT = 1e-4, 1e10
_PLAIN_YEARS = 1900, 9998


def csv_lines(batch: pa.RecordBatch) -> str:
    cells = [_csv_cells(column) for column in batch.columns]
    if len(cells) == 1:  # An empty line would be no row.
        cells = [pc.if_else(pc.equal(cells[0], ""), _scalar('""'), cells[0])]
    return _whole(pc.binary_join_element_wise(*cells[:-1], _joined(cells[-1], "\n"), _scalar(",")))


def json_objects(batch: pa.RecordBatch) -> str:
    """One on each line, with commas between."""
    parts, constant = [], "{"
    for place, (name, values) in enumerate(zip(batch.schema.names, batch.columns, strict=True)):
        constant += f"{', ' if place else ''}{to_json(name)}: "
        if place and values.null_count == len(values):  # Many columns are empty, and each part costs a copy a row.
            constant += "null"
        else:
            parts += [constant, _json(values)]
            constant = ""
    return _whole(_joined(*parts, constant + "},\n"), without=len(",\n"))


def _csv_cells(values: pa.Array) -> pa.Array:
    if _is_number(values.type):
        return _texts(values)
    if pa.types.is_union(values.type):  # Only some of its values may be numbers.
        return _quoted(pa.array(map(csv_cell, values.to_pylist(maps_as_pydicts="lossy")), TEXT))
    return _quoted(_made_inert(_texts(values)))


def _made_inert(texts: pa.Array) -> pa.Array:
    used = _bytes_of(texts)
    if used.translate(None, _PRINTABLE):
        texts = _replaced(texts, pc.invert(pc.ascii_is_printable(texts)), texts, csv_cell)
    # A text that csv_cell has marked starts with its quote, and is not marked again.
    starts = pc.utf8_slice_codeunits(pc.ascii_ltrim(texts, " ") if b" " in used else texts, 0, 1)
    return _replaced(texts, pc.is_in(starts, pa.array(FORMULA_STARTS, TEXT)), texts, csv_cell)


def _quoted(texts: pa.Array) -> pa.Array:
    used = _bytes_of(texts)
    if b'"' in used:
        texts = pc.replace_substring(texts, '"', '""')
    if special := [mark for mark in ',"\n' if mark.encode() in used]:
        texts = pc.if_else(pc.match_substring_regex(texts, f"[{''.join(special)}]"), _joined('"', texts, '"'), texts)
    return texts


def _texts(values: pa.Array) -> pa.Array:
    """As `as_text`."""
    if values.null_count == len(values):
        return pa.repeat(_scalar(""), len(values))
    if _is_text(values.type):
        plain = values.cast(TEXT)
    elif pa.types.is_list(values.type) or _is_keyed_by_text(values.type):
        keys, items = _entries(values)
        plain = _regrouped(values, _texts(items) if keys is None else _joined(_texts(keys), "=", _texts(items)), ",")
    else:
        plain = _plain_scalars(values)
    return _completed(plain, values, as_text)


def _json(values: pa.Array) -> pa.Array:
    """As `to_json`."""
    if values.null_count == len(values):
        return pa.repeat(_scalar("null"), len(values))
    if _is_text(values.type):
        plain = _json_strings(values.cast(TEXT))
    elif pa.types.is_list(values.type):
        plain = _joined("[", _regrouped(values, _json(_entries(values)[1]), ", "), "]")
    elif _is_keyed_by_text(values.type):
        keys, items = _entries(values)
        plain = _joined("{", _regrouped(values, _joined(_json(keys), ": ", _json(items)), ", "), "}")
    elif pa.types.is_timestamp(values.type) or pa.types.is_date(values.type):
        plain = _joined('"', _plain_scalars(values), '"')
    else:
        plain = _plain_scalars(values)
    return _completed(plain, values, to_json)


def _json_strings(texts: pa.Array) -> pa.Array:
    used, escaped = _bytes_of(texts), texts
    for mark in "\\", '"':
        escaped = pc.replace_substring(escaped, mark, "\\" + mark) if mark.encode() in used else escaped
    quoted = _joined('"', escaped, '"')
    if used.translate(None, _PRINTABLE):
        return _replaced(quoted, pc.invert(pc.ascii_is_printable(texts)), texts, to_json)
    return quoted


def _plain_scalars(values: pa.Array) -> pa.Array:
    """Null where the spelling is not plain."""
    kind = values.type
    if pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        return values.cast(TEXT)
    if pa.types.is_floating(kind):
        return _floats(values.cast(pa.float64()), whole_ending=".0")
    if pa.types.is_decimal(kind):
        texts = values.cast(TEXT)
        return _decimals(texts) if kind.scale else texts
    if kind == pa.duration("us"):
        microseconds = values.cast(pa.int64()).cast(pa.float64(), safe=False)
        seconds = pc.divide(_where(pc.less(pc.abs(microseconds), 2.0**53), microseconds), 1e6)
        return _floats(seconds, whole_ending="")
    if pa.types.is_date32(kind):
        return _of_plain_years(values).cast(TEXT)
    if pa.types.is_timestamp(kind) and kind.unit != "ns":
        return _times(_of_plain_years(values.cast(pa.timestamp(kind.unit))), "Z" if kind.tz else "")
    return pa.nulls(len(values), TEXT)


def _floats(values: pa.Array, whole_ending: str) -> pa.Array:
    size = pc.abs(values)
    is_plain = pc.and_(pc.greater_equal(size, _LEAST_PLAIN_FLOAT), pc.less(size, _FLOAT_WITH_EXPONENT))
    texts = _where(pc.or_(is_plain, pc.equal(size, 0.0)), values).cast(TEXT)
    return _joined(texts, pc.if_else(pc.equal(pc.floor(values), values), _scalar(whole_ending), _scalar("")))


def _decimals(texts: pa.Array) -> pa.Array:
    """A whole one as an integer, and any other as the nearest float."""
    texts = _where(pc.invert(pc.match_substring(texts, "E")), texts)
    trimmed = pc.ascii_rtrim(texts, "0")
    return pc.if_else(pc.ends_with(trimmed, "."), pc.ascii_rtrim(trimmed, "."), _floats(texts.cast(pa.float64()), ".0"))


def _of_plain_years(values: pa.Array) -> pa.Array:
    first, last = (pa.scalar(f"{year}-01-01").cast(values.type) for year in _PLAIN_YEARS)
    return _where(pc.and_(pc.greater_equal(values, first), pc.less(values, last)), values)


def _times(utc: pa.Array, zone: str) -> pa.Array:
    seconds = utc.cast(pa.timestamp("s"), safe=False)
    texts, is_whole = seconds.cast(TEXT), pc.equal(seconds, utc)
    if is_whole.false_count:
        texts = pc.if_else(is_whole, texts, utc.cast(pa.timestamp("us")).cast(TEXT))
    return _joined(pc.binary_replace_slice(texts, len("2025-01-01"), len("2025-01-01T"), "T"), zone)


def _entries(values: pa.Array) -> tuple[pa.Array | None, pa.Array]:
    """The keys, if they are maps, and the items of all rows."""
    first, last = values.offsets[0].as_py(), values.offsets[-1].as_py()
    entries = values.values[first:last]
    return (entries.field(0), entries.field(1)) if pa.types.is_map(values.type) else (None, entries)


def _regrouped(values: pa.Array, entries: pa.Array, separator: str) -> pa.Array:
    offsets = pc.subtract(values.offsets, values.offsets[0])
    return pc.binary_join(pa.ListArray.from_arrays(offsets, entries, mask=values.is_null()), _scalar(separator))


def _completed(plain: pa.Array, values: pa.Array, spell: Callable[[Any], str]) -> pa.Array:
    if plain.null_count > values.null_count:
        plain = _replaced(plain, pc.and_(plain.is_null(), values.is_valid()), values, spell)
    return plain.fill_null(spell(None))


def _replaced(texts: pa.Array, mask: pa.Array, values: pa.Array, spell: Callable[[Any], str]) -> pa.Array:
    """The texts, with Python's spelling of the values where the mask is true. Equal strings are spelt once."""
    if not mask.true_count:
        return texts
    chosen = values.filter(mask)
    coded = chosen.dictionary_encode() if chosen.type == TEXT else None
    distinct = chosen if coded is None else coded.dictionary
    spelt = pa.array([spell(value) for value in distinct.to_pylist(maps_as_pydicts="lossy")], TEXT)
    return pc.replace_with_mask(texts, mask.fill_null(False), spelt if coded is None else spelt.take(coded.indices))


def _is_text(kind: pa.DataType) -> bool:
    return kind in (pa.string(), TEXT)


def _is_keyed_by_text(kind: pa.DataType) -> bool:
    return pa.types.is_map(kind) and _is_text(kind.key_type)


def _is_number(kind: pa.DataType) -> bool:
    tests = pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_duration
    return any(test(kind) for test in tests)


def _bytes_of(texts: pa.Array) -> bytes:
    """At least those of the texts. One look at them all spares most columns a look at each value."""
    data = texts.buffers()[2]
    return bytes(data.to_pybytes()) if data else b""


def _where(mask: pa.Array, values: pa.Array) -> pa.Array:
    return pc.if_else(mask, values, pa.scalar(None, values.type)) if mask.false_count else values


def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, TEXT)


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*(_scalar(x) if isinstance(x, str) else x for x in parts), _scalar(""))


def _whole(lines: pa.Array, without: int = 0) -> str:
    """Lines that were just joined lie one after another in their buffer."""
    return str(memoryview(lines.buffers()[2])[: pc.sum(pc.binary_length(lines)).as_py() - without], "utf-8")
