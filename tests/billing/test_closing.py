"""A closed period stays as it was billed, and every later change is billed once."""

import shutil
from datetime import timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest

from tests.billing.kit import HEADER, TREE, Site, amounts, credit, job, month, rate
from tests.support import answer, queried, refusal, run
from tresaudit import schema
from tresaudit.store import writing

PER_CPU = rate("cpus * hours")
FEBRUARY = job(2, start="2025-02-10", account="medicine", user="bob")


@pytest.fixture
def site(write):
    """January is closed at 20."""
    site = Site(write, PER_CPU, job(1, "cpu=2", 10), FEBRUARY)
    assert site.bill(*month(1), "--close") == {"1": 20}
    return site


def test_a_year_in_months_with_a_late_record_and_a_new_rate_is_the_year_in_one_piece(write):
    charge = "{} * cpus * greatest(hours, 30) / 7"
    config = rate(charge.format(1), "until = 2025-06-15") + rate(charge.format(1.3), "from = 2025-06-15")
    config += credit(1.5, "2025-09-09")
    jobs = [job(n, f"cpu={n}", 97.3 * n, f"2025-{n:02}-27T03:07") for n in range(1, 12)]
    jobs += [job(20, "cpu=3", 24 * 200.01, "2025-02-02", account="medicine"), job(21, start="2025-12-30")]
    late = job(30, "cpu=5", 24 * 61.7, "2025-04-20", account="physics")
    site, months = Site(write, config, *jobs), []
    for number in range(1, 13):
        if number == 8:
            site.audit(late)
        months.append(answer("bill", *site.options, *month(number), "--close"))
    assert [n for n, rows in enumerate(months, 1) if any(row["carried"] for row in rows)] == [8]

    year, summed = ["-S", "2025-01-01", "-E", "2026-01-01"], {}
    for row in (row for rows in months for row in rows):
        summed[row["account"]] = summed.get(row["account"], 0) + Decimal(str(row["amount"]))
    everything = ["--from", write("all", HEADER + "".join([*jobs, late])), "--sacctmgr", write("tree", TREE)]
    assert summed == amounts(*everything, *site.options[2:], *year, key="account") == site.bill(*year, key="account")
    assert not any(site.bill("-S", "2026-01-01", column="carried").values())


def test_changes_are_carried_once_at_the_rates_of_their_own_period(site, write):
    january = answer("bill", *site.options, *month(1))
    adjust = '[[adjust]]\njob = "1"\nhours = 4\nreason = "From the log"\n'
    site.configure(rate("100 * cpus * hours") + adjust + credit(0.5, "2025-01-20"))
    moved = write("tree", TREE.replace("optics|physics", "optics|medicine"))
    site.audit(job(3, "cpu=3"), sacctmgr=[moved], as_of="2025-01-02")
    assert answer("bill", *site.options, *month(1)) == january
    assert "was closed on" in run("bill", *site.options, *month(1), "--close").stderr

    assert site.bill(*month(2)) == {"2": 100, "1": -12, "3": 3, None: Decimal("-0.5")}
    assert site.bill(*month(2), "-u", "alice", column="carried") == {"1": -12, "3": 3}
    assert site.bill(*month(3)) == {}
    closing = answer("bill", *site.options, *month(2), "--by", "job", "--close")
    assert "From the log" in next(row["reason"] for row in closing if row["job_id"] == "1")
    assert site.bill(*month(3)) == {}
    site.configure(PER_CPU)
    assert site.bill(*month(3)) == {"1": 12, None: Decimal("0.5")}


