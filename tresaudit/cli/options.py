"""Options that several commands share, declared once."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="How to print the results.")]
ConfigOption = Annotated[
    Path | None,
    Option("--config", metavar="FILE", help="Settings. Default: $TRESAUDIT_CONFIG, then the user's, then /etc."),
]
ScontrolOption = Annotated[
    list[Path] | None,
    Option("--scontrol", metavar="FILE", help="Saved `scontrol show` node, partition, config, -dd job or step."),
]
HostfileOption = Annotated[Path | None, Option("--hostfile", metavar="FILE", help="Lines of HOST slots=GPUS.")]
