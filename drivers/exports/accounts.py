"""What the readers of whole-account exports share."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched, islice, zip_longest

import msgspec
import numpy as np

from drivers.archives import File
from drivers.exports import grid
from drivers.exports.words import fold
from drivers.readings import Floats, Ints, Minutes, Pressure, Rank, Recording, Unreadable

Columns = dict[str, Sequence[str]]
BLOCK_ROWS, MOST_TITLE_ROWS = 20_000, 20
JSON_LIST = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*[{\]]")


def base_name(file: File) -> str:
    return re.split(r"[/\\]", file.name)[-1].lower()


def read_json[T](file: File, shape: type[T]) -> T:
    data = file.data
    try:
        is_utf8 = data[:1] in b"[{" and b"\0" not in data[:4]
        return msgspec.json.decode(data if is_utf8 else grid.read_text(data), type=shape, strict=False)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        raise Unreadable(f"is damaged, or laid out in a way that cardiod does not know ({error})") from None


def blocks(file: File, needed: set[str], translated: Sequence[str] = ()) -> Iterator[Columns]:
    """An app's own table, some rows at a time. Names lose their case and all up to their last point.

    `translated` names the first columns of a header that may be in another language.
    """
    for sheet in grid.sheets(file.open()):
        rows = filter(any, sheet)
        tops = ([fold(name.rpartition(".")[2]) for name in row] for row in islice(rows, MOST_TITLE_ROWS))
        if translated:
            tops = (each if needed <= set(each) else _renamed(each, translated) for each in tops)
        if not (names := next((each for each in tops if needed <= set(each)), None)):
            raise Unreadable(f"has no header with the columns {', '.join(sorted(needed))}")
        for block in batched(rows, BLOCK_ROWS, strict=False):
            found: Columns = {}
            for name, *cells in islice(zip_longest(names, *block, fillvalue=""), len(names)):
                if name not in found or not any(found[name]):
                    found[name] = cells
            yield found


def _renamed(names: list[str], first: Sequence[str]) -> list[str]:
    words = [name for name in names[: len(first)] if name and not re.search(r"\d", name)]
    is_other_language = len(words) == len(first) and all(
        name == ours or name not in first for name, ours in zip(words, first, strict=True)
    )
    return list(first) if is_other_language else names


def minutes_of(
    time: Floats,
    offset: Ints,
    *,
    steps: Floats | None = None,
    heart_rate: Floats | None = None,
    speed_mps: Floats | None = None,
    floors: Floats | None = None,
    duration_s: Floats | None = None,
) -> Minutes:
    """The rows that have a time and a possible value."""
    keep = np.isfinite(time)
    if heart_rate is not None:
        keep &= (heart_rate > 0) & (heart_rate < 255)
    for count in (steps, floors):
        if count is not None:
            keep &= (count >= 0) & (count < 1e6)
    speed = None if speed_mps is None else np.where(speed_mps >= 0, speed_mps, np.nan)
    duration = None if duration_s is None else np.where(duration_s > 0, duration_s, np.nan)
    return Minutes(time, offset, steps, heart_rate, speed, floors, duration)[keep]


def pressures_of(found: Iterable[Pressure | None], origin: str | None = None) -> Recording:
    given = list(found)
    recording = Recording(rank=Rank.PHONE, origin=origin)
    recording.pressures = [each for each in given if each and each.plausible]
    recording.warnings = skipped(len(given) - len(recording.pressures), "a time and two plausible pressures")
    return recording


def skipped(rows: int, needed: str) -> list[str]:
    return [f"skipped {rows:,} row(s) without {needed}"] if rows else []


def pulse_of(value: float | None) -> float | None:
    return value if value and 20 <= value <= 250 else None
