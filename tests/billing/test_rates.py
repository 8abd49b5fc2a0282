"""What a run costs, and how the costs add up."""

import io
from decimal import Decimal

import pytest
from pyarrow import parquet

import tresaudit
from tests.billing.kit import HEADER, TREE, Site, amounts, credit, job, month, rate
from tests.support import CAMPUS, EVERY_RELEASE, ROOT, answer, described, read_table, refusal, run
from tresaudit.billing.formula import FUNCTIONS, TERMS, parse_formula
from tresaudit.billing.pricing import price
from tresaudit.cli import run_command
from tresaudit.loading.inputs import Inputs
from tresaudit.loading.request import Request
from tresaudit.outputs.opening import opened
from tresaudit.sources.selection import Selection


@pytest.fixture
def source(write):
    return lambda config, *jobs: ["--config", write("config", config), "--from", write("jobs", HEADER + "".join(jobs))]


def test_centres_published_rules_give_their_published_figures(source):
    rules = {
        "nersc": ("nodes * greatest(hours, 2) * 0.5", "cpu=768,node=3", 4, "6"),
        "lumi": ("0.5 * greatest(ceil(cpus / 8), ceil(mem_gib / 64), gpus) * hours", "gres/gpu=1,mem=128G", 24, "24"),
        "pawsey": ("128 * greatest(cpus / 128, mem_gib / 256) * hours", "cpu=32,mem=128G", 4, "256"),
        "gadi": ("3 * greatest(cpus, mem_gib * 48 / 382) * hours", "cpu=12,mem=380G", 5, "716.23"),
        "tacc": ("2 * nodes * greatest(hours, 0.25)", "cpu=448,node=4", 5 / 60, "2"),
        "delta": ("billing * hours / 1000", "billing=2000,cpu=2", 443 / 3600, "0.25"),
        "nerc": ("0.013 * greatest(cpus, ceil(mem_gib / 4)) * ceil(hours)", "cpu=3,mem=20G", 720, "46.80"),
    }
    config = "".join(rate(rule[0], f'partition = "{name}"') for name, rule in rules.items())
    jobs = [job(n, tres, hours, partition=name) for n, (name, (_, tres, hours, _)) in enumerate(rules.items(), 1)]
    billed = amounts(*source(config, *jobs))
    assert [round(billed[str(n)], 2) for n in range(1, 8)] == [Decimal(rule[3]) for rule in rules.values()]


@pytest.mark.parametrize("capture", CAMPUS, ids=lambda path: path.name)
def test_without_rates_the_bill_is_what_sshare_counted(capture):
    saved = [x for what in ("assoc", "qos") for x in ("--sacctmgr", capture / f"sacctmgr-{what}.psv")]
    billed = amounts("--from", capture / "sacct-text.psv", *saved, key="account")
    parents = {a["Account"]: a["ParentName"] for a in read_table(capture / "sacctmgr-assoc.psv", "|") if not a["User"]}
    runs = {account: [] for account in parents}
    for record in read_table(capture / "sacct-text.psv", "|"):
        account = None if "." in record["JobID"] else record["Account"]
        while account:
            runs[account].append(record)
            account = parents[account]
    counted = {
        r["Account"].strip(): int(r["RawUsage"]) for r in read_table(capture / "sshare.psv", "|") if not r["User"]
    }
    compared = [name for name in runs if all(record["Suspended"] == "00:00:00" for record in runs[name])]
    assert len(compared) >= 3
    assert {name for name in compared if abs(billed[name] * 3600 - counted[name]) > len(runs[name])} == set()


def test_a_run_pays_for_each_part_at_its_own_rate_and_a_minimum_once(source):
    config = rate("greatest(hours, 8)", "until = 2025-02-01") + rate("10 * greatest(hours, 8)", "from = 2025-02-01")
    given = source(config, job(1, hours=4, start="2025-01-31T23:00"), job(2, hours=0, start="2025-02-01"))
    assert [amounts(*given, *period) for period in (month(1), month(2), [])] == [
        {"1": 2},
        {"1": 60, "2": 80},
        {"1": 62, "2": 80},
    ]
    assert amounts(*given, "--timezone", "Asia/Tokyo") == {"1": 62, "2": 80}


