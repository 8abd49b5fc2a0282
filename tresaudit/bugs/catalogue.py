"""A bug is one SQL file: what is known of it in TOML between /* and */, then its signature, if it leaves one."""

from functools import cache
from typing import Literal

import msgspec

from tresaudit.common import resources
from tresaudit.site.toml import Settings, read_sql_file
from tresaudit.slurm.releases import NEWEST_STUDIED, Release

Answer = Literal["yes", "no", "maybe"]
Spoils = Literal["charge", "steps", "request", "usage", "reports"]
Hardware = Literal["gres", "gpus", "shards", "no-consume", "typed", "typed-and-untyped", "several-gpu-types", "threads"]


class Facts(Settings, frozen=True):
    symptom: str
    spoils: Spoils
    """What it makes wrong: a job's charge, or only its steps, its request, its measured usage or Slurm's reports."""
    charge: str
    """The effect on the charge."""
    workaround: str
    exposed: str
    """Which clusters can meet it, in words. `hardware` and `settings` say as much of it as a description shows."""
    first_affected: str
    maybe_earlier: bool = False
    """Whether its start is unknown, so that `first_affected` is only the oldest release that is known to have it."""
    unsure_from: str | None = None
    """The release from which it may have been fixed without notice."""
    fixed: tuple[str, ...] = ()
    """The first fixed release of each branch that got the fix, oldest first. Branches after the last are fixed."""
    introduced_by: tuple[str, ...] = ()
    fixed_by: tuple[str, ...] = ()
    reproduced: tuple[str, ...] = ()
    """The captures that show it, or the release of the lab. Without any, it was only read of."""
    caveat: str = ""
    """What Slurm's source does not settle."""
    hardware: Hardware | None = None
    settings: dict[str, str] = {}
    """For each setting of `scontrol show config`, a regular expression that an exposed cluster's value contains."""
    cause: str = ""
    """With a signature: the cause that its findings are given."""
    explains: tuple[str, ...] = ()
    """With a signature: the checks whose findings it may take."""


class Bug(msgspec.Struct, frozen=True):
    id: str
    facts: Facts
    signature: str

    def affects(self, release: Release | str) -> Answer:
        """Of a major release, yes or no only if that holds for all of its patch releases."""
        if isinstance(release, str):
            release = Release.parse(release)
        patches = {release.patch} if release.patch is not None else self._patches_that_differ(release)
        answers = {self._affects_exactly(Release(release.major, patch)) for patch in patches}
        return answers.pop() if len(answers) == 1 else "maybe"

    @property
    def releases(self) -> str:
        """The affected ones, in words."""
        facts = self.facts
        start = f"From {facts.first_affected}" + (" or earlier" if facts.maybe_earlier else "")
        if facts.fixed:
            return f"{start}; fixed in {' and '.join(facts.fixed)}"
        return f"{start}; " + (f"unknown from {facts.unsure_from}" if facts.unsure_from else "not fixed")

    def _patches_that_differ(self, release: Release) -> set[int | None]:
        named = filter(None, (self.facts.first_affected, self.facts.unsure_from, *self.facts.fixed))
        return {0, *(each.patch for each in map(Release.parse, named) if each.major == release.major)}

    def _affects_exactly(self, release: Release) -> Answer:
        facts = self.facts
        fixes = [Release.parse(fix) for fix in facts.fixed]
        if fixes and (release >= fixes[-1] or any(fix.major == release.major and fix <= release for fix in fixes)):
            return "no"
        if release < Release.parse(facts.first_affected):
            return "maybe" if facts.maybe_earlier else "no"
        is_unsure = facts.unsure_from is not None and release >= Release.parse(facts.unsure_from)
        return "maybe" if is_unsure or release > NEWEST_STUDIED else "yes"


@cache
def known_bugs() -> dict[str, Bug]:
    paths = sorted((resources.QUERIES / "bugs").glob("*.sql"))
    return {path.stem: Bug(path.stem, *read_sql_file(path, Facts)) for path in paths}
