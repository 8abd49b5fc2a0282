"""The tables give what sacct gives."""

from datetime import UTC, datetime

import pytest

from tests.mariadb import PASSWORD
from tests.mariadb import mariadb as mariadb
from tests.support import DATA, FAULTY, HEALTHY, NEWEST, PAWSEY, alarms, answer, audited, queried, run
from tresaudit.errors import TresauditError
from tresaudit.slurm.job_id import task_ranges
from tresaudit.sources.selection import Selection
from tresaudit.sources.slurmdbd import keys, reader, server
from tresaudit.sources.slurmdbd.login import find_login

SHARED = """db_index, run_id, job_id, state, start_time, end_time, nodes, node_list, alloc_tres_text, account,
    if(end_time is null, null, elapsed_s) as e, if(end_time is null, null, suspended_s) as s, submit_line, exit_code"""
RECORDS = f"""select {SHARED}, null as step, req_tres_text, "user", "partition", qos, job_name, eligible_time,
    time_limit_s, "constraints", comment from jobs
    union all by name select {SHARED}, step, step_name, tasks from steps"""
OLDEST = DATA / "22.05-healthy"


def moment(seconds):
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")


@pytest.fixture
def dump(mariadb):
    return mariadb.load(NEWEST)


@pytest.mark.parametrize("capture", [*HEALTHY, *FAULTY, *PAWSEY], ids=lambda capture: capture.name)
def test_every_record_of_sacct_is_there_and_no_row_is_lost(mariadb, capture):
    dump = mariadb.load(capture)
    read = queried(RECORDS, **dump.options)
    assert set(queried(RECORDS, capture / "sacct-raw.txt.zst", delimiter="^~^")) <= set(read)
    name = "pawsey" if capture in PAWSEY else "lab"
    rows = dump.sql(f"select 1 from {name}_job_table union all select 1 from {name}_step_table")
    assert len(set(read)) == len(rows)


@pytest.mark.parametrize(("release", "killed_by_term"), [("20.11", "15:0"), ("25.11", "143:0")])
def test_exit_codes_are_spelt_as_the_release_does(mariadb, release, killed_by_term):
    capture = DATA / f"{release}-healthy"
    sql = "select db_index, '', exit_code from jobs union all select db_index, step, exit_code from steps"
    of_text = set(queried(sql, capture / "sacct-text.psv"))
    assert of_text <= set(queried(sql, **mariadb.load(capture).options))
    assert killed_by_term in {exit_code for *_, exit_code in of_text}


def test_a_wckey_is_read(dump):
    dump.sql("update lab_job_table set wckey = '*key' where id_job = 1")
    assert queried("select wckey from jobs", db=dump.url, jobs="1") == [("*key",)]


def test_small_pages_give_the_same_records(dump, monkeypatch):
    dump.sql(
        """insert into lab_step_table (job_db_inx, id_step, nodelist, nodes_alloc, state, step_name, task_cnt)
        select (select min(job_db_inx) from lab_job_table), seq, 'cpu001', 1, 3, 'many', 1 from seq_100_to_900"""
    )
    whole = queried(RECORDS, **dump.options)
    monkeypatch.setattr(keys, "KEYS_IN_A_PAGE", 3)
    monkeypatch.setattr(reader, "JOBS_IN_A_PAGE", 50)
    monkeypatch.setattr(server, "LONGEST_VALUE", 9000)
    assert sorted(queried(RECORDS, **dump.options), key=str) == sorted(whole, key=str)
    assert sum("many" in row for row in whole) == 801


def test_a_job_in_the_period_comes_with_all_its_steps(dump):
    ((end,),) = dump.sql("select time_end from lab_job_table where job_name = 'suspend-resume'")
    sql = "select step from steps join jobs using (run_id) where job_name = 'suspend-resume' order by 1"
    dump.sql(f"update lab_job_table set time_end = {end + 50} where job_name = 'suspend-resume'")
    narrow = dump.options | {"starttime": moment(end + 20), "endtime": moment(end + 21)}
    assert queried(sql, **narrow) == queried(sql, **dump.options) != []


