import csv
import io
import subprocess

import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.store.kit import HEADER, job, snapshot
from tests.support import (
    HEALTHY,
    NEWEST,
    PROGRAM,
    answer,
    audited,
    partly_covered,
    queried,
    refusal,
    run,
    sreport_accounts,
)
from tresaudit.errors import RowsMissing, TresauditError
from tresaudit.outputs.named_queries import named_queries
from tresaudit.site.config import Config

RAW = NEWEST / "sacct-raw.txt.zst"


@pytest.fixture(scope="module")
def store(stored, tmp_path_factory):
    return stored(RAW, tmp_path_factory.mktemp("query") / "store")


@pytest.mark.parametrize("name", sorted(set(named_queries(Config())) - {"changes"}))
def test_a_named_query_gives_the_same_from_the_store_and_the_source(store, name):
    def rounded(rows):
        return sorted(str([round(cell, 9) if isinstance(cell, float) else cell for cell in row]) for row in rows)

    assert rounded(queried(name, store=store)) == rounded(queried(name, RAW)) != []


@pytest.mark.parametrize("capture", HEALTHY, ids=lambda capture: capture.name)
def test_gpu_seconds_are_sreports(capture):
    ours = {
        account: round(hours * 3600)
        for account, _, hours, *_ in queried("usage-by-account", capture / "sacct-wide.psv")
    }
    theirs = {account: used for (account, tres), used in sreport_accounts(capture).items() if tres == "gres/gpu"}
    suspended = sum(
        n
        for (n,) in queried(
            "select gpus * suspended_s from jobs where account = 'physics' and gpus > 0", capture / "sacct-wide.psv"
        )
    )
    assert (ours["biology"], ours["ml"], ours["physics"] + suspended) == (
        theirs["biology"],
        theirs["ml"],
        theirs["physics"],
    )
    assert suspended in (4, 5, 6)


@partly_covered
def test_usage_is_clipped_so_that_periods_add_up(write, tmp_path):
    file = write("jobs", HEADER + job(1, 1, last_day=4) + job(2, 3) + job(3, 4, state="RUNNING"))
    audited(file, store=tmp_path / "store", as_of="2025-03-05")

    def hours(start, end, **source):
        return sum(
            row[2]
            for row in queried("usage-by-user", starttime=f"2025-03-0{start}", endtime=f"2025-03-0{end}", **source)
        )

    assert [hours(a, b, store=tmp_path / "store") for a, b in ((1, 2), (2, 4), (4, 9), (1, 9))] == [16, 49, 25, 90]
    days = queried("gpu-hours-per-day", file, as_of="2025-03-05T00:00Z", timezone="UTC")
    assert [(day.day, round(gpu_hours, 6)) for day, gpu_hours, *_ in days] == [(1, 16), (2, 24), (3, 25), (4, 25)]
    local = queried("gpu-hours-per-day", store=tmp_path / "store", timezone="Asia/Tokyo")
    assert [round(row[1], 6) for row in local] == [7, 24, 25, 25, 9]


def test_gpu_types_add_up_to_the_total_and_shares_are_not_gpus(store):
    by_type = {kind: hours for kind, _, hours, *_ in queried("usage-by-gpu-type", store=store)}
    assert sum(by_type.values()) == pytest.approx(sum(row[2] for row in queried("usage-by-account", store=store)))
    with pytest.warns(RowsMissing, match="leaves out GPUs of no known type"):
        a100 = queried("usage-by-account", store=store, parameters={"gpu_type": "A100"})
    assert sum(row[2] for row in a100) == pytest.approx(by_type["a100"])
    assert set(by_type) == {"a100", "a100_3g.20gb", "1g.10gb", "v100", None}


