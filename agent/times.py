"""Stored times as people and payloads see them."""

from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cache

MINUTE, HOUR, DAY = 60, 3600, 86400
WEEK = 7 * DAY
CLOCK_AHEAD_S = 1.5 * HOUR  # a cuff that has missed the end of summer time is still believed
EPOCH = date(1970, 1, 1)


@cache
def _fixed_zone(utc_offset: int) -> timezone:
    return timezone(timedelta(seconds=utc_offset))


def local_time(time: float, utc_offset: int) -> datetime:
    return datetime.fromtimestamp(time, _fixed_zone(utc_offset))


def date_of(number: float) -> date:
    """The date that is this many days after 1970-01-01."""
    return EPOCH + timedelta(days=int(number))


def day_number(day: date) -> int:
    return (day - EPOCH).days


def midnight(day: date, zone: tzinfo) -> float:
    """When this day begins."""
    return datetime(day.year, day.month, day.day, tzinfo=zone).timestamp()
