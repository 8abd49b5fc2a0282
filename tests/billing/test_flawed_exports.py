"""A bill says so if its export may have spoilt it, until a sound one has been read."""

import pytest

from tests.billing.kit import HEADER, amounts, job, month, rate
from tests.support import audited, run

JANUARY = {"starttime": "2025-01-01", "endtime": "2025-02-01"}
TOO_HIGH = "lacks both Elapsed and Suspended"
WITH_TIMES = "JobID|Cluster|State|Submit|Start|End|AllocTRES{}\n"
TEN_HOURS = "1|lab|COMPLETED|2025-01-10T00:00:00|2025-01-10T00:00:00|2025-01-10T10:00:00|cpu=1{}\n"


def export(column="", value=""):
    return WITH_TIMES.format(column and f"|{column}") + TEN_HOURS.format(value and f"|{value}")


@pytest.fixture
def options(write):
    return "--config", write("config", rate("cpus * hours")), *month(1)


@pytest.mark.parametrize("sound", [("Elapsed", "07:00:00"), ("ElapsedRaw", "25200"), ("Suspended", "03:00:00")])
def test_a_bill_from_start_and_end_alone_says_that_it_may_charge_a_suspension(write, tmp_path, options, sound):
    thin, whole, store = write("thin", export()), write("whole", export(*sound)), tmp_path / "store"
    assert TOO_HIGH in run("bill", "--from", thin, *options).stderr
    assert TOO_HIGH not in run("bill", "--from", thin, "--from", whole, *options).stderr
    for _ in "at first", "again":
        audited(thin, store=store, as_of="2025-03-01", **JANUARY)
        assert TOO_HIGH in run("bill", "--store", store, *options).stderr
    assert run("query", "usage-by-account", "--store", store, *month(1)).stderr == ""
    for file in whole, thin:  # The sound one counts as read earlier, and must win even so.
        audited(file, store=store, as_of="2025-02-01", **JANUARY)
        assert run("bill", "--store", store, *options).stderr == ""
        assert amounts("--store", store, *options) == {"1": 7}


@pytest.mark.parametrize("order", [("thin", "whole"), ("whole", "thin")], ids=str)
def test_an_elapsed_that_shows_no_suspension_ends_the_doubt_too(write, tmp_path, options, order):
    files = {"thin": export(), "whole": export("Elapsed", "10:00:00")}
    for name in order:
        audited(write(name, files[name]), store=tmp_path / "store")
    assert TOO_HIGH not in run("bill", "--store", tmp_path / "store", *options).stderr


def test_an_elapsed_that_was_read_does_not_give_way_to_an_older_one(write, tmp_path, options):
    audited(write("newer", export("Elapsed", "10:00:00")), store=tmp_path / "store", as_of="2025-02-01", **JANUARY)
    audited(write("older", export("Elapsed", "04:00:00")), store=tmp_path / "store")
    assert amounts("--store", tmp_path / "store", *options) == {"1": 10}


def test_the_doubt_is_of_every_month_in_which_the_job_ran(write, tmp_path, options):
    running = export("Elapsed", "02:00:00").replace("COMPLETED", "RUNNING").replace("2025-01-10T10:00:00", "Unknown")
    audited(write("january", running), store=tmp_path / "store", as_of="2025-02-01", **JANUARY)
    assert TOO_HIGH not in run("bill", "--store", tmp_path / "store", *options).stderr
    ended = write("february", export().replace("01-10T10", "02-02T10"))
    audited(ended, store=tmp_path / "store", starttime="2025-02-01", endtime="2025-03-01")
    assert TOO_HIGH in run("bill", "--store", tmp_path / "store", *options, "--close").stderr


@pytest.mark.parametrize("config", [rate("1"), rate("hours") + '[[adjust]]\njob = 1\nhours = 7\nreason = "log"'])
def test_there_is_no_doubt_of_hours_that_are_not_priced_or_are_adjusted(write, config):
    assert run("bill", "--from", write("thin", export()), "--config", write("config", config)).stderr == ""


def test_a_store_remembers_that_a_file_may_have_been_cut_short(write, tmp_path, options):
    text, store = HEADER + job(1) + job(2, start="2025-01-20"), tmp_path / "store"
    audited(write("cut", text.removesuffix("\n")), store=store, as_of="2025-03-01", **JANUARY)
    assert "may have been cut short" in run("bill", "--store", store, *options).stderr
    assert "may have been cut short" in run("bill", "--store", store, "-S", "2025-01-25", "-E", "2025-01-26").stderr
    assert "may have been cut short" in run("query", "usage-by-account", "--store", store).stderr
    audited(write("whole", text), store=store, as_of="2025-03-01", **JANUARY)
    assert run("bill", "--store", store, *options).stderr == ""


def test_an_export_without_jobs_is_told_of_by_its_own_period(write, tmp_path):
    audited(write("december", HEADER + job(1, start="2024-12-10")), store=tmp_path / "store")
    (finding,) = audited(write("none", HEADER), store=tmp_path / "store", as_of="2025-06-01", **JANUARY)["findings"]
    assert finding["message"].endswith("on lab from 2025-01-01 00:00 to 2025-02-01 00:00 UTC")
