"""What an audit says besides its findings."""

from datetime import datetime
from typing import Literal

import msgspec


class CheckResult(msgspec.Struct, frozen=True):
    check_id: str
    status: Literal["passed", "failed", "skipped"]
    reason: str | None
    """Why it was skipped, and what would enable it."""
    findings: int
    jobs_checked: int | None
    """None for a check that is not about single jobs."""
    summary: str
    remedy: str


class Summary(msgspec.Struct, frozen=True):
    sources: list[str]
    clusters: list[str]
    period_start: datetime | None
    period_end: datetime | None
    jobs: int
    steps: int
    rows_read: int
    rows_rejected: int
    rows_merged: int
    """Rows that repeat a run or a step of the same input."""
    rows_not_selected: int
    errors: int
    warnings: int
    infos: int
    new: int
    waived: int
    resolved: int
    gpu_hours_at_stake: float
    hidden: str | None
    """Why other users' jobs are missing."""
    notes: list[str]
