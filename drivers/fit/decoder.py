"""FIT messages as columns: each field is read for all messages of a kind at once."""

import weakref
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain

import numpy as np
from fitdecode import profile
from numpy.typing import NDArray

from drivers.fit.framing import COMPRESSED, Frames, Layout, find_frames
from drivers.readings import Floats, Ints

FIT_EPOCH = 631065600
YEAR_2100 = 4102444800 - FIT_EPOCH
FIRST_DATE = 0x10000000  # below this, a timestamp counts from power-on
TIMESTAMP, TIMESTAMP_16 = 253, 26
LONGEST_STEP_BACK = 3600
LOCAL_TYPES = np.array([header >> 5 & 3 if header & COMPRESSED else header & 15 for header in range(256)])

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


class Batch:
    """Files laid end to end. Each field is read once for them all, so small files share numpy's overhead."""

    def __init__(self, files: Sequence[bytes], found: Sequence[Frames]) -> None:
        def joined(lists: Iterable[list[int]], shifts: Ints, counts: list[int]) -> Ints:
            return np.fromiter(chain.from_iterable(lists), np.int64, sum(counts)) + shifts[:-1].repeat(counts)

        self.data = b"".join(files)
        counts = [len(frames.positions) for frames in found]
        self.bounds = np.array([0, *counts]).cumsum()
        starts = np.array([0, *map(len, files)]).cumsum()
        self.position = joined((frames.positions for frames in found), starts, counts)
        self.header = np.frombuffer(self.data, np.uint8)[self.position]

        numbers: dict[Layout, int] = {}
        defined = [numbers.setdefault(layout, len(numbers)) for frames in found for layout in frames.layouts]
        self.layouts = list(numbers)
        firsts = joined(
            (frames.defined_after for frames in found), self.bounds, [len(each.locals) for each in found]
        )
        # For each local type, the definition that is in force after each definition.
        in_force = np.zeros((len(defined), 16), np.int64)
        definitions = np.arange(len(defined))
        in_force[definitions, [local for each in found for local in each.locals]] = definitions
        tables = np.array(defined, np.int64)[np.maximum.accumulate(in_force)]
        run = np.arange(0, tables.size, 16).repeat(np.diff(firsts, append=len(self.position)))
        self.layout: Ints = tables.ravel()[run + LOCAL_TYPES[self.header]]
        self.message = np.array([layout.message for layout in self.layouts], np.int64)[self.layout]
        self._kinds: dict[int | None, Kind] = {}

    def kind(self, number: int | None) -> Kind:
        if number not in self._kinds:
            self._kinds[number] = Kind(self, number)
        return self._kinds[number]

    @cached_property
    def clock(self) -> Floats:
        """For each message, the last FIT time that its file gave up to and including it."""
        time = self.kind(None).field(TIMESTAMP).copy()
        firsts = self.bounds[self.bounds < len(time)]
        time[firsts] = np.fmax(time[firsts], 0)  # a file starts without a date, not with the last one's
        compressed = self.header >= COMPRESSED
        if compressed.any():
            time = unwrap(time, np.where(compressed, self.header & 31, np.nan), 32)
        monitoring = self.kind(MESSAGE_NUMBERS["monitoring"])
        if len(monitoring.index):
            low_bits = np.full(len(time), np.nan)
            low_bits[monitoring.index] = monitoring.field(TIMESTAMP_16)
            time = unwrap(time, low_bits, 1 << 16, LONGEST_STEP_BACK)
        return fill_forward(time)


