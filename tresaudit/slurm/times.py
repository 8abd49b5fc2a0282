"""Times as Slurm's commands take and print them."""

import os
import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import Literal
from zoneinfo import ZoneInfo

from tresaudit.common.text import shortened
from tresaudit.errors import TresauditError

NO_TIME = ("", "Unknown", "None", "0", "4294967294", "4294967295")
YEARS = range(1969, 9999)
"""Those of a time that can be read. It can then be spelt in any zone."""
EPOCH_FORMAT = "%s"

_FILES_THAT_NAME_NO_ZONE = ("posix", "right/", "localtime")
_DIGITS_OF_SECONDS = 10
_DIGITS_OF_DAYS = range(5, 9)
"""From a spreadsheet's 45717 to 20250301. As seconds they would all be before 1974."""
_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86400, "weeks": 604800}
_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_HOURS = {"midnight": 0, "elevenses": 11, "noon": 12, "fika": 15, "teatime": 16}
_CLOCKS = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p", "%I%p")
# Slurm's own short dates put the month first.
_SLURM_DATES = ("%m/%d/%y", "%m.%d.%y", "%m%d%y", "%m/%d/%Y")
_DATES_WITHOUT_YEAR, _A_LEAP_YEAR = ("%m/%d/%Y", "%m.%d/%Y", "%m%d/%Y"), 2000
_PLAIN_DAYS = ("%Y/%m/%d", "%Y-%m-%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_UNAMBIGUOUS = (*(f"{day} %H:%M:%S" for day in _PLAIN_DAYS), "%a %b %d %H:%M:%S %Y")
_SHORTHANDS_OF_C = {"%F": "%Y-%m-%d", "%D": "%m/%d/%y", "%T": "%H:%M:%S", "%R": "%H:%M", "%r": "%I:%M:%S %p"}
_SHORTHANDS_OF_C |= {"%e": "%d", "%h": "%b", "%k": "%H", "%l": "%I"}
"""SLURM_TIME_FORMAT can have these, which Python's strptime lacks."""
_NUMERIC_DATE = re.compile(r"(\d\d?)([/-])(\d\d?)\2(\d{4}|\d\d)(?:T|-|,? +)(\d.*)", re.ASCII)

DateOrder = Literal["day first", "month first"]


def time_zone(name: str | None) -> ZoneInfo:
    """The named zone, or the local one."""
    from tzlocal import get_localzone_name

    with suppress(KeyError, ValueError, OSError):
        zone = ZoneInfo(name or get_localzone_name() or "UTC")
        if not zone.key.startswith(_FILES_THAT_NAME_NO_ZONE) and (name or _follows_tz(zone)):
            return zone
    problem = f"there is no time zone {name!r}" if name else "the local time zone has no name"
    raise TresauditError(f"{problem}; give --timezone with a name such as Europe/Oslo or UTC")


def _follows_tz(zone: ZoneInfo) -> bool:
    """sacct also obeys a TZ that is no name, such as CET-1CEST, for which tzlocal gives the host's zone."""
    if os.environ.get("TZ", zone.key).endswith(zone.key):
        return True
    seasons = (datetime(datetime.now(UTC).year, month, 1, tzinfo=zone) for month in (1, 7))
    return all(moment.utcoffset() == moment.astimezone().utcoffset() for moment in seasons)


def parse_moment(text: str, zone: tzinfo, now: datetime, after: datetime | None = None) -> datetime:
    """A time spelt as for sacct -S, such as 2025-03-01, now-7days, yesterday or 13:00. Raises ValueError.

    As in sacct, a date without a year is last year's if its month is yet to come, unless it is to lie `after` that.
    """
    try:
        moment = _moment(text.strip().lower(), now.astimezone(zone), after)
        moment = (moment if moment.tzinfo else moment.replace(tzinfo=zone)).astimezone(UTC)
        if moment.year in YEARS:
            return moment
    except (ValueError, OverflowError, OSError):
        pass
    raise ValueError(f"{shortened(text)!r} is not a time such as 2025-03-01, 2025-03-01T08:00, yesterday or now-7days")


def _moment(text: str, now: datetime, after: datetime | None) -> datetime:
    midnight = now.replace(hour=0, minute=0, second=0, microsecond=0, fold=0)
    if found := re.fullmatch(r"now(?:([+-]\d+) ?([a-z]*))?", text):
        unit = next((seconds for name, seconds in _UNITS.items() if name.startswith(found[2] or "s")), None)
        if unit is None:
            raise ValueError(text)
        return now.astimezone(UTC) + timedelta(seconds=int(found[1] or 0) * unit)
    if text in _DAYS or text in _HOURS:
        return midnight + timedelta(days=_DAYS.get(text, 0), hours=_HOURS.get(text, 0))
    if text in ("this-month", "last-month"):
        first = midnight.replace(day=1)
        return first if text == "this-month" else (first - timedelta(days=1)).replace(day=1)
    if found := re.fullmatch(r"uts(\d+)|(\d{9,10})", text):
        return datetime.fromtimestamp(int(found[1] or found[2]), UTC)
    if re.match(r"\d{4}-", text):
        return datetime.fromisoformat(text.upper() + ("-01" if len(text) == len("2025-03") else ""))
    if clock := _first_fit(text.replace(" ", ""), _CLOCKS):
        return datetime.combine(midnight, clock.time())
    day, _, time = text.partition("-")
    if not (clock := _first_fit(time or "00:00", _CLOCKS)):
        raise ValueError(text)
    if date := _first_fit(f"{day}/{_A_LEAP_YEAR}", _DATES_WITHOUT_YEAR):
        return _in_its_year(datetime.combine(date, clock.time(), now.tzinfo), now, after)
    if date := _first_fit(day, _SLURM_DATES):
        return datetime.combine(date, clock.time())
    raise ValueError(text)


def _in_its_year(moment: datetime, now: datetime, after: datetime | None) -> datetime:
    if moment.month > now.month:
        with suppress(ValueError):  # Last year had no 29 February.
            last_years = moment.replace(year=now.year - 1)
            if not after or last_years > after:
                return last_years
    return moment.replace(year=now.year)


def has_numeric_date(text: str) -> bool:
    return bool(_NUMERIC_DATE.fullmatch(text))


def proven_order(text: str) -> DateOrder | None:
    """The only order in which a time such as `25/12/2025 15:29:04` can be read."""
    readings = _numeric_readings(text)
    return next(iter(readings)) if len(readings) == 1 else None


@lru_cache(maxsize=2**16)
def _numeric_readings(text: str) -> dict[DateOrder, datetime]:
    if not (found := _NUMERIC_DATE.fullmatch(text)):
        return {}
    first, _, second, year, clock = found.groups()
    if len(year) == 2 and int(first) > 12:  # 25/12/24 could as well begin with its year.
        return {}
    dates: dict[DateOrder, str] = {"month first": f"{first}/{second}", "day first": f"{second}/{first}"}
    patterns = tuple(f"%m/%d/{'%Y' if len(year) == 4 else '%y'} {each}" for each in ("%H:%M:%S", "%I:%M:%S%p"))
    readings = {order: _first_fit(f"{date}/{year} {clock.replace(' ', '')}", patterns) for order, date in dates.items()}
    return {order: moment for order, moment in readings.items() if moment}


def are_seconds(digits: int, pattern: str | None) -> bool:
    """Whether a listing's whole numbers of this length count seconds since 1970."""
    if pattern == EPOCH_FORMAT:
        return digits <= _DIGITS_OF_SECONDS
    may_follow_pattern = _digits_spelt_by(pattern) in (digits, digits + 1)  # A spreadsheet drops a leading zero.
    return digits <= _DIGITS_OF_SECONDS and digits not in _DIGITS_OF_DAYS and not may_follow_pattern


@lru_cache
def _digits_spelt_by(pattern: str | None) -> int:
    """0 unless the pattern gives digits alone."""
    if not pattern or not re.fullmatch("(?:%[YymdjHMS])+", pattern):
        return 0
    return len(datetime(2025, 1, 1).strftime(pattern))


def parse_listed_time(text: str, pattern: str | None, order: DateOrder | None = None) -> datetime | None:
    """A time in a listing, naive unless it says its offset. Raises ValueError."""
    if text.capitalize() in NO_TIME:
        return None
    if re.fullmatch(r"\d{1,10}", text, re.ASCII) and are_seconds(len(text), pattern):
        return datetime.fromtimestamp(int(text), UTC)
    # Without its leading zero, 1032025 is the first of March as well as the tenth.
    lacks_digits = text.isdecimal() and len(text) < _digits_spelt_by(pattern)
    moment = _first_fit(text, (_spelt_out(pattern),)) if pattern and not lacks_digits else None
    has_seconds = re.search(r"\d:\d\d:\d\d", text)
    if not moment and not pattern and (readings := _numeric_readings(text)):
        meanings = {reading for its_order, reading in readings.items() if order in (None, its_order)}
        moment = meanings.pop() if len(meanings) == 1 else None
    elif not moment and has_seconds:
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.upper().replace(" UTC", "Z"))
        moment = moment or _first_fit(re.sub(r"(?<=\d)T", " ", text), _UNAMBIGUOUS)
    if moment and moment.year in YEARS:
        return moment
    if re.fullmatch(r"\d{5}(?:[.,]\d+)?", text, re.ASCII):
        raise ValueError(f"{shortened(text)!r} is a spreadsheet's day number; save the column as dates with seconds")
    if re.match(r"\d\d?[/.-]\d\d?[T -]\d\d?:\d\d", text):
        raise ValueError(f"{shortened(text)!r} lacks its year; export again without SLURM_TIME_FORMAT")
    if has_seconds and re.match(r"\d{1,2}[/.-]\d{1,2}[/.-]\d", text):
        raise ValueError(f"{text!r} could be day or month first; say which with --time-format '%d/%m/%Y %H:%M:%S'")
    lack = "lacks its seconds" if re.search(r"\d:\d\d", text) and not has_seconds else "is not a time"
    raise ValueError(f"{shortened(text)!r} {lack}; export again, or give its spelling with --time-format")


def _spelt_out(pattern: str) -> str:
    return re.sub("%.", lambda found: _SHORTHANDS_OF_C.get(found[0], found[0]), pattern)


def listed_time_in_utc(
    text: str, zone: tzinfo | None, pattern: str | None = None, order: DateOrder | None = None
) -> datetime | None:
    """`zone` is that of a time without an offset, or None for the local one. Raises ValueError."""
    moment = parse_listed_time(text, pattern, order)
    return moment and moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC)


def _first_fit(text: str, patterns: tuple[str, ...]) -> datetime | None:
    for pattern in patterns:
        with suppress(ValueError, re.error):
            return datetime.strptime(text, pattern)
    return None