@pytest.mark.parametrize("capture", HEALTHY[:2], ids=lambda capture: capture.name)
def test_a_period_that_begins_after_a_resize_raises_no_alarm(mariadb, capture):
    dump = mariadb.load(capture)
    ((end,),) = dump.sql("select time_end from lab_job_table where job_name = 'resize' and state = 8192")
    found = audited(**dump.options | {"starttime": moment(end + 1)})["findings"]
    assert queried("select state from jobs where job_name = 'resize'", **dump.options | {"starttime": moment(end + 1)})
    assert not [f for f in found if f["job_name"] == "resize" and f["check_id"] == "batch-step-missing"]


def test_a_run_whose_end_was_lost_is_not_charged_in_a_period_after_its_next_run(dump):
    ((first, job),) = dump.sql("select job_db_inx, id_job from lab_job_table where state = 1024 and time_start limit 1")
    dump.sql(
        f"update lab_job_table set state = 1, time_end = 0, time_start = time_submit + 1 where job_db_inx = {first}"
    )
    later = {
        "starttime": moment(dump.taken + 60),
        "endtime": moment(dump.taken + 120),
        "as_of": moment(dump.taken + 180),
    }
    sql = f"select sum(seconds) filter (booking = 'recorded'), sum(seconds) from bookings where job_id = '{job}'"
    assert queried(sql, **dump.options | later) == [(60, 0)]


def test_jobs_by_id(dump):
    sql = "select job_id from jobs order by 1"
    assert queried(sql, db=dump.url, jobs="162,144") == [("144",), ("162_1",), ("162_2",), ("162_[3-20%2]",)]
    assert queried(sql, db=dump.url, jobs="162_2") == [("162_2",)]


def test_a_stored_open_job_is_read_again_however_old(dump, tmp_path):
    audited(store=tmp_path / "store", **dump.options)
    dump.sql(f"update lab_job_table set state = 3, time_end = {dump.taken + 5} where id_job = 155")
    for days in 10, 20:
        audited(store=tmp_path / "store", db=dump.url, as_of=moment(dump.taken + days * 86400))
    assert queried("select state from jobs where job_id = '155'", store=tmp_path / "store") == [("COMPLETED",)]


def test_open_jobs_are_timed_as_of_the_given_time(dump):
    ((start,),) = dump.sql("select time_start from lab_job_table where id_job = 155")
    ((began, since),) = dump.sql("select time_start, time_suspended from lab_job_table where id_job = 156")
    sql = "select elapsed_s, suspended_s from jobs order by job_id"
    assert queried(sql, db=dump.url, jobs="155,156", as_of=moment(start + 900)) == [
        (900, 0),
        (since - began, start + 900 - since),
    ]


@pytest.mark.parametrize("charset", ["latin1", "utf8mb4"])
def test_bytes_that_are_not_utf8_do_not_stop_a_run(dump, charset):
    name = "x'636166e900ff'" if charset == "latin1" else "'café'"
    dump.sql(
        f"""set sql_mode = ''; alter table lab_job_table modify job_name tinytext character set {charset} not null;
        update lab_job_table set job_name = {name} where id_job = 1"""
    )
    wanted = "caf\ufffd\0\ufffd" if charset == "latin1" else "café"
    assert queried("select job_name from jobs", db=dump.url, jobs="1") == [(wanted,)]


def test_the_columns_of_20_11_and_of_a_later_release(mariadb):
    dump = mariadb.load(OLDEST)
    dump.sql(
        """alter table lab_job_table drop submit_line, drop container, add track_steps tinyint, add novelty text;
        alter table lab_step_table drop submit_line"""
    )
    sql = "select submit_line, start_time = end_time from jobs where job_name = 'cancelled-pending'"
    assert queried(sql, **dump.options) == [(None, True)]
    dump.sql("alter table lab_step_table drop task_cnt")
    with pytest.raises(TresauditError, match="lab_step_table has no column task_cnt"):
        audited(**dump.options)


