"""The tables that tables.py declares, as Arrow schemas."""

from collections.abc import Mapping

import pyarrow as pa

from tresaudit.schema import tables
from tresaudit.schema.declaring import CODED_TEXT, COUNT, Origin
from tresaudit.schema.declaring import TIME as TIME
from tresaudit.schema.tables import STORED as STORED

TABLES = {name: table.arrow for name, table in STORED.items()}
JOBS, STEPS, FINDINGS, AUDITS = (TABLES[name] for name in ("jobs", "steps", "findings", "audits"))
CORRECTIONS, REPAIRS, RELEASES = TABLES["corrections"], TABLES["repairs"], TABLES["releases"]

# What every source yields: jobs and steps in one stream, in listing order. A job has a null `step`, and a step has its
# name in `job_name`.
RECORD = pa.schema(
    {"line": COUNT}
    | {
        column.name: CODED_TEXT if column.origin is Origin.TRES_TEXT else column.type
        for column in (*tables.JOBS.columns, *tables.STEPS.columns)
        if column.origin in (Origin.SOURCE, Origin.TRES_TEXT) and column.name != "step_name"
    }
)

ERASED = "(erased)"
SEVERITIES = ("error", "warning", "info")


def records(columns: Mapping[str, pa.Array]) -> pa.RecordBatch:
    """A batch in the RECORD schema, with nulls for the columns that are not given."""
    size = len(columns["line"])
    nulls = {kind: pa.nulls(size, kind) for kind in {f.type for f in RECORD if f.name not in columns}}
    arrays = [columns[f.name].cast(f.type) if f.name in columns else nulls[f.type] for f in RECORD]
    return pa.record_batch(arrays, schema=RECORD)
