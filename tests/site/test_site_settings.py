"""Node filters and the config's check settings, through a whole audit."""

import pytest

from tests.support import FAULTY, NEWEST, audited, described, queried, read_text, refusal, run
from tresaudit.errors import TresauditError

JOBS = "JobID|NodeList|AllocTRES\n1|w0|cpu=1,node=1\n2|w1|cpu=1,node=1\n3|w[1-2]|cpu=2,node=2\n4|None assigned|\n"
TOO_LARGE = "JobID|NodeList|AllocTRES\n1|w0|cpu=1,gres/gpu=5,node=1\n"


@pytest.fixture
def hostfile(write):
    return write("hosts", "w0 slots=4\n\n# spare\nw[1-2] slots=4\n")


@pytest.mark.parametrize(
    ("options", "selected"),
    [
        ({"include": ["w0@w2"]}, "13"),
        ({"include": ["w0", "w2:1"]}, "13"),
        ({"include": ["w[1-2]"]}, "23"),
        ({"exclude": ["w1"]}, "13"),
        ({"exclude": ["w0:0,1"]}, "123"),
        ({"exclude": ["w0:0,1@w0:2,3"]}, "23"),
    ],
)
def test_filters_select_the_jobs_that_touch_what_remains(write, hostfile, options, selected):
    rows = queried("select job_id from jobs order by 1", write("jobs", JOBS), hostfile=hostfile, **options)
    assert "".join(job for (job,) in rows) == selected


def test_excluding_everything_says_that_nothing_was_selected(write, hostfile):
    result = audited(write("jobs", JOBS), hostfile=hostfile, exclude=["w[0-2]"])
    assert result["findings"] == []
    assert any("Nothing was selected" in note for note in result["summary"]["notes"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["-i", "jeff"], "jeff is not among"), (["-e", "w1:4"], "no slot 4"), (["-i", "w0", "-e", "w1"], "together")],
)
def test_bad_filters_are_refused(write, hostfile, options, cause):
    assert cause in refusal("audit", write("jobs", JOBS), "--hostfile", hostfile, *options)


def test_gpu_indices_select_where_scontrol_shows_them(write):
    shown = write("shown", read_text(NEWEST / "scontrol-jobs.txt.zst"))

    def selected(include, *more):
        sql = "select job_id from jobs where gpus = 1 and node_list = 'gpu03'"
        return set(
            queried(sql, NEWEST / "sacct-text.psv", scontrol=[*described(NEWEST)[1::2], *more], include=[include])
        )

    first, second = selected("gpu03:0", shown), selected("gpu03:1", shown)
    assert first | second == selected("gpu03:1")
    assert first - second
    assert second - first


@pytest.mark.parametrize("options", [{"include": ["gpu01"]}, {"exclude": ["gpu01"]}, {"jobs": "1009,1013"}])
def test_a_selection_causes_no_finding(options):
    def found(**options):
        result = audited(FAULTY[-1] / "sacct-text.psv", scontrol=described(FAULTY[-1])[1::2], **options)
        return {finding["finding_id"] for finding in result["findings"]}

    assert found(**options) < found()


@pytest.fixture
def audit_with(write, hostfile):
    def audit_with(config):
        result = audited(write("jobs", TOO_LARGE), hostfile=hostfile, config=write("site/tresaudit.toml", config))
        return {finding["check_id"]: finding["severity"] for finding in result["findings"]}

    return audit_with


def test_a_check_can_be_disabled_or_given_another_severity(audit_with):
    assert audit_with("") == {"job-exceeds-nodes": "warning"}
    assert audit_with('[checks]\ndisable = ["job-exceeds-nodes"]') == {}
    assert audit_with('[checks.severity]\njob-exceeds-nodes = "error"') == {"job-exceeds-nodes": "error"}


def test_a_folder_beside_the_config_adds_checks(write, audit_with):
    write(
        "site/own/odd-gpus.sql",
        '/*\nsummary = "Odd."\nseverity = "info"\n*/\nselect run_id from jobs where gpus % 2 = 1',
    )
    assert audit_with('[checks]\nfolder = "own"')["odd-gpus"] == "info"


