from dataclasses import replace

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import AnonymizeOption, Format, FormatOption, JobArgument, StoreOption
from tresaudit.cli.output import print_rows, reader_may_leave, write_json_list
from tresaudit.cli.tuning import import_arrow_without_numpy
from tresaudit.loading.inputs import Inputs


@takes_inputs("from", "live", "period", "filters", "expected", without=["jobs"])
def show(
    inputs: Inputs,
    job_id: JobArgument,
    store: StoreOption = None,
    form: FormatOption = Format.table,
    anonymize: AnonymizeOption = False,
) -> None:
    """Show a job's runs beside their steps, and its findings.

    \b
    Examples:
      tresaudit show 48 --store DIR
      tresaudit show 48 --from jobs.psv --expect counts.toml
      tresaudit show 4711_3 --sacct --format json
    """
    from tresaudit.common import engine

    engine.start_empty_database()
    if store:
        import_arrow_without_numpy()
    from tresaudit.cli.job_view import print_runs
    from tresaudit.loading.request import Request
    from tresaudit.outputs.opening import opened
    from tresaudit.tasks.descriptions import read_descriptions
    from tresaudit.tasks.show import JobRuns

    request = Request.of(replace(inputs, jobs=job_id))
    with opened(request, store, anonymize, tells_of_names=False) as db, reader_may_leave():
        snapshots = read_descriptions(request, store, is_live=not (store or inputs.files))
        # A rate cannot select by a pseudonym, and its formula can have names in it.
        runs = JobRuns(db, request, snapshots, store, with_charges=not anonymize)
        if form is Format.table:
            print_runs(runs, request.zone)
        elif form is Format.json:
            write_json_list(map(vars, runs))
            print()
        else:
            columns = ("run_id", "record", "tres", "count", "expected", "differs", "corrected")
            cells = (
                {"run_id": (run.job or run.steps[0])["run_id"], **vars(cell)} for run in runs for cell in run.cells
            )
            print_rows(columns, cells, form)