def test_accounts_add_up_exactly_to_their_parent_in_each_unit(source, write):
    accounts = ["optics", "physics", "medicine", "unlisted"]
    jobs = [job(n, f"cpu={n}", n / 7, account=accounts[n % 4]) for n in range(1, 41)]
    given = source(rate("cpus * hours / 3") + rate("1", unit="jobs") + credit(0.1, "2025-01-05"), *jobs)
    given += ["--sacctmgr", write("tree", TREE)]
    rows = {(row["unit"], row["account"]): row for row in answer("bill", *given)}
    assert [(row["account"], row["parent"], row["amount"]) for row in rows.values() if row["unit"] == "jobs"] == [
        ("root", None, 30),
        ("medicine", "root", 10),
        ("physics", "root", 20),
        ("optics", "physics", 10),
        ("unlisted", None, 10),
    ]
    own = dict.fromkeys(accounts, 0)
    for row in answer("bill", *given, "--by", "job"):
        own[row["account"]] += Decimal(str(row["amount"])) * (row["unit"] == "SU")
    assert Decimal(str(rows["SU", "root"]["amount"])) == own["optics"] + own["physics"] + own["medicine"]
    assert rows["SU", "root"]["credit"] == -0.1
    below = answer("bill", *given, "-A", "physics", "--with-sub-accounts")
    assert below == [row | {"depth": row["depth"] - 1} for (_, name), row in rows.items() if name in accounts[:2]]


def test_a_bill_is_on_the_corrected_counts_and_shows_the_recorded(source):
    short = job(1, "cpu=2,gres/gpu=2,node=2", 10).replace("gres/gpu=2,node=2\n", "gres/gpu=1,node=2\n")
    given = source(rate("gpus * hours"), short, job("1.0", "cpu=2,gres/gpu=2,node=2", 10))
    (row,) = answer("bill", "--by", "job", *given)
    assert (row["recorded"], row["correction"], row["amount"]) == (10, 10, 20)
    assert row["reason"]
    assert run("bill", *given).stdout.splitlines()[-1].split() == ["Total", "SU", "10.00", "10.00", "20.00"]


def test_what_cannot_be_priced_is_listed_and_is_not_0(source):
    config = rate("greatest(gpus, 1) * hours", 'partition = "p"') + rate("1 / (cpus - 1)", 'partition = "odd"')
    jobs = job(1), job(2, partition="other"), job(3, ""), job(4, partition="odd"), job(5, partition="")
    done = run("bill", *source(config, *jobs))
    assert done.returncode == 1
    assert "leave out 4 charges" in done.stderr
    assert {
        r["job_id"]: r["amount"] or r["reason"].split(":")[0]
        for r in answer("bill", "--by", "job", *source(config, *jobs))
    } == {
        "1": 1,
        "2": "no rate matches",
        "3": "gpus is not known",
        "4": "the formula gives no amount",
        "5": "the run's partition is not known",
    }


def test_a_missing_factor_is_1_with_a_warning(source, write):
    given = source("", job(1, "billing=3,cpu=1", qos="High"), job(2, "billing=3,cpu=1"))
    given += ["--sacctmgr", write("qos", "Name|UsageFactor\nhigh|2\n")]
    assert amounts(*given) == {"1": 6, "2": 3}
    done = run("bill", *given)
    assert (done.returncode, "taken as 1 for QOS normal;" in done.stderr) == (0, True)
    assert "comes to 0 for every job" in run("bill", *source("", job(1))).stderr


@pytest.mark.parametrize(
    ("charge", "message"),
    [
        ("gpu * hours", "no name 'gpu'; did you mean gpus"),
        ("random() * hours", "no function 'random'"),
        ("getenv('HOME')", "no function 'getenv'"),
        ("sum(cpus)", "no function 'sum'"),
        ("(select 1)", "'subquery' has no place"),
        ("current_date", "no name 'current_date'"),
        ("cpus.abs()", "no function 'cpus.abs'"),
        ("cpus from jobs", "one expression"),
        ("cpus, hours", "one expression"),
        ("1; select 2", "one expression"),
        ("1;", "one expression"),
        ("1 union select 2", "one expression"),
        ("2 cpus", "operator is missing"),
        ("cpus *", "syntax error"),
        ("tres('a100')", "as AllocTRES spells it"),
        ("tres(qos)", "as AllocTRES spells it"),
        ("qos * 2", "No function matches"),
        ("gpus > 0", "does not give a number"),
    ],
)
def test_a_charge_is_one_expression_of_known_words(charge, message):
    with pytest.raises(ValueError, match=message):
        parse_formula(charge)


