"""Stages only the days of a table that an audit has changed."""

from tresaudit import schema
from tresaudit.store.transaction import Transaction
from tresaudit.workspace import Database

_ROWS_FETCHED_AT_ONCE = 50_000


def save_changed_days(db: Database, transaction: Transaction, table: str, before: str, after: str) -> None:
    """Writes the days of a table on which the rows `before` and `after` differ."""
    digest = (
        "select day_of(submit_time) as day, count(*) as size, sum(hash(*columns(*))) as content from {} group by day"
    )
    changed = db.rows(
        f"""select day, coalesce(after.size, 0) as size
        from ({digest.format(before)}) before full join ({digest.format(after)}) after using (day)
        where before.content is distinct from after.content order by day"""
    )
    days, size = [], 0
    for day in changed:
        days.append(day["day"])
        size += day["size"]
        if size >= _ROWS_FETCHED_AT_ONCE or day is changed[-1]:
            _save_days(db, transaction, table, after, days)
            days, size = [], 0


def _save_days(db: Database, transaction: Transaction, table: str, source: str, days: list[str]) -> None:
    rows = db.table(
        f"""select *, day_of(submit_time) as day from {source}
        where day in (select unnest($days::varchar[]))
        order by day, submit_time, run_id, {", ".join(schema.STORED[table].key)}""",
        days=days,
    )
    of_rows = rows["day"].to_numpy()
    for day in days:
        first, last = of_rows.searchsorted(day), of_rows.searchsorted(day, "right")
        transaction.put(table, day, rows[first:last].drop_columns("day").cast(schema.TABLES[table]))
