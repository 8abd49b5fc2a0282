"""Years of history in slices: the script of a Slurm job array that reads them, and the merge of what it wrote."""

import shlex
import sys
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from urllib.parse import urlsplit

import pyarrow as pa

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.sources.listing import Listing
from tresaudit.store import UNKNOWN_DAY, Store
from tresaudit.workspace import Database, Limits

MOST_SLICES = 1000
"""Slurm's default MaxArraySize."""


def backfill_script(request: Request, store: Path, length: timedelta, throttle: int) -> str:
    selection = request.selection(request.now)
    if not selection.start:
        raise TresauditError("give the start of the history with -S")
    start, end = int(selection.start.timestamp()), int(min(selection.end or request.now, request.now).timestamp())
    step = max(1, round(length.total_seconds()))
    slices = -((start - end) // step)
    if not 0 < slices <= MOST_SLICES:
        raise TresauditError(
            f"that makes {max(slices, 0)} slices, and 1 to {MOST_SLICES} fit; change -S or --slice-days"
        )
    store = store.absolute()
    work = store.with_name(f"{store.name}.backfill-{start}-{end}")
    program = shlex.join([sys.executable, "-m", "tresaudit"])
    general, source = _general_options(request), _source_options(request)
    read = (
        f"first=$(({start} + SLURM_ARRAY_TASK_ID * {step}))\n"
        f"last=$((first + {step} < {end} ? first + {step} : {end}))\n"
        f'{program} audit {shlex.join([*source, *general])} -S "uts$first" -E "uts$last"'
        ' --store "slice-$SLURM_ARRAY_TASK_ID" || [ $? = 1 ]'
    )
    merge = f"{program} merge {shlex.join(['--store', str(store), *general])} slice-*/ || [ $? = 1 ] && rm -r slice-*/"
    return f"""#!/bin/sh
# Reads {slices} slices of accounting, {throttle} at a time, and merges them into the store.
# This script's arguments go to sbatch: give the partition, account and time limit there.
set -eu
umask 027
work={shlex.quote(str(work))}
mkdir -p "$work"
array=$(sbatch --parsable --job-name=tresaudit-backfill --chdir="$work" --output=slice-%a.log --mem=3G \\
    --array=0-{slices - 1}%{throttle} "$@" --wrap={shlex.quote(read)})
sbatch --job-name=tresaudit-merge --chdir="$work" --output=merge.log --mem=3G \\
    --dependency="afterok:${{array%%;*}}" --kill-on-invalid-dep=yes "$@" --wrap={shlex.quote(merge)}
echo "The logs will be in $work"
"""


def _general_options(request: Request) -> list[str]:
    inputs = request.inputs
    values = {"config": inputs.config, "threads": inputs.threads, "memory-mib": inputs.memory_mib}
    return _options({**values, "timezone": request.zone.key, "as-of": request.as_of and request.as_of.isoformat()})


def _source_options(request: Request) -> list[str]:
    inputs = request.inputs
    if inputs.db and (":" in inputs.db.partition("://")[2].rpartition("@")[0] or "pass" in urlsplit(inputs.db).query):
        raise TresauditError("a job's script is no place for a password; use --db-option-file or --slurmdbd-conf")
    values = {"db": inputs.db, "slurmdbd-conf": inputs.slurmdbd_conf, "db-option-file": inputs.db_option_file}
    return ["--sacct"] * inputs.sacct + _options({**values, "timeout": inputs.timeout, "clusters": inputs.clusters})


def _options(values: dict[str, object]) -> list[str]:
    return [
        f"--{name}={value.absolute() if isinstance(value, Path) else value}" for name, value in values.items() if value
    ]


def read_slices(paths: Sequence[Path], limits: Limits) -> Listing:
    """The slices as the one listing that a single read of their whole period gives."""
    stores = [Store(path) for path in paths]
    audits = []
    for store in stores:
        if len(store.read("closed_periods", UNKNOWN_DAY)):
            raise TresauditError(f"{store.path} has closed bills, which a merge would lose; make it the --store")
        rows = store.read("audits", UNKNOWN_DAY).to_pylist()
        if not rows or rows[-1]["source"] == "file" or not store.manifest.positions or store.manifest.lost:
            raise TresauditError(f"{store.path} is not a finished slice; run its task again")
        audits.append(rows[-1])
    windows: dict[str, tuple[datetime, datetime]] = {}
    for audit in sorted(audits, key=lambda audit: audit["window_start"]):
        for cluster in audit["clusters"]:
            start, end = windows.get(cluster, (audit["window_start"],) * 2)
            if audit["window_start"] > end:
                raise TresauditError(
                    f"no slice has {cluster} from {end} to {audit['window_start']}; run that task again"
                )
            windows[cluster] = start, max(end, audit["window_end"])
    observed_at = min(audit["started_at"] for audit in audits)
    listing = Listing(
        audits[0]["source"], "the slices", _records(stores, limits), observed_at, windows, audits[0]["slurm_version"]
    )
    listing.ask_for = lambda kind: [
        row for store in stores for row in store.read(kind.table.name, UNKNOWN_DAY).to_pylist()
    ]
    return listing


def _records(stores: Sequence[Store], limits: Limits) -> Iterator[pa.RecordBatch]:
    lines = 0
    with Database(limits) as db:
        for store in stores:
            for day in sorted({*store.days("jobs"), *store.days("steps")}):
                for table in "jobs", "steps":
                    db.connection.register(table, store.read(table, day))
                for batch in db.table(resources.sql("load/slice"), lines=lines).to_batches():
                    lines += len(batch)
                    yield schema.records({name: batch[name] for name in batch.schema.names})
