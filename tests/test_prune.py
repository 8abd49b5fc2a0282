import shutil

import pytest

from tests.store.kit import HEADER, job, snapshot
from tests.support import FAULTY, NEWEST, audited, queried, refusal, run

HISTORY = HEADER + job(1, 1, step_gpus=2) + job(2, 1, last_day=6, user="bob", step_gpus=2) + job(3, 7, step_gpus=2)


@pytest.fixture(scope="module")
def unpruned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unpruned")
    (folder / "history").write_text(HISTORY)
    (folder / "expect").write_text('[[expect]]\nuser = "alice"\ntres = "cpu"\nallocated = 9')
    assert run("audit", folder / "history", "--store", folder / "store", "--expect", folder / "expect").returncode == 1
    return folder / "store"


@pytest.fixture
def store(unpruned, tmp_path):
    return shutil.copytree(unpruned, tmp_path / "store")


def ids(store):
    return [
        queried(f"select distinct job_id from {table} order by 1", store=store)
        for table in ("jobs", "steps", "findings")
    ]


def everything(store):
    tables = [queried(f"from {table}", store=store) for table in ("jobs", "steps", "findings", "audits")]
    return str(tables) + (store / "report.html").read_text() + (store / "store.json").read_text()


def test_runs_that_had_ended_go_for_good(write, store):
    assert run("prune", "--store", store, "--before", "2025-03-05").stdout == "Dropped 1 run from before 2025-03-05.\n"
    assert ids(store) == [[("2",), ("3",)]] * 3
    audited(write("history", HISTORY), store=store)
    assert ids(store) == [[("2",), ("3",)]] * 3
    run("prune", "--store", store, "--before", "2999-01-01")
    assert (ids(store), [path.name for path in (store / "jobs").iterdir()]) == ([[]] * 3, ["day=unknown"])


def test_a_user_is_erased_everywhere_and_the_usage_stays(write, store):
    assert "alice" in (store / "report.html").read_text()
    usage = queried("select sum(gpus * seconds) from usage", store=store)
    assert run("prune", "--store", store, "--user", "alice").stdout == "Erased alice from 2 runs.\n"
    assert "alice" not in everything(store)
    assert "secret-of-bob" in everything(store)
    without_users = HISTORY.replace("|User|", "|Group|")
    for content in HISTORY, without_users:
        assert run("audit", write("again", content), "--store", store).returncode == 1
        assert "alice" not in everything(store)
    assert queried("select sum(gpus * seconds) from usage", store=store) == usage
    counts = "select distinct expected, actual from findings where job_id = '1' and check_id = 'step-exceeds-job'"
    assert queried(counts, store=store) == [("2", "1")]


def test_a_dry_run_and_a_mistake_change_nothing(store):
    before = snapshot(store)
    done = run("prune", "--store", store, "--before", "2025-03-05", "--user", "alice", "--dry-run")
    assert done.stdout == "Would drop 1 run from before 2025-03-05.\nWould erase alice from 1 run.\n"
    assert "no job of 'alcie'" in refusal("prune", "--store", store, "--user", "alcie")
    assert "--before DATE" in refusal("prune", "--store", store)
    assert "not a store" in refusal("prune", "--store", store / "absent", "--user", "alice")
    assert snapshot(store) == before


def test_an_old_export_does_not_bring_a_run_back_as_open(write, store):
    run("prune", "--store", store, "--before", "2025-03-05")
    summary = audited(write("older", HEADER + job(1, 1, state="RUNNING")), store=store)["summary"]
    assert (ids(store)[0], "which is pruned" in summary["notes"][0]) == ([("2",), ("3",)], True)


def test_an_erased_users_findings_stay_waived_and_readable(write, store):
    config = write("config", '[[waiver]]\ncheck = "*"\nuser = "alice"\nreason = "hers"\nexpires = 2999-01-01')
    audited(write("history", HISTORY), store=store, config=config)
    run("prune", "--store", store, "--user", "alice")
    audited(write("night", HEADER + job(4, 9, user="bob")), store=store, config=config)
    assert queried("select status, cause from findings where job_id = '1' and step = 'batch'", store=store) == [
        ("waived", "A step is recorded with the wrong count of gres/gpu")
    ]


@pytest.mark.parametrize("capture", [FAULTY[-1], NEWEST], ids=lambda capture: capture.name)
def test_reading_an_erased_users_jobs_again_keeps_their_corrections(tmp_path, capture):
    def verdicts():
        ledger = "select run_id, tres, corrected_count, corrected_s, basis from ledger order by all"
        findings = "select finding_id, severity, cause_id from findings where resolved_at is null order by all"
        return queried(ledger, store=store), queried(findings, store=store)

    store, export = tmp_path / "store", capture / "sacct-text.psv"
    audited(export, store=store)
    before = verdicts()
    for (user,) in queried('select distinct "user" from jobs where "user" is not null', store=store):
        assert run("prune", "--store", store, "--user", user).returncode == 0
    audited(export, store=store)
    assert verdicts() == before
    assert queried("select count(submit_line) from (from jobs union by name from steps)", store=store) == [(0,)]


def test_a_run_that_is_stored_as_open_gets_its_end_though_that_is_pruned(write, tmp_path):
    store = tmp_path / "store"
    audited(write("open", HEADER + job(1, state="RUNNING") + job(2, 20)), store=store)
    assert run("prune", "--store", store, "--before", "2025-03-10").stdout == "Dropped 0 runs from before 2025-03-10.\n"
    audited(write("ended", HEADER + job(1) + job(3, 21)), store=store)
    assert queried("select state, seconds from usage where job_id = '1'", store=store) == [("COMPLETED", 3600)]


def test_pruning_a_findings_evidence_does_not_resolve_it(write, tmp_path):
    store, later = tmp_path / "store", job(1, 2, last_day=9).replace("1|c|", "2|c|")
    audited(write("both", HEADER + job(1, 1, last_day=3) + later), store=store)
    assert run("prune", "--store", store, "--before", "2025-03-05").stdout == "Dropped 1 run from before 2025-03-05.\n"
    audited(write("later", HEADER + later), store=store)
    assert queried("select status from findings where check_id = 'runs-overlap'", store=store) == [("known",)]
