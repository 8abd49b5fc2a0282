from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import refuse_nan
from tresaudit.loading.inputs import Inputs


@takes_inputs("live", "period")
def backfill(
    inputs: Inputs,
    store: Annotated[
        Path, typer.Option(metavar="DIR", help="The store to fill, on a file system that jobs can reach.")
    ],
    slice_days: Annotated[
        float, typer.Option(metavar="DAYS", min=0, max=1e5, callback=refuse_nan, help="What each task reads.")
    ] = 30,
    throttle: Annotated[int, typer.Option(metavar="N", min=1, help="How many tasks ask slurmdbd at once.")] = 2,
) -> None:
    """Print a script that reads years of history in a job array.

    It submits nothing. The script's own arguments go to sbatch.

    \b
    Examples:
      tresaudit backfill --store /shared/tresaudit -S 2021-01-01 > backfill.sh
      sh backfill.sh --partition=cpu --time=2:00:00
    """
    from tresaudit.loading.request import Request
    from tresaudit.tasks.backfill import backfill_script

    print(backfill_script(Request.of(inputs), store, timedelta(days=slice_days), throttle), end="")
