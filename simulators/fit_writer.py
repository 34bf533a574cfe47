"""Writes valid FIT files."""

import struct
from collections.abc import Sequence

from fastcrc import crc16

FIT_EPOCH = 631065600
BASE_TYPES = {"B": 0x02, "b": 0x01, "H": 0x84, "I": 0x86}
DEVELOPMENT = 255

Field = tuple[int, str, float | Sequence[int]]  # number, struct code, value or values


class FitWriter:
    def __init__(self, file_type: int, created: float, serial: int = 1, *, big_endian: bool = False) -> None:
        self._order = ">" if big_endian else "<"
        self._body = bytearray()
        self._local_types: dict[object, int] = {}
        self.write(
            0, (0, "B", file_type), (1, "H", DEVELOPMENT), (3, "I", serial), (4, "I", created - FIT_EPOCH)
        )

    def write(self, message: int, *fields: Field) -> None:
        values = [list(value) if isinstance(value, Sequence) else [round(value)] for _, _, value in fields]
        shape = tuple(
            (number, code, len(each)) for (number, code, _), each in zip(fields, values, strict=True)
        )
        if (message, shape) not in self._local_types:
            self._define(message, shape)
        layout = self._order + "B" + "".join(f"{count}{code}" for _, code, count in shape)
        self._body += struct.pack(
            layout, self._local_types[message, shape], *(n for each in values for n in each)
        )

    def write_at(self, time: float, message: int, *fields: Field) -> None:
        self.write(message, (253, "I", time - FIT_EPOCH), *fields)

    def _define(self, message: int, shape: tuple[tuple[int, str, int], ...]) -> None:
        if len(self._local_types) == 16:
            self._local_types.clear()
        local = self._local_types[message, shape] = len(self._local_types)
        self._body += struct.pack(
            self._order + "BxBHB", 0x40 | local, self._order == ">", message, len(shape)
        )
        for number, code, count in shape:
            self._body += bytes([number, count * struct.calcsize(code), BASE_TYPES[code]])

    def finish(self) -> bytes:
        header = struct.pack("<BBHI4s", 14, 0x20, 2100, len(self._body), b".FIT")
        data = header + struct.pack("<H", crc16.arc(header)) + self._body
        return data + struct.pack("<H", crc16.arc(data))
