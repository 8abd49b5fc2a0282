import pytest

from tests.support import FAULTY, HEALTHY, PAWSEY, alarms, audited, blamed, read_text, slurm_errors


def audited_with_scontrol(capture, form, write):
    saved = [write(what, read_text(capture / f"scontrol-{what}.txt.zst")) for what in ("jobs", "steps")]
    return audited(capture / f"sacct-{form}", scontrol=saved)


@pytest.mark.parametrize("form", ["all.psv.zst", "minimal.psv", "units-g.psv"])
@pytest.mark.parametrize("capture", HEALTHY + PAWSEY, ids=lambda capture: capture.name)
def test_the_controller_agrees_with_healthy_records(capture, form, write):
    result = audited_with_scontrol(capture, form, write)
    assert blamed(result["findings"]) <= slurm_errors(capture)
    assert blamed(f for f in result["findings"] if f["check_id"] == "controller-differs") >= slurm_errors(
        capture, "undercount"
    )
    assert next(check for check in result["checks"] if check["check_id"] == "controller-differs")["jobs_checked"] > 20


@pytest.mark.parametrize("capture", FAULTY, ids=lambda capture: capture.name)
def test_untracked_gres_share_one_cause(capture, write):
    found = alarms(audited_with_scontrol(capture, "all.psv.zst", write)["findings"])
    checks = {(f["job_name"], f["check_id"]) for f in found if "not tracked by AccountingStorageTRES" in f["cause"]}
    assert checks >= {(f"{name}-untracked", "gres-missing-from-record") for name in ("gpu", "mps", "shard")}
    assert ("gpu-untracked-directive", "controller-differs") in checks


def test_a_gres_that_the_config_tracks_is_not_called_untracked(write):
    capture = FAULTY[-1]
    saved = [write("jobs", read_text(capture / "scontrol-jobs.txt.zst")), capture / "scontrol-config.txt"]
    found = audited(capture / "sacct-text.psv", scontrol=saved, only="controller-differs")["findings"]
    causes = [f["cause"] for f in found if f["job_name"] == "gpu-untracked-directive"]
    assert causes
    assert not any("not tracked" in cause for cause in causes)
