"""What the live controller said of the open records."""

from datetime import datetime
from typing import NamedTuple

import msgspec
import pyarrow as pa

from tresaudit import schema
from tresaudit.workspace import Database, Supply

RUNAWAYS = Supply(
    {
        "confirmed_clusters": "A cluster whose live controller has vouched for every open run but the runaways.",
        "runaways": "An open run that the controller has as ended, or no longer knows.",
    }
)
_RUNAWAY = pa.schema({"run": pa.int64(), "controller_state": pa.string(), "controller_end": schema.TIME})


class Runaway(NamedTuple):
    run: int
    controller_state: str | None = None
    controller_end: datetime | None = None


class ControllerAnswer(msgspec.Struct):
    clusters: list[str] = []
    runaways: list[Runaway] = []


def create(db: Database, answer: ControllerAnswer) -> None:
    db.create_from_rows(
        "confirmed_clusters", pa.schema({"cluster": pa.string()}), [(name,) for name in answer.clusters]
    )
    db.create_from_rows("runaways", _RUNAWAY, answer.runaways)
