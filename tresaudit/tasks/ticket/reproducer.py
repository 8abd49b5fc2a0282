"""A command that asks for what a job asked for, made of its resource options alone."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence

from tresaudit.slurm.gres import GPU, gres_name
from tresaudit.slurm.request import JobRequest, read_submit_line
from tresaudit.tasks.show import Row, Run
from tresaudit.tasks.ticket.privacy import Names

_RESOURCE_OPTIONS = """nodes ntasks ntasks-per-node ntasks-per-socket ntasks-per-core ntasks-per-gpu ntasks-per-tres
    cpus-per-task cpus-per-gpu mincpus sockets-per-node cores-per-socket threads-per-core extra-node-info hint
    core-spec thread-spec mem mem-per-cpu mem-per-gpu gres gres-flags gpus gpus-per-node gpus-per-socket gpus-per-task
    tres-per-task exclusive oversubscribe overcommit no-kill overlap exact whole het-group
    segment spread-segments consolidate-segments""".split()  # noqa: SIM905
# SubmitLine has lost its quotes, so a value that does not look like a count may be the user's text.
_PLAIN_VALUE = re.compile(r"([\w.+*:=,-]|(?<=gres)/)*", re.ASCII)
_MOST_STEPS = 3
_BUG_OF_NODE_LISTS = "resize-to-nodelist-repeats-start"


def reproducer(runs: Sequence[Run], chosen: Row, names: Names) -> str:
    """Of the chosen run's job. A heterogeneous job has a run for each component."""
    jobs = [run.job for run in runs if run.job]
    own = [job for job in jobs if job["job_id"] == chosen["job_id"]]
    resized = next((job for job in own if job["state"] == "RESIZING"), None)
    first = resized or chosen
    line = read_submit_line(first["submit_line"] or "", first["job_name"])
    command = line.components[0].command if line else "sbatch"
    by_offset = {int(job["job_id"].partition("+")[2]): job for job in jobs if "+" in job["job_id"]} or {0: first}
    typed = dict(enumerate(line.components if line else ()))
    components = [_job_options(typed.get(n), by_offset.get(n), names) for n in sorted({*typed, *by_offset})]
    script = [*_steps(runs)] or ["srun true"]
    if resized and own[-1] is not resized and own[-1]["nodes"]:
        by_list = own[-1]["node_list"] and any(
            found["bug_id"] == _BUG_OF_NODE_LISTS for run in runs for found in run.findings
        )
        size = f"NodeList={names.hosts(own[-1]['node_list'])}" if by_list else _shrinking(resized, own[-1])
        script += ["sleep 5", f"scontrol update JobId=$SLURM_JOB_ID {size}", "sleep 5"]
        command = "sbatch"
    text = "; ".join(script)
    ending = {"sbatch": ["--wrap", text], "salloc": ["sh", "-c", text], "srun": ["true"]}[command]
    return f"{command} {' : '.join(map(shlex.join, components))} {shlex.join(ending)}"


def _shrinking(first: Row, last: Row) -> str:
    """A resize that keeps the nodes has given up memory."""
    if first["node_list"] and first["node_list"] == last["node_list"] and last["mem_mib"]:
        return f"MinMemoryNode={last['mem_mib'] // last['nodes']}"
    return f"NumNodes={last['nodes']}"


def _job_options(request: JobRequest | None, job: Row | None, names: Names) -> list[str]:
    options = _resource_options(request) if request else {}
    partition = (job and job["partition"]) or (request and request.options.get("partition"))
    place = {"partition": names.partitions(partition)} if partition else {}
    if job and job["node_list"]:
        place["nodelist"] = names.hosts(job["node_list"])
    return _spelt({**place, **dict(_only_recorded(job, request, options) if job else ()), **options})


def _only_recorded(job: Row, request: JobRequest | None, options: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """What ReqTRES shows of the options that were in the script or the environment."""
    counts = job["req_tres"] or {}
    nodes = job["nodes"] or counts.get("node") or 1
    if not options:
        yield "nodes", str(nodes)
        yield from [("ntasks", str(counts["cpu"]))] if "cpu" in counts else []
        yield from [("mem", f"{-(-counts['mem'] // nodes)}M")] if "mem" in counts else []
    if not (request and (request.gres or request.wants_gpus)):
        typed = {gres_name(tres) for tres in counts if ":" in tres}
        gres = {tres: count for tres, count in counts.items() if tres.startswith("gres/") and tres not in typed}
        uneven = {tres: n for tres, n in gres.items() if gres_name(tres) == GPU and n % nodes}
        each_node = [f"{tres.removeprefix('gres/')}:{n // nodes}" for tres, n in gres.items() if tres not in uneven]
        in_all = [f"{tres}:{count}".removeprefix(f"{GPU}:") for tres, count in uneven.items()]
        yield from ((name, ",".join(items)) for name, items in (("gres", each_node), ("gpus", in_all)) if items)


def _steps(runs: Sequence[Run]) -> list[str]:
    """The srun lines of the steps that findings name."""
    lines = []
    for run in runs:
        blamed = {finding["step"] for finding in run.findings}
        for step in run.steps:
            line = step["step"] in blamed and read_submit_line(step["submit_line"] or "", step["step_name"])
            if line and line.components[0].command == "srun":
                lines.append(shlex.join(["srun", *_spelt(_resource_options(line.components[0])), "true"]))
    return list(dict.fromkeys(lines))[:_MOST_STEPS]


def _resource_options(request: JobRequest) -> dict[str, str]:
    options = request.options.items()
    return {name: value for name, value in options if name in _RESOURCE_OPTIONS and _PLAIN_VALUE.fullmatch(value)}


def _spelt(options: Mapping[str, str]) -> list[str]:
    return [f"--{name}={value}" if value else f"--{name}" for name, value in options.items()]
