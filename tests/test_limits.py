"""What is past a stated limit is refused, and what is large but real is read, both under a cap on memory."""

import json
import resource
import subprocess

import pytest

from tests.support import PROGRAM
from tresaudit.sources.text.blocks import MAX_RECORD_CHARACTERS

CAP = 2 << 30
HEADER = "JobID|State|NodeList|AllocTRES|SubmitLine\n"


def capped(*args):
    return subprocess.run(
        [*PROGRAM, *map(str, args), "--format", "json", "--threads", "2"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
    )


@pytest.mark.parametrize(
    ("row", "options", "cause"),
    [
        ("1|FAILED|n[1-999999999]|cpu=1|", (), "250,000 hosts"),
        ("1|FAILED|" + "n[1-999]" * 7 + "|cpu=1|", (), "250,000 hosts"),
        ("1|FAILED|n1|cpu=1|sbatch " + "x" * 2 * MAX_RECORD_CHARACTERS, (), "16 MiB"),
        ("1|FAILED|n1|cpu=" + "9" * 5000 + "|", (), "AllocTRES"),
        ("1|FAILED|n1|cpu=1|", ("--include", "n[1-999999999]"), "250,000 hosts"),
    ],
    ids=["a range", "a product of ranges", "a line", "a count", "a filter"],
)
def test_what_is_past_a_limit_is_refused(write, row, options, cause):
    done = capped("audit", write("jobs", HEADER + row + "\n"), *options)
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_an_array_range_is_never_expanded(write):
    done = capped("audit", write("jobs", HEADER + "1_[0-4000000]|PENDING|None assigned||sbatch -a 0-4000000 a.sh\n"))
    assert json.loads(done.stdout)["summary"]["jobs"] == 1


def test_a_job_with_100000_steps_on_10000_nodes(write, tmp_path):
    job = "1|COMPLETED|n[00001-10000]|cpu=10000,gres/gpu=40000,node=10000|salloc -N10000 --gres=gpu:4\n"
    steps = "".join(
        f"1.{number}|COMPLETED|n[{first:05}-{first + 4999:05}]|cpu=5000,gres/gpu=20000,node=5000|srun a {number}\n"
        for number in range(100_000)
        for first in [number % 5000 + 1 if number != 777 else 5002]
    )
    hosts = write("hosts", "".join(f"n{number:05} slots=4\n" for number in range(1, 10_001)))
    done = capped("audit", write("jobs", HEADER + job + steps), "--hostfile", hosts, "--store", tmp_path / "store")
    result = json.loads(done.stdout or "null")
    assert result, done.stderr
    assert result["summary"]["steps"] == 100_000
    assert [(finding["step"], finding["node"]) for finding in result["findings"]] == [("777", "n10001")]