def test_every_documented_word_can_be_used(source):
    page = (ROOT / "docs/billing.md").read_text()
    assert [word for word in (*TERMS, *FUNCTIONS) if f"`{word}`" not in page] == []
    charge = """/* é */ case when QOS in ('é', 'normal') and not partition like 'x%' or state glob 'F*'
        then coalesce(if(cpus between 1 and 4, 2 ^ 3, 0), 0) * tres('GRES/gpu:A100') + tres('gres/gpu') % 2 end --"""
    assert amounts(*source(f'[[rate]]\nunit = "it\'s"\ncharge = """{charge}"""', job(1, "cpu=1,gres/gpu:a100=3"))) == {
        "1": 25
    }


def test_a_faulty_rate_or_credit_is_named(source, write):
    assert "rate 2 (SU, gpu * hours): there is no name" in refusal(
        "bill", *source(rate("1") + rate("gpu * hours"), job(1))
    )
    assert "before its `until`" in refusal("bill", *source(rate("1", "from = 2025-01-01\nuntil = 2025-01-01"), job(1)))
    assert "credit 1 is in 'SU'" in refusal("bill", *source(rate("1", unit="EUR") + credit(1, "2025-01-01"), job(1)))
    stray = source(rate("1") + credit(1, "2025-01-01", "optcs"), job(1))
    assert "not in the account tree" in refusal("bill", *stray, "--sacctmgr", write("tree", TREE))


def test_the_example_rate_cards(source):
    gpus = "cpu=8,gres/gpu:a100=1,gres/gpu:h100=1,gres/gpu=3,mem=512G,node=1"
    jobs = job(1, gpus, 2, partition="gpu"), job(2, "cpu=2,gres/mps=50,gres/shard=2,mem=8G,node=2", 0.1)
    wanted = {
        "whole-nodes": {"node-hours": [8, 0.5]},
        "largest-share": {"SU": [512, 0.4]},
        "gpu-types": {"EUR": [11.2, 0.12], "core-hours": [16, 0.2]},
    }
    for name, units in wanted.items():
        rows = answer("bill", "--by", "job", *source((ROOT / f"docs/examples/rates-{name}.toml").read_text(), *jobs))
        assert {unit: [row["amount"] for row in rows if row["unit"] == unit] for unit in units} == units


def test_csv_parquet_and_the_api_agree(source, capfdbinary):
    _, config, _, jobs = given = source(rate("hours / 3"), job(1), job(2, user="=bob"))
    frame = tresaudit.bill(jobs, config=config, by="user")
    assert dict(zip(frame["user"], frame["amount"], strict=True)) == dict.fromkeys(
        ("=bob", "alice"), Decimal("0.333333")
    )
    assert "'=bob,SU,0.333333,0,0,0,0.333333,0" in run("bill", *given, "--by", "user", "--format", "csv").stdout
    with pytest.raises(SystemExit):
        run_command(["bill", *map(str, given), "--by", "user", "--format", "parquet"])
    assert parquet.read_table(io.BytesIO(capfdbinary.readouterr().out)).to_pylist() == frame.to_dict("records")


@pytest.mark.parametrize("capture", [EVERY_RELEASE[0], EVERY_RELEASE[-1]], ids=lambda path: path.name)
def test_a_bill_agrees_with_the_ledger_and_one_database_can_price_several_periods(capture, write):
    config = write("config", rate("billing * hours", unit="billing") + rate("gpus * hours", unit="gres/gpu"))
    request = Request.of(Inputs([capture / "sacct-text.psv"], config=config, scontrol=described(capture)[1::2]))
    with opened(request, None) as db:
        sums = (
            "sum(recorded_count * recorded_s) / 3600 as recorded, sum(corrected_count * corrected_s) / 3600 as amount"
        )
        ledger = {row.pop("tres"): row for row in db.rows(db.build_for(f"select tres, {sums} from ledger group by 1"))}
        middle = db.value("select quantile_disc(start_time, 0.5) from jobs")
        periods = Selection(), Selection(end=middle), Selection(start=middle)
        whole, first, second = (price(db, request, period).totals() for period in periods)
    assert len(whole) == 2
    for total, *halves in zip(whole, first, second, strict=True):
        assert total["unpriced"] == 0
        assert {name: float(total[name]) for name in ("recorded", "amount")} == pytest.approx(
            ledger[total["unit"]], abs=1e-4
        )
        assert 0 < halves[0]["amount"] == total["amount"] - halves[1]["amount"]


