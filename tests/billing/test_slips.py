"""An administrator's slip at month end draws a word, and no wrong bill."""

import pytest

from tests.billing.kit import HEADER, TREE, Site, amounts, credit, job, month, rate
from tests.report.pages import published, reported, text_of
from tests.support import answer, audited, refusal, run

PER_CPU = rate("cpus * hours")
BY_TYPE = rate("tres('gres/gpu:a100') * hours")
YEAR = {"starttime": "2025-01-01", "endtime": "2026-01-01"}


@pytest.fixture
def site(write):
    site = Site(write, PER_CPU, job(1, "cpu=2", 10), job(2, start="2025-02-10"))
    assert "warning" not in run("bill", *site.options, *month(1), "--close").stderr
    return site


def test_a_month_is_not_closed_without_the_config_of_the_month_before(site):
    assert "give --config" in refusal("bill", "--store", site.store, *month(2), "--close")
    assert "give --config" in run("bill", "--store", site.store, *month(2)).stderr
    assert run("bill", "--store", site.store, *month(1)).stderr == ""
    assert site.bill(*month(2), "--close") == {"2": 1}


def test_nor_are_its_adjustments_taken_back_unless_a_config_says_so(write):
    site = Site(write, '[[adjust]]\njob = 1\nhours = 4\nreason = "log"', job(1, "billing=2", 10))
    assert site.bill(*month(1), "--close") == {"1": 8}
    assert "give --config" in refusal("bill", "--store", site.store, *month(2), "--close")
    site.configure("")
    assert site.bill(*month(2), "--close") == {"1": 12}
    assert amounts("--store", site.store, *month(3), "--close") == {}


def test_a_site_without_rates_closes_month_after_month(write):
    site = Site(write, "", job(1, "billing=2"), job(2, "billing=3", start="2025-02-10"))
    assert [amounts("--store", site.store, *month(n), "--close") for n in (1, 2)] == [{"1": 2}, {"2": 3}]


def test_time_between_closed_periods_is_named(site):
    def said_on_closing(start, end):
        return run("bill", *site.options, "-S", start, "-E", end, "--close").stderr

    assert "warning" not in said_on_closing("2025-02-01", "2025-02-28")
    assert "from 2025-02-28T00:00:00 to 2025-04-01T00:00:00" in said_on_closing("2025-04-01", "2025-05-01")
    assert "from 2025-03-31T00:00:00 to 2025-04-01T00:00:00" in said_on_closing("2025-02-28", "2025-03-31")
    assert "warning" not in said_on_closing("2025-03-31", "2025-04-01")


@pytest.mark.parametrize(
    ("known", "is_left_out"), [(None, True), (TREE.replace("lab|optics|physics\n", ""), True), (TREE, False)]
)
def test_a_parents_bill_names_what_was_closed_before_it_stood_below(write, tmp_path, known, is_left_out):
    store, jobs = tmp_path / "store", write("jobs", HEADER + job(1) + job(2, account="medicine"))
    options = "--store", store, "--config", write("config", PER_CPU), *month(1)
    audited(jobs, store=store, sacctmgr=[write("known", known)] if known else [], **YEAR)
    assert run("bill", *options, "--close").returncode == 0
    audited(jobs, store=store, sacctmgr=[write("tree", TREE)], as_of="2025-02-02")
    done = run("bill", *options, "-A", "physics", "--with-sub-accounts", "--html", tmp_path / "statement.html")
    assert ("the totals leave out optics," in done.stderr) == is_left_out
    assert ("The total leaves out optics," in (tmp_path / "statement.html").read_text()) == is_left_out
    moved = write("moved", TREE.replace("optics|physics", "optics|medicine"))
    audited(jobs, store=store, sacctmgr=[moved], as_of="2025-06-01")
    assert "leave out" not in run("bill", *options, "-A", "medicine", "--with-sub-accounts").stderr
    both = *options, "-A", "physics,optics", "--with-sub-accounts"
    assert "leave out" not in run("bill", *both).stderr
    assert amounts(*both) == {"1": 1}


