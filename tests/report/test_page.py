import re
from datetime import UTC, datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest

from tests.report.pages import HEADER, job, listed_jobs, published, reported, text_of, verdict_of
from tests.support import NEWEST, audited, partly_covered, queried, refusal, run, slurm_errors
from tresaudit.report import faults
from tresaudit.report.numbers import amount, percent
from tresaudit.report.timeline import Timeline

CAPTURE = NEWEST / "sacct-raw.txt.zst"
REQUESTS = "JobID|Account|State|Submit|Start|End|ReqTRES|AllocTRES\n"
LOST_START = "9|ml|COMPLETED|2025-03-01T09:00:00|None|2025-03-01T12:00:00|cpu=4,gres/gpu=8,node=1|\n"


def witnessed(number, recorded, held, account="physics", kind="a100"):
    """Two hours, in which the request and every step say `held` GPUs."""
    times = "COMPLETED|2025-03-01T10:00:00|2025-03-01T10:00:00|2025-03-01T12:00:00"
    alloc, true = (f"cpu=4,gres/gpu:{kind}={count},gres/gpu={count},node=1" for count in (recorded, held))
    steps = "".join(f"{number}.{step}|{account}|{times}||{true}\n" for step in ("batch", "extern", 0))
    return f"{number}|{account}|{times}|{true}|{alloc}\n{steps}"


CORRECTED = REQUESTS + witnessed(1, 1, 4) + witnessed(2, 4, 3, kind="h100") + witnessed(3, 2, 2, "ml") + LOST_START


def jobs_in(page):
    return set(listed_jobs(page))


def test_it_names_each_flagged_job_and_links_each_finding(tmp_path):
    page = published(CAPTURE, page=tmp_path / "r.html")
    assert jobs_in(page) >= slurm_errors(NEWEST)
    assert set(re.findall(r'<p id="(\w{20})"', page)) == {f["finding_id"] for f in audited(CAPTURE)["findings"]}
    assert set(re.findall(r'href="#([^"]*)"', page)) <= set(re.findall(r' id="([^"]*)"', page))
    assert (tmp_path / "r.html").stat().st_mode & 0o777 == 0o640


def test_a_remedy_has_its_commands_as_code(write, tmp_path):
    page = published(write("1.psv", REQUESTS + LOST_START), page=tmp_path / "r.html")
    assert "Look for an outage of slurmdbd, and for <code>MaxDBDMsgs</code>" in page


def test_hours_by_type_and_account_equal_the_queries(tmp_path):
    page = published(CAPTURE, page=tmp_path / "r.html")
    by_type = """select coalesce(type, '(none recorded)'), sum(net_count * seconds) / 3600 as hours
        from tres join usage using (run_id) where step is null and side = 'alloc' and name = 'gres/gpu' group by all"""
    by_account = "select account, sum(gpus * seconds) / 3600 from usage group by all"
    for table, sql in ("by-type", by_type), ("by-account", by_account):
        rows = queried(sql, CAPTURE)
        assert len(rows) > 3
        for name, hours in rows:
            assert f" {name} {amount(hours)} " in text_of(page, table)


def test_the_first_screen_has_the_verdict_the_news_and_the_stake(write, tmp_path):
    store = tmp_path / "store"
    published(write("1.psv", HEADER + job(1, step_gpus=3) + job(2)), store=store)
    page = published(write("2.psv", HEADER + job(3, "2025-03-02", step_gpus=2) + job(4, "2025-03-02")), store=store)
    assert text_of(page, "verdict").startswith("Some of this accounting is wrong 2 jobs are recorded wrongly")
    assert text_of(page, "flagged").startswith("Jobs flagged 2 of 4 (50%)")
    assert text_of(page, "new").startswith("New faults 1 of 2 open; audited")
    assert text_of(page, "stake") == "GPU-hours at stake 6 against 8 allocated (75%)"
    assert "1 new of 2 jobs" in text_of(page, "cause-1")
    assert verdict_of(page) == "error"


