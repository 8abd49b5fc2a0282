"""The [[expect]] tables, and the runs that each selects."""

import pyarrow as pa

from tresaudit.checks.needs import Need
from tresaudit.loading.load import Loaded
from tresaudit.site.expectations import read_expectations

NEEDS = {"expectations": Need("exists (from expectations)", "no counts are expected; give --expect", of_jobs=False)}

_EXPECTATION = pa.schema({"expectation": "int32", "label": "string", "step_count": "int64", "job_count": "int64"})
_COUNT = pa.schema({"expectation": "int32", "tres": "string", "side": "string", "step": "string", "count": "int64"})


def load(loaded: Loaded) -> None:
    db, path = loaded.db, loaded.request.inputs.expect
    expectations = [*loaded.request.config.expect, *(read_expectations(path) if path else ())]
    rows = [(number, each.label, each.step_count, each.job_count) for number, each in enumerate(expectations)]
    db.create_from_rows("expectations", _EXPECTATION, rows)
    counts = [(number, each.tres_name, *count) for number, each in enumerate(expectations) for count in each.counts()]
    db.create_from_rows("expected_counts", _COUNT, counts)
    db.execute("create table expected_runs (expectation integer, run bigint)")
    for number, each in enumerate(expectations):
        db.execute(f"insert into expected_runs select {number}, run from runs where was_read and {each.sql()}")
    # A live source does not read what is not selected, so too few jobs would be the selection's doing.
    selection = loaded.selection
    is_narrowed = bool(
        loaded.windows and (selection.is_filtered or selection.clusters or selection.start or selection.end)
    )
    db.execute("create table expectation_facts as select $is_narrowed as is_narrowed", is_narrowed=is_narrowed)
