#!/usr/bin/env python3
"""workload DIR: the healthy workload, for a fresh lab made from clusters/mixed.

Nothing here is an accounting fault. It leaves a few jobs running and pending, ready for `capture`.
"""

import itertools
import sys
import time
from functools import partial

from labkit import Lab, parallel

lab = Lab(sys.argv[1])
STEP = "srun sleep 1"
NO_STEP = "sleep 1"

# name, command, batch script or None, and optionally the environment
SIMPLE = [
    # MPS. The a100 nodes have typed MPS, the old nodes untyped.
    ("mps49-batch-typed-node", "sbatch -p a100 --gres=mps:49 -N2 -t1", NO_STEP),
    ("mps51-step-typed-node", "sbatch -p a100 --gres=mps:51 -N2 -t1", STEP),
    ("mps49-batch-untyped-node", "sbatch -p old --gres=mps:49 -N2 -t1", NO_STEP),
    ("mps51-step-untyped-node", "sbatch -p old --gres=mps:51 -N2 -t1", STEP),
    ("mps49-batch-typed-request", "sbatch -p a100 --gres=mps:a100:49 -N2 -t1", NO_STEP),
    ("mps51-step-typed-request", "sbatch -p a100 --gres=mps:a100:51 -N2 -t1", STEP),
    ("mps49-gres-given-twice", "sbatch -p a100 --gres=craynetwork:0 --gres=mps:49 -N2 -t1", NO_STEP),
    ("mps-typed-and-untyped-nodes", "sbatch -p all -w gpu01,old1 --gres=mps:30 -N2", STEP),
    ("mps-step-subset", "sbatch -p a100 --gres=mps:60 -N1", "srun --gres=mps:20 sleep 1"),
    # GPU options
    (
        "gpu-all-options",
        "sbatch -p a100 --cpus-per-gpu=1 --gpu-bind=closest --gpu-freq=medium --gpus=8 "
        "--gpus-per-node=4 --gpus-per-task=2 --mem-per-gpu=256 --nodes=2 --ntasks=4 -t1 --wrap true",
        None,
    ),
    (
        "gpu-all-options-1",
        "sbatch -p a100 --cpus-per-gpu=1 --gpu-bind=closest --gpu-freq=medium --gpus=1 "
        "--gpus-per-node=1 --gpus-per-task=1 --mem-per-gpu=1 --nodes=1 --ntasks=1 -t1 --wrap true",
        None,
    ),
    (
        "gpus-per-socket",
        "sbatch -p a100 --cpus-per-gpu=1 --gpus-per-socket=1 --sockets-per-node=1 --nodes=2 --ntasks=4 -t1 --wrap true",
        None,
    ),
    ("gpus-per-socket-2", "sbatch -p a100 --gpus-per-socket=1 --sockets-per-node=2 -N1 -n2", STEP),
    ("gpus", "sbatch -p a100 --gpus=2", STEP),
    ("gpus-typed", "sbatch --gpus=v100:2", STEP),
    ("gpus-per-node", "sbatch -p a100 --gpus-per-node=2 -N2", STEP),
    ("gpus-per-node-no-N", "sbatch -p a100 --gpus-per-node=1 -n20", STEP),
    ("gpus-per-task", "sbatch -p a100 --gpus-per-task=1 -n3", STEP),
    ("gpus-per-task-2-nodes", "sbatch -p a100 --gpus-per-task=2 -n3 -N2", STEP),
    ("cpus-per-gpu", "sbatch -p a100 --gpus=2 --cpus-per-gpu=3", STEP),
    ("mem-per-gpu", "sbatch -p a100 --gpus=2 --mem-per-gpu=10G", STEP),
    ("gpu-bind", "sbatch -p a100 --gpus=2 -n2 --gpu-bind=map_gpu:0,1", STEP),
    ("gpu-freq", "sbatch -p a100 --gpus=1 --gpu-freq=medium", STEP),
    ("partition-gpu-defaults", "sbatch -p defaults --gres=gpu:2", STEP),
    ("gres-no-count", "sbatch -p a100 --gres=gpu", STEP),
    ("gres-type-no-count", "sbatch --gres=gpu:v100", STEP),
    ("gres-zero", "sbatch -p a100 --gres=gpu:0", STEP),
    ("gres-untyped-node", "sbatch -p old --gres=gpu:2 -N2", STEP),
    ("gres-from-env", "sbatch -p a100", STEP, {"SBATCH_GRES": "gpu:3"}),
    ("tres-per-task", "sbatch -p a100 --tres-per-task=gres/gpu=1 -n2", STEP),
    ("gpus-uneven", "sbatch -p a100 --gpus=3 -N2", STEP),
    ("gpus-uneven-5", "sbatch -p a100 --gpus=5", STEP),
    ("gpus-and-gpus-per-node", "sbatch -p a100 --gpus=4 --gpus-per-node=2", STEP),
    ("mixed-types-nodes", "sbatch -w gpu02,gpu03 -N2 --gres=gpu:2", STEP),
    ("mixed-types-request", "sbatch --gres=gpu:a100:1,gpu:1g.10gb:2", STEP),
    ("mixed-types-one-node", "sbatch -w mig01 --gres=gpu:7", "srun sleep 1; srun --gres=gpu:1g.10gb:1 true; true"),
    ("mixed-types-gpus", "sbatch --gpus=a100:1,1g.10gb:2", STEP),
    ("mixed-typed-and-untyped-nodes", "sbatch -p all -w gpu01,old1 -N2 --gres=gpu:1", STEP),
    ("mig", "sbatch --gres=gpu:a100_3g.20gb:1", STEP),
    ("mig-digit-first", "sbatch --gpus=1g.10gb:2", STEP),
    ("shard", "sbatch --gres=shard:3", STEP),
    ("shard-typed", "sbatch --gres=shard:v100:2", STEP),
    ("shard-step-subset", "sbatch --gres=shard:4", "srun --gres=shard:1 sleep 1"),
    ("tmp", "sbatch --gres=tmp:100G", STEP),
    ("tmp-and-gpu", "sbatch --gres=gpu:1,tmp:1500M -N2", STEP),
    # --ntasks-per-gpu
    ("ntpg-srun-gpus", "srun -p a100 -N1 --gpus=2 --ntasks-per-gpu=2 -t1 sleep 1", None),
    ("ntpg-srun-gpus-per-node", "srun -p a100 -N1 --gpus-per-node=2 --ntasks-per-gpu=2 -t1 sleep 1", None),
    ("ntpg-srun-gres", "srun -p a100 -N1 --gres=gpu:2 --ntasks-per-gpu=2 -t1 sleep 1", None),
    ("ntpg-srun-n4", "srun -p a100 -N1 -n4 --ntasks-per-gpu=2 -t1 sleep 1", None),
    ("ntpg-srun-env-gpus", "srun -p a100 -N1 --gpus=2 -t1 sleep 1", None, {"SLURM_NTASKS_PER_GPU": "2"}),
    ("ntpg-srun-env-n4", "srun -p a100 -N1 -n4 -t1 sleep 1", None, {"SLURM_NTASKS_PER_GPU": "2"}),
    ("ntpt-srun-n4", "srun -p a100 -N1 -n4 --ntasks-per-tres=2 -t1 sleep 1", None),
    ("ntpt-srun-gpus", "srun -p a100 -N1 --gpus=2 --ntasks-per-tres=2 -t1 sleep 1", None),
    ("ntpt-srun-env-n4", "srun -p a100 -N1 -n4 -t1 sleep 1", None, {"SLURM_NTASKS_PER_TRES": "2"}),
    ("ntpt-srun-env-gpus", "srun -p a100 -N1 --gpus=2 -t1 sleep 1", None, {"SLURM_NTASKS_PER_TRES": "2"}),
    ("ntpg-sbatch-N2", "sbatch -p a100 -N2 --ntasks-per-gpu=2 --gres=gpu:1 -t1", STEP),
    ("ntpg-sbatch-N1", "sbatch -p a100 -N1 --ntasks-per-gpu=2 --gres=gpu:2 -t1", STEP),
    ("ntpt-sbatch-N2", "sbatch -p a100 -N2 --ntasks-per-tres=2 --gres=gpu:1 -t1", STEP),
    ("ntpt-sbatch-N1", "sbatch -p a100 -N1 --ntasks-per-tres=2 --gres=gpu:2 -t1", STEP),
    ("ntpg-sbatch-n4", "sbatch -p a100 -N1 -n4 --ntasks-per-gpu=2 -t1", STEP),
    ("ntpg-sbatch-step-n1", "sbatch -p a100 -N1 --ntasks-per-gpu=2 --gres=gpu:2", "srun -n2 --gres=gpu:1 sleep 1"),
    ("ntpg-sbatch-exclusive", "sbatch -p a100 -N1 --ntasks-per-gpu=2 --gres=gpu:2 --exclusive", STEP),
    # Allocations that differ from the request
    ("exclusive-cpu", "sbatch -p cpu -w cpu001 --exclusive -n1", STEP),
    ("exclusive-gpu", "sbatch -p gpu -w gpu02 --exclusive --gres=gpu:1", STEP),
    ("exclusive-no-gres", "sbatch -w mig01 --exclusive", STEP),
    ("exclusive-shard-node", "sbatch -w gpu03 --exclusive --gres=gpu:1", STEP),
    ("exclusive-typed-on-mixed-node", "sbatch -w mig01 --exclusive --gres=gpu:1g.10gb:1", STEP),
    ("whole-core", "sbatch -p cpu -n1", STEP),
    ("whole-core-c3", "sbatch -p cpu -n1 -c3 --mem=3G", STEP),
    ("one-thread-per-core", "sbatch -p cpu -n4 --threads-per-core=1 --mem-per-cpu=2G", STEP),
    ("hint-nomultithread", "sbatch -p cpu -n2 --hint=nomultithread", STEP),
    ("overcommit", "sbatch -p cpu -N1 -n8 --overcommit", STEP),
    ("mem-zero", "sbatch -p cpu -w cpu002 --mem=0", STEP),
    ("mem-zero-small-node", "sbatch -p all -w old1 --mem=0", STEP),
    ("mem-zero-unlike-nodes", "sbatch -w gpu01,gpu03 -N2 --mem=0", STEP),
    ("mem-per-cpu", "sbatch -p cpu -n3 --mem-per-cpu=1500M", STEP),
    ("mem-odd", "sbatch -p cpu --mem=12345M", STEP),
    ("mem-fraction", "sbatch -p cpu --mem=10752M", STEP),
    ("node-range-gpu", "sbatch -p a100 -N1-2 --gres=gpu:1", STEP),
    ("tasks-spill-nodes", "sbatch -p a100 -n20 --gres=gpu:1 --mem=4G", STEP),
    ("ntasks-per-node", "sbatch -p cpu -N2 --ntasks-per-node=3", STEP),
    ("multi-partition", "sbatch -p gpu,a100 --gpus=1", STEP),
    ("multi-partition-second", "sbatch -p gpu,all -w old2 --gpus=1", STEP),
    ("licence", "sbatch -p cpu -L matlab:2", STEP),
    ("licence-untracked", "sbatch -p cpu -L ansys:1,matlab:1", STEP),
    ("directives-only", "sbatch", "#SBATCH -p a100\n#SBATCH -N2 --gres=gpu:a100:2\n#SBATCH --mem=8G\n" + STEP),
    ("directives-overridden", "sbatch --gres=gpu:1", "#SBATCH -p a100 --gres=gpu:4\n" + STEP),
    ("directives-exclusive", "sbatch --gres=gpu:1", "#SBATCH -p a100 --exclusive\n" + STEP),
    # Steps
    ("step-subset", "sbatch -p a100 -N2 -n4 --gres=gpu:2", "srun -N1 -n1 --gres=gpu:1 --exact sleep 1"),
    ("step-sequence", "sbatch -p a100 -n2 --gpus=2", "for i in 1 2 3; do srun sleep 1; done"),
    ("step-overlap", "sbatch -p a100 -N1 -n2 --gres=gpu:2", "for i in 1 2 3; do srun --overlap sleep 3 & done; wait"),
    (
        "step-concurrent",
        "sbatch -p a100 -N1 -n4 --gres=gpu:4",
        "for i in 1 2 3 4; do srun -n1 --exact --gres=gpu:1 sleep 3 & done; wait",
    ),
    ("step-gres-none", "sbatch -p a100 --gres=gpu:2", "srun --gres=none sleep 1"),
    ("step-gpus-per-task", "sbatch -p a100 -N2 -n4 --gpus=4", "srun -n2 --gpus-per-task=1 sleep 1"),
    ("step-mem-zero", "sbatch -p cpu -n2 --mem=4G", "srun --mem=0 sleep 1; srun -n1 --mem=1G sleep 1"),
    ("step-overcommit", "sbatch -p a100 -n2", "srun -n6 --overcommit sleep 1"),
    ("step-failed", "sbatch -p a100 --gpus=1", "srun false; srun sleep 1"),
    ("step-refused", "sbatch -p a100 --gres=gpu:1", "srun --gres=gpu:3 true; srun sleep 1"),
    ("step-outlives-script", "sbatch -p a100 --gres=gpu:1", "srun sleep 60 & sleep 3"),
    ("bare-srun", "srun -p a100 -N2 --gres=gpu:1 sleep 1", None),
    ("salloc-command", "salloc -p a100 --gpus=2 -n2 srun sleep 1", None),
    (
        "salloc-no-step",
        "salloc -p a100 --gpus=1",
        f"scontrol -dd show job $SLURM_JOB_ID >{lab.dir}/seen/0.$SLURM_JOB_ID.0.none.job; sleep 1",
    ),
    ("failed", "sbatch -p a100 --gpus=1", "sleep 1; exit 3"),
    ("instant", "sbatch -p a100 --gpus=1 --wrap true", None),
    ("array", "sbatch -p a100 --array=0-3 --gpus=1", STEP),
    ("array-stride-throttle", "sbatch -p cpu --array=1-7:3%1", NO_STEP),
    (
        "het",
        "sbatch -p a100 -N1 --gres=gpu:2 : -J het -p cpu -N1 -n2",
        "srun --het-group=0 sleep 1; srun --het-group=1 sleep 1; srun --het-group=0,1 sleep 1",
    ),
    ("het-srun", "srun -p a100 --gpus=1 sleep 1 : -p cpu -n2 sleep 1", None),
    (
        "het-step",
        "sbatch -p a100 -N2 -n2 --gres=gpu:2",
        "srun -N1 -n1 --gres=gpu:1 sleep 1 : -N1 -n1 --gres=gpu:2 sleep 1",
    ),
]

