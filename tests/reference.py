"""Writes the reference pages of docs/ from the code: `make docs`."""

import inspect
import re
import textwrap

import typer

from tests.support import ROOT
from tresaudit import schema
from tresaudit.checks.catalogue import load_catalogue
from tresaudit.checks.needs import NEEDS
from tresaudit.cli.app import program
from tresaudit.outputs.named_queries import named_queries
from tresaudit.outputs.query import PUBLIC_MODELS
from tresaudit.schema.declaring import Privacy
from tresaudit.site.config import CheckSettings, Config
from tresaudit.workspace.models import read_model

GENERATED = "<!-- Written by `make docs`. Change the code, not this page. -->\n"
TYPES = {"string": "text", "int64": "integer", "uint64": "unsigned 64-bit", "bool": "boolean", "double": "number"}
PRIVACY = {
    Privacy.PUBLIC: "",
    Privacy.GROUP: "group",
    Privacy.PERSONAL: "personal",
    Privacy.USER_SELECTOR: "personal",
    Privacy.FREE_TEXT: "free text",
    Privacy.CHECK_TEXT: "free text",
}


def table(header, rows):
    def line(cells):
        return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)]) + "\n"


def paragraph(text):
    return textwrap.fill(text, 120, break_on_hyphens=False, break_long_words=False) + "\n"


def checks_page():
    checks = load_catalogue(CheckSettings()).values()
    yield "# Checks\n"
    yield paragraph(
        "An `error` means that the records are wrong or break a stated expectation; a `warning`, that they probably "
        "are, or are against site policy; `info`, that something is unusual but legitimate. A check that lacks what "
        "it needs is skipped, and says why. `tresaudit checks ID` prints one entry of this page."
    )
    yield table(("Check", "Severity", "Finds"), [(f"[{c.id}](#{c.id})", c.severity, c.manual.summary) for c in checks])
    for check in checks:
        manual = check.manual
        yield f"## {check.id}\n"
        yield paragraph(f"{manual.summary} {manual.why}")
        parts = {"Exceptions": manual.exceptions, "Remedy": manual.remedy, "Needs": ", ".join(manual.needs)}
        yield "".join(paragraph(f"- **{name}:** {text}") for name, text in parts.items() if text)
    yield "## What a check can need\n"
    yield table(("Need", "Skipped when"), [(name, need.lacking) for name, need in NEEDS.items()])


def commands_page():
    commands = typer.main.get_command(program()).commands
    takers = {}
    for name, command in commands.items():
        for option in command.params:
            spelt = ", ".join(option.opts) if option.opts[0].startswith("-") else ""
            usage = f"{spelt} {option.metavar or ''}".strip()
            takers.setdefault((f"`{usage}`", option.help or ""), []).append(name)
    yield "# Commands\n"
    yield paragraph(
        "Results go to standard output and diagnostics to standard error. The exit status is 0 if nothing is at or "
        "above `--fail-on`, 1 if something is, and 2 if the job could not be done. `tresaudit --version` prints the "
        "release, and `tresaudit --install-completion` sets up your shell. `NO_COLOR` turns colour off."
    )
    for name, command in commands.items():
        text, _, examples = inspect.cleandoc(command.help).replace("\b\n", "").partition("Examples:\n")
        yield f"## {name}\n"
        yield text.strip() + "\n"
        yield f"```sh\n{textwrap.dedent(examples).strip()}\n```\n"
        if own := [option for option, names in takers.items() if names == [name]]:
            yield table(("Option", "Meaning"), own)
    yield "## Shared options\n"
    yield table(
        ("Option", "Meaning", "Commands"), [(*option, ", ".join(n)) for option, n in takers.items() if len(n) > 1]
    )


def schema_page():
    yield "# Tables\n"
    yield paragraph(
        "They are the same in SQL, pandas and Parquet. A value that the source lacks is null, never 0. Times are UTC "
        "timestamps, and memory is in MiB. `--anonymize` gives each private column a pseudonym, and `prune --user` "
        "erases those that are personal or free text."
    )
    for stored in schema.STORED.values():
        yield f"## {stored.name}\n"
        yield paragraph(f"{stored.row} Key: {', '.join(f'`{name}`' for name in stored.key)}.")
        rows = [
            (f"`{c.name}`", TYPES.get(str(c.type)) or re.split(r"[\[<]", str(c.type))[0], c.meaning, PRIVACY[c.privacy])
            for c in stored.columns
        ]
        yield table(("Column", "Type", "Meaning", "Private"), rows)
    yield "## Views\n"
    yield table(("View", "A row is"), [(f"`{name}`", read_model(name).row) for name in PUBLIC_MODELS])
    yield "## Named queries\n"
    queries = [(name, query.heading) for name, query in named_queries(Config()).items()]
    rows = [
        (f"`{name}`", heading.summary, ", ".join(f"`{k}={p.default}`" for k, p in heading.parameters.items()))
        for name, heading in queries
    ]
    yield table(("Query", "Answers", "Parameters and defaults"), rows)


def pages():
    from tests.reference_bugs import bugs_page  # These use this module's helpers.
    from tests.reference_models import models_page

    makers = {"checks": checks_page, "commands": commands_page, "schema": schema_page, "bugs": bugs_page}
    makers["models"] = models_page
    return {ROOT / f"docs/{name}.md": "\n".join([GENERATED, *make()]) for name, make in makers.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
