"""The script that makes Slurm's records say what the ledger does, or takes that back."""

from collections.abc import Iterator
from pathlib import Path

from tresaudit.common.text import counted, printable, shortened
from tresaudit.loading.request import Request
from tresaudit.outputs.opening import opened
from tresaudit.tasks.repair.plan import OBSTACLES, Plan, read_plan
from tresaudit.tasks.repair.rollups import rollup_commands
from tresaudit.tasks.repair.shell import shell_lines
from tresaudit.tasks.repair.sql import transaction_lines

_MOST_JOBS_NAMED = 10
_BACK_UP = "Back up first: mariadb-dump --single-transaction slurm_acct_db > before-repair.sql"


def repair_script(request: Request, store: Path | None, as_sql: bool, undo: bool) -> tuple[str, list[str]]:
    """The script, and the notes that head it, which a person must see even if it goes to a file."""
    with opened(request, store) as db:
        plan = read_plan(db, undo)
    notes = list(_notes(plan, undo, has_store=bool(store)))
    rollups = rollup_commands(plan.edits, request.now)
    if as_sql:
        notes += [f"Afterwards, for sreport: {command}" for command in rollups]
        lines = [*(f"-- {note}" for note in notes), *transaction_lines(plan.edits)]
    else:
        lines = ["#!/bin/sh", *(f"# {note}" for note in notes), *shell_lines(plan, rollups)]
    return "".join(f"{line}\n" for line in lines), notes


def _notes(plan: Plan, undo: bool, has_store: bool) -> Iterator[str]:
    runs = {edit.run_id for edit in plan.edits}
    if runs:
        yield f"This {'undoes the repair of' if undo else 'repairs'} {counted(len(runs), 'run')}. {_BACK_UP}"
    elif undo:
        yield "There is nothing to undo." + ("" if has_store else " Only a store remembers a repair that has been run.")
    else:
        yield "There is nothing to repair."
    for obstacle, words in OBSTACLES.items():
        if left := plan.left_out.get(obstacle):
            jobs = list(dict.fromkeys(left.values()))
            named = ", ".join(printable(shortened(job)) for job in jobs[:_MOST_JOBS_NAMED])
            more = ", ..." if jobs[_MOST_JOBS_NAMED:] else ""
            yield f"Left out {counted(len(left), 'run')} (job {named}{more}): {words}."
    if in_part := runs.intersection(run for left in plan.left_out.values() for run in left):
        yield f"Of {counted(len(in_part), 'run')}, only the counts or only the times are changed."