@partly_covered
def test_a_flagged_job_without_a_record_is_no_share_of_those_on_record(write, tmp_path):
    orphan = job(2).splitlines(True)[1]
    published(write("1.psv", HEADER + job(1) + orphan), store=tmp_path / "store")
    assert text_of(reported(tmp_path / "store", jobs="2"), "flagged").startswith("Jobs flagged 1 with 0 on record")


def test_a_clean_audit_says_what_it_skipped(write, tmp_path):
    page = published(write("1.psv", HEADER + job(1)), page=tmp_path / "r.html")
    assert re.match(r"No fault was found by the checks that could run .* could not run", text_of(page, "verdict"))
    assert verdict_of(page) == "clean"
    assert re.search(r"expectation-unmet [A-Z][^.]+\. no counts are expected; give --expect", text_of(page, "skipped"))


@partly_covered
@pytest.mark.filterwarnings("ignore:no job that was read has the account")
def test_no_jobs_is_not_all_clear(write, tmp_path):
    waiting = "2|lab|bob|ml|gpu|PENDING|2025-03-01T11:00:00|Unknown|Unknown||waits\n"
    published(write("1.psv", HEADER + job(1) + waiting), store=tmp_path / "store")
    for options in {"starttime": "2026-01-01"}, {"endtime": "2020-01-01"}, {"accounts": "nobody"}, {"jobs": "9"}:
        page = reported(tmp_path / "store", **options)
        assert "There are no jobs to judge" in text_of(page, "verdict")
        assert verdict_of(page) == "empty"
        assert "<time>" not in page


@partly_covered
def test_a_period_that_the_records_do_not_fill_is_said(write, tmp_path):
    published(write("1.psv", HEADER + job(1)), store=tmp_path / "store")
    page = reported(tmp_path / "store", starttime="2025-01-01", endtime="2025-04-01")
    assert "records reach only from 2025-03-01 10:00 to 2025-03-01 12:00" in text_of(page, "verdict")


def test_records_without_times_have_unknown_hours(tmp_path):
    page = published(NEWEST / "sacct-minimal.psv", page=tmp_path / "r.html")
    assert "48" in jobs_in(page)
    assert text_of(page, "stake").startswith("GPU-hours at stake unknown")


def test_a_waived_finding_is_listed_and_not_counted(write, tmp_path):
    config = write("c.toml", '[[waiver]]\ncheck = "step-exceeds-job"\nreason = "ticket 7"\nbefore = 2025-04-01\n')
    page = published(write("1.psv", HEADER + job(1, step_gpus=2)), page=tmp_path / "r.html", config=config)
    assert text_of(page, "verdict").startswith("No fault was found that is not waived")
    assert "waived: ticket 7" in text_of(page, "findings")


@partly_covered
def test_a_store_shows_30_days_and_whatever_is_new(write, tmp_path):
    store = tmp_path / "store"
    old = job(1, "2025-01-01", step_gpus=2) + "".join(job(n, "2025-01-02") for n in range(10, 20))
    first = published(write("1.psv", HEADER + old + job(2, "2025-03-01", step_gpus=2)), store=store)
    assert text_of(first, "flagged").startswith("Jobs flagged 2 of 12")
    late = published(write("2.psv", HEADER + job(3, "2024-12-01", step_gpus=2)), store=store)
    assert jobs_in(late) == {"2", "3"}
    assert "Open outside this period, and not shown: 1 error" in text_of(late, "verdict")
    assert jobs_in(reported(store, starttime="2025-01-01", endtime="2025-02-01")) == {"1"}
    assert jobs_in(reported(store, jobs="1")) == {"1"}


@partly_covered
def test_a_known_finding_counts_by_when_it_happened_and_not_by_its_jobs_day(write, tmp_path):
    store = tmp_path / "store"
    waited = job(1, "2025-03-01", step_gpus=2).replace("COMPLETED|2025-03-01", "COMPLETED|2024-11-01")
    published(write("1.psv", HEADER + waited + job(2, "2025-01-01", step_gpus=2)), store=store)
    page = published(write("2.psv", HEADER + job(3, "2025-03-02")), store=store)
    assert jobs_in(page) == {"1"}
    assert "not shown: 1 error and 0 warnings" in text_of(page, "verdict")


