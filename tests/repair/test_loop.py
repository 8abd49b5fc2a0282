"""What a store makes of records that change."""

import pytest

from tests.ledger.kit import HEADER, gpus, job_with, record
from tests.repair.kit import printed
from tests.support import alarms, audited, queried
from tresaudit.loading.turns import with_next_turn
from tresaudit.sources.selection import Selection
from tresaudit.store import Store
from tresaudit.workspace import Database

OPEN = "select distinct check_id from findings where status <> 'resolved' and severity <> 'info' order by 1"


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def night(write, store):
    """Audits these records, a day later each time. Returns the checks that have open findings."""
    days = iter(range(1, 29))

    def night(records, config=""):
        options = {"as_of": f"2025-02-{next(days):02}", "config": write("config", config)}
        audited(write("jobs", HEADER + records), store=store, **options)
        return [check for (check,) in queried(OPEN, store=store)]

    return night


def test_a_repair_resolves_the_edit_that_it_takes_back(night, store):
    assert night(job_with()) == []
    assert "record-changed" in night(job_with(job=1))
    assert night(job_with()) == []
    assert queried("from stakes", store=store) == []
    assert queried("select tres, old_value, new_value, basis from repairs", store=store) == [
        ("gres/gpu", 1, 2, "proven")
    ]


def test_a_repair_resolves_what_only_the_controller_showed(night, store, write):
    shown = "JobId=1 JobName=a\n   JobState=COMPLETED SubmitTime=2024-12-31T23:59:59 StartTime=2025-01-01T00:00:00\n"
    shown += f"   AllocTRES={gpus(1)}\n   TresPerNode=gres/gpu:2\n"
    audited(write("jobs", HEADER + job_with(job=1)), store=store, scontrol=[write("shown", shown)])
    assert "tres-per-differs" in night(job_with(job=1))
    assert night(job_with()) == []


def test_a_change_to_another_count_is_no_repair(night, store):
    night(job_with(job=1))
    assert "record-changed" in night(job_with(job=3))
    assert queried("from repairs", store=store) == []


def test_an_adjusted_count_is_settled_and_its_extern_step_is_no_witness(night, store):
    config = '[[adjust]]\njob = "1"\ntres = "gpu"\ncount = 3\nreason = "Seen"'
    night(job_with())
    assert night(job_with(job=3), config) == []
    assert night(job_with(job=3)) == []
    assert queried("select basis, corrected_count from ledger where tres = 'gres/gpu'", store=store) == [
        ("recorded", 3)
    ]
    assert night(job_with(job=3, extern=5)) == ["record-changed"]
    assert "gres/gpu 3 -> 2" in printed("--store", store, "--undo")


@pytest.mark.parametrize("end", ["01T04", "01T12"])
def test_adjusted_hours_are_harmless_once_repaired(night, store, write, end):
    hours = int(end[-2:])
    config = f'[[adjust]]\njob = "1"\nhours = {hours}\nreason = "Seen"'
    settings, steps = write("settings", config), job_with().partition("\n")[2]
    night(job_with(), config)
    assert f"time_end = {1735689600 + hours * 3600}\n" in printed("--store", store, "--config", settings)
    assert night(record(1, gpus(2), gpus(2), end=end) + steps, config) == []
    seconds = queried("select distinct recorded_s, corrected_s from ledger", store=store, config=settings)
    assert seconds == [(hours * 3600, hours * 3600)]
    assert "nothing to repair" in printed("--store", store, "--config", settings)
    assert "record-changed" in night(job_with(), config)


def test_an_export_from_before_a_repair_changes_nothing(night, store, write):
    night(job_with(job=1))
    night(job_with())
    assert alarms(audited(write("old", HEADER + job_with(job=1)), store=store)["findings"]) == []
    assert len(queried("from repairs", store=store)) == 1


def test_turns_are_bounded_and_come_round(night, store, monkeypatch):
    monkeypatch.setattr("tresaudit.loading.turns.RUNS_IN_A_TURN", 2)
    night("".join(record(job, "", gpus(1)) for job in (1, 2, 3)) + record(4, gpus(1), gpus(1)))
    stored = Store(store)
    nightly = Selection(resume_at={"lab": stored.manifest.latest["lab"]})
    with Database() as db:
        turns = [with_next_turn(db, stored, nightly).ids_to_read_again("lab") for _ in range(3)]
        assert turns == [{1, 2}, {3, 1}, {2, 3}]
        assert not with_next_turn(db, stored, Selection(resume_at=nightly.resume_at, users=("ann",))).revisited
