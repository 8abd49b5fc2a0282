"""The [[expect]] tables, and the runs that each selects."""

from collections.abc import Sequence

import pyarrow as pa

from tresaudit.site.expectations import Expectation
from tresaudit.sources.selection import Selection
from tresaudit.workspace import Database, Supply

EXPECTATIONS = Supply(
    {
        "expectations": "An [[expect]] table. It `is_narrowed` if a live source was asked for only some jobs.",
        "expected_counts": "A count that an expectation gives for a job or a step.",
        "expected_runs": "A run that an expectation selects.",
    },
    reads=("runs",),
)
_EXPECTATION = pa.schema(
    {"expectation": "int32", "label": "string", "step_count": "int64", "job_count": "int64", "is_narrowed": "bool"}
)
_COUNT = pa.schema({"expectation": "int32", "tres": "string", "side": "string", "step": "string", "count": "int64"})


def create(db: Database, expectations: Sequence[Expectation], selection: Selection, is_live: bool) -> None:
    is_narrowed = is_live and selection.is_narrowed
    rows = [(n, each.label, each.step_count, each.job_count, is_narrowed) for n, each in enumerate(expectations)]
    db.create_from_rows("expectations", _EXPECTATION, rows)
    counts = [(number, each.tres_name, *count) for number, each in enumerate(expectations) for count in each.counts()]
    db.create_from_rows("expected_counts", _COUNT, counts)
    db.execute("create table expected_runs (expectation integer, run bigint)")
    for number, each in enumerate(expectations):
        db.execute(f"insert into expected_runs select {number}, run from runs where was_read and {each.sql()}")
