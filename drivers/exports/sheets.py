"""The one reader for tables, CSV or workbook, whoever wrote them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, combinations

from drivers.archives import File
from drivers.exports import columns, grid
from drivers.exports.accounts import JSON_LIST, read_json
from drivers.exports.dates import Calendar, spell
from drivers.exports.options import DateOrder, ReadOptions
from drivers.exports.plain import read_plain
from drivers.exports.pressure_table import SETTLE, as_diary, looks_like_pressures, read_pressures
from drivers.exports.reshape import reshaped
from drivers.exports.table import BLOCK_ROWS, WIDEST, Table, find_tables
from drivers.readings import NO_SLOT, Pressure, Rank, Recording, Unknown, Unreadable

MOST_READINGS = 200_000
ORDER_HINTS: dict[DateOrder, str] = {"dmy": "<(dd|tt|jj|gg)_mm>", "mdy": "<mm_dd_y", "ymd": "<yy_mm_dd>"}
# Only these languages give one name to different months.
LANGUAGE_HINTS = {"pl": "skurcz godzina", "cs": "systolick <cas>", "hr": "sistolick vrijeme"}
Named = list[tuple[str, Pressure]]


def read_tables(file: File, options: ReadOptions, *, wary: bool = False) -> Iterator[Recording]:
    """`wary` is for the other files in an app's export: only pressures and cardiod's own tables are taken."""
    calendar = Calendar(options)
    by_sheet: dict[int, Named] = {}
    averages: dict[int, Named] = {}
    warnings: list[str] = []
    troubles: list[tuple[int, Unreadable]] = [(0, Unknown("holds no table with columns that cardiod knows"))]
    understood = False
    for sheet, rows in enumerate(_sheets(file), 1):
        for table in find_tables(rows, options.columns):
            if not table.rows:
                understood |= bool(table.find("date", "time", "stage")) and len(set(table.roles) - {None}) > 1
                continue
            _take_hints(table, calendar)
            table = as_diary(table) if len(table.cells) < 2 or not table.names else reshaped(table)
            try:
                if (pressures := read_pressures(table, calendar)) is not None:
                    (averages if _is_averages(table) else by_sheet).setdefault(sheet, []).extend(pressures)
                elif wary and table.names[:1] not in (["time"], ["date"], ["start"]):
                    break
                elif looks_like_pressures(table):
                    raise Unknown(f"does not say which columns hold the pressures; {SETTLE}")
                elif recording := read_plain(table, calendar):
                    understood = True
                    yield recording
                elif sum(map(bool, table.names)) > 2 and spell(table.rows[0][0]) and not _is_weights(table):
                    table.remark([0], f"left out rows with unknown columns ({', '.join(table.names)[:60]})")
            except Unreadable as error:
                # A summary above the readings, or a section about something else, must not cost the rest.
                matters = table.find("systolic", "pressure") or len(table.rows) == BLOCK_ROWS
                if matters and not isinstance(error, Unknown):
                    raise
                troubles.append((len(table.rows), error))
                table.warnings = [f"left out the table at row {table.lines[0]}: {error}"]
            warnings += table.warnings
            if sum(map(len, [*by_sheet.values(), *averages.values()])) > MOST_READINGS:
                raise Unreadable(f"holds more than the limit of {MOST_READINGS:,} pressure readings")
    if not any(by_sheet.values()):
        by_sheet |= averages
    elif averages:
        warnings.insert(0, "left out a table of averages beside the readings")
    if not (understood or by_sheet):
        raise max(troubles, key=lambda each: each[0])[1]
    recording = _by_user(by_sheet)
    recording.warnings = list(dict.fromkeys(warnings))[:20]
    yield recording


def _sheets(file: File) -> Iterable[Iterable[grid.Row]]:
    """A JSON list of objects, as `export` writes it, is a table too."""
    if not JSON_LIST.match(file.head):
        return (map(_aligned, rows) for rows in grid.sheets(file.open()))
    objects = read_json(file, list[dict[str, object]])
    names = list(dict.fromkeys(name for each in objects for name in each))[:WIDEST] or ["date", "steps"]
    cells = (["" if each.get(name) is None else str(each[name]) for name in names] for each in objects)
    return [chain([names], cells)]


def _aligned(row: grid.Row) -> grid.Row:
    """Columns that someone lined up with spaces."""
    return cells if len(row) == 1 and len(cells := re.split(" {2,}", row[0].strip())) > 2 else row


def _is_averages(table: Table) -> bool:
    names = [table.names[index] for index in table.find("systolic", "pressure")]
    return bool(names) and all(columns.says(columns.SUMMARY, name) for name in names)


def _is_weights(table: Table) -> bool:
    """Apps put a section of these beside the pressures."""
    return columns.says("<kg> <lbs?> <bmi>", " ".join(table.names))


def _take_hints(table: Table, calendar: Calendar) -> None:
    def hinted(words: str) -> bool:
        return any(columns.says(words, caption) for caption in table.captions)

    if not hinted("<yyyy_mm"):
        calendar.order = calendar.order or next(
            (k for k, words in ORDER_HINTS.items() if hinted(words)), None
        )
    calendar.language = calendar.language or next((k for k, v in LANGUAGE_HINTS.items() if hinted(v)), None)


def _by_user(by_sheet: dict[int, Named]) -> Recording:
    """Users are told apart by a column. Sheets that cover the same weeks may be different people's too."""
    named = [each for sheet in by_sheet.values() for each in sheet]
    names = sorted({name.casefold() for name, _ in named} - {""})
    times = [[each.time for _, each in sheet if each.time] for sheet in by_sheet.values()]
    spans = [(min(each), max(each)) for each in times if each]
    if len(names) < 2 and any(a[0] < b[1] and b[0] < a[1] for a, b in combinations(spans, 2)):
        named = [(f"sheet {number}", each) for number, sheet in by_sheet.items() for _, each in sheet]
        names = sorted({name for name, _ in named})
    numbers = [int(found[1]) for name in names if (found := re.fullmatch(r"\D*(\d\d?)", name))]
    if len(set(numbers)) != len(names):
        numbers = list(range(1, len(names) + 1)) if len(names) > 1 else [NO_SLOT]
    slots = dict(zip(names, numbers, strict=True))
    unnamed = numbers[0] if len(numbers) == 1 else NO_SLOT
    return Recording(
        rank=Rank.TABLE,
        pressures=[replace(each, slot=slots.get(name.casefold(), unnamed)) for name, each in named],
        slot_names={slot: name for name, slot in slots.items() if name != str(slot)},
    )
