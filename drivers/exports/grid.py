"""A text table or a workbook as rows of cells, and cells as numbers.

Every cell is text. A workbook's numbers read `120` or `81.4`, and its dates and times are ISO 8601.
Empty rows stay, so a row's place is its number in a spreadsheet. Rows may differ in length.
"""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import reduce
from math import nan
from typing import IO

import numpy as np

from drivers.readings import Floats, Unknown, Unreadable

Row = list[str]

HEAD_BYTES = 1 << 18
LARGEST_WORKBOOK = 256 << 20  # unpacked
MOST_CELLS = 5_000_000  # of a sheet, from A1 to its last row and column
FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')
ZIP, OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
SEPARATORS = "\t;,|"
# What Windows and spreadsheets write. Among all that exist, a few short lines cannot be told apart.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp932", "cp949", "gb18030", "big5"]
ENCODINGS += [f"cp{page}" for page in (874, *range(1250, 1258))]
NUMBER = re.compile(r"([-+]?[.,]?\d(?:[\d.,]|[ '’](?=\d{3}\b))*)(e[-+]?\d{1,2})?\s*(\D*)", re.IGNORECASE)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{2})*([.,])\d{3}(?:\1\d{3})*")


def read_grid(data: bytes) -> list[Row]:
    """The rows of a text table, or of a workbook's first sheet that has any. Cells are stripped."""
    return next((rows for rows in read_sheets(data) if any(map(any, rows))), [])


def read_sheets(data: bytes) -> list[list[Row]]:
    """The rows of every sheet. A text table is one sheet."""
    return [[[cell.strip() for cell in row] for row in rows] for rows in sheets(io.BytesIO(data))]


def read_text(data: bytes) -> str:
    """For text that is no table, such as JSON."""
    return data.decode(_encoding(data), "replace").lstrip("\ufeff")


def sheets(stream: IO[bytes]) -> Iterator[Iterator[Row]]:
    """As `read_sheets`, but text is read as it is needed, and cells are not stripped."""
    head = stream.read(HEAD_BYTES)
    if head.startswith((ZIP, OLD_EXCEL)):
        yield from _workbook(head + stream.read(LARGEST_WORKBOOK))
    else:
        stream.seek(0)
        yield _text_rows(_whole_lines(head) if len(head) == HEAD_BYTES else head, stream)


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not WORKBOOK_PARTS.isdisjoint(archive.NameToInfo)


def number(text: str, *, whole: bool = False, unit: bool = False) -> float:
    """NaN if the cell holds no number. A lone comma or point is the decimal mark.

    With `whole` it is a count, so `1,234` and `1.234` are thousands. With `unit`, words may follow.
    """
    found = NUMBER.fullmatch(unicodedata.normalize("NFKC", text).strip().replace("−", "-").lstrip("'"))
    if not found or (found[3] and not unit):
        return nan
    digits = re.sub("[ '’]", "", found[1])
    marks = re.findall("[.,]", digits)
    thousands = GROUPED.fullmatch(digits) and (len(marks) > 1 or (whole and not found[2]))
    if thousands or len(set(marks)) == 2:
        digits = digits.replace(marks[0], "")
    try:
        return float(digits.replace(",", ".") + (found[2] or ""))
    except ValueError:
        return nan


def numbers(cells: Sequence[str], *, whole: bool = False, unit: bool = False) -> Floats:
    """`number` for a column. Cells repeat, so each is parsed once."""
    parsed = {cell: number(cell, whole=whole, unit=unit) for cell in set(cells)}
    return np.fromiter(map(parsed.__getitem__, cells), np.float64, len(cells))


def _encoding(data: bytes) -> str:
    if 0 not in data[:4] and data.decode(errors="ignore").encode() == data:
        return "utf_8_sig"  # the detector takes some short, valid UTF-8 for a Chinese code page
    from charset_normalizer import from_bytes

    found = from_bytes(data, cp_isolation=ENCODINGS, threshold=0.5, preemptive_behaviour=False).best()
    if found is None:
        raise Unknown("is neither text nor a kind of file that cardiod knows")
    return found.encoding.replace("utf_8", "utf_8_sig")


def _whole_lines(head: bytes) -> bytes:
    """Cut where no character is split. UTF-16 needs an even length."""
    end = max(head.rfind(b"\n"), head.rfind(b"\r"))
    return head[: end + end % 2 * (-1 if head.startswith(b"\xfe\xff") else 1)] if end > 0 else head


def _text_rows(head: bytes, stream: IO[bytes]) -> Iterator[Row]:
    encoding = _encoding(head)
    separator = _separator(head.decode(encoding, "replace").splitlines()[:300])
    lines = io.TextIOWrapper(stream, encoding, errors="replace", newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        yield from reader
    except csv.Error as error:
        raise Unknown(f"line {reader.line_num} is no row of a table ({error})") from None
    finally:
        with suppress(ValueError):
            lines.detach()  # the stream is the caller's to close


def _separator(lines: list[str]) -> str:
    """The one that gives the largest even block of cells. csv.Sniffer fails on titles and on sections."""
    lines = [re.sub(r"(?<=\d),(?=\d)", ".", line) if re.search("[;\t]", line) else line for line in lines]

    def block(separator: str) -> int:
        rows = csv.reader((line[:10_000] for line in lines), delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            return max(((width - 1) * count for width, count in Counter(map(len, rows)).items()), default=0)
        return 0

    return max(SEPARATORS, key=block)


def _workbook(data: bytes) -> Iterator[Iterator[Row]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        if len(data) > LARGEST_WORKBOOK or (data.startswith(ZIP) and _unpacked(data) > LARGEST_WORKBOOK):
            raise Unreadable(
                f"a workbook that unpacks to more than the limit of {LARGEST_WORKBOOK >> 20} MiB"
            )
        if data.startswith(ZIP):
            _check_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            yield ([_cell(value) for value in row] for row in rows)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise Unreadable(f"a workbook that cannot be opened ({error})") from None


def _unpacked(data: bytes) -> int:
    return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())


def _check_extent(data: bytes) -> None:
    """calamine gives room to each empty cell too, so one stray cell can take a gigabyte."""
    book = zipfile.ZipFile(io.BytesIO(data))
    for part in filter(lambda name: name.startswith("xl/worksheets/"), book.namelist()):
        column, row = b"A", 1
        for cell in FILLED_CELL.finditer(book.read(part)):
            row = max(row, int(cell[2]))
            column = cell[1] if (len(cell[1]), cell[1]) > (len(column), column) else column
        if row * reduce(lambda width, letter: 26 * width + letter - ord("@"), column, 0) > MOST_CELLS:
            raise Unreadable(
                f"a sheet reaches to cell {column.decode()}{row}, past the limit of {MOST_CELLS:,} cells; "
                "delete what lies far outside the table"
            )


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(value)
