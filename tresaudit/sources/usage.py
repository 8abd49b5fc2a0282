"""What steps used, as numbers. The texts are nearly all distinct, so only Arrow reads them.

A value that cannot be read is null. CPU times are cut to what sacct prints, so that every source gives the same.
"""

from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tresaudit.sources.durations import seconds_of

FIELDS = (
    *("TotalCPU", "UserCPU", "SystemCPU", "MaxRSS", "TRESUsageInTot", "TRESUsageInMax"),
    *("ConsumedEnergyRaw", "ConsumedEnergy"),
)
_UNSET = (2**64 - 2, 2**64 - 1)

Parser = Callable[[pa.Array], pa.Array]

_MIB = float(2**20)
_UNITS = "KMGTPE"
_CLOCK = r"(?:(?:\d{1,18}-)?\d{1,6}:)?[0-5]\d:[0-5]\d(?:\.\d{1,6})?"
_TOTAL_OF = {"max_rss_mib": "total_rss_mib", "max_gpu_util": "total_gpu_util"}
_NULL = pa.scalar(None, pa.string())


class _Entries:
    """A column of lists such as `cpu=00:00:02,mem=11072K`."""

    def __init__(self, texts: pa.Array) -> None:
        lists = pc.split_pattern(texts, ",")
        self._entries, self._rows, self._size = lists.flatten(), pc.list_parent_indices(lists).to_numpy(), len(texts)
        self._initials = _byte_of_each(self._entries, 0)

    def read(self, key: str, parse: Parser, unless_in: pa.Array | None = None) -> pa.Array:
        """Rows that have a value in `unless_in` are left null."""
        places = np.flatnonzero(self._initials == ord(key[0]))
        if unless_in is not None:
            places = places[unless_in.is_null().to_numpy(zero_copy_only=False)[self._rows[places]]]
        if not len(places):
            return pa.nulls(self._size, pa.float64())
        entries = self._entries.take(places)
        has_key = pc.starts_with(entries, f"{key}=")
        values = parse(pc.binary_replace_slice(entries.filter(has_key), 0, len(key) + 1, ""))
        numbers = np.full(self._size, np.nan)
        numbers[self._rows[places[has_key.to_numpy(zero_copy_only=False)]]] = values.to_numpy(zero_copy_only=False)
        return pa.array(numbers, from_pandas=True)


def _byte_of_each(texts: pa.StringArray, place: int) -> NDArray[np.uint8]:
    """The first, for 0, or the last, for -1. That of an empty text means nothing."""
    _, offsets, characters = texts.buffers()
    if not characters:
        return np.zeros(len(texts), np.uint8)
    bounds = np.frombuffer(offsets, np.int32, len(texts) + 1, texts.offset * 4)
    return np.frombuffer(characters, np.uint8).take(bounds[1:] - 1 if place else bounds[:-1], mode="clip")


