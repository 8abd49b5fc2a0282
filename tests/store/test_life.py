"""New, known, resolved, waived; and what cron mails."""

import pytest
from pyarrow import parquet

from tests.store.kit import HEADER, job
from tests.support import audited, queried, refusal, run

BAD = HEADER + job(1, step_gpus=2) + job(2, day=2, step_gpus=2, user="bob")
WRONG = '[[expect]]\njob = 1\ntres = "cpu"\nallocated = 5\n'


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


def statuses(store, check="step-exceeds-job"):
    return [
        status
        for (status,) in queried(f"select status from findings where check_id = '{check}' order by job_id", store=store)
    ]


def test_a_finding_is_new_once_and_stays_without_its_record(write, store):
    audited(write("bad", BAD), store=store, as_of="2025-03-05")
    assert statuses(store) == ["new", "new"]
    result = audited(write("other", HEADER + job(3, day=9)), store=store)
    assert (result["findings"], statuses(store)) == ([], ["known", "known"])
    again = audited(write("bad", BAD), store=store)["findings"]
    assert {(f["status"], f["first_seen"].day) for f in again} == {("known", 5)}


def test_a_day_of_known_findings_is_not_written_again(write, store):
    file, written = store / "findings/day=2025-03-01/data.parquet", []
    for records in BAD, HEADER + job(3, day=9), HEADER + job(4, day=10):
        audited(write("night", records), store=store)
        written.append((file.stat().st_ino, set(parquet.ParquetFile(file).read()["status"].to_pylist())))
    assert [statuses for _, statuses in written] == [{"new"}, {"known"}, {"known"}]
    assert written[1] == written[2]


def test_findings_made_known_keep_their_types_and_their_other_values(write, store):
    file, written = store / "findings/day=2025-03-01/data.parquet", []
    for records in BAD, HEADER + job(3, day=9):
        audited(write("night", records), store=store)
        written.append(parquet.ParquetFile(file).read().drop_columns("status"))
    assert written[1].equals(written[0], check_metadata=True)


def test_an_audit_that_fails_leaves_the_findings_new(write, store):
    audited(write("bad", BAD), store=store)
    assert "header" in refusal("audit", write("other", "nothing of sacct's\n"), "--store", store)
    assert statuses(store) == ["new", "new"]


def test_it_is_resolved_by_its_own_check_passing_and_can_come_back(write, store):
    file = write("jobs", HEADER + job(1))
    audited(file, store=store, expect=write("wrong", WRONG))
    for evidence in {}, {"expect": write("another", WRONG.replace("job = 1", "user = 'alice'").replace("5", "1"))}:
        audited(file, store=store, **evidence)
        assert statuses(store, "expectation-unmet") == ["known"]
    assert audited(file, store=store, expect=write("right", WRONG.replace("5", "1")))["summary"]["resolved"] == 1
    assert queried("select status, resolved_at is not null from findings", store=store) == [("resolved", True)]
    audited(file, store=store, expect=write("wrong", WRONG))
    assert queried("select status, resolved_at from findings", store=store) == [("new", None)]


def test_an_expectation_of_another_tres_resolves_nothing(write, store):
    file = write("jobs", HEADER + job(1))
    audited(file, store=store, expect=write("wrong", WRONG))
    audited(file, store=store, expect=write("other", WRONG.replace("cpu", "node").replace("5", "1")))
    assert statuses(store, "expectation-unmet") == ["known"]


def test_neither_a_disabled_check_nor_an_export_without_steps_resolves(write, stored, store):
    stored(BAD, store)
    audited(write("bad", BAD), store=store, config=write("config", '[checks]\ndisable = ["step-exceeds-job"]'))
    audited(write("x", "".join(line for line in BAD.splitlines(True) if ".batch" not in line)), store=store)
    assert statuses(store) == ["known", "known"]


@pytest.mark.parametrize(
    ("terms", "wanted"),
    [
        ('user = "b*"\nexpires = 2999-01-01', ["new", "waived"]),
        ("before = 2025-03-02", ["waived", "new"]),
        ('tres = "cpu"\nexpires = 2999-01-01', ["new", "new"]),
        ("expires = 2020-01-01", ["new", "new"]),
    ],
)
def test_a_waiver_covers_what_it_names(write, store, terms, wanted):
    config = write("config", f'[[waiver]]\ncheck = "step-*"\nreason = "it\'s known"\n{terms}')
    audited(write("bad", BAD), store=store, config=config)
    assert statuses(store) == wanted


