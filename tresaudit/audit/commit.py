"""What an audit leaves in the store besides the records."""

import pyarrow as pa

from tresaudit import schema
from tresaudit.checks.catalogue import replaced_checks
from tresaudit.checks.snapshots import keep_snapshots
from tresaudit.checks.stored_findings import save_findings
from tresaudit.ledger.corrections import save_corrections
from tresaudit.ledger.releases import save_releases
from tresaudit.ledger.repairs import save_repairs
from tresaudit.loading.coverage import covered_by
from tresaudit.loading.flaws import remember_flaws
from tresaudit.loading.load import Loaded
from tresaudit.loading.positions import move_positions
from tresaudit.schema.results import CheckResult, Summary
from tresaudit.store import UNKNOWN_DAY, Transaction
from tresaudit.store.coverage import combined, covered_periods


def stage_results(loaded: Loaded, transaction: Transaction) -> None:
    save_findings(loaded.db, transaction)
    save_corrections(loaded, transaction)
    save_repairs(loaded, transaction)
    save_releases(loaded, transaction)
    keep_snapshots(loaded.described, transaction)
    row = loaded.db.table("from this_audit").cast(schema.AUDITS)
    transaction.put("audits", UNKNOWN_DAY, pa.concat_tables([transaction.rows_so_far("audits", UNKNOWN_DAY), row]))


def commit_audit(loaded: Loaded, summary: Summary, checks: list[CheckResult], transaction: Transaction) -> None:
    store = transaction.store
    covered_before = covered_periods(store)
    move_positions(loaded, store.manifest)
    covered_now = covered_by(loaded)
    store.manifest.covered = combined(covered_before, covered_now)
    remember_flaws(loaded, covered_now, store.manifest)
    store.manifest.note_read_since_pruning(covered_now)
    store.manifest.audits += 1
    if loaded.request.config.waiver:
        store.manifest.waivers_from = loaded.request.config_file
    replaced = replaced_checks(loaded.request.config.checks)
    store.manifest.replaced_checks = sorted({*store.manifest.replaced_checks, *replaced})
    store.manifest.last_summary, store.manifest.last_checks = summary, checks
    transaction.commit(_days_checked_whole(loaded, transaction))


def _days_checked_whole(loaded: Loaded, transaction: Transaction) -> frozenset[str]:
    """Findings that were lost are found again once all the runs of their day have been checked."""
    if not transaction.has_losses:
        return frozenset()
    days = loaded.db.rows(
        """select day_of(submit_time) as day, count(*) as runs from job_rows
        where selected and not is_placeholder group by day"""
    )
    return frozenset(day["day"] for day in days if day["runs"] >= transaction.runs_on(day["day"]))
