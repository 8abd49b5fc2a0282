import json
from collections import Counter

import pytest

from tests.mariadb import mariadb as mariadb
from tests.support import FAULTY, HEALTHY, NEWEST, PAWSEY, read_text, refusal, run, sreport_accounts
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.request import Request
from tresaudit.tasks import reconcile
from tresaudit.tasks.reconcile import reconciling

HOUR = 1798210800
GPUS_OF_ML = "id_tres = 1001 and id in (select id_assoc from lab_assoc_table where acct = 'ml')"


@pytest.fixture
def dump(mariadb):
    return mariadb.load(NEWEST)


def reconciled(dump, **options):
    with reconciling(Request.of(Inputs(**dump.options | {"starttime": "2026-12-01"} | options))) as done:
        return list(done.differences()), list(done.totals())


def unexplained(dump, *columns, **options):
    return [tuple(row[x] for x in columns) for row in reconciled(dump, **options)[0] if not row["explained"]]


@pytest.mark.parametrize("capture", [*HEALTHY, *FAULTY, *PAWSEY], ids=lambda capture: capture.name)
def test_every_difference_in_a_capture_is_explained(mariadb, capture):
    differences, totals = reconciled(mariadb.load(capture), files=[capture / "sacct-raw.txt.zst"], delimiter="^~^")
    assert [row for row in differences if not row["explained"]] == []
    parts = Counter()
    for row in differences:
        parts[row["account"], row["field"]] += row["seconds"] or 0
    assert totals
    assert all(x["job_seconds"] + parts[x["account"], x["tres"]] == x["rollup_seconds"] for x in totals)


def test_the_totals_are_sreports_and_the_causes_name_their_jobs(dump):
    differences, totals = reconciled(dump)
    printed = {key: used for key, used in sreport_accounts(NEWEST).items() if used and key[0] != "root"}
    assert {(x["account"], x["tres"]): x["rollup_seconds"] for x in totals} == printed
    physics = {(x["field"], x["reason"]): (x["seconds"], x["jobs"]) for x in differences if x["account"] == "physics"}
    assert physics["gres/gpu", "a suspended job is charged for everything but its CPUs"] == (5, ["140"])
    assert physics["cpu", "idle time of reservation course"] == (32, None)


def test_an_altered_rollup_row_is_caught(dump):
    dump.sql(f"update lab_assoc_usage_hour_table set alloc_secs = alloc_secs + 1 where {GPUS_OF_ML} limit 1")
    assert unexplained(dump, "account", "field", "seconds") == [("ml", "gres/gpu", 1)]
    done = run("reconcile", *dump.arguments)
    assert (done.returncode, done.stdout.splitlines()[0][:11]) == (1, "UNEXPLAINED")


@pytest.mark.parametrize("purge", ["delete from {}", "update {} set time_start = time_start + 2"], ids=["all", "some"])
def test_a_suspension_whose_times_are_purged_explains_no_more_than_its_length(dump, purge):
    dump.sql(
        f"""{purge.format("lab_suspend_table")} where time_end > 0; delete from lab_resv_table;
        update lab_assoc_usage_hour_table set alloc_secs = alloc_secs - 32
        where id_tres = 1 and alloc_secs > 32 and id in (select id_assoc from lab_assoc_table where acct = 'physics')
        limit 1"""
    )
    assert unexplained(dump, "account", "field", "seconds") == []
    dump.sql("update lab_job_table set time_suspended = time_suspended - 1 where id_job = 140")
    assert unexplained(dump, "account", "field") == [("physics", "cpu")]


