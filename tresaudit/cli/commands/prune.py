from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import RequiredStoreOption
from tresaudit.common.periods import spelt_time
from tresaudit.common.text import counted, printable
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs


@takes_inputs()
def prune(
    inputs: Inputs,
    store: RequiredStoreOption,
    before: Annotated[str | None, typer.Option(metavar="DATE", help="Drop the runs that had ended by then.")] = None,
    users: Annotated[
        list[str] | None, typer.Option("--user", metavar="NAME", help="Blank this user's name and free text.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would be done.")] = False,
) -> None:
    """Drop old records from a store, or erase one user's identity. Reading them again does not bring them back.

    \b
    Examples:
      tresaudit prune --store DIR --before 2024-01-01
      tresaudit prune --store DIR --user alice --dry-run
    """
    from tresaudit.loading.request import Request
    from tresaudit.tasks.prune import prune_store

    request = Request.of(inputs)
    if len(set(users or ())) > 1:
        raise TresauditError("--user erases one user; prune once for each")
    user = users[0] if users else None
    if not before and not user:
        raise TresauditError("say what to prune: --before DATE, or --user NAME")
    cutoff = request.moment("--before", before, request.now)
    pruned = prune_store(store, request, cutoff, user, dry_run)
    if cutoff:
        runs = f"{counted(pruned.dropped_runs, 'run')} from before {spelt_time(cutoff, request.zone)}"
        print(f"{'Would drop' if dry_run else 'Dropped'} {runs}.")
    if user:
        print(printable(f"{'Would erase' if dry_run else 'Erased'} {user} from {counted(pruned.erased_runs, 'run')}."))