@pytest.mark.parametrize(("typed", "is_told"), [(1, True), (2, False)])
def test_a_total_of_one_type_tells_of_gpus_that_have_none(write, typed, is_told):
    file = write("jobs", HEADER + job(1, step_gpus=2).replace("gpu=1", f"gpu=2,gres/gpu:a100={typed}"))
    said = run("query", "usage-by-user", "--from", file, "--param", "gpu_type=a100").stderr
    assert ("no known type in 1 run" in said) == is_told


def test_hours_at_stake_count_each_run_and_tres_once(store):
    assert queried("select count(*) > 2 from findings where job_id = '48'", store=store) == [(True,)]
    assert queried("select tres, hours * 3600 from stakes where job_id = '48'", store=store) == [("gres/gpu", 2.0)]
    columns = [name for name, *_ in queried("describe stakes", store=store)]
    assert ",".join(columns) == "run_id,cluster,job_id,user,account,partition,tres,occurred_at,hours"


def test_a_store_is_selected_like_a_source(store):
    sql = "select (select count(*) from jobs), (select count(*) from steps), (select count(*) from findings)"
    for selection in (
        {"user": "bob"},
        {"jobs": "122,147_1"},
        {"include": ["old2"]},
        {"partition": "a100", "clusters": "LAB"},
    ):
        assert queried(sql, store=store, **selection) == queried(sql, RAW, **selection)


@pytest.mark.parametrize(
    "sql",
    [
        "copy (select 1) to '{store}/jobs/day=unknown/data.parquet'",
        "select 1; copy (select 1) to '{store}/x'",
        "drop view jobs",
        "from enable_logging(storage = 'file', storage_path = '{store}/log.csv')",
        "from read_text('/etc/hostname')",
    ],
)
def test_a_query_cannot_change_the_store(store, sql):
    before = snapshot(store)
    with pytest.raises(TresauditError):
        queried(sql.format(store=store), store=store)
    assert snapshot(store) == before


@pytest.mark.parametrize(
    ("arguments", "told"),
    [
        (["select gpu from jobs"], "jobs has run_id, cluster, job_id"),
        (["from job"], "The tables are jobs, steps"),
        (["usage-by-acount"], "did you mean usage-by-account?"),
        (["usage-by-account", "--param", "type=a"], "it has gpu_type"),
        (["select $n"], "--param n=VALUE"),
        (["select job_name::int from jobs"], "Could not convert"),
        (["from jobs", "--from", RAW], "either --store or a source"),
    ],
)
def test_a_mistake_says_what_would_be_right(store, arguments, told):
    assert told in refusal("query", *arguments, "--store", store)


def test_every_format_has_the_same_rows(store):
    sql = "select job_id, db_index, start_time, alloc_tres, 'nan'::double as odd from jobs where job_id = '48'"
    (row,) = answer("query", sql, "--store", store)
    assert (row["start_time"], row["alloc_tres"]["gres/gpu"], row["odd"]) == ("2026-12-25T15:29:30Z", 1, None)
    (cells,) = csv.DictReader(io.StringIO(run("query", sql, "--store", store, "--format", "csv").stdout))
    data = subprocess.run([*PROGRAM, "query", sql, "--store", store, "--format", "parquet"], capture_output=True).stdout
    assert (
        row["db_index"]
        == int(cells["db_index"])
        == parquet.read_table(pa.BufferReader(data))["db_index"][0].as_py()
        > 2**63
    )