def test_a_run_that_a_correction_lengthens_is_billed_in_the_month_that_it_reaches(write):
    """As sacctmgr leaves a runaway: ended at its start."""
    site = Site(write, PER_CPU, job(1, hours=0, start="2025-01-31"))
    with writing(site.store) as transaction:
        (row,) = transaction.store.read("jobs", "2025-01-31").to_pylist()
        row |= {"end_time": row["end_time"] + timedelta(hours=30), "elapsed_s": 30 * 3600, "basis": "estimated"}
        transaction.put("corrections", "2025-01-31", pa.Table.from_pylist([row], schema.TABLES["corrections"]))
        transaction.commit()
    assert [site.bill(*month(number)) for number in (1, 2)] == [{"1": 24}, {"1": 6}]


def test_a_run_that_changes_account_is_moved_in_each_accounts_own_bill(site):
    site.audit(job(1, "cpu=2", 10, account="medicine"), job(9, start="2025-06-01"))
    assert site.bill(*month(2), "-A", "physics", "--with-sub-accounts") == {"1": -20}
    assert site.bill(*month(2), "-A", "medicine") == {"1": 20, "2": 1}


def test_an_unknown_charge_is_carried_when_known_and_a_late_run_can_take_a_new_rate(write):
    on_p = rate("cpus * hours", 'partition = "p"')
    site = Site(write, on_p, job(1, ""), FEBRUARY)
    assert site.bill(*month(1), "--close") == {"1": None}
    site.audit(job(3, partition="new"))
    assert site.bill(*month(2)) == {"2": 1, "3": None}
    assert "no rate matches job 3" in refusal("bill", *site.options, *month(2), "--close")
    site.configure(rate("7 * hours") + '[[adjust]]\njob = "1"\ntres = "cpu"\ncount = 4\nreason = "Asked"\n')
    assert site.bill(*month(2)) == {"1": 4, "2": 7, "3": 7}


@pytest.mark.parametrize("cpus", [4, 0])
def test_a_charge_that_was_unknown_is_not_missed_in_a_bill_that_also_carries_it(write, cpus):
    site = Site(write, PER_CPU, job(1, ""), FEBRUARY)
    site.bill(*month(1), "--close")
    site.configure(PER_CPU + f'[[adjust]]\njob = "1"\ntres = "cpu"\ncount = {cpus}\nreason = "Asked"\n')
    both = ["-S", "2025-01-01", "-E", "2025-03-01"]
    for closing in [], ["--close"]:
        assert site.bill(*month(2), *closing) == site.bill(*both) == {"1": cpus, "2": 1}
        assert run("bill", *site.options, *both).returncode == 0
    assert (site.bill(*month(1)), site.bill(*month(3))) == ({"1": None}, {})
    site.configure(PER_CPU)
    assert site.bill(*month(3)) == {"1": None}


def test_a_late_run_that_took_todays_rate_follows_it_unless_the_change_is_dated(write):
    on_p = rate("cpus * hours", 'partition = "p"')
    site = Site(write, on_p, job(1), FEBRUARY)
    site.bill(*month(1), "--close")
    site.audit(job(3, partition="new"))
    site.configure(on_p + rate("7 * hours"))
    assert site.bill(*month(2), "--close") == {"2": 1, "3": 7}
    site.configure(on_p + rate("9 * hours", "from = 2025-03-01") + rate("7 * hours"))
    assert site.bill(*month(3)) == {}
    site.configure(on_p + rate("9 * hours"))
    (line,) = answer("bill", *site.options, *month(3), "--by", "job")
    assert (line["amount"], line["reason"].startswith("Another rate applies")) == (2, True)


@pytest.mark.parametrize("selector", ["li.wang", "li*"])
def test_erasing_a_user_leaves_the_closed_rate_of_one_with_a_like_name(write, selector):
    config = rate("5 * hours", f'user = ["{selector}", "li", "bob"]') + PER_CPU
    site = Site(write, config, job(1, user="li"), job(2, user="li.wang"), job(3, user="bob"))
    assert site.bill(*month(1), "--close") == {"1": 5, "2": 5, "3": 5}
    for user in "li", "bob":
        done = run("prune", "--store", site.store, "--user", user)
        assert (done.returncode, "still selects" in done.stderr) == (0, (user, selector) == ("li", "li*"))
    assert site.bill(*month(2)) == {}
    assert run("verify", "--store", site.store).returncode == 0


