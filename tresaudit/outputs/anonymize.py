"""Keyed pseudonyms in place of whatever names a person."""

import os
from collections.abc import Iterator

from tresaudit import schema
from tresaudit.common.text import literal

KEY_VARIABLE = "TRESAUDIT_ANONYMIZE_KEY"
_PSEUDONYMS = {
    name: name.removesuffix("_name").replace("submit_line", "line") for name in (*schema.PERSONAL, "account", "qos")
}


def anonymizing_key(fallback: str) -> str:
    return os.environ.get(KEY_VARIABLE) or "pseudonyms of " + fallback


def pseudonym_columns(table: str) -> Iterator[str]:
    from tresaudit.checks.catalogue import impersonal_checks

    for name, kind in (_PSEUDONYMS | {"waiver": "waiver"}).items():
        if name in schema.TABLES[table].names:
            yield f'''pseudonym('{kind}', "{name}") as "{name}"'''
    if table == "findings":
        silent = list(map(literal, impersonal_checks()))
        for name in schema.FINDING_TEXTS:
            is_safe = f"check_id in ({', '.join(silent)}) or try_cast({name} as double) is not null"
            yield f"if({is_safe}, {name}, pseudonym(check_id, {name})) as {name}"
