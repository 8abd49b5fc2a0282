"""Keyed pseudonyms in place of whatever names a person."""

import os
import secrets
from collections.abc import Iterator

from tresaudit import schema
from tresaudit.common.text import identifier, literal
from tresaudit.schema.declaring import Privacy
from tresaudit.site.config import CheckSettings
from tresaudit.store import Store
from tresaudit.workspace import Database

KEY_VARIABLE = "TRESAUDIT_ANONYMIZE_KEY"


def create_pseudonyms(db: Database, store: Store | None, checks: CheckSettings) -> None:
    """The macros that `pseudonym_columns` needs."""
    from tresaudit.checks.catalogue import impersonal_checks

    key = os.environ.get(KEY_VARIABLE) or "pseudonyms of " + (store.manifest.salt if store else secrets.token_hex(16))
    digest = f"left(sha256(sha256(text || {literal(key)}) || kind), 10)"
    db.execute(f"create or replace macro pseudonym(kind, text) as kind || '-' || {digest}")
    impersonal = ", ".join(map(literal, impersonal_checks(checks, store.manifest.replaced_checks if store else ())))
    db.execute(f"create or replace macro is_impersonal(check_id) as check_id in ({impersonal})")


def pseudonym_columns(table: str) -> Iterator[str]:
    declared = schema.STORED[table]
    for name in declared.names(Privacy.GROUP, Privacy.PERSONAL, Privacy.USER_SELECTOR, Privacy.FREE_TEXT):
        kind = name.removesuffix("_name").removeprefix("submit_").removeprefix("parent_")
        yield f"pseudonym({literal(kind)}, {identifier(name)}) as {identifier(name)}"
    for name in map(identifier, declared.names(Privacy.CHECK_TEXT)):
        is_safe = f"is_impersonal(check_id) or try_cast({name} as double) is not null"
        hidden = _readable_cause() if name == '"cause"' else f"pseudonym(check_id, {name})"
        yield f"if({is_safe}, {name}, {hidden}) as {name}"


def _readable_cause() -> str:
    """A diagnosis quotes no user. Another cause becomes its check's summary, and a tag that keeps causes apart."""
    from tresaudit.checks.catalogue import load_catalogue
    from tresaudit.ledger.diagnoses import diagnoses

    quoting = (check for check in load_catalogue(CheckSettings()).values() if check.manual.quotes_users)
    summaries = " ".join(f"when {literal(c.id)} then {literal(c.manual.summary.rstrip('.'))}" for c in quoting)
    summary = f"case check_id {summaries} else 'Found by the check ' || check_id end"
    is_diagnosed = f"cause_id <> check_id and cause_id in ({', '.join(map(literal, diagnoses()))})"
    return f"if({is_diagnosed}, cause, {summary} || ' (group ' || right(pseudonym(check_id, cause), 6) || ')')"
