"""Which release of Slurm each cluster ran, and when."""

from collections.abc import Iterator
from contextlib import suppress

from tresaudit import schema
from tresaudit.loading.load import Loaded
from tresaudit.site.periods import EARLIEST_TIME, NO_TIME
from tresaudit.slurm.releases import Release
from tresaudit.sources.listing import ReleaseSeen
from tresaudit.store import UNKNOWN_DAY, Transaction


def create_releases(loaded: Loaded) -> None:
    """Creates the view `releases`: the store's, and what this audit has seen."""
    db, rows = loaded.db, []
    for cluster, text, since, until in _sightings(loaded):
        with suppress(ValueError):
            rows.append((cluster and cluster.lower(), str(Release.parse(text or "")), since, until or loaded.now))
    db.create_from_rows("seen_releases", schema.RELEASES, rows)
    if loaded.store:
        db.execute(f"insert into seen_releases from {loaded.store.scan(db, 'releases')}")
    db.create_view("releases", "select cluster, release, since, max(until) as until from seen_releases group by all")


def save_releases(loaded: Loaded, transaction: Transaction) -> None:
    """An undated description is not kept: nothing says when it was true."""
    rows = loaded.db.table("from releases where until < $no_time order by all", no_time=NO_TIME)
    transaction.put("releases", UNKNOWN_DAY, rows.cast(schema.RELEASES))


def _sightings(loaded: Loaded) -> Iterator[ReleaseSeen]:
    described = [each.inventory for each in loaded.described.descriptions if "SLURM_VERSION" in each.inventory.config]
    for inventory in described:
        since = inventory.booted_at or inventory.taken_at or EARLIEST_TIME
        yield ReleaseSeen(inventory.cluster, inventory.config["SLURM_VERSION"], since, inventory.taken_at or NO_TIME)
    for listing in loaded.listings:
        yield from listing.releases
        # sacct's release can differ from the controller's, so it counts only if that is unknown.
        if not described and not listing.releases:
            for cluster in listing.windows or loaded.db.column("select distinct cluster from job_rows where was_read"):
                yield ReleaseSeen(cluster, listing.slurm_version, loaded.now, loaded.now)
