"""A table's rows as a Parquet file. A column of texts may be given as an Arrow dictionary, and the file is the same."""

import json
from collections.abc import Iterator
from functools import cache

import pyarrow as pa

from tresaudit import schema
from tresaudit.schema.declaring import CODED_TEXT, TEXT
from tresaudit.store.manifest import FORMAT

_PANDAS_TYPES = {pa.uint64(): "UInt64", pa.int64(): "Int64", pa.bool_(): "boolean"}


def write_rows(file: pa.NativeFile, table: str, rows: pa.Table) -> None:
    from pyarrow import parquet

    with parquet.ParquetWriter(
        file,
        rows.schema,
        compression="zstd",
        write_batch_size=1 << 16,
        use_dictionary=list(_repetitive_leaves(table)),
        write_statistics=[name for name in rows.schema.names if name.endswith(("_time", "_id", "_raw"))],
        write_page_checksum=True,
        store_schema=False,  # It would make readers return dictionaries too.
    ) as writer:
        writer.write_table(rows)
        writer.add_key_value_metadata(_metadata(table))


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
