"""What real Slurm books wrongly when a job is requeued or a QOS deleted."""

import time

import pytest

from tests.support import alarms, answer, queried, run


def test_the_time_between_a_jobs_end_and_its_requeue_is_not_charged(lab, lab_env, tmp_path):
    if tuple(map(int, lab.out("sinfo --version").split()[1].split(".")[:3])) >= (25, 11, 3):
        pytest.skip("this release has the fix")
    began, whole_node = int(time.time()), "sbatch -p a100 -w gpu01 --gres=gpu:4"
    failed = lab.submit("failed", whole_node, "sleep 2; exit 1")
    lab.wait_done(failed)
    lab.settle()
    audit = ("audit", "--sacct", "-S", f"uts{began}", "--store", tmp_path / "store")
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


def test_the_wait_of_a_job_that_is_requeued_after_a_resize_is_not_proven_to_be_time_run(lab, lab_env, tmp_path):
    job = lab.submit("shrunk", "sbatch -p a100 -N2 --gres=gpu:1", "sleep $((SLURM_RESTART_COUNT ? 1 : 300))")
    lab.wait_step(job)
    lab.settle()
    lab.out(f"scontrol update job={job} NumNodes=1")
    lab.settle()
    lab.out(f"scontrol requeue {job}")
    time.sleep(6)
    lab.wait_done(job)
    lab.settle()
    found = alarms(answer("audit", "--sacct", "-j", job, "--store", tmp_path / "store", env=lab_env)["findings"])
    assert {finding["bug_id"] for finding in found} == {"requeue-reuses-resized-record"}
    held = "select state, corrected_s is null from ledger where tres = 'gres/gpu' order by run_id"
    assert queried(held, store=tmp_path / "store") == [("RESIZING", False), ("COMPLETED", True)]


def test_a_run_has_the_factor_with_which_it_started_though_no_audit_saw_that(lab, lab_env, tmp_path):
    def job_after(change, qos):
        lab.out(f"sacctmgr -i {change}")
        job = lab.submit("dear", f"sbatch -p cpu -q {qos}", "sleep 1")
        lab.wait_done(job)
        lab.settle()  # A record that is sent after its QOS is deleted has none.
        return job

    lab.out(["sacctmgr", "-i", "add", "qos", "retired", "UsageFactor=5", "Description=a|b, usage_factor=9, \nc"])
    factors = {
        job_after("modify user alice set qos+=retired", "retired"): 5,
        job_after("modify qos retired set Priority=1", "normal"): 1,
        job_after("modify qos where name=normal,retired set UsageFactor=0.5", "retired"): 0.5,
        job_after("delete qos retired", "normal"): 0.5,
        job_after("modify qos normal set UsageFactor=-1", "normal"): 1,
    }
    (tmp_path / "config").write_text('[[rate]]\nunit = "SU"\ncharge = "usage_factor"')
    database = f"mysql+pymysql://audit:audit@localhost/slurm_acct_db?unix_socket={lab.dir}/mysql.sock"
    bill = "bill", "--by", "job", "-j", ",".join(factors), "--config", tmp_path / "config"
    for source in ["--sacct"], ["--db", database]:
        for _ in range(2):
            run("audit", *source, "--store", tmp_path / source[0], env=lab_env)
        for records in source, ["--store", tmp_path / source[0]]:
            assert {row["job_id"]: row["amount"] for row in answer(*bill, *records, env=lab_env)} == factors


def test_a_job_that_is_requeued_to_another_partition_is_billed_by_that_ones_weights(lab, lab_env, tmp_path):
    job = lab.submit("moved", "sbatch -p gpu -w gpu01 --gres=gpu:1", "sleep $((SLURM_RESTART_COUNT ? 1 : 300))")
    lab.wait_step(job)
    lab.settle()
    lab.out(f"scontrol requeuehold {job}")
    time.sleep(6)
    lab.out(f"scontrol update job={job} Partition=a100 StartTime=now")
    lab.out(f"scontrol release {job}")
    lab.wait_done(job)
    lab.settle()
    found = alarms(answer("audit", "--sacct", "-j", job, "--store", tmp_path / "store", env=lab_env)["findings"])
    assert [finding["bug_id"] for finding in found] == ["requeue-keeps-billing"]
    billed = "select recorded_count, corrected_count from ledger where tres = 'billing' order by run_id"
    assert queried(billed, store=tmp_path / "store") == [(9, 9), (9, 1)]
