"""The account tree and the QOS factors: read, kept with their dates, and selected by."""

import pytest

from tests.billing.kit import rate
from tests.mariadb import mariadb  # noqa: F401
from tests.support import CAMPUS, answer, audited, queried, read_table, refusal, run

CAPTURE = CAMPUS[-1]
SAVED = [CAPTURE / "sacctmgr-assoc.psv", CAPTURE / "sacctmgr-qos.psv"]
TREE = "select cluster, account, parent_account from accounts order by all"
FACTORS = "select qos, usage_factor from qos_factors order by all"
JOBS = """JobID|Cluster|Account|QOS|State|Submit|Start|End|AllocTRES
1|lab|optics|normal|COMPLETED|2025-01-10T00:00:00|2025-01-10T00:00:00|2025-01-10T01:00:00|cpu=1
1.0|lab|optics||COMPLETED|2025-01-10T00:00:00|2025-01-10T00:00:00|2025-01-10T01:00:00|cpu=1
2|lab|optics|premium|COMPLETED|2025-03-10T00:00:00|2025-03-10T00:00:00|2025-03-10T01:00:00|cpu=1
2.0|lab|optics||COMPLETED|2025-03-10T00:00:00|2025-03-10T00:00:00|2025-03-10T01:00:00|cpu=2
"""


def tree_under(parent):
    return f"Cluster|Account|ParentName\nlab|root|\nlab|physics|root\nlab|medicine|root\nlab|optics|{parent}\n"


@pytest.mark.parametrize("capture", CAMPUS, ids=lambda path: path.name)
def test_the_tables_say_what_sacctmgr_printed(capture, mariadb):  # noqa: F811
    printed = read_table(capture / "sacctmgr-assoc.psv", "|")
    tree = sorted(("campus", row["Account"], row["ParentName"] or None) for row in printed if not row["User"])
    saved = {"sacctmgr": [capture / path.name for path in SAVED]}
    for files, options in ([capture / "sacct-text.psv"], saved), ([], mariadb.load(capture).options):
        assert queried(TREE, *files, **options) == tree
        assert queried(FACTORS, *files, **options) == [("bargain", 0.25), ("normal", 1), ("premium", 2)]
        below = queried(
            "select distinct account from jobs", *files, accounts="Chemistry", with_sub_accounts=True, **options
        )
        assert sorted(below) == [("catalysis",), ("polymers",)]


def test_a_moved_account_keeps_its_old_jobs_under_its_old_parent(write, tmp_path):
    jobs, store = write("jobs.psv", JOBS), tmp_path / "store"
    for day, parent in ("01-01", "physics"), ("01-20", "physics"), ("02-01", "medicine"):
        run("audit", jobs, "--store", store, "--sacctmgr", write("tree", tree_under(parent)), "--as-of", f"2025-{day}")
    run("audit", jobs, "--store", store)
    assert queried("select count(*) from accounts", store=store) == [(5,)]
    for parent, ids in {"physics": ["1"], "medicine": ["2"], "root": ["1", "2"]}.items():
        for table in "jobs", "steps":
            got = queried(
                f"select job_id from {table} order by all", store=store, accounts=parent, with_sub_accounts=True
            )
            assert got == [(each,) for each in ids]


def test_a_qos_selects_jobs_with_their_steps_and_findings(write, tmp_path):
    jobs, store = write("jobs.psv", JOBS), tmp_path / "store"
    run("audit", jobs, "--store", store)
    for table in "jobs", "steps", "findings":
        sql = f"select distinct job_id from {table}"
        assert queried(sql, store=store, qos="Premium") == queried(sql, jobs, qos="premium") == [("2",)]
    assert ("2",) not in queried("select job_id from findings", store=store, qos="normal")
    assert "no QOS column" in refusal(
        "query", "from jobs", "--from", write("b", "JobID|State\n1|FAILED\n"), "--qos", "a"
    )


def test_an_account_that_selects_nothing_is_explained(write, tmp_path):
    jobs, tree, store = write("jobs.psv", JOBS), write("tree", tree_under("physics")), tmp_path / "store"
    run("audit", jobs, "--store", store, "--sacctmgr", tree)
    for source in ["--store", store], ["--from", jobs, "--sacctmgr", tree]:
        said = {
            name: run("query", "from jobs", *source, "-A", name).stderr for name in ("optcs", "physics", "medicine")
        }
        assert "there is no account 'optcs'; the nearest is 'optics'" in said["optcs"]
        assert "add --with-sub-accounts" in said["physics"]
        assert said["medicine"] == ""
    assert "the nearest is 'optics'" in run("query", "from jobs", "--from", jobs, "-A", "optcs").stderr
    assert "needs the account tree" in refusal("query", "from jobs", "--from", jobs, "-A", "a", "--with-sub-accounts")


