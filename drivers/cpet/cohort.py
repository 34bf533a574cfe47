"""A researcher's tables: of subjects, of all their breaths, and of labelled series."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import UTC

import numpy as np

from drivers.cpet.columns import channels_named, folded
from drivers.cpet.exercise_test import Breaths, ExerciseTest, valid_breaths
from drivers.cpet.reader import read_exercise_test
from drivers.cpet.table import Table, header_place, table_at
from drivers.exports.grid import Row, numbers, read_grid
from drivers.fit.framing import is_fit
from drivers.readings import Floats, Unreadable

MISSING = {"", "nan", "na", "n/a", "?"}


@dataclass(frozen=True)
class Subjects:
    """A row for each subject. Columns are found whatever their case and punctuation."""

    names: list[str]
    columns: dict[str, list[str]]

    def has(self, *columns: str) -> bool:
        return all(folded(column) in self.columns for column in columns)

    def text(self, column: str) -> list[str]:
        if not self.has(column):
            raise Unreadable(f"the table of subjects has no column {column!r}")
        cells = self.columns[folded(column)]
        if "" in cells:
            raise Unreadable(f"subject {self.names[cells.index('')]} has no {column}")
        return cells

    def numbers(self, column: str) -> Floats:
        values = numbers(cells := self.text(column), unit=True)
        if not (values > 0).all():
            row = int((values > 0).argmin())
            raise Unreadable(
                f"subject {self.names[row]} has {cells[row]!r} as {column}, which is no positive number"
            )
        return values

    def pressure(self, column: str) -> Floats:
        """Systolic plus diastolic, from their sum or from cells like `142/91`."""
        parts = [[*cell.split("/"), "0"][:2] for cell in self.text(column)]
        sums = numbers([part for pair in parts for part in pair], unit=True).reshape(-1, 2).sum(1)
        return sums if (sums > 0).all() else self.numbers(column)


def read_subjects(data: bytes) -> Subjects:
    rows = [row for row in read_grid(data) if any(row)]
    for header, row in enumerate(rows):
        if sum(map(bool, row)) > 1 and (keys := [cell for cell in row if "subject" in channels_named(cell)]):
            body = [each + [""] * (len(row) - len(each)) for each in rows[header + 1 :]]
            columns = {folded(name): [each[place] for each in body] for place, name in enumerate(row)}
            names = columns[folded(keys[0])]
            if not names:
                raise Unreadable("the table of subjects has no rows")
            if twice := [name for name, count in Counter(names).items() if count > 1]:
                raise Unreadable(f"subject {twice[0]!r} has two rows, and would be tested on their own data")
            return Subjects(names, columns)
    raise Unreadable("the table of subjects has no column 'subject'")


def read_breaths(data: bytes, names: list[str]) -> list[Breaths]:
    """Those of each named subject, from one long table."""
    table = _table(data, "subject")
    own: dict[str, list[Row]] = defaultdict(list)
    for name, row in zip(table.text("subject"), table.rows, strict=True):
        own[name].append(row)
    found = []
    for name in names:
        try:
            if name not in own:
                raise Unreadable("there are no rows")
            found.append(Table(table.columns, own[name]).breaths())
        except Unreadable as error:
            raise Unreadable(f"subject {name}: {error}") from None
    return found


def read_test_or_heart_rate(data: bytes) -> ExerciseTest:
    """A laboratory's export, or a strap's heart rate in a FIT file or a table."""
    if is_fit(data):
        from drivers.formats import ReadOptions, read

        for recording in read(data, ReadOptions(UTC)):
            if rates := recording.series.get("heart_rate"):
                return ExerciseTest(
                    valid_breaths({"time_s": rates.time - rates.time[0], "hr_bpm": rates.value})
                )
        raise Unreadable("the FIT file holds no heart rate")
    return read_exercise_test(data, UTC) or ExerciseTest(_table(data, "hr_bpm").breaths())


def _table(data: bytes, channel: str) -> Table:
    rows = read_grid(data) or [[]]
    table = table_at(rows, header_place(rows, ("time_s", channel)) or 0)
    table.require(["time_s", channel])
    if not {"vo2_ml_min", "hr_bpm"} & table.columns.keys():
        raise Unreadable("the table has no column for VO2 or HR")
    return table


def read_series(data: bytes) -> tuple[list[str], list[Floats]]:
    """A row is a label and then a series, which may have gaps."""
    labels, series = [], []
    for line, row in enumerate(read_grid(data), 1):
        label, *cells = (row[0].split() if len(row) == 1 else row) or [""]
        if not (label or any(cells)):
            continue
        try:
            values = np.array(cells, np.float64)
        except ValueError:
            values = numbers(cells)
        for place in (~(np.abs(values) < 1e30)).nonzero()[0]:
            if cells[place].lower() not in MISSING:
                raise Unreadable(f"line {line} has {cells[place]!r} where a number should be")
        if np.isfinite(values).sum() < 2:
            raise Unreadable(f"line {line} is not a label followed by a series")
        labels.append(label)
        series.append(values[: np.isfinite(values).nonzero()[0][-1] + 1])
    if not labels:
        raise Unreadable("it holds no series")
    return labels, series
