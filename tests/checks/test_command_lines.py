import pyarrow as pa
import pytest

from tests.support import HEALTHY, PAWSEY, queried
from tresaudit.checks.command_lines import number_command_lines, parsed_command_lines
from tresaudit.slurm.request import read_submit_line
from tresaudit.workspace import Database

WANTED = ("gres", "gpus", "gpus-per-node", "gpus-per-task", "nodes", "ntasks", "ntasks-per-gpu", "exclusive")
AWKWARD = [
    ("sbatch -J my job --gres=gpu:2 a.sh", "my job"),
    ("sbatch -J my job --gres=gpu:2 a.sh", None),
    ("sbatch --gres=gpu:1 -o a b --gres=gpu:2 a.sh", "a.sh"),
    ("sbatch --gres=gpu:1 --job-name=x a.sh --gres=gpu:2", "x"),
    ("sbatch --gpus=1 --wrap srun -c --gpus=2 true", "wrap"),
    ("/usr/bin/srun -vN 2 --part gpu -lG2 --exclusive=user ./a -N 3", "a"),
    ("srun -pgpu -G 1 ./a -x : -G2 -c 3 ./b", "a"),
    ("sbatch -W --spank=1 --gres gpu:1 größe.sh -n 4", "größe.sh"),
    ("salloc", "interactive"),
    ("/usr/bin/python3 submit.py --gres=gpu:1", "api"),
]


def read(lines):
    with Database() as db:
        texts, names = zip(*lines, strict=True)
        db.create("given", pa.table({"run": range(len(lines)), "submit_line": texts, "job_name": names}))
        number_command_lines(db, "lines", "from given", WANTED)
        return parsed_command_lines(db, "lines"), db.column("select line from lines order by run")


def gist(line):
    return line and [
        {name: value if name in WANTED else None for name, value in request.options.items()}
        for request in line.components
    ]


@pytest.mark.parametrize("capture", [None, HEALTHY[-1], PAWSEY[-1]], ids=lambda capture: capture and capture.name)
def test_a_cut_line_reads_like_the_whole_one(capture):
    sql = "select submit_line, job_name from jobs where submit_line is not null"
    lines = queried(sql, capture / "sacct-all.psv.zst") if capture else AWKWARD
    parsed, numbers = read(lines)
    assert [gist(parsed[number]) for number in numbers] == [gist(read_submit_line(*line)) for line in lines]


def test_lines_that_differ_in_nothing_wanted_are_parsed_once():
    line = "sbatch -J run{0} --mem={0}M -c{0} -o {0}.out --gres=gpu:1 --exclusive case{0}.sh --seed {0} -k{0}"
    parsed, numbers = read([(line.format(n), f"run{n}") for n in range(1, 50)])
    assert len(numbers) == 49
    assert [each.components[0].per_node for each in parsed] == [{"gres/gpu": 1}]
