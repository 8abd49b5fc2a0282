from pathlib import Path
from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import FailOnOption, Format, FormatOption, RequiredStoreOption, Severity
from tresaudit.cli.output import reader_may_leave
from tresaudit.loading.inputs import Inputs


@takes_inputs()
def merge(
    inputs: Inputs,
    slices: Annotated[list[Path], typer.Argument(metavar="SLICE...", help="The stores that a backfill's tasks wrote.")],
    store: RequiredStoreOption,
    form: FormatOption = Format.table,
    fail_on: FailOnOption = Severity.error,
) -> None:
    """Audit the slices of a backfill into a store, as one read. The script of `backfill` runs this.

    \b
    Examples:
      tresaudit merge --store DIR DIR.backfill-*/slice-*/
    """
    from tresaudit.audit import auditing
    from tresaudit.cli.results import print_audit
    from tresaudit.loading.request import Request
    from tresaudit.outputs.audit_tables import present_audit
    from tresaudit.outputs.publish import publish
    from tresaudit.tasks.slices import read_slices

    request = Request.of(inputs)
    with auditing(request, store, [read_slices(slices, request.limits)]) as done, reader_may_leave():
        present_audit(done)
        publish(done)
        print_audit(done, form)
    raise typer.Exit(done.has_findings(fail_on))