@pytest.mark.parametrize(
    ("waiver", "cause"),
    [
        ('check = "step-exceeds-job"\nreason = "x"', "expires"),
        ('check = "step-exceeds-job"\nexpires = 2999-01-01', "reason"),
        ('check = "step-exceeds"\nreason = "x"\nexpires = 2999-01-01', "step-exceeds"),
    ],
)
def test_a_waiver_that_says_too_little_is_refused(write, waiver, cause):
    assert cause in refusal("audit", write("bad", BAD), "--config", write("config", "[[waiver]]\n" + waiver))


def test_quiet_tells_each_finding_once_whoever_found_it(write, store):
    def night(content, *options):
        done = run("audit", write("night", content), "--store", store, "--quiet", *options)
        assert not done.stderr
        return done.returncode, done.stdout

    assert night(HEADER + job(5)) == (0, "")
    audited(write("daytime", BAD), store=store)
    status, digest = night(HEADER + job(6))
    assert status == 1
    assert all(part in digest for part in ("2 new errors", "job 1", "job 2", "report.html"))
    assert night(BAD) == (0, "")

    waiver = write("config", '[[waiver]]\ncheck = "*"\njob = 1\nreason = "x"\nexpires = 2025-04-01')
    assert night(HEADER + job(7), "--config", waiver, "--as-of", "2025-04-01") == (0, "")
    status, digest = night(HEADER + job(8), "--config", waiver, "--as-of", "2025-04-02")
    assert (status, "job 1" in digest, "job 2" in digest) == (1, True, False)
    assert "waiver" in night(HEADER + job(9), "--config", waiver, "--fail-on", "warning")[1]


def test_the_digest_is_capped_by_cause(write, store):
    done = run(
        "audit", write("many", HEADER + "".join(job(n, step_gpus=2) for n in range(1, 500))), "--store", store, "-q"
    )
    assert "(499 jobs)" in done.stdout
    assert len(done.stdout.splitlines()) < 20


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_an_anonymized_digest_names_nobody(write, stored, store, form):
    stored(BAD, store)
    done = run("audit", write("night", HEADER + job(6)), "--store", store, "-q", "--anonymize", "--format", form)
    assert ("gres/gpu=2" in done.stdout, "alice" in done.stdout, "bob" in done.stdout) == (True, False, False)


@pytest.mark.parametrize("setting", ['disable = ["step-exceeds-job"]', 'severity = { step-exceeds-job = "info" }'])
def test_the_settings_of_a_check_reach_what_it_found_before(write, stored, store, setting):
    stored(BAD, store)
    config = write("config", f"[checks]\n{setting}")
    done = run("audit", write("night", HEADER + job(6)), "--store", store, "-q", "--config", config)
    assert (done.returncode, done.stdout) == (0, "")


@pytest.mark.parametrize("select", ["cluster, job_id", "'of ' || user as message"])
def test_a_sites_check_without_runs_loses_no_row(write, select):
    write("own/mine.sql", f'/*\nsummary = "Mine."\nseverity = "info"\n*/\nselect {select} from jobs')
    found = audited(write("bad", BAD), config=write("config", 'checks.folder = "own"'))["findings"]
    assert sum(finding["check_id"] == "mine" for finding in found) == 2


def test_a_severity_that_the_config_raises_is_told_once(write, store):
    def night(severity, records):
        config = write("config", f'[checks.severity]\nstep-exceeds-job = "{severity}"')
        return run("audit", write("night", records), "--store", store, "-q", "--config", config)

    assert night("info", BAD + job(3, hours=(7, 9, 8))).returncode == 1
    assert "2 new errors" in night("error", HEADER + job(4, 20)).stdout
    assert night("error", HEADER + job(5, 21)).stdout == ""


def test_a_waiver_without_a_date_waits_for_its_job_to_end_whatever_is_read(write, store):
    config = write("config", '[[waiver]]\ncheck = "*"\njob = 1\nreason = "x"')
    nights = job(1, 20, "RUNNING", step_gpus=2), job(2, 1), job(3, 21), job(1, 20, step_gpus=2) + job(3, 21)
    for records, status in zip(nights, ("new", "known", "known", "waived"), strict=True):
        audited(write("night", HEADER + records), store=store, config=config)
        assert statuses(store) == [status]


def test_a_printed_waiver_does_not_cover_a_later_job_with_its_id(write, store):
    audited(write("first", HEADER + job(1, step_gpus=2)), store=store)
    config = write("config", run("findings", "--store", store, "--waiver").stdout.replace('""', '"Refunded"'))
    audited(write("later", HEADER + job(1, 28, step_gpus=2).replace("1|c|", "2|c|")), store=store, config=config)
    assert sorted(statuses(store)) == ["new", "waived"]


def test_another_lost_row_on_the_same_line_of_a_file_is_another_finding(write, store):
    for number, wanted in (6, ["new"]), (6, ["known"]), (16, ["known", "new"]):
        audited(write("jobs", f"JobID|Submit|AllocTRES\n1|1700000000|cpu=1\n{number} 1700000000 cpu=1\n"), store=store)
        assert sorted(statuses(store, "unreadable-row")) == wanted


