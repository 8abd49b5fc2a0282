"""sacct's fields, and what a value of each looks like. The shapes place a record whose free text holds delimiters."""

import re

import msgspec

from tresaudit.slurm.job_id import JOB_OR_STEP
from tresaudit.slurm.states import STATES

SACCT_COMMAND = (
    "sacct -a -D --parsable2 --noconvert -S now-1days -o JobID,JobIDRaw,DBIndex,Cluster,User,Account,Partition,State,"
    "Submit,Eligible,Start,End,ElapsedRaw,Suspended,Timelimit,NNodes,NodeList,NTasks,ReqTRES,AllocTRES,JobName,"
    "SubmitLine"
)
PADDING = " \t\N{NO-BREAK SPACE}"
"""What may stand around a value that is not free text."""


class Shape(msgspec.Struct, frozen=True):
    pattern: re.Pattern[str]
    """For free text, how a value that is not empty begins. Otherwise the whole value."""
    punctuation: str = ""
    """Characters that can be inside a value, and so matter if one of them is the delimiter."""
    is_free: bool = False
    is_telling: bool = True
    """Whether a value that fits is evidence that it stands in its own column."""
    is_never_blank: bool = False


def _typed(pattern: str, punctuation: str = "", is_telling: bool = True, is_never_blank: bool = False) -> Shape:
    """Possessive repeats keep a long cell that does not fit from being tried in every way."""
    padded = re.compile(rf"[{PADDING}]*+(?:{pattern}|)[{PADDING}]*+", re.ASCII)
    return Shape(padded, punctuation, False, is_telling, is_never_blank)


def _free(opening: str = "") -> Shape:
    return Shape(re.compile(opening), is_free=True, is_telling=False)


STATE = rf"(?i:{'|'.join(STATES)})(?i: by \S+)?|[A-Z]+(?:ED|ING|_[A-Z_]+)|\?"

ID = Shape(re.compile(rf"[{PADDING}]*{JOB_OR_STEP}[{PADDING}]*", re.ASCII), ",:", is_never_blank=True)
TRES = _typed(r"[^\s,=|]+=[\w.]+(?:,[^\s,=|]+=[\w.]+)*,?", ",:")
NOTHING = _typed("", is_telling=False)
WORD = _typed(r"[^\n]*+", is_telling=False)
TEXT = _free()
NUMBER = _typed(r"-?\d[\d.]*[KMGTP?]?[cn]?")
_TIME = _typed(r"(?=[^\n|=]*?\d:\d\d)[^\n|=]*+|\d{9,10}|0|(?i:Unknown|None)", ": ", is_never_blank=True)
DURATION = _typed(r"[\d-]+:[\d:.]+|(?i:UNLIMITED|INVALID|Partition_Limit)", ":")
_LIST = _typed(r"(?:[^\s=\[\]]|\[[\d,-]+\])++(?<!,)|(?i:None assigned)", ", :", is_telling=False)
_USAGE = _typed(r"[^\s,=]+=[^\s,]*(?:,[^\s,=]+=[^\s,]*)*", ",:")

_MEASURES = ("DiskRead", "DiskWrite", "Pages", "RSS", "VMSize")
_USAGES = [f"TRESUsage{way}{kind}" for way in ("In", "Out") for kind in ("Ave", "Max", "Min", "Tot")]
_NAMES_BY_SHAPE = {
    ID: "JobID JobIDRaw",
    TRES: "ReqTRES AllocTRES",
    _TIME: "Submit Eligible Start End",
    DURATION: """Elapsed Suspended Timelimit CPUTime TotalCPU UserCPU SystemCPU AveCPU MinCPU Planned PlannedCPU
        Reserved ResvCPU""",
    NUMBER: """DBIndex AssocID UID GID QOSRAW ReservationId WCKeyID ElapsedRaw CPUTimeRAW AllocCPUS NCPUS ReqCPUS
        AllocNodes NNodes ReqNodes NTasks ReqMem ConsumedEnergy ConsumedEnergyRaw Priority Restarts SegmentSize
        AveCPUFreq MinCPUTask PlannedCPURAW ResvCPURAW """
    + " ".join(f"Ave{measure} Max{measure} Max{measure}Task" for measure in _MEASURES),
    _USAGE: " ".join(f"{usage} {usage}Node {usage}Task" if usage[-3] == "M" else usage for usage in _USAGES),
    _typed(STATE, " ", is_never_blank=True): "State",
    _typed(r"\d+:\d+", ":"): "ExitCode DerivedExitCode",
    _typed(r"\d+|(?i:UNLIMITED|Partition_Limit|INVALID)"): "TimelimitRaw",
    _typed(r"[A-Z][A-Za-z]{3,}"): "Layout",
    _typed(r"(?:Sched|Start|Job|None)\w*(?:,[A-Z]\w+)*", ","): "Flags",
    _LIST: "NodeList Partition QOSREQ ReqGRES AllocGRES",
    WORD: """Cluster Account User Group QOS Reservation ReqReservation Reason BlockID McsLabel FailedNode MinCPUNode
        SLUID OriginalSLUID Exclusive OverSubscribe ReqCPUFreq ReqCPUFreqGov ReqCPUFreqMax ReqCPUFreqMin """
    + " ".join(f"Max{measure}Node" for measure in _MEASURES),
    TEXT: "JobName Comment AdminComment SystemComment Extra WCKey Container Licenses Constraints StdIn StdOut StdErr",
    _free("/"): "WorkDir",
    _free(r"(?:\S*/)?(?:sbatch|srun|salloc)\b"): "SubmitLine",
}
SHAPES = {name: shape for shape, names in _NAMES_BY_SHAPE.items() for name in names.split()}
_BY_LETTERS = {name.lower(): name for name in SHAPES}


def field_named(text: str) -> str | None:
    """The field that a header cell names, whatever its case, spacing or %width."""
    return _BY_LETTERS.get(re.sub(r"%-?\d+$|[\W_]", "", text.strip()).lower())


def fields_starting_with(prefix: str) -> list[str]:
    return [name for letters, name in _BY_LETTERS.items() if letters.startswith(prefix.strip().lower())]
