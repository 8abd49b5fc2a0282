#!/usr/bin/env python3
"""workload-pawsey DIR: submit each command line twice, through a site's cli_filter and around it.

Needs a fresh lab made from clusters/pawsey, with Pawsey's filter (not included) at DIR/etc/cli_filter.lua.
The filter needs a Slurm built against Lua 5.3 or later. The power cases also need a SPANK plugin that
accepts --gpu-srange and --gpu-power-cap.
"""

import sys

from labkit import Lab

lab = Lab(sys.argv[1])
BYPASS = lab.dir / "etc/slurm-no-filter.conf"
BYPASS.write_text((lab.dir / "etc/slurm.conf").read_text().replace("CliFilterPlugins=lua\n", ""))
STEP = "srun sleep 1"

# name, the rule that the command line breaks (if any), command, and optionally the script
CASES = [
    ("gpu-1", "", "sbatch -p gpu -N1 --gres=gpu:1"),
    ("gpu-3", "", "sbatch -p gpu -N1 --gpus-per-node=3"),
    ("gpu-2-nodes", "", "sbatch -p gpu -N2 --gres=gpu:2"),
    ("gpu-total", "", "sbatch -p gpu --gpus=3 -N2"),
    ("gpu-per-task", "", "sbatch -p gpu -n2 --gpus-per-task=1"),
    ("gpu-dev", "", "sbatch -p gpu-dev --gres=gpu:2"),
    ("gpu-two-threads", "", "sbatch -p gpu --gres=gpu:1 --threads-per-core=2"),
    ("gpu-exclusive", "", "sbatch -p gpu -N1 --exclusive"),
    ("gpu-exclusive-asks-1", "", "sbatch -p gpu -N2 --exclusive --gres=gpu:1"),
    ("gpu-exclusive-tmp", "", "sbatch -p gpu --exclusive --gres=tmp:3000G"),
    ("gpu-exclusive-power", "", "sbatch -p gpu --exclusive --gpu-power-cap=400"),
    ("gpu-tmp", "", "sbatch -p gpu --gres=gpu:1,tmp:200G"),
    ("gpu-tmp-at-limit", "", "sbatch -p gpu --gres=gpu:1,tmp:2604G"),
    ("gpu-mem-zero", "", "sbatch -p gpu --gres=gpu:1 --mem=0"),
    ("gpu-step-cpus", "", "sbatch -p gpu --gres=gpu:2", "srun -n1 -c1 --gpus-per-task=1 sleep 1"),
    ("gpu-srun", "", "srun -p gpu --gres=gpu:1"),
    ("gpu-salloc", "", "salloc -p gpu --gres=gpu:1"),
    ("work", "", "sbatch -n4"),
    ("work-two-threads", "", "sbatch -p work -n4 --threads-per-core=2"),
    ("work-mem", "", "sbatch -p work -n4 --mem=20G"),
    ("work-mem-zero", "", "sbatch -p work -n4 --mem=0"),
    ("work-exclusive", "", "sbatch -p work -N1 --exclusive"),
    ("acceptance-plain", "", "sbatch -p acceptance -c4 --mem=4G --gres=gpu:1"),
    ("acceptance-as-gpu", "", "sbatch -p acceptance -C gpu,work --gres=gpu:1"),
    ("acceptance-as-work", "", "sbatch -p acceptance -C cpu,work -n4"),
    ("cpus-per-task", "explicit-cpu", "sbatch -p gpu --gres=gpu:1 -c32"),
    ("cpus-per-task-as-default", "explicit-cpu", "sbatch -p gpu --gres=gpu:1 -c8 --threads-per-core=1"),
    ("cpus-per-gpu", "explicit-cpu", "sbatch -p gpu --gres=gpu:2 --cpus-per-gpu=4"),
    ("cores-per-socket", "explicit-cpu", "sbatch -p gpu --gres=gpu:1 --cores-per-socket=4"),
    ("cpus-in-directive", "explicit-cpu", "sbatch -p gpu --gres=gpu:1", f"#SBATCH -c 32\n{STEP}"),
    ("cpus-srun", "explicit-cpu", "srun -p gpu-dev --gres=gpu:1 -c4"),
    ("mem", "explicit-memory", "sbatch -p gpu --gres=gpu:1 --mem=100G"),
    ("mem-per-cpu", "explicit-memory", "sbatch -p gpu --gres=gpu:1 --mem-per-cpu=4G"),
    ("mem-per-gpu", "explicit-memory", "sbatch -p gpu-dev --gres=gpu:2 --mem-per-gpu=60G"),
    ("mem-exclusive", "explicit-memory", "sbatch -p gpu --exclusive --mem=100G"),
    ("no-gpu", "no-gpu", "sbatch -p gpu -n1"),
    ("no-gpu-zero", "no-gpu", "sbatch -p gpu --gres=gpu:0"),
    ("no-gpu-exclusive-user", "no-gpu", "sbatch -p gpu-dev --exclusive=user"),
    ("tmp-over-limit", "tmp-limit", "sbatch -p gpu --gres=gpu:1,tmp:2605G"),
    ("power-shared", "power-not-exclusive", "sbatch -p gpu --gres=gpu:1 --gpu-power-cap=400"),
    ("power-on-work", "power-not-exclusive", "sbatch -p work --gpu-srange=800-900"),
    ("acceptance-as-gpu-mem", "explicit-memory", "sbatch -p acceptance -C gpu,debug --gres=gpu:1 --mem=100G"),
    # Requests that the filter's author may not have had in mind.
    ("gres-no-count", "", "sbatch -p gpu --gres=gpu"),
    ("gpus-per-socket", "", "sbatch -p gpu --gpus-per-socket=1 --sockets-per-node=1"),
    ("ntasks-per-gpu", "", "sbatch -p gpu -n4 --ntasks-per-gpu=2"),
    ("many-tasks-one-gpu", "", "sbatch -p gpu -N1 -n32 --gres=gpu:1"),
    ("multi-partition-mem", "explicit-memory", "sbatch -p gpu,gpu-dev --gres=gpu:1 --mem=100G"),
]