@pytest.mark.parametrize(("lost_s", "left"), [(0, []), (1, [("cpu", -1)])])
def test_a_purged_suspension_may_outlast_the_next_but_is_excused_only_once(dump, lost_s, left):
    """A job of five hours was suspended through the second and third. Another's suspension in the second is left."""
    hour = dump.taken // 3600 * 3600 - 10 * 3600
    ((assoc,),) = dump.sql("select id_assoc from lab_job_table where id_job = 140")
    charged = {0: 3600, 3: 3600 - lost_s, 4: 3600}
    dump.sql(
        f"""set sql_mode = '';
        insert into lab_job_table (job_db_inx, id_job, id_assoc, account, state, time_submit, time_eligible, time_start,
            time_end, time_suspended, tres_alloc)
        values (9999, 9999, {assoc}, 'physics', 3, {hour}, {hour}, {hour}, {hour + 5 * 3600}, 7200, '1=1');
        insert into lab_suspend_table (job_db_inx, id_assoc, time_start, time_end)
        values (9998, {assoc}, {hour + 5000}, {hour + 5001});
        insert into lab_usage_hour_table (id_tres, time_start, count, creation_time, mod_time)
        values {", ".join(f"(1, {hour + n * 3600}, 8, {dump.taken}, {dump.taken})" for n in range(5))};
        insert into lab_assoc_usage_hour_table (id, id_tres, time_start, alloc_secs)
        values {", ".join(f"({assoc}, 1, {hour + n * 3600}, {seconds})" for n, seconds in charged.items())}"""
    )
    period = {"starttime": f"uts{hour}", "endtime": f"uts{hour + 5 * 3600}"}
    assert unexplained(dump, "field", "seconds", **period) == left


def test_an_altered_job_row_is_caught_and_named(dump):
    dump.sql("update lab_job_table set tres_alloc = replace(tres_alloc, '1001=1', '1001=3') where id_job = 140")
    sacct = {"files": [NEWEST / "sacct-raw.txt.zst"], "delimiter": "^~^"}
    assert unexplained(dump, "job_id", "field", "jobs", **sacct) == [
        ("140", "AllocTRES", None),
        (None, "gres/gpu", ["140"]),
    ]


def test_a_record_that_either_side_lacks_is_caught(dump, write):
    lines = read_text(NEWEST / "sacct-wide.psv").splitlines(True)
    listed = write("sacct.psv", "".join(line for line in lines if not line.startswith(("2|", "2.", "3.batch"))))
    dump.sql("delete s from lab_step_table s join lab_job_table using (job_db_inx) where id_job = 4 and id_step = -4")
    found = unexplained(dump, "job_id", "step", "listed", files=[listed])
    assert {("2", None, "absent"), ("3", "batch", "absent"), ("4", "extern", "present")} <= set(found)
    assert {job for job, _, _ in found} == {"2", "3", "4"}


def test_a_job_whose_start_is_booked_while_sacct_runs_is_explained_with_its_steps(dump, write, monkeypatch):
    """22.05 books a job's steps at once, and the time at which it became eligible up to five seconds later."""
    lines = read_text(NEWEST / "sacct-wide.psv").splitlines(True)
    listed = write("sacct.psv", "".join(line for line in lines if not line.startswith(("2|", "2."))))
    dump.sql("update lab_job_table set time_eligible = 0 where id_job = 2")
    read_files = reconcile.read_files

    def read_while_it_is_booked(request):
        dump.sql("update lab_job_table set time_eligible = time_submit where id_job = 2")
        return read_files(request)

    monkeypatch.setattr(reconcile, "read_files", read_while_it_is_booked)
    reasons = {row["step"]: row["reason"] for row in reconciled(dump, files=[listed])[0] if row["job_id"] == "2"}
    assert reasons.pop(None) == "the record changed while it was read"
    assert set(reasons.values()) == {"the job changed while it was read"}


def test_what_a_saved_listing_cannot_have_is_explained(dump, write):
    dump.sql(
        f"""update lab_step_table join lab_job_table using (job_db_inx)
        set lab_step_table.state = 3, lab_step_table.time_end = {dump.taken + 50} where id_job = 155;
        update lab_job_table set state = 3, time_end = {dump.taken + 50} where id_job = 155"""
    )
    jobs = [line for line in read_text(NEWEST / "sacct-wide.psv").splitlines(True) if "." not in line.split("|")[0]]
    differences, _ = reconciled(dump, files=[write("sacct.psv", "".join(jobs))])
    assert {row["reason"] for row in differences if row["comparison"] == "records"} == {
        "the job had not ended when the file was written",
        "sacct leaves out jobs that had not become eligible",
        "the file has no steps",
    }


