import re
from datetime import datetime

import pytest

from tests.support import FAULTY, HEALTHY, PAWSEY, alarms, audited, blamed, queried, read_text, slurm_errors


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


def respelt(text, pattern):
    """As scontrol prints it under SLURM_TIME_FORMAT."""
    return re.sub(r"\d{4}-\d\d-\d\dT[\d:]{8}", lambda time: datetime.fromisoformat(time[0]).strftime(pattern), text)


@pytest.mark.parametrize(
    ("pattern", "options"),
    [("%d.%m.%Y %H:%M:%S", {}), ("%m/%d/%y-%H:%M:%S", {"time_format": "%m/%d/%y-%H:%M:%S"})],
)
def test_scontrol_in_the_sites_time_format_tells_as_much(write, tmp_path, pattern, options):
    jobs = "JobID|Submit|Start|AllocTRES\n" + "".join(
        f"{record}|2025-03-01T08:00:00|2025-03-01T08:00:00|cpu=1,gres/gpu=1,node=1\n" for record in ("7", "7.0")
    )
    shown = """Configuration data as of 2025-03-01T09:00:00
        ClusterName = lab
        StepId=7.0 StartTime=2025-03-01T08:00:00 TRES=cpu=1,gres/gpu=2,node=1"""
    files = write("jobs", respelt(jobs, pattern)), write("shown", respelt(shown, pattern))
    result = audited(files[0], scontrol=[files[1]], store=tmp_path / "store", **options)
    assert [(f["check_id"], f["step"]) for f in alarms(result["findings"])] == [("controller-differs", "0")]
    assert result["summary"]["notes"] == []
    (kept,) = (tmp_path / "store/inventory").iterdir()
    assert "2025-03-01T09:00:00" in kept.read_text()


@pytest.mark.parametrize(
    ("history", "flagged"), [("Restarts=0", {"7"}), ("Restarts=1", set()), ("ResizeTime=Ystday 09:00", set())]
)
def test_without_readable_times_the_controller_is_not_held_against_an_earlier_run(write, history, flagged):
    jobs = write("jobs", "JobID|Submit|AllocTRES\n7|2025-03-01T08:00:00|cpu=1,gres/gpu=2,node=1\n")
    shown = f"JobId=7 JobState=RUNNING {history} SubmitTime=Ystday 09:00 NodeList=a AllocTRES=cpu=1,gres/gpu=1,node=1"
    result = audited(jobs, scontrol=[write("shown", shown)])
    assert blamed(result["findings"]) == flagged
    (note,) = result["summary"]["notes"]
    assert "'Ystday 09:00'" in note


@pytest.mark.parametrize(
    ("later", "status"),
    [
        (("COMPLETED", "2025-03-01T09:00:00", "", ""), "known"),
        (("RUNNING", "Unknown", ",gres/gpu=3", "gpu:3(IDX:0-2)"), "resolved"),
    ],
)
def test_the_gpus_that_a_running_job_was_seen_to_hold_outlast_its_end(write, tmp_path, later, status):
    def audit(state, end, recorded, on_node):
        record = f"7|{state}|2025-03-01T08:00:00|2025-03-01T08:00:00|{end}|cpu=1,node=1{recorded}\n"
        shown = f"""JobId=7 JobName=a
   JobState={state} SubmitTime=2025-03-01T08:00:00 StartTime=2025-03-01T08:00:00
   AllocTRES=cpu=1,node=1{recorded}
     Nodes=g1 CPU_IDs=0 Mem=0 GRES={on_node}
"""
        file = write("jobs", "JobID|State|Submit|Start|End|AllocTRES\n" + record)
        audited(file, scontrol=[write("shown", shown)], store=store)

    store = tmp_path / "store"
    audit("RUNNING", "Unknown", "", "gpu:3(IDX:0-2)")
    audit(*later)
    assert queried("select status from findings where check_id = 'controller-differs'", store=store) == [(status,)]
    assert queried("select corrected_count from ledger where tres = 'gres/gpu'", store=store) == [(3,)]
