"""What a PI and a user are told: the statement, `show`, `explain`, and the manual."""

import re
import shlex
import shutil
import textwrap
from datetime import UTC, datetime

import pytest

from tests.billing.kit import Site, credit, job, month, rate
from tests.support import CAMPUS, ROOT, answer, described, read_table, refusal, run

CAPTURE = CAMPUS[0]
MARKUP = "<img src=x onerror=alert(1)>{{7*7}}"


def test_a_statement_explains_its_total_and_shows_nothing_of_others(write, tmp_path):
    config = rate("9 * hours", 'account = "medicine"') + rate("cpus * hours", 'user = ["alice", "mallory"]') + rate("2")
    other = job(77, start="2025-02-03", account="medicine", user="mallory", name="secret")
    site = Site(write, config, job(1), job(2, "cpu=1000", 2, "2025-02-02", name=MARKUP), other)
    site.bill(*month(1), "--close")
    site.audit(job(3, "cpu=3"), job(4, "", start="2025-02-04"))
    config += credit(0.5, "2025-02-05") + credit(4, "2025-02-05", "medicine", "Private")
    site.configure(config + '[[adjust]]\njob = "2"\nhours = 1.5\nreason = "From the log"\n')

    def statement(number):
        page = tmp_path / "page.html"
        run("bill", *site.options, *month(number), "-A", "physics", "--with-sub-accounts", "--html", page)
        html = page.read_text()
        assert not re.search(r"medicine|mallory|secret|Private|9 \* hours|<img|<script|https?:", html)
        return " ".join(re.sub(r"<style.*</style>|<[^>]*>", " ", html, flags=re.S).split())

    text = statement(2)
    assert "1,502.50 SU As Slurm recorded it 2,000.00 Corrections -500.00 Carried from earlier periods +3.00" in text
    for part in (
        "Provisional",
        "From the log",
        "arrived after",
        "An outage",
        "cpus is not known",
        "cpus * hours",
        "&lt;img",
    ):
        assert part in text
    assert "Final" in statement(1)
    assert "with -A" in refusal("bill", *site.options, "--html", tmp_path / "all.html")


def test_show_puts_the_jobs_values_into_the_formula(write):
    site = Site(write, rate("greatest(cpus, mem_gib / 2) * hours"), job(1, "cpu=2,mem=9G", 4, "2025-01-31T23:00"))
    site.bill(*month(1), "--close")
    site.configure(rate("if(qos = 'normal', 10, 20) * hours"))
    said = " ".join(run("show", 1, *site.options).stdout.split())
    assert "= greatest(2, 9 / 2) * 4 = 18, of which 4.5 falls under this rate" in said
    assert "= if('normal' = 'normal', 10, 20) * 4 = 40, of which 30 falls" in said
    assert "Billed: 4.5 SU in the closed period from 2025-01-01" in said
    (shown,) = answer("show", 1, *site.options)
    assert [working["amount"] for working in shown["charges"]["workings"]] == [4.5, 30]


def test_explain_estimates_what_slurm_then_billed():
    records = {record["JobName"]: record for record in read_table(CAPTURE / "sacct-text.psv", "|")}
    site = [*described(CAPTURE), "--sacctmgr", CAPTURE / "sacctmgr-qos.psv"]
    for name, factor in {"uses-one-of-one": 1, "uses-one-of-eight": 2, "uses-nothing": 1, "licensed": 2}.items():
        line = shlex.split(records[name]["SubmitLine"])[:-1]
        hour = answer("explain", *site, "--", *line, "--wrap=true")["charges"][0]
        assert hour["amount"] == factor * int(re.search(r"billing=(\d+)", records[name]["AllocTRES"])[1])


@pytest.mark.parametrize(
    ("option", "amount"),
    [
        *[("-LSolver", 11), ("--licenses=solver:2,other:7", 21), ("--tres-per-task=license/solver=2", 21)],
        *[("-Lsolver|other", None), ("-Lsolver:full_node", None), ("--core-spec=2", None)],
    ],
)
def test_explain_counts_licences_and_does_not_guess_specialized_cores(write, option, amount):
    config = write("config", rate("cpus + 10 * tres('license/solver')"))
    assert (
        answer("explain", "--config", config, "--", "sbatch", "-n1", option, "x.sh")["charges"][0]["amount"] == amount
    )


@pytest.mark.parametrize(("limit", "hours"), [("90", 1.5), ("29:01", 0.5), ("2:30:00", 2.5), ("1-2", 26)])
def test_explain_prices_the_time_limit(limit, hours, write):
    config = write("config", rate("gpus * greatest(hours, 2)") + rate("mem_gib * hours", unit="GiB-h"))
    said = run("explain", "--config", config, "--", "sbatch", "-N2", "--gres=gpu:2", "-t", limit, "--wrap=true").stdout
    assert "Charge for an hour: 8 SU" in said
    assert f"Charge for the time limit of {hours} h: {4 * max(hours, 2):g} SU" in said
    assert "unknown in GiB-h, because mem_gib is not known" in said


def test_the_manual_leads_from_nothing_to_a_closed_month(tmp_path, monkeypatch):
    def blocks(language):
        return list(map(textwrap.dedent, re.findall(rf"```{language}\n(.*?)```", page, re.S)))

    page = (ROOT / "docs/billing.md").read_text()
    monkeypatch.chdir(tmp_path)
    for name, source in {"jobs": "sacct-text", "assoc": "sacctmgr-assoc", "qos": "sacctmgr-qos"}.items():
        shutil.copy(CAPTURE / f"{source}.psv", f"{name}.psv")
    (tmp_path / "config").write_text("\n".join(blocks("toml")))
    monkeypatch.setenv("TRESAUDIT_CONFIG", "config")
    monkeypatch.setattr("tresaudit.loading.request._clock", lambda: datetime(2027, 1, 2, tzinfo=UTC))
    commands = [shlex.split(line)[1:] for code in blocks("sh") for line in code.splitlines()]
    audit, *others = (run(*command) for command in commands)
    assert audit.returncode in (0, 1)
    assert [(done.returncode, done.stderr) for done in others] == [
        *[(0, "")] * 3,
        (0, "2026-12-01 to 2027-01-01 is now closed.\n"),
        (0, ""),
    ]
    assert "    catalysis" in others[0].stdout
    assert "= greatest(8, 15.625 / 2, 16 * 0) * 2 *" in others[2].stdout
    assert "The file system was down" in (tmp_path / "chemistry.html").read_text()
    names = {}
    exec(blocks("python")[0], names)
    assert set(names["users"]["user"].dropna()) == {"alice", "bob", "carol", "dave"}
