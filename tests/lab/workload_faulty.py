#!/usr/bin/env python3
"""workload-faulty DIR: make real Slurm record wrong accounting, in a fresh lab made from clusters/mixed.

Every fault comes from configuration or from an outage. The database is never edited by hand.
What was done to each job goes to DIR/seen/truth.tsv.
"""

import re
import shutil
import sys
import time

from labkit import Lab

lab = Lab(sys.argv[1])
CONF = lab.dir / "etc/slurm.conf"
HEALTHY = CONF.read_text()
NODES = (lab.dir / "etc/nodes").read_text().split()
STEP = "srun --overlap sleep 1"  # does not wait for a step whose end is held up by a restart
TRUTH = []


def job(name, fault, detail, options, body=STEP):
    job_id = lab.submit(name, f"sbatch {options}", body)
    TRUTH.append({"job_id": job_id, "name": name, "fault": fault, "detail": detail})
    return job_id


def gate(name):
    """A shell command that blocks until release(name)."""
    return f"sh -c 'until [ -e {lab.dir}/seen/gate-{name} ]; do sleep 0.5; done'"


def release(name):
    (lab.dir / "seen" / f"gate-{name}").touch()


def configure(**settings):
    """Restart the controller with the healthy configuration, except for `settings`."""
    lab.settle()
    text = HEALTHY
    for key, value in settings.items():
        text = re.sub(rf"^{key}=.*$", f"{key}={value}", text, flags=re.M)
    if not re.search(r"^AccountingStorageTRES=.*gres/gpu(,|$)", text, flags=re.M):
        text = text.replace(",GRES/gpu=8.0", "")  # a billing weight for an untracked TRES is fatal
    lab.daemon("stop", "slurmctld")
    CONF.write_text(text)
    lab.daemon("start", "slurmctld")
    lab.note("phases", unix_time=int(time.time()), event=f"controller restarted with {settings or 'slurm.conf'}")


def outage(during, lose_spool):
    """Stop slurmdbd while `during` runs. The controller spools its messages, and the spool may be lost."""
    lab.settle()
    lab.daemon("stop", "slurmdbd")
    lab.note("phases", unix_time=int(time.time()), event="slurmdbd stopped")
    during()
    if lose_spool:
        time.sleep(6)
        lab.daemon("stop", "slurmctld")
        (lab.dir / "state/dbd.messages").unlink()
        lab.daemon("start", "slurmdbd", "slurmctld")
    else:
        lab.daemon("start", "slurmdbd")
    lab.note("phases", unix_time=int(time.time()), event=f"slurmdbd started, spool {'lost' if lose_spool else 'kept'}")
    lab.settle()


def forgotten():
    lab.until("the controller to purge its jobs", lambda: not lab.out("squeue -ht all"))


def controls(suffix):
    lab.wait_done(
        *(
            job(f"control-{name}-{suffix}", "none", "healthy", options)
            for name, options in [
                ("a100", "-p a100 -N2 --gres=gpu:2"),
                ("v100", "--gres=gpu:v100:1"),
                ("mps", "-p a100 -N2 --gres=mps:51"),
                ("cpu", "-p cpu -n4"),
            ]
        )
    )


