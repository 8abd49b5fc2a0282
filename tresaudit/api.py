"""The Python interface. `tresaudit.__all__` names what is public."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import msgspec
import pandas as pd
import pyarrow as pa

from tresaudit import schema
from tresaudit.audit import FINDINGS_ORDER, auditing
from tresaudit.errors import TresauditError, files_named, refuse_database_url
from tresaudit.loading.inputs import LISTS, Inputs
from tresaudit.loading.request import Request
from tresaudit.outputs.audit_tables import present_audit
from tresaudit.outputs.opening import opened
from tresaudit.outputs.query import querying
from tresaudit.slurm import tres
from tresaudit.store import require_store
from tresaudit.workspace import Database

FilePath = str | PathLike[str]
Names = str | int | Sequence[str | int]
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype(), pa.bool_(): pd.BooleanDtype()}
_PATHS = ("slurmdbd_conf", "db_option_file", "config", "expect", "hostfile")
_TIMES = ("starttime", "endtime", "as_of")
_AMOUNTS = ("threads", "memory_mib", "timeout", "wait")


class Options(TypedDict, total=False):
    """The command line's options, with underscores. A list can be a sequence, and a time a date or a datetime."""

    sacct: bool
    db: str
    slurmdbd_conf: FilePath
    db_option_file: FilePath
    timeout: float
    wait: float
    columns: Names
    delimiter: str
    timezone: str
    time_format: str
    encoding: str
    cluster_name: str
    starttime: str | date
    endtime: str | date
    as_of: str | date
    jobs: Names
    clusters: Names
    user: Names
    accounts: Names
    partition: Names
    qos: Names
    with_sub_accounts: bool
    include: Names
    exclude: Names
    config: FilePath
    expect: FilePath
    hostfile: FilePath
    scontrol: FilePath | Sequence[FilePath]
    sacctmgr: FilePath | Sequence[FilePath]
    threads: int
    memory_mib: int


@dataclass(frozen=True, eq=False)
class Records:
    jobs: pd.DataFrame
    steps: pd.DataFrame


@dataclass(frozen=True, eq=False)
class AuditResult(Records):
    findings: pd.DataFrame
    checks: pd.DataFrame
    summary: Mapping[str, Any]


class StoreReader:
    """Each access reads the store as it is then, and works out times such as `today` anew."""

    def __init__(self, path: Path, request: Request, anonymize: bool) -> None:
        require_store(path)
        self._path, self._request, self._anonymize = path, request, anonymize

    def query(self, name_or_sql: str, /, **parameters: object) -> pd.DataFrame:
        """A named query or one SELECT, with a value for each `$parameter`. A DataFrame is a table of its name."""
        frames = {name: value for name, value in parameters.items() if isinstance(value, pd.DataFrame)}
        values = {name: value for name, value in parameters.items() if name not in frames}
        tables = {name: _table(name, frame) for name, frame in frames.items()}
        request = self._request.at_present()
        with files_named(), querying(name_or_sql, request, self._path, values, self._anonymize, tables) as result:
            return _frame(result.read_all())

    @property
    def jobs(self) -> pd.DataFrame:
        return self.query("from jobs")

    @property
    def steps(self) -> pd.DataFrame:
        return self.query("from steps")

    @property
    def findings(self) -> pd.DataFrame:
        return self.query("from findings")

    @property
    def audits(self) -> pd.DataFrame:
        return self.query("from audits")

    @property
    def ledger(self) -> pd.DataFrame:
        return self.query("from ledger")


@files_named()
def read_records(*files: FilePath, anonymize: bool = False, **options: Unpack[Options]) -> Records:
    """A source's jobs and steps, unchecked. Rows that cannot be read are a `RowsMissing` warning."""
    with opened(_request(files, options), None, anonymize, with_findings=False) as db:
        return Records(*_records(db))


@files_named()
def run_audit(
    *files: FilePath, store: FilePath | None = None, anonymize: bool = False, **options: Unpack[Options]
) -> AuditResult:
    """Audits a source. With a store, it is also kept there; the report is `tresaudit report`'s to write."""
    refuse_database_url(store)
    with auditing(_request(files, options), Path(store) if store else None) as audit:
        present_audit(audit, anonymize)
        findings = _frame(audit.db.table(f"from findings {FINDINGS_ORDER}").cast(schema.FINDINGS))
        checks = pd.DataFrame(msgspec.to_builtins(audit.checks)).astype({"jobs_checked": "Int64"})
        return AuditResult(*_records(audit.db), findings, checks, msgspec.structs.asdict(audit.summary))