@partly_covered
def test_faults_outside_the_period_are_counted_with_a_run_or_without(write, tmp_path):
    store, header = tmp_path / "store", '/*\nsummary = "Old."\nseverity = "warning"\n*/\n'
    rows = "select unnest(['7', '7', '8']) as job_id, unnest(['a', 'b', 'a']) as rule, date '2025-01-01' as occurred_at"
    write("old.sql", header + rows)
    two_steps = job(1, "2025-01-01", step_gpus=2)
    two_steps += two_steps.splitlines(True)[1].replace("1.0|", "1.1|")
    config = write("c.toml", 'checks.folder = "."')
    published(write("1.psv", HEADER + two_steps + job(2)), store=store, config=config)
    assert "not shown: 1 error and 2 warnings" in text_of(reported(store, starttime="2025-02-01"), "verdict")


def test_a_selection_narrows_the_audits_page_and_not_the_stores(write, tmp_path):
    store, records = (
        tmp_path / "store",
        write("1.psv", HEADER + job(1, step_gpus=2) + job(2, step_gpus=2, account="ml")),
    )
    published(records, store=store)
    for page in (
        published(records, store=store, page=tmp_path / "r.html", accounts="ml"),
        reported(store, accounts="ml"),
    ):
        assert jobs_in(page) == {"2"}
        assert "physics" not in page
    assert jobs_in((store / "report.html").read_text()) == {"1", "2"}


@partly_covered
def test_bars_split_at_local_midnight_and_are_clipped(write, tmp_path):
    published(write("1.psv", HEADER + job(1, "2025-03-28", until="2025-04-02T00:00:00")), store=tmp_path / "store")
    page = reported(tmp_path / "store", starttime="2025-03-29", endtime="2025-04-01T06:00", timezone="Europe/Berlin")
    bars = re.findall(r"<title>([^<]*) GPU-hours</title>", page)
    assert bars == ["Mar 29: 24", "Mar 30: 23", "Mar 31: 24", "Apr 01: 6"]


def test_a_bar_has_the_runs_within_it_and_its_share_of_those_that_cross_it(write, tmp_path):
    spans = [("01T10", "01T12"), ("01T10", "01T12"), ("01T22", "02T00"), ("01T23", "02T03"), ("01T23", "02T03")]
    spans += [("02T00", "02T05"), ("02T18", "04T06")]
    rows = "".join(
        f"{number}|ml|COMPLETED|2025-03-01T00:00:00|2025-03-{start}:00:00|2025-03-{end}:00:00|{tres}|{tres}\n"
        for number, (start, end) in enumerate(spans, 1)
        for tres in ["cpu=4,gres/gpu=2,node=1"]
    )
    page = published(write("1.psv", REQUESTS + rows), page=tmp_path / "r.html")
    bars = re.findall(r"<title>([^<]*) GPU-hours</title>", page)
    assert bars == ["Mar 01: 16", "Mar 02: 34", "Mar 03: 48", "Mar 04: 12"]


@pytest.mark.parametrize("tres", ["items", "get"])
def test_a_stake_may_be_in_a_tres_of_any_name(write, tmp_path, tres):
    select = f"select run_id, '{tres}' as tres, 7.0 as hours_at_stake from jobs"
    write("own/odd.sql", f"/*\nsummary = 'Odd.'\nseverity = 'error'\n*/\n{select}")
    config = write("config.toml", '[checks]\nfolder = "own"')
    page = published(write("1.psv", HEADER + job(1)), page=tmp_path / "r.html", config=config)
    assert f"7 {tres}-hours" in page