# Option pairs that Slurm's own test suite expects to be refused.
INVALID = [
    ("gpus-per-task", "--ntasks-per-gpu=2 --gpus-per-task=2"),
    ("gpus-per-socket", "--ntasks-per-gpu=2 --gpus-per-socket=2 --sockets-per-node=1"),
    ("ntasks-per-node", "--ntasks-per-gpu=2 --ntasks-per-node=2"),
    ("ntasks-per-tres", "--ntasks-per-gpu=2 --ntasks-per-tres=2"),
    ("ntasks-per-tres-differs", "--ntasks-per-gpu=2 --ntasks-per-tres=3"),
]


def invalid():
    for name, options in INVALID:
        # Once as the test suite has it, and once with a GPU request so that only the pair can be at fault.
        for suffix, extra in ("", ""), ("-with-gpus", "--gpus=2"):
            lab.submit(f"invalid-sbatch-{name}{suffix}", f"sbatch -p a100 {options} {extra} -t1 --wrap 'srun true'")
            lab.submit(f"invalid-srun-{name}{suffix}", f"srun -p a100 {options} {extra} -t1 true")
    for option, variable in ("gpu", "TRES"), ("tres", "GPU"):
        for suffix, extra in ("", ""), ("-with-gpus", "--gpus=2"):
            lab.submit(
                f"invalid-srun-env-{variable.lower()}{suffix}",
                f"srun -p a100 --ntasks-per-{option}=2 {extra} -t1 true",
                env={f"SLURM_NTASKS_PER_{variable}": "2"},
            )
    lab.submit("invalid-gpu-and-mps", "sbatch -p a100 --gres=gpu:1,mps:50 --wrap true")
    lab.submit("invalid-sbatch-too-many-gpus", "sbatch -p a100 --gres=gpu:9 --wrap true")
    lab.submit("invalid-srun-too-many-gpus", "srun -p a100 --gres=gpu:9 true")


