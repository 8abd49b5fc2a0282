"""An audit of a bundled capture from a real Slurm, and of a simulated month, whatever this host has."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

from tresaudit.audit import Audit, auditing
from tresaudit.common import resources
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.listings import open_listings
from tresaudit.loading.request import Request
from tresaudit.outputs.audit_tables import present_audit
from tresaudit.outputs.publish import publish
from tresaudit.report.content import SIMULATED
from tresaudit.site.config import Config, load_config
from tresaudit.store import Store
from tresaudit.store.layout import MANIFEST
from tresaudit.tasks.demo.simulation import END, HEADER, START, sacct_rows, simulated_jobs

_CAPTURE = resources.REPORTS / "demo"
_SOURCE = "the demo's capture of Slurm 26.05"
_SITE = resources.REPORTS / "simulated"
SIMULATED_CONFIG = _SITE / "tresaudit.toml"
_FIRST_AUDIT = END - 2 * 86_400


@contextmanager
def demonstrating(store: Path) -> Iterator[Audit]:
    inputs = Inputs(files=[_CAPTURE / "sacct.txt.zst"], scontrol=sorted(_CAPTURE.glob("scontrol-*.txt")))
    with _auditing(inputs, Config(), store, _SOURCE) as audit:
        present_audit(audit)
        publish(audit)
        yield audit


def simulate_month(store: Path) -> int:
    """Two audits, the second of the last two days, so that the report tells new faults from known ones.

    Returns the number of jobs as the report counts them: one for each run.
    """
    jobs, config = simulated_jobs(), load_config(SIMULATED_CONFIG)
    with tempfile.TemporaryDirectory(prefix="tresaudit-") as folder:
        export = Path(folder, "sacct.psv")
        inputs = Inputs(files=[export], scontrol=[_SITE / "scontrol.txt"], sacctmgr=[_SITE / "accounts.psv"])
        for start, end in (START, _FIRST_AUDIT), (_FIRST_AUDIT, END):
            read = (job for job in jobs if job.end < end and (job.end >= start or job.fault == "runaway"))
            export.write_text("\n".join([HEADER, *(row for job in read for row in sacct_rows(job)), ""]))
            with _auditing(
                replace(inputs, starttime=_spelt(start), endtime=_spelt(end)), config, store, SIMULATED
            ) as audit:
                if end == END:
                    publish(audit)
    return sum(sum(day.jobs.values()) for day in Store(store).manifest.days.values())


def _spelt(moment: int) -> str:
    return datetime.fromtimestamp(moment, UTC).isoformat()


@contextmanager
def _auditing(inputs: Inputs, config: Config, store: Path, source: str) -> Iterator[Audit]:
    last = Store(store).manifest.last_summary if (store / MANIFEST).exists() else None
    if last and last.sources != [source]:
        raise TresauditError(f"{store} holds other records than the demo's; give --store a new folder")
    request = Request(inputs, config, ZoneInfo("UTC"), datetime.now(UTC).replace(microsecond=0), None)
    (listing,) = open_listings(request, request.selection(request.now))
    listing.name = source
    with auditing(request, store, [listing]) as audit:
        yield audit
