"""An audit of a bundled capture from a real Slurm, whatever this host has."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from tresaudit.audit import Audit, auditing
from tresaudit.common import resources
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.listings import open_listings
from tresaudit.loading.request import Request
from tresaudit.outputs.publish import publish
from tresaudit.outputs.tables import present_audit
from tresaudit.site.config import Config
from tresaudit.store import Store
from tresaudit.store.layout import MANIFEST

_CAPTURE = resources.REPORTS / "demo"
_SOURCE = "the demo's capture of Slurm 26.05"


@contextmanager
def demonstrating(store: Path) -> Iterator[Audit]:
    last = Store(store).manifest.last_summary if (store / MANIFEST).exists() else None
    if last and last.sources != [_SOURCE]:
        raise TresauditError(f"{store} holds other records than the demo's; give --store a new folder")
    inputs = Inputs(files=[_CAPTURE / "sacct.txt.zst"], scontrol=sorted(_CAPTURE.glob("scontrol-*.txt")))
    request = Request(inputs, Config(), ZoneInfo("UTC"), datetime.now(UTC).replace(microsecond=0), None)
    (listing,) = open_listings(request, request.selection(request.now))
    listing.name = _SOURCE
    with auditing(request, store, [listing]) as audit:
        present_audit(audit)
        publish(audit)
        yield audit