def usage_of_sacct(texts: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
    """Of several fields for one column, the first that has a value counts."""
    found: list[tuple[str, pa.Array]] = []
    if "TotalCPU" in texts:
        found.append(("cpu_time_s", _seconds(texts["TotalCPU"])))
    elif "UserCPU" in texts and "SystemCPU" in texts:
        found.append(("cpu_time_s", pc.add(_seconds(texts["UserCPU"]), _seconds(texts["SystemCPU"]))))
    if "MaxRSS" in texts:
        found.append(("max_rss_mib", _mebibytes(texts["MaxRSS"])))
    for field in "ConsumedEnergyRaw", "ConsumedEnergy":
        if field in texts:
            found.append(("energy_j", _amounts(texts[field], unit_step=1000)))
    if "TRESUsageInTot" in texts:
        totals = _Entries(texts["TRESUsageInTot"])
        found += _of_totals(totals, lambda name: name).items()
        found.append(("sampled_cpu_time_s", totals.read("cpu", _seconds)))
        found.append(("energy_j", totals.read("energy", _amounts, unless_in=dict(found).get("energy_j"))))
    if "TRESUsageInMax" in texts:
        found += _maxima_of_sacct(texts, dict(found)).items()
    columns: dict[str, pa.Array] = {}
    for name, values in found:
        columns[name] = pc.coalesce(columns[name], values) if name in columns else values
    return columns


def _maxima_of_sacct(texts: Mapping[str, pa.Array], totals: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
    """A step of one task has the same text as for its totals, which need not be read twice."""
    is_same = pc.equal(texts["TRESUsageInMax"], texts.get("TRESUsageInTot", _NULL)).fill_null(False)
    others = _of_maxima(_Entries(pc.if_else(is_same, _NULL, texts["TRESUsageInMax"])), lambda name: name)
    return {name: pc.if_else(is_same, totals.get(_TOTAL_OF[name]), values) for name, values in others.items()}


def usage_of_tables(text_of: Callable[[str], pa.Array], tres_names: Mapping[int, str]) -> dict[str, pa.Array]:
    """`text_of` gives a column of step_table, whose lists have the TRES by number."""
    numbers = {name: str(number) for number, name in tres_names.items()}

    def key_of(name: str) -> str:
        return numbers.get(name, name)

    totals, maxima = _Entries(text_of("tres_usage_in_tot")), _Entries(text_of("tres_usage_in_max"))
    seconds, microseconds = (
        reduce(pc.add, (_amounts(text_of(f"{mode}_{unit}")) for mode in ("user", "sys"))) for unit in ("sec", "usec")
    )
    return {
        **_of_totals(totals, key_of),
        **_of_maxima(maxima, key_of),
        "cpu_time_s": _to_milliseconds(pc.add(seconds, pc.divide(pc.floor(pc.divide(microseconds, 1e3)), 1e3))),
        "sampled_cpu_time_s": pc.floor(pc.divide(totals.read(key_of("cpu"), _amounts), 1e3)),
        "energy_j": _amounts(text_of("consumed_energy")),
    }


def _of_totals(totals: _Entries, key_of: Callable[[str], str]) -> dict[str, pa.Array]:
    return {
        "total_rss_mib": totals.read(key_of("mem"), _mebibytes),
        "total_gpu_util": totals.read(key_of("gres/gpuutil"), _percent),
        "total_gpu_mem_mib": totals.read(key_of("gres/gpumem"), _mebibytes),
    }


def _of_maxima(maxima: _Entries, key_of: Callable[[str], str]) -> dict[str, pa.Array]:
    return {
        "max_rss_mib": maxima.read(key_of("mem"), _mebibytes),
        "max_gpu_util": maxima.read(key_of("gres/gpuutil"), _percent),
    }


def _amounts(texts: pa.Array, unit_step: float = 1024, pattern: str = r"\d{1,20}(?:\.\d{1,6})?[KMGTPE]?") -> pa.Array:
    """Such as `1536` or `1.50K`."""
    is_unset = pc.is_in(texts, pa.array(map(str, _UNSET)))
    texts = pc.if_else(pc.and_not(pc.match_substring_regex(texts, f"^{pattern}$"), is_unset), texts, _NULL)
    unit_of_byte = np.ones(256)
    unit_of_byte[list(_UNITS.encode())] = float(unit_step) ** np.arange(1, len(_UNITS) + 1)
    return pc.multiply(pc.ascii_rtrim(texts, _UNITS).cast(pa.float64()), unit_of_byte[_byte_of_each(texts, -1)])


def _mebibytes(texts: pa.Array) -> pa.Array:
    return pc.divide(_amounts(texts), _MIB)


def _percent(texts: pa.Array) -> pa.Array:
    """Before 23.11.7 sacct scales it like a size, and `--units=G` leaves nothing of it."""
    return _amounts(texts, pattern=r"\d{1,20}K?")


def _seconds(texts: pa.Array) -> pa.Array:
    """`[DAYS-]HH:MM:SS` or `MM:SS.mmm`."""
    return _to_milliseconds(seconds_of(texts, _CLOCK))


def _to_milliseconds(seconds: pa.Array) -> pa.Array:
    return pc.round(seconds, 3)
