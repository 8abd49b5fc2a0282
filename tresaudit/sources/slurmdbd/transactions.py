"""What slurmdbd's log of changes tells: when each release took over, and which jobs were edited by hand."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from tresaudit.sources.listing import JobEdit, Listing, ReleaseSeen
from tresaudit.sources.slurmdbd.clusters import RELEASES, Cluster
from tresaudit.sources.slurmdbd.server import Server


def read_transactions(server: Server, clusters: Sequence[Cluster], listing: Listing) -> None:
    """Adds `releases` and `edits` for the clusters that the listing has read."""
    starts = {name: start for name, (start, _) in listing.windows.items()}
    if not starts:
        return
    registrations = server.rows_if_allowed("registrations")
    edits = server.rows_if_allowed("job_edits", first=int(min(starts.values()).timestamp()))
    if registrations is None or edits is None:
        listing.notes.append(
            "txn_table could not be read, so earlier releases of Slurm, earlier QOS factors and edits by sacctmgr "
            "are not known; grant SELECT on it."
        )
    for cluster in clusters:
        if cluster.name.lower() in starts:
            listing.releases += _releases(cluster, registrations or ())
    listing.edits += [
        JobEdit(cluster, db_index, actor.decode(errors="replace"), _moment(time), bool(sets_tres))
        for cluster, db_index, actor, time, sets_tres in edits or ()
        if cluster in starts and (sets_tres or _moment(time) >= starts[cluster])
    ]


def _releases(cluster: Cluster, registrations: Sequence[Sequence[Any]]) -> list[ReleaseSeen]:
    own = f"name='{cluster.name.lower()}'".encode()
    protocols = [
        (time, int(found[1]) // 256)
        for time, names, changes in registrations
        if own in names.lower() and (found := re.search(rb"\brpc_version=(\d+)", changes))
    ]
    # PurgeTXNAfter may have removed the last registration, which cannot be later than the row's last change.
    protocols.append((max([cluster.changed_at, *(time for time, _ in protocols)]), cluster.protocol))
    known = [(RELEASES.get(protocol), _moment(time)) for time, protocol in protocols if protocol]
    upgrades = [next(restarts) for _, restarts in groupby(known, lambda registration: registration[0])]
    periods = zip(upgrades, [*(since for _, since in upgrades[1:]), None], strict=False)
    return [ReleaseSeen(cluster.name.lower(), release, since, until) for (release, since), until in periods]


def _moment(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)
