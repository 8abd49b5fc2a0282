"""The site's [[rate]] and [[credit]] tables."""

import datetime
from decimal import Decimal
from typing import Annotated

from msgspec import Meta, field

from tresaudit.site.globs import Globs, as_globs, without_lists
from tresaudit.site.toml import Settings

Words = Annotated[str, Meta(pattern=r"\S")]
_LARGEST_AMOUNT = 10**12


class Rate(Settings, frozen=True, kw_only=True):
    unit: Words
    charge: Words | int | float
    cluster: Globs = None
    partition: Globs = None
    qos: Globs = None
    account: Globs = None
    user: Globs = None
    state: Globs = None
    since: datetime.date | None = field(default=None, name="from")
    until: datetime.date | None = None
    """The first day on which it no longer applies."""

    def __post_init__(self) -> None:
        if self.since and self.until and self.since >= self.until:
            raise ValueError("a rate's `from` must be before its `until`, which is exclusive")
        if not all(self.globs().values()):
            raise ValueError("an empty list selects no job; leave the key out to select all")

    def globs(self) -> dict[str, tuple[str, ...]]:
        values = {key: getattr(self, key) for key in ("cluster", "partition", "qos", "account", "user", "state")}
        return {key: without_lists(as_globs(value)) for key, value in values.items() if value is not None}


class Credit(Settings, frozen=True, kw_only=True):
    account: Words
    date: datetime.date
    amount: Decimal
    """What is taken off the bill. A negative one is a fee."""
    unit: Words
    reason: Words
    cluster: str | None = None

    def __post_init__(self) -> None:
        if not self.amount.is_finite() or abs(self.amount) >= _LARGEST_AMOUNT:
            raise ValueError("a credit's `amount` must be a number of at most 12 digits")
