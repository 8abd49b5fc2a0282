"""Durations as sacct prints them, a column at a time."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_SECONDS_IN_A_PART = np.array([1, 60, 3600, 86400])


def seconds_of(texts: pa.Array, pattern: str) -> pa.Array:
    """Of those that match the pattern, which is some form of `[[DAYS-]HH:]MM:SS[.mmm]`. The others are null."""
    is_duration = pc.match_substring_regex(texts, f"^{pattern}$").fill_null(False)
    parts = pc.split_pattern(pc.replace_substring(texts.filter(is_duration), "-", ":"), ":")
    rows, numbers = pc.list_parent_indices(parts).to_numpy(), parts.flatten().cast(pa.float64()).to_numpy()
    from_the_right = parts.offsets.to_numpy()[rows + 1] - np.arange(len(rows)) - 1
    seconds = np.bincount(rows, numbers * _SECONDS_IN_A_PART[from_the_right])
    return pc.replace_with_mask(pa.nulls(len(texts), pa.float64()), is_duration, pa.array(seconds, pa.float64()))
