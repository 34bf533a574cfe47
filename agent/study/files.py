"""Files that are named on the command line and read whole."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from agent.errors import Failure
from drivers.cpet.reader import LARGEST_FILE
from drivers.readings import Unreadable

T = TypeVar("T")


def read_file(path: Path, reader: Callable[[bytes], T]) -> T:
    if path.stat().st_size > LARGEST_FILE:
        raise Failure(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB.")
    try:
        return reader(path.read_bytes())
    except Unreadable as error:
        raise Failure(f"{path}: {error}.") from None