@pytest.mark.parametrize(("last_day", "is_short"), [("2025-01-10", True), ("2025-01-31", False)])
def test_an_audit_says_that_an_export_stops_short_of_its_period(write, tmp_path, last_day, is_short):
    jobs = write("jobs", HEADER + job(1, start="2025-01-01T08:00") + job(2, start=last_day))
    notes = answer("audit", jobs, "--store", tmp_path / "store", *month(1), "--as-of", "now")["summary"]["notes"]
    assert any("no record of lab from 2025-01-10T01:00:00 to 2025-02-01" in note for note in notes) == is_short
    assert len(notes) == is_short


@pytest.mark.parametrize(("date", "is_within"), [("2024-06-01", False), ("2025-01-10", True), ("2025-01-12", False)])
def test_a_credit_of_another_time_is_not_taken_off_unsaid(write, tmp_path, date, is_within):
    jobs, config = write("jobs", HEADER + job(1, "cpu=20", start="2025-01-10T08:00")), PER_CPU + credit(15, date)
    for options in {"page": tmp_path / "page.html"}, {"store": tmp_path / "store"}:
        page = published(jobs, config=write("config", config), **options)
        assert text_of(page, "charge").startswith(f"Charge, SU {5 if is_within else 20} ")
    for source in ["--from", jobs], ["--store", tmp_path / "store"]:
        done = run("bill", *source, "--config", write("config", config))
        assert ("1 credit dated outside the time of the records" in done.stderr) != is_within


def test_a_credit_of_a_quiet_day_that_the_store_covers_is_no_stray(write):
    site = Site(write, PER_CPU + credit(1, "2025-01-05") + credit(1, "2025-11-05"), job(1, "cpu=5"))
    assert run("bill", *site.options).stderr == ""


def test_a_credit_for_a_misspelt_cluster_is_refused(site):
    site.configure(PER_CPU + credit(0.25, "2025-02-11") + 'cluster = "lbb"')
    assert "cluster 'lbb'" in refusal("bill", *site.options, *month(2))
    assert site.bill(*month(2), "-M", "lab") == {"2": 1}
    site.configure(PER_CPU + credit(0.25, "2025-02-11") + 'cluster = "LAB"')
    assert site.bill(*month(2), key="account")["physics"] == 0.75


@pytest.mark.parametrize(("option", "name"), [("-u", "alice"), ("-r", "p"), ("--qos", "normal")])
@pytest.mark.parametrize("number", [1, 2], ids=["closed", "open"])
def test_a_misspelt_name_does_not_pass_for_one_that_ran_nothing(site, option, name, number):
    assert run("bill", *site.options, *month(number), option, name).stderr == ""
    assert f"'{name}x'" in run("bill", *site.options, *month(number), option, f"{name},{name}x").stderr


def test_a_job_that_moves_to_another_account_is_not_called_late(site):
    site.audit(job(1, "cpu=2", 10, account="medicine"), job(3), as_of="2025-03-01")
    rows = answer("bill", *site.options, *month(2), "--by", "job")
    reasons = {row["job_id"]: row["reason"] for row in rows if row["carried"] > 0}
    assert "billed to another account" in reasons["1"]
    assert "arrived after" in reasons["3"]


@pytest.mark.parametrize(
    ("cluster", "factor", "is_doubted"), [("other", 5, True), ("other", 2, False), ("lab", 5, False)]
)
def test_the_factors_of_another_slurmdbd_do_not_pass_for_a_change(write, tmp_path, cluster, factor, is_doubted):
    def audit(records, factor):
        listing = write("qos", f"Name|UsageFactor\nnormal|{factor}\n")
        options = "--sacctmgr", listing, "--store", tmp_path / "store"
        return " ".join(answer("audit", write("jobs", HEADER + records), *options)["summary"]["notes"])

    assert audit(job(1), 2) == ""
    said = audit(job(2, start="2025-01-11", cluster=cluster), factor)
    assert ("factor has changed, and so also for lab." in said) == is_doubted


