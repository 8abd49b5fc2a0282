from typing import Annotated

import typer

from tresaudit.cli.options import ConfigOption, Format, FormatOption
from tresaudit.cli.output import print_rows
from tresaudit.common.text import did_you_mean
from tresaudit.errors import TresauditError


def checks(
    check_id: Annotated[str | None, typer.Argument(metavar="[CHECK_ID]", help="Print this check's manual.")] = None,
    config: ConfigOption = None,
    form: FormatOption = Format.table,
) -> None:
    """List the checks, or print one's manual.

    \b
    Examples:
      tresaudit checks
      tresaudit checks step-exceeds-job
    """
    from tresaudit.checks.catalogue import load_catalogue
    from tresaudit.cli.prose import say
    from tresaudit.site.config import load_config

    catalogue = load_catalogue(load_config(config).checks)
    if check_id is not None and check_id not in catalogue:
        hint = did_you_mean(check_id, catalogue) or "`tresaudit checks` lists them"
        raise TresauditError(f"there is no check {check_id!r}; {hint}")
    rows = [
        {
            "check_id": check.id,
            "severity": "disabled" if check.is_disabled else check.severity,
            **{key: getattr(check.manual, key) for key in ("summary", "why", "exceptions", "remedy")},
            "needs": ", ".join(check.manual.needs),
        }
        for check in catalogue.values()
        if check_id in (None, check.id)
    ]
    if form is not Format.table:
        print_rows(list(rows[0]), rows, form)
    elif not check_id:
        print_rows(("check_id", "severity", "summary"), rows, form)
    else:
        say(f"({rows[0]['severity']}): {rows[0]['summary']}", label=f"{check_id} ", style="bold")
        for key in "why", "exceptions", "remedy", "needs":
            if rows[0][key]:
                say()
                say(rows[0][key], label=f"{key.capitalize()}: ", style="bold")
