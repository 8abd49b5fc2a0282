import re

from tests.benchmarks import shapes
from tests.support import ID_USED_TWICE, NEWEST, answer, refusal, run
from tresaudit.tasks import show

RAW = NEWEST / "sacct-raw.txt.zst"


def shown(*arguments):
    done = run("show", *arguments, env={"COLUMNS": "200"})
    assert done.returncode == 0, done.stderr
    assert max(map(len, done.stdout.splitlines())) <= 80
    return done.stdout


def test_the_differing_cell_is_marked_and_the_remedy_follows():
    text = shown("48", "--from", RAW)
    assert re.search(
        r"requested +allocated +corrected +batch +extern +step 0\n +gres/gpu +2 +1\* +2 +1\*? +1 +2\n", text
    )
    assert "Give the GRES a Type" in text.partition("step-exceeds-job")[2]


def test_every_run_is_shown():
    assert [run["job"]["state"] for run in answer("show", "138", "--from", RAW)] == ["REQUEUED", "COMPLETED"]
    assert shown("121", "--from", RAW).count("No findings") == 3


def test_a_step_shows_what_was_expected_of_it(write):
    expect = write("expect", '[[expect]]\njob = 3\ntres = "gres/mps"\nallocated = 102\nbatch = 50')
    assert re.search(r"gres/mps +102 +102 +102 +\(50\) 51\* +102 +102\n", shown("3", "--from", RAW, "--expect", expect))


def test_many_steps_and_long_names_fit(write):
    steps = "".join(f"1.{n}|x|cpu={1 if n < 500 else n},gres/tmp={10**15}\n" for n in range(540))
    text = shown(
        "1",
        "--from",
        write(
            "jobs",
            f"JobID|JobName|AllocTRES\n1|{'長' * 90}\x1b[2J|cpu=538,gres/tmp={10**15},gres/{'g' * 60}=1\n{steps}",
        ),
    )
    assert all(part in text for part in ("0-499", "step 539", "more steps"))
    assert "\x1b" not in text


def test_a_job_that_is_not_there_is_an_error():
    assert "no job 999" in refusal("show", "999", "--from", RAW)


def test_a_later_job_with_the_same_id_is_not_called_a_run(write):
    headings = re.findall("^Job .*", shown("7", "--from", write("jobs", ID_USED_TWICE)), re.MULTILINE)
    assert headings == ["Job 7 old, run 1 of 2", "Job 7 old, run 2 of 2", "Job 7 new"]


def test_components_are_not_called_runs():
    assert "run 1 of" not in run("show", "122", "--from", NEWEST / "sacct-wide.psv").stdout


def array_with_a_fault(write):
    """30 tasks. Two are flagged: 28 for its batch step, and 30 since only its steps are recorded."""
    lines = [line for line in shapes.lines("array", 30) if not line.startswith("1_30|")]
    return write("array.psv", "".join(x.replace("cpu=8", "cpu=11") if x.startswith("1_28.b") else x for x in lines))


def test_of_a_big_array_only_the_shown_runs_are_read_and_flagged_ones_first(write, monkeypatch):
    read, cells = [], show._cells
    monkeypatch.setattr(show, "_cells", lambda *run: read.append(run[1][0]["job_id"]) or cells(*run))
    text = shown("1", "--from", array_with_a_fault(write))
    expected = [f"1_{n}" for n in (*range(1, 19), 28, 30)]
    assert re.findall(r"^(?:Job|Steps of job) (\w+)", text, re.MULTILINE) == read == expected
    assert "10 more runs" in text


def test_a_very_big_array_is_shown_as_a_small_one_is(write, stored, tmp_path, monkeypatch):
    store = stored(array_with_a_fault(write), tmp_path / "store")
    small = shown("1", "--store", store)
    monkeypatch.setattr(show, "_RUNS_READ_AT_ONCE", 12)
    assert shown("1", "--store", store) == small


def test_json_has_every_run_however_many_are_read_at_once(write, monkeypatch):
    path = array_with_a_fault(write)
    whole = answer("show", "1", "--from", path, "--as-of", "2025-02-01")
    monkeypatch.setattr(show, "_RUNS_READ_AT_ONCE", 12)
    in_parts = answer("show", "1", "--from", path, "--as-of", "2025-02-01")
    assert [run["steps"][0]["job_id"] for run in in_parts] == [f"1_{n}" for n in range(1, 31)]
    for key in "cells", "charges", "efficiency":
        assert [run[key] for run in in_parts] == [run[key] for run in whole]
