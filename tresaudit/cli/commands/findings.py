from enum import StrEnum
from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import AnonymizeOption, Format, FormatOption, Severity, StoreOption
from tresaudit.cli.output import print_rows, reader_may_leave
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs

Status = StrEnum("Status", "new known waived resolved")


@takes_inputs("from", "live", "period", "filters", "expected")
def findings(
    inputs: Inputs,
    store: StoreOption = None,
    status: Annotated[
        list[Status] | None, typer.Option(case_sensitive=False, help="Repeatable. Default: new and known.")
    ] = None,
    severity: Annotated[list[Severity] | None, typer.Option(case_sensitive=False, help="Repeatable.")] = None,
    cause: Annotated[list[str] | None, typer.Option(metavar="ID", help="A cause_id. Repeatable.")] = None,
    check: Annotated[list[str] | None, typer.Option(metavar="ID", help="A check's id. Repeatable.")] = None,
    waiver: Annotated[bool, typer.Option("--waiver", help="Print waivers for them, to paste into the config.")] = False,
    form: FormatOption = Format.table,
    anonymize: AnonymizeOption = False,
) -> None:
    """List findings, the new and the gravest first.

    \b
    Examples:
      tresaudit findings --store DIR --status new
      tresaudit findings --store DIR --cause untyped-gres-undercount --format csv
      tresaudit findings --store DIR -j 4711 --waiver >> tresaudit.toml
    """
    from tresaudit import schema
    from tresaudit.cli.findings_view import print_findings
    from tresaudit.loading.request import Request
    from tresaudit.outputs.opening import keep_findings_of_period, opened
    from tresaudit.tasks.findings import Wanted, listed_findings, waivers_for

    if waiver and (anonymize or form is not Format.table):
        raise TresauditError("--waiver prints TOML for the real findings; leave out --format and --anonymize")
    request = Request.of(inputs)
    wanted = Wanted(status or ["new", "known"], severity or (), cause or (), check or ())
    with opened(request, store, anonymize) as db, reader_may_leave():
        if not store:
            keep_findings_of_period(db, request)
        wanted.require_known_ids(db, request)
        if waiver:
            print(*waivers_for(db, wanted, request), sep="", end="")
        elif form is Format.table:
            print_findings(db, wanted)
        else:
            print_rows(schema.FINDINGS.names, listed_findings(db, wanted), form)