@pytest.mark.parametrize("job_id", ["job_id", "job_number(job_id)"])
def test_a_sites_finding_that_names_a_job_by_its_id_stays_until_that_job_is_read(write, store, tmp_path, job_id):
    check = f'/*\nsummary = "Big."\nseverity = "error"\n*/\nselect cluster, {job_id} as job_id from jobs where cpus >= '
    task = "7_" + job(1).partition("\n")[0] + "\n"
    config = write("config", f'[checks]\nfolder = "{tmp_path}"')
    for least, records, status in ("1", task, "new"), ("2", job(3, day=9), "known"), ("2", task, "resolved"):
        write("big.sql", check + least)
        audited(write("night", HEADER + records), store=store, config=config)
        assert statuses(store, "big") == [status]


@pytest.mark.parametrize(("check", "status"), [("*", "new"), ("record-changed", "waived")])
def test_accepting_history_does_not_hide_a_later_edit_of_an_old_job(write, store, check, status):
    config = write("config", f'[[waiver]]\ncheck = "{check}"\nbefore = 2025-03-03\nreason = "History"')
    audited(write("first", HEADER + job(1)), store=store, config=config, as_of="2025-03-03")
    audited(write("edited", HEADER + job(1, hours=(7, 8, 12))), store=store, config=config, as_of="2025-03-06")
    assert set(statuses(store, "record-changed")) == {status}


def test_accepting_history_does_not_hide_a_job_that_becomes_a_runaway_later(write, store):
    config = write("config", '[[waiver]]\ncheck = "*"\nbefore = 2025-03-03\nreason = "History"')
    running = "{0}|c|RUNNING|2025-03-0{0}T08:00:00|2025-03-0{0}T08:00:00|Unknown|20:00:00\n".format
    endless = running(3).replace("20:00:00", "999999999-00:00:00")
    records = write("jobs", "JobID|Cluster|State|Submit|Start|End|Timelimit\n" + running(1) + running(2) + endless)
    audited(records, store=store, config=config, as_of="2025-03-20")
    assert statuses(store, "job-open-past-limit") == ["waived", "new"]


def test_a_waiver_of_one_job_covers_its_unreadable_row_while_another_job_runs(write, store):
    config = write("config", '[[waiver]]\ncheck = "unreadable-row"\njob = 2\nreason = "Known"')
    running = "1|c|RUNNING|2025-03-01T08:00:00|2025-03-01T08:00:00|Unknown\n"
    records = write("jobs", f"JobID|Cluster|State|Submit|Start|End\n{running}2|c|COMPLETED|garbage\n")
    audited(records, store=store, config=config)
    assert statuses(store, "unreadable-row") == ["waived"]


@pytest.mark.parametrize(
    ("row", "check"), [(job(2).splitlines(keepends=True)[1], "orphan-step"), ("2|garbage\n", "unreadable-row")]
)
def test_a_job_without_a_record_of_its_own_has_its_findings_by_id(write, store, row, check):
    audited(write("jobs", HEADER + job(1, hours=(1, 2, 3)) + row + job(3, day=2)), store=store)
    assert queried("select check_id from findings", store=store, jobs="2") == [(check,)]
    assert queried("select check_id from findings", store=store, jobs="3") == []


def test_a_suspension_that_a_resize_loses_stays_in_doubt_when_the_job_has_ended(write, store):
    header = "JobID|Cluster|State|Submit|Start|End|ElapsedRaw|Suspended|AllocTRES\n"
    suspended = "1|c|SUSPENDED|1740800000|1740800000|Unknown|0|20148-03:33:20|cpu=1\n"
    ended = "1|c|COMPLETED|1740800000|1740800000|1740807200|7200|00:00:00|cpu=1\n"
    for record in suspended, ended, ended:
        audited(write("jobs", header + record), store=store)
    assert statuses(store, "record-changed") == ["known"]
    assert queried("select basis from ledger", store=store) == [("unknown",)]


def test_a_finding_about_one_cluster_is_not_resolved_by_reading_another(write, tmp_path):
    store = tmp_path / "store"
    typed_by_step = job(1, cluster="a").replace("||cpu=1,gres/gpu=1", "||cpu=1,gres/gpu:a100=1,gres/gpu=1")
    both = typed_by_step + job(1, cluster="b")
    for rows, clusters in (both, None), (job(1, cluster="b"), None), (both, "b"):
        audited(write("jobs", HEADER + rows), store=store, clusters=clusters)
    assert queried("select status from findings where rule = 'step-only'", store=store) == [("known",)]