@pytest.mark.parametrize(
    ("end", "unit"),
    [
        ("2025-10-26T00:30", "minute"),
        ("2025-10-27", "hour"),
        ("2025-11-30", "day"),
        ("2026-10-01", "week"),
        ("2030-01-01", "month"),
        ("2045-01-01", "year"),
    ],
)
def test_the_bars_cover_any_period(end, unit):
    start, end = datetime(2025, 10, 26, 0, 10, 5, tzinfo=UTC), datetime.fromisoformat(end).replace(tzinfo=UTC)
    timeline = Timeline.of(start, end, ZoneInfo("Europe/Berlin"))
    edges = [edge.timestamp() for edge in timeline.edges]
    assert timeline.unit == unit
    assert edges[0] <= start.timestamp() < edges[1]
    assert edges[-2] < end.timestamp() <= edges[-1]
    assert all(earlier < later for earlier, later in pairwise(edges))


def test_something_is_never_shown_as_nothing_or_everything():
    assert list(map(amount, (0, 0.000412, 2.0, 10.0, 75.44, 98205.2))) == ["0", "0.00041", "2", "10", "75.4", "98,205"]
    assert (percent(1, 10**6), percent(10**6 - 1, 10**6)) == ("under 0.01%", "over 99.9%")


def test_anonymized_pages_name_nobody(write, tmp_path):
    records = write("secret.psv", HEADER + job(1, step_gpus=2, name="cure") + "unreadable alice\n")
    options = {"anonymize": True, "user": "alice", "accounts": "physics"}
    pages = [published(records, store=tmp_path / "store", anonymize=True), reported(tmp_path / "store", **options)]
    for page in *pages, published(records, page=tmp_path / "r.html", **options):
        assert "1" in jobs_in(page)
        assert not re.search("alice|physics|cure|secret", page)


def test_many_long_findings_stay_under_2_mb_and_the_cut_is_said(write, tmp_path):
    long = "&" * 300
    jobs = "".join(job(n, step_gpus=2, name=long, account=f"{n}{long}") for n in range(1, 3001))
    page = published(write("1.psv", HEADER + jobs), page=tmp_path / "r.html")
    assert 500_000 < len(page.encode()) < 2_000_000
    assert f"lists {len(listed_jobs(page)):,} of 3,000 faults" in text_of(page, "findings")
    assert "--format csv" in text_of(page, "findings")
    assert text_of(page, "flagged").startswith("Jobs flagged 3,000 of 3,000")


def test_the_largest_faults_are_listed_and_of_equal_ones_the_latest(write, tmp_path, monkeypatch):
    monkeypatch.setattr(faults, "_MOST_FAULTS", 4)
    held = {1: 2, 2: 5, 3: 2, 4: 8, 5: 2, 6: 3, 7: 2}
    text = HEADER + "".join(job(number, f"2025-03-0{number}", step_gpus=gpus) for number, gpus in held.items())
    assert listed_jobs(published(write("j", text), page=tmp_path / "page.html")) == ["4", "2", "6", "7"]


def test_hours_that_were_lost_are_unknown_and_not_0(write, tmp_path):
    alone = published(write("1.psv", REQUESTS + witnessed(1, 2, 2) + LOST_START), page=tmp_path / "r.html")
    assert text_of(alone, "stake") == "GPU-hours at stake unknown for 1 job without recorded hours"
    assert "1 job hours unknown" in text_of(alone, "cause-1")
    among_others = published(write("2.psv", CORRECTED), page=tmp_path / "r.html")
    assert text_of(among_others, "stake") == "GPU-hours at stake 8 and more for 1 job without recorded hours"


def test_usage_has_the_ledgers_figures_with_both_directions_and_totals(write, tmp_path):
    page = published(write("1.psv", CORRECTED), page=tmp_path / "r.html")
    under, over = "+6", "\N{MINUS SIGN}2"
    assert text_of(page, "corrected") == "Corrected hours 18 6 GPU-hours undercharged, 2 overcharged; 1 run unknown"
    assert f"physics 10 14 +4 {under} {over} 16 0 ml 4 4 0 8 1 Total of all 14 18 +4" in text_of(page, "by-account")
    assert f"a100 6 12 {under} 0 h100 8 6 {over} 0" in text_of(page, "by-type")
    assert f"physics 2 8 ({under}) 8 6 ({over}) 10 14 (+4) ml 4 0 4" in text_of(page, "by-account-and-type")
    largest = rf"1 physics proven gres/gpu=4 by .* \+6 GPU-hours 2 physics .* {over} GPU-hours 9 ml unknown"
    assert re.search(largest, text_of(page, "largest-corrections"))
    assert "6 GPU-hours undercharged, 2 GPU-hours overcharged" in text_of(page, "causes")


