"""What a SELECT names."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from tresaudit.common.engine import empty_database

_COMMENT_OR_QUOTED = r"""--[^\n]*|/\*.*?\*/|'[^']*'|"[^"]*\""""
_RELATION = r"\b(?:from|join)\s+(?P<relation>\w+)(?:\('(?P<argument>\w+)')?"
_CTE = r"(?:\bwith|\),)\s+(?P<cte>\w+)(?:\([\w, ]+\))? as (?:(?:not )?materialized )?\("
_FIRST_CHARACTER = r"""(?=[-/'"fjw)])"""  # Looking for it first is five times as fast.
_NAMED = re.compile(f"{_FIRST_CHARACTER}(?:{_COMMENT_OR_QUOTED}|{_RELATION}|{_CTE})", re.DOTALL)


class Reads(NamedTuple):
    relations: frozenset[str]
    """With table functions, and the statement's own CTEs: one can read the relation whose name it takes."""
    functions: frozenset[str]
    ctes: frozenset[str]


@cache
def relations_in_own(sql: str) -> frozenset[str]:
    """For tresaudit's own SQL, which is in lower case and names each relation right after FROM or JOIN.

    Parsing all of it would be a fifth of a small audit's work. A test holds this to what the parser finds.
    """
    found = _NAMED.findall(sql)
    named = {name for relation, argument, _ in found for name in (relation, argument) if name}
    return frozenset(named - {cte for _, _, cte in found})


def names_in_own(sql: str) -> Reads:
    """As `names_read`, without starting the parser. Any word before a bracket counts as a function."""
    return Reads(relations_in_own(sql), frozenset(re.findall(r"(\w+)\(", sql)), ctes=frozenset())


@cache
def names_read(sql: str) -> Reads:
    """For any SELECT, by DuckDB's parser. A relation that is handed to a table function as text counts too."""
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
    with empty_database().cursor() as parser:
        ((tree,),) = parser.execute("select json_serialize_sql(?, skip_null := true)", [sql]).fetchall()
    return str(tree)


def _table_function_names(call: Mapping[str, Any]) -> Iterator[str]:
    yield call["function_name"]
    for argument in call.get("arguments", ()):
        if (value := argument["expression"].get("literal", {})).get("kind") == "STRING":
            yield value["text"]
