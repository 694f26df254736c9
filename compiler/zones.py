"""Time zones, worked out here, so that no engine needs a zone database and all agree."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])([01]?\d|2[0-3])(?::?([0-5]\d))?")
_UTC = ("", "z", "utc", "gmt", "etc/utc", "etc/gmt")
_EPOCH = datetime(1970, 1, 1)
_STEP = 5 * 86_400  # No zone has changed its offset twice in so short a time.
_END = int((datetime(2100, 1, 1) - _EPOCH).total_seconds())


def is_utc(name: str) -> bool:
    return name.lower() in _UTC


def zone_named(name: str) -> tzinfo | None:
    """By its IANA name, or as an offset."""
    if is_utc(name):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except LookupError, ValueError, OSError:
        return None


def shifted(moment: datetime, source: str, target: str) -> datetime:
    """What the clocks of one zone show when those of another show `moment`."""
    try:
        return moment.replace(tzinfo=zone_named(source)).astimezone(zone_named(target)).replace(tzinfo=None)
    except OverflowError:
        return moment


def seconds_of(moment: datetime) -> float:
    """Since 1970, of a time in UTC."""
    return (moment - _EPOCH).total_seconds()


@cache
def offsets(name: str) -> tuple[tuple[int | None, int], ...]:
    """In seconds: each offset from 1970 to 2100, after the local time that it lasts until. The last has no end."""
    zone = zone_named(name)

    def offset_at(local: int) -> int:
        offset = (_EPOCH + timedelta(seconds=local)).replace(tzinfo=zone).utcoffset()
        return int(offset.total_seconds()) if offset else 0

    def changes() -> Iterator[tuple[int, int]]:
        for start in range(0, _END, _STEP):
            if (before := offset_at(start)) != offset_at(start + _STEP):
                same = bisect_left(range(_STEP), True, key=lambda n: offset_at(start + n) != before)
                yield start + same, before

    return (*changes(), (None, offset_at(_END)))