def awkward_text():
    texts = {
        "pipe": "a|b|c",
        "newline": "line1\nline2",
        "quotes": 'it\'s "quoted" \\ back',
        "unicode": "größe-実験-🚀",
        "html": "<script>alert(1)</script>",
        "formula": "=cmd|' /C calc'!A0",
    }
    for key, text in texts.items():
        workdir = lab.dir / "home/bob" / text.replace("/", "_")
        lab.out(["mkdir", workdir], user="bob")
        lab.submit(
            f"text-{key}",
            [
                "sbatch",
                "-p",
                "a100",
                "--gpus=1",
                "-o",
                "/dev/null",
                f"--comment={text}",
                "--wrap",
                'srun -J "$SLURM_JOB_NAME" sleep 1',
            ],
            job_name=text,
            user="bob",
            cwd=workdir,
        )
    lab.submit("text-wrap", ["sbatch", "-p", "cpu", "--wrap", "echo --gres=gpu:8 | cat\nsleep 1"], user="bob")
    lab.submit("text-script-args", f"sbatch -p cpu {lab.script('args', NO_STEP)} --gpus=4 -N 3", user="bob")


def requeue():
    job = lab.submit("requeue", "sbatch -w gpu01 --gres=gpu:1", "srun sleep $((SLURM_RESTART_COUNT ? 1 : 300))")
    lab.wait_step(job, 0)
    time.sleep(7)
    lab.out(f"scontrol requeue {job}")


