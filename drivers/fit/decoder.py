"""FIT messages as columns: each field is read for all messages of a kind at once."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from fitdecode import profile
from numpy.typing import NDArray

from drivers.fit.framing import COMPRESSED, Layout, find_frames
from drivers.readings import Floats, Ints

FIT_EPOCH = 631065600
FIRST_DATE = 0x10000000  # below this, a timestamp counts from power-on
TIMESTAMP, TIMESTAMP_16 = 253, 26
LONGEST_STEP_BACK = 3600

MESSAGE_NUMBERS: dict[str, int] = {kind.name: number for number, kind in profile.MESSAGE_TYPES.items()}

# Base type: how it is stored, and the value that means "none".
INTEGER_TYPES = {
    0: ("u1", 0xFF),
    1: ("i1", 0x7F),
    2: ("u1", 0xFF),
    3: ("i2", 0x7FFF),
    4: ("u2", 0xFFFF),
    5: ("i4", 0x7FFFFFFF),
    6: ("u4", 0xFFFFFFFF),
    10: ("u1", 0),
    11: ("u2", 0),
    12: ("u4", 0),
    13: ("u1", 0xFF),
}
BYTE = 13


@dataclass(frozen=True, slots=True)
class Column:
    """How one layout holds one field."""

    offset: int
    count: int
    dtype: np.dtype[np.integer]
    invalid: int


class FitFile:
    def __init__(self, data: bytes) -> None:
        frames = find_frames(data)
        self.data = data
        self.damage = frames.damage
        self.layouts = list(frames.layouts)
        self.position: Ints = np.array(frames.positions, dtype=np.int64)
        self._header = np.frombuffer(data, np.uint8)[self.position]
        local = np.where(self._header & COMPRESSED, self._header >> 5 & 3, self._header & 15)
        bounds = np.array([*frames.run_starts, len(local)])
        run = np.arange(0, len(frames.tables), 16).repeat(bounds[1:] - bounds[:-1])
        self.layout: Ints = np.array(frames.tables, dtype=np.int64)[run + local]
        self._message = np.array([layout.message for layout in self.layouts], dtype=np.int64)[self.layout]
        self._kinds = {layout.message for layout in self.layouts}

    def __contains__(self, name: str) -> bool:
        return MESSAGE_NUMBERS[name] in self._kinds

    def __getitem__(self, name: str) -> "Messages":
        number = MESSAGE_NUMBERS[name]
        return Messages(self, number, (self._message == number).nonzero()[0])

    @cached_property
    def clock(self) -> Floats:
        """For each message, the last FIT time given up to and including it."""
        time = Messages(self, None, np.arange(len(self.position))).field(TIMESTAMP)
        compressed = self._header >= COMPRESSED
        if compressed.any():
            time = unwrap(time, np.where(compressed, self._header & 31, np.nan), 32)
        if "monitoring" in self:
            monitoring = self["monitoring"]
            low_bits = np.full(len(time), np.nan)
            low_bits[monitoring.index] = monitoring.field(TIMESTAMP_16)
            time = unwrap(time, low_bits, 1 << 16, LONGEST_STEP_BACK)
        return fill_forward(time)


class Messages:
    """All messages of one kind, in file order. Values are raw: no scale is applied."""

    def __init__(self, file: FitFile, number: int | None, index: Ints) -> None:
        self.file, self.number, self.index = file, number, index
        self._position, self._layout = file.position[index], file.layout[index]

    def __len__(self) -> int:
        return len(self.index)

    def __getitem__(self, name: str) -> Floats:
        return self.field(_field_number(self.number, name))

    @cached_property
    def time(self) -> Floats:
        """Unix time, or NaN where the device had no date."""
        return unix_time(self.file.clock[self.index])

    def field(self, number: int) -> Floats:
        values = np.empty(len(self.index))
        values.fill(np.nan)
        for rows, column, start in self._by_type(number):
            raw = self._view(column)[start]
            values[rows] = np.where(raw == column.invalid, np.nan, raw)
        return values

    def array(self, name: str) -> NDArray[np.int64]:
        """A field with several elements, a row for each message, padded with -1. Invalid values stay."""
        number = _field_number(self.number, name)
        counts = np.array([column.count if column else 0 for column in self._columns(number)], dtype=np.int64)
        element = np.arange(counts.max(initial=0))
        values = np.full((len(self), len(element)), -1)
        for rows, column, start in self._by_type(number):
            present = element < counts[self._layout[rows], None]
            places = start[:, None] + present * element * column.dtype.itemsize
            values[rows] = np.where(present, self._view(column)[places].astype(np.int64), -1)
        return values

    def _columns(self, number: int) -> list[Column | None]:
        return [
            _column(layout, number) if self.number in (None, layout.message) else None
            for layout in self.file.layouts
        ]

    def _by_type(self, number: int) -> list[tuple[Ints, Column, Ints]]:
        """The rows that hold a field, and where. Layouts that store it as one type are read together."""
        groups: dict[tuple[np.dtype[np.integer], int], tuple[Column, list[int]]] = {}
        columns = self._columns(number)
        for layout, column in enumerate(columns):
            if column:
                key = column.dtype, column.invalid
                if key not in groups:
                    groups[key] = column, [0] * len(columns)
                groups[key][1][layout] = column.offset
        found = []
        for column, offsets in groups.values():
            offset = np.array(offsets)[self._layout]
            rows = offset.nonzero()[0]
            found.append((rows, column, (self._position + offset)[rows]))
        return found

    def _view(self, column: Column) -> NDArray[np.integer]:
        """The file as if a value of this type started at every byte."""
        data = self.file.data
        return np.ndarray(len(data) - column.dtype.itemsize + 1, column.dtype, data, strides=1)


def unix_time(fit_time: Floats) -> Floats:
    return np.where(fit_time >= FIRST_DATE, fit_time + FIT_EPOCH, np.nan)


def fill_forward(values: Floats) -> Floats:
    return values[np.maximum.accumulate(np.arange(len(values)) * (values == values))]


def unwrap(full: Floats, low_bits: Floats, modulus: int, step_back: int = 0) -> Floats:
    """Complete a counter that is mostly given by its low bits, each against the value before it."""
    known = np.where(full == full, full, low_bits)
    rows = (known == known).nonzero()[0]
    given, anchors = known[rows].astype(np.int64), full[rows]
    steps = given.copy()
    steps[1:] -= given[:-1]
    travelled = (((steps + step_back) & (modulus - 1)) - step_back).cumsum()
    known[rows] = fill_forward(anchors - travelled) + travelled
    return known


@cache
def _field_number(message: int, name: str) -> int:
    fields = profile.MESSAGE_TYPES[message].fields
    return next(int(number) for number, field in fields.items() if field.name == name)


@lru_cache(maxsize=8192)
def _column(layout: Layout, number: int) -> Column | None:
    offset, size, base_type = layout.fields.get(number, (0, 0, 0))
    if base_type not in INTEGER_TYPES or size == 0:
        return None
    if size < np.dtype(INTEGER_TYPES[base_type][0]).itemsize:
        base_type = BYTE  # some devices declare a type that is wider than the field
    code, invalid = INTEGER_TYPES[base_type]
    dtype = np.dtype((">" if layout.big_endian else "<") + code)
    return Column(offset, size // dtype.itemsize, dtype, invalid)
