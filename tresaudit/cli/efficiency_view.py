"""What a run used, as seff tells it."""

from collections.abc import Mapping
from typing import Any

from tresaudit.cli.spelling import as_duration


def efficiency_lines(run: Mapping[str, Any]) -> list[str]:
    """From a row of `efficiency`. What was not measured has no line."""
    lines = []
    if run["cpu_efficiency"] is not None:
        allocated = as_duration(run["cpus"] * run["elapsed_s"])
        lines.append(f"CPU time: {run['cpu_efficiency']:.1%}, {as_duration(run['cpu_time_s'])} of {allocated}")
    if run["mem_efficiency"] is not None:
        lines.append(f"Peak memory: {run['mem_efficiency']:.1%}, {run['peak_mem_mib']:,.0f} of {run['mem_mib']:,} MiB")
    if run["gpu_peak_util"] is not None:
        lines.append(f"GPUs: {run['gpu_peak_util']:.1%}, a sum of peaks and not an average")
    if run["energy_j"] is not None:
        lines.append(f"Energy: {run['energy_j']:,.0f} J, of whole nodes")
    return lines