def tres_not_tracked():
    configure(AccountingStorageTRES="license/matlab")
    spanning = job(
        "tres-added-while-running",
        "tres-added-midway",
        "holds 2 a100; gres/gpu is tracked only from half-way through its first step",
        "-w gpu02 --gres=gpu:2",
        f"srun {gate('tres')}; {STEP}",
    )
    waiting = job(
        "tres-added-while-pending",
        "tres-added-midway",
        "asks for 1 a100; gres/gpu is tracked only from after its submission",
        f"-p a100 --gres=gpu:1 -d afterany:{spanning}",
    )
    lab.wait_done(
        job("gpu-untracked", "gpu-untracked", "held 4 a100; no gres is tracked", "-p a100 -N2 --gres=gpu:2"),
        job(
            "gpu-untracked-directive",
            "gpu-untracked",
            "held 1 v100, asked for in an #SBATCH line; no gres is tracked",
            "",
            f"#SBATCH --gres=gpu:v100:1\n{STEP}",
        ),
        job("control-cpu-no-gres-tracked", "none", "healthy", "-p cpu -n4"),
    )
    configure(AccountingStorageTRES="license/matlab,gres/gpu,gres/gpu:a100")
    release("tres")
    lab.wait_done(
        spanning,
        waiting,
        job("type-untracked", "type-untracked", "held 2 v100; gres/gpu:v100 is not tracked", "-w gpu03 --gres=gpu:2"),
        job(
            "type-untracked-typed-request",
            "type-untracked",
            "held 1 v100, asked for by type; gres/gpu:v100 is not tracked",
            "--gres=gpu:v100:1",
        ),
        job(
            "type-untracked-mixed",
            "type-untracked",
            "held 1 a100 and 1 v100; gres/gpu:v100 is not tracked",
            "-w gpu01,gpu03 -N2 --gres=gpu:1",
        ),
        job("mps-untracked", "mps-untracked", "held 102 mps; gres/mps is not tracked", "-p a100 -N2 --gres=mps:51"),
        job("shard-untracked", "shard-untracked", "held 2 shards; gres/shard is not tracked", "--gres=shard:2"),
        job("control-a100-tracked", "none", "healthy", "-p a100 --gres=gpu:1"),
    )
    configure(AccountingStorageTRES="license/matlab,gres/gpu:a100,gres/gpu:v100,gres/mps:a100")
    detail = "only typed entries are in AccountingStorageTRES"
    lab.wait_done(
        job("typed-only", "untyped-untracked", f"held 2 a100; {detail}", "-p a100 --gres=gpu:2"),
        job("typed-only-typed-request", "untyped-untracked", f"held 2 a100; {detail}", "--gres=gpu:a100:2"),
        job("typed-only-v100", "untyped-untracked", f"held 1 v100; {detail}", "-w gpu03 --gres=gpu:1"),
        job("typed-only-mps", "untyped-untracked", f"held 102 mps:a100; {detail}", "-p a100 -N2 --gres=mps:51"),
        job("typed-only-untyped-node", "gpu-untracked", f"held 1 GPU without a type; {detail}", "-p old --gres=gpu:1"),
    )
    configure(AccountingStorageEnforce="associations,limits,qos,nosteps")
    lab.wait_done(
        job(
            "nosteps",
            "steps-lost",
            "ran a batch step and step 0 under AccountingStorageEnforce=nosteps",
            "-p a100 --gres=gpu:1",
        )
    )
    configure()


def outage_with_spool_kept():
    detail = "healthy: slurmdbd was down, and the controller's spool was delivered later"
    ending = job("dbd-down-ends", "none", detail, "-p a100 --gres=gpu:1", f"srun {gate('kept')}")
    lab.wait_step(ending, 0)

    def during():
        release("kept")
        lab.wait_done(ending, job("dbd-down-whole-life", "none", detail, "-p a100 -N2 --gres=gpu:1"))

    outage(during, lose_spool=False)


def runaway_then_fixed():
    configure(MinJobAge=2)
    ending = job(
        "runaway-fixed",
        "runaway-fixed",
        "held 2 a100 for over 6 s; its end was lost, then sacctmgr's runaway fix closed it",
        "-p a100 --gres=gpu:2",
        f"srun {gate('fixed')}",
    )
    lab.wait_step(ending, 0)
    outage(lambda: (release("fixed"), forgotten()), lose_spool=True)
    lab.note("phases", unix_time=int(time.time()), event=lab.out("sacctmgr -iP show runawayjobs"))
    configure()


def state_wipe():
    running = job(
        "state-wiped-running",
        "state-wiped",
        "running on 2 a100 when the controller's state was wiped",
        "-p a100 --gres=gpu:2",
        "srun sleep 600",
    )
    job(
        "state-wiped-pending",
        "state-wiped",
        "pending when the controller's state was wiped",
        "-p a100 -N2 --gres=gpu:4",
    )
    lab.wait_step(running, 0)
    lab.settle()
    lab.daemon("stop", "slurmctld", *NODES)
    shutil.rmtree(lab.dir / "state")
    (lab.dir / "state").mkdir()
    for path in lab.dir.glob("spool/*/cred_state*"):
        path.unlink()
    (lab.dir / "seen/epoch").write_text("1")
    lab.note("phases", unix_time=int(time.time()), event="controller state wiped")
    lab.daemon("start", "slurmctld", *NODES)
    lab.wait_done(
        *(
            job(f"id-reused-{i}", "id-reused", "healthy in itself, but an earlier job has the same id", options)
            for i, options in enumerate(["-p cpu -n2", "--gres=gpu:v100:2", "-p old --gres=mps:49 -N2"], 1)
        )
    )
    configure(MinJobAge="3600\nFirstJobId=1000")