def test_a_cause_stands_once_for_a_job_with_its_checks_as_evidence(write, tmp_path):
    page = published(write("1.psv", REQUESTS + witnessed(1, 1, 4)), page=tmp_path / "r.html")
    assert text_of(page, "flagged").endswith("1 error, 0 warnings")
    assert "2 more findings; seen by extern-differs-from-job, step-exceeds-job" in text_of(page, "findings")
    assert "What to do. Bill from the ledger" in text_of(page, "cause-1")


def test_a_wrong_step_ranks_below_a_wrong_charge(write, tmp_path):
    wrong_step = witnessed(2, 2, 2).replace("2,node=1\n2.extern", "50,node=1\n2.extern")
    page = published(write("1.psv", REQUESTS + witnessed(1, 1, 2) + wrong_step), page=tmp_path / "r.html")
    assert "2 GPU-hours undercharged" in text_of(page, "cause-1")
    assert "the charge stands" in text_of(page, "cause-2")


def test_a_cause_counts_the_jobs_that_its_corrected_hours_leave_out(write, tmp_path):
    step = "8.batch|ml|COMPLETED|2025-03-01T10:00:00|2025-03-01T10:00:00|2025-03-01T12:00:00||cpu=4,gres/gpu=8,node=1\n"
    page = published(write("1.psv", REQUESTS + "8" + LOST_START[1:] + step + LOST_START), page=tmp_path / "r.html")
    assert "2 jobs 16 GPU-hours undercharged; 1 job not settled" in text_of(page, "cause-1")


def test_a_bill_is_shown_where_there_are_rates_and_real_names(write, tmp_path):
    records, page = write("1.psv", CORRECTED), tmp_path / "r.html"
    config = write("c.toml", '[[rate]]\nunit = "EUR"\ncharge = "3 * gpus * hours"\n')
    priced = published(records, page=page, config=config)
    assert text_of(priced, "charge") == "Charge, EUR 54 with +12 of corrections; 1 not priced"
    assert "physics 30.00 +12.00 0.00 42.00 0" in text_of(priced, "bill")
    for options in {}, {"config": config, "anonymize": True}:
        assert 'id="bill"' not in published(records, page=page, **options)
    misspelt = write("d.toml", '[[rate]]\nunit = "EUR"\ncharge = "3 * gpsu"\n')
    assert re.search("nothing could be priced.*gpsu", text_of(published(records, page=page, config=misspelt), "bill"))


def test_an_anonymized_cause_is_in_words(write, tmp_path):
    expect = write("e.toml", '[[expect]]\nname = "cure"\ntres = "gres/gpu"\nallocated = 2\n')
    records = write("1.psv", HEADER + job(1, name="cure"))
    page = published(records, page=tmp_path / "r.html", expect=expect, anonymize=True)
    assert re.match(r"error [A-Z][\w ,']+ \(group \w{6}\)", text_of(page, "cause-1"))
    assert not re.search("cure|expectation-unmet-", page)


def test_a_selection_in_the_stores_own_report_draws_a_note(stored, tmp_path):
    store = stored(HEADER + job(1, step_gpus=2) + job(2, account="ml"), tmp_path / "store")
    assert "shows only this selection" in run("report", "--store", store, "-A", "ml").stderr
    page = (store / "report.html").read_text()
    assert (verdict_of(page), text_of(page, "verdict")[:25]) == ("clean", "Only account ml: No fault")
    assert not run("report", "--store", store).stderr
    assert not run("report", "--store", store, "-A", "ml", "--html", tmp_path / "r.html").stderr