def test_a_sites_check_runs_whatever_it_claims_to_start_from(write, audit_with):
    def findings(select):
        write("site/own/odd.sql", f"/*\nsummary = 'Odd.'\nseverity = 'info'\nstarts_from = 'orphan_runs'\n*/\n{select}")
        return audit_with('[checks]\nfolder = "own"')

    assert "odd" in findings("select run_id from jobs")
    with pytest.raises(TresauditError, match=r"odd\.sql: .*selct"):
        findings("selct run_id from jobs")


@pytest.mark.parametrize(
    "setting", ['disable = ["nosuch"]', 'severity.nosuch = "info"', 'folder = "nosuch"', 'folder = "own"']
)
def test_show_refuses_a_fault_in_the_checks_before_it_prints_anything(write, setting):
    write("own/nosuch.sql", "select 1")
    config = write("config.toml", f"[checks]\n{setting}")
    audited(write("jobs.psv", JOBS), store=config.parent / "store")
    assert "nosuch" in refusal("show", 1, "--store", config.parent / "store", "--config", config, "--format", "json")


def test_the_ledgers_columns_count_only_in_a_check_that_says_what_it_doubts(write):
    def basis(heading, columns):
        select = f"select run_id, 'gres/gpu' as tres, {columns} from jobs"
        write("own/odd.sql", f"/*\nsummary = 'Odd.'\nseverity = 'error'\n{heading}*/\n{select}")
        sql = "select doubts, witness_count from findings where check_id = 'odd'"
        return queried(sql, write("jobs", TOO_LARGE), config=write("config", 'checks.folder = "own"'))

    assert basis("", "'maybe' as doubts, 'two' as witness_count") == [(None, None)]
    assert basis("doubts = 'end'\n", "'count' as doubts, 2 as witness_count") == [("count", 2)]


def test_a_check_keeps_its_id_when_a_built_in_one_gets_it_and_may_still_quote_users(write, tmp_path):
    select = """select run_id, "user" || ' did it' as message from jobs"""
    write("own/time-missing.sql", f"/*\nsummary = 'Ours.'\nseverity = 'error'\n*/\n{select}")
    jobs, config = write("jobs", "JobID|User|AllocTRES\n1|alice|cpu=1\n"), write("config", 'checks.folder = "own"')
    done = audited(jobs, config=config, store=tmp_path / "store")
    assert [(each["check_id"], each["message"]) for each in done["findings"]] == [("time-missing", "alice did it")]
    assert "Your own time-missing ran in place of the built-in check" in done["summary"]["notes"][-1]
    assert "alice" not in str(queried("from findings", jobs, config=config, anonymize=True))
    assert "alice" not in str(queried("from findings", store=tmp_path / "store", anonymize=True))
    assert "found nothing wrong" in run("ticket", 1, "--store", tmp_path / "store").stdout


def found_by(write, select, *columns, **options):
    write("own/odd.sql", f"/*\nsummary = 'Odd.'\nseverity = 'warning'\n*/\n{select}")
    jobs = write("jobs", "JobID|Cluster|Submit|ElapsedRaw\n1|lab|1740816000|3600\n2_1|lab|1740816000|3600\n")
    findings = audited(jobs, config=write("config", 'checks.folder = "own"'), **options)["findings"]
    return [tuple(each[name] for name in columns) for each in findings if each["check_id"] == "odd"]


@pytest.mark.parametrize("hours", ["1 / 0 as hours_at_stake", "0 / 0 as hours_at_stake", "'inf' as expected"])
def test_hours_that_are_no_number_are_unknown_and_leave_the_store_whole(write, tmp_path, hours):
    select = f"select run_id, 'gres/gpu' as tres, 1 as actual, {hours} from jobs"
    assert found_by(write, select, "hours_at_stake", store=tmp_path / "store") == [(None,), (None,)]
    assert run("verify", "--store", tmp_path / "store").returncode == 0