def test_a_store_of_files_is_not_called_an_unfinished_slice(write, tmp_path):
    audited(write("jobs", HEADER + job(1)), store=tmp_path / "store")
    assert "audited from a file" in refusal("merge", "--store", tmp_path / "merged", tmp_path / "store")


A100 = "gres/gpu=1,gres/gpu:A100=1"


@pytest.mark.parametrize(
    ("charge", "tres", "said"),
    [
        ("tres('gres/gpu:a1000')", A100, "gres/gpu:a1000, which no job has; jobs have gres/gpu:a100,"),
        ("tres('gres/a100')", A100, "gres/a100, which no job has; jobs have gres/gpu,"),
        ("tres('gres/gpus:a100')", A100, "gres/gpus:a100, which no job has; jobs have gres/gpu,"),
        ("gpus + tres('gres/gpu:b200')", A100, ""),
        ("tres('license/solver')", "license/solver@db=1", "license/solver, which no job has; jobs have license/so"),
        ("tres('gres/gpu:a100') + tres('gres/gpu:b200')", A100, ""),
        ("gpus + tres('gres/shard') + tres('license/solver')", A100, ""),
    ],
)
def test_a_misspelt_tres_is_not_given_away_in_silence(write, charge, tres, said):
    site = Site(write, rate(charge), job(1, tres))
    for options in site.options, ["--from", site.store.parent / "jobs", *site.options[2:]]:
        warned = run("bill", *options).stderr
        assert said in warned if said else "a rate prices" not in warned


@pytest.mark.parametrize(
    ("rates", "tres", "is_told"),
    [
        (BY_TYPE, "gres/gpu=2", True),
        (BY_TYPE, "gres/gpu=2,gres/gpu:a100=1", True),
        (BY_TYPE, A100, False),
        (BY_TYPE, "cpu=1", False),
        (BY_TYPE + rate("gpus * hours", unit="GPU-h"), "gres/gpu=2", True),
        (rate("(gpus + tres('gres/gpu:a100')) * hours"), "gres/gpu=2", False),
        (f'{BY_TYPE}\npartition = "other"\n{PER_CPU}', "gres/gpu=2", False),
        (BY_TYPE + '[[adjust]]\njob = 1\ntres = "gres/gpu:a100"\ncount = 2\nreason = "log"', "gres/gpu=2", False),
    ],
)
def test_gpus_without_a_type_are_not_given_away_in_silence(write, rates, tres, is_told):
    site = Site(write, rates, job(1, tres))
    assert ("of no recorded type in 1 run, such as job 1" in run("bill", *site.options).stderr) == is_told


def test_a_type_that_was_idle_this_month_is_not_called_misspelt(write):
    jobs = job(1, A100), job(2, "gres/gpu=1,gres/gpu:t4=1", start="2025-02-10")
    site = Site(write, rate("tres('gres/gpu:a100')"), *jobs)
    assert run("bill", *site.options, *month(2)).stderr == ""


@pytest.mark.parametrize(
    ("option", "name", "column"),
    [("-r", "p", "Partition"), ("--qos", "normal", "QOS"), ("-u", "alice", "User"), ("-A", "optics", "Account")],
)
def test_a_filter_tells_of_the_jobs_whose_export_lacked_its_column(site, write, option, name, column):
    short = write("short", HEADER.replace(f"|{column}|", "|Comment|") + job(3, hours=2, start="2025-02-10"))
    audited(short, store=site.store)
    said = f"{option} passes over 1 job from an export with no {column} column"
    assert said in run("bill", *site.options, *month(2), option, name).stderr
    assert said in run("query", "usage-by-user", *site.options, option, name).stderr
    files = "--from", site.store.parent / "jobs", "--from", short, option, name
    assert said in run("bill", *files).stderr
    assert said not in run("bill", *files, *month(1)).stderr + run("bill", *files, "-M", "other").stderr
    assert run("query", "usage-by-user", *site.options, *month(1), option, name).stderr == ""


