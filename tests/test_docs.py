"""The docs are true of today's product."""

import re
import shlex
import textwrap
import tomllib

import pytest
import typer

from tests import reference
from tests.support import NEWEST, ROOT, audited, partly_covered, queried, run
from tresaudit.cli.app import program
from tresaudit.site.config import Config, load_config
from tresaudit.workspace.models import model_files

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return [textwrap.dedent(code) for code in re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder of the examples, with the store DIR and the file jobs.psv."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "jobs.psv").write_bytes((NEWEST / "sacct-text.psv").read_bytes())
    audited(tmp_path / "jobs.psv", store=tmp_path / "DIR", as_of="2027-01-02")
    return tmp_path


def test_the_reference_pages_are_fresh():
    assert [path.name for path, text in reference.pages().items() if path.read_text() != text] == [], "run `make docs`"


def test_every_command_has_examples_and_every_option_help():
    for name, command in typer.main.get_command(program()).commands.items():
        assert f"tresaudit {name}" in command.help.partition("Examples:")[2]
        assert all(option.help for option in command.params)


def test_every_config_key_is_documented():
    page, config = (ROOT / "docs/configuration.md").read_text(), Config()
    for section in config.__struct_fields__:
        keys = getattr(getattr(config, section), "__struct_fields__", None)
        assert all(f"`{section}.{key}`" in page for key in keys) if keys else re.search(rf"`(\[\[)?{section}\b", page)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()


def test_each_question_takes_the_one_command_that_is_shown(folder):
    commands = [
        shlex.split(line)[1:]
        for code in blocks("docs/queries.md", "sh")
        for line in code.splitlines()
        if line[0] != "#"
    ]
    done = [run(*command, "--as-of", "2027-01-02T12:00") for command in commands]
    assert [each.returncode for each in done] == [0] * len(commands), [each.stderr for each in done]
    accounts, findings, job, mps, changes, _, by_user, hosts = (each.stdout for each in done)
    assert "gres-below-request" in findings
    assert {line.split()[0] for line in accounts.splitlines()[2:]} == {"physics", "biology", "ml", "longrun"}
    assert "step 0 holds gres/gpu=2, but the job is recorded with 1" in job
    assert re.findall(r"^lab +(\d+) +(\w+) .* (\d+) +(\d+) ", mps, re.M) == [("13", "bob", "60", "30")]
    assert "step-exceeds-job" in changes
    assert "alice" in by_user
    assert "gpu02" in hosts
    page = (folder / "vendor.html").read_text()
    assert "gres/gpu=2" in page
    assert not re.search(r"\b(alice|bob|carol|physics|biology|mixed-typed)\b", page)


@partly_covered
@pytest.mark.filterwarnings("ignore:gpu_type leaves out")
def test_the_python_example_runs(folder):
    names = {}
    exec(blocks("docs/queries.md", "python")[0], names)
    assert "48" in set(names["errors"]["job_id"])
    assert names["wide"]["req gres/mps"].max() == 102
    assert names["usage"]["gpu_hours"].sum() > 0


def test_the_example_settings_check_and_query_work(folder, write):
    check, query = blocks("docs/configuration.md", "sql")
    write("own/debug-gpus.sql", check.replace("'debug'", "'a100'"))
    write("named/large.sql", query)
    examples = blocks("docs/configuration.md", "toml") + blocks("docs/nightly.md", "toml")
    config = write("config.toml", "\n".join(['checks.folder = "own"', 'queries.folder = "named"', *examples]))
    assert len(load_config(config).waiver) == 2
    assert "debug-gpus" in {finding["check_id"] for finding in audited(folder / "jobs.psv", config=config)["findings"]}
    assert [row[2] for row in queried("large", store=folder / "DIR", config=config, as_of="2026-12-26")] == [8]


def test_the_example_model_and_check_pass_their_cases(write, monkeypatch):
    model, check = blocks("docs/development.md", "sql")
    monkeypatch.setitem(model_files(), "step_counts", write("step_counts.sql", model))
    write("own/many-steps.sql", check)
    config, cases = write("config", 'checks.folder = "own"'), tomllib.loads(*blocks("docs/development.md", "toml"))
    for kind, wanted in ("fires", ["3"]), ("passes", []):
        findings = audited(write("jobs", cases[kind][0]["sacct"]), config=config)["findings"]
        assert [finding["actual"] for finding in findings if finding["check_id"] == "many-steps"] == wanted
