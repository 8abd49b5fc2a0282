import re

from tests.support import NEWEST, answer, refusal, run

RAW = NEWEST / "sacct-raw.txt.zst"


def shown(*arguments):
    done = run("show", *arguments, env={"COLUMNS": "200"})
    assert done.returncode == 0, done.stderr
    assert max(map(len, done.stdout.splitlines())) <= 80
    return done.stdout


def test_the_differing_cell_is_marked_and_the_remedy_follows():
    text = shown("48", "--from", RAW)
    assert re.search(
        r"requested +allocated +expected +corrected +batch +extern\n +gres/gpu +2 +1\* +2 +2 +1\*? +1\n", text
    )
    assert re.search(r"step 0\n +gres/gpu +2\n", text)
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


def test_components_are_not_called_runs():
    assert "run 1 of" not in run("show", "122", "--from", NEWEST / "sacct-wide.psv").stdout
