"""What the memory holds. Once its words are unswapped, one layout fits every model."""

import struct
from datetime import datetime

from drivers.readings import Pressure

RECORD = struct.Struct("<4B2H")
HIGHEST_SYSTOLIC_BYTE, SYSTOLIC_OFFSET = 0xE1, 25
IRREGULAR, MOVEMENT, WELL_FITTED = 1 << 14, 1 << 15, 1 << 12


def swap_words(data: bytes) -> bytes:
    swapped = bytearray(data)
    swapped[::2], swapped[1::2] = data[1::2], data[::2]
    return bytes(swapped)


def sum_is_right(block: bytes) -> bool:
    return sum(block[:-2]) % 256 == block[-2]


def is_empty(record: bytes) -> bool:
    return record[0] > HIGHEST_SYSTOLIC_BYTE or not any(record)


def decode_record(record: bytes, slot: int) -> Pressure:
    systolic, diastolic, pulse, year, date, clock = RECORD.unpack_from(record)
    return Pressure(
        time=_time(year & 63, date >> 10 & 15, date >> 5 & 31, date & 31, clock >> 6 & 63, clock & 63),
        # A clock that was never set gives every record one stamp. The running number tells them apart.
        raw_stamp=(record[3:8] + record[10:12]).hex(),
        systolic=systolic + SYSTOLIC_OFFSET,
        diastolic=diastolic,
        pulse=pulse or None,
        slot=slot,
        irregular=bool(date & IRREGULAR),
        movement=bool(date & MOVEMENT),
        loose_cuff=not clock & WELL_FITTED,
    )


def next_slots(index: bytes) -> list[int]:
    """Where each user's next record goes, which in a full ring is the oldest."""
    return [index[0], index[2]]


def is_clock(block: bytes) -> bool:
    """Other settings have sums too, so a wrong map could find a sound block that is no clock."""
    return sum_is_right(block) and _time(*block[-8:-3] + b"\0") is not None


def decode_clock(block: bytes) -> datetime | None:
    return _time(*block[-8:-2])


def with_time(block: bytes, now: datetime) -> bytes:
    """The bytes before the time are other settings, and stay."""
    body = block[:-8] + bytes([now.year - 2000, *now.timetuple()[1:6]])
    return body + bytes([sum(body) % 256, 0])


def _time(year: int, month: int, day: int, hour: int, minute: int, second: int) -> datetime | None:
    try:
        return datetime(2000 + year, month, day, hour, minute, second)
    except ValueError:  # second 63, from a clock that was never set
        return None
