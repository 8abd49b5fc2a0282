"""One account's bill as a page for its PI."""

from pathlib import Path

from markupsafe import Markup

from tresaudit.billing.pricing import Bill
from tresaudit.common import files, resources
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.outputs.destinations import require_writable
from tresaudit.report import numbers
from tresaudit.report.templates import environment_for

_LARGEST_JOBS = 10
# A month with a misconfigured partition can have a correction for every job.
_MOST_LISTED = 1000


def require_statement(request: Request, path: Path) -> None:
    """Fails before the long work."""
    if not request.inputs.accounts:
        raise TresauditError("--html writes one account's statement; name the account with -A")
    require_writable("--html", path, request)


def write_statement(bill: Bill, request: Request, path: Path) -> None:
    db, selection = bill.db, bill.selection
    # The page reads the lines several times, and one account's are few.
    db.execute("create or replace table statement_lines as from bill_lines")
    db.create_view("bill_lines", "from statement_lines")
    accounts, users = (bill.rows(by).read_all().to_pylist() for by in ("account", "user"))
    jobs = f"(\n{db.build_for(resources.sql('billing/by_job'))})"
    kinds = {
        "corrections": "correction <> 0",
        "carried": "carried_from is not null and amount is not null",
        "credits": "credit <> 0",
        "unpriced": "amount is null",
    }
    listed = {
        name: db.rows(
            f"""select *, count(*) over () as total from {jobs} where {test}
            order by unit, abs(correction + carried + credit) desc, from_time, run_id limit {_MOST_LISTED}"""
        )
        for name, test in kinds.items()
    }
    others = {"users": selection.users, "jobs": selection.jobs, "clusters": selection.clusters}
    others |= {"partitions": selection.partitions, "QOS": selection.qos}
    environment = environment_for(request.zone)
    environment.filters["figure"] = numbers.billed
    page = environment.get_template("statement.html").render(
        listed,
        bill=bill,
        filters=[f"{name} {', '.join(values)}" for name, values in others.items() if values],
        totals=[total for total in bill.totals() if total["amount"] is not None],
        accounts=[row for row in accounts if row["amount"] is not None],
        users=[row for row in users if row["amount"] is not None],
        largest=db.rows(
            f"""from {jobs} where job_id is not null and carried_from is null and amount > 0
            qualify row_number() over (partition by unit order by amount desc, run_id) <= {_LARGEST_JOBS}
            order by unit, amount desc, run_id"""
        ),
        rates=db.rows(resources.sql("billing/rates_used")),
        estimated=bill.estimated(),
        left_out=bill.accounts_left_out(),
        lacks_factors=db.value("select bool_or(lacks_factor) from bill_lines"),
        has_unnamed_users=db.value("""select bool_or("user" is null and job_id is not null) from bill_lines"""),
        written_at=request.clock,
        styles=Markup((resources.REPORTS / "statement.css").read_text(encoding="utf-8")),
    )
    files.write_whole(path, page.encode())