@partly_covered
def test_a_runaway_from_before_the_period_is_shown_with_the_hours_that_it_adds(write, tmp_path):
    header = HEADER.replace("\n", "|Timelimit\n")
    runaway = "1|lab|bob|ml|gpu|RUNNING|2025-01-01T00:00:00|2025-01-01T00:00:00|Unknown|gres/gpu=1,node=1|x|01:00:00\n"
    published(write("1.psv", header + runaway + job(2).replace("\n", "|\n")), store=tmp_path / "store")
    page = reported(tmp_path / "store", starttime="2025-03-01T00:00", endtime="2025-03-01T12:00")
    assert jobs_in(page) == {"1"}
    assert "12 GPU-hours overcharged" in text_of(page, "cause-1")
    assert text_of(page, "stake").startswith("GPU-hours at stake 12 against 14 allocated")


def test_a_bad_output_path_fails_before_anything_is_stored(write, tmp_path):
    records, store = write("1.psv", HEADER + job(1)), tmp_path / "store"
    assert "no folder" in refusal("audit", records, "--store", store, "--html", tmp_path / "no/r.html")
    assert "is a folder" in refusal("audit", records, "--store", store, "--metrics", tmp_path)
    assert "also an input" in refusal("audit", records, "--store", store, "--html", records)
    assert "not a store" in refusal("report", "--store", store)
    assert not store.exists()


def test_the_commands_of_the_manual(write, tmp_path):
    records, store = write("1.psv", HEADER + job(1, step_gpus=2)), tmp_path / "store"
    assert run("audit", records, "--store", store, "--metrics", store / "m.prom", "--quiet").returncode == 1
    month = ("-S", "last-month", "-E", "this-month", "--as-of", "2025-04-10", "-A", "physics")
    for options in month, ("--anonymize",):
        done = run("report", "--store", store, *options, "--html", tmp_path / "r.html")
        assert (done.returncode, done.stdout) == (0, f"Report: {tmp_path / 'r.html'}\n")
        assert jobs_in((tmp_path / "r.html").read_text()) == {"1"}


def test_a_proven_correction_counts_though_the_runs_billing_is_unknown(write, tmp_path):
    records = witnessed(1, recorded=1, held=2).replace("|cpu=4,gres/gpu:a100=1", "|billing=12,cpu=4,gres/gpu:a100=1")
    page = published(write("jobs", REQUESTS + records), page=tmp_path / "page.html")
    assert re.search("corrects 1 run;.* 1 run cannot be wholly settled", text_of(page, "corrections"))
    assert "2 GPU-hours undercharged; 1 job not settled" in text_of(page, "causes")


def test_days_before_the_first_read_are_not_charted_as_whole(write, tmp_path):
    jobs = write("jobs", HEADER + job(1, until="2025-03-21T12:00:00") + job(2, "2025-03-20") + job(3, "2025-03-21"))
    page = published(jobs, store=tmp_path / "store", starttime="2025-03-20", endtime="2025-03-22")
    assert "do not cover lab from 2025-03-01 10:00 to 2025-03-20 00:00." in text_of(page, "verdict")


def test_a_bar_is_partial_wherever_its_time_is_not_covered():
    first, second, third, noon, end = (datetime(2025, 3, *at, tzinfo=UTC) for at in ([1], [2], [3], [4, 12], [6]))
    days = Timeline.of(first, end, ZoneInfo("UTC"))
    assert days.partial([(first, second), (third, noon)]) == [False, True, False, True, True]


@partly_covered
def test_a_gap_is_named_though_the_records_also_end_early(write, tmp_path):
    for day, end in ("2025-03-01", "2025-03-02"), ("2025-03-20", "2025-03-21"):
        published(
            write("jobs", HEADER + job(day[-2:].lstrip("0"), day)), store=tmp_path / "s", starttime=day, endtime=end
        )
    verdict = text_of(reported(tmp_path / "s", starttime="2025-03-01", endtime="2025-04-01"), "verdict")
    assert "do not cover lab from 2025-03-02 00:00 to 2025-03-20 00:00, nor 1 other period." in verdict


