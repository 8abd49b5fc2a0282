"""How one value is written as text, in CSV and in JSON."""

import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from math import isfinite

from tresaudit.common.text import printable

FORMULA_STARTS = ("=", "+", "-", "@")


def to_json(value: object) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False)
    except (ValueError, TypeError):
        return json.dumps(_allowed_in_json(value), default=_plain)


def _allowed_in_json(value: object) -> object:
    """It has no NaN or infinity, and its keys are texts."""
    if is_dataclass(value):
        value = vars(value)
    if isinstance(value, Mapping):
        return {as_text(key): _allowed_in_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_allowed_in_json, value))
    return None if isinstance(value, float) and not isfinite(value) else value


def _plain(value: object) -> object:
    if is_dataclass(value):
        return vars(value)
    if isinstance(value, datetime) and value.tzinfo:
        return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        return _plain(Decimal(str(value.total_seconds())))
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    return str(value)


def as_text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Mapping):
        return ",".join(f"{key}={as_text(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ",".join(map(as_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value if isinstance(value, str | int | float) else _plain(value))


def as_duration(seconds: float) -> str:
    """As sacct prints one."""
    days, rest = divmod(round(seconds), 86400)
    return f"{f'{days}-' if days else ''}{rest // 3600:02}:{rest // 60 % 60:02}:{rest % 60:02}"


def csv_cell(value: object) -> str:
    text = "\n".join(map(printable, as_text(value).split("\n")))
    is_formula = not is_number(value) and text.lstrip().startswith(FORMULA_STARTS)
    return "'" + text if is_formula else text


def is_number(value: object) -> bool:
    return isinstance(value, int | float | Decimal | timedelta) and not isinstance(value, bool)
