import sys
from pathlib import Path
from typing import Annotated

import typer

from tresaudit.cli.inputs import takes_inputs
from tresaudit.cli.options import AnonymizeOption, FailOnOption, Format, FormatOption, HtmlOption, Severity
from tresaudit.cli.output import reader_may_leave
from tresaudit.common import progress
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs


@takes_inputs("files", "live", "period", "filters", "expected")
def audit(
    inputs: Inputs,
    store: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the records and findings here, and write DIR/report.html.")
    ] = None,
    no_store: Annotated[bool, typer.Option("--no-store", help="Keep nothing, whatever store.path says.")] = False,
    html: HtmlOption = None,
    metrics: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write Prometheus textfile metrics here.")
    ] = None,
    form: FormatOption = Format.table,
    fail_on: FailOnOption = Severity.error,
    quiet: Annotated[
        bool, typer.Option("--quiet", "-q", help="Print, and exit 1 for, only what no earlier --quiet run has printed.")
    ] = False,
    anonymize: AnonymizeOption = False,
    show_skipped: Annotated[bool, typer.Option("--show-skipped", help="Say why each check was skipped.")] = False,
    as_slice: Annotated[
        bool, typer.Option("--as-slice", help="For the script of `backfill`: keep what `merge` needs, and exit 0.")
    ] = False,
) -> None:
    """Read accounting records, check them and print the findings.

    Exits 0 if nothing is at or above --fail-on, 1 if something is, and 2 if the audit could not be done.

    \b
    Examples:
      tresaudit audit --sacct -S now-7days --html week.html
      tresaudit audit jobs.psv.gz --expect counts.toml --format json
      tresaudit audit --sacct -j 4711 --wait 120
      tresaudit audit --store /var/lib/tresaudit --quiet
    """
    from tresaudit.audit import auditing
    from tresaudit.cli.results import print_audit, print_digest
    from tresaudit.loading.request import Request
    from tresaudit.outputs.audit_tables import present_audit
    from tresaudit.outputs.destinations import require_writable
    from tresaudit.outputs.publish import publish

    if store and no_store:
        raise TresauditError("give either --store or --no-store")
    if as_slice and not store:
        raise TresauditError("--as-slice needs --store")
    progress.is_wanted &= not quiet
    request = Request.of(inputs)
    require_writable("--html", html, request, store)
    require_writable("--metrics", metrics, request, store)
    if as_slice and store:
        from tresaudit.tasks.slices import auditing_slice

        with auditing_slice(request, store) as done:
            present_audit(done, anonymize)
            print_audit(done, form)
        return
    with auditing(request, store) as done:
        present_audit(done, anonymize)
        publish(done, html, metrics, anonymize)
        if not quiet:
            with reader_may_leave():
                print_audit(done, form, show_skipped=show_skipped)
            raise typer.Exit(done.has_findings(fail_on))
        # If the reader leaves early, the findings stay unreported for the next digest.
        with reader_may_leave(), done.notifying(fail_on) as unreported:
            if unreported and form is Format.table:
                print_digest(done, "unreported")
            elif unreported:
                print_audit(done, form, "unreported")
            sys.stdout.flush()
        raise typer.Exit(bool(unreported))
