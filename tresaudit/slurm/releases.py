"""A release of Slurm, known in full (23.02.3) or only by its major number (23.02)."""

import re
from typing import NamedTuple

from tresaudit.common.text import shortened

MAJORS = ("20.11", "21.08", "22.05", "23.02", "23.11", "24.05", "24.11", "25.05", "25.11", "26.05")
"""Those that the catalogue covers."""


class Release(NamedTuple):
    major: tuple[int, int]
    patch: int | None = None

    @classmethod
    def parse(cls, text: str) -> "Release":
        """Also as Slurm's programs print it: `slurm 21.08.8-2`. Raises ValueError."""
        spelling = r"(?:slurm[a-z-]*[ -]|v)?(\d\d)\.(0?[1-9]|1[012])(?:\.(\d{1,3}))?(?:[.+~_-]\S*)?"
        if not (found := re.fullmatch(spelling, text.strip(), re.ASCII | re.IGNORECASE)):
            raise ValueError(f"{shortened(text)!r} is not a Slurm release, such as 24.11 or 24.11.7")
        return cls((int(found[1]), int(found[2])), int(found[3]) if found[3] else None)

    @property
    def is_studied(self) -> bool:
        return str(Release(self.major)) in MAJORS and (self.major, self.patch or 0) <= NEWEST_STUDIED

    def __str__(self) -> str:
        return "{}.{:02}".format(*self.major) + ("" if self.patch is None else f".{self.patch}")


def is_before(major: str, release: str | None) -> bool:
    """An unknown release is taken for a recent one."""
    return (release or major) < major


def purges_by_submit(release: str | None) -> bool:
    """Later releases purge by End."""
    return is_before("23.02", release)


NEWEST_STUDIED = Release((26, 5), 3)
"""A later release may have fixed what is unfixed here, and may have bugs of its own."""