@files_named()
def open_store(path: FilePath, *, anonymize: bool = False, **options: Unpack[Options]) -> StoreReader:
    """A store, or the part of it that the options select."""
    return StoreReader(Path(path), _request((), options), anonymize)


@files_named()
def bill(
    *files: FilePath,
    store: FilePath | None = None,
    by: Literal["account", "user", "job"] = "account",
    close: bool = False,
    html: FilePath | None = None,
    **options: Unpack[Options],
) -> pd.DataFrame:
    """The rows of `tresaudit bill`, with amounts as `Decimal`. What the totals leave out is a `RowsMissing` warning."""
    from tresaudit.outputs.bills import opened_bill
    from tresaudit.outputs.closing import close_period
    from tresaudit.outputs.statement import require_statement, write_statement

    if by not in ("account", "user", "job"):
        raise TresauditError(f"by is 'account', 'user' or 'job', not {by!r}")
    request, folder = _request(files, options), Path(store) if store else None
    if html:
        require_statement(request, Path(html))
    if close:
        close_period(request, folder)
    with opened_bill(request, folder) as priced:
        if html:
            write_statement(priced, request, Path(html))
        return _frame(priced.rows(by).read_all())


def parse_tres(text: str) -> dict[str, int]:
    """`cpu=2,mem=1.50G` is `{"cpu": 2, "mem": 1536}`: exact counts, with memory in MiB."""
    try:
        return tres.parse_tres(text)
    except ValueError as error:
        raise TresauditError(f"not a TRES string: {error}") from error


def widen_tres(frame: pd.DataFrame, column: str, prefix: str = "") -> pd.DataFrame:
    """The frame with an Int64 column for each TRES in `column`, which holds TRES strings or this package's maps.

    A TRES that a row lacks is 0, and all are missing where the row has no TRES at all. Without a prefix,
    a name that the frame already has is led by the column's: `alloc_tres_billing`.
    """
    codes, distinct = pd.factorize(frame[column].map(_as_text, na_action="ignore"))
    counts = [parse_tres(text) for text in distinct] + [{}]  # The code of a missing value is -1.
    names = sorted({name for each in counts for name in each})
    labels = {name: f"{column}_{name}" if name in frame.columns and not prefix else prefix + name for name in names}
    if taken := [label for label in labels.values() if label in frame.columns]:
        raise TresauditError(f"the frame already has a column {taken[0]!r}; give another prefix")
    columns = {name: pd.array([each.get(name, 0) if each else None for each in counts], "Int64") for name in names}
    return frame.assign(**{labels[name]: values[codes] for name, values in columns.items()})


def _table(name: str, frame: pd.DataFrame) -> pa.Table:
    try:
        return pa.Table.from_pandas(frame)
    except (pa.ArrowException, ValueError) as error:
        raise TresauditError(f"the DataFrame {name} cannot be a table: {error}") from error


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else ",".join(f"{name}={int(count)}" for name, count in dict(value).items())


def _records(db: Database) -> tuple[pd.DataFrame, pd.DataFrame]:
    order = "order by submit_time, cluster, job_id_raw, run_id"
    jobs, steps = db.table(f"from jobs {order}"), db.table(f"from steps {order}, start_time, step")
    return _frame(jobs.cast(schema.JOBS)), _frame(steps.cast(schema.STEPS))


def _frame(table: pa.Table) -> pd.DataFrame:
    # DuckDB sums integers as 128-bit decimals, which pandas would hold as objects.
    whole = [field.with_type(pa.int64()) if field.type == pa.decimal128(38, 0) else field for field in table.schema]
    frame: pd.DataFrame = table.cast(pa.schema(whole)).to_pandas(types_mapper=_NULLABLE.get, maps_as_pydicts="strict")
    return frame


def _request(files: Sequence[FilePath], options: Mapping[str, Any]) -> Request:
    if unknown := set(options) - set(Options.__annotations__):
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    values: dict[str, Any] = {"files": [Path(file) for file in files]}
    for name, value in options.items():
        if value is None:
            continue
        items = [value] if isinstance(value, str | Integral | PathLike) else value
        if name in _PATHS:
            value = Path(value)
        elif name in LISTS:
            value = ",".join(map(str, items))
        elif name in ("scontrol", "sacctmgr"):
            value = [Path(str(item)) for item in items]
        elif name in ("include", "exclude"):
            value = list(map(str, items))
        elif name in _TIMES and not isinstance(value, str | date):
            raise TresauditError(f"{name} must be a text such as '2026-03-01', a date or a datetime")
        elif name in _AMOUNTS and isinstance(value, Real) and float(value) < 0:
            raise TresauditError(f"{name} cannot be negative")
        values[name] = value.isoformat() if isinstance(value, date) else value
    return Request.of(Inputs(**values))
