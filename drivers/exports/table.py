"""Finds the tables in a sheet: under titles, in sections, with headers of several rows."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, tzinfo
from functools import cached_property
from itertools import accumulate, zip_longest

import numpy as np

from drivers.exports import columns, grid
from drivers.exports.abbreviations import ZONES
from drivers.exports.dates import Calendar, read_clock, read_zone, spell
from drivers.exports.grid import Row
from drivers.exports.words import fold
from drivers.readings import Floats, Unknown

BLOCK_ROWS = 50_000
WIDEST = 300
SAMPLE = 40
DATA = re.compile(r"\s*[-+']?\d(\d|[.,:/]\d|\s*$)")
HALF = re.compile(r"\s*[ap]\.?m\.?\s*$", re.IGNORECASE)
STARTS_WITH_CLOCK = re.compile(r"\s*\d\d?(?:[:h]\d\d|\.\d\d\s*$|\s*[ap]m\b)", re.IGNORECASE)
TITLE = re.compile(r"([^\W\d]+)(?:\s*\d\d?|\s[A-D]|:\s*\w[^:]{0,40}):?")
ZONE_NAME = re.compile(r"[A-Z][a-z]+/[A-Z][\w/-]+")
NOTHING = {"", "-", "--", "–", "\u2014", "null", "none", "nan", "na", "n/a", "#n/a"}


@dataclass
class Table:
    """`captions` has, for each column, its name with the group above it and the unit below."""

    names: list[str]
    captions: list[str]
    roles: list[str | None]
    rows: list[Sequence[str]] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    owner: str = ""  # from a title such as "User 2"

    @cached_property
    def cells(self) -> list[Sequence[str]]:
        """By column."""
        return [column[1:] for column in zip_longest(self.roles, *self.rows, fillvalue="")]  # type: ignore[misc]

    @property
    def layout(self) -> tuple[object, ...]:
        """The same for sections that continue one another."""
        return self.owner, *self.names, *map(columns.hour_meant, self.captions)

    def find(self, *roles: str) -> list[int]:
        return [index for index, role in enumerate(self.roles) if role in roles]

    def has(self, *roles: str) -> bool:
        return all(role in self.roles for role in roles)

    def column(self, role: str) -> Sequence[str]:
        return self.cells[self.roles.index(role)] if role in self.roles else [""] * len(self.rows)

    def sample(self, index: int) -> list[str]:
        spread = self.cells[index][:: len(self.rows) // (10 * SAMPLE) + 1]
        return [cell.strip() for cell in spread if fold(cell) not in NOTHING][:SAMPLE]

    def numbers(self, index: int, low: float, high: float, *, whole: bool = False) -> Floats:
        """NaN where a cell is empty or holds no possible value. Zero may stand for "not measured"."""
        cells = self.cells[index]
        values = grid.numbers(cells, whole=whole, unit=True)
        wrong = ~((values >= low) & (values <= high))
        blank = {cell for cell in set(cells) if fold(cell) in NOTHING} if wrong.any() else set()
        odd = [row for row in (wrong & (values != 0)).nonzero()[0].tolist() if cells[row] not in blank]
        self.remark(odd, f"left out {len(odd):,} impossible value(s) of {self.names[index]!r}", cells)
        return np.where(wrong, np.nan, values)

    def remark(self, rows: Sequence[int], text: str, cells: Sequence[str] | None = None) -> None:
        if rows:
            example = cells[rows[0]] if cells else ", ".join(self.rows[rows[0]])
            self.warnings.append(f"{text}, the first in row {self.lines[rows[0]]}: {example[:60]!r}")

    @cached_property
    def date_column(self) -> int:
        """Of the columns that hold dates, the one whose name says so. Any number might pass for a date."""
        named = self.find("date", "time", "start")
        unnamed = [index for index, role in enumerate(self.roles) if role in (None, "diastolic")]
        for index in named + unnamed:
            cells = self.sample(index)
            dates = [cell for cell in cells if spell(cell) and (index in named or not cell.isdecimal())]
            if dates and len(dates) >= len(cells) / 2 - 1:
                return index
        if cells := next(filter(None, map(self.sample, named)), []):
            raise Unknown(f"has {cells[0][:40]!r} where a date with a year belongs")
        raise Unknown("has no column of dates")

    @cached_property
    def clock_columns(self) -> list[int]:
        def holds_clocks(index: int) -> bool:
            cells, named = self.sample(index), self.roles[index] is not None
            return (
                sum(read_clock(cell) is not None for cell in cells if named or ":" in cell) > len(cells) / 2
            )

        spelled = filter(None, map(spell, self.sample(self.date_column)))
        if any(each.clock and (each.clock.hour or each.clock.minute) for each in spelled):
            return []
        others = [index for index, role in enumerate(self.roles) if role in ("time", "date", None)]
        found = [index for index in others if index != self.date_column and holds_clocks(index)]
        named = [index for index in self.find("time") if index != self.date_column and self.sample(index)]
        return [index for index in found if self.roles[index]] or found[:1] or named[:1]

    @cached_property
    def periods(self) -> Sequence[str]:
        """A column of words like "morning" or "PM"."""
        for index in range(len(self.roles)):
            cells = self.sample(index)
            if sum(len(cell) < 16 and bool(columns.hour_meant(cell)) for cell in cells) > len(cells) / 2:
                if self.clock_columns and columns.says(columns.NOTES, self.names[index]):
                    # "Bad night" is no reason to take 7:05 for the evening.
                    return [cell if len(cell.split()) == 1 else "" for cell in self.cells[index]]
                return self.cells[index]
        return [""] * len(self.rows)

    @cached_property
    def zone_column(self) -> int | None:
        """Names like Asia/Seoul show what they are, whatever the header's language."""
        for index in range(len(self.roles)):
            if any(ZONE_NAME.fullmatch(cell) and read_zone(cell) for cell in self.sample(index)[:1]):
                return index
        return next(iter(self.find("zone")), None)

    @cached_property
    def zone(self) -> tzinfo | None:
        """A header may say that its times are UTC, or EST."""
        captions = [self.captions[index] for index in [self.date_column, *self.clock_columns]]
        named = (c for c in captions if columns.says("<utc> <gmt>", c) or ZONES.keys() & re.split(r"\W", c))
        return next(filter(None, map(read_zone, named)), None)

    def moments(
        self, calendar: Calendar, clock: int | None, hour: int | None = None
    ) -> list[datetime | None]:
        """Each row's time. Where only the day is known, `hour` stands in, with a warning."""
        days, stamps = self.cells[self.date_column], calendar.stamps(self.cells[self.date_column])
        clocks = self.cells[clock] if clock is not None else [""] * len(days)
        places = self.cells[self.zone_column] if self.zone_column is not None else [""] * len(days)
        if odd := sorted(
            place for place in set(places) if fold(place) not in NOTHING and not read_zone(place)
        ):
            self.warnings.append(f"took the person's own zone in place of {odd[0][:40]!r}")
        timed = clock is None and any(isinstance(stamp, datetime) for stamp in stamps)
        twelve_hours = all(re.fullmatch(r"\s*((\d|1[012])[:.]\d\d)?\s*", cell) for cell in clocks)
        found: list[datetime | None] = []
        rough: list[int] = []
        above: date | None = None
        for row, (stamp, cell, place) in enumerate(zip(stamps, clocks, places, strict=True)):
            if (cell.strip() or self.periods[row]) and days[row].strip() in ("", '"'):
                stamp = above  # people write the date once for the day
            above, zone = stamp, read_zone(place) or self.zone
            period = self.periods[row]
            meant = (period and columns.hour_meant(period)) or hour
            if (
                stamp
                and (exact := read_clock(f"{cell} {period}" if HALF.match(period) else cell)) is not None
            ):
                if meant and meant > 12 and max(meant - 15, 1) <= exact.hour < 12 and twelve_hours:
                    exact = exact.replace(hour=exact.hour + 12)  # 8:00 in the evening
                stated = stamp.tzinfo if isinstance(stamp, datetime) and stamp.tzinfo is not UTC else None
                stamp = datetime.combine(stamp, exact, exact.tzinfo or stated)
            elif any(map(str.isdecimal, cell)):
                stamp = None
            elif stamp and not isinstance(stamp, datetime) and not timed:  # spreadsheets drop a time of 0:00
                stamp = datetime.combine(stamp, time(columns.hour_meant(cell) or meant or 12))
                rough.append(row)
            found.append(calendar.moment(stamp, zone) if stamp else None)
        if rough:
            self.warnings.append("took 8:00 for morning, 20:00 for evening and 12:00 where no time is given")
        return found


