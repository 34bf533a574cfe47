"""Dates and times as people and apps spell them. A column settles what one cell cannot."""

import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np

from drivers.exports.abbreviations import ZONES, settled
from drivers.exports.columns import hour_meant
from drivers.exports.options import DateOrder, ReadOptions
from drivers.exports.words import Words, fold, half_of_day, months, words_of
from drivers.readings import Floats, Ints, Unreadable
from drivers.zones import in_zone, offset_of, offsets_at, wall_offsets

YEARS = range(1971, 2100)
BUDDHIST_ERA = 543
JAPANESE_ERAS = {"令和": 2018, "r": 2018, "平成": 1988, "h": 1988}
ERA_YEAR = re.compile(r"(令和|平成|r|h)(\d\d?)(?=年|[./]\d+[./]\d)")
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
ISO = re.compile(r"(\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(?:Z|[+-]\d\d:?\d\d)?")
DAY_AND_CLOCK = re.compile(r"([\d./-]{6,10}) (\d\d?:\d\d(?::\d\d)?(?: [AP]M)?)")  # both halves repeat
CLOCK = re.compile(
    r"""(?<![\d:])(\d\d?)(?:\s*[:hg时時시点點]\s*(\d\d|\d(?=[分분]))(?:[:分분]\s*(\d\d(?:[.,]\d+)?))?
    |(?<![./-]\d)(?<![./-]\d\d)\.(\d\d)(?:\.(\d\d))?(?=\D{0,6}$)
    |(?=\s*(?:[ap]\.?\s?m\b|uhr\b|h\b)))""",
    re.VERBOSE,
)
OFFSET = re.compile(r"(?:utc|gmt)?\s*([+-])(\d\d?)(?::?(\d\d))?(?![\d/.-])|(?<![a-z])(?:z|utc|gmt)\b")
ABBREVIATION = re.compile(rf"\b({'|'.join(ZONES).lower()})\b")
NUMBERED_MONTH = re.compile(r"(\d\d?)\s*[月월]|\b(?:thg|thang)\s*(\d\d?)")
COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(\d\d)(?:[t _]?(\d\d)(\d\d)(\d\d)?(?=z|$))?(?=\D|$)")
PM_HOURS = {12: range(1, 3), 15: range(1, 12), 20: range(5, 12)}  # at midday, afternoon and evening
ORDERS: dict[DateOrder, str] = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}


@dataclass(frozen=True, slots=True)
class Spelling:
    """A date taken apart. Its numbers are in the order written."""

    numbers: tuple[int, ...]
    words: Words = ()
    order: DateOrder | None = None  # where the spelling itself shows it
    clock: time | None = None
    dotted: bool = False


