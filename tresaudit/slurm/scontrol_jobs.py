"""What the controller says that a job or step holds: `scontrol -dd show job` and `scontrol show step`."""

from dataclasses import dataclass, field, replace
from datetime import datetime

from tresaudit.slurm.gres import GPU, SHARED, Gres, gres_name, gres_totals, parse_gres, parse_per_tres
from tresaudit.slurm.hostlist import expand_hosts
from tresaudit.slurm.scontrol import Record, Times
from tresaudit.slurm.tres import canonical_counts, parse_tres

PER_TRES_FIELDS = ("TresPerJob", "TresPerNode", "TresPerSocket", "TresPerTask", "CpusPerTres", "MemPerTres")


@dataclass(frozen=True)
class NodeShare:
    """What a job holds on each of these hosts."""

    hosts: tuple[str, ...]
    gres: tuple[Gres, ...]
    """Empty once the job has finished, whatever it held."""

    @property
    def counts(self) -> dict[str, int]:
        return gres_totals(self.gres)

    @property
    def gpu_indices(self) -> frozenset[int] | None:
        """The GPUs held or shared, if scontrol names them."""
        devices = [gres.indices for gres in self.gres if gres_name(gres.tres) in (GPU, *SHARED)]
        return frozenset(index for indices in devices for index in indices or ()) or None


@dataclass(frozen=True)
class ShownJob:
    job_id_raw: str
    job_id: str
    """As sacct prints it: `12`, `12_4`, `12+1`."""
    fields: dict[str, str]
    """Everything as printed, such as JobState, Restarts and BatchHost."""
    submit_time: datetime | None
    resize_time: datetime | None
    end_time: datetime | None
    req_tres: dict[str, int] | None = None
    alloc_tres: dict[str, int] | None = None
    shares: tuple[NodeShare, ...] = ()
    per_tres: dict[str, dict[str, int]] = field(default_factory=dict)
    """The GRES in each of PER_TRES_FIELDS that is there."""

    @property
    def has_earlier_runs(self) -> bool:
        return self.fields.get("Restarts", "0") != "0" or "ResizeTime" in self.fields

    def share_on(self, host: str) -> NodeShare | None:
        return next((share for share in self.shares if host in share.hosts), None)


@dataclass(frozen=True)
class ShownStep:
    job_id: str
    """`12_4` for an array task; the raw number for any other job, a heterogeneous one too."""
    step: str
    start_time: datetime | None
    tres: dict[str, int] | None


def read_job(record: Record, times: Times) -> ShownJob:
    """Raises ValueError."""
    fields = record.fields
    # Up to 22.05 there is one TRES field: the allocation if there is one, else the request.
    started = "NodeList" in fields and fields.get("JobState") != "PENDING"
    return replace(
        job_without_counts(record, times),
        req_tres=_tres(fields.get("ReqTRES", None if started else fields.get("TRES"))),
        alloc_tres=_tres(fields.get("AllocTRES", fields.get("TRES") if started else None)),
        shares=_shares(record),
        per_tres=_per_tres(fields),
    )


def job_without_counts(record: Record, times: Times) -> ShownJob:
    """All that can be said of a job whose counts cannot be read: that the controller knows it."""
    fields = record.fields
    submitted, resized, ended = (times.read(fields.get(name)) for name in ("SubmitTime", "ResizeTime", "EndTime"))
    return ShownJob(record.name, _job_id(record.name, fields), fields, submitted, resized, ended)


def read_step(record: Record, times: Times) -> ShownStep:
    """Raises ValueError."""
    job_id, _, step = record.name.partition(".")
    fields = record.fields
    started = times.read(fields.get("StartTime"))
    return ShownStep(job_id, step.lower(), started, _tres(fields.get("TRES")))


def _job_id(raw: str, fields: dict[str, str]) -> str:
    if "ArrayJobId" in fields and (task := fields.get("ArrayTaskId")):
        return f"{fields['ArrayJobId']}_{task if task.isdigit() else f'[{task}]'}"
    if "HetJobId" in fields and "HetJobOffset" in fields:
        return f"{fields['HetJobId']}+{fields['HetJobOffset']}"
    return raw


def _tres(text: str | None) -> dict[str, int] | None:
    return canonical_counts(parse_tres(text)) if text else None


def _per_tres(fields: dict[str, str]) -> dict[str, dict[str, int]]:
    return {name: parse_per_tres(fields[name]) for name in PER_TRES_FIELDS if name in fields}


def _shares(record: Record) -> tuple[NodeShare, ...]:
    shares, hosts = [], None
    for key, value in record.pairs:
        if key == "Nodes":
            hosts = expand_hosts(value)
        elif key in ("GRES", "GRES_IDX") and hosts:
            shares.append(NodeShare(hosts, tuple(parse_gres(value))))
            hosts = None
    return tuple(shares)
