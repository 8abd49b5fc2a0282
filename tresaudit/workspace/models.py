"""A model is one relation in one file under queries/models. It is built when something reads it, once."""

import re
import threading
import tomllib
from collections.abc import Callable, Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from tresaudit.common import resources
from tresaudit.workspace.names import relations_in_own


def view_sql(name: str, select: str) -> str:
    """DuckDB would otherwise look through the view, and all those below it, once more than it needs to."""
    return f"create or replace view {name} with (defer_binding) as\n{select}"


class Model(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    sql: str
    row: str
    """What a row is."""
    kind: Literal["table", "view", "macro"] = "table"
    parameters: tuple[str, ...] = ()

    @property
    def reads(self) -> frozenset[str]:
        """A CTE hides the model of its name, so that a new model cannot change what an older one builds."""
        return relations_in_own(self.sql) - {self.name}

    @property
    def definition(self) -> str:
        if self.kind == "macro":
            return f"create or replace macro {self.name}({', '.join(self.parameters)}) as table\n{self.sql}"
        if self.kind == "view":
            return view_sql(self.name, self.sql)
        return f"create or replace table {self.name} as\n{self.sql}"


class Supply(msgspec.Struct, frozen=True):
    """Relations that one Python function creates. docs/models.md lists them all, also those never registered."""

    rows: Mapping[str, str]
    """What a row of each is."""
    reads: tuple[str, ...] = ()


@cache
def model_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((resources.QUERIES / "models").glob("*/*.sql"))}


@cache
def read_model(name: str) -> Model:
    header, sql = re.split(r"^\*/\n", model_files()[name].read_text(encoding="utf-8"), maxsplit=1, flags=re.MULTILINE)
    return msgspec.convert(tomllib.loads(header.removeprefix("/*")) | {"name": name, "sql": sql}, Model)


class Models:
    """What one schema of a database has built so far. Several threads may build at once."""

    def __init__(self) -> None:
        self.built: set[str] = set()
        self._suppliers: dict[str, tuple[Supply, Callable[[], None]]] = {}
        self._locks: dict[str, threading.Lock] = {}

    def register(self, supply: Supply, create: Callable[[], None]) -> None:
        self._suppliers |= dict.fromkeys(supply.rows, (supply, create))

    def build(self, name: str, execute: Callable[[str], None]) -> None:
        """A name that is neither a model nor supplied is left for DuckDB to find."""
        if name in self.built:
            return
        if name in self._suppliers:
            supply, create = self._suppliers[name]
            for source in supply.reads:
                self.build(source, execute)
            self._create_once(supply.rows, create)
        elif name in model_files():
            model = read_model(name)
            for source in sorted(model.reads):
                self.build(source, execute)
            self._create_once([name], lambda: execute(model.definition))

    def _create_once(self, names: Collection[str], create: Callable[[], None]) -> None:
        with self._locks.setdefault(min(names), threading.Lock()):
            if not self.built.issuperset(names):
                create()
                self.built.update(names)


def with_all_they_read(relations: Collection[str]) -> set[str]:
    """Through any models."""
    found, waiting = set(), set(relations)
    while waiting:
        found.add(name := waiting.pop())
        if name in model_files():
            waiting |= read_model(name).reads - found
    return found
