"""Real Slurm as the oracle for billing, and a store that follows its reconfiguration."""

import pytest

from tests.support import alarms, audited

WEIGHTS = "CPU=1.5,Mem=0.29G,Node=2,GRES/gpu=8,GRES/gpu:a100=3,GRES/mps=0.07,License/matlab=5"
REQUESTS = ["--gres=gpu:2 -L matlab:2", "-N2 -c8 --gres=gpu:1", "--gres=mps:100 --mem=100G", "-p gpu -w gpu03 -G1"]


@pytest.fixture
def audit(lab_env, monkeypatch, tmp_path):
    for name, value in lab_env.items():
        monkeypatch.setenv(name, value)
    return lambda: audited(sacct=True, store=tmp_path / "store")


def run_jobs(lab):
    for number, request in enumerate(REQUESTS):
        assert lab.submit(f"job{number}", f"sbatch -p a100 {request}", "true")
    lab.wait_empty()
    lab.settle()


def test_billing_is_recomputed_as_slurm_computes_it_before_and_after_a_change(lab, audit, tmp_path):
    run_jobs(lab)
    assert alarms(audit()["findings"]) == []

    config = lab.dir / "etc/slurm.conf"
    text = config.read_text().replace("PartitionName=a100 ", f'PartitionName=a100 TRESBillingWeights="{WEIGHTS}" ')
    for flags in "", "PriorityFlags=MAX_TRES\n":
        config.write_text(text + flags)
        lab.daemon("stop", "slurmctld")
        lab.daemon("start", "slurmctld")
        lab.until("the controller", lambda: lab.run("sinfo").returncode == 0)
        audit()
        run_jobs(lab)
        result = audit()
        assert alarms(result["findings"]) == []
    (billing,) = (check for check in result["checks"] if check["check_id"] == "billing-differs-from-weights")
    assert billing["jobs_checked"] == 3 * len(REQUESTS)
    assert len(list(tmp_path.glob("store/inventory/*"))) == 3

    # Without the store, only today's weights are known, and they do not fit the earlier jobs.
    unstored = alarms(audited(sacct=True)["findings"])
    assert {(f["check_id"], f["severity"]) for f in unstored} == {("billing-differs-from-weights", "warning")}
    assert {int(finding["job_id"]) for finding in unstored} == set(range(1, 2 * len(REQUESTS) + 1))