def test_nothing_is_carried_for_a_job_that_ran_on_or_for_factors_given_only_to_the_close(write):
    running = job(1, "billing=3,cpu=1", start="2025-01-31", state="RUNNING").replace("2025-01-31T01:00:00", "Unknown")
    site = Site(write, "", running, job(2, "billing=1,cpu=1", start="2025-02-01T05:00"))
    assert site.bill(*month(1), "--close", "--sacctmgr", write("qos", "Name|UsageFactor\nnormal|2\n")) == {"1": 144}
    site.audit(job(1, "billing=3,cpu=1", 24 + 100 / 7, "2025-01-31"))
    assert site.bill(*month(2), column="carried") == {"1": 0, "2": 0}


def test_pruning_changes_no_amount(write):
    config = rate("5 * hours", 'user = ["alice", "bob"]') + PER_CPU
    site = Site(write, config, job(1), job(2, user="bob", start="2025-01-20"), job(3, user="bob", start="2025-01-25"))
    assert site.bill(*month(1), "--close") == {"1": 5, "2": 5, "3": 5}
    for pruning in ("--user", "alice"), ("--before", "2025-01-22"), ("--before", "2025-02-01"):
        assert run("prune", "--store", site.store, *pruning).returncode == 0
        assert site.bill(*month(1), key="user") == {None: 5, "bob": 10}
        assert site.bill(*month(2)) == {}
    assert run("bill", *site.options, *month(1)).stderr == ""
    for table in "closed_charges", "closed_rates":
        assert "alice" not in str(queried(f"from {table}", store=site.store))


def test_pruning_tells_what_the_bills_to_come_lose(site):
    def told(before, *options):
        done = run("prune", *(options or site.options), "--before", before, "--dry-run")
        assert done.returncode == 0
        return done.stderr

    assert told("2025-02-01") == ""
    site.audit(job(3, "cpu=3", start="2025-01-20"))
    assert told("2025-01-15") == ""
    assert "lose a charge of 3.00 SU for 1 pruned run, such as job 3" in told("2025-01-25")
    assert "a charge of 4.00 SU for 2 pruned runs" in told("2025-03-01")
    assert "is not known, because the last period was closed with rates" in told("2025-03-01", "--store", site.store)
    assert site.bill(*month(2), "--close") == {"2": 1, "3": 3}
    assert told("2025-03-01") == ""

    site.audit(job(4, "cpu=7", start="2025-03-10"), job(5, start="2025-03-11", user="carol"))
    site.bill(*month(4), "--close")
    site.configure(rate("cpus * hours", 'user = "alice"') + '[[adjust]]\njob = "1"\nhours = 4\nreason = "log"\n')
    lost = [line.partition(" lose ")[2].partition(";")[0] for line in told("2025-04-01").splitlines()]
    assert lost == [
        "a charge of 7.00 SU for 1 pruned run, such as job 4",
        "a refund of 12.00 SU for 1 pruned run, such as job 1",
        "a charge that could not be priced for 1 pruned run, such as job 5",
    ]


def test_what_cannot_be_closed(site):
    refused = {
        "does not cover lab from 2026-01-01": ["-S", "2025-12-01", "-E", "2026-02-01"],
        "before it has ended": [*month(2), "--as-of", "2025-02-20"],
        "overlaps 2025-01-01 to 2025-02-01": ["-S", "2025-01-15", "-E", "2025-03-01"],
        "for everyone": [*month(2), "-A", "optics"],
        "with -S and -E": ["-S", "2025-02-01"],
    }
    for message, arguments in refused.items():
        assert message in refusal("bill", *site.options, "--close", *arguments)
    assert "has closed bills" in refusal("merge", "--store", site.store.parent / "other", site.store)
    assert "cuts into" in refusal("bill", *site.options, "-S", "2025-01-15")
    assert "does not cover" in run("bill", *site.options, "-S", "2025-12-01", "-E", "2026-02-01").stderr
    assert queried("select count(*) from closed_periods", store=site.store) == [(1,)]


