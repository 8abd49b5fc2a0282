"""A named query counts all that it can, and tells of the rest."""

import numpy as np
import pytest

import tresaudit
from tests.billing.kit import HEADER, job, month
from tests.support import NEWEST, answer, audited, partly_covered, queried, run

BY_TYPE = job(1, "cpu=1,gres/gpu=2", 10).replace("gres/gpu=2\n", "gres/gpu:a100=2\n")
SHORT = job(2, "cpu=1,gres/shard=4", 26, "2025-01-31T22:00").replace("shard=4\n", "shard=1\n")


def test_gpus_that_are_recorded_only_by_type_were_allocated(write):
    rows = {tres: rest for tres, *rest in queried("requested-vs-allocated", write("jobs", HEADER + BY_TYPE))}
    assert rows["gres/gpu"] == [1, 0, 0, 20, 20]
    assert rows["gres/gpu:a100"] == [1, 1, 0, 0, 20]


def test_the_allocated_hours_of_a_capture_are_its_usage():
    file = NEWEST / "sacct-wide.psv"
    allocated = {
        row["tres"]: row["allocated_hours"] for row in answer("query", "requested-vs-allocated", "--from", file)
    }
    ((gpus, mps),) = queried("select sum(gpus * seconds) / 3600, sum(mps * seconds) / 3600 from usage", file)
    assert (allocated["gres/gpu"], allocated["gres/mps"]) == pytest.approx((gpus, mps))


@pytest.mark.parametrize("name", ["requested-vs-allocated", "request-mismatches"])
def test_a_run_without_a_request_is_counted(write, name):
    assert run("query", name, "--from", write("jobs", HEADER + BY_TYPE)).stderr == ""
    file = write("jobs", HEADER + BY_TYPE + job(3, "cpu=3").replace("|cpu=3|", "||"))
    assert "leaves out 1 run without ReqTRES" in run("query", name, "--from", file).stderr


@pytest.mark.parametrize(("tres", "is_told"), [("shards", True), ("a100", True), ("Shard", False), ("cpu", False)])
def test_a_misspelt_tres_is_not_one_without_mismatches(write, tres, is_told):
    done = run("query", "request-mismatches", "--from", write("jobs", HEADER + SHORT), "--param", f"tres={tres}")
    assert ("no selected job asked for" in done.stderr) == is_told


@partly_covered
def test_the_months_hours_at_stake_add_up_in_a_file_as_in_a_store(write, tmp_path):
    file = write("jobs", HEADER + SHORT)
    audited(file, store=tmp_path / "store")
    for source in ("--from", file), ("--store", tmp_path / "store"):
        months = [answer("query", "hours-at-stake", *source, *month(number)) for number in (1, 2)]
        assert [[row["hours_at_stake"] for row in rows] for rows in months] == [[78], []]


def test_a_run_in_doubt_by_unknown_hours_is_counted(write):
    assert run("query", "hours-at-stake", "--from", write("jobs", HEADER + SHORT)).stderr == ""
    ends_before_it_starts = job(3, hours=-1)
    said = run("query", "hours-at-stake", "--from", write("jobs", HEADER + SHORT + ends_before_it_starts)).stderr
    assert "leaves out 1 run in doubt by unknown hours" in said


def test_the_stakes_of_a_store_tell_of_its_unreadable_rows(write, tmp_path):
    audited(write("jobs", HEADER + SHORT + job(3, "cpu=many")), store=tmp_path / "store")
    assert "could not be read" in run("query", "hours-at-stake", "--store", tmp_path / "store").stderr


@pytest.mark.parametrize(
    ("selection", "is_listed"),
    [
        (["-A", "optics"], True),
        (["-M", "lab"], True),
        (["--qos", "normal"], True),
        (["-j", "3", "-u", "alice"], True),
        (["-j", "1"], False),
    ],
)
def test_no_selection_of_a_store_hides_a_row_that_may_be_of_it(write, tmp_path, selection, is_listed):
    store, page = ["--store", tmp_path / "store"], tmp_path / "page.html"
    audited(write("jobs", HEADER + job(1) + job(3, "cpu=many")), store=store[1])
    assert [row["check_id"] for row in answer("findings", *store, *selection)] == ["unreadable-row"] * is_listed
    run("report", *store, *selection, "--html", page)
    assert ('<body data-verdict="clean"' in page.read_text()) != is_listed


@pytest.mark.parametrize(("kind", "is_told"), [("a1000", True), ("A1*", False)])
def test_a_misspelt_gpu_type_is_not_an_unused_one(write, kind, is_told):
    file = write("jobs", HEADER + job(1, "gres/gpu:a100=1"))
    said = run("query", "usage-by-user", "--from", file, "--param", f"gpu_type={kind}").stderr
    assert ("no selected job has GPUs of type" in said) == is_told


@pytest.mark.parametrize(
    ("option", "known", "unknown"), [("-j", "1", "99"), ("-u", "alice", "Alice"), ("-r", "p", "P")]
)
def test_a_name_or_an_id_without_a_job_is_told(write, tmp_path, option, known, unknown):
    file, store = write("jobs", HEADER + job(1)), ["--store", tmp_path / "store"]
    audited(file, store=store[1])
    for command in ["findings", "--from", file], ["findings", *store], ["bill", *store], ["report", *store]:
        assert "no job " not in run(*command, option, known).stderr
        assert unknown in run(*command, option, f"{known},{unknown}").stderr


@pytest.mark.parametrize(("tres", "is_told"), [("gres/shard*", True), ("gres/shard", False)])
def test_a_glob_that_counts_a_gres_twice_is_told(write, tres, is_told):
    done = run("query", "request-mismatches", "--from", write("jobs", HEADER + SHORT), "--param", f"tres={tres}")
    assert ("a total and its types alike" in done.stderr) == is_told


def test_a_finding_on_no_node_has_a_row(write):
    assert queried("findings-by-node", write("jobs", HEADER + SHORT)) == [("lab", None, 1, 1, 0)]


def test_a_job_is_selected_by_a_cell_of_a_dataframe(write):
    records = tresaudit.read_records(write("jobs", HEADER + BY_TYPE + SHORT), jobs=np.int64(2))
    assert list(records.jobs["job_id"]) == ["2"]