def test_a_checks_columns_can_be_in_any_case(write):
    select = "select run_id as RUN_ID, 'error' as Severity, 'cpu' as TRES, 3 as Expected, 1 as Actual from jobs"
    assert found_by(write, select, "job_id", "severity", "hours_at_stake") == [("1", "error", 2), ("2_1", "error", 2)]


@pytest.mark.parametrize("columns", ["run_id", "job_id", "cluster, job_id"])
def test_a_check_follows_the_selection_however_it_names_a_job(write, columns):
    assert found_by(write, f"select {columns} from jobs", "job_id", jobs="2") == [("2_1",)]


def test_a_check_may_name_a_job_that_was_not_read(write):
    assert found_by(write, "select '9' as job_id", "job_id", jobs="2") == [("9",)]


def test_a_querys_time_counts_from_a_files_latest_time(write):
    heading = 'summary = "Since."\nparameters = { since = { default = "now-1days", is_time = true } }'
    write("own/since.sql", f"/*\n{heading}\n*/\nselect epoch($since::timestamptz)")
    jobs, config = write("jobs", "JobID|Submit\n1|1740816000\n"), write("config", 'queries.folder = "own"')
    assert queried("since", jobs, config=config) == [(1740816000 - 86400,)]


@pytest.mark.parametrize("column", ["occurred_at", "witness_time"])
@pytest.mark.parametrize("time", ["infinity", "-infinity", "12000-01-01"])
def test_a_check_that_returns_an_impossible_time_is_named(write, audit_with, column, time):
    heading = "summary = 'Late.'\nseverity = 'info'\ndoubts = 'end'"
    write("site/own/late.sql", f"/*\n{heading}\n*/\nselect '{time}' as {column}")
    with pytest.raises(TresauditError, match=r"late\.sql: returns a time outside"):
        audit_with('[checks]\nfolder = "own"')


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ("[checks]\ndisabled = []", "disabled"),
        ('[checks]\ndisable = ["job-exceeds"]', "job-exceeds"),
        ('[checks.severity]\njob-exceeds-nodes = "fatal"', "fatal"),
        ('[checks]\nfolder = "absent"', "absent"),
        ('[[policy]]\npartitions = ["p"]\nrequire_gpus = true', "require_gpus"),
    ],
)
def test_a_wrong_setting_is_named(audit_with, config, named):
    with pytest.raises(TresauditError, match=named):
        audit_with(config)


@pytest.mark.parametrize("is_stored", [False, True])
def test_excluding_a_node_keeps_the_jobs_of_one_that_has_been_retired(write, tmp_path, is_stored):
    jobs = write("jobs", "JobID|Submit|NodeList\n1|2025-03-01T08:00:00|w0\n2|2025-03-01T08:00:00|retired\n")
    if is_stored:
        audited(jobs, store=tmp_path / "store")
    files, source = ([], {"store": tmp_path / "store"}) if is_stored else ([jobs], {})
    nodes = write(
        "nodes", "".join(f"NodeName=w{n} CPUTot=4 RealMemory=8000 ThreadsPerCore=1 Gres=gpu:1\n" for n in range(2))
    )
    hosts = write("hosts", "w[0-1] slots=1\n")
    sql = "select job_id from jobs order by 1"
    assert queried(sql, *files, scontrol=[nodes], exclude=["w1"], **source) == [("1",), ("2",)]
    assert queried(sql, *files, scontrol=[nodes], include=["w0"], **source) == [("1",)]
    assert queried(sql, *files, hostfile=hosts, exclude=["w1"], **source) == [("1",)]


def test_a_store_says_that_it_cannot_select_by_gpu(write, tmp_path):
    audited(write("jobs", "JobID|Submit|NodeList\n1|2025-03-01T08:00:00|w0\n"), store=tmp_path / "store")
    said = [run("query", "from jobs", "--store", tmp_path / "store", "-i", nodes).stderr for nodes in ("w0:1", "w0")]
    assert "selects by node" in said[0]
    assert said[1] == ""
