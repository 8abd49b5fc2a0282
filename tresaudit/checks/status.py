"""A finding's status: new, known, resolved, waived."""

from collections.abc import Sequence
from datetime import datetime

import duckdb

from tresaudit import schema
from tresaudit.checks.catalogue import Check
from tresaudit.checks.readiness import resolvable_runs_sql
from tresaudit.checks.stored_findings import has_the_waivers_config
from tresaudit.common.text import literal
from tresaudit.errors import TresauditError
from tresaudit.loading.load import Loaded
from tresaudit.workspace import Database, Supply, first_line

FINDINGS = Supply({"all_findings": "A finding of this audit, or a stored one of a day that it can change."})
# A runaway whose End has arrived needs none, if it ended before the job that it seemed to overlap.
_NEIGHBOURS_ARE_KNOWN = """(has_every_run_at(finding.occurred_at) or finding.doubts = 'end' and exists (
    from job_rows j where j.run_id = finding.run_id and j.end_time <= finding.occurred_at))"""

_CLUSTER_WAS_READ = """finding.cluster is null or exists (
    from (select distinct cluster from job_rows where selected and was_read) audited
    where audited.cluster is null or lower(audited.cluster) = lower(finding.cluster))"""
_REPAIRED = (
    "select finding_id from silent f semi join standing_repairs r on f.run_id = r.run_id and is_settled_by(f, r)"
)


def decide_statuses(loaded: Loaded, checks: Sequence[Check]) -> None:
    """`checks` are those that can resolve a finding."""
    db, request = loaded.db, loaded.request
    neighbourly = [check.id for check in checks if check.manual.blames_neighbours]
    db.build("stored_before_resize")
    db.run("findings/identify", now=request.now, blaming_neighbours=neighbourly, is_filtered=loaded.is_filtered)
    _create_context_macro(db, loaded.store.manifest.pruned_before if loaded.store else None)
    _find_resolvable(db, checks)
    db.run("findings/compare", now=request.now, blaming_neighbours=neighbourly)
    db.run("findings/kept_waivers", erased=schema.ERASED, has_config=has_the_waivers_config(loaded))
    for check_id, severity in request.config.checks.severity.items():
        db.execute(
            """update all_findings
            set severity = $severity, is_news = is_news or severity_rank($severity) < severity_rank(severity)
            where check_id = $id""",
            severity=severity,
            id=check_id,
        )
    for number, waiver in enumerate(request.config.waiver if checks else ()):
        db.build("waivers")
        covered = f"resolved_at is null and {waiver.covers_sql(request.config_zone)}"
        uses = " + ".join(
            f"(select count(*) from {each} where {covered})" for each in ("all_findings", "resting_findings")
        )
        db.execute(f"update waivers set uses = {uses} where waiver = {number}")
        if not waiver.has_expired(request.now, request.config_zone):
            db.execute(f"update all_findings set waiver = coalesce(waiver, $why) where {covered}", why=waiver.reason)
    db.run("findings/status", audit=loaded.audit_number)


def _create_context_macro(db: Database, pruned_before: datetime | None) -> None:
    first = literal(pruned_before.isoformat() if pruned_before else "-infinity")
    db.execute(
        f"""create or replace macro has_every_run_at(moment) as moment >= {first}::timestamptz
        and exists (from context_periods where moment between period_start and period_end)"""
    )


def _find_resolvable(db: Database, checks: Sequence[Check]) -> None:
    """Missing evidence never resolves a finding: its own check must have seen its record again, or that is repaired."""
    db.execute(
        """create or replace table resolvable (finding_id varchar);
        create or replace table silent as
        from stored_findings anti join current_findings using (finding_id) where status <> 'resolved'"""
    )
    silent = set(db.column("select distinct check_id from silent"))
    if silent and checks:  # The controller has forgotten a job by the time that it is repaired.
        db.execute(f"insert into resolvable {_REPAIRED}")
    for check in (check for check in checks if check.id in silent):
        read_again = f"from runs where selected and was_read and {resolvable_runs_sql(check)}"
        before_resize = f"from runs semi join stored_before_resize using (run_id) where {resolvable_runs_sql(check)}"
        try:
            (db.build_for if check.is_built_in else db.build_for_site)(f"select {check.manual.rechecked}\n")
            db.execute(
                f"""insert into resolvable select finding_id from silent finding
                where check_id = $id and ({check.manual.rechecked}\n) and (
                    run_id is null and ({_names_what_was_read(check, read_again)})
                    or run_id in (from adopted_orphans) or run_id in (select run_id {read_again})
                    or rests_on_next_record(check_id, rule) and run_id in (select run_id {before_resize}))
                and {_NEIGHBOURS_ARE_KNOWN if check.manual.blames_neighbours else "true"}""",
                id=check.id,
            )
        except duckdb.ProgrammingError as error:
            raise TresauditError(f"{check.path}: rechecked: {first_line(error)}") from error


def _names_what_was_read(check: Check, runs: str) -> str:
    """For a finding without a run, unless its check has its own condition. A site's can name a job by an id alone."""
    if check.manual.rechecked != "true":
        return "true"
    if check.is_built_in:
        return _CLUSTER_WAS_READ
    return f"if(finding.job_id is null, {_CLUSTER_WAS_READ}, {names_a_job_sql('finding', runs)})"


def names_a_job_sql(finding: str, runs: str) -> str:
    """Whether the row of that name has the id, and perhaps the cluster, of one of the runs."""
    ids = f"select cluster, unnest([job_id, job_number(job_id), job_id_raw::varchar]) as id {runs}"
    names = f"select unnest([id, cluster || ':' || id]) from ({ids})"
    return f"coalesce(concat_ws(':', {finding}.cluster, {finding}.job_id) in ({names}), false)"
