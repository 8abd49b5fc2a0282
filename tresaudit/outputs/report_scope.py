"""What a report is of, in words and as the options that select it again."""

import shlex
from dataclasses import replace

from tresaudit.common.text import printable
from tresaudit.ledger.diagnoses import remedy_of
from tresaudit.loading.request import Request
from tresaudit.report.content import SIMULATED, Scope
from tresaudit.schema.results import Summary
from tresaudit.sources.selection import Selection
from tresaudit.store import Store

_NAMING_PEOPLE = ("-u", "-A", "--qos")


def scope_of(
    request: Request, selection: Selection, store: Store | None, summary: Summary | None, anonymize: bool
) -> Scope:
    """Without the checks' results."""
    words, options = _selected(request, selection, anonymize)
    bounds = {"-S": selection.start, "-E": selection.end}
    period = [f"{option} {time.astimezone(request.zone).isoformat()}" for option, time in bounds.items() if time]
    folder = printable(shlex.quote(str(store.path.absolute()))) if store and not anonymize else "DIR"
    read = "--from FILE" if request.inputs.files else "--sacct" if request.inputs.sacct else "SOURCE"
    source = (f"--store {folder}" if store else read) + " --anonymize" * anonymize
    scope = Scope(
        request.zone,
        request.clock,
        (),
        remedy_of,
        selection.start,
        selection.end,
        words,
        {"store": source, "period": " ".join(period), "selection": printable(shlex.join(options))},
        is_partial=bool(summary and summary.hidden),
        is_anonymized=anonymize,
        is_simulated=bool(summary and SIMULATED in summary.sources),
        has_history=store is not None,
    )
    if summary and not anonymize:
        return replace(scope, sources=summary.sources, notes=[*filter(None, [summary.hidden]), *summary.notes])
    return scope


def _selected(request: Request, selection: Selection, anonymize: bool) -> tuple[list[str], list[str]]:
    lists = {
        "-j": ("job {}", selection.jobs),
        "-u": ("user {}", selection.users),
        "-A": ("account {}" + " and those below" * selection.with_sub_accounts, selection.accounts),
        "-r": ("partition {}", selection.partitions),
        "--qos": ("QOS {}", selection.qos),
        "-M": ("cluster {}", selection.clusters),
        "--include": ("jobs on {}", request.inputs.include),
        "--exclude": ("jobs that reach beyond {}", request.inputs.exclude),
    }
    words, options = [], ["--with-sub-accounts"] * selection.with_sub_accounts
    for option, (phrase, values) in lists.items():
        if values:
            shown = ["(withheld)"] if anonymize and option in _NAMING_PEOPLE else values
            words.append(phrase.format(", ".join(shown)))
            options += [option, ("@" if option in ("--include", "--exclude") else ",").join(shown)]
    return words, options
