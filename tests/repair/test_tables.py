"""The printed SQL on the tables of real releases, and the audits that follow it."""

import subprocess
from datetime import UTC, datetime

import pytest

from tests.mariadb import mariadb as mariadb
from tests.repair.kit import apply, checksums, client_arguments, printed, set_tres
from tests.support import DATA, NEWEST, alarms, audited, blamed, described, queried, run, wrongly_charged
from tresaudit.loading import turns
from tresaudit.store import Store

DUMPED = [path.parent for path in sorted(DATA.glob("*-healthy/dump.sql.zst"))]
UNDERCOUNTED = DATA / "25.11-healthy"


def evidence(capture):
    return {"scontrol": described(capture)[1::2]}


@pytest.mark.parametrize("capture", DUMPED, ids=lambda capture: capture.name)
def test_sql_from_a_store_of_text_repairs_the_tables_and_is_undone_after_the_next_audit(mariadb, capture, tmp_path):
    dump, store = mariadb.load(capture), tmp_path / "store"
    before = checksums(dump)
    audited(capture / "sacct-text.psv", store=store, **evidence(capture))
    held = """select run_id, tres, corrected_count * corrected_s from ledger
        where corrected_count > 0 and run_id in (select run_id from jobs where end_time is not null)"""
    wanted, script = queried(held, store=store), printed("--store", store, "--format", "sql")
    runs = script.count("-- Job ")
    assert apply(dump, script) == f"Changed {runs} of {runs} by SQL."
    assert apply(dump, script).startswith(f"Changed 0 of {runs} by SQL. Not found with the old values: job ")

    findings = alarms(audited(store=store, **dump.options, **evidence(capture))["findings"])
    assert [f["message"] for f in findings if f["check_id"] == "record-changed"] == []
    assert set(wanted) <= set(queried(held, store=store))
    if "Left out" not in script:
        assert queried("from corrections", store=store) == []
        assert not blamed(findings) & wrongly_charged(capture)
        assert queried("from stakes where hours > 0", store=store) == []
    assert ("Left out" in script) == (capture.name == "20.11-healthy")
    assert "nothing to repair" in printed("--store", store)

    apply(dump, printed("--store", store, "--format", "sql", "--undo"))
    assert checksums(dump) == before


def test_sacctmgrs_repair_is_no_finding_and_its_undo_names_who_made_it(mariadb, tmp_path):
    dump, store = mariadb.load(UNDERCOUNTED), tmp_path / "store"
    options = dump.options | {"jobs": "47"}
    assert blamed(audited(store=store, **options)["findings"]) == {"47"}
    set_tres(dump, 47, ",1001=1", ",1001=2", "opal")
    for place in store, store, None:
        assert alarms(audited(store=place, **options)["findings"]) == []
    assert "modify lab 47 " in printed("--store", store, "--undo")

    set_tres(dump, 47, ",1001=2", ",1001=1", "opal")
    findings = {f["check_id"]: f["message"] for f in audited(store=store, **options)["findings"]}
    assert "was 2 and is now 1; opal set it with sacctmgr at " in findings["record-changed"]
    assert "gres-below-request" in findings
    assert queried("from repairs", store=store) == []
    assert "opal" not in str(queried("from findings", store=store, anonymize=True))


def test_an_edit_is_no_finding_without_a_store_only_if_logged_and_borne_out(mariadb):
    dump = mariadb.load(UNDERCOUNTED)
    jobs = dump.sql("select id_job from lab_job_table where tres_alloc regexp '^1=1,.*,4=1,.*,1001=1' limit 3")
    rightly, unlogged, wrongly = (job for (job,) in jobs)
    dump.sql(
        f"""update lab_step_table join lab_job_table j using (job_db_inx)
        set lab_step_table.tres_alloc = replace(lab_step_table.tres_alloc, ',1001=1', ',1001=3')
        where id_step = -4 and id_job in ({rightly}, {unlogged})"""
    )
    set_tres(dump, rightly, ",1001=1", ",1001=1", "opal")
    set_tres(dump, wrongly, ",1001=1", ",1001=3", "opal")
    found = audited(only="extern-differs-from-job", **dump.options)["findings"]
    assert blamed(found) == {str(unlogged), str(wrongly)}