def test_a_close_that_dies_while_it_commits_is_whole_or_not_made(site, monkeypatch, tmp_path):
    site.audit(job(3, "cpu=3"))
    outcomes, renames, rename = set(), [], Path.replace

    def dying(path, target):
        renames.append(path)
        if len(renames) == fatal:
            raise OSError(5, "Input/output error")
        return rename(path, target)

    for fatal in (1, 2, 4, 6):
        options = ["--store", shutil.copytree(site.store, tmp_path / str(fatal)), *site.options[2:]]
        renames.clear()
        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            patch.setattr(Path, "rename", dying)
            assert run("bill", *options, *month(2), "--close").returncode == 2
        outcomes.add(len(queried("from closed_periods", store=options[1])))
        assert amounts(*options) == {"1": 20, "2": 1, "3": 3}
    assert outcomes == {1, 2}


def test_a_damaged_bill_is_an_error_and_is_never_billed_again(site):
    (site.store / "closed_charges/day=2025-01-01/data.parquet").write_bytes(b"torn")
    assert run("verify", "--store", site.store).returncode == 1
    for number in 1, 2:
        assert "is damaged" in refusal("bill", *site.options, *month(number))
    assert "only a backup" in run("verify", "--store", site.store, "--rebuild").stdout
    assert run("verify", "--store", site.store).returncode == 0
    assert "is lost" in refusal("bill", *site.options, *month(1))
    assert site.bill(*month(2), "--close") == {"2": 1}
    site.audit(job(4, start="2025-02-11"), job(5))
    assert site.bill(*month(3)) == {"4": 1}
    (site.store / "closed_periods/day=unknown/data.parquet").unlink()
    run("verify", "--store", site.store, "--rebuild")
    assert "lost the list of closed periods" in refusal("bill", *site.options, *month(2))


def test_a_job_that_could_not_be_read_draws_a_warning_and_keeps_the_month_open(write):
    site = Site(write, rate("hours"), job(1), job(2, "cpu=x4"))
    assert "1 row that could not be read" in run("bill", *site.options, *month(1)).stderr
    assert "1 row that could not be read" in refusal("bill", *site.options, *month(1), "--close")
    site.configure(rate("hours") + '[[waiver]]\ncheck = "unreadable-row"\nbefore = 2999-01-01\nreason = "Read again"')
    site.audit(job(1), job(2), config=site.options[-1])
    assert run("bill", *site.options, *month(1)).stderr == ""
    assert site.bill(*month(1), "--close") == {"1": 1, "2": 1}


def test_a_retired_cluster_keeps_no_later_period_open(write, tmp_path):
    store = ["--store", tmp_path / "store"]
    for cluster, end in ("old", "2025-02-10"), ("new", "2025-04-01"):
        jobs = write(cluster, HEADER + job(1).replace("|lab|", f"|{cluster}|"))
        run("audit", jobs, *store, "-S", "2025-01-01", "-E", end, "--as-of", "2025-05-01")
    assert "does not cover old from 2025-03-01" in refusal("bill", *store, *month(3), "--close")
    store += ["--config", write("config", "[store]\nretired_clusters = { OLD = 2025-02-20 }")]
    assert "old from 2025-02-10T00:00:00 to 2025-02-20T00:00:00" in refusal("bill", *store, *month(2), "--close")
    assert "is now closed" in run("bill", *store, *month(3), "--close").stderr
    run("prune", *store, "--before", "2025-02-25")
    assert "old" not in run("query", "usage-by-account", *store, "-E", "2025-04-01").stderr