def test_head_ends_it_quietly(store):
    script = '"$@" query "from range(1000000)" --store "$0" | head -1; echo "${PIPESTATUS[0]}"'
    done = subprocess.run(["bash", "-c", script, store, *PROGRAM], capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (["range", "0"], "")


def test_a_site_adds_its_own(store, write):
    write(
        "own/big.sql",
        '/*\nsummary = "Big."\nparameters = { gpus = { default = "99" } }\n*/\n'
        "select count(*) from jobs where gpus >= $gpus::int;",
    )
    config = write("config.toml", '[queries]\nfolder = "own"')
    assert queried("big", store=store, config=config) == [(0,)]
    assert queried("big", store=store, config=config, parameters={"gpus": "8"}) == [(1,)]
    assert "big" in [row["query"] for row in answer("query", "--config", config)]


def test_a_query_tells_of_rows_that_it_could_not_read(write):
    done = run("query", "select count(*) from jobs", "--from", write("jobs", "JobID|AllocTRES\n1|cpu=1\n2|cpu=?\n"))
    assert "1 row could not be read" in done.stderr


@pytest.mark.parametrize(("row", "is_missed"), [("2|cpu=?", True), ("1.0|cpu=?", False), ("2|cpu=1", False)])
def test_a_total_from_the_store_tells_of_a_job_that_an_audit_could_not_read(write, tmp_path, row, is_missed):
    store = tmp_path / "store"
    audited(write("jobs", f"JobID|AllocTRES\n1|cpu=1\n{row}\n"), store=store)
    for options in (), ("-u", "alice", "--anonymize"):
        done = run("query", "usage-by-account", "--store", store, *options)
        assert (done.returncode, "1 row that could not be read" in done.stderr) == (0, is_missed)
    assert run("query", "findings-by-check", "--store", store).stderr == ""


def test_anonymized_tables_name_nobody_and_keep_the_counts(write, tmp_path, monkeypatch):
    store, expect = (
        tmp_path / "store",
        write("expect", '[[expect]]\nuser = "alice"\nname = "alice-run"\ntres = "cpu"\nallocated = 3'),
    )
    audited(write("jobs", HEADER + job(1, step_gpus=2) + job(2, user="bob")), store=store, expect=expect)
    tables = [
        queried(f"from {table}", store=store, anonymize=True)
        for table in ("jobs", "steps", "tres", "findings", "usage")
    ]
    assert not any(word in str(tables) for word in ("alice", "bob", "secret"))
    sql = 'select "user", sum(gpus) from jobs group by 1 order by 1'
    pseudonyms = queried(sql, store=store, anonymize=True)
    assert [gpus for _, gpus in pseudonyms] == [1, 1]
    assert queried(sql, store=store, anonymize=True, user="bob")[0] in pseudonyms
    monkeypatch.setenv("TRESAUDIT_ANONYMIZE_KEY", "another")
    assert not set(queried(sql, store=store, anonymize=True)) & set(pseudonyms)


def test_intervals_lists_and_flags_are_plain_in_every_format(store):
    sql = "select interval '1 day 2 seconds' as wait, null::interval as none, ['a', 'b'] as list, true as flag"
    assert run("query", sql, "--store", store, "--format", "csv").stdout.splitlines()[1] == '86402,,"a,b",true'
    assert answer("query", sql, "--store", store) == [{"wait": 86402, "none": None, "list": ["a", "b"], "flag": True}]
    data = subprocess.run([*PROGRAM, "query", sql, "--store", store, "--format", "parquet"], capture_output=True).stdout
    assert parquet.read_table(pa.BufferReader(data))["wait"][0].as_py().total_seconds() == 86402
    assert "9999" in refusal("query", "select 'infinity'::timestamptz", "--store", store)


def test_no_answer_is_empty_for_a_reason_that_goes_untold(store):
    assert "without times" in run("query", "usage-by-user", "--from", NEWEST / "sacct-minimal.psv").stderr
    assert [row[1] for row in queried("request-mismatches", store=store, parameters={"tres": "MPS"})] == ["13"]


def test_repeated_selectors_add_up(store):
    users = answer("query", "select distinct user from jobs order by 1", "--store", store, "-u", "bob", "-u", "alice")
    assert users == [{"user": "alice"}, {"user": "bob"}]


def test_the_released_columns_of_usage_keep_their_places(write):
    header = run("query", "from usage", "--from", write("jobs", "JobID\n1\n"), "--format", "csv").stdout.split()[0]
    assert header.split(",")[40:44] == ["observed_at", "from_time", "until_time", "seconds"]
