"""Years of history in slices: the script of a Slurm job array that reads them, and of the job that merges them."""

import os
import shlex
import sys
from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request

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
        f'{program} audit --as-slice {shlex.join([*source, *general])} -S "uts$first" -E "uts$last"'
        ' --store "slice-$SLURM_ARRAY_TASK_ID"'
    )
    # Status 1 means findings, but Python gives it too if it cannot import the program. So that is tried first.
    merge = (
        f"{program} --version || exit 2\n"
        f"{program} merge {shlex.join(['--store', str(store), *general])} slice-*/ || [ $? = 1 ] && rm -r slice-*/"
    )
    return f"""#!/bin/sh
# Reads {slices} slices of accounting, {throttle} at a time, and merges them into the store.
# This script's arguments go to sbatch: give the partition, account and time limit there.
set -eu
umask 027
work={shlex.quote(str(work))}
mkdir -p -m 700 "$work"
array=$(sbatch --parsable --job-name=tresaudit-backfill --chdir="$work" --output=slice-%a.log --mem=3G \\
    --array=0-{slices - 1}%{throttle} "$@" --wrap={shlex.quote(read)})
sbatch --job-name=tresaudit-merge --chdir="$work" --output=merge.log --mem=3G \\
    --dependency="afterok:${{array%%;*}}" --kill-on-invalid-dep=yes "$@" --wrap={shlex.quote(merge)}
echo "The logs will be in $work"
"""


def _general_options(request: Request) -> list[str]:
    inputs = request.inputs
    # The tasks run in another folder, where a relative $TRESAUDIT_CONFIG names nothing.
    config = inputs.config or (request.config_file if os.environ.get("TRESAUDIT_CONFIG") else None)
    values = {"config": config, "threads": inputs.threads, "memory-mib": inputs.memory_mib}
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