class Calendar:
    """Reads the dates of one file. What one column has shown of their order holds for the next."""

    def __init__(self, options: ReadOptions) -> None:
        self.zone, self.order, self.language = options.zone, options.dates, options.language

    def stamps(self, cells: Sequence[str]) -> list[date | None]:
        """A `datetime` where the cell has a time of day, with a zone if it has one."""
        parts = [found.groups() if (found := DAY_AND_CLOCK.fullmatch(cell)) else (cell, "") for cell in cells]
        days = self._days(dict.fromkeys(day for day, _ in parts))
        return [_at(days.get(day), clock) if clock else days.get(day) for day, clock in parts]

    def _days(self, cells: Iterable[str]) -> dict[str, date]:
        spelled = {cell: spelling for cell in cells if (spelling := spell(cell))}
        named = {each.words for each in spelled.values() if len(each.numbers) == 2}
        month_of = months(named, self.language) if named else {}
        order = self._order({c: s for c, s in spelled.items() if len(s.numbers) == 3 and not s.order})
        found: dict[str, date] = {}
        for cell, each in spelled.items():
            if len(each.numbers) == 3:
                day = _date(each.numbers, each.order or order)
            else:
                first, last = each.numbers
                day = _date((first, month_of.get(each.words, 0), last), "ymd" if first > 31 else "dmy")
            if day:
                found[cell] = day if each.clock is None else datetime.combine(day, each.clock)
        return found

    def moment(self, stamp: date, zone: tzinfo | None = None) -> datetime:
        """UTC says nothing of the local clock, so such a time is moved to the person's zone."""
        plain = stamp if isinstance(stamp, datetime) else datetime.combine(stamp, time())
        moment = in_zone(plain, zone or self.zone)
        if moment.tzinfo is UTC:
            return moment.astimezone(self.zone if zone in (None, UTC) else zone)
        return settled(moment, self.zone)

    def instants(self, cells: Sequence[str], zone: tzinfo | None = None) -> tuple[Floats, Ints]:
        """Unix times, NaN where there is none, and local offsets."""
        # numpy only warns where a time has more after it than the first one had.
        with suppress(ValueError, UserWarning), warnings.catch_warnings(action="error"):
            return self._iso_instants(cells, zone)
        return as_arrays([self.moment(stamp, zone) if stamp else None for stamp in self.stamps(cells)])

    def _iso_instants(self, cells: Sequence[str], zone: tzinfo | None) -> tuple[Floats, Ints]:
        """Long tables are ISO 8601, which numpy reads many times faster."""
        if not (cells and (first := ISO.fullmatch(cells[0]))) or str(zone) in ZONES:
            raise ValueError
        cut = first.end(1)
        if not first[0][cut:] or first[0].endswith("Z"):
            endings = [first[0][cut:]]
            walls = [cell.removesuffix(endings[0]) for cell in cells]
            text = "".join(cells)
            if text.count("-") != 2 * len(cells) or text.count("Z") != len(cells) * len(endings[0]):
                raise ValueError
        else:
            walls, endings = [cell[:cut] for cell in cells], [cell[cut:] for cell in cells]
        wall = np.array(walls, "M8[ms]")
        if not (wall.min() >= np.datetime64(f"{YEARS[0]}") and wall.max() < np.datetime64(f"{YEARS.stop}")):
            raise ValueError
        seconds = wall.astype(np.int64) / 1000
        if endings == ["Z"] or (endings == [""] and zone is UTC):
            return seconds, offsets_at(seconds, self.zone)
        if endings == [""]:
            offsets = wall_offsets(seconds, zone or self.zone)
        else:
            known = {each: offset_of(datetime.strptime(each.strip(), "%z")) for each in set(endings)}
            offsets = np.fromiter(map(known.__getitem__, endings), np.int64, len(endings))
        return seconds - offsets, offsets

    def _order(self, unsettled: dict[str, Spelling]) -> DateOrder:
        valid = {
            order: {cell: day for cell, each in unsettled.items() if (day := _date(each.numbers, order))}
            for order in ORDERS
        }
        best = max(valid, key=lambda order: len(valid[order]))
        if self.order:  # it yields to a column that plainly has another
            return best if valid[self.order].keys() < valid[best].keys() else self.order
        for other, days in valid.items():
            if other == "ymd":  # as in 25/03/01; far-fetched unless the dates then lie closer together
                possible = len(days) == len(valid[best]) and _span(days) < _span(valid[best])
            elif other == "mdy" and all(each.dotted for each in unsettled.values()):
                possible = False  # nobody puts the month first and writes dots
            else:
                possible = len(days) == len(valid[best]) or bool(days.keys() - valid[best].keys())
            odd = sorted(days, key=lambda cell: cell in valid[best])
            if possible and (cell := next((c for c in odd if days[c] != valid[best].get(c)), None)):
                raise Unreadable(
                    f"cannot tell the day from the month in dates like {cell!r}; add "
                    f"--dates {best} ({ORDERS[best]}) or --dates {other} ({ORDERS[other]})"
                )
        if valid["dmy"] != valid["mdy"]:
            self.order = best
        return best


def as_arrays(moments: Sequence[datetime | None]) -> tuple[Floats, Ints]:
    times = np.array([moment.timestamp() if moment else np.nan for moment in moments], np.float64)
    return times, np.array([offset_of(moment) if moment else 0 for moment in moments], np.int64)


def spell(cell: str) -> Spelling | None:
    text = fold(cell).lstrip("'")
    if not 0 < len(text) < 80:
        return None
    if era := ERA_YEAR.match(text):
        text = f"{JAPANESE_ERAS[era[1]] + int(era[2])}{text[era.end() :]}"
    if compact := COMPACT.match(text):
        clock = ":".join(filter(None, compact.groups()[3:]))
        text = f"{compact[1]}-{compact[2]}-{compact[3]} {clock}{text[compact.end() :]}"
    elif re.fullmatch(r"\d{5,}([.,]\d+)?", text):
        return _counted(float(text.replace(",", ".")))
    clock_time, text = None, re.sub(r"^thu \d,(?=.* th)", "", text)  # Vietnamese numbers its weekdays
    found = CLOCK.search(text)
    if found and not (found[5] and len(re.findall(r"\d+", text)) == 3):  # alone, 04.03.25 is no time of day
        if not (parts := _clock(text, found)):
            return None
        clock_time, text = parts
    if month := NUMBERED_MONTH.search(text):
        rest = [int(each) for each in re.findall(r"\d+", text.replace(month[0], " ", 1))]
        if len(rest) != 2:
            return None
        order: DateOrder = "ymd" if rest[0] > 31 or "年" in text or "년" in text else "dmy"
        return Spelling((rest[0], int(month[1] or month[2]), rest[1]), (), order, clock_time)
    numbers = tuple(map(int, re.findall(r"\d+", text)))
    if len(numbers) == 3:
        dotted = bool(re.search(r"\d\.\s?\d+\.\s?\d", text))
        return Spelling(numbers, (), "ymd" if numbers[0] > 99 else None, clock_time, dotted)
    words = words_of(text)
    return Spelling(numbers, words, None, clock_time) if len(numbers) == 2 and words else None


