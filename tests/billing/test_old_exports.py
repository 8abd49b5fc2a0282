"""An old export that is audited late, with `--as-of now`, takes nothing back."""

import pytest

from tests.billing.kit import amounts, month, rate
from tests.support import audited, refusal, run

HEADER = "JobID|Cluster|QOS|State|Submit|Start|End|ElapsedRaw|Suspended|Timelimit|NodeList|AllocTRES\n"
DAY = 86400


def record(state, elapsed, end="Unknown", limit=60):
    start, nodes, tres = ("Unknown", "", "") if state == "PENDING" else ("2025-01-31T00:00:00", "n1", "cpu=1,node=1")
    return (
        f"1|lab|normal|{state}|2025-01-31T00:00:00|{start}|{end}|{elapsed}|00:00:00|{limit}-00:00:00|{nodes}|{tres}\n"
    )


JANUARY = [record("RUNNING", DAY), record("PENDING", 0)]
ENDED = record("COMPLETED", 11 * DAY, "2025-02-11T00:00:00")


@pytest.fixture
def site(write, tmp_path):
    return ["--store", tmp_path / "store", "--config", write("config", rate("cpus * hours * usage_factor"))]


@pytest.fixture
def audit(write, tmp_path):
    def audit(records, as_of, factor=1, until="2025-05-01"):
        period = {"starttime": "2025-01-01", "endtime": until, "as_of": as_of}
        factors = write("qos", f"Name|UsageFactor\nnormal|{factor}\n")
        audited(write("jobs", HEADER + records), store=tmp_path / "store", sacctmgr=[factors], **period)

    return audit


@pytest.mark.parametrize("old", JANUARY, ids=["running", "pending"])
def test_a_pruned_run_does_not_come_back_open(site, audit, old):
    audit(ENDED, "2025-03-01")
    assert [amounts(*site, *month(number), "--close") for number in (1, 2)] == [{"1": 24}, {"1": 240}]
    run("prune", *site, "--before", "2025-03-01")
    audit(old, "now", until="2025-03-01")
    assert amounts(*site, *month(3)) == {}


@pytest.mark.parametrize("old", JANUARY, ids=["running", "pending"])
@pytest.mark.parametrize("order", [1, -1])
def test_an_open_run_is_as_long_as_any_export_shows(site, audit, old, order):
    for reading in [(record("RUNNING", 29 * DAY), "2025-03-01"), (old, "now")][::order]:
        audit(*reading)
    assert amounts(*site, "-S", "2025-01-01", "-E", "2025-05-01") == {"1": 29 * 24}


RUNNING = "RUNNING|2025-01-31T00:00:00|Unknown"
BOTH = "|ElapsedRaw|Suspended"


@pytest.mark.parametrize(
    ("readings", "days"),
    [
        pytest.param(
            [(BOTH, f"{RUNNING}|{29 * DAY}|00:00:00", "2025-03-01"),
             ("|ElapsedRaw", f"RUNNING|2025-01-31T00:00:00|2025-02-01T00:00:00|{DAY}", "now")], 29, id="cut by -T"),
        pytest.param(
            [("|ElapsedRaw", f"{RUNNING}|{20 * DAY}", "2025-02-20"), (BOTH, f"{RUNNING}|{5 * DAY}|20-00:00:00", "now")],
            5, id="a suspension comes to light"),
        pytest.param(
            [("", RUNNING, "2025-06-01"), (BOTH, f"{RUNNING}|{20 * DAY}|00:00:00", "now")], 20, id="no Elapsed"),
        pytest.param(
            [(BOTH, f"{RUNNING}|{29 * DAY}|00:00:00", "2025-04-15"), ("", "PENDING|Unknown|Unknown", "now")], 29,
            id="pending"),
        pytest.param(
            [(BOTH, f"SUSPENDED|2025-01-31T00:00:00|Unknown|{19 * DAY}|10-00:00:00", "2025-03-01"),
             ("|ElapsedRaw", f"{RUNNING}|{25 * DAY}", "2025-03-07")], 25, id="no Suspended"),
    ],
)  # fmt: skip
def test_exports_with_other_columns_are_put_in_order_too(write, site, readings, days):
    for columns, values, as_of in readings:
        text = f"JobID|Submit|NodeList|AllocTRES|State|Start|End{columns}\n1|2025-01-31T00:00:00|n1|cpu=1|{values}\n"
        audited(write("jobs", text), store=site[1], as_of=as_of)
    assert amounts(*site) == {"1": days * 24}


@pytest.mark.parametrize("period", [{}, {"starttime": "2025-03-01", "endtime": "2025-04-01"}])
def test_a_fresh_export_keeps_a_run_that_began_before_the_pruning(write, site, audit, period):
    audit(ENDED, "2025-04-01")
    run("prune", *site, "--before", "2025-03-01")
    text = f"JobID|Cluster|Submit|AllocTRES|State|Start|End\n2|lab|2025-01-31T00:00:00|cpu=1|{RUNNING}\n"
    audited(write("jobs", text), store=site[1], as_of="2025-04-01", **period)
    assert amounts(*site, *month(3)) == {"2": 31 * 24}


def test_a_runaway_that_is_closed_at_its_start_is_not_refunded(site, audit):
    audit(record("RUNNING", 29 * DAY, limit=4), "2025-03-01")
    assert [amounts(*site, *month(number), "--close") for number in (1, 2)] == [{"1": 24}, {"1": 72}]
    audit(record("COMPLETED", 0, "2025-01-31T00:00:00", limit=4), "2025-05-01")
    lines = run("bill", *site, *month(3), "--by", "job", "--format", "csv").stdout
    assert (lines.count("\n"), "-72" in lines) == (3, False)
    assert amounts(*site, *month(3), "--close") == {"1": None}
    site[-1].write_text(site[-1].read_text() + '[[adjust]]\njob = 1\nhours = 100\nreason = "The log"')
    assert amounts(*site, *month(4)) == {"1": 4}


def test_a_damaged_history_of_factors_is_not_replaced_by_todays(site, audit):
    audit(ENDED, "2025-02-12", factor=2)
    assert amounts(*site, *month(1), "--close") == {"1": 48}
    file = site[1] / "qos_factors/day=unknown/data.parquet"
    backup = file.read_bytes()
    file.write_bytes(backup[:-1])
    with pytest.warns(match="qos_factors"):
        audit(ENDED, "2025-03-01", factor=3)
    assert run("verify", *site[:2]).returncode == 1
    assert "qos_factors" in refusal("bill", *site, *month(2), "--close")
    file.write_bytes(backup)
    audit(ENDED, "2025-03-02", factor=3)
    assert amounts(*site, *month(2), "--close") == {"1": 480}
    file.write_bytes(backup)
    assert "closed periods will be carried" in run("verify", *site[:2], "--rebuild").stdout


def test_a_closed_month_does_not_end_the_warning_of_the_time_that_is_not_covered(site, audit):
    audit(ENDED, "2025-03-01")
    amounts(*site, *month(1), "--close")
    assert run("bill", *site, "-E", "2025-03-01").stderr == ""
    assert "does not cover lab from 2025-03-01" in run("bill", *site, "-E", "2025-04-01").stderr
