"""A month of the cluster in reports/simulated, with faults shaped as in captures of real Slurm 26.05."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

HEADER = (
    "JobID|Cluster|Partition|Account|User|QOS|State|Submit|Start|End|Timelimit|Suspended|NodeList|ReqTRES|AllocTRES|"
    "JobName"
)
START, END = (int(datetime(2026, month, 1, tzinfo=UTC).timestamp()) for month in (6, 7))
_SEED = 2026
_HOUR = 3600
_LIMIT, _LONGEST_HOURS = "2-00:00:00", 47
_ACCOUNTS = {"language": 9, "vision": 6, "physics": 5, "climate": 4, "genomics": 3, "chemistry": 2, "imaging": 2}
_NAMES = ("train", "finetune", "simulate", "sweep", "evaluate", "preprocess")
_GPU_WEIGHTS = {"h100": 64, "gpu": 32, "cpu": 0}
_GPU_TYPES = {"h": "h100", "a": "a100"}
# Of the jobs on several nodes.
_FAULT_RATES = {"resize": 0.02, "lost start": 0.004, "runaway": 0.003}
_HETEROGENEOUS_RATE = 0.01


class Slot(NamedTuple):
    """Nodes, or a quarter of one, that run one job after another."""

    partition: str
    nodes: tuple[str, ...]
    quarters: int = 4

    def tres(self, nodes: int | None = None, gpus: int | None = None, billed: bool = True, typed: bool = True) -> str:
        """Of its first `nodes` nodes. `gpus` replaces their true total."""
        hosts = self.nodes[:nodes]
        cpus, each = 16 * self.quarters * len(hosts), self.quarters * (self.partition != "cpu")
        gpus = each * len(hosts) if gpus is None else gpus
        kind = _GPU_TYPES.get(hosts[0][0]) if typed else None
        counts = {
            "billing": billed and cpus + _GPU_WEIGHTS[self.partition] * gpus,
            "cpu": cpus,
            f"gres/gpu:{kind}": kind and each * sum(host[0] in _GPU_TYPES for host in hosts),
            "gres/gpu": gpus,
            "mem": f"{cpus * 2}G",
            "node": len(hosts),
        }
        return ",".join(f"{name}={count}" for name, count in counts.items() if count)


class Job(NamedTuple):
    id: str
    slot: Slot
    account: str
    user: str
    name: str
    submit: int
    start: int
    end: int
    fault: str | None


def simulated_jobs() -> list[Job]:
    """In the order of their submission, and the same on every call."""
    chance = random.Random(_SEED)
    jobs = sorted((job for slot in _slots() for job in _jobs_of(slot, chance)), key=lambda job: job.submit)
    return [
        job._replace(id=f"{400_000 + number}{'+0' * (job.fault == 'heterogeneous')}") for number, job in enumerate(jobs)
    ]


def _slots() -> Iterator[Slot]:
    def of(partition: str, prefix: str, first: int, last: int, size: int = 1, quarters: int = 4) -> Iterator[Slot]:
        for node in range(first, last + 1, size):
            nodes = tuple(f"{prefix}{number:02}" for number in range(node, node + size))
            yield from [Slot(partition, nodes, quarters)] * (4 // quarters)

    yield from (*of("h100", "h", 1, 8, quarters=1), *of("h100", "h", 9, 16), *of("h100", "h", 17, 32, size=4))
    yield from (*of("gpu", "a", 1, 10, quarters=1), *of("gpu", "a", 11, 23), *of("gpu", "old", 2, 4))
    yield Slot("gpu", ("a24", "old01"))
    yield from (*of("cpu", "c", 1, 40), *of("cpu", "c", 41, 64, size=4))


def _jobs_of(slot: Slot, chance: random.Random) -> Iterator[Job]:
    end = START
    while True:
        is_weekend = datetime.fromtimestamp(end, UTC).weekday() >= 5
        start = end + 60 + int(chance.expovariate(1 / ((4 if is_weekend else 1) * _HOUR)))
        hours = min(_LONGEST_HOURS, chance.lognormvariate(1.6 if len(slot.nodes) > 1 else 1.3, 0.9))
        end = min(start + 60 + int(hours * _HOUR), END - 1)
        if end - start < 60:
            return
        (account,) = chance.choices(list(_ACCOUNTS), list(_ACCOUNTS.values()))
        user = f"{account[:4]}{chance.randint(1, 12):02}"
        submit = max(START, start - int(chance.expovariate(1 / (1200 * len(slot.nodes)))))
        yield Job("", slot, account, user, chance.choice(_NAMES), submit, start, end, _fault(slot, chance))


def _fault(slot: Slot, chance: random.Random) -> str | None:
    if slot.nodes[0][0] != slot.nodes[-1][0]:
        return "undercount"
    if slot.partition == "cpu":
        return "heterogeneous" if chance.random() < _HETEROGENEOUS_RATE else None
    rates = _FAULT_RATES if len(slot.nodes) > 1 else {}
    return next((fault for fault, rate in rates.items() if chance.random() < rate), None)


def sacct_rows(job: Job) -> Iterator[str]:
    """The job and its steps, as Slurm would have recorded them."""
    slot = job.slot

    def row(step: str, tres: str, nodes: int | None = None, request: str = "", **changed: object) -> str:
        own = {"state": "COMPLETED", "submit": job.start if step else job.submit, "start": job.start, "end": job.end}
        partition, user, qos, limit = ("",) * 4 if step else (slot.partition, job.user, "normal", _LIMIT)
        cells = (job.id + step, "simulated", partition, job.account, user, qos, *(own | changed).values(), limit)
        return "|".join(
            map(str, (*cells, "00:00:00", ",".join(slot.nodes[:nodes]), request, tres, step[1:] or job.name))
        )

    request, held, half = slot.tres(typed=False), slot.tres(), len(slot.nodes) // 2
    resized_at = job.start + (job.end - job.start) * 3 // 4
    match job.fault:
        case "undercount":  # The total counts only the node whose GPUs have no type.
            held = slot.tres(gpus=slot.quarters)
            yield row("", held, request=request)
        case "heterogeneous":
            held = slot.tres(billed=False)
            yield row("", held, request=request)
        case "resize":  # The first record is given the allocation from after the resize.
            yield row("", slot.tres(half), request=request, state="RESIZING", end=resized_at)
        case "lost start":
            yield row("", "", request=request, start="None")
        case "runaway":
            yield row("", held, request=request, state="RUNNING", end="Unknown")
        case _:
            yield row("", held, request=request)
    yield row(".batch", slot.tres(1, billed=False), 1)
    yield row(".extern", held)
    yield row(".0", slot.tres(billed=False), end=resized_at if job.fault == "resize" else job.end)
    if job.fault == "resize":
        yield row("", slot.tres(half), half, slot.tres(half), submit=resized_at, start=resized_at)
