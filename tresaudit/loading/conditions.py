"""A selection as SQL."""

from datetime import datetime

from tresaudit.common.text import literal
from tresaudit.sources.selection import Selection


def period_sql(start: datetime | None, end: datetime | None) -> str:
    """A condition on a row of jobs or steps."""
    conditions = ["true"]
    if start:
        first = f"{literal(start.isoformat())}::timestamptz"
        conditions.append(f"(end_time is null or end_time > {first} or coalesce(start_time, end_time) >= {first})")
    if end:
        last = f"{literal(end.isoformat())}::timestamptz"
        conditions.append(f"coalesce(submit_time, start_time, end_time, '-infinity') < {last}")
    return " and ".join(conditions)


def filters_sql(selection: Selection) -> str:
    """A condition on a row of jobs or steps: all of the selection but its period."""
    filters = {
        "[job_id, job_number(job_id), job_id_raw::varchar]": selection.jobs,
        "[lower(cluster)]": selection.clusters,
        '["user"]': selection.users,
        "[lower(account)]": tuple(map(str.lower, selection.accounts)),
        """string_split("partition", ',')""": selection.partitions,
    }
    tests = [f"list_has_any({own}, [{', '.join(map(literal, wanted))}])" for own, wanted in filters.items() if wanted]
    return " and ".join(tests) or "true"
