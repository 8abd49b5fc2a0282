"""A rate that prices a GRES only by its types gives away what is recorded without one."""

from collections.abc import Iterator, Sequence

from tresaudit.billing.rates import DatedRate
from tresaudit.common import resources
from tresaudit.common.text import counted
from tresaudit.slurm.gres import gres_name
from tresaudit.workspace import Database

_UNTYPED = "select run_id from corrected_jobs where total_of(alloc_tres, $name) > sum_of(alloc_tres, $name || ':*')"


def doubts_of_untyped_gres(db: Database, rates: Sequence[DatedRate]) -> Iterator[str]:
    priced = {rate.formula.text: {term.tres for term in rate.formula.terms if term.tres} for rate in rates}
    typed = {tres for own in priced.values() for tres in own if tres != gres_name(tres)}
    for name in sorted(set(map(gres_name, typed))):
        by_total = [formula for formula, own in priced.items() if name in own]
        by_type = [formula for formula, own in priced.items() if name not in own and name in map(gres_name, own)]
        # Reading the lines prices every run again.
        if not by_type or not db.value(db.build_for(f"select exists ({_UNTYPED})"), name=name):
            continue
        sql = f"with untyped_runs as ({_UNTYPED})\n{resources.sql('billing/runs_priced_by_type')}"
        (runs,) = db.rows(sql, name=name, by_type=by_type, by_total=by_total)
        if runs["count"]:
            yield (
                f"a rate by type charges nothing for the {name} of no recorded type in "
                f"{counted(runs['count'], 'run')}, such as job {runs['example']}; "
                f"give the type in an [[adjust]], or count tres('{name}') in a rate"
            )
