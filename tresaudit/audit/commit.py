"""What an audit leaves in the store besides the records."""

import pyarrow as pa

from tresaudit import schema
from tresaudit.checks import status
from tresaudit.checks.evidence import keep_evidence
from tresaudit.loading.load import Loaded
from tresaudit.loading.positions import move_positions
from tresaudit.schema.results import CheckResult, Summary
from tresaudit.store import UNKNOWN_DAY, Transaction


def commit_audit(loaded: Loaded, summary: Summary, checks: list[CheckResult], transaction: Transaction) -> None:
    store = transaction.store
    status.save_findings(loaded.db, transaction)
    keep_evidence(loaded, transaction)
    row = loaded.db.table("from this_audit").cast(schema.AUDITS)
    transaction.put("audits", UNKNOWN_DAY, pa.concat_tables([store.read("audits", UNKNOWN_DAY), row]))
    move_positions(loaded, store.manifest)
    store.manifest.audits += 1
    store.manifest.last_summary, store.manifest.last_checks = summary, checks
    transaction.commit()
