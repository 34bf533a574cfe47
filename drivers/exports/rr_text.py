"""RR intervals as text: one a line (Elite HRV), after the elapsed time (Polar), or a Polar `.hrm` file."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo

import numpy as np

from drivers.exports import grid
from drivers.readings import Floats, Rank, Recording, Series, Unreadable
from drivers.zones import DAY, in_zone, offsets_at

HEAD_BYTES, MOST_TITLE_LINES = 4096, 20
NUMBERS = re.compile(r"[.,]?\d(?:[\d.,;|\s]|e[-+]\d)*(?:m?s)?", re.IGNORECASE)
NAMES_RR = re.compile(r"(r-?ri?|ibi|nn)(?:[ _-]?intervals?)?(?![a-z])", re.IGNORECASE)
NAMES_TIME = re.compile("time|elapsed", re.IGNORECASE)
CLOCK = re.compile(r"\d:\d\d")
TIME_IN_NAME = re.compile(r"(\d{4})-(\d\d)-(\d\d)[ _T](\d\d)[-_.](\d\d)[-_.](\d\d)[^/\\]*$")
BEAT_BY_BEAT = "238"  # the `Interval` of a .hrm file that holds RR intervals
SHORTEST_MS, LONGEST_MS = 200, 3000  # of a recording's median
LONGEST_DROP_OUT_MS, LONGEST_RECORDING_S = 3_600_000, 31 * DAY
YEARS = range(1980, 2200)
LOST_MS = 1100  # stands for a missing interval: all that matters is that it leaves a gap


@dataclass(frozen=True, slots=True)
class RrText:
    """`elapsed_s` is when each interval ended. `start` is on the wearer's wall clock."""

    elapsed_s: Floats
    rr_ms: Floats
    start: datetime | None = None


def read_rr_file(data: bytes, zone: tzinfo, name: str = "") -> Recording | None:
    """None if it is no such file. Elite HRV puts the time in the file's `name` alone."""
    beats = read_rr_text(data)
    if beats is None or not len(beats.rr_ms):
        return None
    start = beats.start or _time_in(name)
    if start is None or start.year not in YEARS:
        raise Unreadable("RR intervals without a date and time; `cardiod hrv FILE` measures them as they are")
    time = in_zone(start, zone).timestamp() + beats.elapsed_s
    return Recording(rank=Rank.WORKOUT, series={"rr": Series(time, beats.rr_ms, offsets_at(time, zone))})


def read_rr_text(data: bytes) -> RrText | None:
    """None for anything else, and for a table with clock times, which has a reader of its own."""
    is_workbook = data.startswith((grid.ZIP, grid.OLD_EXCEL))
    try:
        head = grid.read_grid(data if is_workbook else data[:HEAD_BYTES])[:MOST_TITLE_LINES]
    except Unreadable:
        return None
    top = _cleaned([";".join(row) for row in head])
    if "[params]" in map(str.lower, top):
        return _hrm(_cleaned(grid.read_text(data).splitlines()))
    for index, row in enumerate(head):
        named = [column for column, name in enumerate(row) if NAMES_RR.match(name)]
        if named and sum(map(bool, row)) > 1 and not any(map(NUMBERS.fullmatch, row)):
            has_clock = any(CLOCK.search(line) for line in top[index + 1 :])
            return None if has_clock else _table(grid.read_grid(data), index + 1, named[0])
    first = next((index for index, line in enumerate(top) if NUMBERS.fullmatch(line)), None)
    if first is None:
        return _beats(np.empty(0)) if all(NAMES_RR.match(line) for line in top if line) else None
    lines = (
        [";".join(row) for row in grid.read_grid(data)] if is_workbook else grid.read_text(data).splitlines()
    )
    return _bare(_cleaned(lines), first)


def _cleaned(lines: list[str]) -> list[str]:
    return [line.replace('"', "").strip().strip(";,|'").strip() for line in lines]


def _table(rows: list[grid.Row], first: int, column: int) -> RrText | None:
    """An empty cell is a lost beat."""
    numbered = [(number, row) for number, row in enumerate(rows[first:], first + 1) if any(row)]
    cells = [(number, row[column] if column < len(row) else "") for number, row in numbered]
    clock = next((at for at, name in enumerate(rows[first - 1]) if NAMES_TIME.search(name)), 0)
    elapsed = grid.numbers([row[clock] if clock < len(row) else "" for _, row in numbered])
    return _intervals([(number, cell or "0") for number, cell in cells], elapsed)


