"""A rate's `charge`: one expression over a run, of which DuckDB's parser must find every part on a list."""

import glob
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import duckdb

from tresaudit.common.engine import empty_database
from tresaudit.common.text import did_you_mean, identifier, literal
from tresaudit.slurm.tres import canonical_tres_name
from tresaudit.workspace import first_line
from tresaudit.workspace.names import parse_tree


class Term(NamedTuple):
    """Something that a formula asks of a run."""

    name: str
    sql: str
    """On a row of `charged_parts`. Null if the records do not say."""
    tres: str | None = None
    is_text: bool = False


def _count(name: str, sql: str, tres: str) -> Term:
    # `gpus` is null only without AllocTRES. With it, a count that the run lacks is 0.
    return Term(name, f"coalesce({sql}, if(gpus is null, null, 0))", tres)


HOURS = Term("hours", "ran_s / 3600")
USAGE_FACTOR = Term("usage_factor", "coalesce(usage_factor, 1)")
TERMS = {
    term.name: term
    for term in (
        HOURS,
        _count("nodes", "coalesce(alloc_tres['node'], nodes)", "node"),
        _count("cpus", "cpus", "cpu"),
        _count("mem_gib", "mem_mib / 1024", "mem"),
        _count("gpus", "gpus", "gres/gpu"),
        _count("mps", "mps", "gres/mps"),
        _count("shards", "shards", "gres/shard"),
        _count("billing", "billing", "billing"),
        USAGE_FACTOR,
        *(Term(name, identifier(name), is_text=True) for name in ("qos", "partition", "state")),
    )
}
FUNCTIONS = (
    *("greatest", "least", "ceil", "ceiling", "floor", "round", "trunc", "abs", "pow", "power", "sqrt", "exp", "ln"),
    *("log2", "log10", "if", "nullif", "lower", "upper", "starts_with", "ends_with", "contains"),
)
# The parser spells LIKE, ILIKE and GLOB with tildes.
_OPERATORS = ("+", "-", "*", "/", "//", "%", "^", "**", "~~", "!~~", "~~*", "!~~*", "~~~")
_PLAIN_CLASSES = ("CONSTANT", "CASE", "COMPARISON", "CONJUNCTION", "BETWEEN")
_PLAIN_OPERATORS = ("OPERATOR_NOT", "OPERATOR_COALESCE", "COMPARE_IN", "COMPARE_NOT_IN")
_TESTS_OF_EQUALITY = ("COMPARE_EQUAL", "COMPARE_NOTEQUAL", "COMPARE_IN", "COMPARE_NOT_IN")
_WILDCARDS_OF_LIKE = str.maketrans("%_", "*?")
_TRES_WITHOUT_A_SLASH = ("cpu", "mem", "node", "billing", "energy")
_TEXT_OR_COMMENT = r"'[^']*'|--.*|/\*[\s\S]*?\*/"
_ROUNDING = re.compile(rf"{_TEXT_OR_COMMENT}|\b(ceil|floor|trunc|round)(?:ing)?\s*\(", re.IGNORECASE)
"""The calls that `macros/rates` stands in for, and the texts and comments in which they are none."""
_FRACTION = re.compile(r"\s*[+-]?(\d*\.\d+|[\d.]+e[+-]?\d+)\s*", re.IGNORECASE)
_SELECT = "select "
_NOT_ONE = "it must be one expression, such as cpus * hours"


class _Use(NamedTuple):
    first: int
    end: int
    """In bytes, as the parser counts."""
    term: Term


class ComparedText(NamedTuple):
    key: str
    """`qos`, `partition` or `state`."""
    text: str
    glob: str
    """What it matches."""


@dataclass(frozen=True)
class Formula:
    text: str
    uses: tuple[_Use, ...]
    texts: tuple[ComparedText, ...]
    slip: str | None
    """What DuckDB would work out otherwise than it reads. A closed period's formula is applied all the same."""

    @property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(use.term for use in self.uses))

    def spelt(self, spell: Callable[[Term], str]) -> str:
        """The text, with something else in each term's place."""
        text = self.text.encode()
        for first, end, term in reversed(self.uses):
            text = text[:first] + spell(term).encode() + text[end:]
        return text.decode()

    def sql(self, spell: Callable[[Term], str]) -> str:
        """Null where the arithmetic fails or gives no amount, as it does after a division by 0."""
        expression = _ROUNDING.sub(_without_noise, self.spelt(lambda term: f"({spell(term)})"))
        return f"try((\n{expression}\n)::double)"


def on_one_line(formula: str) -> str:
    """Without its comments, which would take in the lines after them."""
    return " ".join(re.sub(_TEXT_OR_COMMENT, lambda found: found[0] if found[0][0] == "'" else " ", formula).split())


def _without_noise(found: re.Match[str]) -> str:
    return f"exact_{found[1].lower()}(" if found[1] else found[0]