class Kind:
    """A batch's messages of one kind; or of all kinds, for the number None."""

    def __init__(self, batch: Batch, number: int | None) -> None:
        self.batch: Batch = weakref.proxy(batch)  # in a cycle, the arrays of spent batches would pile up
        self.number = number
        self.index = (
            np.arange(len(batch.position)) if number is None else (batch.message == number).nonzero()[0]
        )
        self.bounds: list[int] = self.index.searchsorted(batch.bounds).tolist()
        self._position, self._layout = batch.position[self.index], batch.layout[self.index]
        self._fields: dict[int, Floats] = {}

    @cached_property
    def time(self) -> Floats:
        return unix_time(self.batch.clock[self.index])

    def field(self, number: int) -> Floats:
        if number not in self._fields:
            values = self._fields[number] = np.full(len(self.index), np.nan)
            for rows, column, start in self._by_type(self._columns(number), slice(None)):
                raw = self._view(column)[start]
                values[rows] = np.where(raw == column.invalid, np.nan, raw)
            values.flags.writeable = False
        return self._fields[number]

    def array(self, number: int, part: slice) -> Ints:
        columns = self._columns(number)
        counts = np.array([column.count if column else 0 for column in columns], np.int64)[self._layout[part]]
        element = np.arange(counts.max(initial=0))
        values = np.full((len(counts), len(element)), -1)
        for rows, column, start in self._by_type(columns, part):
            present = element < counts[rows, None]
            places = start[:, None] + present * element * column.dtype.itemsize
            values[rows] = np.where(present, self._view(column)[places].astype(np.int64), -1)
        return values

    def _columns(self, number: int) -> list[Column | None]:
        return [
            _column(layout, number) if self.number in (None, layout.message) else None
            for layout in self.batch.layouts
        ]

    def _by_type(self, columns: list[Column | None], part: slice) -> Iterator[tuple[Ints, Column, Ints]]:
        """The rows that hold a field, and where. Layouts that store it as one type are read together."""
        groups: dict[tuple[np.dtype[np.integer], int], tuple[Column, list[int]]] = {}
        for layout, column in enumerate(columns):
            if column:
                key = column.dtype, column.invalid
                if key not in groups:
                    groups[key] = column, [0] * len(columns)
                groups[key][1][layout] = column.offset
        for column, offsets in groups.values():
            offset = np.array(offsets)[self._layout[part]]
            if len(rows := offset.nonzero()[0]):
                yield rows, column, (self._position[part] + offset)[rows]

    def _view(self, column: Column) -> NDArray[np.integer]:
        """The bytes as if a value of this type started at every one of them."""
        data = self.batch.data
        return np.ndarray(len(data) - column.dtype.itemsize + 1, column.dtype, data, strides=1)


@dataclass(frozen=True, slots=True)
class Messages:
    """One file's messages of one kind, in order. Values are raw: no scale is applied."""

    batch: Batch
    kind: Kind
    rows: slice

    def __len__(self) -> int:
        return int(self.rows.stop - self.rows.start)

    def __getitem__(self, name: str) -> Floats:
        return self.kind.field(_field_number(self.kind.number, name))[self.rows]

    @property
    def index(self) -> Ints:
        return self.kind.index[self.rows]

    @property
    def time(self) -> Floats:
        """Unix time, or NaN where the device had no date."""
        return self.kind.time[self.rows]

    def array(self, name: str) -> Ints:
        """A field with several elements, a row for each message, padded with -1. Invalid values stay."""
        return self.kind.array(_field_number(self.kind.number, name), self.rows)


class FitFile:
    def __init__(self, data: bytes) -> None:
        frames, damage = find_frames(data)
        self._join(Batch([data], [frames]), 0, frames, damage)

    @classmethod
    def many(cls, files: Sequence[bytes]) -> list[FitFile]:
        found = [find_frames(data) for data in files]
        batch, decoded = Batch(files, [frames for frames, _ in found]), [cls.__new__(cls) for _ in files]
        for number, (file, (frames, damage)) in enumerate(zip(decoded, found, strict=True)):
            file._join(batch, number, frames, damage)
        return decoded

    def _join(self, batch: Batch, number: int, frames: Frames, damage: str | None) -> None:
        self._batch, self._number, self.damage = batch, number, damage
        self.position, self.layouts = frames.positions, frames.layouts
        self._kinds = {layout.message for layout in frames.layouts}

    def __contains__(self, name: str) -> bool:
        return MESSAGE_NUMBERS[name] in self._kinds

    def __getitem__(self, name: str) -> Messages:
        kind = self._batch.kind(MESSAGE_NUMBERS[name])
        return Messages(self._batch, kind, slice(*kind.bounds[self._number : self._number + 2]))

    @property
    def clock(self) -> Floats:
        return self._batch.clock


def unix_time(fit_time: Floats) -> Floats:
    return np.where((fit_time >= FIRST_DATE) & (fit_time < YEAR_2100), fit_time + FIT_EPOCH, np.nan)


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
def _field_number(message: int | None, name: str) -> int:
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
