"""Figures as people read them."""

from decimal import ROUND_HALF_UP, Decimal
from math import floor, log10

_UNITS = {
    "gres/gpu": "GPU-hours",
    "gres/mps": "MPS-hours",
    "gres/shard": "shard-hours",
    "cpu": "CPU-hours",
    "mem": "MiB-hours",
}


def amount(value: float | None) -> str:
    """Whole from 100 up, and never a 0 for something."""
    if not value:
        return "" if value is None else "0"
    if abs(value) >= 100:
        return f"{value:,.0f}"
    return f"{value:.{max(1, 1 - floor(log10(abs(value))))}f}".rstrip("0").removesuffix(".")


def billed(value: Decimal | float | None, signed: bool = False) -> str:
    """Two decimals, as on an invoice, but never a 0 for something."""
    if value is None:
        return ""
    exact = Decimal(str(value))
    shown = exact.quantize(Decimal("0.01"), ROUND_HALF_UP)
    return f"{'+' if signed and exact > 0 else ''}{shown if shown or not exact else exact.normalize():,f}"


def signed(value: float) -> str:
    return ("+" if value > 0 else "\N{MINUS SIGN}" if value < 0 else "") + amount(abs(value))


def compact(value: float) -> str:
    """For an axis."""
    for size, suffix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if abs(value) >= size:
            return f"{value / size:.4g}{suffix}"
    return f"{value:.4g}"


def percent(part: float, whole: float) -> str:
    share = 100 * part / whole
    return "under 0.01%" if 0 < share < 0.01 else "over 99.9%" if 99.9 < share < 100 else f"{amount(share)}%"


def hours_unit(tres: str) -> str:
    name = tres.partition(":")[0] if tres.startswith("gres/") else tres
    return _UNITS.get(name, f"{name}-hours")
