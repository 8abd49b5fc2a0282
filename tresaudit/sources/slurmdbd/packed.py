"""Rows that the server has packed into one value, as columns."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tresaudit.errors import TresauditError
from tresaudit.sources.slurmdbd.server import Server

Rows = tuple[int, bytes]
"""How many rows, and all their values."""

# slurmdbd stores C strings, so no value of its own holds a NUL.
_SEPARATOR = b"\0\x1f"

JOB_FIELDS = (
    *("key", "id_job", "id_array_job", "id_array_task", "array_max_tasks", "het_job_id", "het_job_offset", "id_user"),
    *("state", "time_submit", "time_eligible", "time_start", "time_end", "time_suspended", "timelimit", "nodes_alloc"),
    *("has_association", "array_task_str", "nodelist", "tres_req", "tres_alloc", "user", "name", "account"),
    *("partition", "qos", "reservation", "constraints", "submit_line", "exit_code", "wckey", "comment"),
)
USAGE_FIELDS = (
    *("user_sec", "user_usec", "sys_sec", "sys_usec", "consumed_energy", "tres_usage_in_tot", "tres_usage_in_max"),
)
STEP_FIELDS = (
    *("key", "id_step", "step_het_comp", "state", "time_start", "time_end", "time_suspended", "nodes_alloc"),
    *("task_cnt", "nodelist", "tres_alloc", "name", "submit_line", "exit_code", *USAGE_FIELDS),
)


def fetch_packed(server: Server, query: str, keys: Sequence[int], **parts: object) -> Rows | None:
    """The rows of these jobs, or None if they are too many for one value. One job's always come."""
    parts |= {"keys": ",".join(map(str, keys)), "separator": f"cast(x'{_SEPARATOR.hex()}' as binary)"}
    closing = f"separator x'{_SEPARATOR.hex()}')"
    ((count, value),) = server.rows(query, opening="count(*), group_concat(", closing=closing, **parts)
    if len(value or b"") < server.longest_value:
        return count, value or b""
    if len(keys) > 1:
        return None
    rows = server.column(query, opening="", closing="", **parts)
    return len(rows), _SEPARATOR.join(filter(None, rows))


class Packed:
    def __init__(self, rows: Rows, fields: Sequence[str]) -> None:
        self.size, value = rows
        whole = pa.array([value.decode(errors="replace")] if value else [], pa.string())
        self._values, self._fields = pc.split_pattern(whole, _SEPARATOR).flatten(), fields
        if len(self._values) != self.size * len(fields):
            raise TresauditError(
                "a row is longer than the server's max_allowed_packet, or holds a NULL where slurmdbd writes none; "
                "raise that limit, or use --sacct"
            )

    def text(self, field: str) -> pa.Array:
        return self._values.take(np.arange(self._fields.index(field), len(self._values), len(self._fields)))

    def keys(self) -> NDArray[np.uint64]:
        return np.asarray(self.text("key").cast(pa.uint64()))

    def number(self, field: str) -> NDArray[np.int64]:
        return np.asarray(self.text(field).cast(pa.int64()))

    def time(self, field: str) -> NDArray[np.int64]:
        """Seconds, with 0 for Slurm's "not set" and "never", and for anything larger."""
        seconds = np.asarray(self.text(field).cast(pa.uint64()))
        return np.where(seconds < 2**32 - 2, seconds, 0).astype(np.int64)
