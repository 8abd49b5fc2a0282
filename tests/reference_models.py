"""Writes docs/models.md from the models' files, and from each `Supply` in the package."""

import importlib
import pkgutil
from functools import cache
from typing import NamedTuple

import tresaudit
from tests.reference import paragraph, table
from tresaudit import schema
from tresaudit.workspace import Supply
from tresaudit.workspace.models import model_files, read_model

SUPPLIED, STORED = "supplied", "stored"


class Relation(NamedTuple):
    name: str
    group: str
    """A model's folder, SUPPLIED or STORED."""
    kind: str
    """For a supplied relation, the module that declares it."""
    row: str
    reads: list[str]


def supplies():
    names = [module.name for module in pkgutil.walk_packages(tresaudit.__path__, "tresaudit.")]
    for name in sorted(set(names) - {"tresaudit.__main__"}):
        values = vars(importlib.import_module(name)).values()
        yield from ((name.removeprefix("tresaudit."), value) for value in values if isinstance(value, Supply))


@cache
def relations():
    """Every relation that is documented, by name."""
    found = {name: Relation(name, STORED, "view", stored.row, []) for name, stored in schema.STORED.items()}
    for module, supply in supplies():
        found |= {
            name: Relation(name, SUPPLIED, module, row, sorted(supply.reads)) for name, row in supply.rows.items()
        }
    known = {*found, *model_files()}
    for name, path in model_files().items():
        model = read_model(name)
        reads = sorted(model.reads & known - set(model.parameters))
        kind = f"macro({', '.join(model.parameters)})" if model.kind == "macro" else model.kind
        found[name] = Relation(name, path.parent.name, kind, model.row, reads)
    return found


def mermaid(lines):
    return "```mermaid\nflowchart LR\n" + "".join(f"    {line}\n" for line in lines) + "```\n"


def graph_of_groups(models):
    """Nearly every group reads supplied relations, so those arrows are left out."""
    edges = {(relations()[source].group, model.group) for model in models for source in model.reads}
    return mermaid(f"{a} --> {b}" for a, b in sorted(edges) if a != b and a not in (SUPPLIED, STORED))


def graph_of(models):
    """Only the arrows within the group, which keeps it small enough to read. The table has the others."""
    own = {model.name for model in models}
    edges = [f"{source} --> {model.name}" for model in models for source in model.reads if source in own]
    return mermaid(edges) if edges else ""


def rows_of(listed):
    return [(f"`{r.name}`", r.kind, r.row, ", ".join(f"`{name}`" for name in r.reads)) for r in listed]


def models_page():
    models = [relations()[name] for name in model_files()]
    yield "# Models\n"
    yield paragraph(
        "A model is one relation in one file under `queries/models/`. It is built when a check, a query or another "
        "model reads it, and only once. Those of `public` are promised to users, as are the stored tables of the "
        "[schema](schema.md); all others may change in any release. [Development](development.md#adding-a-model) "
        "shows how to add one."
    )
    yield "An arrow leads from what is read to what reads it. These are the folders:\n"
    yield graph_of_groups(models)
    yield "## Supplied relations\n"
    yield "Python creates these. Each is declared by a `Supply` in its module.\n"
    supplied = [relation for relation in relations().values() if relation.group == SUPPLIED]
    yield table(("Relation", "Module", "A row is", "Reads"), rows_of(supplied))
    for group in sorted({model.group for model in models}):
        own = [model for model in models if model.group == group]
        yield f"## {group}\n"
        yield table(("Model", "Kind", "A row is", "Reads"), rows_of(own))
        yield from filter(None, [graph_of(own)])
