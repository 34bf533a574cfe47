"""Whether a file is still being written. Half a table would give its last row a wrong value for good."""

import fcntl
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

UNCHANGED_S = 15


def is_being_written(path: Path) -> bool:
    """For a folder, whether any file in it is."""
    return any(map(_is_open_for_writing, path.rglob("*") if path.is_dir() else [path]))


def _is_open_for_writing(path: Path) -> bool:
    with suppress(OSError):  # the import will say why it cannot be read
        if path.is_file():
            known = _refuses_a_lease(path)
            return abs(time.time() - path.stat().st_ctime) < UNCHANGED_S if known is None else known
    return False


def _refuses_a_lease(path: Path) -> bool | None:
    """Linux knows for certain, but tells only the file's owner."""
    if sys.platform == "linux":
        with path.open("rb") as file, suppress(OSError):
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)  # a writer just now would otherwise kill us
            try:
                fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            except BlockingIOError:
                return True
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
            return False
    return None
