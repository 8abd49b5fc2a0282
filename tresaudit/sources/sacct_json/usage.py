"""What a step used, spelt as sacct's text has it. It is read apart from the step, which a bad value must not cost."""

import msgspec
from msgspec import Struct, field

from tresaudit.sources.sacct_json.model import Flagged, Number, Step, Tres


class CpuTime(Struct):
    seconds: int
    microseconds: int


class Energy(Struct):
    consumed: Number = None


class Statistics(Struct):
    energy: Energy = field(default_factory=Energy)


class Samples(Struct):
    """The JSON calls TRESUsageIn `requested`."""

    total: list[Tres] = []
    max: list[Tres] = []


def usage_of(step: Step) -> dict[str, str | None]:
    row: dict[str, str | None] = {}
    for spell in _cpu_time, _samples, _energy:
        try:
            row |= spell(step)
        except msgspec.ValidationError:
            continue
    return row


def _cpu_time(step: Step) -> dict[str, str]:
    parts = msgspec.convert([step.time.user, step.time.system], list[CpuTime])
    milliseconds = sum(part.seconds * 10**6 + part.microseconds for part in parts) // 1000
    return {"TotalCPU": f"{clock(milliseconds // 1000)}.{milliseconds % 1000:03}"}


def _samples(step: Step) -> dict[str, str]:
    samples = msgspec.convert(step.tres.requested, Samples)
    return {"TRESUsageInTot": _listed(samples.total), "TRESUsageInMax": _listed(samples.max)}


def _energy(step: Step) -> dict[str, str]:
    joules = msgspec.convert(step.statistics, Statistics).energy.consumed
    if isinstance(joules, Flagged):
        joules = joules.number if joules.set else None
    return {} if joules is None else {"ConsumedEnergyRaw": _unsigned(joules)}


def _listed(entries: list[Tres]) -> str:
    return ",".join(
        f"cpu={clock(tres.count // 1000)}"
        if tres.type == "cpu"
        else f"{tres.type}{f'/{tres.name}' if tres.name else ''}={_unsigned(tres.count)}"
        for tres in entries
        if tres.count is not None
    )


def _unsigned(count: int) -> str:
    """The JSON has Slurm's unsigned counters as signed numbers."""
    return str(count % 2**64)


def clock(seconds: int) -> str:
    return f"{seconds // 86400}-{seconds // 3600 % 24:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
