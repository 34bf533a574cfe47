"""The JSON that Garmin's account export has beside its FIT files, and the pressures of its web API."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from math import isnan

import msgspec

from drivers.archives import File
from drivers.exports.accounts import pressures_of, pulse_of, read_json
from drivers.exports.dates import YEARS, Calendar
from drivers.exports.options import ReadOptions
from drivers.readings import Day, Pressure, Rank, Recording

ORIGIN = "Garmin Connect"


class Values(msgspec.Struct):
    systolic: float | None = None
    diastolic: float | None = None
    pulse: float | None = None


class Details(msgspec.Struct, rename="camel"):
    calendar_date: list[int] | str = []


class Measurement(msgspec.Struct, rename="camel"):
    blood_pressure: Values | None = None
    meta_data: Details | None = None


class WebMeasurement(Values):
    utc: str | None = msgspec.field(default=None, name="measurementTimestampGMT")
    local: str | None = msgspec.field(default=None, name="measurementTimestampLocal")


class WebDay(msgspec.Struct):
    measurements: list[WebMeasurement] = []


class WebAnswer(msgspec.Struct, rename="camel"):
    measurement_summaries: list[WebDay]


class Summary(msgspec.Struct, rename="camel"):
    """A day's activity, or a night. Any key may be absent."""

    calendar_date: str | dict[str, str] = ""
    total_steps: float | None = None
    resting_heart_rate: float | None = None
    deep_sleep_seconds: float | None = None
    light_sleep_seconds: float | None = None
    rem_sleep_seconds: float | None = None
    start: str | float | None = msgspec.field(default=None, name="sleepStartTimestampGMT")
    end: str | float | None = msgspec.field(default=None, name="sleepEndTimestampGMT")


def read_pressures(file: File, options: ReadOptions) -> Iterator[Recording]:
    yield pressures_of((_pressure(each, options.zone) for each in read_json(file, list[Measurement])), ORIGIN)


def read_web_pressures(file: File, options: ReadOptions) -> Iterator[Recording]:
    """The web API gives each time twice, in UTC and on the local clock."""
    rows = [each for day in read_json(file, WebAnswer).measurement_summaries for each in day.measurements]
    cells = [cell or "" for row in rows for cell in (row.utc, row.local)]
    times = Calendar(options).instants(cells, UTC)[0].reshape(-1, 2).tolist()
    found: list[Pressure | None] = [None] * len(rows)
    for place, (row, (utc, local)) in enumerate(zip(rows, times, strict=True)):
        if row.systolic and row.diastolic and not isnan(utc):
            stated = abs(local - utc) <= 14 * 3600
            zone = timezone(timedelta(minutes=round((local - utc) / 60))) if stated else options.zone
            time = datetime.fromtimestamp(utc, zone)
            found[place] = Pressure(
                time=time, systolic=row.systolic, diastolic=row.diastolic, pulse=pulse_of(row.pulse)
            )
    yield pressures_of(found, f"{ORIGIN}: web")


def read_summaries(file: File, options: ReadOptions) -> Iterator[Recording]:
    rows, calendar = read_json(file, list[Summary]), Calendar(options)
    labels = [row.calendar_date for row in rows]
    dates = calendar.stamps([each if isinstance(each, str) else each.get("date", "") for each in labels])
    times = calendar.instants([str(time) for row in rows for time in (row.start, row.end)], UTC)[0]
    days = []
    for row, day, (start, end) in zip(rows, dates, times.reshape(-1, 2).tolist(), strict=True):
        asleep = (
            sum(filter(None, [row.deep_sleep_seconds, row.light_sleep_seconds, row.rem_sleep_seconds])) / 60
        )
        steps, resting, minutes = (
            n if n and n > 0 else None for n in (row.total_steps, row.resting_heart_rate, asleep)
        )
        night = (start, end) if minutes and start < end else (None, None)
        if day and (steps or resting or minutes):
            days.append(Day(date.fromordinal(day.toordinal()), steps, None, resting, minutes, *night))
    yield Recording(rank=Rank.WATCH, origin=ORIGIN, days=days)


def _pressure(measurement: Measurement, zone: tzinfo) -> Pressure | None:
    values, stamp = measurement.blood_pressure, (measurement.meta_data or Details()).calendar_date
    try:
        if isinstance(stamp, str):
            time = datetime.fromisoformat(stamp)
        else:
            year, month, day, hour, minute, second = [*stamp, 0][:6]
            time = datetime(year, month, day, hour, minute, second)
    except ValueError, OverflowError:
        return None
    if not (values and values.systolic and values.diastolic and time.year in YEARS):
        return None
    return Pressure(
        time=time.replace(tzinfo=time.tzinfo or zone),
        systolic=values.systolic,
        diastolic=values.diastolic,
        pulse=pulse_of(values.pulse),
    )
