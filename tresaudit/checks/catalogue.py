"""A check is one SQL file: a manual in TOML between /* and */, then a SELECT of the offending rows."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from tresaudit.common import resources
from tresaudit.errors import TresauditError
from tresaudit.site.config import CheckSettings
from tresaudit.site.toml import Settings, read_sql_file


class Manual(Settings, frozen=True):
    summary: str
    severity: Literal["error", "warning", "info"]
    """Unless a row has its own."""
    why: str = ""
    exceptions: str = ""
    remedy: str = ""
    needs: tuple[str, ...] = ()
    starts_from: str | None = None
    """A relation from whose rows all its findings come. If that is empty, the rest of what it reads is not built.

    A site's check always runs: it may be an edited copy, and no test holds it to this.
    """
    doubts: Literal["count", "allocation", "start", "end", "times"] | None = None
    """What of a run's charge its errors and warnings put in doubt, unless it returns a column of that name."""
    rechecked: str = "true"
    """A condition on a stored finding, `finding`, under which this check's silence resolves it."""
    blames_neighbours: bool = False
    """Whether it compares runs, and so can blame a stored run that this audit has not read."""
    quotes_users: bool = False
    """Whether its findings' text can hold names, paths or other words of users. --anonymize then replaces that text."""


class Check(msgspec.Struct, frozen=True):
    id: str
    path: Path
    manual: Manual
    sql: str
    is_disabled: bool = False
    fixed_severity: str | None = None
    """The site's choice, which overrides the check's."""

    @property
    def is_built_in(self) -> bool:
        return self.path.parent == resources.QUERIES / "checks"

    @property
    def severity(self) -> str:
        return self.fixed_severity or self.manual.severity


def load_catalogue(settings: CheckSettings) -> dict[str, Check]:
    if settings.folder and not settings.folder.is_dir():
        raise TresauditError(f"checks.folder: {settings.folder} is not a folder")
    checks: dict[str, Check] = {}
    for folder in filter(None, (resources.QUERIES / "checks", settings.folder)):
        for path in sorted(folder.glob("*.sql")):
            manual, sql = read_sql_file(path, Manual) if folder == settings.folder else _read_built_in(path)
            disabled, severity = path.stem in settings.disable, settings.severity.get(path.stem)
            checks[path.stem] = Check(path.stem, path, manual, sql, disabled, severity)
    if unknown := {*settings.disable, *settings.severity} - set(checks):
        raise TresauditError(f"the config names a check {min(unknown)!r} that there is not; see `tresaudit checks`")
    return dict(sorted(checks.items()))


@cache
def _read_built_in(path: Path) -> tuple[Manual, str]:
    return read_sql_file(path, Manual)


def replaced_checks(settings: CheckSettings) -> list[str]:
    """The built-in checks whose ids a site uses for its own, perhaps since before they were built in."""
    own = settings.folder.glob("*.sql") if settings.folder else ()
    return sorted(path.stem for path in own if (resources.QUERIES / "checks" / path.name).exists())


def only_built_in(settings: CheckSettings, once_replaced: Collection[str]) -> dict[str, Check]:
    """The checks of which no finding can be from a site's own, which can quote anything."""
    replaced = {*replaced_checks(settings), *once_replaced}
    return {check.id: check for check in load_catalogue(CheckSettings()).values() if check.id not in replaced}


def impersonal_checks(settings: CheckSettings, once_replaced: Collection[str]) -> list[str]:
    """Those whose findings quote nothing of users."""
    return [check.id for check in only_built_in(settings, once_replaced).values() if not check.manual.quotes_users]
