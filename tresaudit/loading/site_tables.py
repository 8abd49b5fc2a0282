"""The tables of sacctmgr's listings: what the store has, with what `--sacctmgr` or else the live source says now."""

from collections.abc import Sequence
from datetime import datetime

import pyarrow as pa

from tresaudit import schema
from tresaudit.common.programs import Unavailable
from tresaudit.errors import TresauditError
from tresaudit.loading.request import Request
from tresaudit.schema.accounts import HISTORIES
from tresaudit.sources.listing import Listing
from tresaudit.sources.sacctmgr import KINDS
from tresaudit.sources.sacctmgr.kind import Row
from tresaudit.sources.sacctmgr.text import read_saved
from tresaudit.store import UNKNOWN_DAY, Store, Transaction
from tresaudit.workspace import Database


class SiteTables:
    """Slurm is asked for a table only when it is first wanted."""

    def __init__(self, db: Database, request: Request, store: Store | None, listings: Sequence[Listing] = ()) -> None:
        self._db, self._request, self._listings = db, request, listings
        self._saved = read_saved(request.inputs.sacctmgr, request.zone, request.inputs.time_format)
        self._stored = {name: store.scan(db, name) for name in KINDS} if store else {}
        self._listed_at = store.manifest.listed_at if store else {}
        self._listed_now: set[tuple[str, str, datetime]] = set()
        self._merged: dict[str, list[Row]] = {}

    def rows(self, name: str) -> list[Row]:
        if name not in self._merged:
            stored = self._db.rows(f"from {self._stored[name]}") if self._stored else []
            # --as-of can date a file. What Slurm says is true now.
            read_at = self._request.now if name in self._saved else self._request.clock
            read = self._saved[name] if name in self._saved else self._asked(name)
            # A row with a date of its own, from Slurm's log or a slice, says nothing of the present.
            self._listed_now |= {(name, row.get("cluster") or "", read_at) for row in read if "since" not in row}
            try:
                self._merged[name] = KINDS[name].merge(stored, read, read_at, self._listed_at.get(name, {}))
            except ValueError as error:
                raise TresauditError(f"sacctmgr's listing of {KINDS[name].entity}: {error}") from error
        return self._merged[name]

    def table(self, name: str) -> pa.Table:
        return pa.Table.from_pylist(self.rows(name), schema.TABLES[name])

    def changes_a_factor(self) -> bool:
        """Of a QOS that the store has."""
        stored = self._db.rows(f"from {self._stored['qos_factors']}")
        known = {row["qos"] for row in stored}
        return any(row["qos"] in known and row not in stored for row in self.rows("qos_factors"))

    def keep(self, transaction: Transaction) -> None:
        for name in KINDS:
            # Written anew, today's listing would pass for the whole history, and closed periods would be priced again.
            if name in HISTORIES and transaction.store.is_damaged(name, UNKNOWN_DAY):
                continue
            if not (rows := self.table(name)).equals(transaction.rows_so_far(name, UNKNOWN_DAY)):
                transaction.put(name, UNKNOWN_DAY, rows)
        for name, cluster, time in self._listed_now:
            times = transaction.store.manifest.listed_at.setdefault(name, {})
            times[cluster] = sorted({*times.get(cluster, ()), time})

    def _asked(self, name: str) -> list[Row]:
        rows = []
        for listing in self._listings:
            if isinstance(answer := listing.ask_for(KINDS[name]), Unavailable):
                listing.notes.append(f"The table {name} was not read: {answer.reason}.")
            else:
                rows += answer
        return rows
