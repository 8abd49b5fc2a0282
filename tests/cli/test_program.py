import csv
import io
import os
import pty
import subprocess
import sys

import pytest

from tests.support import NEWEST, PROGRAM, answer, refusal, run, run_process
from tresaudit import __version__

CLEAN = "JobID|AllocTRES\n1|cpu=1,node=1\n"
HOSTILE = "=1+1<b>[bold]';\x1b[31m\u202e"
FAULTY = f"JobID|JobName|AllocTRES\n1|{HOSTILE}|cpu=1,gres/gpu=1\n1.0|x|cpu=1,gres/gpu=2\n"
WARNED = CLEAN + "2.0|cpu=1\n"


def at_a_terminal(*arguments, **env):
    leader, follower = pty.openpty()
    subprocess.run([*PROGRAM, *arguments], stdout=follower, env={**os.environ, "TERM": "xterm", **env})
    return os.read(leader, 100_000).decode()


@pytest.mark.parametrize(
    ("text", "options", "status"),
    [(CLEAN, [], 0), (FAULTY, [], 1), (WARNED, [], 0), (WARNED, ["--fail-on", "warning"], 1), ("", [], 2)],
)
def test_the_exit_status(text, options, status):
    assert run("audit", "-", *options, stdin=text).returncode == status


def test_the_summary_says_what_was_read_checked_and_skipped_and_each_cause_once():
    text = " ".join(run("audit", NEWEST / "sacct-wide.psv", "--show-skipped").stdout.split())
    assert "Read 164 jobs and 437 steps of lab" in text
    assert (
        text.count(
            "A resize overwrote the allocation from before it (likely Slurm bug resize-overwrites-allocation) (2 jobs)"
        )
        == 1
    )
    assert "no job has SubmitLine; add it to sacct's --format" in text
    assert "GPU-hours are at stake" in text


def test_selecting_nothing_is_said():
    assert "Nothing was selected" in run("audit", "-", "-j", "5", stdin=CLEAN).stdout


def test_users_text_stays_text():
    assert answer("audit", "-", stdin=FAULTY)["findings"][0]["job_name"] == HOSTILE
    spelt = r"=1+1<b>[bold]';\x1b[31m\u202e"
    assert spelt in run("audit", "-", stdin=FAULTY).stdout
    (row,) = csv.DictReader(io.StringIO(run("audit", "-", "--format", "csv", stdin=FAULTY).stdout))
    assert row["job_name"] == "'" + spelt
    assert "\x1b" not in refusal("audit", "-", stdin="JobID|State\n1|\x1b[2J\n")


def test_colour_is_only_for_a_terminal_that_wants_it(write):
    file = write("jobs", FAULTY)
    assert "\x1b[1;31mERROR" in at_a_terminal("audit", file)
    assert "31mERROR" not in at_a_terminal("audit", file, NO_COLOR="1")
    assert "\x1b" not in run("audit", file).stdout


def test_help_imports_nothing_heavy():
    code = """import sys, contextlib, tresaudit.cli as cli
sys.argv = ["tresaudit", "audit", "--help"]
with contextlib.suppress(SystemExit): cli.main()
print([name for name in ("pandas", "pyarrow", "duckdb", "sqlalchemy", "numpy") if name in sys.modules])"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.endswith("\n[]\n")


def test_a_plain_audit_imports_only_what_it_uses(write):
    code = """import sys, contextlib, tresaudit.cli as cli
with contextlib.suppress(SystemExit): cli.main()
print([name for name in ("pandas", "sqlalchemy", "ClusterShell", "jinja2", "pygal", "ijson") if name in sys.modules])"""
    done = subprocess.run([sys.executable, "-c", code, "audit", write("jobs", FAULTY)], capture_output=True, text=True)
    assert ("ERROR" in done.stdout, done.stdout.splitlines()[-1]) == (True, "[]")


@pytest.mark.parametrize("question", [["show", "1"], ["query", "usage-by-account"]])
def test_a_question_to_a_store_imports_no_reader_of_sources(stored, tmp_path, question):
    code = """import sys, contextlib, tresaudit.cli as cli
with contextlib.suppress(SystemExit): cli.main()
print([name for name in ("numpy", "pyarrow.compute", "tresaudit.sources.text") if name in sys.modules])"""
    arguments = [*question, "--store", stored(FAULTY, tmp_path / "store")]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert ("gpu" in done.stdout, done.stdout.splitlines()[-1]) == (True, "[]")


@pytest.mark.parametrize("form", ["table", "csv", "json"])
def test_arrow_without_numpy_gives_the_same_answers(stored, tmp_path, form):
    sql = """select *, hosts('n[1-2]') as hosts, unnest([interval '1 month 2 s', null]) as wait
        from jobs join findings using (run_id) order by finding_id, wait"""
    store = stored(FAULTY, tmp_path / "store")
    for question in ["query", sql], ["show", "1"]:
        arguments = [*question, "--store", store, "--format", form]
        assert run_process(*arguments).stdout == run(*arguments).stdout != ""


def test_a_program_can_audit_after_it_has_run_a_question(stored, write, tmp_path):
    code = """import sys, contextlib, tresaudit.cli as cli
with contextlib.suppress(SystemExit): cli.run_command(["show", "1", "--store", sys.argv[1]])
cli.run_command(["audit", sys.argv[2]])"""
    arguments = stored(FAULTY, tmp_path / "store"), write("jobs", FAULTY)
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")


def test_version_and_completion():
    assert run("--version").stdout == f"tresaudit {__version__}\n"
    env = {"_TRESAUDIT_COMPLETE": "complete_bash", "COMP_WORDS": "tresaudit audit --fail", "COMP_CWORD": "2"}
    assert run_process(env=env).stdout.split() == ["--fail-on"]


def test_checks_lists_and_explains():
    assert "step-exceeds-job" in [row["check_id"] for row in answer("checks")]
    assert "Remedy: The ledger weighs" in run("checks", "step-exceeds-job").stdout
    assert "did you mean step-exceeds-job?" in refusal("checks", "step-exceeds")


@pytest.mark.parametrize(
    ("expect", "cause"),
    [
        ('[[expect]]\ntres = "cpu"\nalocated = 5', "alocated"),
        ("[[expect]]\nallocated = 5", "needs its TRES"),
        ('[[expect]]\ntres = "gpu"\nallocated = 0', "gres/gpu"),
        ('[[expect]]\ntres = "cpu"', "needs a count"),
        ('[[expect]]\ntres = "cpu"\nsteps = { first = 1 }', "'first' is not a step"),
        ("", "no [[expect]]"),
    ],
)
def test_an_expectation_that_could_check_nothing_is_refused(write, expect, cause):
    assert cause in refusal("audit", "-", "--expect", write("expect.toml", expect), stdin=CLEAN)
