"""The report's findings, gathered into faults and those into causes."""

import re
from collections import defaultdict

from tresaudit import schema
from tresaudit.common import resources
from tresaudit.common.text import literal, printable, shortened
from tresaudit.report.content import Row, Scope
from tresaudit.workspace import Database

_MOST_CAUSES, _MOST_FAULTS, _MOST_GROUPS_LEFT_OUT = 60, 1000, 2500
_EXAMPLES_OF_A_CAUSE, _MOST_EVIDENCE = 3, 12
_STAKES = "select tres, sum(hours) as hours from report_stakes group by tres order by tres_priority(tres) desc, tres"
_OPEN_BY_CHECK = """select check_id, total(faults) as faults
    from (select unnest(split(checks, '/')) as check_id, faults from report_alike_faults where is_open)
    group by check_id"""
_SUBMIT_TIMES = "select min(submit_time) as first_submit, max(submit_time) as last_submit from report_queue"
_PSEUDONYM = re.compile(r"[\w-]+-[0-9a-f]{10}")


def cover_findings(
    db: Database, findings: str, is_in_period: str = "true", with_all_new: bool = False, first_day: str = "-infinity"
) -> None:
    """Takes the report's findings from the view of that name, and those that are open outside the period.

    The files of the store's days before `first_day` hold none of the former, and so need not be read for them.
    """
    db.execute(f"create or replace macro report_first_day() as timezone('UTC', {literal(first_day)}::timestamp)")
    db.create_view(
        "report_findings",
        f"""select * exclude (rule, witness, witness_count, witness_time, resolved_at, raised_in)
            replace (if(cause = {literal(schema.ERASED)}, coalesce(cause_id, check_id), cause) as cause),
            severity_rank(severity) as rank, status in ('new', 'known') as is_open,
            coalesce(run_id, cluster || ':' || job_id, job_id, finding_id) as holder,
            {is_in_period} as is_in_period, is_in_period or {with_all_new} and status = 'new' as is_wanted
        from {findings} where is_wanted or is_open and severity <> 'info'""",
    )


def gather_findings(db: Database) -> None:
    db.build("stakes_of")
    db.run("report/covered")


def read_outside(db: Database) -> Row:
    """Call `gather_findings` and `usage.gather_runs` before this and `gather_faults`."""
    (outside,) = db.rows(resources.sql("report/outside"))
    return {"outside": outside}


def gather_faults(db: Database) -> None:
    db.run("report/faults")
    db.run("report/stakes")
    db.run("report/causes")
    db.run("report/queue", most=_MOST_FAULTS, examples=_EXAMPLES_OF_A_CAUSE)


def read_stakes(db: Database) -> Row:
    """Call `gather_faults` before this and the other readers of faults and causes."""
    return {"stakes": {row["tres"]: row["hours"] for row in db.rows(_STAKES)}}


def read_tally(db: Database) -> Row:
    (tally,) = db.rows(resources.sql("report/tally"))
    (causes,) = db.rows("select count(*) as causes, count(*) filter (new > 0) as new_causes from report_causes")
    return {
        "tally": tally | causes,
        "open_by_check": {row["check_id"]: row["faults"] for row in db.rows(_OPEN_BY_CHECK)},
    }


def read_faults(db: Database, scope: Scope, share: float) -> Row:
    """Those that are on the page, which has `share` of the most that it can."""
    (submitted,) = db.rows(_SUBMIT_TIMES)
    most = round(_MOST_FAULTS * share)
    faults = db.rows(resources.sql("report/listed"), most=most, most_evidence=_MOST_EVIDENCE, **submitted)
    if scope.is_anonymized:
        _blank_pseudonyms(faults)
    examples = defaultdict(list)
    for fault in (fault for fault in faults if fault["is_example"]):
        examples[fault["cause"]].append(fault)
    return {"faults": faults, "examples": examples}


def read_causes(db: Database, scope: Scope, share: float) -> Row:
    """The causes that are on the page, and the counts of the faults that are left out."""
    most, most_causes = round(_MOST_FAULTS * share), round(_MOST_CAUSES * share)
    most_groups = round(_MOST_GROUPS_LEFT_OUT * share)
    left_out = db.rows(resources.sql("report/left_out"), most=most, most_causes=most_causes, most_groups=most_groups)
    causes = _leading_causes(db, scope, most_causes)
    return {
        "causes": causes,
        "left_out": [list(group.values()) for group in left_out],
        "cause_options": {cause["place"]: _as_filter(cause) for cause in causes},
    }


def _as_filter(cause: Row) -> Row:
    option = ["--cause", cause["cause_id"]] if cause["cause_id"] else ["--check", cause["check_id"]]
    return {"text": printable(shortened(cause["cause"], 200)), "option": option}


def _leading_causes(db: Database, scope: Scope, most: int) -> list[Row]:
    rows = db.rows("from report_causes order by place limit $most", most=most)
    causes: dict[str, Row] = {row["cause"]: row | {"stakes": {}} for row in rows}
    db.run("report/cause_stakes", most=most)
    for row in db.rows("from report_cause_stakes order by tres_priority(tres) desc, tres"):
        causes[row["cause"]]["stakes"][row["tres"]] = row["hours"]
    remedies = {check.check_id: check.remedy for check in scope.checks}
    for cause in causes.values():
        check_id = cause["cause_id"] if cause["cause_id"] in cause["checks"] else cause["checks"][0]
        cause |= {"check_id": check_id, "remedy": scope.remedy_of(cause["cause_id"], remedies.get(check_id))}
    return list(causes.values())


def _blank_pseudonyms(faults: list[Row]) -> None:
    """The pseudonym of a sentence tells the reader nothing."""
    for finding in (finding for fault in faults for finding in fault["evidence"]):
        for key in "message", "expected", "expected_from", "actual", "waiver":
            if _PSEUDONYM.fullmatch(finding[key] or ""):
                finding[key] = "(withheld)"
