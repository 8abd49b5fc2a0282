"""Descriptions in an audit: against the captures, and over time in a store."""

import json
import shutil

import pytest

from tests.support import (
    DATA,
    FAULTY,
    HEALTHY,
    PAWSEY,
    alarms,
    audited,
    blamed,
    described,
    queried,
    read_table,
    run,
    slurm_errors,
)
from tresaudit.errors import TresauditError
from tresaudit.site.inventory import Inventory, Node, Partition
from tresaudit.site.snapshots import read_snapshot, snapshot_of

CHECKS = {
    *("job-exceeds-nodes", "gres-type-not-on-nodes", "batch-share-does-not-fit", "tracked-entry-missing"),
    *("gres-not-tracked", "billing-differs-from-weights", "node-over-capacity"),
}


def of_capture(capture):
    result = audited(capture / "sacct-text.psv", scontrol=described(capture)[1::2])
    assert not [check for check in result["checks"] if check["check_id"] in CHECKS and check["status"] == "skipped"]
    return result["findings"]


@pytest.mark.parametrize("capture", HEALTHY + PAWSEY, ids=lambda capture: capture.name)
def test_a_description_adds_no_alarm_on_a_healthy_cluster(capture):
    assert blamed(of_capture(capture)) == slurm_errors(capture)


@pytest.mark.parametrize("capture", FAULTY, ids=lambda capture: capture.name)
def test_untracked_entries_and_runaways_are_found_and_their_neighbours_are_not_blamed(capture):
    names = {finding["job_name"] for finding in alarms(of_capture(capture)) if finding["check_id"] in CHECKS}
    truth = read_table(capture / "truth.tsv")
    wanted = {job["name"] for job in truth if job["fault"] in ("type-untracked", "untyped-untracked")}
    assert names - {"state-wiped-running"} == wanted | {"typed-only-untyped-node", "runaway"}


def description(month, gpus=4, weight=1, tracked="gres/gpu", cluster="lab"):
    return (
        f"Configuration data as of 2025-{month:02}-01T00:00:00\nClusterName = {cluster}\nPriorityFlags = \n"
        f"AccountingStorageTRES = {tracked}\n"
        f"NodeName=g1 CPUTot=8 RealMemory=1000 ThreadsPerCore=1 Gres=gpu:a100:{gpus}\n"
        f"PartitionName=p Nodes=g1 TotalNodes=1 TRESBillingWeights=CPU={weight}\n"
    )


def jobs(months, gpus=0, billing=1, lasting=0):
    """One job in the middle of each month, with the month as its id."""
    return "JobID|Cluster|Partition|State|Submit|Start|End|NodeList|AllocTRES\n" + "".join(
        f"{month}|lab|p|COMPLETED|2025-{month:02}-15T00:00:00|2025-{month:02}-15T00:00:00|"
        f"2025-{month + lasting:02}-16T00:00:00|g1|billing={billing},cpu=1,gres/gpu={gpus},node=1\n"
        for month in months
    )


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def see(write, store):
    def see(*descriptions):
        for text in descriptions:
            audited(write("idle", jobs([12])), scontrol=[write("scontrol", text)], store=store)

    return see


@pytest.fixture
def judge(write, store):
    def judge(text, **options):
        findings = audited(write("jobs", text), store=store, **options)["findings"]
        return {int(f["job_id"]): f["severity"] for f in findings if f["check_id"] in CHECKS and f["job_id"]}

    return judge


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "backwards"])
def test_each_job_is_judged_by_the_description_of_its_time(see, judge, order):
    see(*[description(2, gpus=4), description(4, gpus=4), description(6, gpus=8), description(8, gpus=2)][::order])
    assert judge(jobs([1, 3, 5, 7, 9], gpus=6)) == {1: "warning", 3: "error", 9: "error"}


def test_between_two_descriptions_only_what_both_rule_out_is_found(see, judge):
    see(description(2, gpus=4), description(4, gpus=8, weight=2, tracked="gres/gpu,gres/gpu:a100"))
    assert judge(jobs([3], gpus=9)) == {3: "warning"}
    assert judge(jobs([2], gpus=8, billing=2)) == {}


def test_a_job_that_ran_through_a_change_of_weights_may_have_either_count(see, judge):
    see(description(1), description(3), description(4, weight=2))
    assert judge(jobs([2], billing=2, lasting=3) + jobs([1], billing=2).partition("\n")[2]) == {1: "error"}


ANOTHER_PARTITION = "PartitionName=q Nodes=g1 TotalNodes=1 TRESBillingWeights=CPU={}\n".format


def test_a_change_of_anything_but_its_weights_leaves_a_running_job_judged(see, judge):
    see(description(1) + ANOTHER_PARTITION(1), description(3) + ANOTHER_PARTITION(1))
    see(description(4, gpus=8) + ANOTHER_PARTITION(5))
    assert judge(jobs([2], billing=2, lasting=3)) == {2: "error"}


@pytest.mark.parametrize(
    "last",
    [description(5, gpus=8, weight=2), description(5, gpus=8).replace("Flags = ", "Flags = MAX_TRES")],
    ids=["weights", "formula"],
)
@pytest.mark.parametrize("start", [1, 2], ids=["under one description", "between two"])
def test_a_change_of_billing_is_seen_behind_another_change(see, judge, start, last):
    see(description(1), description(2), description(3, gpus=8), description(4, gpus=8), last)
    assert judge(jobs([start], billing=2, lasting=4)) == {}