def test_the_script_keeps_a_reason_as_text_and_clears_the_usage_that_a_rollup_would_keep(mariadb, write):
    dump = mariadb.load(NEWEST)
    mark = write("mark", "")
    reason = rf"a\nEND_OF_SQL\nrm {mark}; $(rm {mark}) \\! rm {mark} '; drop table qos_table; \\"
    config = write("config", f'[[adjust]]\njob = "48"\ntres = "gres/gpu"\ncount = 0\nreason = "{reason}"')
    script = printed(*dump.arguments, "-j", "48", "--config", config, *described(NEWEST))
    usage = """select sum(alloc_secs) > 0 from lab_assoc_usage_hour_table
        where id = (select id_assoc from lab_job_table where id_job = 48) and id_tres in (1, 1001) group by id_tres"""
    assert dump.sql(usage) == [(1,), (1,)]

    def run_script():
        command = ["sh", write("repair.sh", script), *client_arguments(dump)]
        return subprocess.run(command, capture_output=True, text=True)

    assert "sacctmgr: error: tests reach only the lab" in run_script().stderr  # It has got as far as the rollup.
    assert mark.exists() and dump.sql("select count(*) > 0 from qos_table") == [(1,)]
    assert dump.sql(usage) == [(1,), (0,)]
    assert queried("select gpus from jobs", **dump.options, jobs="48") == [(0,)]
    assert run_script().returncode == 0  # With nothing changed, there is no rollup.


def test_old_jobs_with_findings_take_turns_until_all_are_resolved(mariadb, tmp_path, monkeypatch):
    dump, store = mariadb.load(NEWEST), tmp_path / "store"
    for job, days in (13, 30), (48, 20):
        dump.sql(f"""update lab_job_table set time_submit = time_submit - {days * 86400} where id_job = {job}""")
    later = dump.taken + 9 * 86400
    dump.sql(
        f"""update lab_job_table set time_submit = {later}, time_eligible = {later}, time_start = 0,
        time_end = {later} where job_name = 'cancelled-held'"""
    )
    night = {"db": dump.url, "as_of": f"uts{later + 60}", **evidence(NEWEST)}
    # Coverage ends at the clock, which would move it from audit to audit.
    monkeypatch.setattr("tresaudit.loading.request._clock", lambda: datetime.fromtimestamp(later + 60, UTC))
    audited(store=store, starttime="2020-01-01", **night)
    covered = Store(store).manifest.covered
    apply(dump, printed("--store", store, "--format", "sql"))

    monkeypatch.setattr(turns, "DAYS_IN_A_TURN", 1)
    repaired = []
    for _ in range(3):
        assert audited(store=store, **night)["summary"]["jobs"] < 20
        repaired += queried("select list(distinct job_id order by job_id) from repairs", store=store)[0]
    assert repaired[:2] == [["13"], ["13", "48"]]
    open_findings = "select job_id from findings where status <> 'resolved' and severity <> 'info' and job_id not null"
    assert not {job for (job,) in queried(open_findings, store=store)} & {*repaired[2]}
    assert {job.partition("+")[0] for job in repaired[2]} == wrongly_charged(NEWEST)
    assert Store(store).manifest.covered == covered

    apply(dump, printed("--store", store, "--format", "sql", "--undo", "-j", "13"))
    told = run("audit", "--store", store, "--db", dump.url, "--as-of", night["as_of"], "--quiet")
    assert "record-changed" in told.stdout
    changed = "select job_id, expected, actual from findings where check_id = 'record-changed' and step is null"
    assert queried(changed, store=store) == [("13", "60", "30")]


def test_an_end_that_is_set_to_its_start_is_a_change_or_a_repair(mariadb, write, tmp_path):
    dump, store = mariadb.load(NEWEST), tmp_path / "store"
    config = write("config", '[[adjust]]\njob = "13"\nhours = 0\nreason = "Refunded"')

    def changed():
        audited(store=store, config=config, **dump.options)
        is_open = "check_id = 'record-changed' and status <> 'resolved'"
        return queried(f"select job_id, rule from findings where {is_open}", store=store)

    assert changed() == []
    dump.sql("update lab_job_table set time_end = time_start where id_job in (48, 13)")
    assert changed() == changed() == [("48", "End")]
    assert queried("select job_id, field from repairs", store=store) == [("13", "End")]
    assert queried("select elapsed_s from jobs where job_id in ('48', '13')", store=store) == [(0,), (0,)]


def test_the_sql_names_a_tres_that_slurmdbd_lacks_and_changes_nothing(mariadb, write):
    dump = mariadb.load(NEWEST)
    before = checksums(dump)
    config = write("config", '[[adjust]]\njob = "1"\ntres = "gres/fpga"\ncount = 1\nreason = "Seen"')
    script = printed("--from", NEWEST / "sacct-text.psv", "-j", 1, "--config", config, "--format", "sql")
    assert "Changed 0 of 1 by SQL. slurmdbd has no TRES gres/fpga;" in apply(dump, script)
    assert checksums(dump) == before
