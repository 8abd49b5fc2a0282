"""Without Elapsed or Suspended a run is charged from its Start to its End, which may be too much."""

from collections.abc import Iterator, Sequence

from tresaudit.billing.formula import HOURS
from tresaudit.billing.rates import DatedRate
from tresaudit.common.text import counted
from tresaudit.workspace import Database

_RUNS = "select run_id from jobs where lacks_elapsed and start_time < coalesce(end_time, observed_at)"
_BILLED = f"""select count(distinct run_id) from bill_lines
    where period_start is null and run_id in ({_RUNS})
        and run_id not in (select run_id from run_corrections where corrected_times is not null)"""


def doubts_of_suspensions(db: Database, rates: Sequence[DatedRate]) -> Iterator[str]:
    # Reading the lines prices every run again.
    if not any(HOURS in rate.formula.terms for rate in rates) or not db.value(f"select exists ({_RUNS})"):
        return
    if runs := db.value(db.build_for(_BILLED)):
        yield (
            f"the bill may be too high: the export of {counted(runs, 'run')} lacks both Elapsed and Suspended, "
            "so any suspension is charged; export them with Elapsed"
        )
