"""The frames that carry commands and replies."""

import struct
from dataclasses import dataclass
from functools import reduce
from operator import xor

OPEN, READ, WRITE, CLOSE, REPLY = 0x0000, 0x0100, 0x01C0, 0x0F00, 0x8000
HEAD = struct.Struct(">BHHB")
BARE_SIZE = HEAD.size + 2


@dataclass(frozen=True, slots=True)
class Frame:
    type: int
    address: int = 0
    size: int = 0
    data: bytes = b""

    def encode(self) -> bytes:
        body = HEAD.pack(BARE_SIZE + len(self.data), self.type, self.address, self.size) + self.data + b"\0"
        return body + bytes([reduce(xor, body)])


def decode(padded: bytes) -> Frame | None:
    """None for a frame that is cut short or damaged."""
    if not padded or not BARE_SIZE <= padded[0] <= len(padded) or reduce(xor, padded[: padded[0]]):
        return None
    length, kind, address, size = HEAD.unpack_from(padded)
    return Frame(kind, address, size, padded[HEAD.size : length - 2])
