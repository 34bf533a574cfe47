"""While `pair` talks to a device, the daemon leaves it alone."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def reserved(folder: Path, address: str) -> Iterator[None]:
    with _path(folder, address).open("ab") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        try:
            yield
        finally:
            _path(folder, address).unlink(missing_ok=True)


def being_paired(folder: Path, address: str) -> bool:
    try:
        with _path(folder, address).open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def _path(folder: Path, address: str) -> Path:
    return folder / f"pairing-{address.replace(':', '')}.lock"
