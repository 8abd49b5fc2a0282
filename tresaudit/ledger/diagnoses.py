"""A diagnosis is one SQL file that selects the findings of one fault: a bug's, or one in queries/diagnoses."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import pyarrow as pa

from tresaudit.bugs.catalogue import Bug, known_bugs
from tresaudit.common import resources
from tresaudit.site.toml import Settings, read_sql_file
from tresaudit.workspace import Database

_AFFECTED = pa.schema({"release": "string", "answer": "string"})


class Heading(Settings, frozen=True):
    cause: str
    """Unless a row has its own."""
    remedy: str
    explains: tuple[str, ...]
    """The checks whose findings it may take."""


class Diagnosis(NamedTuple):
    id: str
    heading: Heading
    sql: str
    """A SELECT of `finding_id`, perhaps with `cause` and `hours_at_stake`."""
    bug: Bug | None = None


@cache
def diagnoses() -> dict[str, Diagnosis]:
    """A finding goes to the first that fits it: the bugs, then the files in the order of their numbers."""
    paths = sorted((resources.QUERIES / "diagnoses").glob("*.sql"))
    general = (Diagnosis(path.stem.partition("-")[2], *read_sql_file(path, Heading)) for path in paths)
    return {diagnosis.id: diagnosis for diagnosis in (*_of_bugs(), *general)}


def _of_bugs() -> Iterator[Diagnosis]:
    for bug in known_bugs().values():
        if bug.signature:
            facts = bug.facts
            fix = (
                f"Slurm has fixed it in {' and '.join(facts.fixed)}."
                if facts.fixed
                else "No release is known to fix it."
            )
            yield Diagnosis(
                bug.id, Heading(facts.cause, f"{facts.workaround} {fix}", facts.explains), bug.signature, bug
            )


def remedy_of(cause_id: str | None, of_the_check: str | None) -> str | None:
    return diagnosis.heading.remedy if (diagnosis := diagnoses().get(cause_id or "")) else of_the_check


def diagnose(db: Database) -> None:
    """Gives the findings in `all_findings` their causes."""
    if not (fired := set(db.column(db.build_for("select distinct check_id from findings_to_diagnose")))):
        return
    db.run("ledger/diagnoses")
    for diagnosis in diagnoses().values():
        if fired.intersection(diagnosis.heading.explains):
            _apply(db, diagnosis)


def _apply(db: Database, diagnosis: Diagnosis) -> None:
    bug = diagnosis.bug
    if bug:
        db.build("flagged_releases")
        releases = db.column("select distinct release from flagged_releases")
        db.create_from_rows("affected_releases", _AFFECTED, [(each, bug.affects(each)) for each in releases])
        if releases and not db.value(resources.sql("ledger/may_be_affected")):
            return
    db.execute(
        f"""create or replace table explained as
        from (from no_explanation union all by name from ({db.build_for(diagnosis.sql)}\n))
        where finding_id not in (from diagnosed)
            and finding_id in (select finding_id from findings_to_diagnose where list_contains($checks, check_id))""",
        checks=list(diagnosis.heading.explains),
    )
    if not db.value("select count(*) from explained"):
        return
    db.execute("update explained set cause = coalesce(cause, $cause)", cause=diagnosis.heading.cause)
    if bug:
        db.run("ledger/name_bug", bug_id=bug.id)
    spares_charge = bool(bug and bug.facts.spoils != "charge")
    db.run("ledger/explain", cause_id=diagnosis.id, bug_id=bug and bug.id, spares_charge=spares_charge)
