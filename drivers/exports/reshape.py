"""Tables of other shapes, written again as the readers expect them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from drivers.exports import columns, grid
from drivers.exports.dates import spell
from drivers.exports.table import Table
from drivers.exports.words import fold

YEAR = "^(year|yyyy|jahr|annee|an|ann?o|jaar|ar|vuosi|rok|yil|tahun|год|年|년|연도)$"
MONTH = "^(month|monat|mois|mes|mese|maand|manad|maned|kuukausi|miesiac|mesic|ay|bulan|месяц|月|월)$"
DAY = "^(day|date|tag|jour|dia|giorno|dag|paiva|dzien|den|gun|tanggal|день|число|日|일)$"
HOUR = "^(hours?|hh?|hr|stunde|std|heures?|h?ora|uur|timme|tunti|godzina|saat|jam|час|時|时|시)$"
MINUTE = "^(min|mm|minut[aeo]?s?|minuut|minuutti|dakika|menit|минуты?|分|분)$"
VALUE = (
    "^(value|val|result|reading|amount|(mess)?wert|valeur|valore?|waarde|varde|wartosc|значение|値|值|값)$"
)
# Where people speak of "13/8". Elsewhere such numbers may as well be kPa.
COUNTS_IN_CM = "cm_hg <tension <ta> <pa> stolique pressao bloeddruk"
IN_CM = re.compile(r"([12]?\d(?:[.,]\d)?)\s*(?:[/x-]|sur|por)\s*(1?\d(?:[.,]\d)?)(?![\d.,])(.*)")
MOST_TYPES = 200
MEASURES = ("systolic", "diastolic", "pressure", "pulse")


def reshaped(table: Table) -> Table:
    return _in_mmhg(_widened(_with_one_date(_with_one_clock(table))))


def _with_one_date(table: Table) -> Table:
    years, months, days = (_named(table, words) for words in (YEAR, MONTH, DAY))
    if not (years and months) or any(any(map(spell, table.sample(index))) for index in table.find("date")):
        return table
    if not (
        days := [
            index for index in days if any(re.fullmatch(r"[0-3]?\d\.?", cell) for cell in table.sample(index))
        ]
    ):
        return table
    parts = [years[0], months[0], min(days, key=lambda index: abs(index - months[0]))]  # "dia" may come twice
    dates, year, month = [], "", ""
    for new_year, new_month, day in zip(
        *(map(str.strip, table.cells[index]) for index in parts), strict=True
    ):
        year, month = new_year or year, new_month or month  # people write each once
        dates.append(day and f"{'20' * (len(year) == 2)}{year}-{month}-{day}")
    return _joined(table, parts, "date", dates)


def _with_one_clock(table: Table) -> Table:
    for minute in _named(table, MINUTE):
        hour = minute - 1
        if hour in _named(table, HOUR) and all(
            cell.isdecimal() and int(cell) < 25 for cell in table.sample(hour)
        ):
            pairs = zip(*(map(str.strip, table.cells[index]) for index in (hour, minute)), strict=True)
            return _joined(table, [hour, minute], "time", [h and f"{h}:{m:0>2}" for h, m in pairs])
    return table


def _widened(table: Table) -> Table:
    """A row for each value, with its type in another column, becomes a row for each reading."""
    values = _named(table, VALUE)
    if not values or table.find(*MEASURES):
        return table
    for types in table.cells:
        if len(set(types)) <= MOST_TYPES and (found := set(map(columns.meaning, set(types)))) & set(
            MEASURES[:3]
        ):
            break
    else:
        return table
    keys = (table.find("start") or table.find("date")) + table.find("time", "zone", "user")
    by_time: defaultdict[tuple[str, ...], defaultdict[str | None, list[int]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for row, kind in enumerate(types):
        by_time[tuple(table.cells[index][row] for index in keys)][columns.meaning(kind)].append(row)
    measures = [each for each in MEASURES if each in found]
    wide = Table(
        [table.names[index] for index in keys] + measures,
        [table.captions[index] for index in keys] + measures,
        [*(table.roles[index] for index in keys), *measures],
        owner=table.owner,
    )
    unused = set(range(len(types)))
    for key, rows in by_time.items():
        for place, first in enumerate(highs := rows[measures[0]]):
            # Among the readings of one time, order pairs the values, unless one is missing.
            own = [rows[each][place] if len(rows[each]) == len(highs) else None for each in measures]
            wide.rows.append([*key, *("" if row is None else table.cells[values[0]][row] for row in own)])
            wide.lines.append(table.lines[first])
            unused.difference_update(own)
    table.remark(sorted(unused), f"left out {len(unused):,} row(s) that belong to no pressure reading")
    wide.warnings = table.warnings
    return wide


def _in_mmhg(table: Table) -> Table:
    """From cmHg, row by row, since one diary may have both."""
    header = " ".join(table.captions)
    if not columns.says(COUNTS_IN_CM, header) or columns.says(columns.KPA, header):
        return table
    pairs = [(index, index) for index in table.find("pressure") or _named(table, "^(ta|pa|tension)>")]
    pairs += zip(table.find("systolic"), table.find("diastolic"), strict=False)
    cells, changed = list(map(list, table.cells)), []
    for high, low in pairs:
        for row, (first, second) in enumerate(zip(table.cells[high], table.cells[low], strict=True)):
            found = IN_CM.fullmatch(fold(first if high == low else f"{first}/{second}"))
            if found and "kpa" not in found[3]:
                systolic, diastolic = (f"{grid.number(found[part]) * 10:.0f}" for part in (1, 2))
                cells[low][row] = diastolic
                cells[high][row] = f"{systolic}/{diastolic}{found[3]}" if high == low else systolic
                changed.append(row)
    table.remark(changed, f"took {len(changed):,} reading(s) to be in cmHg")
    return replace(table, rows=list(zip(*cells, strict=True))) if changed else table


def _named(table: Table, words: str) -> list[int]:
    return [index for index, name in enumerate(table.names) if columns.says(words, name)]


def _joined(table: Table, parts: list[int], role: str, cells: Sequence[str]) -> Table:
    """With one column in front, in place of these."""
    rest = [index for index in range(len(table.names)) if index not in parts]
    return replace(
        table,
        names=[role, *(table.names[index] for index in rest)],
        captions=[role, *(table.captions[index] for index in rest)],
        roles=[role, *(table.roles[index] for index in rest)],
        rows=list(zip(cells, *(table.cells[index] for index in rest), strict=True)),
    )
