"""The release that a user names, or that a cluster's description shows."""

from tresaudit.errors import TresauditError
from tresaudit.site.inventory import Inventory
from tresaudit.slurm.releases import MAJORS, NEWEST_STUDIED, Release


def named_release(option: str, text: str) -> Release:
    """One that is newer than the catalogue is taken on trust."""
    try:
        release = Release.parse(text)
    except ValueError as error:
        raise TresauditError(f"{option}: {error}") from error
    if release.major <= NEWEST_STUDIED.major and str(Release(release.major)) not in MAJORS:
        raise TresauditError(f"{option}: {release} is not one of the releases {', '.join(MAJORS)}")
    return release


def described_release(inventory: Inventory) -> Release | None:
    try:
        return Release.parse(inventory.config.get("SLURM_VERSION", ""))
    except ValueError:
        return None
