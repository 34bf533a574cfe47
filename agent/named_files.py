"""Files that are named on the command line and read whole."""

from collections.abc import Callable
from pathlib import Path

from agent.errors import Failure
from drivers.readings import Unreadable


def read_file[T](path: Path, reader: Callable[[bytes], T], largest: int = 64 << 20) -> T:
    with path.open("rb") as file:
        data = file.read(largest + 1)  # a pipe does not tell its size
    if len(data) > largest:
        raise Failure(f"{path}: larger than the limit of {largest >> 20} MiB.")
    try:
        return reader(data)
    except Unreadable as error:
        raise Failure(f"{path}: {error}.") from None
