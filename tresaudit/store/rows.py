"""A table's rows as a Parquet file. A column of texts may be given as an Arrow dictionary, and the file is the same."""

import json
from collections.abc import Iterator
from functools import cache
from typing import Any

import pyarrow as pa

from tresaudit import schema
from tresaudit.schema.declaring import CODED_TEXT, TEXT, TIME
from tresaudit.store.manifest import FORMAT

_PANDAS_TYPES = {pa.uint64(): "UInt64", pa.int64(): "Int64", pa.bool_(): "boolean"}
_LOOKED_UP_BY = ("run_id", "job_id", "job_id_raw")


def as_parquet(table: str, rows: pa.Table) -> bytes:
    from pyarrow import parquet

    file = pa.BufferOutputStream()
    with parquet.ParquetWriter(
        file,
        rows.schema,
        **_encodings(table),
        write_batch_size=1 << 16,
        write_page_checksum=True,
        store_schema=False,  # It would make readers return dictionaries too.
    ) as writer:
        writer.write_table(rows)
        writer.add_key_value_metadata(_metadata(table))
    return bytes(file.getvalue())


@cache
def _encodings(table: str) -> dict[str, Any]:
    columns = schema.STORED[table].columns
    # Nights rewrite findings, and their hashes are slow to compress.
    but_for_hashes = {c.name: "none" if c.name == "finding_id" else "zstd" for c in columns}
    return {
        "compression": but_for_hashes if table == "findings" else "zstd",
        "use_dictionary": list(_repetitive_leaves(table)),
        # A day's times lie close together.
        "column_encoding": {c.name: "DELTA_BINARY_PACKED" for c in columns if c.type == TIME and c.nearly_unique},
        "write_statistics": [c.name for c in columns if c.name.endswith("_time") or c.name in _LOOKED_UP_BY],
    }


@cache
def with_dictionaries(table: str) -> pa.Schema:
    """The table's columns, in the form that is quickest to read and write again."""
    repetitive, columns = set(_repetitive_leaves(table)), schema.TABLES[table]
    return pa.schema(c.with_type(CODED_TEXT) if c.type == TEXT and c.name in repetitive else c for c in columns)


def _repetitive_leaves(table: str) -> Iterator[str]:
    for column in schema.STORED[table].columns:
        if pa.types.is_map(column.type):
            yield from (f"{column.name}.key_value.{leaf}" for leaf in ("key", "value"))
        elif not column.nearly_unique:
            yield column.name


@cache
def _metadata(table: str) -> dict[str, str]:
    """Without pandas' own notes it reads integers with nulls as floats, which loses the digits of a db_index."""
    columns = [
        {"name": c.name, "field_name": c.name, "pandas_type": kind.lower(), "numpy_type": kind, "metadata": None}
        for c in schema.TABLES[table]
        if (kind := _PANDAS_TYPES.get(c.type))
    ]
    pandas = {"index_columns": [], "column_indexes": [], "columns": columns}
    return {"pandas": json.dumps(pandas), "tresaudit_format": str(FORMAT)}
