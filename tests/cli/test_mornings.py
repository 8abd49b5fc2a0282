"""The terminal on a store that is in daily use."""

import tomllib

import pandas as pd
import pytest

import tresaudit
from tests.ledger.kit import HEADER, UNDERCOUNT, gpus, job_with, record
from tests.support import answer, refusal, run

RECORDS = HEADER + UNDERCOUNT.replace("1|", "7|", 1) + job_with(batch=3)
RUNAWAY = record(9, gpus(4), state="RUNNING", end=None, limit="01:00:00")


@pytest.fixture
def store(write, tmp_path):
    run("audit", write("sacct", RECORDS), "--store", tmp_path / "store")
    return tmp_path / "store"


def statuses(store):
    return {(row["job_id"], row["status"]) for row in answer("query", "from findings", "--store", store)}


def test_the_configs_store_stands_for_the_option(write, tmp_path):
    config = "--config", write("config", 'store.path = "kept"')
    run("audit", write("sacct", RECORDS), *config)
    assert (tmp_path / "kept/store.json").exists()
    other = write("other", HEADER + record(5, gpus(1), gpus(1)))
    assert run("audit", other, "--no-store", *config).returncode == 0
    ids = "select list(job_id order by job_id) as ids from jobs"
    assert answer("query", ids, *config) == [{"ids": ["1", "7"]}]
    assert answer("query", ids, "--from", other, *config) == [{"ids": ["5"]}]
    for command in (
        ["show", 7],
        ["findings"],
        ["report"],
        ["verify"],
        ["ticket", 7],
        ["prune", "--before", "2020-01-01"],
    ):
        assert run(*command, *config).returncode == 0, command
    assert "store.path" in refusal("verify")


@pytest.mark.parametrize("width", [60, 80, 200])
def test_findings_fit_the_terminal(store, width):
    lines = run("findings", "--store", store, env={"COLUMNS": str(width)}).stdout.splitlines()
    assert max(map(len, lines)) <= width
    assert lines[0].split() == ["job", "severity", "status", "check", "cause", *["message"] * (width == 200)]
    (line,) = [line for line in lines if line.startswith("7 ")]
    assert line.split()[:4] == ["7", "error", "new", "gres-below-request"]
    assert ("untyped-gres-undercount" in line) == (width >= 80)


def test_findings_are_selected_exactly(store):
    def jobs(*options):
        return [row["job_id"] for row in answer("findings", "--store", store, *options)]

    assert jobs("--cause", "untyped-gres-undercount") == jobs("--check", "gres-below-request") == ["7"]
    assert jobs("--status", "resolved") == jobs("--severity", "warning") == []
    assert "did you mean untyped-gres-undercount" in refusal(
        "findings", "--store", store, "--cause", "untyped-undercount"
    )


def test_a_printed_waiver_works_and_outlasts_an_audit_without_the_config(store, write):
    printed = run("findings", "--store", store, "-j", 7, "--waiver").stdout
    (waiver,) = tomllib.loads(printed)["waiver"]
    assert str(waiver.pop("before")) == "2025-01-02"
    assert waiver == {"check": ["gres-below-request"], "cluster": "lab", "job": "7", "reason": ""}
    audit = "audit", write("sacct", RECORDS), "--store", store
    assert "reason" in refusal(*audit, "--config", write("config", printed))
    run(*audit, "--config", write("config", printed.replace('""', '"Refunded"')))
    assert statuses(store) == {("1", "known"), ("7", "waived")}
    run(*audit)
    assert statuses(store) == {("1", "known"), ("7", "waived")}
    run(*audit, env={"TRESAUDIT_CONFIG": str(write("config", ""))})
    assert statuses(store) == {("1", "known"), ("7", "new")}


def test_a_waiver_for_an_open_job_needs_an_expiry(write):
    source = write("sacct", HEADER + RUNAWAY), "--as-of", "2025-02-01"
    assert "expires = 2025-03-03" in run("findings", "--waiver", "--from", *source).stdout
    config = write("config", '[[waiver]]\ncheck = "*"\njob = 9\nreason = "known"')
    assert answer("audit", *source, "--config", config)["summary"]["waived"] == 0
    assert "expires" in refusal(
        "audit", *source, "--config", write("wide", '[[waiver]]\ncheck = "*"\njob = "9*"\nreason = "x"')
    )


def test_skipped_checks_take_one_line(write):
    sacct = write("sacct", HEADER + record(1, gpus(1), gpus(1)))
    (line,) = [line for line in run("audit", sacct).stdout.splitlines() if " skipped" in line.lower()]
    assert "--show-skipped" in line
    assert "Skipped runaway-job: needs" in run("audit", sacct, "--show-skipped").stdout


def test_the_jobs_of_a_store_widen_without_a_prefix(store):
    wide = tresaudit.widen_tres(tresaudit.open_store(store).jobs, "req_tres").set_index("job_id")
    assert wide.loc["7", ["gres/gpu", "billing", "req_tres_billing"]].tolist() == [2, 12, 22]


@pytest.mark.parametrize("anonymize", [False, True])
def test_a_query_joins_a_dataframe(store, anonymize):
    reader, prices = tresaudit.open_store(store, anonymize=anonymize), pd.DataFrame({"job_id": ["7"], "price": [3]})
    sql = "select sum(gpus * price * $factor) as cost from corrected_jobs join prices using (job_id)"
    assert reader.query(sql, prices=prices, factor=10).cost.tolist() == [60]
    with pytest.raises(tresaudit.TresauditError, match="give the DataFrame another"):
        reader.query("from jobs", jobs=prices)


@pytest.mark.parametrize("period", [("-S", "2025-01-01T05:00"), ("-E", "2025-01-01T05:00")])
def test_a_file_and_its_store_have_the_same_findings_in_a_period(write, store, period):
    stored, read = (
        answer("findings", *source, *period) for source in (("--store", store), ("--from", write("sacct", RECORDS)))
    )
    assert [row["finding_id"] for row in read] == [row["finding_id"] for row in stored]
    assert bool(read) == (period[0] == "-E")


@pytest.mark.parametrize(("option", "name"), [("-M", "cluster 'lba'"), ("-r", "partition 'lba'")])
@pytest.mark.parametrize("command", ["findings", "bill"])
def test_a_misspelt_name_does_not_pass_for_a_quiet_day(write, store, command, option, name):
    for source in ("--store", store), ("--from", write("sacct", RECORDS)):
        assert run(command, *source, option, "lba").stderr.count(f"has the {name}") == 1
        assert "has the" not in run(command, *source, "-M", "LAB", "-r", "gpu").stderr


def test_a_job_that_is_missing_is_not_blamed_on_its_cluster(store):
    assert "cluster" not in refusal("show", 99, "--store", store, "-M", "lab")


def test_all_clusters_can_be_asked_for_in_capitals(store):
    assert answer("findings", "--store", store, "-M", "ALL") == answer("findings", "--store", store) != []


def test_no_output_is_written_over_the_config_or_into_the_store(write, store):
    config = write("site.toml", "")
    assert "also an input" in refusal(
        "report", "--store", store, "--html", config, env={"TRESAUDIT_CONFIG": str(config)}
    )
    for name in "store.json", "jobs/day=unknown/data.parquet", "findings/a.html":
        assert "a store's own files" in refusal("report", "--store", store, "--html", store / name)
    assert run("report", "--store", store, "--html", store / "jobs.html").returncode == 0
    assert run("verify", "--store", store).returncode == 0


def test_an_empty_check_id_is_no_check():
    assert "there is no check" in refusal("checks", "", "--format", "json")
