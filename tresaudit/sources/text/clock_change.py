"""In the hour that autumn repeats, a local time can mean two instants. The rest of the record often says which."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Slurm can read its clock for Elapsed a moment before or after it does for End.
_ELAPSED_SLACK_S = 2
_CAUSES = {"eligible_time": "submit_time", "start_time": "submit_time", "end_time": "start_time"}


class Readings(NamedTuple):
    earliest: pa.Array
    latest: pa.Array


def settle_times(times: Mapping[str, Readings], columns: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
    """The time columns and `times_exact`. A time is in the first of the two hours unless something rules that out."""
    settled = {column: readings.earliest for column, readings in times.items()}
    exact = pa.repeat(True, len(columns["line"]))
    for earliest, latest in times.values():
        exact = pc.and_(exact, pc.equal(earliest, latest).fill_null(True))
    if not exact.false_count:
        return {**settled, "times_exact": exact}
    for effect, cause in _CAUSES.items():
        if cause in times and effect in times:
            too_early = pc.less(settled[effect], settled[cause]).fill_null(False)
            settled[effect] = pc.if_else(too_early, times[effect].latest, settled[effect])
    if "start_time" in times and "end_time" in times and "elapsed_s" in columns:
        starts = settled["start_time"], times["start_time"].latest
        ends = settled["end_time"], times["end_time"].latest
        settled["start_time"], settled["end_time"] = _fitting_elapsed(starts, ends, columns)
    return {**settled, "times_exact": exact}


def _fitting_elapsed(
    starts: tuple[pa.Array, ...], ends: tuple[pa.Array, ...], columns: Mapping[str, pa.Array]
) -> tuple[pa.Array, pa.Array]:
    """The first pair that lies Elapsed apart; else, as after a suspension that is not listed, the first with room."""
    suspended = columns["suspended_s"].fill_null(0) if "suspended_s" in columns else 0
    lasted = pc.add(columns["elapsed_s"], suspended)
    pairs = [(start, end) for start in starts for end in ends]
    spare = np.array(
        [pc.subtract(pc.seconds_between(start, end), lasted).fill_null(0).to_numpy() for start, end in pairs]
    )
    misfit = np.select([abs(spare) <= _ELAPSED_SLACK_S, spare > 0], [0, 1], 2)
    best = pa.array(misfit.argmin(axis=0))
    return pc.choose(best, *(start for start, _ in pairs)), pc.choose(best, *(end for _, end in pairs))
