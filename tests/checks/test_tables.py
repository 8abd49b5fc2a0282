"""The checks that need slurmdbd's own rows."""

import pytest

from tests.mariadb import mariadb as mariadb
from tests.support import (
    CAMPUS,
    EVERY_RELEASE,
    FAULTY,
    HEALTHY,
    NEWEST,
    PAWSEY,
    alarms,
    audited,
    blamed,
    described,
    queried,
    slurm_errors,
    wrongly_charged,
)

CHECKS = ("step-left-open", "runaway-closed", "job-stub", "end-before-start", "tres-id-unknown")
OTHER_DUMPS = [each for each in EVERY_RELEASE + CAMPUS if each not in HEALTHY and (each / "dump.sql.zst").exists()]


def found(dump, *columns):
    findings = audited(**dump.options)["findings"]
    return {tuple(f[x] for x in ("check_id", *columns)) for f in findings if f["check_id"] in (*CHECKS, "orphan-step")}


@pytest.mark.parametrize("capture", [*HEALTHY, *PAWSEY], ids=lambda capture: capture.name)
def test_healthy_tables_raise_no_alarm(mariadb, capture):
    dump = mariadb.load(capture)
    dump.taken += 1000  # Past every allowance for records that are on their way.
    result = audited(**dump.options)
    assert blamed(result["findings"]) == slurm_errors(capture)
    assert {c["status"] for c in result["checks"] if c["check_id"] in CHECKS} == {"passed"}


@pytest.mark.parametrize("capture", FAULTY, ids=lambda capture: capture.name)
def test_the_traces_of_real_outages_are_found(mariadb, capture):
    wanted = {("runaway-closed", "24", None), ("step-left-open", "1002", "0")}
    wanted |= {("step-left-open", "1000", step) for step in ("batch", "extern", "0")}
    wanted |= {
        "22.05": set(),
        "24.11": {("orphan-step", None, "1")},
        "26.05": {("job-stub", "1004", None), ("job-stub", "1005", None)},
    }[capture.name[:5]]
    assert found(mariadb.load(capture), "job_id", "step") == wanted


def test_altered_rows_are_found(mariadb):
    dump = mariadb.load(NEWEST)
    dump.sql(
        """update lab_job_table set time_start = time_end + 7 where id_job = 1;
        update lab_job_table set tres_alloc = concat(tres_alloc, ',4242=3') where id_job = 2;
        update lab_job_table set tres_req = concat(tres_req, ',1001=many') where id_job = 3;
        update lab_job_table set time_start = time_end + 7 where job_name = 'cancelled-pending';
        update lab_job_table set state = 3, time_end = time_submit where id_job = 159;
        update tres_table set deleted = 1 where name = 'gpu'"""
    )
    dump.taken += 100
    assert found(dump, "job_id", "message") == {
        ("end-before-start", "1", "the job ends 7 s before it starts"),
        ("tres-id-unknown", "2", "the job holds 4242=3, which sacct leaves out"),
        ("tres-id-unknown", "3", "the job holds an unreadable entry, which sacct leaves out"),
        ("runaway-closed", "159", "the job is COMPLETED at the moment when it became eligible, and never started"),
    }


def test_a_step_that_waits_for_its_turn_has_no_unreadable_tres(mariadb):
    """This is what 26.05.3 stores for `srun --async` until the step starts."""
    dump = mariadb.load(NEWEST)
    dump.sql(
        """update lab_step_table set tres_alloc = '(null)', time_start = 0, state = 0
        where id_step = 0 and job_db_inx in (select job_db_inx from lab_job_table where id_job = 155)"""
    )
    assert found(dump, "job_id") == set()
    assert queried("select alloc_tres_text from steps where job_id = '155' and step = '0'", **dump.options) == [("",)]


def test_the_steps_of_a_cancelled_job_have_time_to_end(mariadb):
    dump = mariadb.load(NEWEST)
    dump.sql(f"update lab_job_table set state = 4, time_end = {dump.taken} where id_job = 155")
    dump.taken += 600
    assert found(dump) == set()
    dump.taken += 600
    assert found(dump, "job_id") == {("step-left-open", "155")}


def test_the_steps_of_purged_jobs_are_one_note_and_a_lost_job_is_still_a_warning(mariadb, tmp_path):
    dump = mariadb.load(NEWEST)
    dump.sql("delete from lab_job_table where id_job <= 40 or id_job = 100")
    result = audited(**dump.options, only="orphan-step", store=tmp_path)
    (note,) = (f for f in result["findings"] if f["severity"] == "info")
    assert "purged" in note["cause"]
    assert len({f["run_id"] for f in alarms(result["findings"])}) == 1
    later = audited(**dump.options, jobs="155", only="orphan-step", store=tmp_path)
    assert later["summary"]["resolved"] == 0


@pytest.mark.parametrize("capture", OTHER_DUMPS, ids=lambda capture: capture.name)
def test_the_tables_of_other_releases_and_settings_raise_no_false_alarm(mariadb, capture):
    result = audited(**mariadb.load(capture).options, scontrol=described(capture)[1::2])
    assert wrongly_charged(capture) <= blamed(result["findings"]) <= slurm_errors(capture)


def test_text_skips_what_sacct_hides():
    hidden = set(CHECKS) - {"runaway-closed"}
    checks = audited(NEWEST / "sacct-wide.psv")["checks"]
    assert {(c["status"], "--db" in c["reason"]) for c in checks if c["check_id"] in hidden} == {("skipped", True)}