def test_the_zone_of_an_export_does_not_move_the_configs_dates(write):
    rates = rate("hours", "until = 2025-03-02") + rate("10 * hours", "from = 2025-03-02")
    config = write("config", f'timezone = "America/New_York"\n{rates}')
    jobs = write("jobs", HEADER + job(1, hours=4, start="2025-03-02"))
    assert amounts("--from", jobs, "--timezone", "UTC", "--config", config) == {"1": 4}


@pytest.mark.parametrize(("selector", "is_warned"), [('user = "alice"', True), ('account = "optics"', False)])
def test_a_bill_warns_that_an_erased_user_has_no_rate_of_their_own(write, selector, is_warned):
    site = Site(write, rate("hours", selector) + rate("10 * hours"), job(1), job(2, user="bob", start="2025-02-10"))
    run("prune", "--store", site.store, "--user", "alice")
    assert ("1 run of an erased user" in run("bill", *site.options, *month(1)).stderr) == is_warned
    assert run("bill", *site.options, *month(2)).stderr == ""


@pytest.mark.parametrize(("tres", "left"), [("cpu", 110), ("node", 104), ("gres/gpu", 14)])
def test_a_count_that_is_adjusted_to_nothing_is_not_charged(write, tres, left):
    nothing = f'[[adjust]]\njob = "1"\ntres = "{tres}"\ncount = 0\nreason = "Never used"\n'
    charge = rate("(cpus + 10 * nodes + 100 * gpus) * hours")
    assert Site(write, charge + nothing, job(1, "cpu=4,gres/gpu=1,node=1")).bill(*month(1)) == {"1": left}


def test_a_job_that_got_no_node_pays_no_fee_though_a_restart_gave_it_an_allocation(write):
    header, row = HEADER.replace("\n", "|NNodes\n"), job(1, hours=0, state="CANCELLED").replace("\n", "|0\n")
    jobs = write("jobs", header + row + job(2, hours=0).replace("\n", "|1\n"))
    assert amounts("--from", jobs, "--config", write("config", rate("5"))) == {"2": 5}


@pytest.mark.parametrize(
    "charge", ["ceil(hours * 60)", "CEILING (hours * 60)", "floor(hours * 60)", "trunc(hours * 60, 0)"]
)
def test_whole_minutes_are_not_rounded_to_the_next(write, charge):
    minutes = range(1, 600)
    site = Site(write, rate(charge), *(job(length, hours=length / 60) for length in minutes))
    assert site.bill() == {str(length): length for length in minutes}


@pytest.mark.parametrize(
    ("charge", "cents"),
    [
        ("round(0.3 * hours, 2)", lambda minutes: (minutes + 1) // 2),
        ("trunc(1.2 * hours, 2)", lambda minutes: 2 * minutes),
        ("round(hours * 60, -1)", lambda minutes: (minutes + 5) // 10 * 1000),
        ("/* site's rule */ ceil(hours * 60) * if(qos = 'low', 0, 1)", lambda minutes: 100 * minutes),
    ],
)
def test_rounding_loses_no_cent(write, charge, cents):
    minutes = range(1, 600)
    jobs = write("jobs", HEADER + "".join(job(length, hours=length / 60) for length in minutes))
    billed = amounts("--from", jobs, "--config", write("config", rate(charge)))
    assert billed == {str(length): Decimal(cents(length)) / 100 for length in minutes}


def test_a_formula_is_shown_without_its_comments(write):
    config = write("config", rate("10 -- per hour\\n * hours"))
    assert "10 * 1 = 10" in run("show", 1, "--from", write("jobs", HEADER + job(1)), "--config", config).stdout


def test_a_text_is_no_call_of_ceil(write):
    site = Site(write, rate("if(partition = 'ceil(', round(2.5), round(0.123, 2))"), job(1, partition="ceil("), job(2))
    assert site.bill() == {"1": 3, "2": Decimal("0.12")}
