"""The working tables of runs and steps, and their merge, as the schema declares them."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pyarrow as pa

from tresaudit.schema.declaring import Merge, Origin, Table
from tresaudit.schema.tables import JOBS, STEPS
from tresaudit.workspace import Database

STEP_IDENTITY = ["cluster", "job_id", "job_id_raw", "db_index", "account"]
"""What a step's own row says about its job."""


def held(table: Table) -> list[str]:
    """The declared columns that a working table holds as they are."""
    return table.names(Origin.SOURCE, Origin.LOAD)


def create_tables(db: Database) -> None:
    for table in JOBS, STEPS:
        db.create_empty(f"declared_{table.name}", pa.schema(map(table.arrow.field, held(table))))
    db.run("load/tables", step_identity=STEP_IDENTITY)


def drop_unchanged(db: Database) -> None:
    # Whether `cpus` counts depends on AllocTRES, and a node list is compared by its number.
    jobs, steps = ([n for n in table.names(Origin.SOURCE) if n not in ("cpus", "node_list")] for table in (JOBS, STEPS))
    db.run("load/unchanged", job_content=jobs, step_content=steps)


def merge_repeats(db: Database, latest_credible: datetime, zone: ZoneInfo) -> None:
    """Makes one row of the observations of each run and step."""
    db.run("load/merge/second_hour", zone=zone.key)
    db.run("load/merge/observations", latest_credible=latest_credible)
    db.run("load/merge/times")
    db.run("load/merge/tres")
    db.run("load/merge/rewritten")
    db.run(
        "load/merge/rows",
        latest_of_job=_merged_by(JOBS, Merge.LATEST),
        timed_of_job=_merged_by(JOBS, Merge.WITH_ITS_TIMES),
        latest_of_step=_merged_by(STEPS, Merge.LATEST),
        timed_of_step=_merged_by(STEPS, Merge.WITH_ITS_TIMES),
    )


def _merged_by(table: Table, rule: Merge) -> list[str]:
    by_rule = table.names(rule)
    return [name for name in held(table) if name in by_rule]
