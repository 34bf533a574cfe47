"""The Blood Pressure Measurement characteristic (2A35), as real cuffs send it."""

import struct
from dataclasses import dataclass
from datetime import datetime

from drivers.ble.clock import STAMP, decode_time
from drivers.readings import MMHG_PER_KPA, NO_SLOT, Pressure

KPA, TIME, PULSE, USER, STATUS = 1, 2, 4, 8, 16
MOVEMENT, LOOSE_CUFF, IRREGULAR, BAD_POSITION = 1, 2, 4, 32
NOT_NUMBERS = range(0x07FE, 0x0803)


@dataclass(frozen=True, slots=True)
class Measurement:
    """What the bytes say, before any check of plausibility."""

    in_kpa: bool
    systolic: float | None
    diastolic: float | None
    mean: float | None
    stamp: bytes
    pulse: float | None
    user: int | None
    status: int | None

    @property
    def time(self) -> datetime | None:
        return decode_time(self.stamp)

    def pressure(self) -> Pressure | None:
        """None for a failed measurement, which cuffs send like any other."""
        reading = Pressure(
            time=self.time,
            raw_stamp=self.stamp.hex(),
            systolic=self._mmhg(self.systolic),
            diastolic=self._mmhg(self.diastolic),
            mean=self._mmhg(self.mean) or None,
            pulse=self.pulse if _is_pulse(self.pulse) else None,
            slot=NO_SLOT if self.user is None else self.user,
            irregular=self._flag(IRREGULAR),
            movement=self._flag(MOVEMENT),
            loose_cuff=self._flag(LOOSE_CUFF),
            bad_position=self._flag(BAD_POSITION),
            raw_status=self.status,
        )
        return reading if reading.plausible else None

    def _mmhg(self, value: float | None) -> float:
        return round((value or 0) * (MMHG_PER_KPA if self.in_kpa else 1), 1)

    def _flag(self, bit: int) -> bool | None:
        return None if self.status is None else bool(self.status & bit)


def sfloat(data: bytes) -> float | None:
    word = int.from_bytes(data, "little")
    if not data or word in NOT_NUMBERS:
        return None
    exponent, mantissa = (word >> 12 ^ 8) - 8, (word & 0xFFF ^ 0x800) - 0x800
    return float(f"{mantissa}e{exponent}")


def decode(data: bytes) -> Measurement | None:
    """None for a packet that is shorter than its flags promise."""
    flags = data[0] if data else 0
    sizes = {TIME: STAMP.size, PULSE: 2, USER: 1, STATUS: 2}
    promised = 7 + sum(size for bit, size in sizes.items() if flags & bit)
    if len(data) < promised:
        return None
    if flags & STATUS and len(data) == promised + 1:
        flags |= USER  # some Beurer cuffs send the user without its flag
    layout = "x2s2s2s" + "".join(f"{size if flags & bit else 0}s" for bit, size in sizes.items())
    systolic, diastolic, mean, stamp, pulse, user, status = struct.unpack_from(layout, data)
    if (
        pulse
        and sfloat(pulse) is not None
        and not _is_pulse(sfloat(pulse))
        and pulse[0] == 0
        and 20 <= pulse[1] <= 240
    ):
        pulse, status = pulse[::-1], status[::-1]  # and the same cuffs send these two big-endian
    return Measurement(
        in_kpa=bool(flags & KPA),
        systolic=sfloat(systolic),
        diastolic=sfloat(diastolic),
        mean=sfloat(mean),
        stamp=stamp,
        pulse=sfloat(pulse),
        user=user[0] if user else None,
        status=int.from_bytes(status, "little") if status else None,
    )


def _is_pulse(value: float | None) -> bool:
    return value is not None and 20 <= value <= 250
