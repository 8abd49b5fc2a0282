"""The models are documented and used, and an audit builds only those that it needs."""

import re
from collections import Counter

import duckdb
import pytest

from tests.reference_models import relations, supplies
from tests.support import NEWEST, ROOT, audited, described
from tresaudit.checks.catalogue import load_catalogue
from tresaudit.checks.needs import NEEDS
from tresaudit.outputs.named_queries import named_queries
from tresaudit.outputs.query import PUBLIC_MODELS
from tresaudit.site.config import CheckSettings, Config
from tresaudit.workspace import Database
from tresaudit.workspace.models import Model, Models, model_files, read_model
from tresaudit.workspace.names import names_read, relations_in_own

CHECKS = load_catalogue(CheckSettings())
EXPORT = NEWEST / "sacct-text.psv"
DESCRIBED = {"scontrol": described(NEWEST)[1::2]}


def reads_of(check):
    conditions = [
        check.manual.rechecked,
        *(c for n in check.manual.needs for c in (NEEDS[n].of_run, NEEDS[n].fact) if c),
    ]
    return {name for sql in (check.sql, *(f"select {c}\n" for c in conditions)) for name in names_read(sql).relations}


def with_all_they_read(names):
    found, waiting = set(), set(names) & set(relations())
    while waiting:
        found.add(name := waiting.pop())
        waiting |= set(relations()[name].reads) - found
    return found


@pytest.fixture
def created(monkeypatch):
    """How often each model has been created, and each supplier has been called for its relations."""
    counts, execute, register = Counter(), Database.execute, Models.register
    definitions = {read_model(name).definition: name for name in model_files()}

    def counting_execute(db, sql, /, **parameters):
        counts.update([definitions[sql]] if sql in definitions else [])
        execute(db, sql, **parameters)

    def counting_register(models, supply, create):
        register(models, supply, lambda: (counts.update(list(supply.rows)), create()))

    monkeypatch.setattr(Database, "execute", counting_execute)
    monkeypatch.setattr(Models, "register", counting_register)
    return counts


def test_every_relation_has_one_name_and_says_what_a_row_is():
    files = [path.stem for path in (ROOT / "queries/models").rglob("*.sql")]
    assert sorted(files) == sorted(model_files())
    names = Counter([*files, *(name for _, supply in supplies() for name in supply.rows)])
    assert [name for name, times in names.items() if times > 1] == []
    assert [name for name in names if not re.fullmatch(r"\S+ .+\.", relations()[name].row)] == []


def test_every_model_is_read_by_something():
    read = {*PUBLIC_MODELS, *(name for check in CHECKS.values() for name in reads_of(check))}
    # Python, and the scripts that it runs, name a model as a string of its own or after FROM or JOIN.
    scripts = [path for path in (ROOT / "queries").rglob("*.sql") if not {"models", "checks"} & {*path.parts[-3:]}]
    for path in [*(ROOT / "tresaudit").rglob("*.py"), *scripts]:
        read |= set(re.findall(r'(?:"(?=\w+")|\bfrom |\bjoin )(\w+)', path.read_text()))
    assert set(model_files()) - with_all_they_read(read) == set()


def test_checks_and_models_read_only_documented_relations():
    functions = {name for (name,) in duckdb.sql("select function_name from duckdb_functions()").fetchall()}
    selects = {check.id: (check.sql, ()) for check in CHECKS.values()}
    selects |= {name: (read_model(name).sql, read_model(name).parameters) for name in model_files()}
    unknown = {}
    for name, (sql, parameters) in selects.items():
        reads = names_read(sql)
        assert reads.relations, f"{name} does not parse"
        unknown[name] = reads.relations - {*relations(), *reads.ctes, *functions, *parameters}
    assert {name: names for name, names in unknown.items() if names} == {}


