"""Blood pressure from any app's table or anyone's diary."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import isnan, nan

import numpy as np

from drivers.exports import columns, grid
from drivers.exports.dates import Calendar
from drivers.exports.table import NOTHING, Table
from drivers.exports.words import fold
from drivers.readings import MMHG_PER_KPA, Floats, Pressure, Unreadable

FLAGS = ("irregular", "movement", "loose_cuff", "bad_position")
# A dash counts only after a number that is too large for a day or a minute.
OVER = (
    r"(?:\s*(?:mm ?hg)?\s*(?:[/\\x\xd7]|over|zu|sur?|op|por|sobre|na|на)|(?:(?<=[6-9]\d)|(?<=\d{3}))\s*[-–])"
)
BOTH = r"(?<![\d/.])(\d{2,3})" + OVER + r"\s*(\d{2,3})(?![\d.]\d|\d)"
THIRD = r"(?:\s*(?:mm ?hg)?[\s/,;(-]*(?:p|pulse?|hr)?[\s:=]*(\d{2,3})(?![\d.,:/]\d|\d|\s*(?:kg|lb|%)))?"
CELL, LINE = (
    re.compile(r"\D{0,4}" + BOTH + THIRD),
    re.compile(r"(.*?\d.*?)[\s:]+" + BOTH + r"(?!/\d{4})" + THIRD),
)
TWO_NUMBERS = re.compile(r"(\d{2,3})[^\d.,]{1,8}(\d{2,3})")
NEXT_IN_CELL = re.compile(r"(?<=\d)[\s,;(+&]+(?=\d{2,3}/\d{2,3})")
# What may tell one person's sets of columns apart. Any other word might be a name.
REPEATS = """<(first|second|third|1st|2nd|3rd|left|right|links|rechts|l|r|arm|reading|messung|mesure|bp)>
    blood pressure blutdruck"""
SWALLOWED_ROW = re.compile(r"\n.{6,40}[,;\t]\d{2,3}[,;\t/]\d{2,3}\b")
DERIVED = "<ma[dp]> <pp> <puls arteri"
SETTLE = "name them in order, as in --columns date,time,systolic,diastolic,pulse (- skips a column)"


@dataclass(frozen=True, slots=True)
class Group:
    """The columns of one reading. `high` is `low` where one cell holds `120/80`."""

    high: int
    low: int
    pulse: int | None = None


def read_pressures(table: Table, calendar: Calendar) -> list[tuple[str, Pressure]] | None:
    """Each reading with the name of its user, if any. None if this is no table of pressures."""
    groups = _groups(table)
    if not groups:
        return None
    for line, cells in zip(table.lines, table.rows, strict=True):
        if any("\n" in cell and SWALLOWED_ROW.search(cell) for cell in cells):
            raise Unreadable(f"a quotation mark in row {line} is never closed, which hides the rows below it")
    found: list[tuple[str, Pressure]] = []
    taken, undated = set(), Counter[tuple[float, float]]()
    flags = {name: _flags(table, name) for name in FLAGS if table.has(name)}
    users, days = table.column("user"), table.cells[table.date_column]
    averages = _averages(table, groups[0].high)
    for group in groups:
        hour = columns.hour_meant((table.captions if len(groups) > 1 else table.names)[group.high])
        clock = _clock_for(table, group, len(groups))
        moments = table.moments(calendar, clock, hour)
        if not any(moments) and any(map(str.strip, days)):
            raise Unreadable(
                f"cannot read the date and time in row {table.lines[0]}: {' '.join(table.rows[0][:2])[:60]!r}"
            )
        for row, (systolic, diastolic, pulse) in _readings(table, group):
            timeless = not (
                moments[row] or days[row].strip() or (clock is not None and table.cells[clock][row].strip())
            )
            if moments[row] is None and (not timeless or columns.says(columns.SUMMARY, str(table.rows[row]))):
                continue
            if row in averages:
                continue
            undated[systolic, diastolic] += timeless
            pressure = Pressure(
                time=moments[row],
                raw_stamp=f"undated {undated[systolic, diastolic]}" if timeless else "",
                systolic=systolic,
                diastolic=diastolic,
                pulse=None if isnan(pulse) else pulse,
                **{name: values[row] for name, values in flags.items()},  # type: ignore[arg-type]
            )
            if pressure.plausible:
                found.append((users[row].strip() or table.owner, pressure))
                taken.add(row)
            elif len(groups) > 1 and fold(table.cells[group.high][row]) not in NOTHING:
                table.remark([row], "skipped a reading without two plausible pressures")
    skipped = [row for row in range(len(table.rows)) if row not in taken]
    table.remark(skipped, f"skipped {len(skipped):,} row(s) without a time and two plausible pressures")
    if not found and any(table.sample(group.high) for group in groups):
        raise Unreadable(f"{table.warnings[-1]}; if the columns are mixed up, {SETTLE}")
    if count := sum(pressure.time is None for _, pressure in found):
        table.warnings.append(f"kept {count:,} reading(s) without a time, which stay out of all averages")
    return found


def as_diary(table: Table) -> Table:
    """Lines like `3 March 2025 7:30 120/80 64`, which need no header."""
    found = [LINE.match(fold(" ".join(row))[:200]) for row in table.rows]
    if sum(map(bool, found)) <= len(found) / 2:
        return table
    rows: list[Sequence[str]] = [
        [each[1], f"{each[2]}/{each[3]}", each[4] or ""] if each else [" ".join(row)]
        for each, row in zip(found, table.rows, strict=True)
    ]
    names = ["date", "pressure", "pulse"]
    warning = "has no header, so each line was read as date, time, systolic/diastolic, pulse"
    return Table(names, names, [*names], rows, table.lines, [warning])


def looks_like_pressures(table: Table) -> bool:
    """For columns whose names say nothing. Beside them, a pulse is no series of heart rates."""
    if table.find("steps", "floors", "speed", "rr", "stage", "asleep_minutes"):
        return False
    roles = table.roles + [None] * (len(table.cells) - len(table.roles))
    maxima = [index for index, name in enumerate(table.names) if fold(name).strip(".") == "max"]
    typical = [_typical(table, index) for index, role in enumerate(roles) if role is None or index in maxima]
    for index in (index for index, role in enumerate(roles) if role is None):
        pairs = map(TWO_NUMBERS.fullmatch, table.sample(index)[:3])
        typical += [float(number) for pair in pairs if pair for number in pair.groups()]
    dated = any(re.search(r"\d[-/.]\d+[-/.]\d|\D \d{4}", cell) for cell in table.rows[0])
    return dated and any(95 <= high <= 190 and 50 <= low <= high - 20 for high in typical for low in typical)


def _groups(table: Table) -> list[Group]:
    # In Spanish and Portuguese, "dia" is also the day.
    highs, lows = (
        _without_summaries(table, table.find("systolic")),
        _without_summaries(table, table.find("diastolic")),
    )
    if len(lows) > len(highs):
        lows = [index for index in lows if _typical(table, index) > 31]
    if not (highs and lows):
        open_roles = (None, "pressure", "systolic", "rr", "time", "pulse")
        both = [i for i, role in enumerate(table.roles) if role in open_roles and _holds_both(table, i)]
        in_mmhg = [
            index
            for index, text in enumerate(table.captions)
            if columns.says(columns.MMHG, text) and not columns.says(f"{DERIVED} {columns.SUMMARY}", text)
        ]
        if both:
            highs = lows = _without_summaries(table, both)
        elif len(in_mmhg) == 2:
            low, high = sorted(in_mmhg, key=lambda index: _typical(table, index))
            highs, lows = [high], [low]
        elif not (highs or lows or table.has("pressure")):
            return []
    if not highs or len(highs) != len(lows):
        missing = "systolic" if len(highs) < len(lows) else "diastolic"
        raise Unreadable(f"cannot find the column of {missing} pressures; {SETTLE}")
    if len(highs) > 1 and len({_owner(table.captions[index]) for index in highs}) > 1:
        raise Unreadable(f"has several sets of pressure columns, which may be several people's; {SETTLE}")

    pulses = _pulses(table, highs + lows)
    others = [index for index in pulses if not _is_difference(table, index, highs, lows)]
    if others or len(table.rows) > 2:  # in a row or two, the pulse may equal it by chance
        pulses = others
    if len(pulses) > len(highs):
        pulses = [index for index in pulses if _typical(table, index) >= 20] or pulses
    if len(pulses) >= len(highs):
        return [Group(*each) for each in zip(highs, lows, pulses, strict=False)]
    following = {max((high for high in highs if high < pulse), default=None): pulse for pulse in pulses}
    return [Group(high, low, following.get(high)) for high, low in zip(highs, lows, strict=True)]


def _pulses(table: Table, pressures: list[int]) -> list[int]:
    unknown = [index for index, role in enumerate(table.roles) if role is None and index not in pressures]
    named = _without_summaries(table, [index for index in table.find("pulse") if index not in pressures])
    if found := named or [
        index for index in unknown if columns.says(columns.PER_MINUTE, table.captions[index])
    ]:
        return found
    after = max(pressures) + 1
    if after not in unknown or table.names[after] == "-" or not 40 <= _typical(table, after) <= 120:
        return []
    if after == 4 and (table.zone_column == 1 or any(columns.says("tru_read", name) for name in table.names)):
        return [after]  # Omron Connect, in a language whose word for it is not known here
    if not columns.says(f"<kg> <lbs?> <sp_o weight mm_hg {DERIVED}", table.captions[after]):
        table.warnings.append(f"left out the column {table.names[after]!r}; if it is the pulse, {SETTLE}")
    return []


def _is_difference(table: Table, index: int, highs: list[int], lows: list[int]) -> bool:
    """In most languages the pulse pressure is named much like the pulse. Its values give it away."""
    values = grid.numbers(table.cells[index], unit=True)
    for high, low in zip(highs, lows, strict=True):
        systolic, diastolic, _ = _values(table, Group(high, low)).T
        errors = np.abs(systolic - diastolic - values)
        if (errors < 0.6).sum() > 0.9 * np.isfinite(errors).sum():
            return True
    return False


def _without_summaries(table: Table, indices: list[int]) -> list[int]:
    return [index for index in indices if not columns.says(columns.SUMMARY, table.names[index])] or indices


def _averages(table: Table, first_pressure: int) -> set[int]:
    """Rows that sum up others. Further right, Omron says "average" of a reading of its own."""
    rows: set[int] = set()
    for cells in table.cells[:first_pressure]:
        words = {cell for cell in set(cells) if cell.strip(" :.").isalpha()}
        labels = {word for word in words if columns.says(columns.SUMMARY, word)}
        rows.update(row for row, cell in enumerate(cells) if cell in labels)
    return rows if len(rows) <= len(table.rows) / 2 else set()


def _flags(table: Table, name: str) -> list[bool | None]:
    """Beside a column of words, Omron has one that counts how often."""
    index = max(table.find(name), key=lambda each: sum(not cell.isdecimal() for cell in table.sample(each)))
    return list(map(columns.flag, table.cells[index]))


def _owner(caption: str) -> frozenset[str]:
    known = " ".join([columns.SYSTOLIC, REPEATS, columns.MMHG, r"^\d+$ ^mm$ ^hg$", *columns.HOURS.values()])
    return frozenset(word for word in columns.plain(caption).split() if not columns.says(known, word))


def _clock_for(table: Table, group: Group, groups: int) -> int | None:
    before = [index for index in table.clock_columns if index < group.high]
    return before[-1] if groups > 1 and before else next(iter(table.clock_columns), None)


def _readings(table: Table, group: Group) -> Iterator[tuple[int, list[float]]]:
    """Each with its row. People who measure twice may write both in one cell."""
    yield from enumerate(_values(table, group).tolist())
    for row, cell in enumerate(table.cells[group.high] if group.high == group.low else ()):
        for further in filter(None, map(CELL.match, NEXT_IN_CELL.split(fold(cell))[1:])):
            systolic, diastolic, pulse = (float(n or nan) for n in further.groups())
            yield row, [systolic, diastolic, pulse if 20 <= pulse <= 250 else nan]


def _values(table: Table, group: Group) -> Floats:
    """A row of systolic, diastolic and pulse for each row of the table."""
    if group.high == group.low:
        found = [CELL.match(fold(cell)) for cell in table.cells[group.high]]
        values = np.array([[float(n or nan) for n in each.groups()] if each else [nan] * 3 for each in found])
        values[~(values[:, 2] >= 20) | (values[:, 2] > 250), 2] = nan
    else:
        values = np.full((len(table.rows), 3), nan)
        for place, index in enumerate([group.high, group.low]):
            values[:, place] = grid.numbers(table.cells[index], unit=True)
            if columns.says(columns.KPA, " ".join([table.captions[index], *table.sample(index)[:1]])):
                values[:, place] = (values[:, place] * MMHG_PER_KPA).round()
    if group.pulse is not None:
        pulses = table.numbers(group.pulse, 20, 250)
        values[:, 2] = np.where(np.isnan(pulses), values[:, 2], pulses)
    return values


def _holds_both(table: Table, index: int) -> bool:
    cells = table.sample(index)
    found = filter(None, (CELL.match(fold(cell)) for cell in cells))
    return sum(int(each[1]) > max(int(each[2]), 59) and int(each[2]) > 29 for each in found) > len(cells) / 3


def _typical(table: Table, index: int) -> float:
    values = grid.numbers(table.sample(index), unit=True)
    known = values[np.isfinite(values)]
    return float(np.median(known)) if len(known) else 0
