"""Options that several commands share, declared once."""

import math
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, CallbackParam, Option

from tresaudit.errors import TresauditError


def refuse_nan(option: CallbackParam, value: float | None) -> float | None:
    """NaN gets past Typer's `min` and `max`."""
    if value is not None and math.isnan(value):
        raise TresauditError(f"{option.opts[0]}: nan is not a number")
    return value


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


class RowsFormat(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    parquet = "parquet"


class Severity(StrEnum):
    error = "error"
    warning = "warning"
    info = "info"


FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the results.")]
RowsFormatOption = Annotated[RowsFormat, Option("--format", case_sensitive=False, help="How to print the results.")]
ConfigOption = Annotated[
    Path | None,
    Option("--config", metavar="FILE", help="Settings. Default: $TRESAUDIT_CONFIG, then the user's, then /etc."),
]
ScontrolOption = Annotated[
    list[Path] | None,
    Option("--scontrol", metavar="FILE", help="Saved `scontrol show` node, partition, config, -dd job or step."),
]
SacctmgrOption = Annotated[
    list[Path] | None,
    Option("--sacctmgr", metavar="FILE", help="A saved listing of `sacctmgr -P show`, with its header."),
]
HostfileOption = Annotated[Path | None, Option("--hostfile", metavar="FILE", help="Lines of HOST slots=GPUS.")]
StoreOption = Annotated[
    Path | None, Option("--store", metavar="DIR", help="The folder of Parquet tables. Default: store.path.")
]
RequiredStoreOption = Annotated[Path, Option("--store", metavar="DIR", help="The folder of Parquet tables.")]
JobArgument = Annotated[str, Argument(metavar="JOBID", help="Such as 48, 48_3 or 48+1.")]
HtmlOption = Annotated[Path | None, Option("--html", metavar="FILE", help="Write the report here.")]
FailOnOption = Annotated[
    Severity, Option("--fail-on", case_sensitive=False, help="Exit 1 for findings of this severity or a higher one.")
]
AnonymizeOption = Annotated[
    bool, Option("--anonymize", help="Replace users, accounts and free text with keyed pseudonyms.")
]
