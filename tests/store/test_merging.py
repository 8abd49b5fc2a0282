"""However the records come in, the store has each run once, and all that is known of it."""

import shutil
import stat

import pandas as pd
import pytest

from tests.store.kit import HEADER, contents, job, snapshot, synthetic
from tests.support import DATA, NEWEST, answer, audited, queried, run
from tresaudit import schema
from tresaudit.errors import TresauditError


@pytest.fixture
def store(tmp_path):
    return tmp_path / "sto[r]e's"


@pytest.mark.parametrize("parts", [[(0, 60), (40, 100)], [(70, 100), (0, 35), (30, 75), (0, 100), (10, 20)]], ids=str)
def test_overlapping_and_out_of_order_inputs_equal_one_run(write, stored, tmp_path, store, parts):
    planted = (5, 50, 95)
    stored(synthetic(0, 100, planted=planted), tmp_path / "once")
    for first, last in parts:
        audited(write("part", synthetic(first, last, planted=planted)), store=store)
    assert contents(store) == contents(tmp_path / "once")
    assert queried("select count(distinct job_id) from findings", store=store) == [(3,)]


@pytest.mark.parametrize("form", ["raw.txt.zst", "by-id.psv", None])
def test_the_store_holds_just_what_a_query_of_the_source_gives(write, store, form):
    without_tres = (
        "JobID|State|NCPUS|NNodes\n1|PENDING|4|1\n2|FAILED|0|1\n3|FAILED|2|1\n3.0|FAILED|1|1\n4.0|FAILED|1|1\n"
    )
    file = NEWEST / f"sacct-{form}" if form else write("jobs", without_tres)
    audited(file, store=store)
    for sql in "from jobs order by run_id", "from steps order by run_id, step":
        assert queried(sql, store=store) == queried(sql, file) != []


@pytest.mark.parametrize("narrow_first", [False, True])
@pytest.mark.parametrize("form", ["units-g", "allocations", "no-duplicates", "wide"])
def test_a_narrower_export_erases_nothing_and_is_no_change(stored, tmp_path, store, form, narrow_first):
    whole, narrow = NEWEST / "sacct-raw.txt.zst", NEWEST / f"sacct-{form}.psv"
    stored(whole, tmp_path / "once")
    if not narrow_first:
        stored(whole, store)
    for file in [narrow, whole] if narrow_first else [narrow]:
        audited(file, store=store, cluster_name="lab")
    sql = """select job_id, submit_time, step, state, start_time, end_time, alloc_tres, submit_line, db_index, mem_mib
        from (from jobs union all by name from steps) where account <> 'longrun' order by all"""
    assert queried(sql, store=store) == queried(sql, store=tmp_path / "once")
    assert queried("from findings where check_id = 'record-changed'", store=store) == []
    assert (
        queried("select distinct check_id from findings where status = 'resolved' and severity <> 'info'", store=store)
        == []
    )


def test_an_older_export_does_not_reopen_a_job(write, store):
    audited(write("new", HEADER + job(1)), store=store)
    audited(write("old", HEADER + job(1, state="RUNNING")), store=store, as_of="2025-03-09")
    assert (
        queried("select state, elapsed_s from jobs union all select state, elapsed_s from steps", store=store)
        == [("COMPLETED", 3600)] * 2
    )


def test_times_cut_by_sacct_truncate_are_no_change(write, store):
    audited(write("whole", HEADER + job(1, hours=(1, 2, 9)) + job(2, hours=(1, 3, 8))), store=store)
    cut = audited(write("cut", HEADER + job(1, hours=(1, 5, 6)) + job(2, hours=(1, 5, 6))), store=store)
    assert cut["findings"] == []
    assert queried("select elapsed_s // 3600 from jobs order by job_id", store=store) == [(7,), (5,)]