def node_failure():
    body = "srun sleep $((SLURM_RESTART_COUNT ? 1 : 300))"
    jobs = [
        lab.submit("node-fail", "sbatch -p old -w old2 --gres=gpu:1 --no-requeue", body),
        lab.submit("node-fail-requeued", "sbatch -p old -w old2 --gres=gpu:1", body),
    ]
    for job in jobs:
        lab.wait_step(job, 0)
    time.sleep(7)
    lab.out("scontrol update NodeName=old2 State=DOWN Reason=lab")
    time.sleep(3)
    lab.out("scontrol update NodeName=old2 State=RESUME")
    lab.wait_done(*jobs)
    job = lab.submit("node-fail-no-kill", "sbatch -p old -N2 --gres=gpu:1 --no-kill", "sleep 14")
    lab.wait_step(job)
    time.sleep(7)
    lab.out("scontrol update NodeName=old2 State=DOWN Reason=lab")
    lab.wait_done(job)
    lab.out("scontrol update NodeName=old2 State=RESUME")


def preemption():
    body = "srun sleep $((SLURM_RESTART_COUNT ? 1 : 300))"
    for name, extra in ("preempted-requeued", ""), ("preempted", "--no-requeue"):
        lab.wait_step(lab.submit(name, f"sbatch -q scavenger --gres=gpu:v100:1 {extra}", body, user="bob"), 0)
    time.sleep(7)
    lab.submit("preemptor", "sbatch -q urgent --gres=gpu:v100:2", STEP, user="carol")