def test_every_cluster_is_read_and_idle_or_dropped_ones_are_quiet(dump):
    before = alarms(audited(**dump.options)["findings"])
    for name, deleted in ("two-b", 0), ("idle", 0), ("dropped", 1), ("gone", 1):
        dump.sql(f"insert ignore into cluster_table (creation_time, name, deleted) values (1, '{name}', {deleted})")
        for table in ("job", "step", "assoc", "resv") if name != "gone" else ():
            dump.sql(f"create table `{name}_{table}_table` like lab_{table}_table")
    dump.sql(
        """insert into `two-b_job_table` select * from lab_job_table where id_job = 1;
        insert into `two-b_step_table` select s.* from lab_step_table s join `two-b_job_table` using (job_db_inx)"""
    )
    result = audited(**dump.options)
    assert result["summary"]["clusters"] == ["idle", "lab", "two-b"]
    assert [f["finding_id"] for f in alarms(result["findings"])] == [f["finding_id"] for f in before]
    assert queried("select cluster, job_id from jobs", clusters="TWO-B", **dump.options) == [("two-b", "1")]
    with pytest.raises(TresauditError, match="no cluster 'labs'; it has dropped, idle, lab, two-b"):
        audited(clusters="labs", **dump.options)


def test_the_controller_of_a_deleted_cluster_is_not_asked(dump, lab_env, tmp_path):
    dump.sql("insert ignore into cluster_table (creation_time, name, deleted) values (1, 'old', 1)")
    for table in "job", "step", "assoc", "resv":
        dump.sql(f"create table old_{table}_table like lab_{table}_table")
    dump.sql("insert into old_job_table select * from lab_job_table where id_job = 1")
    result = answer("audit", *dump.arguments, "--as-slice", "--store", tmp_path / "slice", env=lab_env)
    assert result["summary"]["clusters"] == ["lab", "old"]
    run("merge", tmp_path / "slice", "--store", tmp_path / "merged", env=lab_env)
    for store in "slice", "merged":
        assert ("description-unreadable",) not in queried("select check_id from findings", store=tmp_path / store)


def test_a_deleted_cluster_is_covered_for_a_slice_in_which_it_was_idle(dump, lab_env, tmp_path):
    dump.sql("insert ignore into cluster_table (creation_time, name, deleted) values (1, 'old', 1)")
    for table in "job", "step", "assoc", "resv":
        dump.sql(f"create table old_{table}_table like lab_{table}_table")
    dump.sql("insert into old_job_table select * from lab_job_table where time_end > time_start and time_start > 0")
    idle = ["-S", moment(dump.taken - 3 * 86400), "-E", moment(dump.taken - 2 * 86400)]
    result = answer("audit", "--db", dump.url, *idle, "--as-slice", "--store", tmp_path / "slice", env=lab_env)
    assert result["summary"]["clusters"] == ["lab", "old"]


def test_an_unreadable_node_list_costs_only_that_value(dump):
    dump.sql("update lab_job_table set nodelist = 'gpu[01-' where id_job = 1")
    (finding,) = (f for f in audited(db=dump.url, jobs="1")["findings"] if "NodeList" in f["message"])
    assert finding["job_id"] == "1"


