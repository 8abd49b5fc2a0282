"""The settings in tresaudit.toml."""

import os
from pathlib import Path

from tresaudit.site.policy import Policy
from tresaudit.site.toml import Settings, read_toml

SYSTEM_CONFIG = Path("/etc/tresaudit/tresaudit.toml")


class Config(Settings, frozen=True):
    policy: tuple[Policy, ...] = ()


def load_config(path: Path | None = None) -> Config:
    path = path or find_config()
    return read_toml(path, Config) if path else Config()


def find_config() -> Path | None:
    """A file that $TRESAUDIT_CONFIG names must exist; the others may be absent."""
    if named := os.environ.get("TRESAUDIT_CONFIG"):
        return Path(named)
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return next((path for path in (home / "tresaudit/tresaudit.toml", SYSTEM_CONFIG) if path.exists()), None)
