"""A model is one relation in one file under queries/models. It is built when something reads it, once."""

import json
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

import duckdb
import msgspec

from tresaudit.common import resources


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
        named = names_read(self.sql)
        return named.relations - named.ctes - {self.name}

    @property
    def definition(self) -> str:
        if self.kind == "macro":
            return f"create or replace macro {self.name}({', '.join(self.parameters)}) as table\n{self.sql}"
        return f"create or replace {self.kind} {self.name} as\n{self.sql}"


@dataclass(frozen=True)
class Supply:
    """Relations that one Python function creates."""

    rows: Mapping[str, str]
    """What a row of each is."""
    reads: tuple[str, ...] = ()


class Reads(NamedTuple):
    relations: frozenset[str]
    """With table functions, and the statement's own CTEs: one can read the relation whose name it takes."""
    functions: frozenset[str]
    ctes: frozenset[str]


@cache
def model_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((resources.QUERIES / "models").glob("*/*.sql"))}


@cache
def read_model(name: str) -> Model:
    header, sql = re.split(r"^\*/\n", model_files()[name].read_text(encoding="utf-8"), maxsplit=1, flags=re.MULTILINE)
    return msgspec.convert(tomllib.loads(header.removeprefix("/*")) | {"name": name, "sql": sql}, Model)


@cache
def names_read(sql: str) -> Reads:
    """What a SELECT names, by DuckDB's parser. A relation that is handed to a table function as text counts too."""
    relations: set[str] = set()
    functions: set[str] = set()
    ctes: set[str] = set()

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if "table_name" in node:
            relations.add(node["table_name"].lower())
        elif "function_name" in node:
            functions.add(node["function_name"].lower())
        elif node.get("type") == "TABLE_FUNCTION":
            relations.update(name.lower() for name in _table_function_names(node["function"]))
        ctes.update(cte["key"].lower() for cte in node.get("cte_map", {}).get("map", ()))
        return node

    json.loads(parse_tree(sql), object_hook=note)
    return Reads(frozenset(relations), frozenset(functions), frozenset(ctes))


def parse_tree(sql: str) -> str:
    """As JSON."""
    with _parser().cursor() as parser:
        ((tree,),) = parser.execute("select json_serialize_sql(?, skip_null := true)", [sql]).fetchall()
    return str(tree)


@cache
def _parser() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "enable_external_access": False})


def _table_function_names(call: Mapping[str, Any]) -> Iterator[str]:
    yield call["function_name"]
    for argument in call.get("arguments", ()):
        if (value := argument["expression"].get("literal", {})).get("kind") == "STRING":
            yield value["text"]


class Models:
    """What one schema of a database has built so far."""

    def __init__(self) -> None:
        self.built: set[str] = set()
        self._suppliers: dict[str, tuple[Supply, Callable[[], None]]] = {}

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
            create()
            self.built.update(supply.rows)
        elif name in model_files():
            model = read_model(name)
            for source in sorted(model.reads):
                self.build(source, execute)
            execute(model.definition)
            self.built.add(name)


def all_read(sql: str) -> set[str]:
    """Every relation that a SELECT reads, through any models."""
    found, waiting = set(), set(names_read(sql).relations)
    while waiting:
        found.add(name := waiting.pop())
        if name in model_files():
            waiting |= read_model(name).reads - found
    return found
