#!/usr/bin/env python3
"""capture DIR OUT [--brief]: save what a quiet lab has recorded. The commands go to OUT/commands.tsv.

--brief keeps only one wide sacct listing, the database dump and the cluster's description.
"""

import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

from labkit import Lab, escape

lab, out, brief = Lab(sys.argv[1]), Path(sys.argv[2]), "--brief" in sys.argv[3:]
WIDE = (
    "JobID,JobIDRaw,DBIndex,Cluster,Partition,Account,User,UID,Group,QOS,State,ExitCode,DerivedExitCode,Reason,"
    "Flags,Submit,Eligible,Start,End,Elapsed,ElapsedRaw,Suspended,Timelimit,NNodes,ReqNodes,AllocNodes,NodeList,"
    "NCPUS,ReqCPUS,AllocCPUS,NTasks,ReqMem,ReqTRES,AllocTRES,Reservation,CPUTimeRAW,TotalCPU,MaxRSS,TRESUsageInTot"
)
TEXT = WIDE + ",JobName,Constraints,Comment,WorkDir,SubmitLine"
SHORT = "JobID,State,Submit,Start,End,NNodes,NodeList,NTasks,ReqMem,ReqTRES,AllocTRES"
DB = f"--no-defaults -S {lab.dir}/mysql.sock"
commands = []


def stamp(seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(seconds))


def sql(query):
    return lab.out(f'mariadb {DB} -N slurm_acct_db -e "{query}"')


def write(name, text):
    (out / name).write_text(text, encoding="utf-8", errors="surrogateescape")
    if name.endswith((".sql", ".json")) or name.startswith(
        ("scontrol-job", "scontrol-step", "sacct-all.", "sacct-raw")
    ):
        subprocess.run(["zstd", "-19qf", "--rm", out / name], check=True)
        name += ".zst"
    return name


def save(name, command, env=None, stdin=""):
    started, done = int(time.time()), lab.run(command, env=env, stdin=stdin)
    if done.stdout or not done.returncode:
        name = write(name, done.stdout)
    shown = "".join(f"{k}={shlex.quote(v)} " for k, v in (env or {}).items()) + command
    commands.append((name, started, done.returncode, shown, done.stderr.strip()))


def seen(suffix):
    """The task prolog's files, in job order. They are named epoch.job.restart.step.suffix."""
    return sorted((lab.dir / "seen").glob(f"*.*.{suffix}"), key=lambda p: [f"{x:>12}" for x in p.name.split(".")])


def main():
    out.mkdir(parents=True, exist_ok=True)
    cluster = sql("select name from cluster_table")
    first = int(sql(f"select min(time_submit) from {cluster}_job_table")) // 3600 * 3600
    last = (int(time.time()) // 3600 + 1) * 3600
    if not brief:
        lab.out(f"sacctmgr -i rollup {stamp(first)} {stamp(last)}")
    checksum = f"checksum table {cluster}_job_table, {cluster}_step_table"
    before = sql(checksum)

    sacct = f"sacct -a -S {stamp(first)}"
    save("sacct-text.psv", f"{sacct} -D --parsable2 --format={TEXT}")
    save("dump.sql", f"mariadb-dump {DB} --single-transaction --skip-triggers --skip-routines slurm_acct_db")
    for what in "node", "partition", "config":
        save(f"scontrol-{what}.txt", f"scontrol show {what}")
    if not brief:
        save("sacct-wide.psv", f"{sacct} -D --parsable2 --format={WIDE}")
        save("sacct-all.psv", f"{sacct} -D --parsable2 --format=ALL")
        save("sacct-minimal.psv", f"{sacct} --parsable2 --noheader --format JobID,ReqTRES,AllocTRES")
        save(
            "sacct-raw.txt",
            f"{sacct} -D --parsable2 --noconvert --delimiter=^~^ --format={TEXT}",
            env={"SLURM_TIME_FORMAT": "%s"},
        )
        save("sacct-parsable.psv", f"{sacct} -D --parsable --format={SHORT}")
        save("sacct-units-g.psv", f"{sacct} -D --parsable2 --units=G --format={SHORT}")
        save("sacct-allocations.psv", f"{sacct} -D -X --parsable2 --format={SHORT}")
        save("sacct-no-duplicates.psv", f"{sacct} --parsable2 --format={SHORT}")
        ids = sql(f"select group_concat(distinct id_job order by id_job) from {cluster}_job_table")
        save("sacct-by-id.psv", f"sacct -a -D --parsable2 --format={SHORT} -j {ids}")
        save("sacct-default.txt", sacct)
        save("sacct-fixed-tres.txt", f"{sacct} --format=JobID,State,ReqTRES,AllocTRES%40")
        save("sacct.json", f"{sacct} -D --json")
        save("squeue.psv", "squeue -a -o %A|%i|%T|%j|%r")
        save("sacctmgr-tres.psv", "sacctmgr -P show tres")
        save("sacctmgr-runawayjobs.psv", "sacctmgr -P show runawayjobs", stdin="N\n")
        window = f"-P -t seconds -T ALL start={stamp(first)} end={stamp(last)}"
        save("sreport-account.psv", f"sreport cluster AccountUtilizationByUser {window}")
        save("sreport-cluster.psv", f"sreport cluster Utilization {window}")

        for suffix in "job", "step":
            write(
                f"scontrol-{suffix}s.txt",
                "".join(
                    "### epoch={} job={} restart={} step={}\n".format(*path.name.split("."))
                    + path.read_text(errors="surrogateescape")
                    for path in seen(suffix)
                ),
            )
        write(
            "tasks.tsv",
            "epoch\tjob_id\trestart\tstep\ttask\tnode\tcuda_visible_devices\tmps_percentage\n"
            + "".join(path.read_text() for path in seen("tasks")),
        )
        for path in [*(lab.dir / "seen").glob("*.tsv"), lab.dir / "etc/slurm.conf", lab.dir / "etc/gres.conf"]:
            shutil.copyfile(path, out / path.name)

    rows = [("file", "unix_time", "rc", "command", "stderr"), *commands]
    write("commands.tsv", "".join("\t".join(map(escape, row)) + "\n" for row in rows))
    if sql(checksum) != before:
        sys.exit("capture: the job or step table changed during the capture; run it again")


main()
