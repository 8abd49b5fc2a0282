"""The [[waiver]] tables. How many findings each covers is filled in once the other checks have run."""

import pyarrow as pa

from tresaudit.checks.needs import Need
from tresaudit.loading.load import Loaded

NEEDS = {"waivers": Need("(from waivers_matter)", "the config has no waivers", of_jobs=False)}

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


def load(loaded: Loaded) -> None:
    request = loaded.request
    rows = [
        (number, waiver.title, waiver.reason, waiver.expires, waiver.has_expired(request.now, request.zone), None)
        for number, waiver in enumerate(request.config.waiver)
    ]
    loaded.db.create_from_rows("waivers", _WAIVER, rows)
    # With a store, the findings about a waiver must be resolved even when the last one is removed.
    loaded.db.execute("create table waivers_matter as select $matter", matter=bool(rows or loaded.store))