def _bare(lines: list[str], first: int) -> RrText | None:
    """One or two columns without names. Beside a decimal point, a comma can only separate."""
    numbered = [(number, line) for number, line in enumerate(lines[first:], first + 1) if line[:1] not in "#"]
    commas_separate = any("." in line and "," in line for _, line in numbered[:50])
    separator = re.compile(rf"[{',' * commas_separate};|\s]+(?![a-z])")
    rows = [separator.split(line) for _, line in numbered]
    width = len(rows[0])
    elapsed = grid.numbers([row[0] for row in rows]) if width == 2 else None
    if width > 2 or (elapsed is not None and (np.diff(elapsed) < 0).any()):
        return None
    cells = [
        (number, row[-1] if len(row) == width else f"({line})")
        for (number, line), row in zip(numbered, rows, strict=True)
    ]
    return _intervals(cells, elapsed)


def _intervals(cells: list[tuple[int, str]], elapsed: Floats | None) -> RrText | None:
    values = grid.numbers([cell for _, cell in cells], unit=True)
    readable = values >= 0
    typical = np.median(values[values > 0]) if (values > 0).any() else SHORTEST_MS
    in_seconds = typical < 10
    if (
        readable.sum() < len(values) / 2
        or not SHORTEST_MS <= typical * (1000 if in_seconds else 1) <= LONGEST_MS
    ):
        return None
    if not (readable := readable & (values <= LONGEST_DROP_OUT_MS / (1000 if in_seconds else 1))).all():
        raise _no_interval(*cells[readable.argmin()])
    has_thousands_mark = (values < 10) & (values % 1 > 0)  # no heart beats at intervals of under 10 ms
    return _beats(np.where(in_seconds | has_thousands_mark, values * 1000, values), elapsed)


def _no_interval(number: int, text: str) -> Unreadable:
    return Unreadable(f"line {number}: {text[:40]!r} is not an RR interval")


def _beats(rr_ms: Floats, elapsed: Floats | None = None, start: datetime | None = None) -> RrText:
    rr_ms = rr_ms.round(4)
    time = np.where(rr_ms > 0, rr_ms, LOST_MS).cumsum() / 1000
    if elapsed is not None and len(elapsed) > 2 and np.isfinite(elapsed).all():
        # The first column may count seconds, milliseconds or beats, to the start or the end of an interval.
        clocks = [elapsed / scale + late for scale in (1, 1000) for late in (0, rr_ms / 1000)]
        misses = [np.abs(np.diff(clock) - rr_ms[1:] / 1000).clip(max=0.1).mean() for clock in clocks]
        best = np.maximum.accumulate(clocks[int(np.argmin(misses))])
        if np.min(misses) < 0.02 and (np.diff(elapsed) >= 0).all() and np.ptp(best) < LONGEST_RECORDING_S:
            time = best if abs(best[0]) < LONGEST_RECORDING_S else best - best[0] + time[0]  # or since 1970
    return RrText(time[rr_ms > 0], rr_ms[rr_ms > 0], start)


def _hrm(lines: list[str]) -> RrText:
    settings = {
        key.strip().lower(): value.strip() for key, _, value in (s.partition("=") for s in lines[:200])
    }
    if settings.get("interval") != BEAT_BY_BEAT:
        raise Unreadable("a .hrm file that was not recorded beat by beat, so it holds no RR intervals")
    first = next((index for index, line in enumerate(lines, 1) if line.lower() == "[hrdata]"), len(lines))
    values = []
    for number, line in enumerate(lines[first:], first + 1):
        if line.startswith("["):
            break
        if line:
            values.append(grid.number(line.split()[0], whole=True))
            if not 0 <= values[-1] <= LONGEST_DROP_OUT_MS:
                raise _no_interval(number, line)
    try:
        clock, _, tenths = settings["starttime"].partition(".")
        start = datetime.strptime(f"{settings['date']} {clock}.{tenths or 0}", "%Y%m%d %H:%M:%S.%f")
    except KeyError, ValueError:
        start = None
    return _beats(np.array(values, dtype=np.float64), start=start)


def _time_in(name: str) -> datetime | None:
    found = TIME_IN_NAME.search(name)
    try:
        return found and datetime.strptime("".join(found.groups()), "%Y%m%d%H%M%S")
    except ValueError:
        return None
