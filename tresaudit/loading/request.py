"""Turns options and settings into what a load needs."""

import codecs
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tresaudit.common.periods import midnight
from tresaudit.errors import TresauditError
from tresaudit.loading.inputs import Inputs
from tresaudit.site.config import Config, find_config, load_config
from tresaudit.site.expectations import Expectation, read_expectations
from tresaudit.slurm.job_id import parse_selected_job
from tresaudit.slurm.times import parse_moment, time_zone
from tresaudit.sources.selection import Selection
from tresaudit.workspace import Limits

_HALF_A_YEAR = timedelta(days=183)


@dataclass(frozen=True)
class Request:
    inputs: Inputs
    config: Config
    zone: ZoneInfo
    clock: datetime
    as_of: datetime | None

    @classmethod
    def of(cls, inputs: Inputs) -> "Request":
        config = load_config(inputs.config)
        return cls(inputs, config, time_zone(inputs.timezone or config.timezone), _clock(), None).at_present()

    def at_present(self) -> "Request":
        """With times such as `today` worked out anew."""
        clock = _clock()
        request = replace(self, clock=clock, as_of=self.moment("--as-of", self.inputs.as_of, clock))
        request.selection(request.now)  # A mistyped option is reported before anything is read.
        return request

    @property
    def now(self) -> datetime:
        return self.as_of or self.clock

    @property
    def passed_until(self) -> datetime:
        """Up to when there can be records, even if --as-of is in the future."""
        return min(self.now, self.clock)

    def read_expectations(self) -> list[Expectation]:
        """Those of the config, and of --expect."""
        return [*self.config.expect, *(read_expectations(self.inputs.expect) if self.inputs.expect else ())]

    @property
    def config_zone(self) -> ZoneInfo:
        """That of the config's own dates, which the zone of an export must not move."""
        return time_zone(self.config.timezone) if self.config.timezone else self.zone

    @property
    def config_file(self) -> str | None:
        path = self.inputs.config or find_config()
        return str(path.resolve()) if path else None

    def retired_at(self, cluster: str) -> datetime | None:
        days = (day for name, day in self.config.store.retired_clusters.items() if name.lower() == cluster.lower())
        return next((midnight(day, self.config_zone) for day in days), None)

    @property
    def limits(self) -> Limits:
        configured = self.config.limits
        return Limits(self.inputs.threads or configured.threads, self.inputs.memory_mib or configured.memory_mib)

    @property
    def timeout_s(self) -> float:
        return self.inputs.timeout or self.config.source.timeout_s

    @property
    def look_back(self) -> timedelta:
        return timedelta(hours=self.config.source.look_back_hours)

    @property
    def delimiter(self) -> str | None:
        delimiter = self.inputs.delimiter
        if delimiter is not None and (not delimiter or "\n" in delimiter or "\r" in delimiter):
            raise TresauditError("--delimiter cannot be empty or hold a line end")
        return "\t" if delimiter in (r"\t", "tab") else delimiter

    @property
    def encoding(self) -> str | None:
        try:
            "".encode(self.inputs.encoding or "utf-8")
            name = codecs.lookup(self.inputs.encoding or "utf-8").name
        except LookupError as error:
            raise TresauditError(f"--encoding: {error}; give one such as utf-16 or cp1252") from error
        return None if name == "utf-8" else name

    def moment(self, option: str, text: str | None, now: datetime, after: datetime | None = None) -> datetime | None:
        try:
            return None if text is None else parse_moment(text, self.zone, now, after)
        except ValueError as error:
            raise TresauditError(f"{option}: {error}") from error

    def selection(self, now: datetime) -> Selection:
        inputs = self.inputs
        start = self.moment("-S", inputs.starttime, now)
        end = self.moment("-E", inputs.endtime, now, after=start or now - _HALF_A_YEAR)
        if start and end and start >= end:
            raise TresauditError("-S must be before -E: the period includes its start and not its end")
        try:
            jobs = tuple(map(parse_selected_job, _listed("-j", inputs.jobs)))
        except ValueError as error:
            raise TresauditError(f"-j: {error}") from error
        if inputs.with_sub_accounts and inputs.accounts is None:
            raise TresauditError("--with-sub-accounts needs the accounts, with -A")
        clusters = _listed("-M", inputs.clusters and inputs.clusters.lower())
        return Selection(
            start,
            end,
            jobs,
            () if "all" in clusters else clusters,
            _listed("-u", inputs.user),
            _listed("-A", inputs.accounts),
            _listed("-r", inputs.partition),
            _listed("--qos", inputs.qos),
            inputs.with_sub_accounts,
        )


def _clock() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


def _listed(option: str, text: str | None) -> tuple[str, ...]:
    items = tuple(dict.fromkeys(filter(None, map(str.strip, (text or "").split(",")))))
    if text is not None and not items:
        raise TresauditError(f"{option} is empty; give a list with commas, or leave it out")
    return items