def test_a_job_that_both_exports_have_hides_no_missing_column(site, write):
    spanning = job(3, hours=30, start="2025-02-28")
    site.audit(spanning)
    later = spanning + job(4, start="2025-03-05") + job(5, start="2025-03-06")
    audited(write("short", HEADER.replace("|Account|", "|Comment|") + later), store=site.store)
    assert "-A passes over 2 jobs" in run("bill", *site.options, *month(3), "-A", "optics").stderr


def test_one_empty_field_is_no_missing_column(site):
    site.audit(job(3, hours=5, start="2025-02-20T22:00", account=""), job(4, start="2025-02-21T04:00"))
    assert "passes over" not in run("bill", *site.options, *month(2), "-A", "optics").stderr


def test_an_erased_user_is_no_missing_column(site):
    run("prune", "--store", site.store, "--user", "alice")
    said = run("query", "usage-by-user", "--store", site.store, "-u", "bob").stderr
    assert said == "tresaudit: warning: no job that was read has the user 'bob'\n"


@pytest.mark.parametrize("command", [["findings"], ["bill"], ["query", "usage-by-user"], ["report"]])
def test_a_store_whose_first_audit_failed_does_not_pass_for_a_clean_one(write, tmp_path, command):
    refusal("audit", write("jobs", "no header\n"), "--store", tmp_path / "store")
    assert "no audit of" in run(*command, "--store", tmp_path / "store").stderr


@pytest.mark.parametrize(
    ("old", "new", "is_hidden"),
    [
        ("", "", True),
        ('partition = ["p", "q"]', 'partition = "p"\nuser = "alice"', True),
        ('partition = "p*"', 'partition = ["p", "p?"]', True),
        ('qos = "Normal"', 'qos = "normal"', True),
        ('partition = "gpu[01-16]"', 'partition = "gpu[09-12]"', True),
        ('partition = ["gpu[1-4]", "gpu[5-12]"]', 'partition = "gpu[3-6]"', True),
        ('partition = ["p", "gpu[01-16]"]', 'partition = "gpu[09-17]"', False),
        ('partition = "?"', 'partition = "*"', False),
        ("until = 2025-02-01", "", False),
        ("until = 2025-03-01", "", False),
        ('partition = "q"', "", False),
    ],
)
def test_a_new_rate_below_one_that_hides_it_stops_closing(write, old, new, is_hidden):
    site = Site(write, rate("1", old) + rate("9", f"from = 2025-02-01\n{new}"), job(2, start="2025-02-10"))
    assert "never applies" not in run("bill", *site.options, *month(1)).stderr
    assert ("rate 2 never applies, as rate 1" in run("bill", *site.options, *month(2)).stderr) == is_hidden
    assert run("bill", *site.options, *month(2), "--close").returncode == (2 if is_hidden else 0)


@pytest.mark.parametrize(
    ("today", "start", "end"),
    [("2026-01-03", "12/01", "12/31"), ("2026-01-03", "12/01", "01/01"), ("2025-11-30", "11/30", "12/31")],
)
def test_dates_without_a_year_select_the_latest_december(write, today, start, end):
    site = Site(write, PER_CPU, job(1, start="2025-11-10"), job(2, start="2025-12-10"))
    assert site.bill("--as-of", today, "-S", start, "-E", end) == {"2": 1}


def test_the_first_of_the_next_month_ends_an_export_of_this_one(write):
    options = ["--from", write("jobs", HEADER + job(1, start="2025-03-30")), "--config", write("config", PER_CPU)]
    assert amounts(*options, "-E", "04/01") == {"1": 1}


def test_a_period_that_has_not_begun_is_no_empty_bill(site):
    assert "2125-01-01, which has not come yet" in run("bill", *site.options, "-S", "2125-01-01").stderr
    assert "-S 2125-01-01 has not come yet" in refusal("audit", "--sacct", "-S", "2125-01-01")


def test_pruning_warns_of_a_date_before_which_records_can_still_arrive(site):
    for before, is_recent in ("now-1days", True), ("now-3days", False):
        assert ("may still arrive" in run("prune", *site.options, "--before", before, "--dry-run").stderr) == is_recent


