"""The fields that `scontrol show job` prints for a request."""

import re

from tresaudit.slurm.gres import GPU, gres_name
from tresaudit.slurm.request.model import JobRequest
from tresaudit.slurm.request.options import NEWEST, Version


def scontrol_fields(request: JobRequest, version: Version = NEWEST) -> dict[str, str]:
    """In the spelling of that release. Slurm keeps the counts as they were typed."""
    prefix = "gres/" if version >= (23, 11) else "gres:" if version >= (21, 8) else ""

    def items(option: str, name: str = "") -> list[str]:
        text = request.options.get(option, "")
        return [prefix + name + re.sub("^gres[:/]", "", item) for item in text.split(",") if item and text != "none"]

    def per_gpu(value: int | None) -> list[str]:
        return [f"{prefix}gpu:{value}"] if value is not None else []

    frequency = request.options.get("gpu-freq")
    fields = {
        "CpusPerTres": per_gpu(request.cpus_per_gpu),
        "MemPerTres": per_gpu(request.mem_per_gpu),
        "TresBind": ["+".join(_bindings(request, version))],
        "TresFreq": [f"gpu:{frequency}"] if frequency else [],
        "TresPerJob": items("gpus", "gpu:"),
        "TresPerNode": items("gpus-per-node", "gpu:") + items("gres"),
        "TresPerSocket": items("gpus-per-socket", "gpu:"),
        "TresPerTask": _per_task(request, items("gpus-per-task", "gpu:"), version),
        "NtasksPerTRES": [str(request.ntasks_per_gpu or "")],
    }
    return {name: ",".join(values) for name, values in fields.items() if any(values)}


def _per_task(request: JobRequest, gpus: list[str], version: Version) -> list[str]:
    typed = [item for item in request.options.get("tres-per-task", "").split(",") if item]
    if version < (23, 11):
        return typed + gpus
    cpus = [f"cpu:{request.cpus_per_task}"] if request.cpus_per_task and "cpus-per-task" in request.options else []
    # Each is put in front of those before it.
    added = cpus + gpus[::-1]
    return (["=".join(item.rsplit(":", 1)) for item in added] if version >= (24, 5) else added) + typed


def _bindings(request: JobRequest, version: Version) -> list[str]:
    bindings = [request.options["tres-bind"]] if request.options.get("tres-bind") else []
    if binding := request.options.get("gpu-bind"):
        bindings.append(f"{GPU if version >= (23, 11) else 'gpu'}:{binding}")
    if version < (23, 11):
        return bindings
    implied: dict[str, int] = {}
    for tres, count in sorted(request.per_task.items(), key=lambda entry: gres_name(entry[0]) == GPU):
        if not any(gres_name(tres) in binding for binding in bindings):
            implied[gres_name(tres)] = implied.get(gres_name(tres), 0) + count
    return bindings + [f"{name}:per_task:{count}" for name, count in implied.items()]