@cache
def parse_formula(text: str) -> Formula:
    """Raises ValueError."""
    tree = json.loads(parse_tree(_SELECT + text))
    if tree["error"]:
        raise ValueError(tree["error_message"].partition("\n")[0])
    select = tree["statements"][0]["node"]
    clauses = {key for key, value in select.items() if value and value != {"map": []}}
    if (
        len(tree["statements"]) != 1
        or clauses != {"type", "select_list", "from_table", "aggregate_handling"}
        or select["from_table"]["type"] != "EMPTY"
        or len(select["select_list"]) != 1
    ):
        raise ValueError(_NOT_ONE)
    nodes = list(_nodes(select["select_list"]))
    # The parser repeats the x of `case x when` for each `when`.
    uses = {_use(node, term) for node in nodes if (term := _term(node))}
    texts = tuple(compared for node in nodes for compared in _compared_texts(node))
    formula = Formula(text, tuple(sorted(uses)), texts, next(_slips(nodes, texts), None))
    _require_number(formula)
    return formula


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict) and "class" in tree:
        yield tree
    if isinstance(tree, dict | list):
        for child in tree.values() if isinstance(tree, dict) else tree:
            yield from _nodes(child)


def _use(node: dict[str, Any], term: Term) -> _Use:
    first = node["query_location"] - len(_SELECT)
    return _Use(first, first + node["query_location_length"], term)


def _compared_texts(node: dict[str, Any]) -> Iterator[ComparedText]:
    if is_like := node.get("function_name") in ("~~", "!~~"):
        sides = [argument["expression"] for argument in node["arguments"]]
    elif node["type"] in _TESTS_OF_EQUALITY:
        sides = node.get("children") or [node["left"], node["right"]]
    else:
        return
    keys = [term.name for term in map(_term, sides) if term and term.is_text]
    texts = [text for text in map(_quoted, sides) if text is not None]
    for key, text in product(keys, texts):
        yield ComparedText(key, text, glob.escape(text).translate(_WILDCARDS_OF_LIKE if is_like else {}))


def _slips(nodes: list[dict[str, Any]], texts: tuple[ComparedText, ...]) -> Iterator[str]:
    if not all(map(_keeps_numbers_whole, _nodes([node for node in nodes if node.get("function_name") == "//"]))):
        yield "// rounds down only whole numbers; write floor(a / b)"
    for node in nodes:
        # Beside a whole number, DuckDB rounds a quoted 1.5 to 2.
        if _FRACTION.fullmatch(quoted := _quoted(node) or "") and quoted not in (each.text for each in texts):
            yield f"write the number {quoted.strip()} without quotes"
        # The parser makes `x in 'text'` a call of contains, at the text's own place.
        if node.get("function_name") == "contains" and node["arguments"]:
            whole = node["arguments"][0]["expression"]
            if whole["query_location"] == node["query_location"]:
                yield "`in` without brackets matches any part of a text; write in ('a', 'b')"


def _quoted(node: dict[str, Any]) -> str | None:
    constant = node.get("literal", {})
    return str(constant["text"]) if constant.get("kind") == "STRING" else None


def _keeps_numbers_whole(node: dict[str, Any]) -> bool:
    if term := _term(node):
        return bool(term.tres) and term.name != "mem_gib"
    if node["class"] == "CONSTANT":
        return node["literal"]["kind"] in ("INTEGER", "STRING")
    return node.get("function_name") in ("+", "-", "*", "//", "%", "greatest", "least")


def _term(node: dict[str, Any]) -> Term | None:
    """None for a node that only joins others. Raises ValueError for one that is not allowed."""
    if node.get("alias"):
        raise ValueError(f"an operator is missing before {node['alias']!r}")
    if node["class"] == "COLUMN_REF":
        name = ".".join(node["column_names"])
        return TERMS[_among(name, tuple(TERMS), "name")]
    if node["class"] == "FUNCTION":
        name = ".".join(filter(None, [node.get("schema"), node["function_name"]]))
        if name not in _OPERATORS and _among(name, (*FUNCTIONS, "tres"), "function") == "tres":
            return _tres([argument["expression"] for argument in node.get("arguments", ())])
    elif node["class"] not in _PLAIN_CLASSES and node["type"] not in _PLAIN_OPERATORS:
        kind = node["type"] if node["class"] == "OPERATOR" else node["class"]
        raise ValueError(f"{kind.removeprefix('OPERATOR_').replace('_', ' ').lower()!r} has no place in a charge")
    return None


def _among(word: str, known: tuple[str, ...], kind: str) -> str:
    if word.lower() in known:
        return word.lower()
    hint = did_you_mean(word.lower(), known) or f"the {kind}s are {', '.join(known)}"
    raise ValueError(f"there is no {kind} {word!r}; {hint}")


def _tres(arguments: list[dict[str, Any]]) -> Term:
    name = canonical_tres_name(_quoted(arguments[0]) or "") if len(arguments) == 1 else ""
    if "/" not in name and name not in _TRES_WITHOUT_A_SLASH:
        raise ValueError("tres() takes one TRES as AllocTRES spells it, such as tres('gres/gpu:a100')")
    return _count(f"tres({literal(name)})", f"total_of(alloc_tres, {literal(name)})", name)


def _require_number(formula: Formula) -> None:
    expression = formula.spelt(lambda term: "(null::varchar)" if term.is_text else "(null::double)")
    try:
        with empty_database().cursor() as connection:
            (kind,) = map(str, connection.sql(f"select (\n{expression}\n)").types)
    except duckdb.ParserException as error:
        raise ValueError(_NOT_ONE) from error
    except duckdb.Error as error:
        raise ValueError(first_line(error).removeprefix("Binder Error: ")) from error
    if kind in ("VARCHAR", "BOOLEAN"):
        raise ValueError("it does not give a number")