@pytest.mark.parametrize(
    ("selector", "said"),
    [
        ('partition = "gpuu"', "the partition 'gpuu', which no job has; jobs have 'gpu'"),
        ('partition = "gup"', "the partition 'gup', which no job has; jobs have 'gpu'"),
        ('partition = ["cpu", "GPU"]', "the partition 'GPU', which no job has; jobs have 'gpu'"),
        ('user = "Alice"', "the user 'Alice', which no job has; jobs have 'alice'"),
        ('account = "optcs*"', "the account 'optcs*', which no job has; jobs have 'optics'"),
        ('state = "CD"', "the state 'CD', which no job has; spell"),
        ('partition = "gpu"', None),
        ('account = "OPTICS"', None),
        ('state = "node_fail"', None),
        ('partition = "cpu"', None),
        ('partition = "gpu2"', None),
        ('user = "alica"', None),
        ('partition = "gpus"', None),
        ('partition = ["gpu", "gpuu"]', None),
        ('partition = "gpuu"\nuntil = 2025-01-01', None),
    ],
)
def test_a_misspelt_selector_does_not_leave_its_jobs_to_the_next_rate_unsaid(write, selector, said):
    jobs = job(1, partition="gpu"), job(2, start="2025-02-10", partition="gpus")
    site = Site(write, rate("16 * hours", selector) + PER_CPU + rate("hours", 'partition = "gpu"', "GPU-h"), *jobs)
    for source in ["--from", site.store.parent / "jobs"], ["--store", site.store], ["--store", site.store, "--close"]:
        told = run("bill", *source, "--config", site.store.parent / "config", *month(1)).stderr
        assert f"a rate selects {said}" in told if said else "a rate selects" not in told
    period = {"starttime": "2025-01-01", "endtime": "2025-02-01"}
    notes = text_of(reported(site.store, config=site.store.parent / "config", **period), "bill")
    assert f"a rate selects {said}" in notes if said else "a rate selects" not in notes


def test_erasing_a_user_names_the_refund_that_is_still_to_be_carried(site):
    site.configure(PER_CPU + '[[adjust]]\njob = 1\nhours = 4\nreason = "log"')
    site.audit(job(3, user="bob"))  # A late record is carried even so.
    assert run("prune", *site.options, "--user", "bob", "--dry-run").stderr == ""
    assert site.bill(*month(2)) == {"1": -12, "2": 1, "3": 1}
    assert "lose a refund of 12.00 SU for 1 pruned run" in run("prune", *site.options, "--user", "alice").stderr
    assert site.bill(*month(2)) == {"2": 1, "3": 1}


def test_a_second_user_to_erase_does_not_take_the_place_of_the_first(site):
    site.audit(job(3, user="bob", start="2025-02-11"))
    assert "prune once for each" in refusal("prune", *site.options, "--user", "alice", "--user", "bob")
    assert site.bill(*month(2), key="user") == {"alice": 1, "bob": 1}


@pytest.mark.parametrize(
    ("charge", "said"),
    [
        ("if(state = 'completed', 1, 2)", "the state 'completed', which no job has; spell"),
        ("if('Normal' <> qos, 1, 2)", "the qos 'Normal', which no job has; jobs have 'normal'"),
        ("if(partition not in ('cpu', 'gpuu'), 1, 2)", "the partition 'gpuu', which no job has; jobs have 'gpu'"),
        ("case partition when 'cpu' then 1 when 'GPU' then 2 else 3 end", "the partition 'GPU'"),
        ("if(partition like 'gpu*', 1, 2)", "the partition 'gpu*', which no job has; jobs have 'gpu'"),
        ("if(state not like 'completed%', 1, 2)", "the state 'completed%'"),
        ("if(partition like 'g_u%' or state like 'OUT_%', 1, 2)", None),
        ("if(state in ('NODE_FAIL', 'COMPLETED') and qos = 'premium', 1, 2)", None),
        ("if(upper(partition) = 'GPU' or partition in ('gpu', 'gpuu'), 1, 2)", None),
    ],
)
def test_a_misspelt_text_in_a_charge_is_told(write, charge, said):
    jobs = write("jobs", HEADER + job(1, partition="gpu"))
    told = run("bill", "--from", jobs, "--config", write("config", rate(charge))).stderr
    assert f"a charge names {said}" in told if said else told == ""