@lru_cache(maxsize=4096)
def read_clock(cell: str) -> time | None:
    """A cell that holds a time of day. `0730` and a spreadsheet's fraction of a day count too."""
    text = fold(cell).lstrip("'")
    if re.fullmatch(r"0([.,](\d|\d{3,}|[27]5|[6-9]\d))?", text):
        return (datetime.min + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))).time()
    text = re.sub(r"^(\d\d?:\d\d)\s*[-–]\s*\d\d?:\d\d$", r"\1", text)  # from and to, not an offset
    text = re.sub(r"^(\d\d?),?(\d\d)(?=\s*([ap]m)?$)", r"\1:\2", text)
    found = CLOCK.search(text)
    parts = found and _clock(text, found)
    return parts[0] if parts else None


@lru_cache(maxsize=256)
def read_zone(cell: str) -> tzinfo | None:
    """`Asia/Seoul`, `UTC+0900`, `-05:00` or `EST`."""
    if found := OFFSET.search(fold(cell)) if "/" not in cell else None:
        return _offset(found)
    if found := ABBREVIATION.search(fold(cell)) if "/" not in cell else None:
        return ZONES[found[1].upper()]
    try:
        return ZoneInfo(cell.strip())
    except LookupError, ValueError, OSError:
        return None


def _at(day: date | None, clock: str) -> datetime | None:
    exact = read_clock(clock)
    return datetime.combine(day, exact) if day and exact is not None else None


def _clock(text: str, found: re.Match[str]) -> tuple[time, str] | None:
    """The time of day, and the text that is left for the date."""
    before, after = re.sub(r"(?<=\d)t$", "", text[: found.start()]), text[found.end() :]
    zone = None
    if offset := OFFSET.search(after) if not re.search(r"\d[-/.]\d+[-/.]\d", after) else None:
        zone, after = _offset(offset), f"{after[: offset.start()]} {after[offset.end() :]}"
    elif named := ABBREVIATION.search(after):
        zone, after = ZONES[named[1].upper()], after.replace(named[0], " ", 1)
    hour, minute = int(found[1]), int(found[2] or found[4] or 0)
    seconds = float((found[3] or found[5] or "0").replace(",", "."))
    beside = words_of(re.split(r"\d", after)[0]), words_of(re.split(r"\d", before)[-1])
    # In German, "am 3. Mai um 12:30" says nothing of the morning, so only the nearest word counts.
    half = next(filter(None, (half_of_day(words) for words in (beside[0], beside[1][-1:]) if words)), None)
    half = half or _half_meant(beside[0], beside[1][-1:], hour)
    if half and hour <= 12:
        hour = hour % 12 + 12 * (half == "pm")
    whole, milliseconds = divmod(int(seconds * 1000 + 0.001), 1000)
    try:
        return time(hour, minute, whole, milliseconds * 1000, zone), f"{before} {after}"
    except ValueError:
        return None


def _half_meant(after: Words, before: Words, hour: int) -> str | None:
    """From `8:30p`, or from a word such as "evening"."""
    if after in (("a",), ("p",)):
        return f"{after[0]}m"
    text = " ".join(before + after)
    if "凌晨" in text:  # the small hours
        return "am"
    meant = hour_meant(text) if text else None
    return "pm" if hour in PM_HOURS.get(meant or 0, ()) else None


def _offset(found: re.Match[str]) -> tzinfo | None:
    if not found[1]:
        return UTC
    shift = timedelta(hours=int(found[2]), minutes=int(found[3] or 0))
    # With a name, a stated +00:00 is not the same object as UTC.
    return timezone(-shift if found[1] == "-" else shift, "stated") if shift.days == 0 else None


def _counted(count: float) -> Spelling | None:
    """A spreadsheet's days, or Unix time in seconds or milliseconds."""
    if 30_000 < count < 70_000:
        moment = SPREADSHEET_EPOCH + timedelta(milliseconds=round(count * 86_400_000))
    elif 5e8 < count < 4e9 or 5e11 < count < 4e12:
        moment = datetime.fromtimestamp(count / 1000 if count > 5e11 else count, UTC)
    else:
        return None
    clock = None if count < 70_000 and count.is_integer() else moment.timetz()
    return Spelling((moment.year, moment.month, moment.day), (), "ymd", clock)


def _date(numbers: Sequence[int], order: str) -> date | None:
    year, month, day = (numbers[order.index(part)] for part in "ymd")
    year += 2000 if year < 70 else 1900 if year < 100 else -BUDDHIST_ERA if year > 2500 else 0
    try:
        return date(year, month, day) if year in YEARS else None
    except ValueError, OverflowError:
        return None


def _span(days: dict[str, date]) -> timedelta:
    return max(days.values()) - min(days.values()) if days else timedelta()
