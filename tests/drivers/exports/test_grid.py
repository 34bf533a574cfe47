import io
from datetime import datetime, time
from math import isnan

import openpyxl
import pytest

from drivers.exports.grid import number, numbers, read_grid, read_sheets
from drivers.readings import Unreadable

ROWS = [["Datum", "Größe", "Notiz"], ["3. März 2025", "81,4", "müde"], ["4. März 2025", "81,9", ""]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("separator", [";", "\t", "|", "; "])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_any_encoding_separator_and_line_end(encoding, separator, line_end):
    text = line_end.join(["Export, from an app, today", "", *map(separator.join, ROWS)])
    assert read_grid(text.encode(encoding)) == [["Export, from an app, today"], [], *ROWS]


def test_commas_separate_despite_a_semicolon_in_a_note():
    assert read_grid(b"a,b,note\n120,80,tired; late\n")[1] == ["120", "80", "tired; late"]


def test_a_workbook_gives_text_too():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.create_sheet().append([datetime(2025, 3, 1, 7, 5), time(7, 5), 120, 81.4, None, " x "])
    book.save(file)
    assert read_grid(file.getvalue()) == [["2025-03-01 07:05:00", "07:05:00", "120", "81.4", "", "x"]]
    assert len(read_sheets(file.getvalue())) == 2
    with pytest.raises(Unreadable, match="workbook"):
        read_grid(file.getvalue()[:-30])


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("81,4", 81.4), ("1,234", 1.234), ("1.234,5", 1234.5), ("1,234.5", 1234.5), ("1 234", 1234)],
        *[("1,234,567", 1234567), ("1.2E+02", 120), ("\uff11\uff12", 12), ("−3", -3), (",5", 0.5)],
    ],
)
def test_numbers(text, value):
    assert number(text) == value


@pytest.mark.parametrize("text", ["", "-", "nan", "inf", "120/80", "7:30", "1.2.2025", "120 mmHg", "1 2"])
def test_no_number(text):
    assert isnan(number(text))


def test_counts_and_units():
    assert numbers(["8,341", "8.341", "8341.0", "0.500"], whole=True).tolist() == [8341, 8341, 8341, 0.5]
    assert number("120 mmHg", unit=True) == 120
