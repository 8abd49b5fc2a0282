"""The store's position, and what a night's silence means. test_lab_nights.py does the same against real Slurm."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.store.kit import HEADER, job
from tests.support import audited, queried, refusal, run
from tresaudit.loading import listings
from tresaudit.sources.files import read_file
from tresaudit.sources.text import TextOptions
from tresaudit.store import Store
from tresaudit.workspace import Database


def march(day, hour=0):
    return datetime(2025, 3, day, hour, tzinfo=UTC)


@pytest.fixture
def night(write, tmp_path, monkeypatch):
    """night(day, rows) audits at midnight with a live source that has these rows, and returns what it was asked for."""

    def night(day, rows, store=tmp_path / "store", header=HEADER, **options):
        asked = []

        def read(request, selection):
            listing = read_file(write("live", header + rows), TextOptions(ZoneInfo("UTC")))
            listing.kind, listing.observed_at = "sacct", request.now
            listing.windows = {name: selection.window(name, request.now) for name in selection.clusters or ("c", "d")}
            asked.append((listing.windows, selection.unfinished))
            return listing

        monkeypatch.setattr(listings, "read_sacct", read)
        result = audited(store=store, as_of=march(day).isoformat(), **options)
        return *asked[0], [f for f in result["findings"] if f["check_id"] == "too-few-jobs"]

    return night


def test_each_cluster_resumes_from_its_own_last_record_and_looks_back(night):
    night(6, job(1, 5) + job(2, 5, state="RUNNING") + job(1, 5, hours=(1, 2, 3), cluster="d"))
    windows, unfinished, _ = night(20, "")
    assert {name: start for name, (start, _) in windows.items()} == {
        "c": march(5, 9) - timedelta(hours=48),
        "d": march(5, 3) - timedelta(hours=48),
    }
    assert unfinished == {"c": (2,)}


@pytest.mark.parametrize(
    "options", [{"user": "alice"}, {"starttime": "2025-03-10"}, {"clusters": "d"}, {"include": ["n2"]}], ids=str
)
def test_a_filtered_or_disjoint_read_does_not_move_the_position(night, tmp_path, options):
    night(6, job(1, 5))
    night(12, job(2, 11), **options)
    assert Store(tmp_path / "store").manifest.positions["c"] == march(5, 9)
    night(12, job(2, 11))
    assert Store(tmp_path / "store").manifest.positions["c"] == march(11, 9)


def test_the_first_live_read_goes_on_from_imported_files(night, write, tmp_path):
    audited(write("history", HEADER + job(1, 5)), store=tmp_path / "store")
    assert night(20, "")[0]["c"][0] == march(3, 9)


def test_a_usual_night_is_silent_and_a_thin_one_is_not(night, tmp_path):
    def days(*numbers, size=30):
        return "".join(job(100 * day + n, day) for day in numbers for n in range(size))

    assert night(6, days(1, 2, 3, 4, 5), starttime="2025-03-01")[2] == []
    assert night(7, days(4, 5) + days(6, size=12))[2] == []
    (thin,) = night(8, days(5) + days(7, size=1))[2]
    assert (thin["cluster"], thin["severity"], thin["expected"], thin["actual"]) == ("c", "error", "about 30", "1")
    assert queried("select audit, jobs, outcome from audits order by 1", store=tmp_path / "store")[-1] == (
        3,
        31,
        "error",
    )


def test_a_retired_cluster_is_not_expected_to_have_jobs(night, write):
    config = write("config", "[store]\nretired_clusters = { D = 2025-03-01 }")
    assert {finding["cluster"] for finding in night(2, "", config=config)[2]} == {"c"}


def test_a_cluster_is_expected_to_have_jobs_until_it_is_retired(night, write):
    config = write("config", "[store]\nretired_clusters = { d = 2025-03-05 }")
    silent = night(9, "", config=config, starttime="2025-03-01")[2]
    assert {finding["cluster"]: finding["occurred_at"].day for finding in silent} == {"c": 9, "d": 5}


def test_a_first_night_without_jobs_is_not_all_clear(night):
    assert {finding["cluster"] for finding in night(2, "")[2]} == {"c", "d"}


def test_a_record_of_the_future_does_not_move_the_position(night, tmp_path):
    night(6, job(1, 5, hours=(1, 2, 3)) + job(2, 5).replace("2025-03-05T09", "2035-03-05T09"))
    assert Store(tmp_path / "store").manifest.positions["c"] == march(5, 8)


def test_merged_slices_cover_their_windows_and_keep_to_the_limits(night, tmp_path, monkeypatch):
    slices = [tmp_path / f"slice-{day}" for day in (1, 2)]
    for day, path in enumerate(slices, 1):
        night(9, job(day, day), path, starttime=f"2025-03-0{day}", endtime=f"2025-03-0{day + 1}", clusters="c")
    limits = []

    def enter_and_note(db):
        limits.append(tuple(db.value(f"select current_setting('{name}')") for name in ("threads", "memory_limit")))
        return db

    monkeypatch.setattr(Database, "__enter__", enter_and_note)
    assert run("merge", "--store", tmp_path / "store", "--threads", 1, "--memory-mib", 300, *slices).returncode == 0
    assert set(limits) == {(1, "300.0 MiB")}
    assert Store(tmp_path / "store").manifest.covered == {"c": [(march(1), march(3))]}


def test_a_merge_keeps_every_run_of_a_store_and_claims_no_more_than_that_covers(night, tmp_path):
    store, merged = tmp_path / "store", tmp_path / "merged"
    for day in 1, 2:
        night(9, job(day, day), starttime=f"2025-03-0{day}", endtime=f"2025-03-0{day + 1}", clusters="c")
    night(9, job(3, 3, user="bob"), starttime="2025-03-03", endtime="2025-03-04", clusters="c", user="bob")
    assert run("merge", "--store", merged, store).returncode == 0
    assert queried("select job_id from jobs order by 1", store=merged) == [("1",), ("2",), ("3",)]
    assert Store(merged).manifest.covered == {"c": [(march(1), march(3))]}


@pytest.mark.parametrize("order", [1, -1])
def test_the_latest_reading_wins_a_merge_whichever_store_has_it(night, tmp_path, order):
    def read(day, gpus, store):
        rows = job(1, 1).replace("gpu=1", f"gpu={gpus}")
        night(day, rows, tmp_path / store, starttime="2025-03-01", endtime="2025-03-02", clusters="c")
        return tmp_path / store

    slices, target = [read(3, 1, "first"), read(5, 3, "last")], read(4, 2, "between")
    for store in tmp_path / "new", target:
        run("merge", "--store", store, *slices[::order])
        assert queried("select gpus from jobs union all select gpus from steps", store=store) == [(3,), (3,)]


def test_a_row_that_a_slice_could_not_read_is_still_missed_after_the_merge(night, tmp_path):
    period, merged = ("-S", "2025-03-01", "-E", "2025-03-02"), tmp_path / "merged"
    rows = job(1) + job(2).replace("cpu=1", "cpu=one", 2) + job(3)
    night(9, rows, starttime=period[1], endtime=period[3], clusters="c")
    assert run("merge", "--store", merged, tmp_path / "store").returncode == 1
    found = "select check_id, job_id, step, actual from findings where severity <> 'info' and job_id is not null"
    assert queried(found, store=merged) == queried(found, store=tmp_path / "store")
    assert "may lack 1 row" in refusal("bill", "--store", merged, *period, "--close")


GONE = "select job_id, status from findings where check_id = 'open-record-gone'"
PENDING = "2|2|2|c|alice|PENDING|2025-03-01T07:00:00|Unknown|Unknown|None assigned|cpu=1||x|sbatch\n"


@pytest.mark.parametrize("unfinished", [job(2, 1, state="RUNNING"), PENDING], ids=["running", "pending"])
def test_an_unfinished_job_that_is_purged_is_not_billed_as_last_seen(night, write, tmp_path, unfinished):
    store, config = tmp_path / "store", write("config", '[[rate]]\nunit = "h"\ncharge = "hours"')

    def closing(first, last):
        return run("bill", "--store", store, "--config", config, "-S", first, "-E", last, "--close").stderr

    night(9, job(1, 8) + unfinished)
    night(10, job(3, 9) + unfinished)
    assert queried(GONE, store=store) == []
    night(11, job(4, 10))
    assert queried(GONE, store=store) == [("2", "new")]
    assert queried("select jobs, steps from audits where audit = 3", store=store) == [(1, 1)]
    assert "lacks the end of 1 run" in run("query", "usage-by-user", "--store", store).stderr
    assert "nothing was closed, because totals may be too low: the store lacks" in closing("2025-03-10", "2025-03-11")
    assert "is now closed" in closing("2025-03-09", "2025-03-10")
    assert "lacks the end" not in run("query", "usage-by-user", "--store", store, "-u", "bob").stderr
    audited(write("old export", HEADER + unfinished), store=store)
    assert queried(GONE, store=store) == [("2", "known")]
    by_hand = "Cluster|JobIDRaw|Submit|State|Start|End|AllocTRES\n"
    by_hand += "c|2|2025-03-01T07:00:00|COMPLETED|2025-03-01T08:00:00|2025-03-10T09:00:00|cpu=1,gres/gpu=1\n"
    audited(write("by hand", by_hand), store=store)
    assert queried('select "user", elapsed_s / 3600 from jobs where job_id_raw = 2', store=store) == [("alice", 217)]
    assert queried(GONE, store=store) == [("2", "resolved")]
    assert "is now closed" in closing("2025-03-10", "2025-03-11")


@pytest.mark.parametrize("options", [{"starttime": "2025-03-10"}, {"user": "bob"}, {"clusters": "d"}], ids=str)
def test_an_unfinished_job_that_was_not_asked_for_is_not_gone(night, tmp_path, options):
    night(9, job(2, 1, state="RUNNING"))
    night(11, job(4, 10, user="bob") + job(4, 10, cluster="d"), **options)
    assert queried(GONE, store=tmp_path / "store") == []


def test_the_waiver_of_a_gone_run_holds_though_the_run_never_ends(night, write, tmp_path):
    store = tmp_path / "store"
    night(9, job(2, 1, state="RUNNING"))
    night(10, job(3, 9))
    assert "before = 2025-03-10" in run("findings", "--store", store, "--check", "open-record-gone", "--waiver").stdout
    night(11, job(4, 10), config=write("config", '[[waiver]]\ncheck = "open-record-gone"\njob = 2\nreason = "Lost"'))
    assert queried(GONE, store=store) == [("2", "waived")]


def test_a_merge_does_not_take_a_gone_run_for_one_that_is_still_running(night, tmp_path):
    night(9, job(2, 1, state="RUNNING"))
    night(10, job(3, 9))
    assert "has gone records" in refusal("merge", "--store", tmp_path / "merged", tmp_path / "store")


def test_a_slow_sacct_takes_nothing_off_a_suspended_job(night, tmp_path):
    """It prints the job ten minutes after midnight."""
    header = "JobID|Cluster|State|Submit|Start|End|Elapsed|Suspended|AllocTRES\n"
    row = "1|c|SUSPENDED|2025-03-05T20:00:00|2025-03-05T20:00:00|Unknown|01:00:00|03:10:00|cpu=1\n"
    night(6, row, header=header, clusters="c")
    assert queried("select seconds from usage", store=tmp_path / "store") == [(3600,)]
