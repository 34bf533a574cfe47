"""Recognises a file by its content and hands it to its reader."""

from dataclasses import dataclass
from datetime import tzinfo

from drivers.exports.plain import read_plain_table
from drivers.fit.framing import is_fit
from drivers.fit.reader import read_fit
from drivers.readings import Recording, Unreadable


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """What a file may leave unsaid."""

    zone: tzinfo


def read(data: bytes, options: ReadOptions) -> list[Recording]:
    if not data:
        raise Unreadable("the file is empty")
    if is_fit(data):
        return read_fit(data, options.zone)
    return [read_plain_table(data, options.zone)]
