import sys
from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import AnonymizeOption, Format, RowsFormat, RowsFormatOption, StoreOption
from tresaudit.cli.output import print_batches, print_rows, reader_may_leave
from tresaudit.cli.tuning import import_arrow_without_numpy
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs


@takes_inputs("from", "live", "period", "filters", "expected")
def query(
    inputs: Inputs,
    text: Annotated[str | None, typer.Argument(metavar="[NAME|SQL]", help="A named query, or one SELECT.")] = None,
    store: StoreOption = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="The value of the query's $NAME.")
    ] = None,
    form: RowsFormatOption = RowsFormat.table,
    anonymize: AnonymizeOption = False,
) -> None:
    """Run a named query or SQL over a store or a source. Alone, list the named queries.

    \b
    Examples:
      tresaudit query usage-by-account --store DIR -S last-month -E this-month --param gpu_type=a100
      tresaudit query "select job_id, gpus from jobs where gpus > 4" --from jobs.psv
      tresaudit query "from findings" --store DIR --anonymize --format parquet > findings.parquet
    """
    if store:
        import_arrow_without_numpy()
    from tresaudit.loading.request import Request
    from tresaudit.outputs.named_queries import named_queries
    from tresaudit.outputs.query import querying

    request = Request.of(inputs)
    if form == "parquet" and (text is None or sys.stdout.isatty()):
        raise TresauditError("--format parquet needs a query, and its output sent to a file with > FILE")
    if text is None:
        rows = [
            {
                "query": name,
                "summary": each.heading.summary,
                "parameters": {k: p.default for k, p in each.heading.parameters.items()},
            }
            for name, each in named_queries(request.config).items()
        ]
        print_rows(("query", "summary", "parameters"), rows, Format(form))
        return
    if odd := [pair for pair in param or () if "=" not in pair]:
        raise TresauditError(f"--param {odd[0]!r} is not NAME=VALUE")
    with (
        querying(text, request, store, dict(pair.split("=", 1) for pair in param or ()), anonymize) as result,
        reader_may_leave(),
    ):
        try:
            print_batches(result, form)
        except OverflowError as error:
            raise TresauditError("a time is outside the years 1 to 9999; cast it to varchar") from error
        except NotImplementedError as error:
            raise TresauditError(f"{form} lacks a column's type ({error}); cast it to another") from error
