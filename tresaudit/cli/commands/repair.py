from enum import StrEnum
from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import StoreOption
from tresaudit.cli.output import reader_may_leave, warn
from tresaudit.loading.inputs import Inputs

Language = StrEnum("Language", "sh sql")


@takes_inputs("from", "live", "period", "filters", "expected")
def repair(
    inputs: Inputs,
    store: StoreOption = None,
    language: Annotated[
        Language, typer.Option("--format", case_sensitive=False, help="sh uses sacctmgr where it can, and else SQL.")
    ] = Language.sh,
    undo: Annotated[bool, typer.Option("--undo", help="Print the way back.")] = False,
) -> None:
    """Print what makes Slurm's records say what the ledger does.

    It changes nothing itself, and prints only proven and manual corrections.

    \b
    Examples:
      tresaudit repair --store DIR -S last-month > repair.sh
      tresaudit repair --store DIR -j 4711 --format sql --undo
    """
    from tresaudit.loading.request import Request
    from tresaudit.tasks.repair import repair_script

    script, notes = repair_script(Request.of(inputs), store, as_sql=language == "sql", undo=undo)
    with reader_may_leave():
        print(script, end="")
    for note in notes:
        warn(f"tresaudit: {note}")