def find_tables(rows: Iterable[Row], roles: Sequence[str] = ()) -> Iterator[Table]:
    """Long tables come in blocks. `roles` overrules every header."""
    tables: dict[tuple[object, ...], Table] = {}
    table: Table | None = None
    wordy: list[Row] = []
    owner = ""
    for line, row in enumerate(_under_dates(rows), 1):
        if not (row and DATA.match(row[0])) and not any(map(DATA.match, row)):
            filled = sum(bool(cell.strip()) for cell in row)
            if filled > 1:
                wordy = [*wordy[-3:], [cell.strip() for cell in row[:WIDEST]]]
            elif (title := TITLE.fullmatch("".join(row).strip())) and columns.meaning(title[1]) == "user":
                owner = title[0]
            if filled != 1 or not re.search(r"\d/\d+\D*$|\d/\d+ \d", "".join(row)):
                continue
        if wordy or table is None:
            header = replace(_header(wordy, roles), owner=owner)
            if table is None or _opens_section(header, table):
                table = tables.setdefault(header.layout, header)
            wordy = []
        if table.owner != owner:
            section = Table(table.names, table.captions, table.roles, owner=owner)
            table = tables.setdefault(section.layout, section)
        table.rows.append(tuple(row[:WIDEST]))  # the garbage collector soon stops looking at tuples
        table.lines.append(line)
        if len(table.rows) == BLOCK_ROWS:
            yield table
            table = tables[table.layout] = Table(table.names, table.captions, table.roles, owner=owner)
    yield from (table for table in tables.values() if table.rows)
    if wordy and not tables:
        yield _header(wordy, roles)


