"""Runs the trials. Each job has a name that only this probe knows, and nothing else is ever cancelled."""

import os
import secrets
import shlex
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tresaudit.common import progress
from tresaudit.common.programs import Unavailable, ask
from tresaudit.common.text import shortened
from tresaudit.errors import TresauditError
from tresaudit.tasks.probe.plan import Trial

# Few enough for the usual limits on a user's jobs.
_MOST_IN_THE_QUEUE = 8
_POLL_S, _SLOWEST_POLL_S = 0.25, 10.0
_LONGEST_SUBMISSION_S = 20.0
"""Twice Slurm's default MessageTimeout."""
_DROPPED_VARIABLES = (
    "SLURM_",
    "SBATCH_",
    "SRUN_",
    "SQUEUE_",
    "SCANCEL_",
    "SCONTROL_",
    "CUDA_VIS",
    "ROCR_VIS",
    "ZE_AFF",
)
_KEPT_VARIABLES = ("_CONF", "_CONF_SERVER", "_JWT", "_ACCOUNT", "_QOS", "_WCKEY")
_LIVE_STATES = ("PENDING", "CONFIGURING", "RUNNING", "SUSPENDED", "COMPLETING", "REQUEUED", "RESIZING", "STAGE_OUT")

_SAVE = 'SLURM_TIME_FORMAT=%s SLURM_BITSTR_LEN=0 scontrol {} "{}" >>"$out.scontrol"\n'
_SAVE_JOB = _SAVE.format("-dd show job", "$SLURM_JOB_ID")
_DEVICES = "${CUDA_VISIBLE_DEVICES-${ROCR_VISIBLE_DEVICES-$ZE_AFFINITY_MASK}}"
_TASK = f"""echo "$SLURMD_NODENAME {_DEVICES}" >"$out.task$SLURM_PROCID"
[ "$SLURM_PROCID" = 0 ] || exit 0
{_SAVE_JOB}{_SAVE.format("show step", "$SLURM_JOB_ID.$SLURM_STEP_ID")}"""
# Accounting counts whole seconds, so each size is held for more than one.
_SHRINK = """ || exit
sleep 3
scontrol update JobId="$SLURM_JOB_ID" NumNodes=1 || exit
sleep 2
"""


@dataclass
class Outcome:
    trial: Trial
    job_name: str
    files: Path
    """What the job saves starts with this path."""
    job_id: str | None = None
    state: str | None = None
    """As squeue last showed it."""
    reason: str = ""
    process: subprocess.Popen[bytes] | None = None
    is_live: bool = False
    """From before its command starts until squeue shows it over, since the probe can be stopped at any moment."""
    is_late: bool = False

    def file(self, suffix: str) -> Path:
        return self.files.with_name(f"{self.files.name}.{suffix}")

    @property
    def was_refused(self) -> bool:
        return bool(self.process and self.process.returncode) and not self.is_late and not self.file("task0").exists()

    @property
    def is_submitting(self) -> bool:
        return self.is_live and (self.process is None or self.process.returncode is None)

    @property
    def said(self) -> str:
        """The last complaint of the command or the job."""
        texts = (path.read_text(errors="replace") for path in map(self.file, ("said", "out")) if path.exists())
        lines = [line for text in texts for line in text.splitlines() if line.strip() and not line.isdigit()]
        return shortened(lines[-1], 200) if lines else "no message"


def run_trials(trials: Sequence[Trial], folder: Path, deadline_s: float, timeout_s: float) -> list[Outcome]:
    token = secrets.token_hex(4)
    outcomes = [
        Outcome(trial, f"probe-{token}-{trial.name}", folder / str(number)) for number, trial in enumerate(trials)
    ]
    waiting = [outcome for outcome in outcomes if not outcome.trial.skipped]
    _require_acceptance(next(trial for trial in trials if trial.is_job), timeout_s)
    deadline, pause, total = time.monotonic() + deadline_s, _POLL_S, len(waiting)
    try:
        with progress.task("Probing", total) as report:
            while (live := sum(outcome.is_live for outcome in outcomes)) or waiting:
                report(total - live - len(waiting))
                if time.monotonic() > deadline:
                    break
                for _ in range(min(len(waiting), _MOST_IN_THE_QUEUE - live)):
                    _start(waiting.pop(0))
                    pause = _POLL_S
                time.sleep(max(0, min(pause, deadline - time.monotonic())))
                pause = min(pause * 1.2, _SLOWEST_POLL_S)
                _look(outcomes, timeout_s)
    finally:
        for outcome in outcomes:
            outcome.is_late = outcome.is_live or outcome in waiting
        _cancel(outcomes, timeout_s)
    return outcomes