def test_a_record_that_changes_twice_keeps_its_first_value(write, store):
    for gpus in 1, 2, 4:
        result = audited(write("jobs", HEADER + job(1).replace("gpu=1", f"gpu={gpus}")), store=store)
    assert {(f["expected"], f["actual"], f["status"]) for f in result["findings"]} == {("1", "4", "new")}
    assert queried("select gpus from jobs", store=store) == [(4,)]
    audited(write("jobs", HEADER + job(1).replace("gpu=1", "gpu=4")), store=store)
    assert queried("select distinct status from findings", store=store) == [("known",)]


def test_an_orphan_joins_its_job_when_that_arrives(write, store):
    row, step = job(2).splitlines(True)
    audited(write("a", HEADER + job(1) + step), store=store)
    audited(write("a", HEADER + job(1) + step), store=store)
    assert queried("select count(*), count(run_id) from steps", store=store) == [(2, 2)]
    audited(write("b", HEADER + row), store=store)
    assert queried("select count(*), count(j.job_id) from steps left join jobs j using (run_id)", store=store) == [
        (2, 2)
    ]
    assert queried("select check_id, status from findings", store=store) == [("orphan-step", "resolved")]


def test_a_step_cut_from_its_job_finds_it_in_the_store(write, store):
    row, step = job(2).splitlines(True)
    audited(write("a", HEADER + row), store=store)
    assert audited(write("b", HEADER + step + job(3)), store=store)["findings"] == []
    assert queried("select count(*) from steps join jobs using (run_id)", store=store) == [(2,)]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("JobID|Cluster|AllocTRES\n1|c|cpu=1\n", {}, "add Submit"),
        ("JobID|Submit\n1|2025-03-01T07:00:00\n", {}, "--cluster-name"),
        (HEADER + job(1), {"timezone": "Pacific/Auckland"}, "check --timezone"),
        (HEADER.replace("DBIndex", "UID") + job(1), {"timezone": "Asia/Kathmandu"}, "check --timezone"),
        ("JobID|Cluster|Submit\n5_2|c|2025-03-01T07:00:00\n", {}, "JobIDRaw"),
    ],
    ids=["no submit time", "no cluster", "wrong zone", "wrong zone without DBIndex", "a task without its raw id"],
)
def test_input_that_cannot_be_matched_is_refused_and_changes_nothing(write, stored, store, content, options, cause):
    pending = "5_[1-3]|5|5|c|bob|PENDING|2025-03-01T07:00:00|Unknown|Unknown||cpu=1|||\n"
    stored(HEADER + job(1) + pending, store)
    before = snapshot(store)
    with pytest.raises(TresauditError, match=cause):
        audited(write("second", content), store=store, **options)
    assert snapshot(store) == before


def test_plain_pandas_reads_every_table_exactly(write, tmp_path):
    store, index = tmp_path / "store", 2**64 - 5
    rows = job(1).replace("|1|c|", f"|{index}|c|") + job(2, day=2).replace("|2|c|", "||c|")
    audited(write("jobs", HEADER + rows), store=store)
    tables = {name: pd.read_parquet(store / name) for name in schema.TABLES}
    sizes = {name: len(table) for name, table in tables.items() if len(table)}
    assert sizes == {"jobs": 2, "steps": 2, "audits": 1}
    assert all(list(tables[name].columns) == [*schema.TABLES[name].names, "day"] for name in tables)
    assert tables["jobs"]["db_index"].tolist() == [index, pd.NA]
    assert tables["jobs"]["day"].tolist() == ["2025-03-01", "2025-03-02"]


def test_only_the_owner_and_the_group_can_read(write, store):
    audited(write("jobs", HEADER + job(1)), store=store)
    assert {stat.S_IMODE(path.stat().st_mode) for path in [store, *store.rglob("*")]} == {0o640, 0o750}


def test_the_config_can_leave_submit_lines_out(write, store):
    audited(write("jobs", HEADER + job(1)), store=store, config=write("config", "[store]\nsubmit_lines = false"))
    assert queried("select submit_line, job_name from jobs", store=store) == [(None, "alice-run")]


