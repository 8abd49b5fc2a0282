import re
import shlex
from collections import Counter

from tests.report.pages import text_of
from tests.support import NEWEST, ROOT, audited, blamed, queried, refusal, run, slurm_errors
from tresaudit.tasks.demo.simulation import simulated_jobs


def test_the_demo_finds_slurms_errors_whatever_the_config_and_again(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    env = {"TRESAUDIT_CONFIG": str(write("broken.toml", "not toml")), "TZ": "Asia/Tokyo"}
    first, second = run("demo", env=env), run("demo", env=env)
    assert (first.returncode, first.stderr, second.returncode) == (0, "", 0)
    assert f"Report: {tmp_path / 'tresaudit-demo/report.html'}\n" in first.stdout
    assert "step 0 holds gres/gpu=2, but the job is recorded with 1" in " ".join(first.stdout.split())
    assert first.stdout.partition("Findings:")[0] == second.stdout.partition("Findings:")[0]
    findings = queried("select job_id, severity from findings", store=tmp_path / "tresaudit-demo")
    assert blamed([{"job_id": job, "severity": severity} for job, severity in findings]) == slurm_errors(NEWEST)

    suggested = [
        shlex.split(line)[1:] for line in first.stdout.partition("Try next:")[2].splitlines() if "--store" in line
    ]
    assert [(done.returncode, done.stderr) for done in (run(*words) for words in suggested)] == [(0, "")] * 3
    assert f"Simulated report: {tmp_path / 'tresaudit-demo/simulated/report.html'}\n" in first.stdout

    faults = Counter(job.fault for job in simulated_jobs())
    by_cause = "select cause_id, count(distinct job_id) from findings where status <> 'resolved' group by all"
    assert dict(queried(by_cause, store=tmp_path / "tresaudit-demo/simulated")) == {
        "untyped-gres-undercount": faults["undercount"],
        "het-job-not-billed": faults["heterogeneous"],
        "resize-overwrites-allocation": faults["resize"],
        "records-lost": faults["lost start"],
        "runaway": faults["runaway"],
    }
    page = (tmp_path / "tresaudit-demo/simulated/report.html").read_text()
    assert "This is a simulated month" in text_of(page, "verdict")
    (announced,) = re.findall(r"([\d,]+)\s+made-up", first.stdout)
    assert f"of {announced} " in text_of(page, "flagged")
    assert all(f'id="{part}"' in page for part in ("largest-corrections", "bill", "by-capacity"))
    assert f"Corrected hours {true_gpu_hours():,.0f} " in text_of(page, "corrected")


def true_gpu_hours():
    def held(job):
        share = 0.875 if job.fault == "resize" else 1  # Half the nodes for the last quarter.
        return share * job.slot.quarters * len(job.slot.nodes) * (job.end - job.start) / 3600

    return sum(held(job) for job in simulated_jobs() if job.slot.partition != "cpu")


def test_the_demo_keeps_out_of_a_real_store(tmp_path):
    audited(NEWEST / "sacct-wide.psv", store=tmp_path / "store")
    before = (tmp_path / "store/store.json").read_bytes()
    assert "other records" in refusal("demo", "--store", tmp_path / "store")
    assert (tmp_path / "store/store.json").read_bytes() == before


def test_the_demos_files_are_the_captures_own():
    bundled = {path.name: path.read_bytes() for path in (ROOT / "reports/demo").iterdir()}
    assert bundled.pop("sacct.txt.zst") == (NEWEST / "sacct-raw.txt.zst").read_bytes()
    assert bundled == {name: (NEWEST / name).read_bytes() for name in bundled}