def test_what_agrees_with_the_stored_description_takes_nothing_from_it(write, see, judge):
    see(description(1), description(2).partition("NodeName")[0])
    records = jobs([2], billing=9).replace("cpu=1", "cpu=9")
    undated = "NodeName" + description(1).partition("NodeName")[2]
    for given in {}, {"hostfile": write("hosts", "g1 slots=4")}, {"scontrol": [write("undated", undated)]}:
        assert judge(records, **given) == {2: "error"}
    assert judge(jobs([3], gpus=6), hostfile=write("hosts", "g1 slots=8")) == {}


def test_a_description_without_nodes_leaves_those_of_the_one_before(see, judge):
    see(description(1), description(2).partition("NodeName")[0])
    assert judge(jobs([3], gpus=6)) == {3: "error"}


def test_a_description_without_nodes_does_not_say_when_they_changed(see, judge):
    see(description(1), description(5).partition("NodeName")[0], description(6, gpus=8))
    assert judge(jobs([3], gpus=6)) == {3: "warning"}


def test_a_description_that_returns_is_kept_once_and_judges_both_periods(see, judge, store):
    see(*(description(month, gpus=8 if month == 5 else 4) for month in (1, 2, 3, 5, 7)))
    seen = sorted([time[5:7] for time in json.loads(path.read_text())["seen"]] for path in store.glob("inventory/*"))
    assert seen == [["01", "03", "07"], ["05"]]
    assert judge(jobs([2, 4, 6, 8], gpus=6)) == {2: "error", 8: "error"}


def test_another_cluster_judges_nothing(see, judge):
    see(description(1, cluster="other"))
    assert judge(jobs([2], gpus=6)) == {}


def test_a_hostfile_is_not_kept_and_its_absence_resolves_nothing(write, judge, store):
    assert judge(jobs([2], gpus=6), hostfile=write("hosts", "g1 slots=4")) == {2: "warning"}
    assert not list(store.glob("inventory/*"))
    assert audited(write("again", jobs([2], gpus=6)), store=store)["summary"]["resolved"] == 0
    assert (
        audited(write("again", jobs([2], gpus=6)), store=store, hostfile=write("hosts", "g1 slots=8"))["summary"][
            "resolved"
        ]
        == 1
    )


def test_a_damaged_snapshot_is_named(see, judge, store):
    see(description(1))
    next(store.glob("inventory/*")).write_text("{")
    with pytest.raises(TresauditError, match=r"inventory/\w+.json is damaged"):
        judge(jobs([2]))


def test_a_large_cluster_is_kept_small_and_whole():
    names = (*(f"n{number}" for number in range(10_000)), "n007", "10.0.0.7", "login", "x1c0s0b0n1")
    nodes = {name: Node({"gres/gpu": 4}, cpus=64, address=name) for name in names}
    text = snapshot_of(Inventory("lab", None, nodes, {"all": Partition(names)})).to_json()
    assert len(text) < 1000
    kept = read_snapshot(text).inventory()
    assert kept.nodes == dict.fromkeys(names, Node({"gres/gpu": 4}, cpus=64))
    assert sorted(kept.partitions["all"].nodes) == sorted(names)


def test_the_first_stored_format_is_read(write, judge, store):
    shutil.copytree(DATA / "stores/format-1", store, ignore=shutil.ignore_patterns("inventory"))
    write(
        "store/inventory/old.json",
        '{"cluster":"lab","seen":["2025-01-01T00:00:00Z"],"config":{"PriorityFlags":""},'
        '"nodes":[{"names":["g[1-2]"],"each":{"cpus":8,"gres":{"gres/gpu":4},"mem_mib":1000,"threads_per_core":1}}],'
        '"partitions":{"p":{"nodes":["g[1-2]"],"billing_weights":{"cpu":1.0}}}}',
    )
    assert judge(jobs([2], gpus=5)) == {2: "error"}
    assert judge(jobs([3], billing=2)) == {3: "error"}


def test_a_runaway_on_ten_thousand_nodes(write):
    text = (
        "JobID|State|Start|End|NodeList|AllocTRES\n1|RUNNING|2025-01-01T00:00:00|Unknown|n[1-10000]|gres/gpu=40000,node=10000\n"
        "2|COMPLETED|2025-01-02T00:00:00|2025-01-03T00:00:00|n77|gres/gpu=1,node=1\n"
    )
    findings = audited(write("jobs", text), hostfile=write("hosts", "n[1-10000] slots=4"))["findings"]
    assert [(f["job_id"], f["node"], f["hours_at_stake"]) for f in findings] == [("1", "n77", 24)]


@pytest.mark.parametrize("lasting", [0, 2], ids=["between them", "through the change"])
def test_a_later_description_resolves_what_only_the_earlier_weights_showed(see, judge, store, lasting):
    records = jobs([1]) + jobs([3], billing=2, lasting=lasting).partition("\n")[2]
    see(description(1), description(2), *([description(4)] if lasting else []))
    assert judge(records) == {3: "error"}
    see(description(5, weight=2))
    assert judge(records) == {}
    assert queried("select status from findings where job_id = '3'", store=store) == [("resolved",)]
    assert queried("from corrections where job_id = '3'", store=store) == []


def test_descriptions_of_two_dates_in_one_audit_draw_a_warning(write, judge):
    with pytest.warns(UserWarning, match="give one to each audit"):
        judge(jobs([2]), scontrol=[write("first", description(1)), write("second", description(3, gpus=2))])


def test_a_description_is_withdrawn_by_deleting_its_file_and_rebuilding(see, judge, store):
    see(description(1))
    next(store.glob("inventory/*")).unlink()
    run("verify", "--store", store, "--rebuild")
    assert judge(jobs([2], gpus=6)) == {}