@pytest.mark.parametrize("capture", [OLDEST, NEWEST], ids=lambda capture: capture.name)
def test_one_day_scans_neither_table_and_only_selects(mariadb, capture):
    dump, first = mariadb.load(capture), 1_700_000_000
    dump.sql(
        f"""set sql_mode = '';
        insert into lab_job_table (job_db_inx, id_job, state, time_submit, time_eligible, time_start, time_end)
        select 1000 + seq, 1000 + seq, 3, @t := {first} + seq * 432, @t, @t + 1, @t + 60 from seq_1_to_20000;
        insert into lab_step_table (job_db_inx, id_step, state, time_start, time_end)
        select job_db_inx, -5, 3, time_start, time_end from lab_job_table where id_job > 1000;
        analyze table lab_job_table, lab_step_table;
        truncate mysql.general_log; set global log_output = 'TABLE', global general_log = 1"""
    )
    day = {"starttime": moment(first + 50 * 86400), "endtime": moment(first + 51 * 86400)}
    assert queried("select count(*) from jobs", db=dump.url, **day) == [(200,)]
    sent = dump.sql(
        """set global general_log = 0;
        select argument from mysql.general_log where user_host like 'audit%' and command_type = 'Query'"""
    )
    assert ("start transaction with consistent snapshot, read only",) in sent
    plans = [row for (sql,) in sent if "job_db_inx" in sql for row in dump.sql(f"explain {sql}")]
    accesses = [(row[2], row[3]) for row in plans if row[2] in ("j", "lab_job_table", "lab_step_table")]
    assert {table for table, _ in accesses} == {"j", "lab_job_table", "lab_step_table"}
    assert {kind for _, kind in accesses} <= {"range", "ref", "eq_ref"}, str(plans)


def listed(dump, url=None, start=1):
    selection = Selection(start=datetime.fromtimestamp(start, UTC))
    login = find_login(url or dump.url, None, None)
    listing = reader.read_tables(login, 60, selection, datetime.fromtimestamp(dump.taken, UTC))
    assert sum(map(len, listing.batches))
    return listing


def test_the_releases_of_a_cluster_follow_its_upgrades(dump):
    ((registered,),) = dump.sql("select min(timestamp) from txn_table where action = 1430 and info like '%rpc_v%'")
    dump.sql(
        """insert into txn_table (timestamp, action, name, actor, info) values
        (100, 1430, "name='lab'", 'root', 'rpc_version=9728, flags=0'),
        (200, 1430, "name='lab'", 'root', 'rpc_version=9728'),
        (300, 1430, "name='lab2'", 'root', 'rpc_version=9984'),
        (400, 1430, "name='lab'", 'root', 'rpc_version=10752')"""
    )
    releases = [(seen.since.timestamp(), seen.release) for seen in listed(dump).releases if seen.cluster == "lab"]
    assert releases == [(100, "22.05"), (400, "24.11"), (registered, "26.05")]


def test_without_a_grant_on_txn_table_only_the_present_release_is_known(mariadb, dump):
    mariadb.sql(f"create user most@localhost identified by '{PASSWORD}'")
    tables = [table for (table,) in dump.sql("show tables") if table != "txn_table"]
    dump.sql(";".join(f"grant select on {table} to most@localhost" for table in tables))
    listing = listed(dump, dump.url.replace("audit", "most"))
    assert [(seen.release, seen.until) for seen in listing.releases if seen.cluster == "lab"] == [("26.05", None)]
    assert "txn_table could not be read" in listing.notes[0]


def test_edits_of_tres_and_those_since_the_period_began_are_listed(dump):
    tres = "tres_alloc=case when tres_alloc regexp '(^|,)1001=' then regexp_replace(tres_alloc) end"
    dump.sql(
        f"""insert into txn_table (timestamp, action, name, cluster, actor, info) values
        (100, 1476, 'job_db_inx=1', 'lab', 'root', "{tres}"),
        (150, 1476, 'job_db_inx=4', 'lab', 'bob', "wckey='a'"),
        (300, 1476, 'job_db_inx=2', 'other', 'root', "{tres}"),
        (400, 1476, 'job_db_inx={2**64 - 9}', 'lab', 'ann', "{tres}"),
        (500, 1476, 'job_db_inx=3', 'lab', 'bob', "wckey='a'")"""
    )
    edits = [(*edit[:3], edit.time.timestamp(), edit.sets_tres) for edit in listed(dump, start=200).edits]
    assert edits == [("lab", 1, "root", 100, True), ("lab", 2**64 - 9, "ann", 400, True), ("lab", 3, "bob", 500, False)]


@pytest.mark.parametrize(
    ("mask", "text"),
    [("0x3A", "1,3-5"), ("0x1", "0"), ("0x49249249", "0-30:3"), ("0x155", "0,2,4,6,8"), ("0xFFFF", "0-15")],
)
def test_array_masks(mask, text):
    assert task_ranges(mask) == text