def last_message():
    return (lab.dir / "seen/submissions.tsv").read_text().splitlines()[-1].split("\t")[-1].replace("\\n", " ")


for name, rule, command, *script in CASES:
    body = script[0] if script else "sleep 1" if command.startswith("srun") else STEP
    filtered = lab.submit(f"{name}-filtered", command, body)
    message = last_message()
    verdict = "rejected" if "cli_filter" in message and not filtered else "accepted"
    bypassed = lab.submit(
        f"{name}-bypassed",
        command,
        body.replace("srun", f"SLURM_CONF={BYPASS} srun"),
        user="bob",
        env={"LAB_SLURM_CONF": str(BYPASS)},
    )
    lab.note(
        "verdicts",
        name=name,
        verdict=verdict,
        filtered_job=filtered,
        bypassed_job=bypassed,
        command=command,
        script=body,
        message=message,
    )
    if filtered:
        lab.note(
            "truth",
            job_id=filtered,
            name=f"{name}-filtered",
            fault="filter-gap" if rule else "none",
            detail=f"the filter accepted it in spite of the rule {rule}" if rule else "accepted by the filter",
        )
    if bypassed and verdict == "rejected":
        lab.note("truth", job_id=bypassed, name=f"{name}-bypassed", fault=rule or "rejected-other", detail=message)
    elif bypassed and rule:
        lab.note(
            "truth",
            job_id=bypassed,
            name=f"{name}-bypassed",
            fault="filter-gap",
            detail=f"it breaks the rule {rule}, but the filter would have accepted it",
        )
    elif bypassed:
        lab.note(
            "truth",
            job_id=bypassed,
            name=f"{name}-bypassed",
            fault="not-rewritten",
            detail="the filter accepts this command line, but its defaults and rewrites were not applied",
        )
lab.wait_empty()
lab.settle()