def suspend():
    job = lab.submit("suspend-resume", "sbatch -w mig01 --gres=gpu:a100:1", "srun sleep 20")
    lab.wait_step(job, 0)
    time.sleep(7)
    lab.out(f"scontrol suspend {job}")
    time.sleep(5)
    lab.out(f"scontrol resume {job}")


def resize():
    lab.submit(
        "resize",
        "sbatch -p a100 -N2 --gres=gpu:2",
        """srun sleep 7
scontrol update JobId=$SLURM_JOB_ID NumNodes=1
. ./slurm_job_${SLURM_JOB_ID}_resize.sh
srun -N1 -n1 sleep 3""",
    )


def cancellations():
    pending = lab.submit("cancelled-pending", "sbatch -p a100 -N2 --gres=gpu:4 --exclusive -L ansys:4", STEP)
    held = lab.submit("cancelled-held", "sbatch -H --gpus=1", STEP)
    updated = lab.submit("updated-while-pending", "sbatch -H -p a100 --gres=gpu:2", STEP)
    running = lab.submit("cancelled-running", "sbatch -w mig01 --gres=gpu:1g.10gb:1", "srun sleep 300")
    array = lab.submit("array-cancelled", "sbatch -w mig01 --array=0-9%2 --gres=gpu:1g.10gb:1", "sleep 300")
    lab.wait_step(running, 0)
    time.sleep(8)
    lab.out(f"scontrol update JobId={updated} Gres=gpu:1")
    lab.out(f"scontrol release {updated}")
    lab.out(f"scancel {array}_5", user="alice")
    lab.out(f"scancel {pending} {held} {running} {array}", user="alice")
    lab.submit("deadline", "sbatch -p cpu -L ansys:4 -t1 --deadline=now+65", STEP)
    lab.submit("srun-immediate-refused", "srun -p cpu -L ansys:4 --immediate=2 true")