def test_a_case_can_have_several_texts_for_one_name(write):
    jobs = write("jobs", HEADER + "".join(job(number, qos=qos) for number, qos in enumerate(["low", "high", "other"])))
    config = write("config", rate("case qos when 'low' then 1 when 'high' then 5 else 2 end * hours"))
    assert amounts("--from", jobs, "--config", config) == {"0": 1, "1": 5, "2": 2}


@pytest.mark.parametrize("charge", ["mem_gib // 4", "(hours + 1) // 1", "cpus // 2.5", "cpus / 2 // 2"])
def test_a_division_that_would_not_round_down_is_refused(write, charge):
    config = write("config", rate(charge))
    assert "write floor(a / b)" in refusal("bill", "--from", write("jobs", HEADER + job(1)), "--config", config)


@pytest.mark.parametrize(
    ("charge", "said"),
    [
        ("greatest(cpus, '1.5')", "write the number 1.5 without quotes"),
        ("if(qos = 'high', '.5', 1) * hours", "write the number .5 without quotes"),
        ("if(partition in 'p-long', 2, 1)", "write in ('a', 'b')"),
        ("if(lower(qos) not in 'high', 2, 1)", "write in ('a', 'b')"),
    ],
)
def test_a_charge_that_would_be_worked_out_otherwise_than_it_reads_is_refused(write, charge, said):
    assert said in refusal("bill", "--from", write("jobs", HEADER + job(1)), "--config", write("config", rate(charge)))


@pytest.mark.parametrize("test", ["partition in ('p', '1.5')", "contains('p,q', partition)", "partition <> '1.5'"])
def test_what_only_looks_like_such_a_slip_is_priced(write, test):
    config = write("config", rate(f"if({test}, 2, 1)"))
    assert amounts("--from", write("jobs", HEADER + job(1)), "--config", config) == {"1": 2}


@pytest.mark.parametrize("count", ["cpus", "nodes", "gpus", "billing", "tres('mem')", "greatest(gpus, cpus + 1)"])
def test_a_division_of_whole_counts_rounds_down(write, count):
    jobs = write("jobs", HEADER + job(1, "billing=10,cpu=10,gres/gpu=10,mem=10M,node=10", hours=1.5))
    assert amounts("--from", jobs, "--config", write("config", rate(f"{count} // 4 * hours"))) == {"1": 3}


@pytest.mark.parametrize(
    ("parent", "cluster", "selection", "said"),
    [
        ("medicine", "", [], "a credit for optics needs a `cluster`"),
        ("medicine", 'cluster = "lab"', ["-M", "lab"], None),
        ("medicine", "", ["-A", "physics", "--with-sub-accounts"], "a credit for optics needs a `cluster`"),
        ("medicine", "", ["-A", "medicine"], None),
        ("medicine", "", ["-u", "alice"], None),
        ("physics", "", [], None),
        ("physics", "", ["-M", "lab"], "-M leaves out a credit for optics"),
        ("physics", "", ["-M", "lab", "-A", "medicine"], None),
    ],
)
def test_a_credit_without_its_cluster_is_not_misplaced_unsaid(write, parent, cluster, selection, said):
    tree = write("tree", TREE + f"a|root|\na|{parent}|root\na|optics|{parent}\n")
    jobs = write("jobs", HEADER + job(1) + job(2, account="medicine"))
    config = write("config", PER_CPU + credit(5, "2025-01-10") + cluster)
    told = run("bill", "--from", jobs, "--sacctmgr", tree, "--config", config, *selection).stderr
    assert said in told if said else told == ""


