"""The one pass over a FIT file that cannot be done on arrays: finding where each message starts."""

import re
import struct
from dataclasses import dataclass, field
from functools import lru_cache

from fastcrc import crc16

SIGNATURE = b".FIT"
PADDING = b"\x00\xff\r\n"
HEADER = re.compile(rb"[\x0c\x0e].{7}\.FIT", re.DOTALL)
DEFINITION, DEVELOPER_FIELDS, COMPRESSED = 0x40, 0x20, 0x80
NOT_DATA = 1 << 29  # a step past the end of any file, which ends the inner loop at no extra cost


@dataclass(frozen=True, slots=True, eq=False)
class Layout:
    """A definition message: the place of each field in the messages that follow it."""

    message: int
    big_endian: bool
    size: int
    fields: dict[int, tuple[int, int, int]]  # number: offset, size, base type


@dataclass(slots=True)
class Frames:
    """Message positions, and each definition: its local type, its layout, and the messages before it."""

    positions: list[int] = field(default_factory=list)
    locals: list[int] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    defined_after: list[int] = field(default_factory=list)


def is_fit(data: bytes, at: int = 0) -> bool:
    return data[at + 8 : at + 12] == SIGNATURE and data[at] >= 12


def find_frames(data: bytes) -> tuple[Frames, str | None]:
    """Every whole message of all the files chained in `data`, and the first fault."""
    frames, damage, start = Frames(), None, 0
    while start < len(data):
        if not is_fit(data, start):
            damage, start = damage or "there are bytes after its end", _next_file(data, start)
            continue
        header_size, size = struct.unpack_from("<B3xI", data, start)
        body, end = min(start + header_size, len(data)), start + header_size + size
        if size == 0 and not is_fit(data, body + 2):
            damage, start = "the recording was never finished", _next_file(data, body)
            _walk(data, body, start, frames)
            continue
        unsound = crc16.arc(data[start : end + 2]) and crc16.arc(data[body : end + 2])
        if unsound and data[end + 2 : (following := _next_file(data, end))].strip(PADDING):
            damage, start = damage or "its header states too small a size", following
            _walk(data, body, start, frames)
            continue
        fault = _walk(data, body, min(end, len(data)), frames)
        if end + 2 > len(data):
            fault = "it is cut short"
        elif unsound:
            fault = fault or "its checksum is wrong"
        damage = damage or fault
        start = end + 2
    return frames, damage


def _next_file(data: bytes, at: int) -> int:
    found = HEADER.search(data, at)
    return found.start() if found else len(data)


def _walk(data: bytes, position: int, end: int, frames: Frames) -> str | None:
    steps = [NOT_DATA] * 256
    positions = frames.positions
    while True:
        while position < end:
            positions.append(position)
            position += steps[data[position]]
        if position == end:
            return None
        if position < NOT_DATA:
            positions.pop()
            return "its last message is cut short"

        position = positions.pop()
        header = data[position]
        if header & (COMPRESSED | DEFINITION) != DEFINITION:
            return f"the message at byte {position} has no definition"
        after = position + 6
        if after <= end:
            after += 3 * data[after - 1]
        if header & DEVELOPER_FIELDS:
            after += 1 + 3 * data[after] if after < end else 1
        if after > end:
            return "its last definition is cut short"

        layout, local = _layout(data[position + 2 : after]), header & 15
        steps[local] = steps[local + 16] = steps[local + 32] = steps[local + 48] = layout.size
        if local < 4:
            first = COMPRESSED + 32 * local
            steps[first : first + 32] = [layout.size] * 32
        frames.locals.append(local)
        frames.layouts.append(layout)
        frames.defined_after.append(len(positions))
        position = after


@lru_cache(maxsize=2048)
def _layout(definition: bytes) -> Layout:
    big_endian = definition[0] == 1
    end = 4 + 3 * definition[3]
    fields, offset = {}, 1
    for number, size, base_type in struct.iter_unpack("3B", definition[4:end]):
        fields[number] = (offset, size, base_type & 0x1F)
        offset += size
    message = int.from_bytes(definition[1:3], "big" if big_endian else "little")
    return Layout(message, big_endian, offset + sum(definition[end + 2 :: 3]), fields)
