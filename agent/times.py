"""Stored times as people and payloads see them."""

from datetime import date, datetime, timedelta, timezone
from functools import cache

MINUTE, HOUR, DAY = 60, 3600, 86400


@cache
def _fixed_zone(utc_offset: int) -> timezone:
    return timezone(timedelta(seconds=utc_offset))


def local_time(time: float, utc_offset: int) -> datetime:
    return datetime.fromtimestamp(time, _fixed_zone(utc_offset))


def date_of(day_number: float) -> date:
    """The date that is this many days after 1970-01-01."""
    return date(1970, 1, 1) + timedelta(days=int(day_number))
