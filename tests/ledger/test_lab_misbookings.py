"""A job that real Slurm requeues after it has ended."""

import time

import pytest

from tests.support import alarms, answer, queried


def test_the_time_between_a_jobs_end_and_its_requeue_is_not_charged(lab, lab_env, tmp_path):
    if tuple(map(int, lab.out("sinfo --version").split()[1].split(".")[:3])) >= (25, 11, 3):
        pytest.skip("this release has the fix")
    whole_node = "sbatch -p a100 -w gpu01 --gres=gpu:4"
    failed = lab.submit("failed", whole_node, "sleep 2; exit 1")
    lab.wait_done(failed)
    lab.settle()
    audit = ("audit", "--sacct", "--store", tmp_path / "store")
    answer(*audit, env=lab_env)
    ((ran_s,),) = queried(f"select elapsed_s from jobs where job_id = '{failed}'", store=tmp_path / "store")

    lab.wait_done(lab.submit("next", whole_node, "sleep 2"))
    time.sleep(5)
    lab.out(f"scontrol requeuehold {failed}")
    lab.settle()
    found = alarms(answer(*audit, env=lab_env)["findings"])
    lab.out(f"scancel {failed}")
    assert {(f["job_id"], f["check_id"], f["bug_id"]) for f in found} == {
        (str(failed), check_id, "requeue-moves-end") for check_id in ("record-changed", "requeued-after-end")
    }
    held = "select recorded_s, corrected_s from ledger where state = 'REQUEUED' and tres = 'gres/gpu'"
    ((recorded, corrected),) = queried(held, store=tmp_path / "store")
    assert recorded >= ran_s + 7
    assert corrected == pytest.approx(ran_s, abs=1)
