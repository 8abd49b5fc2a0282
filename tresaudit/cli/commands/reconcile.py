import sys
from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import Format, FormatOption
from tresaudit.cli.output import Row, print_rows, reader_may_leave, write_json_list
from tresaudit.cli.spelling import to_json
from tresaudit.common.text import counted, printable, shortened
from tresaudit.loading.inputs import Inputs

if TYPE_CHECKING:
    from tresaudit.tasks.reconcile import Reconciliation

_COLUMNS = (
    *("comparison", "cluster", "job_id", "step", "account", "field", "since", "listed", "tables", "seconds"),
    *("explained", "reason", "jobs"),
)
_SHOWN = {
    "records": {"cluster": "cluster", "job_id": "job", "step": "step", "field": "field"}
    | {"listed": "sacct", "tables": "tables"},
    "rollups": {"cluster": "cluster", "account": "account", "field": "tres", "since": "from"}
    | {"seconds": "rollup minus jobs", "jobs": "jobs"},
}
_UNEXPLAINED = {"records": "sacct and the tables differ", "rollups": "the rollup is not the sum of its parts"}
_ROWS_SHOWN = {False: 40, True: 10}


@takes_inputs("from", "live", "period", without=("wait",))
def reconcile(inputs: Inputs, form: FormatOption = Format.table) -> None:
    """Say why sreport disagrees with sacct.

    Compares job sums with Slurm's rollups and, with --sacct or --from, sacct with the tables.

    Exits 0 if every difference is explained, 1 if one is not, and 2 if nothing could be compared.

    \b
    Examples:
      tresaudit reconcile --slurmdbd-conf /etc/slurm/slurmdbd.conf -S last-month -E this-month
      tresaudit reconcile --sacct --db-option-file ~/.my.cnf --format json
    """
    from tresaudit.loading.request import Request
    from tresaudit.tasks.reconcile import reconciling

    with reconciling(Request.of(inputs)) as done:
        with reader_may_leave():
            if form is Format.table:
                _print_text(done)
            elif form is Format.csv:
                print_rows(_COLUMNS, (row | {"jobs": " ".join(row["jobs"] or ())} for row in done.differences()), form)
            else:
                sys.stdout.write(f'{{"summary": {to_json(done.summary)},\n"totals": ')
                write_json_list(done.totals())
                sys.stdout.write(',\n"differences": ')
                write_json_list(done.differences())
                print("}")
        raise typer.Exit(bool(done.summary["unexplained"]))


def _print_text(done: "Reconciliation") -> None:
    for (comparison, reason), rows in groupby(done.differences(), lambda row: (row["comparison"], row["reason"])):
        print(printable(f"Explained: {reason}" if reason else f"UNEXPLAINED: {_UNEXPLAINED[comparison]}"))
        _print_some(_SHOWN[comparison], rows, _ROWS_SHOWN[bool(reason)])
        print()
    summary = done.summary
    records = summary["records_compared"]
    print("Records: " + ("not compared; add --sacct." if records is None else f"{records:,} of sacct's compared."))
    print(f"Rollups: {counted(summary['hours_compared'], 'hour')} compared, {summary['hours_not_compared']:,} not.")
    print(f"Differences: {summary['unexplained']:,} unexplained, {summary['explained']:,} explained.")


def _print_some(headings: dict[str, str], rows: Iterable[Row], most: int) -> None:
    first = [{heading: _cell(row[key]) for key, heading in headings.items()} for row in islice(rows, most)]
    print_rows(list(headings.values()), first, Format.table)
    if more := sum(1 for _ in rows):
        print(f"and {more:,} more, which --format csv lists")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return shortened(value, 100)
    return " ".join(value) if isinstance(value, Sequence) else value
