"""Spells a job of the JSON and its steps as `sacct --parsable2 --noconvert` would, for the text reader to convert."""

from collections.abc import Iterator

from tresaudit.slurm.job_id import task_ranges
from tresaudit.slurm.tres import MAX_COUNT, is_in_mib
from tresaudit.sources.sacct_json.model import ExitCode, Flagged, Job, Number, Step, StepNumbers, Times, Tres, Words
from tresaudit.sources.sacct_json.usage import clock, usage_of

Row = dict[str, str | None]

_NOT_SET = 2**32 - 2
_STATE_FLAGS = ("RESIZING", "REQUEUED", "REVOKED")
_FIRST_HIGH_STATUS = 128


def rows_of(job: Job) -> Iterator[Row]:
    job_id, common = _job_id(job), {"Cluster": job.cluster, "Account": job.account}
    allocated, requested = job.tres.allocated, job.tres.requested
    nodes_in_tres = next((tres.count for tres in allocated or requested or () if tres.type == "node"), None)
    wckey, is_default = job.wckey.wckey or "", "ASSIGNED_DEFAULT" in job.wckey.flags
    yield {
        **common,
        **_times(job.time),
        "JobID": job_id,
        "JobIDRaw": str(job.job_id),
        "JobName": job.name,
        "User": job.user,
        "Partition": job.partition,
        "QOS": job.qos,
        "Reservation": job.reservation.name if isinstance(job.reservation.name, str) else None,
        "Constraints": job.constraints,
        "WCKey": f"*{wckey.removeprefix('*')}" if is_default else wckey,
        "Comment": job.comment.job,
        "SubmitLine": job.submit_line,
        "State": _state(job.state.current),
        "ExitCode": _exit_code(job.exit_code, job.state.current, job),
        "Submit": _text(job.time.submission),
        "Eligible": _text(job.time.eligible),
        "TimelimitRaw": _text(_number(job.time.limit) or None),
        "NNodes": _text(_number(job.allocation_nodes) or nodes_in_tres),
        "NodeList": job.nodes,
        "ReqTRES": _tres(requested),
        "AllocTRES": _tres(allocated),
    }
    for step in job.steps or ():
        name = _step_name(step)
        yield {
            **common,
            **_times(step.time),
            **usage_of(step),
            "JobID": f"{job_id}.{name}",
            "JobIDRaw": f"{job.job_id}.{name}",
            "JobName": step.step.name,
            "SubmitLine": step.submit_line,
            "State": _state(step.state),
            "ExitCode": _exit_code(step.exit_code, step.state, job),
            "NNodes": _text(step.nodes.count),
            "NodeList": step.nodes.range,
            "NTasks": _text(step.tasks.count),
            "AllocTRES": _tres(step.tres.allocated),
        }


def _number(number: Number) -> int | None:
    if isinstance(number, Flagged):
        number = number.number if number.set else None
    return None if number in (_NOT_SET, _NOT_SET + 1) else number


def _text(number: Number) -> str | None:
    return None if (value := _number(number)) is None else str(value)


def _times(times: Times) -> Row:
    row = {"Start": _text(times.start), "End": _text(times.end), "ElapsedRaw": _text(times.elapsed)}
    if (seconds := _number(times.suspended)) is not None:
        row["Suspended"] = clock(seconds)
    return row


def _job_id(job: Job) -> str:
    array, task = _number(job.array.job_id), _number(job.array.task_id)
    if job.array.task:
        throttle = _number(job.array.limits.max.running.tasks)
        return f"{array}_[{task_ranges(job.array.task)}{f'%{throttle}' if throttle else ''}]"
    if array and task is not None:
        return f"{array}_{task}"
    if leader := _number(job.het.job_id):
        return f"{leader}+{_number(job.het.job_offset)}"
    return str(job.job_id)


def _step_name(step: Step) -> str:
    given = step.step.id
    if isinstance(given, StepNumbers):
        name, component = str(given.step_id), given.step_het_component
    else:
        name, component = str(given).rpartition(".")[2], step.step.het.component
    return name if _number(component) is None else f"{name}+{_number(component)}"


def _listed(words: Words) -> list[str]:
    return [words] if isinstance(words, str) else words or []


def _state(words: Words) -> str | None:
    """From 23.11, a record that a requeue or a resize closed reads PENDING, with its real state as a flag."""
    states = _listed(words)
    return next((flag for flag in _STATE_FLAGS if flag in states), states[0] if states else None)


def _exit_code(code: ExitCode, state: Words, job: Job) -> str | None:
    if signal := _number(code.signal.id) or _number(code.signal.signal_id):
        return f"0:{signal}"
    status = _number(code.return_code)
    if isinstance(code.status, str):  # Up to 23.02, every exit status is given as 0.
        return "0:0" if code.status == "SUCCESS" and state == "COMPLETED" else None
    # Releases differ in how they print a high status, and only 26.05, with its SLUID, can be told from a job.
    return None if status is None or (status >= _FIRST_HIGH_STATUS and job.sluid is None) else f"{status}:0"


def _tres(entries: list[Tres] | None) -> str | None:
    """A count that is not set, such as that of energy, is null or negative."""
    if entries is None:
        return None
    counts = (
        (f"{tres.type}/{tres.name}" if tres.name else tres.type, tres.count)
        for tres in entries
        if tres.type and tres.count is not None and 0 <= tres.count <= MAX_COUNT
    )
    return ",".join(sorted(f"{name}={count}{'M' if count and is_in_mib(name) else ''}" for name, count in counts))
