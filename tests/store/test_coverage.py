"""A total that reaches past the records says so."""

import re
import shutil

import pytest

import tresaudit
from tests.store.kit import HEADER, job
from tests.support import DATA, audited, run


def gap(*args):
    done = run("query", "usage-by-account", *args)
    assert done.returncode == 0
    return done.stderr.partition("not cover ")[2].strip()


def test_a_file_covers_from_its_earliest_end_or_the_period_given_unless_it_is_filtered(write, tmp_path):
    store, file = tmp_path / "store", write("march", HEADER + job(1, 2) + job(2, 4))
    month = "--store", store, "-S", "2025-03-01", "-E", "2025-04-01"
    audited(file, store=store)
    assert gap(*month) == "c from 2025-03-01T00:00:00 to 2025-03-02T09:00:00, nor 1 other period"
    assert gap("--store", store, "-S", "2025-03-03", "-E", "2025-03-04") == gap("--store", store) == ""
    assert gap("--store", store, "-S", "2025-03-03").startswith("c from 2025-03-04T09:00:01 to ")
    assert gap("--store", store, "-S", "2025-03-03", "--as-of", "2025-03-05") == ""
    assert gap("--store", store, "-S", "2025-03-03", "-E", "2025-03-04", "-M", "other").startswith("other from")
    assert "does not cover" in run("report", *month).stderr
    with pytest.warns(tresaudit.RowsMissing, match="does not cover"):
        tresaudit.open_store(store, starttime="2025-03-01").query("usage-by-user")

    audited(file, store=store, starttime="2025-03-01", endtime="2025-04-01", user="alice")
    assert gap(*month)
    audited(file, store=store, starttime="2025-03-01", endtime="2025-04-01")
    assert gap(*month) == ""
    run("prune", "--store", store, "--before", "2025-03-03")
    assert gap(*month) == "c from 2025-03-01T00:00:00 to 2025-03-03T00:00:00"


def test_a_file_that_stops_far_short_of_the_period_says_so(write):
    file = write("march", HEADER + job(1, 2) + job(2, 4))
    assert gap("--from", file, "-S", "2025-03-02", "-E", "2025-03-05") == ""
    assert gap("--from", file, "-S", "2025-03-02", "-E", "2025-04-01").endswith("to 2025-04-01T00:00:00")


def test_format_1_knows_its_coverage_from_its_audits(tmp_path):
    store = shutil.copytree(DATA / "stores/format-1", tmp_path / "store")
    for _ in "as it is", "migrated":
        assert gap("--store", store, "-S", "2026-12-25T15:30:00", "-E", "2026-12-25T15:30:30") == ""
        assert gap("--store", store, "-S", "2026-12-01", "-E", "2026-12-25T15:30:30").startswith("lab from 2026-12-01")
        run("prune", "--store", store, "--before", "2020-01-01")


@pytest.mark.parametrize("period", [{}, {"starttime": "2025-03-02", "endtime": "2025-03-10"}], ids=str)
def test_a_cluster_that_stops_early_in_a_file_of_several_is_named(write, tmp_path, period):
    def notes(rows):
        file = write("march", HEADER + job(1, 2) + job(2, 9) + rows)
        return " ".join(audited(file, store=tmp_path / "store", **period)["summary"]["notes"])

    busy = "".join(job(number, 2, cluster="d") for number in range(10, 40))
    assert notes(job(1, 4, cluster="d")) == ""
    assert "no record of d from 2025-03-02T09:00:00 to " in notes(busy)
    assert gap("--from", tmp_path / "march", "-S", "2025-03-02", "-E", "2025-03-10").startswith("d from")
    assert notes(busy + job(2, 9, cluster="d")) == notes(busy + job(3, 2, state="RUNNING", cluster="d")) == ""


def test_nor_is_a_late_start_missed_or_an_early_stop_hidden_by_one_long_wait(write):
    def gap_of(rows):
        file = write("march", HEADER + job(1, 2) + job(2, 9) + rows)
        return gap("--from", file, "-S", "2025-03-02", "-E", "2025-03-10")

    early, late = ("".join(job(number, day, cluster="d") for number in range(10, 40)) for day in (2, 9))
    queued = job(3, 9, cluster="d").replace("2025-03-09T07", "2025-03-02T07")
    assert gap_of(late + queued) == gap_of(late) == "d from 2025-03-02T00:00:00 to 2025-03-08T09:00:00"
    one_array = re.sub(r"(?m)^(?=\d)", "10_", late)
    assert gap_of(job(3, 9, cluster="d")) == gap_of(one_array) == ""
    waited = job(3, 2, cluster="d").replace("2025-03-02T07", "2024-11-01T07")
    assert gap_of(early + waited) == gap_of(early) == "d from 2025-03-03T09:00:00 to 2025-03-10T00:00:00"
