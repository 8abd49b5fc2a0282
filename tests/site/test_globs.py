"""Slurm's ranges, wherever the config takes a glob."""

import duckdb
import pytest

from tests.billing.kit import HEADER, amounts, job, rate
from tests.support import answer, refusal
from tresaudit.common.text import literal
from tresaudit.site.globs import fits, fits_sql

TASKS = [f"20_{task}" for task in range(16)]
NODES = ["gpu0", "gpu1", "gpu4", "gpu01", "gpu04", "gpu04a", "gpu05", "gpu[01-04]", "it's"]


@pytest.mark.parametrize(
    ("glob", "names", "wanted"),
    [
        ("20_[10-12]", TASKS, "20_10 20_11 20_12"),
        ("20_[1-3]", TASKS, "20_1 20_2 20_3"),
        ("20_[1,9-10]", TASKS, "20_1 20_9 20_10"),
        ("20_[3-13:5%2]", TASKS, "20_3 20_8 20_13"),
        ("20_[14-5000]", TASKS, "20_14 20_15"),
        ("20_[13-5]", TASKS, "20_1 20_3 20_4 20_5"),
        ("20_[02-3]", TASKS, "20_0 20_2 20_3"),
        ("20_[15-99999]", TASKS, "20_15"),
        ("2[!1-9]?[9-10]", TASKS, "20_9 20_10"),
        ("2[9-0]_[9-10]", TASKS, ""),
        ("2.[9-10]", TASKS, ""),
        ("20_[14]", TASKS, "20_1 20_4"),
        ("20_[1-23-4]", TASKS, "20_1 20_2 20_3 20_4"),
        ("20_1[!0-3]", TASKS, "20_14 20_15"),
        ("gpu[01-04]", NODES, "gpu01 gpu04 gpu[01-04]"),
        ("gpu[02-04]*", NODES, "gpu04 gpu04a"),
        ("gpu[3-999]*", NODES, "gpu4"),
        ("[a-h]p[]u ^-][04-05]", NODES, "gpu04 gpu05"),
        ("it's", NODES, "it's"),
    ],
)
def test_python_and_sql_select_the_same(glob, names, wanted):
    assert [name for name in names if fits(name, glob)] == wanted.split()
    every_name = f"select unnest([{', '.join(map(literal, names))}]) as name"
    selected = duckdb.sql(f"from ({every_name}) where {fits_sql('name', [glob])}").fetchall()
    assert {name for (name,) in selected} == set(wanted.split())


def test_an_adjustment_refunds_the_tasks_of_a_range(write):
    config = write("config", rate("hours") + '[[adjust]]\njob = "20_[13-14]"\nhours = 0\nreason = "An outage"')
    billed = amounts("--from", write("jobs", HEADER + "".join(map(job, TASKS[:15]))), "--config", config)
    assert [task for task in TASKS[:15] if not billed[task]] == ["20_13", "20_14"]


def test_a_rate_prices_the_accounts_of_a_range(write):
    jobs = write("jobs", HEADER + "".join(job(number, account=f"p{number}") for number in (1, 2, 10, 11)))
    config = write("config", rate("5", 'account = "P[10-12]"') + rate("1"))
    assert amounts("--from", jobs, "--config", config) == {"1": 1, "2": 1, "10": 5, "11": 5}


@pytest.mark.parametrize("selector", ['partition = "a,b[1,2]"', 'user = "ann, bob"', 'account = "X,Y"'])
def test_commas_make_a_list_in_a_rate_and_an_adjustment(write, selector):
    jobs = job(1, partition="a", user="ann", account="x") + job(2, partition="b2", user="bob", account="y") + job(3)
    for chosen in rate("5 * hours", selector), f'[[adjust]]\n{selector}\nhours = 5\nreason = "From the log"\n':
        config = write("config", chosen + rate("hours"))
        assert amounts("--from", write("jobs", HEADER + jobs), "--config", config) == {"1": 5, "2": 5, "3": 1}


def test_a_waiver_covers_the_tasks_of_a_range(write):
    jobs = write("jobs", HEADER + "".join(job(task, "cpu=1,cpu=1") for task in ("20_1", "20_12")))
    config = write("config", '[[waiver]]\ncheck = "*"\njob = "20_[10-12]"\nbefore = 2026-01-01\nreason = "Known"')
    assert {finding["job_id"] for finding in answer("findings", "--from", jobs, "--config", config)} == {"20_1"}


@pytest.mark.parametrize(
    ("glob", "cause"),
    [("20_[12]", "write 20_12"), ("20_[0-100000]", "more than 100,000")],
)
def test_a_range_that_cannot_be_followed_is_refused(write, glob, cause):
    config = write("config", f'[[adjust]]\njob = "{glob}"\nhours = 0\nreason = "An outage"')
    assert cause in refusal("bill", "--from", write("jobs", HEADER + job(1)), "--config", config)
