"""Rows that the server has packed into one value each, as columns."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tresaudit.errors import TresauditError

# slurmdbd stores C strings, so no value of its own holds a NUL.
_SEPARATOR = b"\0\x1f"
SEPARATOR_SQL = f"cast(x'{_SEPARATOR.hex()}' as binary)"

JOB_FIELDS = (
    *("key", "id_job", "id_array_job", "id_array_task", "array_max_tasks", "het_job_id", "het_job_offset", "id_user"),
    *("state", "time_submit", "time_eligible", "time_start", "time_end", "time_suspended", "timelimit", "nodes_alloc"),
    *("has_association", "array_task_str", "nodelist", "tres_req", "tres_alloc", "user", "name", "account"),
    *("partition", "qos", "reservation", "constraints", "submit_line"),
)
STEP_FIELDS = (
    *("key", "id_step", "step_het_comp", "state", "time_start", "time_end", "time_suspended", "nodes_alloc"),
    *("task_cnt", "nodelist", "tres_alloc", "name", "submit_line"),
)


def key_of(row: bytes) -> int:
    return int(row.partition(_SEPARATOR)[0])


class Packed:
    def __init__(self, rows: Sequence[bytes], fields: Sequence[str]) -> None:
        if None in rows:
            raise TresauditError("a row is longer than the server will send; raise its max_allowed_packet")
        whole = pa.array([_SEPARATOR.join(rows).decode(errors="replace")] if rows else [], pa.string())
        self._values = pc.split_pattern(whole, _SEPARATOR).flatten()
        if len(self._values) != len(rows) * len(fields):
            raise TresauditError("the tables hold a NULL or a NUL byte where slurmdbd writes none; use --sacct")
        self._fields, self.size = fields, len(rows)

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
