from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import Format, FormatOption, StoreOption
from tresaudit.cli.output import print_rows, reader_may_leave, warn
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs


@takes_inputs("from", "live", "period", "filters")
def bugs(
    inputs: Inputs,
    bug_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="Print all that is known of this bug.")] = None,
    slurm_version: Annotated[
        str | None, typer.Option(metavar="RELEASE", help="Such as 24.11 or 24.11.7. Default: the description's.")
    ] = None,
    upgrade_to: Annotated[
        str | None, typer.Option(metavar="RELEASE", help="Show what an upgrade to this release fixes and brings.")
    ] = None,
    store: StoreOption = None,
    form: FormatOption = Format.table,
) -> None:
    """List Slurm's known accounting bugs.

    With the cluster's description it says which of them the cluster is exposed to, and with a store or a source, how
    many jobs each has hit. It runs sacct only with --sacct.

    \b
    Examples:
      tresaudit bugs --slurm-version 24.11.7
      tresaudit bugs --scontrol cluster.txt --upgrade-to 26.05.3
      tresaudit bugs --store DIR
      tresaudit bugs untyped-gres-undercount
    """
    from tresaudit.bugs.catalogue import known_bugs
    from tresaudit.bugs.given_release import named_release
    from tresaudit.cli.bugs_view import print_bug, print_survey
    from tresaudit.loading.request import Request
    from tresaudit.slurm.releases import MAJORS, NEWEST_STUDIED
    from tresaudit.tasks.bugs import COLUMNS, survey

    if bug_id and bug_id not in known_bugs():
        raise TresauditError(f"there is no bug {bug_id!r}; `tresaudit bugs` lists them")
    present = named_release("--slurm-version", slurm_version) if slurm_version is not None else None
    future = named_release("--upgrade-to", upgrade_to) if upgrade_to is not None else None
    surveys = survey(Request.of(inputs), store, present, future)
    for release in dict.fromkeys(filter(None, [*(each.release for each in surveys), future])):
        if not release.is_studied:
            warn(f"The catalogue covers Slurm {MAJORS[0]} to {NEWEST_STUDIED}, so {release} may have other bugs.")
    with reader_may_leave():
        if form is not Format.table:
            print_rows(COLUMNS, (row for each in surveys for row in each.rows(bug_id)), form)
        elif bug_id:
            print_bug(known_bugs()[bug_id], surveys)
        else:
            for each in surveys:
                print_survey(each)