@pytest.mark.parametrize(
    "text",
    [
        "Name|Priority|UsageFactor|\r\nlow|0|0.250000|\r\n",
        "QOS of the cluster\n\nNAME;Usage Factor\n;\nLow;0,25\n",
        '"Name","UsageFactor"\n"low","0.25"\n',
        "$ sacctmgr show qos\n      Name UsageFactor \n---------- ----------- \n       low    0.250000 \n$ ",
        tree_under("physics") + "Name|UsageFactor\nlow|0.25\n",
    ],
)
def test_a_listing_is_read_as_people_save_it(text, write):
    assert queried(FACTORS, write("jobs.psv", JOBS), sacctmgr=[write("qos", text)]) == [("low", 0.25)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Cluster|Account|User\nlab|a|\n", "format=Cluster,Account,ParentName,User"),
        ("Name|UsageFactor\nlow|cheap\n", "line 2: UsageFactor 'cheap'"),
        ("Name|UsageFactor\nlow\n", "line 2: it has 1 fields"),
        ("Name|UsageFactor\nlow|1\nlow|2\n", "low is listed twice"),
        ("      Name UsageFactor\n---------- -----------\nvery-long+    0.250000\n", "with -P"),
    ],
)
def test_a_listing_that_cannot_be_used_is_refused(text, message, write):
    assert message in refusal("query", FACTORS, "--from", write("jobs.psv", JOBS), "--sacctmgr", write("qos", text))


@pytest.mark.parametrize(
    ("tree", "is_warned"),
    [
        (tree_under("physics"), False),
        (tree_under(""), True),
        (tree_under("physics").replace("optics", "lasers"), True),
        (tree_under("physics").replace("lab|", "other|"), True),
    ],
    ids=["whole", "blank parent", "not listed", "another cluster's"],
)
def test_a_bill_names_an_account_that_no_parent_includes(write, tree, is_warned):
    config = write("c.toml", '[[rate]]\nunit = "SU"\ncharge = "hours"')
    source = ["--from", write("jobs.psv", JOBS), "--config", config]
    assert ("has no parent for optics" in run("bill", *source, "--sacctmgr", write("tree", tree)).stderr) == is_warned
    assert "no parent" not in run("bill", *source).stderr


@pytest.mark.parametrize("months", [(1, 2, 3, 4), (1, 3, 2, 4), (1, 4, 3, 2), (3, 4, 2, 1)], ids=str)
def test_a_listing_of_a_missed_month_does_not_change_later_ones(write, tmp_path, months):
    store = tmp_path / "store"
    for month in months:
        tree, factor = (tree_under("medicine"), 2) if month == 2 else (tree_under("physics"), 1)
        listings = [write("tree", tree), write("qos", f"Name|UsageFactor\nnormal|{factor}\n")]
        audited(write("jobs", JOBS), store=store, sacctmgr=listings, as_of=f"2025-{month:02}-01")
    for table, value, wanted in (
        ("qos_factors", "usage_factor", [(1, 1), (2, 2), (3, 1)]),
        ("accounts where account = 'optics'", "parent_account", [(1, "physics"), (2, "medicine"), (3, "physics")]),
    ):
        assert queried(f"select month(since), {value} from {table} order by since", store=store) == wanted


def test_the_top_rows_add_up_when_a_selected_account_has_left_another(write, tmp_path):
    store = tmp_path / "store"
    for day, parent in ("01-01", "physics"), ("02-01", "root"):
        tree = write("tree", tree_under("lasers") + f"lab|lasers|{parent}\n")
        audited(write("jobs", JOBS), store=store, sacctmgr=[tree], as_of=f"2025-{day}")
    options = "--store", store, "--config", write("config", rate("hours")), "-A", "physics,optics"
    rows = answer("bill", *options, "--with-sub-accounts")
    assert {row["account"]: row["amount"] for row in rows if not row["depth"]} == {"physics": 1, "optics": 1}