def test_an_allocation_of_which_sacct_prints_nothing_has_no_nodes(dump):
    dump.sql("update lab_job_table set nodes_alloc = 0, tres_alloc = '3=18446744073709551614' where id_job = 1")
    assert queried("select nodes from jobs where job_id = '1'", **dump.options) == [(0,)]


RUNAWAY = """insert into lab_job_table (job_db_inx, id_job, state, time_submit, time_eligible, time_start, tres_alloc)
    values (9999, 9999, 1, {0}, {0}, {0}, '1=2,4=1')"""
RESERVATION = "insert into lab_resv_table (id_resv, time_start, time_end, tres) values (99, {0}, {0} + 20000, '1=2')"
PURGED_RESERVATION = "delete from lab_usage_hour_table where id_tres = 5 and time_start < {0} + 86400"
MAINTENANCE = RESERVATION + "; update lab_resv_table set flags = 32769"


@pytest.mark.parametrize(
    ("cpus", "left", "is_purged"),
    [
        pytest.param(2, "", True, id="purged"),
        pytest.param(0, "", False, id="idle"),
        pytest.param(2, RUNAWAY, False, id="a runaway"),
        pytest.param(3, RUNAWAY, True, id="purged beside a runaway"),
        pytest.param(2, RESERVATION, False, id="a reservation"),
        pytest.param(2, PURGED_RESERVATION, False, id="a reservation that is purged"),
        pytest.param(2, MAINTENANCE, True, id="purged during maintenance"),
    ],
)
def test_a_period_whose_jobs_were_purged_is_not_closed_as_empty(dump, tmp_path, cpus, left, is_purged):
    day = dump.taken // 86400 * 86400 - 3 * 86400
    dump.sql(
        f"""set sql_mode = ''; insert into lab_usage_hour_table (id_tres, time_start, count, alloc_secs)
        values (1, {day + 7200}, 8, {cpus * 3600}), (5, {day + 7200}, 8, {cpus * 3600}); {left.format(day)}"""
    )
    store = ["--store", tmp_path / "store", "--as-of", f"uts{dump.taken}", "-S", moment(day)]
    assert ("purged jobs" in run("audit", "--db", dump.url, *store).stdout) == is_purged
    done = run("bill", *store, "-E", moment(day + 86400), "--close")
    assert (done.returncode == 2, "does not cover" in done.stderr) == (is_purged, is_purged)


@pytest.mark.parametrize(("release", "is_short"), [("22.05", True), ("26.05", False)])
def test_the_period_after_a_purge_by_submit_is_not_closed(mariadb, tmp_path, release, is_short):
    dump = mariadb.load(DATA / f"{release}-healthy")
    cut = dump.taken // 86400 * 86400 - 30 * 86400
    dump.sql(
        f"""set sql_mode = ''; {RUNAWAY.format(cut + 60)};
        update lab_job_table set state = 3, time_end = {cut + 600} where id_job = 9999;
        insert into lab_usage_hour_table (id_tres, time_start, count, alloc_secs)
        values (1, {cut - 3600}, 8, 7200), (5, {cut - 3600}, 8, 7200)"""
    )
    store = ["--store", tmp_path / "store", "--as-of", f"uts{dump.taken}", "-S", moment(cut)]
    assert ("purged jobs" in run("audit", "--db", dump.url, *store).stdout) == is_short
    done = run("bill", *store, "-E", moment(cut + 5 * 86400), "--close")
    assert (done.returncode == 2, "does not cover" in done.stderr) == (is_short, is_short)


