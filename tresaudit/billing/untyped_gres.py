"""A rate that prices a GRES only by its types gives away what is recorded without one."""

from collections.abc import Iterator, Sequence

from tresaudit.billing.rates import DatedRate
from tresaudit.common.text import counted
from tresaudit.slurm.gres import gres_name
from tresaudit.workspace import Database

_UNTYPED = "select run_id from corrected_jobs where total_of(alloc_tres, $name) > sum_of(alloc_tres, $name || ':*')"
_PRICED_BY_TYPE = f"""select count(distinct run_id) as count, min(job_id) as example from bill_lines
    where period_start is null and amount is not null and list_contains($by_type, formula) and run_id in ({_UNTYPED})"""


def doubts_of_untyped_gres(db: Database, rates: Sequence[DatedRate]) -> Iterator[str]:
    priced = {rate.formula.text: {term.tres for term in rate.formula.terms if term.tres} for rate in rates}
    typed = {tres for own in priced.values() for tres in own if tres != gres_name(tres)}
    for name in sorted(set(map(gres_name, typed))):
        by_type = [formula for formula, own in priced.items() if name not in own and name in map(gres_name, own)]
        # Reading the lines prices every run again.
        if not by_type or not db.value(db.build_for(f"select exists ({_UNTYPED})"), name=name):
            continue
        (runs,) = db.rows(_PRICED_BY_TYPE, name=name, by_type=by_type)
        if runs["count"]:
            yield (
                f"a rate by type charges nothing for the {name} of no recorded type in "
                f"{counted(runs['count'], 'run')}, such as job {runs['example']}; "
                f"give the type in an [[adjust]], or count tres('{name}') in the rate"
            )