def spool_lost_jobs_remembered():
    """On a restart the controller sends again the end of each finished job that it still remembers."""
    ending = job(
        "end-lost-then-resent",
        "step-end-lost",
        "the job's end was lost and sent again, but its steps' ends were not",
        "-p a100 -N2 --gres=gpu:3",
        f"srun {gate('lost')}",
    )
    lab.wait_step(ending, 0)
    unstarted = job(
        "allocation-lost",
        "allocation-lost",
        "ran on 2 a100; its submission and end arrived, its start and steps did not",
        "-p a100 --gres=gpu:2",
    )
    step_end = job(
        "step-end-lost",
        "step-end-lost",
        "the end of step 0 was lost",
        "-p old --gres=gpu:1",
        f"srun {gate('lost')}; {gate('back')}; {STEP}",
    )
    step_gone = job(
        "step-lost",
        "steps-lost",
        "ran steps 0, 1 and 2; all of step 1 was lost",
        "-p old --gres=gpu:1",
        f"{STEP}; {gate('lost')}; {STEP}; {gate('back')}; {STEP}",
    )
    late = []

    def during():
        release("lost")
        late.append(
            job(
                "start-lost",
                "steps-lost",
                "started in the outage on 1 a100 and ran steps 0 and 1; the starts "
                "of the job and of its batch, extern and 0 steps were lost",
                "-w mig01 --gres=gpu:a100:1",
                f"srun {gate('back')}; {STEP}",
            )
        )
        lab.wait_done(
            ending,
            unstarted,
            job(
                "whole-life-in-outage",
                "steps-lost",
                "ran a batch step and step 0 on 1 GPU, wholly inside the outage",
                "--gres=gpu:1g.10gb:1",
            ),
        )
        lab.wait_step(step_gone, 1)
        lab.wait_step(late[0], 0)

    for started in step_end, step_gone:
        lab.wait_step(started, 0)
    outage(during, lose_spool=True)
    release("back")
    lab.wait_done(step_end, step_gone, *late)


def spool_lost_jobs_forgotten():
    configure(MinJobAge=2)
    ending = job(
        "runaway",
        "runaway",
        "held 6 a100 and finished, but its end was lost",
        "-p a100 -N2 --gres=gpu:3",
        f"srun {gate('runaway')}",
    )
    lab.wait_step(ending, 0)
    job(
        "runaway-pending",
        "runaway",
        "ran on 2 a100 and finished, but only its submission was recorded",
        "-p a100 --gres=gpu:2",
    )

    def during():
        release("runaway")
        job("job-lost", "job-lost", "ran on 1 GPU wholly inside the outage", "--gres=gpu:1g.10gb:1")
        forgotten()

    outage(during, lose_spool=True)
    configure()


def write_truth():
    recorded = lab.out("sacct -aDXnP -S now-1day -o JobName").split()
    runaways = lab.out("sacctmgr -P show runawayjobs", stdin="N\n")
    for row in TRUTH:
        if row["name"] not in recorded:  # some releases lose the whole job where others lose only its steps
            row["fault"] = "job-lost"
        lab.note(
            "truth",
            **row,
            in_accounting="yes" if row["name"] in recorded else "no",
            sacctmgr_runaway="yes" if f"|{row['name']}|" in runaways else "no",
        )


tres_not_tracked()
controls("before")
outage_with_spool_kept()
runaway_then_fixed()
state_wipe()
spool_lost_jobs_remembered()
spool_lost_jobs_forgotten()
controls("after")
lab.wait_step(
    job(
        "control-still-running",
        "none",
        "healthy: really running at capture time",
        "-A longrun -t60 -p a100 --gres=gpu:1",
        "srun sleep 3000",
    ),
    0,
)
lab.settle()
write_truth()
