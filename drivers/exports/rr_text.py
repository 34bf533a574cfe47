"""RR intervals as text: one a line (Elite HRV), after the elapsed time (Polar), or a Polar `.hrm` file."""

import re
from dataclasses import dataclass
from datetime import datetime, tzinfo

import numpy as np

from drivers.exports import grid
from drivers.readings import Floats, Rank, Recording, Series, Unreadable
from drivers.zones import in_zone, offsets_at

HEAD_BYTES, MOST_TITLE_LINES = 4096, 20
NUMBERS = re.compile(r"[-+]?[.,]?\d[-+\d.,;|\se]*(?:m?s)?", re.IGNORECASE)
NAMES_RR = re.compile(r"\b(r-?ri?|ibi|nn)(?![a-z])", re.IGNORECASE)
TIME_IN_NAME = re.compile(r"(\d{4})-(\d\d)-(\d\d)[ _T](\d\d)[-_.](\d\d)[-_.](\d\d)")
BEAT_BY_BEAT = "238"  # the `Interval` of a .hrm file that holds RR intervals
SHORTEST_MS, LONGEST_MS = 200, 3000


@dataclass(frozen=True, slots=True)
class RrText:
    """`elapsed_s` is when each interval ended. `start` is on the wearer's wall clock."""

    elapsed_s: Floats
    rr_ms: Floats
    start: datetime | None = None


def read_rr_file(data: bytes, zone: tzinfo, name: str = "") -> Recording | None:
    """None if it is no such file. Elite HRV puts the time in the file's `name` alone."""
    beats = read_rr_text(data)
    if beats is None or not (len(beats.rr_ms) and SHORTEST_MS <= np.median(beats.rr_ms) <= LONGEST_MS):
        return None
    start = beats.start or _time_in(name)
    if start is None:
        raise Unreadable("RR intervals without a date and time; `cardiod hrv FILE` measures them as they are")
    time = in_zone(start, zone).timestamp() + beats.elapsed_s
    return Recording(rank=Rank.WORKOUT, series={"rr": Series(time, beats.rr_ms, offsets_at(time, zone))})


def read_rr_text(data: bytes) -> RrText | None:
    if data.startswith((grid.ZIP, grid.OLD_EXCEL)):
        return _columns([";".join(row) for row in grid.read_grid(data)])
    try:
        head = _cleaned(grid.read_text(data[:HEAD_BYTES]).splitlines())
    except Unreadable:
        return None
    if "[params]" in map(str.lower, head):
        return _hrm(_cleaned(grid.read_text(data).splitlines()))
    if len(data) > HEAD_BYTES and _first_value(head) is None:
        return None
    return _columns(grid.read_text(data).splitlines())


def _cleaned(lines: list[str]) -> list[str]:
    return [line.replace('"', "").strip().strip(";,|'").strip() for line in lines]


def _first_value(lines: list[str]) -> int | None:
    top = enumerate(lines[:MOST_TITLE_LINES])
    return next((index for index, line in top if NUMBERS.fullmatch(line) and "-" not in line[1:5]), None)


def _columns(lines: list[str]) -> RrText | None:
    lines = _cleaned(lines)
    first = _first_value(lines)
    filled = [line for line in lines[:first] if line]
    names = re.split("[;,|\t]", filled[-1]) if filled else []
    named = [index for index, name in enumerate(names) if NAMES_RR.search(name)]
    if first is None:
        return _beats(np.empty(0)) if len(filled) <= len(named) <= 1 else None

    rows = [(number, line) for number, line in enumerate(lines[first:], first + 1) if line[:1] not in "#"]
    sample = [line for _, line in rows[:50]]
    commas_separate = any("." in line and "," in line for line in sample) or (
        len(names) > 1 and not any(re.search(r"[;|\s]", line) for line in sample)
    )
    separator = re.compile(r"[,;|\s]+(?![a-z])" if commas_separate else r"[;|\s]+(?![a-z])")
    cells = [separator.split(line) for _, line in rows]
    width = len(cells[0])
    column = named[-1] if named and len(names) == width else width - 1
    if width > 2 and not named:
        return None

    values = grid.numbers([row[column] if len(row) == width else "" for row in cells], unit=True)
    elapsed = grid.numbers([row[0] for row in cells], unit=True) if column else None
    if np.isnan(values).mean() > 0.5 or (elapsed is not None and not named and (np.diff(elapsed) < 0).any()):
        return None
    if len(bad := (~(values >= 0)).nonzero()[0]):
        number, line = rows[bad[0]]
        raise Unreadable(f"line {number}: {line[:40]!r} is not an RR interval")
    # Seconds, or thousands with a separator: no heart beats at intervals of under 10 ms.
    in_seconds = len(values) and np.median(values) < 10
    return _beats(np.where(in_seconds | (values < 10) & (values % 1 > 0), values * 1000, values), elapsed)


def _beats(rr_ms: Floats, elapsed: Floats | None = None, start: datetime | None = None) -> RrText:
    rr_ms = rr_ms.round(4)
    time = rr_ms.cumsum() / 1000
    if elapsed is not None and len(elapsed) > 2:
        # The first column may count seconds, milliseconds or beats, to the start or the end of an interval.
        clocks = [elapsed / scale + late for scale in (1, 1000) for late in (0, rr_ms / 1000)]
        misses = [np.abs(np.diff(clock) - rr_ms[1:] / 1000).clip(max=0.1).mean() for clock in clocks]
        if np.min(misses) < 0.01 and (np.diff(elapsed) >= 0).all():
            time = clocks[int(np.argmin(misses))]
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
            if not values[-1] >= 0:
                raise Unreadable(f"line {number}: {line[:40]!r} is not an RR interval")
    try:
        clock, _, tenths = settings["starttime"].partition(".")
        start = datetime.strptime(f"{settings['date']} {clock}.{tenths or 0}", "%Y%m%d %H:%M:%S.%f")
    except (KeyError, ValueError):
        start = None
    return _beats(np.array(values, dtype=np.float64), start=start)


def _time_in(name: str) -> datetime | None:
    found = TIME_IN_NAME.search(name)
    try:
        return found and datetime.strptime("".join(found.groups()), "%Y%m%d%H%M%S")
    except ValueError:
        return None
