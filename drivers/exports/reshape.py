"""Tables of other shapes, written again as the readers expect them."""

from collections.abc import Sequence
from dataclasses import replace

from drivers.exports import columns
from drivers.exports.table import Table

YEAR = "^(year|yyyy|jahr|annee|an|ann?o|jaar|ar|vuosi|rok|yil|tahun|год|年|년|연도)$"
MONTH = "^(month|monat|mois|mes|mese|maand|manad|maned|kuukausi|miesiac|mesic|ay|bulan|месяц|月|월)$"
DAY = "^(day|date|tag|jour|dia|giorno|dag|paiva|dzien|den|gun|tanggal|день|число|日|일)$"
HOUR = "^(hours?|hh?|hr|stunde|std|heures?|h?ora|uur|timme|tunti|godzina|saat|jam|час|時|时|시)$"
MINUTE = "^(min|mm|minut[aeo]?s?|minuut|minuutti|dakika|menit|минуты?|分|분)$"


def reshaped(table: Table) -> Table:
    return _with_one_date(_with_one_clock(table))


def _with_one_date(table: Table) -> Table:
    years, months, days = (_named(table, words) for words in (YEAR, MONTH, DAY))
    days = [index for index in days if all(map(str.isdecimal, table.sample(index)))]
    if not (years and months and days):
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
