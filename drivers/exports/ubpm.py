"""The JSON of Universal Blood Pressure Manager, which omblepy also writes. It holds two people."""

from collections.abc import Iterator
from datetime import datetime

import msgspec

from drivers.archives import File
from drivers.exports.accounts import pressures_of, pulse_of, read_json
from drivers.exports.dates import Calendar
from drivers.exports.options import ReadOptions
from drivers.readings import Pressure, Recording


class Entry(msgspec.Struct):
    date: str = ""
    time: str = ""
    sys: float | None = None
    dia: float | None = None
    bpm: float | None = None
    ihb: bool | None = None
    mov: bool | None = None


class Users(msgspec.Struct, rename="upper"):
    u1: list[Entry] = []
    u2: list[Entry] = []


class Log(msgspec.Struct, rename="upper"):
    ubpm: Users


def read_ubpm(file: File, options: ReadOptions) -> Iterator[Recording]:
    users, calendar = read_json(file, Log).ubpm, Calendar(options)
    entries = [(slot, entry) for slot, own in enumerate([users.u1, users.u2], 1) for entry in own]
    stamps = calendar.stamps([f"{entry.date} {entry.time}" for _, entry in entries])
    yield pressures_of(
        Pressure(
            time=calendar.moment(stamp),
            systolic=entry.sys or 0,
            diastolic=entry.dia or 0,
            pulse=pulse_of(entry.bpm),
            irregular=entry.ihb,
            movement=entry.mov,
            slot=slot,
        )
        if isinstance(stamp, datetime)
        else None
        for (slot, entry), stamp in zip(entries, stamps, strict=True)
    )
