"""The tables as queries, reports and the API see them: clipped to the period, and perhaps anonymized."""

from collections.abc import Mapping
from datetime import datetime
from functools import partial

from tresaudit.common.text import literal
from tresaudit.loading.conditions import billed_sql
from tresaudit.loading.request import Request
from tresaudit.loading.site_tables import SiteTables
from tresaudit.outputs.anonymize import create_pseudonyms, pseudonym_columns
from tresaudit.schema.bills import CLOSED, CLOSED_CHARGES
from tresaudit.schema.declaring import Table
from tresaudit.sources.sacctmgr import KINDS
from tresaudit.sources.selection import Selection
from tresaudit.store import Store
from tresaudit.workspace import Database
from tresaudit.workspace.models import Supply


def set_period(db: Database, request: Request, start: datetime | None, end: datetime | None) -> None:
    """The period to which `usage` clips, how much of it has passed, and the zone of its days."""
    db.set_period(start, end)
    db.set(f"set variable passed_until = {literal(request.passed_until.isoformat())}::timestamptz")
    db.set(f"set TimeZone = {literal(request.zone.key)}")


def present(
    db: Database,
    sources: Mapping[str, str],
    request: Request,
    selection: Selection,
    store: Store | None,
    anonymize: bool,
) -> None:
    set_period(db, request, selection.start, selection.end)
    if anonymize:
        create_pseudonyms(db, store, request.config.checks)
    for table, rows in sources.items():
        create_public_view(db, table, table, rows, anonymize)


def offer_site_tables(db: Database, site: SiteTables, anonymize: bool) -> None:
    def create(name: str) -> None:
        db.create(f"known_{name}", site.table(name))
        create_public_view(db, name, name, f"from known_{name}", anonymize)

    for name, kind in KINDS.items():
        db.models.register(Supply({name: kind.table.row}), partial(create, name))


def offer_closed_tables(db: Database, store: Store | None, selection: Selection, anonymize: bool) -> None:
    """A closed period is selected if it starts within the period."""

    def create(table: Table) -> None:
        db.create_empty(f"no_{table.name}", table.arrow)
        tests = [billed_sql(selection) if table is CLOSED_CHARGES else "true"]
        for bound, test in (selection.start, ">="), (selection.end, "<"):
            tests += [f"period_start {test} {literal(bound.isoformat())}"] if bound else []
        rows = store.scan(db, table.name) if store else f"no_{table.name}"
        create_public_view(db, table.name, table.name, f"from {rows} where {' and '.join(tests)}", anonymize)

    for table in CLOSED:
        db.models.register(Supply({table.name: table.row}), partial(create, table))


def create_public_view(db: Database, name: str, table: str, rows: str, anonymize: bool) -> None:
    replaced = ", ".join(pseudonym_columns(table)) if anonymize else ""
    db.create_view(name, f"select * {replaced and f'replace ({replaced})'} from ({rows})")