@pytest.mark.parametrize(
    ("first_job", "is_purged"),
    [
        pytest.param("id_job = 1", False, id="set up early"),
        pytest.param("id_job = 7000, job_db_inx = 1", False, id="FirstJobId"),
        pytest.param("id_job = 7000", True, id="purged"),
        pytest.param("time_end = 0", True, id="only a runaway is left"),
    ],
)
@pytest.mark.parametrize("is_rolled_up_again", [False, True])
def test_a_cluster_that_is_older_than_its_usage_and_lacks_its_first_job_was_purged(
    dump, first_job, is_purged, is_rolled_up_again
):
    created = dump.taken - 90 * 86400
    if is_rolled_up_again:
        dump.sql(f"set sql_mode = ''; insert into lab_usage_hour_table (id_tres, time_start) values (1, {created})")
    dump.sql(
        f"""update cluster_table set creation_time = {created};
        update lab_job_table set {first_job} where id_job = 1"""
    )
    for start, is_told in (created, is_purged), (dump.taken // 86400 * 86400, False):
        assert ("purged jobs" in run("audit", "--db", dump.url, "-S", moment(start)).stdout) == is_told


def test_steps_of_a_purged_time_are_no_lost_jobs_beside_an_older_archive(dump):
    loaded, purged = (dump.taken // 86400 * 86400 - days * 86400 for days in (60, 30))
    dump.sql(
        f"""set sql_mode = ''; {RUNAWAY.format(loaded)};
        update lab_job_table set job_db_inx = 1, state = 3, time_end = {loaded + 3600} where id_job = 9999;
        insert into lab_step_table (job_db_inx, id_step, state, time_start, time_end, tres_alloc)
        values (2, 0, 3, {purged}, {purged + 3600}, '1=2');
        insert into lab_usage_hour_table (id_tres, time_start, count, alloc_secs)
        values (1, {purged}, 8, 7200), (5, {purged}, 8, 7200)"""
    )
    found = audited(**dump.options | {"starttime": moment(loaded)}, only="orphan-step")["findings"]
    assert [finding["severity"] for finding in found] == ["info"]


@pytest.mark.parametrize(("id_shift", "is_purged"), [(5000, True), (1, False)], ids=["purged", "idle"])
def test_the_months_between_a_loaded_archive_and_the_first_sums(dump, tmp_path, id_shift, is_purged):
    loaded = dump.taken // 86400 * 86400 - 60 * 86400
    dump.sql(
        f"""set sql_mode = ''; update lab_job_table set id_job = id_job + {id_shift} order by id_job desc;
        {RUNAWAY.format(loaded)};
        update lab_job_table set id_job = 1, state = 3, time_end = {loaded + 3600} where id_job = 9999"""
    )
    store = ["--store", tmp_path / "store", "--as-of", f"uts{dump.taken}"]
    run("audit", "--db", dump.url, *store, "-S", moment(loaded - 86400))
    for hour, is_uncovered in (loaded - 86400, False), (loaded, is_purged), (loaded + 30 * 86400, is_purged):
        done = run("query", "usage-by-user", *store, "-S", moment(hour), "-E", moment(hour + 3600))
        assert ("does not cover" in done.stderr) == is_uncovered


def test_a_loaded_archive_covers_its_own_period_but_for_the_last_day(dump, tmp_path):
    first, loaded, last = (dump.taken // 86400 * 86400 - days * 86400 for days in (60, 40, 20))
    hours = first, loaded, loaded + 2 * 86400, last
    dump.sql(
        f"""set sql_mode = ''; {RUNAWAY.format(loaded)};
        update lab_job_table set state = 3, time_end = {loaded + 3600} where id_job = 9999;
        insert into lab_usage_hour_table (id_tres, time_start, count, alloc_secs)
        values {", ".join(f"({tres}, {hour}, 8, 7200)" for tres in (1, 5) for hour in hours)}"""
    )
    store = ["--store", tmp_path / "store", "--as-of", f"uts{dump.taken}"]
    run("audit", "--db", dump.url, *store, "-S", moment(first))
    for day, is_purged in (first, True), (loaded, False), (loaded + 86400, True), (last, True), (last + 86400, False):
        done = run("query", "usage-by-user", *store, "-S", moment(day), "-E", moment(day + 86400))
        assert ("does not cover" in done.stderr) == is_purged
