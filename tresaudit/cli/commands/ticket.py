from dataclasses import replace

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import JobArgument, StoreOption
from tresaudit.cli.output import reader_may_leave
from tresaudit.loading.inputs import Inputs


@takes_inputs("from", "live", "period", "filters", "expected", without=["jobs"])
def ticket(
    inputs: Inputs,
    job_id: JobArgument,
    store: StoreOption = None,
) -> None:
    """Write a bug report about one job's accounting, for SchedMD.

    It has the release, the settings, the job's nodes and records, what was expected, and a command that reproduces
    it. It names no user, account, path or job.

    \b
    Examples:
      tresaudit ticket 48 --store DIR > ticket.txt
      tresaudit ticket 48 --from jobs.psv --scontrol cluster.txt
      tresaudit ticket 4711_3 --sacct
    """
    from tresaudit.loading.request import Request
    from tresaudit.tasks.ticket import write_ticket

    text = write_ticket(Request.of(replace(inputs, jobs=job_id)), store)
    with reader_may_leave():
        print(text)
