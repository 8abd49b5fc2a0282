"""The [[waiver]] tables."""

from collections.abc import Sequence
from datetime import datetime, tzinfo

import pyarrow as pa

from tresaudit.site.waivers import Waiver
from tresaudit.workspace import Database, Supply

WAIVERS = Supply({"waivers": "A [[waiver]] table. `uses` is filled in once the other checks have run."})
_WAIVER = pa.schema(
    {
        "waiver": "int32",
        "title": "string",
        "reason": "string",
        "expires": "date32",
        "has_expired": "bool",
        "uses": "int64",
    }
)


def create(db: Database, waivers: Sequence[Waiver], now: datetime, zone: tzinfo) -> None:
    rows = [
        (number, waiver.title, waiver.reason, waiver.expires, waiver.has_expired(now, zone), None)
        for number, waiver in enumerate(waivers)
    ]
    db.create_from_rows("waivers", _WAIVER, rows)
