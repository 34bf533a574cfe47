"""Whether the host's clock can be believed. Most Pis boot with the time at which they last ran."""

import time
from dataclasses import dataclass
from pathlib import Path

TIMESYNC = Path("/run/systemd/timesync")  # exists while systemd-timesyncd runs
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


@dataclass(frozen=True, slots=True)
class Boot:
    """When this boot began by the present clock. A later step of the clock moves that by as much."""

    id: str
    began: float


def synchronised() -> bool:
    return not TIMESYNC.is_dir() or (TIMESYNC / "synchronized").exists()


def this_boot() -> Boot:
    return Boot(BOOT_ID.read_text().strip(), time.time() - time.monotonic())
