"""The bill and the open findings do not depend on the nights in which a history arrived."""

import pyarrow as pa
import pytest

from tests.billing.kit import amounts, rate
from tests.ledger.kit import CLUSTER, UNDERCOUNT
from tests.ledger.kit import HEADER as UNDERCOUNT_HEADER
from tests.support import audited, queried
from tresaudit import schema
from tresaudit.store import writing

HEADER = "JobID|Cluster|Partition|Account|State|Submit|Start|End|NodeList|ReqTRES|AllocTRES\n"
BOTH_GPUS = "billing=24,cpu=4,gres/gpu=2,gres/gpu:a100=2,node=1"
OPEN_ALARMS = "select job_id, check_id from findings where status <> 'resolved' and severity <> 'info' order by all"


def at(time):
    """`02T10` is ten o'clock on the second of January."""
    return f"2025-01-{time}:00:00" if time else "Unknown"


def job(number, start, end, tres=BOTH_GPUS, submit=None, state=None, req=None, nodes="g1"):
    state = state or ("COMPLETED" if end else "RUNNING")
    return (
        f"{number}|lab|gpu|physics|{state}|{at(submit or start)}|{at(start)}|{at(end)}|{nodes}|{req or tres}|{tres}\n"
    )


def cluster(seen, gpu_weight=10, tracked=",gres/gpu,gres/gpu:a100"):
    described = CLUSTER.replace("2024-12-01T00:00:00", at(seen)).replace("GRES/gpu=10", f"GRES/gpu={gpu_weight}")
    return described.replace(",gres/gpu,gres/gpu:a100", tracked)


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def night(write, store):
    def night(time, *jobs, described=None):
        scontrol = [write("scontrol", described)] if described else []
        audited(write("sacct", HEADER + "".join(jobs)), store=store, as_of=at(time), scontrol=scontrol)

    return night


def test_a_runaway_ends_with_the_first_job_on_its_gpus_and_not_with_each_nights(night, store):
    for day in range(1, 5):
        followers = [job(10 + each, f"0{each}T10", f"0{each}T12") for each in range(max(1, day - 1), day + 1)]
        night(f"0{day + 1}T04", job(1, "01T00", None), *followers, described=cluster("01T00"))
        assert amounts("--store", store)["1"] == 24 * 10
    ((message,),) = queried("select message from findings where check_id = 'node-over-capacity'", store=store)
    assert message.startswith("at 2025-01-01 10:00:00")


def test_it_ends_later_once_that_first_job_has_proved_to_be_elsewhere(night, store):
    night("02T04", job(1, "01T00", None), job(2, "01T10", "01T12"), described=cluster("01T00"))
    night("03T04", job(1, "01T00", None), job(2, "01T10", "01T12", nodes="old1"), job(3, "02T10", "02T12"))
    assert amounts("--store", store)["1"] == 24 * 34


@pytest.mark.parametrize("follower", [job(2, "01T11", "01T15"), job(1, "01T11", "01T15", submit="01T10")])
def test_an_end_that_arrives_without_the_job_that_followed_settles_the_runaway(night, store, follower):
    night("02T04", job(1, "01T00", None), follower, described=cluster("01T00"))
    assert queried(OPEN_ALARMS, store=store)
    night("03T04", job(1, "01T00", "01T05", state="REQUEUED"), job(3, "02T10", "02T12"))
    assert queried("select corrected_s / 3600, basis from ledger where tres = 'cpu' order by 1", store=store) == [
        (2, "recorded"),
        (4, "recorded"),
        (5, "recorded"),
    ]
    assert queried(OPEN_ALARMS, store=store) == []


def test_a_job_from_when_gpus_were_not_tracked_stays_unknown_once_they_are(night, write, store):
    blind = job(1, "01T05", "01T15", "billing=4,cpu=4,node=1")
    night("02T04", blind, described=cluster("01T00", tracked=""))
    night("03T04", blind, described=cluster("03T00", tracked=""))
    night("05T04", job(2, "04T05", "04T15"), described=cluster("04T00"))
    night("05T05", blind)
    assert amounts("--store", store, "--config", write("config", rate("gpus * hours"))) == {"1": None, "2": 20}


@pytest.mark.parametrize(("gpu_weight_in_record", "billing"), [(10, 32 + 6 * 10), (20, None)])
def test_a_job_that_ran_through_a_change_is_not_rebilled_by_weights_that_do_not_fit(
    night, store, gpu_weight_in_record, billing
):
    recorded = f"billing={32 + 4 * gpu_weight_in_record},cpu=32,gres/gpu=4,gres/gpu:a100=2,node=2"
    undercounted = job(1, "02T05", "04T15", recorded, req="billing=62,cpu=2,gres/gpu=6,node=2", nodes="g1,old1")
    for seen in "01T00", "03T00":
        night("03T04", job(9, "01T05", "01T06"), described=cluster(seen))
    night("05T04", undercounted, described=cluster("04T00", gpu_weight=20))
    corrected = "select tres, corrected_count from ledger where job_id = '1' and tres in ('billing', 'gres/gpu')"
    assert dict(queried(corrected, store=store)) == {"gres/gpu": 6, "billing": billing}


def test_the_earlier_run_that_names_a_bug_corrects_the_run_that_was_stored_before_it(night, store):
    small, grown = "billing=4,cpu=4,node=1", "billing=4,cpu=16,node=1"
    night("06T04", job(1, "05T00", "05T10", grown, submit="01T05", req=small), described=cluster("01T00"))
    night("02T04", job(1, "01T00", "01T05", small, state="REQUEUED"))
    assert amounts("--store", store) == {"1": 4 * 5 + 16 * 10}


def test_a_late_description_of_new_weights_resolves_what_the_old_ones_found(night, store):
    by_new_weights = job(1, "02T05", "02T15", BOTH_GPUS.replace("=24", "=44"))
    night("03T04", by_new_weights, described=cluster("01T00"))
    assert queried(OPEN_ALARMS, store=store) == [("1", "billing-differs-from-weights")]
    night("04T04", by_new_weights, described=cluster("04T00", gpu_weight=20))
    assert queried(OPEN_ALARMS, store=store) == []
    assert amounts("--store", store) == {"1": 440}


def test_a_neighbours_audit_does_not_settle_a_job_that_format_1_flagged(night, write, store):
    audited(write("first", UNDERCOUNT_HEADER + UNDERCOUNT), store=store, scontrol=[write("scontrol", CLUSTER)])
    with writing(store) as transaction:
        for day in transaction.store.days("findings"):
            rows = transaction.store.read("findings", day).to_pylist()
            rows = [row | {"cause_id": None, "bug_id": None, "doubts": None} for row in rows]
            transaction.put("findings", day, pa.Table.from_pylist(rows, schema.FINDINGS))
        for day in transaction.store.days("corrections"):
            transaction.put("corrections", day, schema.CORRECTIONS.empty_table())
        transaction.commit()
    assert amounts("--store", store) == {"1": None}
    night("02T04", job(2, "01T05", "01T06", "billing=1,cpu=1,node=1"))
    assert amounts("--store", store) == {"1": None, "2": 1}
