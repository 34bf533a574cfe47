"""Recognises a laboratory's export by its content."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import tzinfo
from itertools import islice

from drivers.cpet import elapsed
from drivers.cpet.exercise_test import ExerciseTest
from drivers.cpet.header import labelled_cells, with_header
from drivers.cpet.spreadsheet_xml import NAMESPACE, xml_sheets
from drivers.cpet.table import HEADER_WITHIN_ROWS, REQUIRED, header_place, table_at
from drivers.cpet.zan import is_zan, read_zan
from drivers.exports import grid
from drivers.exports.grid import Row
from drivers.readings import Unreadable
from drivers.zones import in_zone

LARGEST_FILE, MOST_ROWS = 64 << 20, 100_000
# VO2 or VCO2 in any encoding, with or without a dot or a prime, and with the 2 as a subscript or not.
NAMES_A_GAS = re.compile(rb"v[^a-z0-9,;\t\n]{0,4}c?o(?:2(?! ?max)|\xe2\x82\x82|\x82)")


def read_exercise_test(data: bytes, zone: tzinfo) -> ExerciseTest | None:
    """None if the file is no exercise test."""
    head = data[: grid.HEAD_BYTES].replace(b"\0", b"")
    is_xml = NAMESPACE.encode() in head[:4096]
    if not (is_xml or data.startswith((grid.ZIP, grid.OLD_EXCEL)) or NAMES_A_GAS.search(head.lower())):
        return None
    if len(data) > LARGEST_FILE:
        return None
    if is_zan(head):
        return read_zan(grid.read_text(data), zone)
    refusal = None
    for rows, header in _tables(xml_sheets(data) if is_xml else grid.sheets(io.BytesIO(data))):
        try:
            return _read_table(rows, header, zone)
        except Unreadable as error:  # a sheet of results may come before the one of breaths
            refusal = refusal or error
    if refusal:
        raise refusal
    return None


def _tables(sheets: Iterator[Iterator[Row]]) -> Iterator[tuple[list[Row], int]]:
    """Each sheet that has the header of an exercise test, and where."""
    recognised = False
    try:
        for sheet in sheets:
            stripped = ([cell.strip() for cell in row] for row in sheet)
            rows = list(islice(stripped, HEADER_WITHIN_ROWS))
            if (header := header_place(rows)) is not None:
                recognised = True
                yield rows + list(islice(stripped, MOST_ROWS)), header
    except Unreadable:
        if recognised:
            raise


def _read_table(rows: list[Row], header: int, zone: tzinfo) -> ExerciseTest:
    if len(rows) > MOST_ROWS:
        raise Unreadable(f"the exercise test has more than the limit of {MOST_ROWS:,} rows")
    table = table_at(rows, header)
    table.require(REQUIRED)
    left = min(table.columns[key][0].place for key in REQUIRED)
    beside = [*rows[:header], *(row[:left] for row in rows[header : header + 30])]
    test = with_header(table.breaths(), labelled_cells(beside), zone)
    moments = [in_zone(moment, zone) for moment in map(elapsed.moment, table.text("time_s")) if moment]
    return replace(test, start=min(moments)) if moments else test
