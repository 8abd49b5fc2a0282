import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import RowsFormat, RowsFormatOption, StoreOption
from tresaudit.cli.output import print_batches, reader_may_leave, warn
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs


class By(StrEnum):
    account = "account"
    user = "user"
    job = "job"


@takes_inputs("from", "live", "period", "filters", "expected", without=["include", "exclude", "wait"])
def bill(
    inputs: Inputs,
    store: StoreOption = None,
    by: Annotated[By, typer.Option(case_sensitive=False, help="What a row is.")] = By.account,
    close: Annotated[bool, typer.Option("--close", help="Freeze the period. Later changes are carried on.")] = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="With -A: write the account's statement.")] = None,
    form: RowsFormatOption = RowsFormat.table,
) -> None:
    """Price a period at the site's rates, on corrected counts, up the account tree.

    Exits 1 if a run matches no rate, or its charge is unknown.

    \b
    Examples:
      tresaudit bill --store DIR -S last-month -E this-month
      tresaudit bill --store DIR -S last-month -E this-month --close --format csv > bill.csv
      tresaudit bill --store DIR -S last-month -E this-month -A physics --with-sub-accounts --html physics.html
    """
    from tresaudit.common import engine

    engine.start_empty_database()
    from tresaudit.cli.bill_view import print_bill
    from tresaudit.loading.request import Request
    from tresaudit.outputs.bills import opened_bill
    from tresaudit.outputs.closing import close_period

    request = Request.of(inputs)
    if form == "parquet" and sys.stdout.isatty():
        raise TresauditError("--format parquet needs its output sent to a file with > FILE")
    if html:
        from tresaudit.outputs.statement import require_statement, write_statement

        require_statement(request, html)
    if close:
        warn(close_period(request, store))
    with opened_bill(request, store) as priced:
        if html:
            write_statement(priced, request, html)
        is_partial = bool(priced.unpriced())
        with reader_may_leave():
            if form == "table":
                print_bill(priced, by.value)
            else:
                print_batches(priced.rows(by.value), form)
    raise typer.Exit(is_partial)