def _require_acceptance(trial: Trial, timeout_s: float) -> None:
    """A wrong account would otherwise fail every job and pass every refusal."""
    _slurm(
        [*trial.command, "--test-only", "--wrap=true"],
        timeout_s,
        "check --partition, --account, --qos and --reservation",
    )


def _start(outcome: Outcome) -> None:
    trial = outcome.trial
    header = f"#!/bin/sh\nout={shlex.quote(str(outcome.files))}\n"
    outcome.file("task.sh").write_text(header + _TASK)
    run_task = ["/bin/sh", str(outcome.file("task.sh"))]
    own = [f"--job-name={outcome.job_name}"]
    if trial.command[0] == "sbatch":
        # CR_Pack_Nodes would put the step on fewer nodes than its job has.
        script = shlex.join(["srun", "--distribution=*,NoPack", *run_task]) if trial.has_step else _SAVE_JOB
        outcome.file("sh").write_text(header + script + (_SHRINK if trial.shrinks else ""))
        own += ["--parsable", "--no-requeue", "--export=ALL", f"--output={outcome.file('out').name}"]
    # Each component of a heterogeneous job needs them.
    command = [*(each for word in trial.command for each in ([*own, word] if word == ":" else [word])), *own]
    with outcome.file("said").open("wb") as said:
        outcome.is_live = True
        try:
            # In its own session, so that Ctrl-C reaches only the probe, which then cancels in order.
            outcome.process = subprocess.Popen(
                [*command, outcome.file("sh").name] if command[0] == "sbatch" else [*command, *run_task],
                stdin=subprocess.DEVNULL,
                stdout=said,
                stderr=said,
                cwd=outcome.files.parent,
                env=_environment() | dict(trial.env),
                start_new_session=True,
            )
        except OSError as error:
            outcome.is_live = False
            raise TresauditError(f"cannot run {command[0]}: {error.strerror}; check PATH") from error


def _look(outcomes: Sequence[Outcome], timeout_s: float) -> None:
    """The commands are polled first, so that the job of one that has ended is in the queue."""
    if not (started := {outcome.job_name: outcome for outcome in outcomes if outcome.is_live}):
        return
    for outcome in started.values():
        if outcome.process:
            outcome.process.poll()
    names = f"--name={','.join(started)}"
    listed = _slurm(["squeue", "--noheader", "--all", "--states=all", names, "--format=%j|%A|%T|%r"], timeout_s)
    shown = [fields for line in listed.splitlines() if len(fields := line.split("|", 3)) == 4]
    for name, outcome in started.items():
        # A heterogeneous job has its first component's id, and lasts as long as any.
        components = [fields[1:] for fields in shown if fields[0] == name]
        ids = filter(None, [outcome.job_id, *(job_id for job_id, _, _ in components)])
        outcome.job_id = min(ids, key=int, default=None)
        states = [(state, reason) for _, state, reason in components]
        outcome.state, outcome.reason = max(states, key=lambda each: each[0] in _LIVE_STATES, default=(None, ""))
        outcome.is_live = outcome.is_submitting or outcome.state in _LIVE_STATES


def _cancel(outcomes: Sequence[Outcome], timeout_s: float) -> None:
    late = [outcome for outcome in outcomes if outcome.is_live]
    # scancel tells of a controller that is down, with the remedy. Another Ctrl-C ends only the wait.
    with suppress(TresauditError, KeyboardInterrupt):
        _await_submissions(late, timeout_s)
    for outcome in late:
        if outcome.process and outcome.is_submitting:
            outcome.process.kill()
            outcome.process.wait()
    while late:
        with suppress(KeyboardInterrupt):
            remedy = f"cancel the jobs named {late[0].job_name.removesuffix(late[0].trial.name)}* with scancel"
            _slurm(["scancel", "--quiet", f"--name={late[0].job_name}"], timeout_s, remedy)
            del late[0]


def _await_submissions(outcomes: Sequence[Outcome], timeout_s: float) -> None:
    """Killing a command does not take back its request, which a busy controller could queue after the scancel."""
    give_up_at = time.monotonic() + _LONGEST_SUBMISSION_S
    while any(outcome.is_submitting and not outcome.job_id for outcome in outcomes) and time.monotonic() < give_up_at:
        time.sleep(_POLL_S)
        _look(outcomes, timeout_s)


def _slurm(command: list[str], timeout_s: float, remedy: str = "check that the controller is up") -> str:
    if isinstance(answer := ask(command, timeout_s, _environment()), Unavailable):
        raise TresauditError(f"{answer.reason}; {remedy}")
    return answer


def _environment() -> dict[str, str]:
    """Without what would change a request, make a job a step of the caller's, or filter squeue and scancel."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(_DROPPED_VARIABLES)
        or (name.startswith(("SLURM_", "SBATCH_")) and name.endswith(_KEPT_VARIABLES))
    }
