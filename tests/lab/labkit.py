"""Drive a running slurm-lab from Python. Standard library only."""

import re
import shlex
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SLURM_LAB = Path(__file__).resolve().with_name("slurm-lab")


def escape(value):
    """One TSV cell: backslash, tab and newline are written as \\\\, \\t and \\n."""
    return str(value).replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")


def parallel(functions, workers=4):
    with ThreadPoolExecutor(workers) as pool:
        for future in [pool.submit(f) for f in functions]:
            future.result()


class Lab:
    def __init__(self, directory):
        self.dir = Path(directory).resolve()
        self._lock = threading.Lock()

    def run(self, command, user="", env=None, stdin="", cwd=None, timeout=180):
        """Run a command (a list, or a string to split) in the lab with a clean environment."""
        argv = shlex.split(command) if isinstance(command, str) else [str(a) for a in command]
        return subprocess.run(
            [self.dir / "enter", "timeout", str(timeout), *argv],
            env={
                "TZ": "UTC",
                "LANG": "C.UTF-8",
                "PATH": "/usr/bin:/bin",
                "SHELL": "/bin/bash",
                "LAB_USER": user,
                **(env or {}),
            },
            cwd=cwd or (self.dir / "home" / user if user else self.dir),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="surrogateescape",
            check=False,
        )

    def out(self, command, **options):
        done = self.run(command, **options)
        if done.returncode:
            raise RuntimeError(f"{command}: {done.stderr}{done.stdout}")
        return done.stdout.strip()

    def daemon(self, verb, *names):
        subprocess.run([SLURM_LAB, verb, self.dir, *names], check=True)

    def note(self, table, **row):
        """Append a row to DIR/seen/<table>.tsv."""
        path = self.dir / "seen" / f"{table}.tsv"
        with self._lock, path.open("a", encoding="utf-8") as file:
            if not file.tell():
                print(*row, sep="\t", file=file)
            print(*map(escape, row.values()), sep="\t", file=file)

    def script(self, name, body):
        """Write a batch script that every lab user can read, and return its path."""
        path = self.dir / "home" / f"{name}.sh"
        path.write_text(f"#!/bin/bash\n{body}\n", encoding="utf-8")
        path.chmod(0o755)
        return path

    def submit(self, name, command, body=None, user="alice", env=None, job_name=None, **options):
        """Run sbatch, srun or salloc with -J name, log the outcome, and return the job id or ''.

        `body` becomes a script, which is appended to the command line.
        """
        argv = shlex.split(command) if isinstance(command, str) else list(command)
        argv[1:1] = ["-J", job_name or name]
        if body is not None:
            argv.append(str(self.script(name, body)))
        done = self.run(argv, user=user, env=env, **options)
        found = re.search(r"(?:Submitted batch job|Granted job allocation) (\d+)", done.stdout + done.stderr)
        ids = [found[1]] if found else self.out(["squeue", "-ht", "all", "-n", name, "-o", "%A"]).split()
        job = min(ids, key=int, default="")
        noise = re.compile(r"queued and waiting|has been allocated|^salloc: (?!error|fatal)")
        message = " / ".join(line for line in done.stderr.splitlines() if line and not noise.search(line))
        self.note(
            "submissions",
            job_id=job,
            name=name,
            user=user,
            rc=done.returncode,
            env=" ".join(f"{k}={v}" for k, v in (env or {}).items()),
            command=shlex.join(argv),
            message=message,
        )
        return job

    def states(self, job):
        return set(self.run(["squeue", "-ht", "all", "-j", job, "-o", "%T"]).stdout.split())

    def until(self, what, test, timeout=240):
        deadline = time.monotonic() + timeout
        while not test():
            if time.monotonic() > deadline:
                raise TimeoutError(f"waiting for {what}")
            time.sleep(0.5)

    def wait_step(self, job, step="batch", restart=0):
        """Wait until a task of the step has really started."""
        pattern = f"{self.epoch}.{job}.{restart}.{step}.step"
        self.until(f"step {job}.{step}", (self.dir / "seen" / pattern).exists)

    def wait_done(self, *jobs):
        live = {"PENDING", "CONFIGURING", "RUNNING", "SUSPENDED", "COMPLETING", "REQUEUED", "RESIZING"}
        for job in filter(None, jobs):
            self.until(f"job {job}", lambda job=job: not self.states(job) & live)

    def wait_empty(self, timeout=600):
        """Wait for the queue to empty. Slurm accepts some jobs that it never starts: those are cancelled."""
        last_progress = time.monotonic()

        def empty():
            nonlocal last_progress
            jobs = [line.split("|") for line in self.out("squeue -h -o %A|%T|%r").splitlines()]
            if any(state != "PENDING" or reason == "BeginTime" for _, state, reason in jobs):
                last_progress = time.monotonic()
            elif jobs and time.monotonic() - last_progress > 15:
                print(f"cancelling job {jobs[0][0]}, which does not start on an idle cluster")
                self.out(["scancel", jobs[0][0]])
                last_progress = time.monotonic()
            return not jobs

        self.until("an empty queue", empty, timeout)

    def settle(self):
        """Wait until slurmdbd has everything. 22.05 sends job starts in batches, every five seconds."""
        time.sleep(6)
        self.until("the slurmdbd queue", lambda: re.search(r"DBD Agent queue size: +0", self.out("sdiag")))

    @property
    def epoch(self):
        path = self.dir / "seen" / "epoch"
        return int(path.read_text()) if path.exists() else 0
