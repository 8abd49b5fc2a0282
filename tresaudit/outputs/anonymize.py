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
    for name in declared.names(Privacy.GROUP, Privacy.PERSONAL, Privacy.FREE_TEXT):
        kind = name.removesuffix("_name").removeprefix("submit_").removeprefix("parent_")
        yield f"pseudonym({literal(kind)}, {identifier(name)}) as {identifier(name)}"
    if texts := declared.names(Privacy.CHECK_TEXT):
        impersonal = ", ".join(map(literal, impersonal_checks()))
        for name in map(identifier, texts):
            is_safe = f"check_id in ({impersonal}) or try_cast({name} as double) is not null"
            yield f"if({is_safe}, {name}, pseudonym(check_id, {name})) as {name}"