def test_hours_that_are_not_rolled_up_are_told_from_those_that_are_lost(dump):
    dump.taken = HOUR + 7200
    dump.sql(f"insert into lab_last_ran_table values ({HOUR + 3600}, 0, 0)")
    differences, _ = reconciled(dump)
    assert all(row["explained"] for row in differences)
    waiting = {row["field"]: row["seconds"] for row in differences if row["reason"] == "the hour is not rolled up yet"}
    assert waiting["gres/gpu:a100"] == -6 * 3600
    dump.sql(f"update lab_last_ran_table set hourly_rollup = {HOUR + 7200}")
    assert ("gres/gpu:a100", -6 * 3600, ["155"]) in unexplained(dump, "field", "seconds", "jobs")


def test_a_day_must_be_the_sum_of_its_hours(dump):
    day = HOUR - HOUR % 86400
    dump.sql(
        f"""delete from lab_job_table where time_end = 0; set sql_mode = '';
        insert into lab_usage_hour_table (id_tres, time_start) values (1, {day});
        insert into lab_last_ran_table values ({day + 86400}, {day + 86400}, 0);
        insert into lab_assoc_usage_day_table (id, id_tres, time_start, alloc_secs)
        select id, id_tres, {day}, alloc_secs from lab_assoc_usage_hour_table;
        update lab_assoc_usage_day_table set alloc_secs = alloc_secs + 9 where {GPUS_OF_ML} limit 1"""
    )
    dump.taken = day + 86400
    found = [row for row in unexplained(dump, "account", "field", "seconds") if row[0] != "longrun" or " " in row[1]]
    assert found == [("ml", "gres/gpu in the day table", 9)]


def test_the_command(dump):
    done = run("reconcile", *dump.arguments, "--format", "json")
    summary = json.loads(done.stdout)["summary"]
    assert (done.returncode, summary["hours_compared"], summary["records_compared"]) == (0, 1, None)
    assert "nothing was compared" in refusal("reconcile", "--db", dump.url, "-S", "2020-01-01", "-E", "2020-01-02")
    assert "needs the database" in refusal("reconcile", "--sacct")


@pytest.mark.parametrize(("off_s", "left"), [(0, []), (60, [("Elapsed",), ("End",)])])
def test_a_files_local_times_in_the_repeated_hour_are_read_as_the_tables_have_them(dump, write, off_s, left):
    second_hour = 1_792_891_800  # 02:30 in Berlin on 2026-10-25, for the second time.
    dump.sql(
        f"""delete from lab_job_table where id_job <> 1; delete from lab_step_table;
        update lab_job_table set time_submit = {second_hour}, time_eligible = {second_hour}, time_start = {second_hour},
            time_end = {second_hour + 600 + off_s}"""
    )
    times = "|".join(f"2026-10-25T02:{minute}:00" for minute in (30, 30, 30, 40))
    export = write("jobs", f"JobID|JobIDRaw|Cluster|Submit|Eligible|Start|End\n1|1|lab|{times}\n")
    options = {"files": [export], "timezone": "Europe/Berlin", "starttime": "2026-10-25", "endtime": "2026-10-26"}
    assert unexplained(dump, "field", **options) == left


def test_the_hour_in_which_the_cluster_registered_is_not_taken_for_its_time_zone(dump):
    dump.sql(
        f"""insert into lab_usage_hour_table (id_tres, time_start, count, creation_time, mod_time)
        values (1, {HOUR - 20 * 3600 + 3361}, 8, {dump.taken}, {dump.taken})"""
    )
    assert unexplained(dump) == []
    dump.sql(f"update lab_assoc_usage_hour_table set alloc_secs = alloc_secs + 1 where {GPUS_OF_ML} limit 1")
    assert unexplained(dump, "account", "field", "seconds") == [("ml", "gres/gpu", 1)]
