"""Saved `scontrol show` output as records of fields: multi-line or --oneliner, several kinds in one text."""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from typing import NamedTuple, TypeVar

import msgspec

from tresaudit.common.text import shortened
from tresaudit.slurm.times import listed_time_in_utc
from tresaudit.slurm.tres import canonical_tres_name

T = TypeVar("T")
_KINDS = {"NodeName": "node", "PartitionName": "partition", "JobId": "job", "StepId": "step"}
_OTHER_KINDS = ("ReservationName", "LicenseName", "SwitchName", "FrontendName", "BlockName")
_KEY = re.compile(r"(?:^|(?<=\s))([A-Z][\w/:]{0,40})=", re.ASCII)
_SETTING = re.compile(r"([A-Z][\w\[\]]*) += ?(.*)", re.ASCII)
_DATED = re.compile(r"Configuration data as of (.+)")
# Slurm reads the number as C does, and only the first letter of the unit.
_WEIGHT = re.compile(
    r"([^=\s]+)=\s*([+-]?(?:\d{1,20}\.?\d{0,20}|\.\d{1,20})(?:e[+-]?\d\d?)?)(?:([KMGTP])\w*)?", re.A | re.I
)
_UNSET = ("(null)", "N/A", "None", "")

# Users' text can hold what looks like a field, so it ends only at a field that Slurm prints after it.
_TRAILER = re.compile(
    r"(Admin|System)?Comment|Extra|SubmitLine|WorkDir|Std(Err|In|Out)|Power|Switches|CoreSpec|\w+Per(Tres|TRES)"
    r"|Tres[A-Z]\w+|Mail(User|Type)|Container\w*|SELinuxContext|ResvPorts|Instance\w+|ReservationName|TLSCert\w*"
)
_TEXT_ENDS_AT = {
    "JobName": re.compile("SLUID|UserId|HetJobIdSet"),
    "Name": re.compile("Network"),
    **dict.fromkeys(("Command", "SubmitLine", "WorkDir", "StdErr", "StdIn", "StdOut", "Extra"), _TRAILER),
    **dict.fromkeys(("Comment", "AdminComment", "SystemComment"), _TRAILER),
}


class Record(NamedTuple):
    kind: str
    line: int
    pairs: tuple[tuple[str, str], ...]
    """Every field in order; `-dd` repeats some for each group of nodes."""

    @property
    def name(self) -> str:
        return self.pairs[0][1]

    @property
    def fields(self) -> dict[str, str]:
        """The first value of each field, less those that are not set."""
        return {key: value for key, value in dict(reversed(self.pairs)).items() if value not in _UNSET}


class Unread(NamedTuple):
    part: str
    """Such as `node gpu01`."""
    reason: str


class Times(msgspec.Struct):
    """Reads scontrol's times, which follow the user's SLURM_TIME_FORMAT. The counts are of use without them."""

    zone: tzinfo | None = None
    pattern: str | None = None
    first_problem: str | None = None

    def read(self, text: str | None) -> datetime | None:
        try:
            return listed_time_in_utc(text or "", self.zone, self.pattern)
        except ValueError as error:
            self.first_problem = self.first_problem or str(error)
            return None


class Scontrol(msgspec.Struct):
    records: list[Record] = []
    config: dict[str, str] = {}
    """From `show config`. A setting that is not set is empty."""
    config_time: str | None = None
    unread: list[Unread] = []

    def of_kind(self, kind: str) -> list[Record]:
        """`node`, `partition`, `job` or `step`."""
        return [record for record in self.records if record.kind == kind]

    def read_each(self, kind: str, read: Callable[[Record], T]) -> list[tuple[Record, T]]:
        """A record for which `read` raises ValueError goes to `unread`, and the others are kept."""
        kept = []
        for record in self.of_kind(kind):
            try:
                kept.append((record, read(record)))
            except ValueError as error:
                self.unread.append(Unread(f"{kind} {shortened(record.name)}", str(error)))
        return kept


def parse_scontrol(text: str) -> Scontrol:
    """Lines that are not scontrol's, such as prompts, are passed over. Raises ValueError if no others are left."""
    shown = Scontrol()
    blocks: list[tuple[str, int, list[str]]] = []
    lines: list[str] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        line = line.strip()
        if key := _KEY.match(line):
            if key[1] in _KINDS:
                lines = []
                blocks.append((_KINDS[key[1]], number, lines))
            elif key[1] in _OTHER_KINDS:
                lines = []
            lines.append(line)
        elif dated := _DATED.fullmatch(line):
            shown.config_time, lines = dated[1], []
        elif (setting := _SETTING.fullmatch(line)) and not _inside_users_text(lines):
            name, value = setting[1], "" if setting[2] in _UNSET else setting[2].strip()
            if name == "ClusterName" and shown.config.get(name, value) != value:
                raise ValueError(f"line {number}: a second cluster, {shortened(value)}; save each in its own file")
            shown.config[name] = value
    shown.records = [Record(kind, number, tuple(_pairs(lines))) for kind, number, lines in blocks]
    if not (shown.records or shown.config or re.search(r"^(No \w+ in the system|Job step \S+ not found)", text, re.M)):
        raise ValueError("no node, partition, config, job or step found; save the output of `scontrol show` as it is")
    return shown


def parse_billing_weights(text: str) -> dict[str, float]:
    """TRESBillingWeights by TRES name, for each unit that accounting counts: `Mem=0.25G` is 0.25/1024 a MiB.

    Raises ValueError.
    """
    weights = {}
    for item in filter(None, text.strip('"').split(",")):
        found = _WEIGHT.fullmatch(item.strip())
        if not found:
            raise ValueError(f"{shortened(item)!r} is not TRES=WEIGHT")
        tres, power = canonical_tres_name(found[1]), 0
        if found[3]:
            power = "KMGTP".index(found[3].upper()) + (-1 if tres == "mem" or tres.startswith("bb/") else 1)
        weights[tres] = float(found[2]) / 1024.0**power
    return weights


def _inside_users_text(lines: list[str]) -> bool:
    """Whether the record so far ends in text that can go on over several lines, such as that of --wrap."""
    return bool(lines) and lines[-1].startswith(("SubmitLine=", "Comment="))


def _pairs(lines: list[str]) -> Iterator[tuple[str, str]]:
    for line in lines:
        key, start = "", 0
        for found in _KEY.finditer(line):
            ending = _TEXT_ENDS_AT.get(key)
            if ending and not (ending.fullmatch(found[1]) and (len(lines) == 1 or key == "Name")):
                continue
            if key:
                yield key, line[start : found.start()].strip()
            key, start = found[1], found.end()
        yield key, line[start:].strip()
