"""Counts that the site says its jobs must have."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from tresaudit.errors import TresauditError
from tresaudit.site.selectors import Selectors
from tresaudit.site.toml import Settings, read_toml
from tresaudit.slurm.job_id import STEP
from tresaudit.slurm.tres import MAX_COUNT, canonical_tres_name, parse_tres

Number = Annotated[int, Meta(ge=0, le=MAX_COUNT)]
Count = Number | str
"""A string can have a unit, as in `"4G"`."""


class Expectation(Selectors, frozen=True, kw_only=True):
    tres: str | None = None
    requested: Count | None = None
    allocated: Count | None = None
    batch: Count | None = None
    steps: dict[str, Count] = {}
    step_count: Number | None = None
    job_count: Number | None = None

    def __post_init__(self) -> None:
        if self.tres and not re.fullmatch(r"(?i)cpu|mem|node|billing|energy|(gres|license|bb|fs|ic)/\S+", self.tres):
            raise ValueError(f"{self.tres!r} is not a TRES; write one such as cpu, mem, gres/gpu or gres/mps:a100")
        for step in self.steps:
            if not re.fullmatch(STEP, step):
                raise ValueError(f"{step!r} is not a step such as 0, 0+1 or extern")
        if not list(self.counts()) and self.tres and self.step_count is None and self.job_count is None:
            raise ValueError("tres needs a count: requested, allocated, batch or steps")

    @property
    def tres_name(self) -> str | None:
        return self.tres and canonical_tres_name(self.tres)

    def counts(self) -> Iterator[tuple[str, str | None, int]]:
        """The side (`requested` or `allocated`), the step or None for the job, and the count. Raises ValueError."""
        given = [("requested", None, self.requested), ("allocated", None, self.allocated)]
        steps = {"batch": self.batch, **{step.lower(): count for step, count in self.steps.items()}}
        for side, step, count in [*given, *(("allocated", step, count) for step, count in steps.items())]:
            if count is not None:
                if not self.tres_name:
                    raise ValueError('a count needs its TRES, such as tres = "gres/gpu"')
                yield side, step, parse_tres(f"{self.tres_name}={count}").get(self.tres_name, 0)


class _File(Settings, frozen=True):
    expect: tuple[Expectation, ...] = ()


def read_expectations(path: Path) -> tuple[Expectation, ...]:
    expectations = read_toml(path, _File).expect
    if not expectations:
        raise TresauditError(f"{path} has no [[expect]] table, so it would check nothing")
    return expectations
