"""A misspelt name, or a column that an export lacked, selects nothing, which would look like a quiet day."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

from tresaudit.common import resources
from tresaudit.common.text import counted, shortened
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.loading.conditions import filters_sql, period_sql
from tresaudit.sources.selection import Selection
from tresaudit.workspace import Database


class _Filter(NamedTuple):
    option: str
    needs: str
    column: str


def _filters_used(selection: Selection, by_node: bool) -> list[_Filter]:
    used = {
        _Filter("-M", "Cluster column, or --cluster-name", "cluster"): selection.clusters,
        _Filter("-u", "User column", """if(erased, '', "user")"""): selection.users,
        _Filter("-A", "Account column", "account"): selection.accounts,
        _Filter("-r", "Partition column", '"partition"'): selection.partitions,
        _Filter("--qos", "QOS column", "qos"): selection.qos,
        _Filter("--include or --exclude", "NodeList column", "node_list"): by_node,
    }
    return [each for each, is_used in used.items() if is_used]


def require_columns(db: Database, selection: Selection, by_node: bool) -> None:
    """Of the files that have just been read."""
    filters = _filters_used(selection, by_node)
    if selection.start or selection.end:
        filters.append(_Filter("-S or -E", "times", "coalesce(submit_time, start_time, end_time)"))
    for option, needs, column in filters:
        if db.value(f"select count(*) > 0 and count({column}) = 0 from job_rows"):
            raise TresauditError(f"{option} cannot select from records that have no {needs}")


def warn_of_missing_columns(db: Database, selection: Selection, by_node: bool, jobs: str) -> None:
    """`jobs` are not yet filtered."""
    may_be_wanted = f"({period_sql(selection.start, selection.end)} and {filters_sql(selection)}) is not false"
    for option, needs, column in _filters_used(selection, by_node):
        exported = f"select *, {column} is not null as has_value, {may_be_wanted} as may_be_wanted from {jobs}"
        if passed_over := db.value(f"with exported_jobs as ({exported}) from ({resources.sql('load/passed_over')})"):
            message = f"{option} passes over {counted(passed_over, 'job')} from an export with no {needs}"
            warnings.warn(message, RowsMissing, stacklevel=1)


def warn_of_names_without_jobs(db: Database, selection: Selection, jobs: Callable[[], str], which: str) -> None:
    """A misspelt name would look like one that ran nothing. `jobs` gives SQL to put after FROM."""
    if selection.jobs:  # The other jobs may not have been read.
        of_those = f"from {jobs()} where {filters_sql(Selection(jobs=selection.jobs))}"
        ids = f"select unnest([job_id, job_number(job_id), job_id_raw::varchar]) {of_those}"
        held = set(db.column(f"{ids} intersect select unnest($wanted::varchar[])", wanted=list(selection.jobs)))
        if unknown := ", ".join(job for job in selection.jobs if job not in held):
            warnings.warn(f"no job {which} has the id {shortened(unknown, 200)}", stacklevel=1)
        return
    tests = {f"cluster {shortened(name)!r}": Selection(clusters=(name,)) for name in selection.clusters}
    tests |= {f"user {shortened(name)!r}": Selection(users=(name,)) for name in selection.users}
    tests |= {f"partition {shortened(name)!r}": Selection(partitions=(name,)) for name in selection.partitions}
    tests |= {f"QOS {shortened(name)!r}": Selection(qos=(name,)) for name in selection.qos}
    if tests:
        has_each = ", ".join(f"bool_or({filters_sql(each)})" for each in tests.values())
        found = db.value(f"select [{has_each}] from {jobs()}")
        if lacking := [name for name, is_found in zip(tests, found, strict=True) if not is_found]:
            warnings.warn(f"no job {which} has the {', or the '.join(lacking)}", stacklevel=1)
