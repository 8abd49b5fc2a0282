"""An audit: read, merge with the store, check, commit."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from tresaudit import schema
from tresaudit.audit.commit import commit_audit, stage_results
from tresaudit.audit.controller import ask_for_runaways
from tresaudit.audit.summary import audit_row, summarize
from tresaudit.checks.catalogue import Check, load_catalogue
from tresaudit.checks.evidence.runaways import ControllerAnswer
from tresaudit.checks.runner import run_checks
from tresaudit.checks.stored_findings import COLUMNS, load_stored_findings, making_findings_known
from tresaudit.common.text import literal
from tresaudit.errors import TresauditError
from tresaudit.ledger.corrections import offer_corrections
from tresaudit.ledger.diagnoses import diagnose
from tresaudit.ledger.releases import create_releases
from tresaudit.ledger.repairs import recognize_repairs
from tresaudit.loading.load import Loaded, load
from tresaudit.loading.request import Request
from tresaudit.loading.saving import saving_records
from tresaudit.schema.results import CheckResult, Summary
from tresaudit.sources.listing import Listing
from tresaudit.store import Store, Transaction, writing
from tresaudit.workspace import Database

FINDINGS_ORDER = """order by severity_rank(severity), cause,
    numeric_job_id(job_id), job_id, submit_time, step nulls first, check_id, tres, rule"""


class Audit(msgspec.Struct, frozen=True):
    """`outputs.audit_tables.present_audit` makes the public tables of it."""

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
    def notifying(self, at_least: str) -> Iterator[int]:
        """Yields how many findings have been in no digest, which the view `unreported` holds.

        They count as reported only when the block ends, so a run that dies first leaves them to the next.
        """
        notified = self.transaction.store.manifest.notified_through if self.transaction else {}
        severities = schema.SEVERITIES[: schema.SEVERITIES.index(at_least) + 1]
        is_unreported = " or ".join(
            f"severity = '{name}' and raised_in > {notified.get(name, 0)}" for name in severities
        )
        disabled = ", ".join(map(literal, ["", *self.loaded.request.config.checks.disable]))
        self.db.create_view(
            "unreported",
            f"""from every_finding
            where status in ('new', 'known') and check_id not in ({disabled}) and ({is_unreported})""",
        )
        count = self.db.value("select count(*) from unreported")
        yield count
        if count and self.transaction:
            notified.update(dict.fromkeys(severities, self.transaction.store.manifest.audits))
            self.transaction.commit()

    def has_findings(self, at_least: str) -> bool:
        counts = self.summary.errors, self.summary.warnings, self.summary.infos
        return any(counts[: schema.SEVERITIES.index(at_least) + 1])


@contextmanager
def auditing(
    request: Request,
    store: Path | None = None,
    listings: list[Listing] | None = None,
    run_the_checks: bool = True,
) -> Iterator[Audit]:
    """Audits the request's source, unless the listings are given."""
    catalogue = load_catalogue(request.config.checks)
    for waiver in request.config.waiver:
        waiver.require_check_among(catalogue)
    to_run = catalogue if run_the_checks else {}
    with Database(request.limits) as db:
        if store:
            with writing(store) as transaction:
                yield _audit_into(transaction, db, request, listings, to_run)
        else:
            loaded, answer = _read(db, request, None, listings, to_run)
            checks = _check(loaded, to_run, answer)
            yield Audit(loaded, _sum_up(loaded), checks, None)


def _audit_into(
    transaction: Transaction,
    db: Database,
    request: Request,
    listings: list[Listing] | None,
    to_run: Mapping[str, Check],
) -> Audit:
    """Files are written in the background: the old findings from the start, and the records once they are loaded."""
    with transaction.store.perhaps_restoring():
        with ExitStack() as saving:
            with making_findings_known(transaction):
                loaded, answer = _read(db, request, transaction.store, listings, to_run)
                saving.enter_context(saving_records(loaded, transaction))
                checks = _check(loaded, to_run, answer)
                loaded.site_tables.keep(transaction)
                summary = _sum_up(loaded)
            stage_results(loaded, transaction)
        commit_audit(loaded, summary, checks, transaction)
    return Audit(loaded, summary, checks, transaction)


def _read(
    db: Database, request: Request, store: Store | None, listings: list[Listing] | None, to_run: Mapping[str, Check]
) -> tuple[Loaded, ControllerAnswer]:
    """The controller is asked only if there are checks to run."""
    loaded = load(db, request, store, listings, ask_controller=bool(to_run))
    _refuse_nothing(loaded)
    wants_runaways = to_run and not to_run["runaway-job"].is_disabled
    answer = ask_for_runaways(loaded) if wants_runaways else ControllerAnswer()
    recognize_repairs(loaded)
    return loaded, answer


def _sum_up(loaded: Loaded) -> Summary:
    summary = summarize(loaded)
    loaded.db.create("this_audit", audit_row(loaded, summary))
    return summary


def _check(loaded: Loaded, catalogue: Mapping[str, Check], answer: ControllerAnswer) -> list[CheckResult]:
    """Leaves the diagnosed findings in the views `audit_findings` and `findings_now`."""
    load_stored_findings(loaded)
    checks = run_checks(loaded, catalogue, answer)
    create_releases(loaded)
    diagnose(loaded.db)
    offer_corrections(loaded)
    loaded.db.create_view("audit_findings", f"select {COLUMNS} from all_findings where in_this_audit")
    loaded.db.create_view("findings_now", f"select {COLUMNS} from all_findings union all from resting_findings")
    return checks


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
