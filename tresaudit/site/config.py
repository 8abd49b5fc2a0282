"""The settings in tresaudit.toml."""

import os
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field

from tresaudit.site.adjustments import Adjustment
from tresaudit.site.expectations import Expectation
from tresaudit.site.policy import Policy
from tresaudit.site.rates import Credit, Rate
from tresaudit.site.toml import Settings, read_toml
from tresaudit.site.waivers import Waiver

SYSTEM_CONFIG = Path("/etc/tresaudit/tresaudit.toml")

Hours = Annotated[float, Meta(ge=0, le=1e6)]


class SourceSettings(Settings, frozen=True):
    """The source when the command line names none. With no database named here, that is sacct."""

    db: str | None = None
    slurmdbd_conf: Path | None = None
    db_option_file: Path | None = None
    timeout_s: Annotated[float, Meta(gt=0, le=1e6)] = 600
    slice_hours: Annotated[float, Meta(ge=0.001, le=1e6)] = 24
    look_back_hours: Hours = 48


class CheckSettings(Settings, frozen=True):
    disable: tuple[str, ...] = ()
    severity: dict[str, Literal["error", "warning", "info"]] = {}
    folder: Path | None = None


class QuerySettings(Settings, frozen=True):
    folder: Path | None = None


class StoreSettings(Settings, frozen=True):
    path: Path | None = None
    """Stands for --store."""
    submit_lines: bool = True
    retired_clusters: dict[str, date] = {}
    """The day from which no records of each are expected."""


class LimitSettings(Settings, frozen=True):
    threads: Annotated[int, Meta(ge=1, le=4096)] | None = None
    memory_mib: Annotated[int, Meta(ge=128, le=2**30)] = 896


class Config(Settings, frozen=True):
    timezone: str | None = None
    source: SourceSettings = field(default_factory=SourceSettings)
    checks: CheckSettings = field(default_factory=CheckSettings)
    queries: QuerySettings = field(default_factory=QuerySettings)
    store: StoreSettings = field(default_factory=StoreSettings)
    limits: LimitSettings = field(default_factory=LimitSettings)
    expect: tuple[Expectation, ...] = ()
    adjust: tuple[Adjustment, ...] = ()
    waiver: tuple[Waiver, ...] = ()
    policy: tuple[Policy, ...] = ()
    rate: tuple[Rate, ...] = ()
    credit: tuple[Credit, ...] = ()

    @property
    def changes_bills(self) -> bool:
        return bool(self.rate or self.credit or self.adjust)


def load_config(path: Path | None = None) -> Config:
    path = path or find_config()
    return read_toml(path, Config) if path else Config()


def find_config() -> Path | None:
    """A file that $TRESAUDIT_CONFIG names must exist; the others may be absent."""
    if named := os.environ.get("TRESAUDIT_CONFIG"):
        return Path(named)
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return next((path for path in (home / "tresaudit/tresaudit.toml", SYSTEM_CONFIG) if path.exists()), None)