@pytest.mark.parametrize(
    ("unlisted", "selection", "said"),
    [
        ("lab|physics|root\n", [], "the account tree has no parent for physics"),
        ("lab|physics|root\n", ["-A", "root", "--with-sub-accounts"], "-A may leave out 1 account"),
        ("lab|optics|physics\n", ["-A", "medicine", "--with-sub-accounts"], "-A may leave out 1 account"),
        ("lab|optics|physics\n", ["-A", "medicine", "--with-sub-accounts", "-j", "2"], None),
        ("lab|root|\n", ["-A", "medicine", "--with-sub-accounts"], None),
    ],
)
def test_a_gap_in_the_tree_is_told(write, unlisted, selection, said):
    tree, jobs = write("tree", TREE.replace(unlisted, "")), write("jobs", HEADER + job(1) + job(2, account="medicine"))
    told = run("bill", "--from", jobs, "--sacctmgr", tree, "--config", write("config", PER_CPU), *selection).stderr
    assert said in told if said else told == ""


@pytest.mark.parametrize(("charge", "is_told"), [("hours - 3", True), ("greatest(0, hours - 3)", False)])
def test_a_charge_below_0_is_told(write, charge, is_told):
    config = write("config", rate(charge) + credit(5, "2025-01-10"))
    told = run("bill", "--from", write("jobs", HEADER + job(1)), "--config", config).stderr
    assert ("1 charge below 0" in told) == is_told


def test_closing_tells_of_what_later_bills_of_the_period_no_longer_do(write):
    site = Site(write, rate("hours - 3"), job(1), job(2, account=""))
    told = run("bill", *site.options, *month(1), "--close").stderr
    assert ("charges below 0" in told, "on no account" in told) == (True, True)


def test_the_table_has_what_is_carried_though_it_adds_up_to_0(site):
    site.audit(job(1, "cpu=2", 10, account="medicine"), as_of="2025-03-01")
    assert "carried" in run("bill", *site.options, *month(2)).stdout.split()


def test_listings_that_were_each_saved_with_a_byte_order_mark_can_be_joined(write):
    listings = write("listings", f"\ufeff{TREE}\ufeffName|UsageFactor\nnormal|2\n")
    assert amounts("--from", write("jobs", HEADER + job(1, "billing=3")), "--sacctmgr", listings) == {"1": 6}


@pytest.mark.parametrize(("ending", "is_told"), [("", True), ("5\n", False), ("5\n[me@head ~]$ ", False)])
def test_a_listing_that_may_have_been_cut_short_is_told(write, ending, is_told):
    factors = write("qos", f"Name|UsageFactor\nnormal|0.{ending}")
    told = run("bill", "--from", write("jobs", HEADER + job(1, "billing=3")), "--sacctmgr", factors).stderr
    assert ("may have been cut short" in told) == is_told


def test_a_rate_that_selects_an_empty_list_is_refused(write):
    config = write("config", rate("1", "partition = []"))
    assert "empty list" in refusal("bill", "--from", write("jobs", HEADER + job(1)), "--config", config)


def test_a_report_says_that_one_clusters_bill_lacks_a_credit(write):
    site = Site(write, PER_CPU + credit(7, "2025-01-15"), job(1), job(2, cluster="other"))
    page = reported(site.store, config=site.store.parent / "config", clusters="lab", **YEAR)
    assert "-M leaves out a credit for optics" in text_of(page, "bill")


def test_a_report_does_not_count_0_unpriced_charges_beside_a_job_without_a_rate(write):
    site = Site(write, rate("hours", 'partition = "p"'), job(1), job(2, partition="other"))
    told = text_of(reported(site.store, config=site.store.parent / "config", **YEAR), "bill")
    assert "1 charge that could not be priced" in told
    assert "Not priced" not in told


def test_a_statement_names_a_carried_credit_as_one(site, tmp_path):
    site.configure(PER_CPU + credit(7, "2025-01-15"))
    run("bill", *site.options, *month(2), "-A", "optics", "--html", tmp_path / "statement.html")
    users = text_of((tmp_path / "statement.html").read_text(), "users")
    assert "Credits" in users
    assert "Not named" not in users