def _under_dates(rows: Iterable[Row]) -> Iterator[Row]:
    """A date alone on its line heads the rows below it that have only a time of day."""
    heading = ""
    for row in rows:
        if row and row[0] and not any(row[1:]) and not STARTS_WITH_CLOCK.match(row[0]):
            if re.search(r"\d{4}|\d\.\d+\.\d|\d/\d+/\d", row[0]) and (day := spell(row[0])):
                heading = "" if day.clock else row[0].strip()
        elif heading and any(row):
            first = next(filter(None, map(str.strip, row)), "")
            if STARTS_WITH_CLOCK.match(first) and not any(map(spell, row[1:])):
                row = [f"{heading} {row[0]}".strip(), *row[1:]]
            elif not row[0].strip() and len(first) < 16 and columns.hour_meant(first):
                row = [heading, *row[1:]]
            elif row[0].strip():
                heading = ""
        yield row


def _header(wordy: list[Row], roles: Sequence[str]) -> Table:
    if roles:
        return Table(list(roles), list(roles), [None if role == "-" else role for role in roles])
    if not wordy:
        return Table([], [], [])
    width = max(map(len, wordy))
    wordy = [row + [""] * (width - len(row)) for row in wordy]
    # A row of units may hold "bpm", and a row of groups "Date": the names are where most is understood.
    scores = [(len(set(map(columns.meaning, row)) - {None}), sum(map(bool, row))) for row in wordy]
    main = scores.index(max(scores))
    near = wordy[max(main - 1, 0) : main + 2]
    names = []
    for index, name in enumerate(wordy[main]):
        stack = [name, *(row[index] for row in reversed(near))]
        precise = [each for each in stack if columns.meaning(each) in ("systolic", "diastolic")]
        names.append(
            next(filter(None, precise + stack if columns.meaning(name) in (None, "pressure") else stack), "")
        )
    if main:
        is_groups = not re.search(r"\d\d", "".join(near[0]))  # and not "Exported, Mar 5 2025 5:00 PM"
        near[0] = [*accumulate(near[0], _under_merged_cell)] if is_groups else [""] * width
    captions = [" ".join(filter(None, stack)) for stack in zip(*near, strict=True)]
    return Table(names, captions, [columns.meaning(name) for name in names])


def _under_merged_cell(group: str, cell: str) -> str:
    return cell or group


def _opens_section(header: Table, current: Table) -> bool:
    """Otherwise it was a remark between two rows."""
    if not current.names or (header.names[0] and header.names[0] == current.names[0]):
        return True
    dated = any(len(header.names[index]) < 25 for index in header.find("date", "time"))
    return (dated and sum(map(bool, header.names)) > 2) or len(set(header.roles) - {None}) > 1