def test_a_night_rewrites_only_its_own_days(write, store):
    audited(write("history", HEADER + "".join(job(day, day) for day in range(1, 20))), store=store)
    (store / "jobs/day=2025-03-02/data.parquet").write_text("never opened")
    before = snapshot(store)
    audited(write("night", HEADER + job(20, 20)), store=store)
    changed = {str(name) for name, content in snapshot(store).items() if before.get(name) != content}
    assert {name for name in changed if "day=2" in name} == {
        f"{table}/day=2025-03-20/data.parquet" for table in ("jobs", "steps")
    }


def test_stored_runs_are_looked_for_by_the_day_and_not_job_by_job(write, store, monkeypatch):
    export = write("jobs", HEADER + "".join(job(hour, hours=(hour, 20, 21)) for hour in range(1, 20)))
    audited(export, store=store)
    asked = []
    monkeypatch.setattr("tresaudit.loading.stored.joined", lambda periods: asked.extend(periods) or periods)
    audited(export, store=store)
    assert [(f"{start:%d %H}", f"{end:%d %H}") for start, end in asked] == [("27 22", "03 02"), ("01 20", "01 22")]


def test_a_newer_format_is_refused_untouched(write, store):
    file = write("jobs", HEADER + job(1))
    audited(file, store=store)
    (store / "store.json").write_text('{"format": 3, "days": "different"}')
    before = snapshot(store)
    for use in lambda: audited(file, store=store), lambda: queried("from jobs", store=store):
        with pytest.raises(TresauditError, match=r"format 3.*upgrade"):
            use()
    assert snapshot(store) == before


@pytest.mark.parametrize("fixture", sorted((DATA / "stores").iterdir()), ids=lambda path: path.name)
def test_a_store_of_every_format_opens_whole_and_takes_more(fixture, store):
    shutil.copytree(fixture, store)
    counts = "select (select count(*) from jobs), (select count(*) from steps), (select sum(gpus) from jobs)"
    assert queried(counts, store=store) == [(6, 17, 7)]
    stored = queried("select finding_id from findings where check_id = 'step-exceeds-job' order by 1", store=store)
    result = audited(NEWEST / "sacct-raw.txt.zst", store=store)
    assert queried("select count(*) from jobs", store=store) == [(164,)]
    assert len(stored) == 5
    assert {f["status"] for f in result["findings"] if (f["finding_id"],) in stored} == {"known"}


def test_files_with_and_without_raw_ids_give_each_run_once(store):
    files = NEWEST / "sacct-wide.psv", NEWEST / "sacct-parsable.psv"
    assert audited(*files, store=store, cluster_name="lab")["summary"]["jobs"] == 164
    assert audited(files[0], store=store)["summary"]["new"] == 0
    with pytest.raises(TresauditError, match="--cluster-name"):
        audited(*files)


def test_a_store_of_format_2_has_its_corrections_and_its_closed_bill(store):
    shutil.copytree(DATA / "stores/format-2", store)
    assert run("verify", "--store", store).returncode == 0
    held = "select corrected_count, basis, release from ledger join job_releases using (run_id)"
    assert queried(f"{held} where job_id = '48' and tres = 'gres/gpu'", store=store) == [(2, "proven", "26.05.3")]
    audited(NEWEST / "sacct-raw.txt.zst", store=store)
    billed = answer("bill", "--store", store, "-S", "2026-12-25", "-E", "2026-12-26")
    assert {row["account"]: row["amount"] for row in billed} == {"biology": 0.005555, "physics": 0.005}


@pytest.mark.parametrize("order", ["whole, steps, steps", "steps, whole, steps"])
def test_steps_that_are_read_again_without_their_job_are_stored_once(write, tmp_path, order):
    whole = job(1) + job(2, day=2)
    files = {"whole": whole, "steps": whole.partition("\n")[2]}
    for name in order.split(", "):
        done = audited(write("night", HEADER + files[name]), store=tmp_path / "store")
    assert queried("select job_id, step from steps order by all", store=tmp_path / "store") == [
        ("1", "batch"),
        ("2", "batch"),
    ]
    assert done["findings"] == []
