"""Keyed pseudonyms in place of whatever names a person."""

import os
from collections.abc import Iterator

from tresaudit import schema
from tresaudit.common.text import identifier, literal
from tresaudit.schema.declaring import Privacy

KEY_VARIABLE = "TRESAUDIT_ANONYMIZE_KEY"


def anonymizing_key(fallback: str) -> str:
    return os.environ.get(KEY_VARIABLE) or "pseudonyms of " + fallback


def pseudonym_columns(table: str) -> Iterator[str]:
    from tresaudit.checks.catalogue import impersonal_checks

    declared = schema.STORED[table]
    for name in declared.names(Privacy.GROUP, Privacy.PERSONAL, Privacy.USER_SELECTOR, Privacy.FREE_TEXT):
        kind = name.removesuffix("_name").removeprefix("submit_").removeprefix("parent_")
        yield f"pseudonym({literal(kind)}, {identifier(name)}) as {identifier(name)}"
    if texts := declared.names(Privacy.CHECK_TEXT):
        impersonal = ", ".join(map(literal, impersonal_checks()))
        for name in map(identifier, texts):
            is_safe = f"check_id in ({impersonal}) or try_cast({name} as double) is not null"
            hidden = _readable_cause() if name == '"cause"' else f"pseudonym(check_id, {name})"
            yield f"if({is_safe}, {name}, {hidden}) as {name}"


def _readable_cause() -> str:
    """A diagnosis quotes no user. Another cause becomes its check's summary, and a tag that keeps causes apart."""
    from tresaudit.checks.catalogue import load_catalogue
    from tresaudit.ledger.diagnoses import diagnoses
    from tresaudit.site.config import CheckSettings

    quoting = (check for check in load_catalogue(CheckSettings()).values() if check.manual.quotes_users)
    summaries = " ".join(f"when {literal(c.id)} then {literal(c.manual.summary.rstrip('.'))}" for c in quoting)
    summary = f"case check_id {summaries} else 'Found by the check ' || check_id end"
    is_diagnosed = f"cause_id <> check_id and cause_id in ({', '.join(map(literal, diagnoses()))})"
    return f"if({is_diagnosed}, cause, {summary} || ' (group ' || right(pseudonym(check_id, cause), 6) || ')')"
