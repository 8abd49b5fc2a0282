from pathlib import Path
from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import AnonymizeOption, RequiredStoreOption
from tresaudit.cli.output import warn
from tresaudit.common.text import printable
from tresaudit.loading.inputs import Inputs


@takes_inputs("period", "filters")
def report(
    inputs: Inputs,
    store: RequiredStoreOption,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the report here. Default: DIR/report.html.")
    ] = None,
    anonymize: AnonymizeOption = False,
) -> None:
    """Write a store's HTML report for any period, account or cluster. By default it shows the last 30 days.

    \b
    Examples:
      tresaudit report --store DIR -S last-month -E this-month -A physics --html physics.html
      tresaudit report --store DIR --anonymize --html vendor.html
    """
    from tresaudit.loading.request import Request
    from tresaudit.outputs.destinations import require_writable
    from tresaudit.outputs.reports import write_store_report
    from tresaudit.store import Store
    from tresaudit.store.layout import REPORT

    request, opened, path = Request.of(inputs), Store(store), html or store / REPORT
    require_writable("--html", path, request)
    write_store_report(opened, request, path, anonymize=anonymize)
    is_narrowed = request.selection(request.now).is_narrowed or inputs.selects_by_node
    if is_narrowed and path.resolve() == (store / REPORT).resolve():
        warn(f"tresaudit: note: {path} shows only this selection until the next audit; --html FILE keeps them apart")
    if path.is_file():
        print(printable(f"Report: {path.absolute()}"))
