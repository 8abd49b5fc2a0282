"""A selection as SQL."""

from dataclasses import replace
from datetime import datetime

from tresaudit.common.text import literal
from tresaudit.sources.selection import Selection

_FIRST_KNOWN_S = """coalesce(epoch(submit_time), epoch(start_time),
    epoch(end_time) - coalesce(elapsed_s, 0) - coalesce(suspended_s, 0), '-infinity')"""


def period_sql(start: datetime | None, end: datetime | None) -> str:
    """A condition on a row of jobs or steps."""
    conditions = ["true"]
    if start:
        first = f"{literal(start.isoformat())}::timestamptz"
        conditions.append(f"(end_time is null or end_time > {first} or coalesce(start_time, end_time) >= {first})")
    if end:
        last = f"{literal(end.isoformat())}::timestamptz"
        conditions.append(f"{_FIRST_KNOWN_S} < epoch({last})")
    return " and ".join(conditions)


def happened_sql(start: datetime | None, end: datetime | None) -> str:
    """A condition on a finding. One without a time of its own happened when it was first seen."""
    bounds = ((test, literal(bound.isoformat())) for test, bound in ((">=", start), ("<", end)) if bound)
    return " and ".join(f"coalesce(occurred_at, first_seen) {test} {bound}" for test, bound in bounds) or "true"


def filters_sql(selection: Selection) -> str:
    """A condition on a row of jobs: all of the selection but its period. Without `qos`, it suits steps too."""
    filters = {
        "(job_number(job_id) in ({0}) or job_id in ({0}) or job_id_raw::varchar in ({0}))": selection.jobs,
        "lower(cluster) in ({0})": selection.clusters,
        '"user" in ({0})': selection.users,
        "lower(qos) in ({0})": tuple(map(str.lower, selection.qos)),
        """list_has_any(string_split("partition", ','), [{0}])""": selection.partitions,
    }
    tests = [test.format(", ".join(map(literal, wanted))) for test, wanted in filters.items() if wanted]
    return " and ".join([*tests, *([_accounts_sql(selection)] if selection.accounts else [])]) or "true"


def billed_sql(selection: Selection) -> str:
    """The same for a line of a bill, which stays under the parent with which it was billed."""
    tests = [filters_sql(replace(selection, accounts=()))]
    if accounts := ", ".join(literal(account.lower()) for account in selection.accounts):
        own = "string_split(account_path, ',')" if selection.with_sub_accounts else "[account]"
        tests.append(f"list_has_any({own}, [{accounts}])")
    return " and ".join(tests)


def _accounts_sql(selection: Selection) -> str:
    """A run belongs to the tree in which it was submitted."""
    by_condition = {"true": [account.lower() for account in selection.accounts]}
    for cluster, account, since, until in selection.sub_accounts:
        first, last = (f"{literal(time.isoformat())}::timestamptz" for time in (since, until))
        submitted = "coalesce(submit_time, now())"
        in_cluster = f" and coalesce(lower(cluster) = {literal(cluster)}, true)" if cluster else ""
        by_condition.setdefault(f"{submitted} >= {first} and {submitted} < {last}{in_cluster}", []).append(account)
    tests = (f"lower(account) in ({', '.join(map(literal, names))}) and {when}" for when, names in by_condition.items())
    return f"({' or '.join(tests)})"
