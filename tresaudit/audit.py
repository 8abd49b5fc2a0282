"""An audit: read, merge with the store, check, commit."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pyarrow as pa

from tresaudit import resources, schema
from tresaudit.checks import life
from tresaudit.checks.catalogue import load_catalogue
from tresaudit.checks.evidence import keep_evidence
from tresaudit.checks.runner import run_checks
from tresaudit.errors import TresauditError
from tresaudit.loading.load import Loaded, create_views, load
from tresaudit.loading.positions import move_positions
from tresaudit.loading.request import Request
from tresaudit.loading.saving import saving_records
from tresaudit.results import CheckResult, Summary
from tresaudit.sources.listing import Listing
from tresaudit.store import UNKNOWN_DAY, Transaction, writing
from tresaudit.text import counted, literal
from tresaudit.version import __version__
from tresaudit.workspace import Database

FINDINGS_ORDER = """order by gravity_of(severity), cause,
    try_cast(job_number(job_id) as bigint), job_id, submit_time, step nulls first, check_id, tres, rule"""


@dataclass(frozen=True)
class Audit:
    """The database's `jobs`, `steps` and `findings` are this audit's. `every_finding` has the store's too."""

    loaded: Loaded
    summary: Summary
    checks: list[CheckResult]
    transaction: Transaction | None
    """Committed, and still holding the store's lock."""

    @property
    def db(self) -> Database:
        return self.loaded.db

    def findings(self, table: str = "findings") -> Iterator[dict[str, Any]]:
        return self.db.stream(f"from {table} {FINDINGS_ORDER}")

    @contextmanager
    def telling(self, at_least: str) -> Iterator[int]:
        """Yields how many findings no digest has told, which the view `untold` holds.

        They count as told only once the block is through, so that a run that dies first leaves them to the next.
        """
        told = self.transaction.store.manifest.told_through if self.transaction else {}
        severities = schema.SEVERITIES[: schema.SEVERITIES.index(at_least) + 1]
        is_untold = " or ".join(f"severity = '{name}' and raised_in > {told.get(name, 0)}" for name in severities)
        disabled = ", ".join(map(literal, ["", *self.loaded.request.config.checks.disable]))
        self.db.execute(
            f"""create view untold as from every_finding
            where status in ('new', 'known') and check_id not in ({disabled}) and ({is_untold})"""
        )
        count = self.db.value("select count(*) from untold")
        yield count
        if count and self.transaction:
            told.update(dict.fromkeys(severities, self.transaction.store.manifest.audits))
            self.transaction.commit()

    def has_findings(self, at_least: str) -> bool:
        counts = self.summary.errors, self.summary.warnings, self.summary.infos
        return any(counts[: schema.SEVERITIES.index(at_least) + 1])


@contextmanager
def auditing(
    request: Request, store: Path | None = None, listings: list[Listing] | None = None, run_the_checks: bool = True
) -> Iterator[Audit]:
    """Audits the request's source, unless the listings are given."""
    catalogue = load_catalogue(request.config.checks)
    for waiver in request.config.waiver:
        waiver.require_check_among(catalogue)
    with ExitStack() as stack:
        db = stack.enter_context(Database(request.limits))
        transaction = stack.enter_context(writing(store)) if store else None
        loaded = load(db, request, transaction.store if transaction else None, listings, ask_controller=run_the_checks)
        _refuse_nothing(loaded)
        with saving_records(loaded, transaction) if transaction else nullcontext():
            checks = run_checks(loaded, catalogue if run_the_checks else {})
        create_views(db, only_selected=True)
        db.execute(f"create view audit_findings as select {life.COLUMNS} from all_findings where in_this_audit")
        db.execute("create or replace view findings as from audit_findings")
        db.execute(f"create view every_finding as select {life.COLUMNS} from all_findings")
        db.run("views/derived")
        summary = _summarize(loaded)
        db.create("this_audit", _audit_row(loaded, summary))
        if transaction:
            _commit(loaded, summary, checks, transaction)
        yield Audit(loaded, summary, checks, transaction)


def _refuse_nothing(loaded: Loaded) -> None:
    """No rows read is never "all clear". For a live period or a store with a history it is a finding instead."""
    if loaded.rows_read:
        return
    if loaded.windows and loaded.selection.jobs:
        hidden = next((f"; {listing.hidden}" for listing in loaded.listings if listing.hidden), "")
        raise TresauditError(f"the accounting has no job {', '.join(loaded.selection.jobs)}; try --wait{hidden}")
    if not loaded.windows and not (loaded.store and loaded.store.manifest.latest):
        name = loaded.listings[0].name
        raise TresauditError(f"{name} has no records, so nothing was audited; sacct prints its header even if it fails")


def _summarize(loaded: Loaded) -> Summary:
    (figures,) = loaded.db.rows(resources.sql("findings/summary"))
    notes = [note for listing in loaded.listings for note in listing.notes] + loaded.described.notes
    if loaded.rows_read and not figures["jobs"] and not figures["steps"]:
        notes.append(f"Nothing was selected of the {counted(loaded.rows_read, 'row')} read.")
    windows, selection = loaded.windows.values(), loaded.selection
    if windows and not selection.jobs:
        figures |= {"period_start": min(start for start, _ in windows), "period_end": max(end for _, end in windows)}
    figures["period_start"] = selection.start or figures["period_start"]
    figures["period_end"] = selection.end or figures["period_end"]
    figures["clusters"] = sorted({*figures["clusters"], *loaded.windows})
    return Summary(
        sources=[listing.name for listing in loaded.listings],
        rows_read=loaded.rows_read + figures["rows_rejected"],
        hidden=next((listing.hidden for listing in loaded.listings if listing.hidden), None),
        notes=notes,
        **figures,
    )


def _audit_row(loaded: Loaded, summary: Summary) -> pa.Table:
    outcomes = {"error": summary.errors, "warning": summary.warnings, "clean": summary.jobs, "empty": True}
    row = {
        "audit": (loaded.store.manifest.audits if loaded.store else 0) + 1,
        "started_at": loaded.request.now,
        "finished_at": datetime.now(UTC),
        "source": loaded.listings[0].kind,
        "clusters": summary.clusters,
        "window_start": summary.period_start,
        "window_end": summary.period_end,
        "jobs": summary.jobs,
        "steps": summary.steps,
        "rows_rejected": summary.rows_rejected,
        "findings": summary.errors + summary.warnings + summary.infos + summary.waived,
        "new_findings": summary.new,
        "tresaudit_version": __version__,
        "slurm_version": loaded.listings[0].slurm_version,
        "outcome": next(outcome for outcome, applies in outcomes.items() if applies),
    }
    return pa.Table.from_pylist([row], schema.AUDITS)


def _commit(loaded: Loaded, summary: Summary, checks: list[CheckResult], transaction: Transaction) -> None:
    store = transaction.store
    life.save_findings(loaded.db, transaction)
    keep_evidence(loaded, transaction)
    row = loaded.db.table("from this_audit").cast(schema.AUDITS)
    transaction.put("audits", UNKNOWN_DAY, pa.concat_tables([store.read("audits", UNKNOWN_DAY), row]))
    move_positions(loaded, store.manifest)
    store.manifest.audits += 1
    store.manifest.last_summary, store.manifest.last_checks = summary, checks
    transaction.commit()
