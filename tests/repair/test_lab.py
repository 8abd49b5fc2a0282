"""The printed script on real Slurm."""

import time

from tests.repair.kit import printed
from tests.support import alarms, answer, queried

SHRINK = """srun sleep 4
scontrol update JobId=$SLURM_JOB_ID NumNodes=1
. ./slurm_job_${SLURM_JOB_ID}_resize.sh
srun -N1 -n1 sleep 2"""
RELEASE = "Configuration data as of 2025-02-01T00:00:00\nClusterName = lab\nSLURM_VERSION = 25.11.0\n"


def test_after_the_repair_of_a_resize_sreport_equals_the_ledger(lab, lab_env, tmp_path):
    store = tmp_path / "store"
    job = lab.submit("resize", "sbatch -p a100 -N2 --gres=gpu:2", SHRINK)
    lab.wait_done(job)
    lab.settle()
    # Slurm rolls up only hours that have ended, so all that the lab has recorded moves into the past.
    first = int(time.time()) // 86400 * 86400 - 41 * 86400
    shift = int(time.time()) - first - 86400 - 600
    client = ["--no-defaults", "-S", str(lab.dir / "mysql.sock"), "slurm_acct_db"]
    times = {"job": "submit eligible start end", "step": "start end", "event": "start end"}
    for table, names in times.items():
        moved = ", ".join(f"time_{name} = if(time_{name}, time_{name} - {shift}, 0)" for name in names.split())
        lab.out(["mariadb", *client, "-e", f"update lab_{table}_table set {moved}"])
    lab.out(f"sacctmgr -i rollup uts{first}")
    lab.wait_done(lab.submit("recent", "sbatch -p cpu", "true"))  # It moves the nightly window past the resized job.
    lab.settle()

    def sreport():
        """From the monthly table, and from the hourly one."""
        month = time.strftime("%Y-%m-01", time.gmtime(first + 86400))
        periods = (month, time.strftime("%Y-%m-01")), (f"uts{first + 3600}", f"uts{first + 2 * 86400 + 3600}")
        report = "sreport -nP -t seconds -T cpu,gres/gpu cluster AccountUtilizationByUser format=Login,TRESName,Used"
        lines = {lab.out(f"{report} start={start} end={end}") for start, end in periods}
        (rows,) = ([line.split("|") for line in text.splitlines()] for text in lines)
        return sorted((tres, int(used)) for login, tres, used in rows if login)

    def ledger(side):
        total = f"select tres, sum({side}_count * {side}_s) from ledger where tres in ('cpu', 'gres/gpu') group by 1"
        return sorted(queried(total, store=store, jobs=job))

    def audit(*period):
        findings = answer("audit", "--sacct", "--store", store, *period, env=lab_env)["findings"]
        return {f["bug_id"] for f in alarms(findings) if f["job_id"]}

    assert audit("-S", f"uts{first}") == {"resize-repeats-start"}
    recorded, corrected = ledger("recorded"), ledger("corrected")
    assert sreport() == recorded != corrected

    assert "Changed 1 of 1" in lab.out(["sh", "-s", "--", *client], stdin=printed("--store", store))
    assert sreport() == corrected
    assert audit() == set()
    assert ledger("recorded") == corrected

    lab.out(["sh", "-s", "--", *client], stdin=printed("--store", store, "--undo"))
    assert sreport() == recorded


def test_sacctmgr_is_run_only_while_sacct_shows_the_old_values(lab, write):
    """22.05 cannot set TRES, so its refusal shows that the guard has let the command through."""
    job = lab.submit("plain", "sbatch -p a100 --gres=gpu:1 --mem=500M", "true")
    lab.wait_done(job)
    lab.settle()
    export = lab.out(f"sacct -j {job} -P --noconvert -o JobID,Cluster,State,Submit,Start,End,AllocTRES") + "\n"
    config = write("config", f'[[adjust]]\njob = "{job}"\ntres = "mem"\ncount = 900\nreason = "Seen"')

    def outcome(text):
        script = printed("--from", write("jobs", text), "--config", config, "--scontrol", write("release", RELEASE))
        done = lab.run(["sh", "-s"], stdin=script)
        return done.stdout + done.stderr

    assert "Unknown option: TRES=" in outcome(export)
    assert f"Could not set mem=900 for job {job}." in outcome(export)
    assert outcome(export.replace("mem=500M", "mem=600M")).startswith(f"Skipped job {job}:")
    assert outcome(export.replace(time.strftime("|%Y-"), "|2021-")).startswith(f"Skipped job {job}:")