def test_the_quick_reading_of_our_own_sql_finds_what_the_parser_finds():
    """A relation after a comma, or after FROM in capitals, would not be built."""
    selects = {path.name: path.read_text() for path in (ROOT / "queries").rglob("*.sql")}
    selects |= {f"{check.id}: rechecked": f"select {check.manual.rechecked}\n" for check in CHECKS.values()}
    selects |= {name: f"select {need.of_run or need.fact or 1}" for name, need in NEEDS.items()}
    parsed = {name: names_read(sql) for name, sql in selects.items()}
    wanted = {name: (each.relations - each.ctes) & set(relations()) for name, each in parsed.items() if each.relations}
    assert len(wanted) > 300
    assert {name: relations_in_own(selects[name]) & set(relations()) for name in wanted} == wanted


def test_a_built_in_query_names_without_the_parser_what_it_names_with_it():
    for query in named_queries(Config()).values():
        parsed = names_read(query.sql)
        assert query.is_built_in
        assert query.names.relations == parsed.relations - parsed.ctes
        assert ("hosts" in query.names.functions) == ("hosts" in parsed.functions)


def test_text_and_comments_name_no_relation():
    sql = """/* from a */ select 'it''s from b', "from c" from d -- join e\n join f('g') on true"""
    assert relations_in_own(sql) == {"d", "f", "g"}


def test_no_two_macros_share_a_name():
    scripts = "".join(path.read_text() for path in (ROOT / "queries").rglob("*.sql"))
    assert [name for name, times in Counter(re.findall(r"create macro (\w+)", scripts)).items() if times > 1] == []


@pytest.mark.parametrize(
    ("time", "day", "number"),
    [
        ("1969-12-31 23:59:59+00", "1969-12-31", -1),
        ("1970-01-01 00:00:00+00", "1970-01-01", 0),
        ("2025-01-02 07:59:59+08", "2025-01-01", 20089),
        (None, "unknown", -(2**31)),
    ],
)
def test_a_days_name_and_number_are_both_of_utc(time, day, number):
    with Database() as db:
        db.set("set TimeZone = 'Australia/Perth'")
        sql = "select day_of($time::timestamptz) as day, day_number($time::timestamptz) as number"
        assert db.rows(sql, time=time) == [{"day": day, "number": number}]


def test_a_cte_hides_the_model_of_its_name():
    model = Model("mine", "with runs as (from job_rows) from runs join step_kinds using (run)", "A run.")
    assert model.reads == {"job_rows", "step_kinds"}


def test_nothing_is_built_for_a_skipped_check(created, write):
    """What an audit without any check builds is the load's own."""
    audited(EXPORT, config=write("config", f"checks.disable = {list(CHECKS)}"))
    of_the_load = set(created)
    created.clear()
    results = audited(EXPORT)["checks"]
    ran = [CHECKS[result["check_id"]] for result in results if result["status"] != "skipped"]
    needed = with_all_they_read(name for check in ran for name in reads_of(check))
    needed |= {"whole_node_runs", "runs_kept_from_a_type"}  # The diagnoses of this export's findings read them too.
    needed |= {name for _, supply in supplies() if needed & set(supply.rows) for name in supply.rows}
    only_for_skipped = (
        with_all_they_read(n for check in CHECKS.values() for n in reads_of(check)) - needed - of_the_load
    )
    assert {"node_excesses", "policy_terms", "expectations"} <= only_for_skipped
    assert set(created) & only_for_skipped == set()
    assert "step_differences" in set(created) - of_the_load


def test_a_check_reads_what_it_starts_from():
    starts = {check.id: check.manual.starts_from for check in CHECKS.values() if check.manual.starts_from}
    assert len(starts) > 10
    assert [id for id, start in starts.items() if start not in with_all_they_read(reads_of(CHECKS[id]))] == []


def test_nothing_is_built_twice(created, tmp_path):
    audited(EXPORT, store=tmp_path / "store", **DESCRIBED)
    assert {"node_excesses", "record_lines", "tres_sets"} <= set(created)
    assert [name for name, times in created.items() if times > 1] == []
