"""One daemon for each data folder."""

import fcntl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from agent.errors import Failure


@contextmanager
def sole_daemon(folder: Path) -> Iterator[None]:
    with (folder / "daemon.lock").open("ab") as lock:
        if not _take(lock, fcntl.LOCK_EX):
            time.sleep(0.2)  # `status` holds the lock for a moment when it looks
            if not _take(lock, fcntl.LOCK_EX):
                raise Failure(f"Another cardiod is already running on {folder}.")
        yield


def daemon_is_running(folder: Path) -> bool:
    with suppress(FileNotFoundError), (folder / "daemon.lock").open("rb") as lock:  # it may be read-only
        return not _take(lock, fcntl.LOCK_SH)
    return False


def _take(lock: BinaryIO, mode: int) -> bool:
    try:
        fcntl.flock(lock, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