@partly_covered
def test_an_older_doubt_that_changes_no_hours_has_its_share_at_stake(write, tmp_path):
    records = job(1, "2025-02-27", step_gpus=3, until="2025-03-10T00:00:00")
    published(write("jobs", HEADER + records), store=tmp_path / "store")
    page = reported(tmp_path / "store", starttime="2025-03-01", endtime="2025-04-01")
    assert text_of(page, "stake").startswith("GPU-hours at stake 432 against 216 allocated")


@partly_covered
@pytest.mark.parametrize(("start", "end", "stake"), [("03-01", "03-04", 0), ("03-04", "03-06", 192)])
def test_an_older_runaway_has_at_stake_only_the_time_after_it_ended(write, tmp_path, start, end, stake):
    records = """JobID|Cluster|State|Submit|Start|End|Timelimit|AllocTRES
1|lab|RUNNING|2025-02-28T00:00:00|2025-02-28T00:00:00|Unknown|5-00:00:00|cpu=4,gres/gpu=8,node=1
2|lab|COMPLETED|2025-03-30T00:00:00|2025-03-30T00:00:00|2025-03-31T00:00:00|5-00:00:00|cpu=4,gres/gpu=1,node=1
"""
    published(write("jobs", records), store=tmp_path / "store")
    page = reported(tmp_path / "store", starttime=f"2025-{start}", endtime=f"2025-{end}")
    assert text_of(page, "stake").startswith(f"GPU-hours at stake {stake} against")


@partly_covered
def test_a_correction_of_its_end_does_not_shrink_an_older_doubt_of_a_count(write, tmp_path):
    times = "2025-02-27T10:00:00|2025-02-27T10:00:00|2025-03-10T0"
    records = f"""JobID|Cluster|State|ExitCode|Submit|Start|End|AllocTRES
1|lab|REQUEUED|0:0|{times}1:00:00|cpu=4,gres/gpu=1,node=1
1.batch|lab|COMPLETED|0:0|{times}0:00:00|cpu=4,gres/gpu=2,node=1
1.0|lab|COMPLETED|0:0|{times}0:00:00|cpu=4,gres/gpu=3,node=1
"""
    published(write("jobs", records), store=tmp_path / "store")
    page = reported(tmp_path / "store", starttime="2025-03-01", endtime="2025-04-01")
    assert text_of(page, "stake").startswith("GPU-hours at stake 43")


@partly_covered
def test_a_higher_count_does_not_cancel_the_stake_of_an_older_runaway(write, tmp_path):
    """In the period it is booked for two days on two GPUs, and held four for one day."""
    job = "1|lab|RUNNING|2025-02-28T00:00:00|2025-02-28T00:00:00|Unknown|5-00:00:00|cpu=4,gres/gpu=2,node=1\n"
    later = "2|lab|COMPLETED|2025-03-30T00:00:00|2025-03-30T00:00:00|2025-03-31T00:00:00|5-00:00:00|cpu=4,node=1\n"
    published(
        write("jobs", "JobID|Cluster|State|Submit|Start|End|Timelimit|AllocTRES\n" + job + later),
        store=tmp_path / "store",
    )
    config = write("site.toml", '[[adjust]]\njob = "1"\ntres = "gres/gpu"\ncount = 4\nreason = "From the log"\n')
    page = reported(tmp_path / "store", starttime="2025-03-04", endtime="2025-03-06", config=config)
    assert text_of(page, "stake").startswith("GPU-hours at stake 48 against 96")


def test_steps_without_their_job_are_not_an_empty_period(write, tmp_path):
    orphan = "7.0|lab|COMPLETED|2025-03-01T10:00:00|2025-03-01T10:00:00|2025-03-01T12:00:00|cpu=4,node=1\n"
    published(write("steps", "JobID|Cluster|State|Submit|Start|End|AllocTRES\n" + orphan), store=tmp_path / "store")
    assert verdict_of(reported(tmp_path / "store")) == "warning"