def reservation():
    lab.out("scontrol create reservation ReservationName=course Users=dave Nodes=cpu001 StartTime=now Duration=10")
    lab.wait_done(lab.submit("reservation", "sbatch -p cpu --reservation=course -n4", "srun sleep 3", user="dave"))
    lab.out("scontrol delete ReservationName=course")


def unfinished():
    """These use the account `longrun`, so that the usage of every other account is final."""
    sbatch = "sbatch -A longrun -t60"
    running = lab.submit("still-running", f"{sbatch} -p a100 -N2 --gres=gpu:3", "srun sleep 1; srun sleep 3000")
    paused = lab.submit("still-suspended", f"{sbatch} --gres=gpu:v100:1", "srun sleep 3000")
    lab.wait_step(running, 1)
    lab.wait_step(paused, 0)
    lab.submit("still-pending", f"{sbatch} -p a100 -N2 --gres=gpu:a100:4", STEP)
    lab.submit("still-pending-multi-partition", f"{sbatch} -p gpu,a100 --gres=gpu:a100:4", STEP)
    lab.submit("still-held", f"{sbatch} -H --gpus=1", STEP)
    lab.submit("still-dependent", f"{sbatch} -d afterok:{running} --gpus=1", STEP)
    lab.submit("still-begin-later", f"{sbatch} --begin=now+1day --gpus=1", STEP)
    lab.submit("array-still-pending", f"{sbatch} -p old --array=1-20%2 --gres=gpu:1", "sleep 3000")
    lab.submit("array-sparse-pending", f"{sbatch} -p a100 --array=1,3,5-9,100 --gres=gpu:4", STEP)
    lab.settle()
    lab.out(f"scontrol suspend {paused}")


def main():
    users = itertools.cycle(["alice", "bob", "carol"])
    parallel(
        [invalid, awkward_text, partial(lab.submit, "salloc-interactive", "salloc -p a100 --gpus=2", stdin=STEP)]
        + [partial(lab.submit, *row[:3], user=next(users), env=(*row, None)[3]) for row in SIMPLE]
    )
    lab.wait_empty()
    lab.wait_done(lab.submit("node-range", "sbatch -p cpu -N1-3", STEP))  # idle, so that it gets all three
    blocker = lab.submit("socket-blocker", "sbatch -p a100 -w gpu01 --gres=gpu:3", "sleep 8")
    lab.wait_step(blocker)
    lab.wait_done(
        blocker,
        lab.submit(
            "gpus-per-socket-busy-node",
            "sbatch -p a100 -w gpu01 --gpus-per-socket=1 --sockets-per-node=2 -N1 -n2",
            STEP,
        ),
    )
    # The job that times out holds a licence for a minute, which keeps the jobs that need all four pending.
    lab.wait_step(
        lab.submit("timeout", "sbatch -w mig01 --gres=gpu:a100_3g.20gb:1 -L ansys:1 -t1", "srun sleep 300"), 0
    )
    parallel([requeue, node_failure, preemption, suspend, resize, cancellations, reservation], workers=7)
    lab.wait_empty()
    unfinished()
    lab.settle()


main()
