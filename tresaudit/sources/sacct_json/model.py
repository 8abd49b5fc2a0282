"""The parts of a job that are read, in the shapes of every release. A part that is absent is unknown."""

from msgspec import Struct, field


class Flagged(Struct):
    """From 23.02, a number that can be unset. 23.11 extends it to steps' times and to exit codes."""

    set: bool
    number: int = 0


Number = int | Flagged | None
Words = str | list[str] | None


class Tres(Struct):
    type: str | None
    count: int | None
    name: str | None = None


class Resources(Struct):
    allocated: list[Tres] | None = None
    requested: list[Tres] | None = None


class StepResources(Struct):
    allocated: list[Tres] | None = None
    requested: object = None
    """This and the other parts of a step's usage are left for usage.py."""


class Times(Struct):
    submission: Number = None
    eligible: Number = None
    start: Number = None
    end: Number = None
    elapsed: Number = None
    suspended: Number = None
    limit: Number = None
    user: object = None
    system: object = None


class Signal(Struct):
    id: Number = None
    signal_id: Number = None
    """Up to 23.02."""


class ExitCode(Struct):
    status: Words = None
    return_code: Number = None
    signal: Signal = field(default_factory=Signal)


class StepNumbers(Struct):
    """A step's id in 23.02."""

    step_id: int | str
    step_het_component: Number = None


class StepComponent(Struct):
    component: Number = None


class StepIdentity(Struct):
    id: int | str | StepNumbers
    """`0` or `batch` up to 22.05, and `12.0+1` from 23.11."""
    name: str | None = None
    het: StepComponent = field(default_factory=StepComponent)


class StepNodes(Struct):
    count: Number = None
    range: str | None = None


class Tasks(Struct):
    count: Number = None


class Step(Struct):
    step: StepIdentity
    time: Times
    state: Words = None
    nodes: StepNodes = field(default_factory=StepNodes)
    tasks: Tasks = field(default_factory=Tasks)
    tres: StepResources = field(default_factory=StepResources)
    statistics: object = None
    exit_code: ExitCode = field(default_factory=ExitCode)
    submit_line: str | None = None


class Throttle(Struct):
    tasks: Number = None


class Most(Struct):
    running: Throttle = field(default_factory=Throttle)


class Limits(Struct):
    max: Most = field(default_factory=Most)


class Array(Struct):
    job_id: Number = None
    task_id: Number = None
    task: str | None = None
    """The tasks that have not been split off, as a mask."""
    limits: Limits = field(default_factory=Limits)


class Heterogeneous(Struct):
    job_id: Number = None
    job_offset: Number = None


class State(Struct):
    current: Words = None


class Reservation(Struct):
    name: str | int | None = None
    """Up to 22.05, a meaningless number."""


class WCKey(Struct):
    wckey: str | None = None
    flags: list[str] = []


class Comments(Struct):
    job: str | None = None


class Job(Struct):
    job_id: int
    time: Times
    cluster: str | None = None
    name: str | None = None
    user: str | None = None
    account: str | None = None
    partition: str | None = None
    qos: str | None = None
    constraints: str | None = None
    submit_line: str | None = None
    nodes: str | None = None
    allocation_nodes: Number = None
    sluid: str | None = None
    state: State = field(default_factory=State)
    array: Array = field(default_factory=Array)
    het: Heterogeneous = field(default_factory=Heterogeneous)
    tres: Resources = field(default_factory=Resources)
    exit_code: ExitCode = field(default_factory=ExitCode)
    reservation: Reservation = field(default_factory=Reservation)
    wckey: WCKey = field(default_factory=WCKey)
    comment: Comments = field(default_factory=Comments)
    steps: list[Step] | None = None
