"""Whether the host's clock can be believed. Most Pis boot with the time at which they last ran."""

import ctypes
import time
from dataclasses import dataclass
from pathlib import Path

TIMESYNC = Path("/run/systemd/timesync")  # exists while systemd-timesyncd runs
OTHER_SERVICES = (Path("/run/chrony"), Path("/run/ntpd.pid"))  # these tell only the kernel
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
TIME_ERROR, ESTERROR = 5, 4  # of adjtimex(2): an answer, and a place in `struct timex`
UNKNOWN_ERROR_US = (16_000_000, 16)  # an older ntpd gives the 16 seconds unconverted


@dataclass(frozen=True, slots=True)
class Boot:
    """When this boot began by the present clock. A later step of the clock moves that by as much."""

    id: str
    began: float


def synchronised() -> bool:
    return verdict() is not False


def verdict() -> bool | None:
    """What the time service says, if there is one."""
    if TIMESYNC.is_dir():
        return (TIMESYNC / "synchronized").exists()
    if not any(sign.exists() for sign in OTHER_SERVICES):
        return None
    state, error_us = _ask_kernel()
    # Hours without a network bring TIME_ERROR back, but the estimate stays from when the clock was set.
    return None if state < 0 else state != TIME_ERROR or error_us not in UNKNOWN_ERROR_US


def boot_began() -> float:
    return time.time() - time.monotonic()


def this_boot() -> Boot:
    return Boot(BOOT_ID.read_text().strip(), boot_began())


def _ask_kernel() -> tuple[int, int]:
    timex = (ctypes.c_long * 64)()  # all zero, so it only reads
    return ctypes.CDLL(None).adjtimex(timex), timex[ESTERROR]
